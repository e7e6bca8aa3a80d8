/* arrange.c: brings the outer loops of a nest into one chain above its inner loops. */
#include "normalise/passes.h"

#include <stdlib.h>

static bool is_collective(const Stmt *stmt)
{
    return stmt->kind == STMT_REDUCE || stmt->kind == STMT_SCAN;
}

/* It can run again in every block, and nothing that a block does can change its value. */
static bool is_plain_declaration(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARATION && stmt->symbol->storage == STORAGE_LOCAL &&
           !(stmt->holds & (HAS_WRITE | HAS_CALL));
}

typedef struct {
    Rewriter rewriter;
    bool tiles_only;
} Demotion;

/* A reduction over a loop that now runs in sequence still covers the inner loops inside it. */
static const Stmt *demote(Rewriter *rewriter, const Stmt *stmt)
{
    bool applies = stmt_is_level(stmt, LEVEL_OUTER) &&
                   (stmt->parallel.is_tile || !((Demotion *)rewriter)->tiles_only);
    return applies ? parallel_as_serial(rewriter->unit, rewrite_parts(rewriter, stmt)) : NULL;
}

static const Stmt *demoted(Unit *unit, const Stmt *stmt, bool tiles_only)
{
    Demotion demotion = {{unit, NULL, demote, CONTAINS_OUTER}, tiles_only};
    return rewrite_stmt(&demotion.rewriter, stmt);
}

/* inner { if (g) outer { body } } becomes outer { inner { if (g) body } }. Anything else between
 * the halves of two tiles leaves the second to run in sequence. */
static const Stmt *lifted(Unit *unit, const Stmt *inner)
{
    const Stmt *guard = stmt_unwrapped(inner->body), *outer = guard;
    if (guard->kind == STMT_IF && !guard->otherwise && !(guard->expr->holds & HAS_RISK))
        outer = stmt_unwrapped(guard->body);
    else
        guard = NULL;
    bool can_lift = stmt_is_level(outer, LEVEL_OUTER) && outer->parallel.is_tile;
    EACH_OWN_EXPR (expr, outer)
        can_lift = can_lift && !expr_mentions(expr, inner->symbol) &&
                   !(expr->holds & (HAS_LOAD | HAS_CALL));
    if (!can_lift)
        return demoted(unit, inner, true);
    const Stmt *swapped =
        stmt_with_body(unit, inner, guard ? stmt_with_body(unit, guard, outer->body) : outer->body);
    return stmt_with_body(
        unit, outer, swapped->body->contains & CONTAINS_OUTER ? lifted(unit, swapped) : swapped);
}

static const Stmt *lift_tiles(Rewriter *rewriter, const Stmt *stmt)
{
    if (stmt->kind != STMT_PARALLEL)
        return NULL;
    stmt = rewrite_parts(rewriter, stmt);
    if (stmt->parallel.level == LEVEL_SERIAL)
        return parallel_as_serial(rewriter->unit, stmt);
    return stmt->parallel.level == LEVEL_INNER && stmt->parallel.is_tile &&
                   (stmt->body->contains & CONTAINS_OUTER)
               ? lifted(rewriter->unit, stmt)
               : stmt;
}

/* The ways down from `stmt`, each a chain with one outer loop at each level. Sibling loops become
 * launches of their own. Empty if there is something between the loops that prevents this. */
static StmtList chains_of(Unit *unit, const Stmt *stmt);

static StmtList chains_under(Unit *unit, const Stmt *holder)
{
    StmtList chains = chains_of(unit, holder->body);
    EACH_REF (chain, chains)
        *chain = stmt_with_body(unit, holder, *chain);
    return chains;
}

typedef const Stmt *const *Item; /* of a block, so that items compare by their order */

static int earlier_first(const void *a, const void *b)
{
    Item one = *(const Item *)a, other = *(const Item *)b;
    return (one > other) - (one < other);
}

/* The chain in a block, after the declarations that it needs. `places` leads to their items. */
static const Stmt *with_declarations(Unit *unit, const Map *places, const Stmt *chain)
{
    LIST(Item) needed = {0};
    Map seen = {0};
    for (int next = -1; next < needed.count && places->count; ++next) {
        EACH_EXPR (expr, unit, next < 0 ? chain : *needed.items[next]) {
            Item place = expr->kind == EXPR_NAME ? map_get(places, expr->symbol) : NULL;
            if (place && set_add(unit->scratch, &seen, place))
                PUSH(unit->scratch, needed, place);
        }
    }
    if (needed.count)
        qsort(needed.items, (size_t)needed.count, sizeof(Item), earlier_first);
    StmtList items = {0};
    EACH (place, needed)
        stmt_append(unit, &items, *place);
    stmt_append(unit, &items, chain);
    return stmt_block(unit, items);
}

static StmtList chains_of_block(Unit *unit, const Stmt *block)
{
    StmtList chains = {0}, declarations = {0};
    Map places = {0};
    bool has_state = false;
    EACH (item, block->items) {
        if (is_plain_declaration(item)) {
            has_state |=
                (item->holds & HAS_LOAD) || !(item->symbol->type->qualifiers & QUALIFIER_CONST);
            PUSH(unit->scratch, declarations, item);
            map_put(unit->scratch, &places, item->symbol, &block->items.items[item_at]);
            continue;
        }
        StmtList found = chains_of(unit, item);
        if (!found.count)
            return found;
        EACH (chain, found)
            PUSH(unit->arena, chains, with_declarations(unit, &places, chain));
    }
    Facts *facts = has_state ? facts_of(unit, block) : NULL;
    EACH (declaration, declarations)
        if (facts && (!is_stable(facts, declaration->symbol) ||
                      (chains.count > 1 && (declaration->holds & HAS_LOAD))))
            return (StmtList){0};
    return chains;
}

static StmtList chains_of(Unit *unit, const Stmt *stmt)
{
    StmtList chains = {0};
    if (!(stmt->contains & CONTAINS_OUTER))
        return chains;
    if (stmt->kind == STMT_BLOCK)
        return chains_of_block(unit, stmt);
    if (is_collective(stmt) || (stmt->kind == STMT_IF && !stmt->otherwise &&
                                !(stmt->expr->holds & (HAS_WRITE | HAS_CALL)))) {
        chains = chains_under(unit, stmt);
        return chains.count > 1 && stmt->kind == STMT_IF && (stmt->expr->holds & HAS_LOAD)
                   ? (StmtList){0}
                   : chains;
    }
    if (!stmt_is_level(stmt, LEVEL_OUTER))
        return chains;
    chains = chains_under(unit, stmt);
    if (!chains.count)
        PUSH(unit->arena, chains, stmt_with_body(unit, stmt, demoted(unit, stmt->body, false)));
    return chains;
}

static const Stmt *split_nests(Rewriter *rewriter, const Stmt *stmt)
{
    Unit *unit = rewriter->unit;
    const Stmt *loop = stmt;
    while (is_collective(loop))
        loop = loop->body;
    if (!stmt_is_level(loop, LEVEL_OUTER))
        return NULL;
    StmtList chains = chains_of(unit, stmt);
    EACH_REF (chain, chains)
        *chain = chain_at ? stmt_duplicate(unit, *chain, &(Map){0}) : *chain;
    return stmt_sequence(unit, chains);
}

const Stmt *arrange_loops(Unit *unit, const Stmt *body)
{
    body = rewrite_stmt(&(Rewriter){unit, NULL, lift_tiles, CONTAINS(STMT_PARALLEL)}, body);
    EACH_STMT_CONTAINING (stmt, unit, body, CONTAINS_OUTER) {
        if (!stmt_is_level(stmt, LEVEL_INNER))
            continue;
        EACH_STMT (part, unit, stmt)
            if (stmt_is_level(part, LEVEL_OUTER))
                diag_fatal(unit, part->span, "an @outer loop cannot stand inside an @inner loop");
    }
    return rewrite_stmt(&(Rewriter){unit, NULL, split_nests, CONTAINS_OUTER}, body);
}
