#include "schedule/lifetime.h"

#include "support/diag.h"

static bool reaches(const Lifetime *lifetime, Access access)
{
    if (!(access.region.spaces & SPACE_PRIVATE))
        return false;
    return access.region.base ? access.region.base == lifetime->local
                              : fact_of(lifetime->facts, lifetime->local)->escapes;
}

Use use_in(const Lifetime *lifetime, const Stmt *stmt)
{
    Use use = {0};
    AccessList accesses = accesses_of_stmt(lifetime->facts, stmt);
    EACH (access, accesses) {
        if (!reaches(lifetime, access))
            continue;
        use.reads |= access.reads;
        use.writes |= access.writes;
        use.is_plain |= access.update == OP_NONE;
        use.is_atomic |= access.update != OP_NONE;
    }
    return use;
}

static bool has_varying_subscript(const Lifetime *lifetime, const Expr *place)
{
    Axes deeper = AXES_INNER & ~fact_of(lifetime->facts, lifetime->local)->scope;
    for (; place->count; place = place->base)
        if (place->kind == EXPR_INDEX &&
            (variation_of(lifetime->facts, place->index, deeper) & deeper))
            return true;
    return false;
}

/* Follows one iteration. True if it may read a value that it did not write; `*is_set` tracks that.
 */
static bool reads_earlier_value(Lifetime *lifetime, const Stmt *stmt, bool *is_set,
                                bool is_at_home);

static bool follow_inner_loop(Lifetime *lifetime, const Stmt *loop, bool *is_set)
{
    bool is_own = false,
         reads = reads_earlier_value(lifetime, loop->body, &is_own, false) && !*is_set;
    *is_set &= !use_in(lifetime, loop).writes;
    return reads;
}

static bool follow_own_accesses(Lifetime *lifetime, const Stmt *stmt, bool *is_set, bool is_at_home)
{
    bool reads = false;
    AccessList accesses = {0};
    accesses_of_own(lifetime->facts, stmt, &accesses);
    EACH (access, accesses) {
        if (!reaches(lifetime, access))
            continue;
        bool is_by_name = access.place ? expr_variable(access.place) == lifetime->local
                                       : stmt->expr && expr_mentions(stmt->expr, lifetime->local);
        /* A call that is handed its address is taken to fill it. */
        reads |= access.reads && !*is_set && !(access.writes && !access.place && is_by_name);
        *is_set |= access.writes;
        lifetime->is_needed_later |=
            !is_at_home && (!is_by_name || (access.writes && access.place &&
                                            has_varying_subscript(lifetime, access.place)));
    }
    return reads;
}

static bool reads_earlier_value(Lifetime *lifetime, const Stmt *stmt, bool *is_set, bool is_at_home)
{
    if (!stmt)
        return false;
    bool reads = reads_earlier_value(lifetime, stmt->init, is_set, is_at_home);
    reads |= follow_own_accesses(lifetime, stmt, is_set, is_at_home);
    if (is_at_home && stmt_is_level(stmt, LEVEL_INNER))
        return follow_inner_loop(lifetime, stmt, is_set) || reads;
    EACH (item, stmt->items)
        reads |= reads_earlier_value(lifetime, item, is_set, is_at_home);
    bool after_body = *is_set, after_otherwise = *is_set;
    reads |= reads_earlier_value(lifetime, stmt->body, &after_body, is_at_home);
    reads |= reads_earlier_value(lifetime, stmt->otherwise, &after_otherwise, is_at_home);
    if (stmt->kind == STMT_LOOP && *is_set && !after_body) {
        reads |= follow_own_accesses(lifetime, stmt, &after_body, is_at_home);
        reads |= reads_earlier_value(lifetime, stmt->body, &after_body, is_at_home);
    }
    bool surely_runs = stmt->kind == STMT_PARALLEL ||
                       (stmt->kind == STMT_LOOP && lifetime->local->type->kind == TYPE_ARRAY);
    if (stmt->body)
        *is_set = after_body && (after_otherwise || surely_runs);
    return reads;
}

/* Looks at the statements that every iteration runs. */
static void report_fights(Lifetime *lifetime, const Stmt *stmt, bool is_read_first)
{
    Unit *unit = lifetime->facts->unit;
    const char *name = lifetime->local->name->text;
    if (stmt->kind == STMT_PARALLEL && expr_is(stmt->trips, 1))
        return;
    EACH (item, stmt->items)
        report_fights(lifetime, item, is_read_first);
    const Stmt *body =
        stmt->kind == STMT_PARALLEL && stmt->parallel.is_tile && stmt->body->kind == STMT_IF
            ? stmt->body->body
            : stmt->body;
    if (body && stmt->kind != STMT_IF && stmt->kind != STMT_SWITCH && stmt->kind != STMT_ATOMIC &&
        !(body->contains & CONTAINS_ESCAPE))
        report_fights(lifetime, body, is_read_first);
    const Expr *write = stmt->kind == STMT_EXPR && expr_target(stmt->expr) &&
                                expr_is_name(stmt->expr->left, lifetime->local)
                            ? stmt->expr
                            : NULL;
    Axes deeper = AXES_INNER & ~fact_of(lifetime->facts, lifetime->local)->scope;
    bool is_provable = write && write->kind == EXPR_ASSIGN && write->right->kind != EXPR_CALL;
    if (write && is_read_first &&
        (write->op != OP_NONE || expr_mentions(write->right, lifetime->local)))
        diag_error(unit, write->span,
                   "every iteration of the @inner loop updates the one variable '%s'; name it in "
                   "@reduce, make the update @atomic, or declare it @exclusive",
                   name);
    else if (write && lifetime->is_needed_later && write->op == OP_NONE &&
             (variation_of(lifetime->facts, write->right, deeper) & deeper))
        (is_provable ? diag_error : diag_warning)(
            unit, write->span,
            "the iterations of the @inner loop %sstore different values in the one variable '%s', "
            "which is read later; declare it @exclusive",
            is_provable ? "" : "may ", name);
}

Lifetime lifetime_of(Facts *facts, Excerpt scope)
{
    Lifetime lifetime = {.facts = facts, .local = scope.variable};
    bool is_set = true,
         reads_lost_value = reads_earlier_value(&lifetime, scope.stmt, &is_set, true);
    lifetime.is_needed_later |= reads_lost_value || use_in(&lifetime, scope.stmt).is_atomic;
    return lifetime;
}

bool check_writing_loop(Lifetime *lifetime, const Stmt *loop)
{
    bool is_set = false, is_read_first = reads_earlier_value(lifetime, loop->body, &is_set, false);
    report_fights(lifetime, loop, is_read_first);
    return is_read_first;
}
