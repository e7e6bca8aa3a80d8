/* volatile.c: old reduction trees take several steps on a volatile shared array in one inner loop,
 * counting on a warp to move in lockstep. It no longer does, so each step gets warp barriers. */
#include "normalise/passes.h"

static bool is_volatile_shared(const Expr *place)
{
    const Symbol *array = place && place->kind == EXPR_INDEX ? expr_variable(place) : NULL;
    return array && array->storage == STORAGE_SHARED &&
           (place->type->qualifiers & QUALIFIER_VOLATILE);
}

/* It stores to one element of such an array what it read from another. */
static bool is_step(Unit *unit, const Stmt *stmt)
{
    if (stmt->kind != STMT_EXPR || stmt->expr->kind != EXPR_ASSIGN ||
        !is_volatile_shared(stmt->expr->left))
        return false;
    EACH_SUBEXPR (part, unit, stmt->expr->right)
        if (is_volatile_shared(part) && expr_variable(part) == expr_variable(stmt->expr->left) &&
            !expr_equal(part, stmt->expr->left))
            return true;
    return false;
}

static const Stmt *separate_step(Rewriter *rewriter, const Stmt *stmt)
{
    Unit *unit = rewriter->unit;
    if (!is_step(unit, stmt))
        return NULL;
    const Stmt *barrier = STMT(unit, STMT_BARRIER, .barrier = {true, "steps on a volatile array"});
    Symbol *operand = symbol_local(unit, type_of_value(unit, stmt->expr->right->type), "step");
    const Stmt *store = stmt_expr(
        unit, expr_assign(unit, stmt->expr->op, stmt->expr->left, expr_name(unit, operand)));
    return QUOTE_STMT(unit, "{ $1 $2 $3 $2 }", stmt_declare(unit, operand, stmt->expr->right),
                      barrier, store);
}

static const Stmt *order_loop(Rewriter *rewriter, const Stmt *loop)
{
    Unit *unit = rewriter->unit;
    if (!stmt_is_level(loop, LEVEL_INNER) || (loop->body->contains & CONTAINS_INNER))
        return NULL;
    int steps = 0;
    EACH_STMT (stmt, unit, loop->body) {
        steps += is_step(unit, stmt);
        if (stmt->kind == STMT_LOOP && stmt->size < 8)
            EACH_STMT (repeated, unit, stmt)
                steps += is_step(unit, repeated);
    }
    return steps < 2 || (loop->contains & CONTAINS_SYNC)
               ? loop
               : rewrite_stmt(&(Rewriter){unit, NULL, separate_step, 0}, loop);
}

const Stmt *order_volatile_steps(Unit *unit, const Stmt *nest)
{
    return rewrite_stmt(&(Rewriter){unit, NULL, order_loop, CONTAINS_INNER}, nest);
}
