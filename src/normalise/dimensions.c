/* dimensions.c: gives each parallel loop its dimension, and the masked indices their meaning. */
#include "normalise/passes.h"
#include "tree/builtin.h"

#include <string.h>

typedef struct {
    Rewriter rewriter;
    bool outermost_first;
    Axes around; /* taken by the loops around this one */
    int depth[LEVEL_INNER + 1];
} Numbering;

static void take_free_dimension(Unit *unit, Stmt *loop, Axes taken)
{
    for (loop->parallel.dim = 0; parallel_axis(loop) & taken; ++loop->parallel.dim)
        if (loop->parallel.dim == DIMENSIONS - 1)
            diag_fatal(unit, loop->span,
                       "no dimension is left for this loop; number the loops inside it alike");
}

static const Stmt *number_loop(Rewriter *rewriter, const Stmt *stmt)
{
    Numbering inside = *(Numbering *)rewriter;
    Unit *unit = rewriter->unit;
    if (stmt->kind != STMT_PARALLEL)
        return NULL;
    Stmt loop = *stmt;
    const char *level = loop.parallel.level == LEVEL_OUTER ? "outer" : "inner";
    if (++inside.depth[loop.parallel.level] > DIMENSIONS)
        diag_fatal(unit, loop.span,
                   "this is a fourth @%s loop, and a GPU has three dimensions; merge two loops, or "
                   "make one plain",
                   level);
    if (loop.parallel.is_numbered && (inside.around & parallel_axis(&loop)))
        diag_fatal(unit, loop.span, "a loop around this one is @%s(%d) already", level,
                   loop.parallel.dim);
    if (loop.parallel.dim < 0 && inside.outermost_first)
        take_free_dimension(unit, &loop, inside.around | loop.body->loop_axes);
    if (loop.parallel.dim >= 0)
        inside.around |= parallel_axis(&loop);
    loop.body = rewrite_stmt(&inside.rewriter, loop.body);
    if (loop.parallel.dim < 0)
        take_free_dimension(unit, &loop, inside.around | loop.body->loop_axes);
    loop.parallel.source_dim = loop.parallel.dim;
    return stmt_make(unit, loop);
}

const Stmt *number_dimensions(Unit *unit, const Stmt *nest, bool outermost_first)
{
    Numbering numbering = {.rewriter = {unit, NULL, number_loop, CONTAINS(STMT_PARALLEL)},
                           .outermost_first = outermost_first};
    return rewrite_stmt(&numbering.rewriter, nest);
}

typedef struct {
    Rewriter rewriter;
    Axes nest_axes;
    const Stmt *around[LEVEL_INNER + 1][DIMENSIONS];
} Masking;

static const Expr *masked_index(Rewriter *rewriter, const Expr *call)
{
    Masking *masking = (Masking *)rewriter;
    Unit *unit = rewriter->unit;
    if (!(call->holds & HAS_CALL))
        return call;
    if (call->kind != EXPR_CALL || !call->symbol->builtin)
        return NULL;
    const char *name = call->symbol->name->text;
    bool is_inner = starts_with(name, "okl_inner_");
    int64_t mask = 0;
    if (!is_inner && !starts_with(name, "okl_outer_"))
        return NULL;
    if (call->count != 1 || !expr_is_int(call->operand, &mask) || mask < 1 || mask > AXES_INNER)
        diag_error(unit, call->span, "%s takes one constant mask, such as OKL_X | OKL_Z", name);
    const Expr *rank = expr_int(unit, 0), *count = expr_int(unit, 1);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Stmt *loop = masking->around[is_inner ? LEVEL_INNER : LEVEL_OUTER][dim];
        if (!(mask >> dim & 1))
            continue;
        if (!loop && (masking->nest_axes & (is_inner ? AXIS_INNER(dim) : AXIS_OUTER(dim))))
            diag_error(unit, call->span, "%s stands outside the loop of dimension %c", name,
                       "xyz"[dim]);
        if (!loop)
            continue;
        rank = QUOTE_EXPR(unit, "$1 + $2 * $3", rank, count, parallel_ordinal(unit, loop));
        count =
            QUOTE_EXPR(unit, "$1 * ($2)$3", count, is_inner ? TYPE_INT : TYPE_WIDE, loop->trips);
    }
    const char *question = name + strlen("okl_inner_");
    const Expr *answer = starts_with(question, "rank")    ? rank
                         : starts_with(question, "count") ? count
                         : starts_with(question, "is_first")
                             ? QUOTE_EXPR(unit, "$1 == 0", rank)
                             : QUOTE_EXPR(unit, "$1 == $2 - 1", rank, count);
    return expr_converted(unit, call->type, answer);
}

static const Stmt *enter_loop(Rewriter *rewriter, const Stmt *stmt)
{
    if (!(stmt->holds & HAS_CALL))
        return stmt;
    if (stmt->kind != STMT_PARALLEL)
        return NULL;
    Masking inside = *(Masking *)rewriter;
    Stmt header = *stmt;
    for (int i = 0; i < COUNT_OF(header.exprs); ++i)
        header.exprs[i] = rewrite_expr(rewriter, header.exprs[i]);
    inside.around[stmt->parallel.level][stmt->parallel.dim] = &header;
    header.body = rewrite_stmt(&inside.rewriter, stmt->body);
    return stmt_make(rewriter->unit, header);
}

const Stmt *expand_masked_indices(Unit *unit, const Stmt *nest)
{
    Masking masking = {.rewriter = {unit, masked_index, enter_loop, 0},
                       .nest_axes = nest->loop_axes};
    return rewrite_stmt(&masking.rewriter, nest);
}
