#include "layout/unroll.h"

#include "support/numbers.h"
#include "tree/walk.h"

enum { MOST_UNROLLED_STATEMENTS = 128 };

typedef struct {
    Rewriter rewriter;
    Facts *facts;
} Unroller;

static const Stmt *unroll_tree(Rewriter *rewriter, const Stmt *loop)
{
    Unit *unit = rewriter->unit;
    const Counting *counting =
        loop->kind == STMT_LOOP ? counting_of(((Unroller *)rewriter)->facts, loop) : NULL;
    if (!counting || counting->stride || counting->trips < 1 ||
        counting->trips * loop->size > MOST_UNROLLED_STATEMENTS || loop->unroll ||
        (loop->contains & CONTAINS_JUMP) || loop->init->symbol->is_address_taken ||
        stmt_declares_shared(unit, loop))
        return NULL;
    const Symbol *counter = loop->init->symbol;
    Scalar value = counting->start->value;
    StmtList steps = {0};
    for (int64_t trip = 0; trip < counting->trips; ++trip) {
        Map values = {0};
        value = scalar_convert(value, counter->type->scalar);
        map_put(unit->arena, &values, counter, expr_number(unit, value, NULL));
        stmt_append(unit, &steps, stmt_duplicate(unit, loop->body, &values));
        scalar_apply(loop->step->op, value, loop->step->right->value, &value);
    }
    return stmt_sequence(unit, steps);
}

static const Stmt *trim_loop(Rewriter *rewriter, const Stmt *loop)
{
    if (!stmt_is_level(loop, LEVEL_INNER) ||
        (loop->body->contains & (CONTAINS_TEAMWORK | CONTAINS(STMT_ONCE))))
        return NULL;
    const Stmt *guard = stmt_unwrapped(loop->body);
    int64_t trips, bound;
    if (guard->kind != STMT_IF || guard->otherwise || guard->expr->kind != EXPR_BINARY ||
        !expr_is_name(guard->expr->left, loop->symbol) ||
        !expr_is_int(guard->expr->right, &bound) || !expr_is_int(loop->trips, &trips) ||
        !expr_is(loop->start, 0) || !expr_is(loop->stride, 1))
        return loop;
    Stmt trimmed = *loop;
    bound = guard->expr->op == OP_LT ? bound : guard->expr->op == OP_EQ && bound == 0 ? 1 : 0;
    if (bound < 1 || bound >= trips)
        return loop;
    trimmed.trips = expr_int(rewriter->unit, bound);
    trimmed.limit = NULL;
    trimmed.body = guard->body;
    return stmt_make(rewriter->unit, trimmed);
}

const Stmt *with_idle_iterations_dropped(Unit *unit, const Stmt *nest)
{
    Unroller unroller = {{unit, NULL, unroll_tree, CONTAINS_INNER}, facts_of(unit, nest)};
    return rewrite_stmt(&(Rewriter){unit, NULL, trim_loop, CONTAINS_INNER},
                        rewrite_stmt(&unroller.rewriter, nest));
}
