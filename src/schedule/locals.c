/* locals.c: a local declared between the loops is one variable. Where an inner loop writes it and
 * nothing later needs the value, each iteration gets its own; otherwise it goes to shared memory.
 */
#include "analyse/update.h"
#include "schedule/lifetime.h"
#include "schedule/schedule.h"

void share_local(Unit *unit, Map *replacements, const Symbol *local)
{
    Symbol *twin = symbol_copy(unit, local);
    twin->storage = STORAGE_SHARED;
    twin->was_local = true;
    twin->type = type_without(unit, twin->type, QUALIFIER_CONST);
    twin->value = NULL;
    map_put(unit->arena, replacements, local, expr_name(unit, twin));
}

/* A rewriting that concerns some locals, all at once. Each maps to its Lifetime. */
typedef struct {
    Rewriter rewriter;
    Selection locals;
} Handling;

static const Stmt *update_atomically(Rewriter *rewriter, const Stmt *stmt)
{
    Update update;
    if (stmt->kind == STMT_ATOMIC)
        return stmt;
    if (stmt->kind == STMT_BLOCK || !update_of(rewriter->unit, stmt, &update) ||
        update.op == OP_NONE || update.target->kind != EXPR_NAME ||
        !map_get(&((Handling *)rewriter)->locals.values, update.target->symbol))
        return NULL;
    return STMT(rewriter->unit, STMT_UPDATE, .target = update.target, .op = update.op,
                .value = update.value);
}

static const Stmt *with_atomic_updates(Selection locals, const Stmt *loop)
{
    Handling handling = {{locals.facts->unit, NULL, update_atomically, 0}, locals};
    return locals.values.count ? rewrite_stmt(&handling.rewriter, loop) : loop;
}

/* The copies of locals that each iteration of one loop gets. */
typedef struct {
    Rewriter rewriter;
    Map own;   /* from each local to its copy */
    Map flags; /* from a copy to what tells that it has changed */
    StmtList before, after;
} Copies;

/* An iteration sees its own writes and no other's, and hands on the last of them if it must. */
static void add_copy(Copies *copies, const Lifetime *lifetime, bool is_read_first)
{
    Unit *unit = copies->rewriter.unit;
    Symbol *local = lifetime->local, *own = symbol_copy(unit, local);
    map_put(unit->scratch, &copies->own, local, expr_name(unit, own));
    stmt_append(unit, &copies->before,
                !is_read_first ? stmt_declare(unit, own, NULL)
                : own->type->kind != TYPE_ARRAY
                    ? stmt_declare(unit, own, expr_name(unit, local))
                    : QUOTE_STMT(unit, "$1 memcpy($2, $3, $4);", stmt_declare(unit, own, NULL), own,
                                 local, type_size(own->type)));
    if (!lifetime->is_needed_later)
        return;
    Symbol *flag = symbol_local(unit, TYPE_BOOL, "%s_changed", local->name->text);
    map_put(unit->scratch, &copies->flags, own, expr_name(unit, flag));
    stmt_append(unit, &copies->before, stmt_declare(unit, flag, expr_bool(unit, false)));
    stmt_append(unit, &copies->after, QUOTE_STMT(unit, "if ($1) $2 = $3;", flag, local, own));
}

static const Expr *note_write(Rewriter *rewriter, const Expr *expr)
{
    const Symbol *variable = expr_target(expr) ? expr_variable(expr->left) : NULL;
    const Expr *flag = variable ? map_get(&((Copies *)rewriter)->flags, variable) : NULL;
    return flag
               ? QUOTE_EXPR(rewriter->unit, "$1 = true, $2", flag, rewrite_operands(rewriter, expr))
               : NULL;
}

static const Stmt *with_copies(Copies *copies, const Stmt *loop)
{
    Unit *unit = copies->rewriter.unit;
    if (!copies->own.count)
        return loop;
    const Stmt *body = substitute_stmt(unit, loop->body, &copies->own);
    if (copies->flags.count)
        body = rewrite_stmt(&copies->rewriter, body);
    return stmt_with_body(unit, loop,
                          QUOTE_STMT(unit, "{ $1 $2 $3 }", stmt_sequence(unit, copies->before),
                                     stmt_sequence(unit, stmt_items(unit, body)),
                                     stmt_sequence(unit, copies->after)));
}

static const Stmt *give_own_copies(Rewriter *rewriter, const Stmt *loop)
{
    if (!stmt_is_level(loop, LEVEL_INNER))
        return NULL;
    Unit *unit = rewriter->unit;
    const Selection *locals = &((Handling *)rewriter)->locals;
    Facts *facts = locals->facts;
    Copies copies = {.rewriter = {unit, note_write, NULL, 0}};
    Selection contested = {.facts = facts}, atomic = contested;
    Handling deeper = {*rewriter, {.facts = facts}};
    Map read_first = {0};
    ExcerptList excerpts = excerpts_of(locals, loop);
    EACH (excerpt, excerpts) {
        Lifetime *lifetime = map_get(&locals->values, excerpt.variable);
        Use use = use_in(lifetime, excerpt.stmt);
        if (!use.writes)
            continue;
        if (check_writing_loop(lifetime, excerpt.stmt))
            set_add(unit->scratch, &read_first, lifetime);
        if (!lifetime->is_needed_later)
            add_copy(&copies, lifetime, map_get(&read_first, lifetime));
        else if (use.reads && !fact_of(facts, lifetime->local)->escapes &&
                 !(loop->contains & CONTAINS(STMT_ATOMIC)))
            select_variable(&contested, lifetime->local, lifetime);
    }
    /* One that is shared can stay so if every use of it can be an atomic update. */
    excerpts = excerpts_of(&contested, with_atomic_updates(contested, loop));
    EACH (excerpt, excerpts) {
        Lifetime *lifetime = map_get(&locals->values, excerpt.variable);
        if (!use_in(lifetime, excerpt.stmt).is_plain || (loop->contains & CONTAINS(STMT_UPDATE)))
            select_variable(&atomic, lifetime->local, lifetime);
        else if (loop->body->contains & CONTAINS_INNER)
            select_variable(&deeper.locals, lifetime->local, lifetime);
        else
            add_copy(&copies, lifetime, map_get(&read_first, lifetime));
    }
    loop = with_atomic_updates(atomic, loop);
    return with_copies(&copies,
                       deeper.locals.values.count ? rewrite_parts(&deeper.rewriter, loop) : loop);
}

typedef struct {
    Facts *facts;
    Map seen; /* the locals that an inner loop deeper than their declaration writes */
    bool has_unknown_write;
    AccessList writes; /* of one statement at a time */
} Search;

static void find_deep_writes(Search *search, const Stmt *stmt, Axes scope)
{
    if (!stmt)
        return;
    Unit *unit = search->facts->unit;
    search->writes.count = 0;
    if (scope)
        accesses_of_own(search->facts, stmt, &search->writes);
    EACH (access, search->writes) {
        Symbol *local = access.region.base;
        if (!(access.region.spaces & SPACE_PRIVATE))
            continue;
        search->has_unknown_write |= !local;
        if (local && local->storage == STORAGE_LOCAL &&
            (scope & ~fact_of(search->facts, local)->scope))
            set_add(unit->scratch, &search->seen, local);
    }
    if (stmt_is_level(stmt, LEVEL_INNER))
        scope |= parallel_axis(stmt);
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        find_deep_writes(search, stmt->parts[i], scope);
    EACH (item, stmt->items)
        find_deep_writes(search, item, scope);
}

typedef struct {
    Rewriter rewriter;
    Search search;
    Map shared;
} Placing;

static bool is_candidate(Placing *placing, const Stmt *stmt)
{
    if (!stmt || stmt->kind != STMT_DECLARATION || stmt->symbol->storage != STORAGE_LOCAL)
        return false;
    return map_get(&placing->search.seen, stmt->symbol) ||
           (placing->search.has_unknown_write &&
            fact_of(placing->search.facts, stmt->symbol)->escapes);
}

static const Stmt *place_in_scope(Rewriter *rewriter, const Stmt *scope)
{
    Placing *placing = (Placing *)rewriter;
    Unit *unit = rewriter->unit;
    Selection declared = {.facts = placing->search.facts};
    Handling handling = {{unit, NULL, give_own_copies, CONTAINS_INNER}, declared};
    if (is_candidate(placing, scope->init))
        select_variable(&declared, scope->init->symbol, scope->init);
    EACH (item, scope->items)
        if (is_candidate(placing, item))
            select_variable(&declared, item->symbol, item);
    ExcerptList excerpts = excerpts_of(&declared, scope);
    EACH (excerpt, excerpts) {
        Lifetime lifetime = lifetime_of(declared.facts, excerpt);
        if (lifetime.is_needed_later)
            share_local(unit, &placing->shared, excerpt.variable);
        select_variable(&handling.locals, excerpt.variable, ARENA_CLONE(unit->scratch, &lifetime));
    }
    return rewrite_parts(rewriter,
                         excerpts.count ? rewrite_stmt(&handling.rewriter, scope) : scope);
}

/* A copy made for a loop may in turn be written by a loop inside that one. */
Facts *place_locals(Facts *facts)
{
    Unit *unit = facts->unit;
    for (int round = 0; round < DIMENSIONS; ++round) {
        Placing placing = {.rewriter = {unit, NULL, place_in_scope, CONTAINS_INNER},
                           .search = {.facts = facts, .writes.wants_only_writes = true}};
        find_deep_writes(&placing.search, facts->code, 0);
        if (!placing.search.seen.count && !placing.search.has_unknown_write)
            break;
        const Stmt *placed = rewrite_stmt(&placing.rewriter, facts->code);
        facts = facts_after(facts, substitute_stmt(unit, placed, &placing.shared));
    }
    return facts;
}
