/* locals.c: a local declared between the loops is one variable. Where an inner loop writes it and
 * nothing later needs the value, each iteration gets its own; otherwise it goes to shared memory.
 */
#include "analyse/update.h"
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

typedef struct {
    Rewriter rewriter;
    Facts *facts;
    Symbol *local;

    bool is_needed_later;
} Study;

static bool reaches(const Study *study, Access access)
{
    if (!(access.region.spaces & SPACE_PRIVATE))
        return false;
    return access.region.base ? access.region.base == study->local
                              : fact_of(study->facts, study->local)->escapes;
}

typedef struct {
    bool reads, writes;
} Use;

static Use use_in(const Study *study, const Stmt *stmt)
{
    Use use = {0};
    AccessList accesses = accesses_of_stmt(study->facts, stmt);
    EACH (access, accesses) {
        use.reads |= access.reads && reaches(study, access);
        use.writes |= access.writes && reaches(study, access);
    }
    return use;
}

static bool has_varying_subscript(const Study *study, const Expr *place)
{
    Axes deeper = AXES_INNER & ~fact_of(study->facts, study->local)->scope;
    for (; place->count; place = place->base)
        if (place->kind == EXPR_INDEX &&
            (variation_of(study->facts, place->index, deeper) & deeper))
            return true;
    return false;
}

/* Follows one iteration. True if it may read a value that it did not write; `*is_set` tracks that.
 */
static bool reads_earlier_value(Study *study, const Stmt *stmt, bool *is_set, bool is_at_home);

static bool follow_inner_loop(Study *study, const Stmt *loop, bool *is_set)
{
    bool is_own = false, reads = reads_earlier_value(study, loop->body, &is_own, false) && !*is_set;
    *is_set &= !use_in(study, loop).writes;
    return reads;
}

static bool follow_own_accesses(Study *study, const Stmt *stmt, bool *is_set, bool is_at_home)
{
    bool reads = false;
    AccessList accesses = {0};
    accesses_of_own(study->facts, stmt, &accesses);
    EACH (access, accesses) {
        if (!reaches(study, access))
            continue;
        bool is_by_name = access.place ? expr_variable(access.place) == study->local
                                       : stmt->expr && expr_mentions(stmt->expr, study->local);
        /* A call that is handed its address is taken to fill it. */
        reads |= access.reads && !*is_set && !(access.writes && !access.place && is_by_name);
        *is_set |= access.writes;
        study->is_needed_later |=
            !is_at_home && (!is_by_name || (access.writes && access.place &&
                                            has_varying_subscript(study, access.place)));
    }
    return reads;
}

static bool reads_earlier_value(Study *study, const Stmt *stmt, bool *is_set, bool is_at_home)
{
    if (!stmt)
        return false;
    bool reads = reads_earlier_value(study, stmt->init, is_set, is_at_home);
    reads |= follow_own_accesses(study, stmt, is_set, is_at_home);
    if (is_at_home && stmt_is_level(stmt, LEVEL_INNER))
        return follow_inner_loop(study, stmt, is_set) || reads;
    EACH (item, stmt->items)
        reads |= reads_earlier_value(study, item, is_set, is_at_home);
    bool after_body = *is_set, after_otherwise = *is_set;
    reads |= reads_earlier_value(study, stmt->body, &after_body, is_at_home);
    reads |= reads_earlier_value(study, stmt->otherwise, &after_otherwise, is_at_home);
    if (stmt->kind == STMT_LOOP && *is_set && !after_body) {
        reads |= follow_own_accesses(study, stmt, &after_body, is_at_home);
        reads |= reads_earlier_value(study, stmt->body, &after_body, is_at_home);
    }
    bool surely_runs = stmt->kind == STMT_PARALLEL ||
                       (stmt->kind == STMT_LOOP && study->local->type->kind == TYPE_ARRAY);
    if (stmt->body)
        *is_set = after_body && (after_otherwise || surely_runs);
    return reads;
}

/* Looks at the statements that every iteration runs. */
static void report_fights(Study *study, const Stmt *stmt, bool is_read_first)
{
    Unit *unit = study->rewriter.unit;
    const char *name = study->local->name->text;
    if (stmt->kind == STMT_PARALLEL && expr_is(stmt->trips, 1))
        return;
    EACH (item, stmt->items)
        report_fights(study, item, is_read_first);
    const Stmt *body =
        stmt->kind == STMT_PARALLEL && stmt->parallel.is_tile && stmt->body->kind == STMT_IF
            ? stmt->body->body
            : stmt->body;
    if (body && stmt->kind != STMT_IF && stmt->kind != STMT_SWITCH && stmt->kind != STMT_ATOMIC &&
        !(body->contains & CONTAINS_ESCAPE))
        report_fights(study, body, is_read_first);
    const Expr *write = stmt->kind == STMT_EXPR && expr_target(stmt->expr) &&
                                expr_is_name(stmt->expr->left, study->local)
                            ? stmt->expr
                            : NULL;
    Axes deeper = AXES_INNER & ~fact_of(study->facts, study->local)->scope;
    bool is_provable = write && write->kind == EXPR_ASSIGN && write->right->kind != EXPR_CALL;
    if (write && is_read_first &&
        (write->op != OP_NONE || expr_mentions(write->right, study->local)))
        diag_error(unit, write->span,
                   "every iteration of the @inner loop updates the one variable '%s'; name it in "
                   "@reduce, make the update @atomic, or declare it @exclusive",
                   name);
    else if (write && study->is_needed_later && write->op == OP_NONE &&
             (variation_of(study->facts, write->right, deeper) & deeper))
        (is_provable ? diag_error : diag_warning)(
            unit, write->span,
            "the iterations of the @inner loop %sstore different values in the one variable '%s', "
            "which is read later; declare it @exclusive",
            is_provable ? "" : "may ", name);
}

typedef struct {
    Rewriter rewriter;
    const Symbol *local;
    const Expr *flag;
} Noting;

static const Expr *note_write(Rewriter *rewriter, const Expr *expr)
{
    const Noting *noting = (Noting *)rewriter;
    if (!expr_target(expr) || expr_variable(expr->left) != noting->local)
        return NULL;
    return QUOTE_EXPR(rewriter->unit, "$1 = true, $2", noting->flag,
                      rewrite_operands(rewriter, expr));
}

static const Stmt *update_atomically(Rewriter *rewriter, const Stmt *stmt)
{
    const Study *study = (Study *)rewriter;
    Update update;
    if (stmt->kind == STMT_ATOMIC)
        return stmt;
    if (stmt->kind == STMT_BLOCK || !update_of(rewriter->unit, stmt, &update) ||
        update.op == OP_NONE || !expr_is_name(update.target, study->local))
        return NULL;
    return STMT(rewriter->unit, STMT_UPDATE, .target = update.target, .op = update.op,
                .value = update.value);
}

static bool only_updates(const Study *study, const Stmt *body)
{
    AccessList accesses = accesses_of_stmt(study->facts, body);
    EACH (access, accesses)
        if (reaches(study, access) && access.update == OP_NONE)
            return false;
    return true;
}

static const Stmt *give_own_copy(Rewriter *rewriter, const Stmt *loop)
{
    Study *study = (Study *)rewriter;
    Unit *unit = rewriter->unit;
    Symbol *local = study->local;
    if (!stmt_is_level(loop, LEVEL_INNER))
        return NULL;
    Use use = use_in(study, loop);
    bool is_set = false,
         is_read_first = use.writes && reads_earlier_value(study, loop->body, &is_set, false);
    if (use.writes)
        report_fights(study, loop, is_read_first);
    if (!use.writes ||
        (study->is_needed_later && (!use.reads || fact_of(study->facts, local)->escapes ||
                                    (loop->contains & CONTAINS(STMT_ATOMIC)))))
        return loop;
    if (study->is_needed_later) {
        Study atomically = *study;
        atomically.rewriter = (Rewriter){unit, NULL, update_atomically, 0};
        const Stmt *updated = rewrite_stmt(&atomically.rewriter, loop);
        if (only_updates(study, updated) || (loop->contains & CONTAINS(STMT_UPDATE)))
            return updated;
    }
    if (study->is_needed_later && (loop->body->contains & CONTAINS_INNER))
        return NULL;
    Symbol *own = symbol_copy(unit, local);

    const Stmt *start =
        !is_read_first ? stmt_declare(unit, own, NULL)
        : own->type->kind != TYPE_ARRAY
            ? stmt_declare(unit, own, expr_name(unit, local))
            : QUOTE_STMT(unit, "$1 memcpy($2, $3, $4);", stmt_declare(unit, own, NULL), own, local,
                         type_size(own->type));
    const Stmt *body = stmt_sequence(
        unit, stmt_items(unit, substitute_one(unit, loop->body, local, expr_name(unit, own))));
    if (!study->is_needed_later)
        return stmt_with_body(unit, loop, QUOTE_STMT(unit, "{ $1 $2 }", start, body));
    /* An iteration sees its own writes and no other's, and hands on the last of them. */
    Symbol *flag = symbol_local(unit, TYPE_BOOL, "%s_changed", local->name->text);
    Noting noting = {{unit, note_write, NULL, 0}, own, expr_name(unit, flag)};
    return stmt_with_body(unit, loop,
                          QUOTE_STMT(unit, "{ $1 $2 $3 if ($4) $5 = $6; }", start,
                                     stmt_declare(unit, flag, expr_bool(unit, false)),
                                     rewrite_stmt(&noting.rewriter, body), flag, local, own));
}

typedef struct {
    Facts *facts;
    Map seen; /* the locals that an inner loop deeper than their declaration writes */
    bool has_unknown_write;
} Search;

static void find_deep_writes(Search *search, const Stmt *stmt, Axes scope)
{
    if (!stmt)
        return;
    Unit *unit = search->facts->unit;
    AccessList accesses = {0};
    if (scope && ((stmt->holds & (HAS_WRITE | HAS_CALL)) || stmt->kind == STMT_UPDATE))
        accesses_of_own(search->facts, stmt, &accesses);
    EACH (access, accesses) {
        Symbol *local = access.region.base;
        if (!access.writes || !(access.region.spaces & SPACE_PRIVATE))
            continue;
        search->has_unknown_write |= !local;
        if (local && local->storage == STORAGE_LOCAL &&
            (scope & ~fact_of(search->facts, local)->scope))
            set_add(unit->arena, &search->seen, local);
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

static const Stmt *place_local(Placing *placing, Symbol *local, const Stmt *scope)
{
    Unit *unit = placing->rewriter.unit;
    Study study = {.rewriter = {unit, NULL, give_own_copy, CONTAINS_INNER},
                   .facts = placing->search.facts,
                   .local = local};
    bool is_set = true;
    bool reads_lost_value = reads_earlier_value(&study, scope, &is_set, true);
    study.is_needed_later |= reads_lost_value;
    AccessList accesses = accesses_of_stmt(study.facts, scope);
    EACH (access, accesses)
        study.is_needed_later |= access.update != OP_NONE && reaches(&study, access);
    if (study.is_needed_later)
        share_local(unit, &placing->shared, local);
    return rewrite_stmt(&study.rewriter, scope);
}

static bool is_candidate(Placing *placing, const Stmt *stmt)
{
    if (!stmt || stmt->kind != STMT_DECLARATION || stmt->symbol->storage != STORAGE_LOCAL)
        return false;
    return map_get(&placing->search.seen, stmt->symbol) ||
           (placing->search.has_unknown_write &&
            fact_of(placing->search.facts, stmt->symbol)->escapes);
}

static const Stmt *place_in_scope(Rewriter *rewriter, const Stmt *stmt)
{
    Placing *placing = (Placing *)rewriter;
    const Stmt *scope = stmt;
    if (is_candidate(placing, stmt->init))
        scope = place_local(placing, stmt->init->symbol, scope);
    EACH (item, stmt->items)
        if (is_candidate(placing, item))
            scope = place_local(placing, item->symbol, scope);
    return rewrite_parts(rewriter, scope);
}

/* A copy made for a loop may in turn be written by a loop inside that one. */
Facts *place_locals(Facts *facts)
{
    Unit *unit = facts->unit;
    for (int round = 0; round < DIMENSIONS; ++round) {
        Placing placing = {.rewriter = {unit, NULL, place_in_scope, CONTAINS_INNER},
                           .search.facts = facts};
        find_deep_writes(&placing.search, facts->code, 0);
        if (!placing.search.seen.count && !placing.search.has_unknown_write)
            break;
        const Stmt *placed = rewrite_stmt(&placing.rewriter, facts->code);
        facts = facts_after(facts, substitute_stmt(unit, placed, &placing.shared));
    }
    return facts;
}
