/* distribute.c: each parallel loop becomes a counter worked out from the block, the thread and the
 * copy, with a guard where some have no iteration and a loop where they have several. */
#include "expand/state.h"

typedef struct {
    Rewriter rewriter;
    Expander *expander;
    Axes scope;

    Map *shared; /* to the element of a larger array that stands for each */
} Distribution;

static const Expr *name_or_zero(Unit *unit, Symbol *symbol)
{
    return symbol ? expr_name(unit, symbol) : expr_int(unit, 0);
}

static const Expr *copy_index(const Expander *expander, Axes axis)
{
    return name_or_zero(expander->unit, index_along(expander, axis));
}

/* The counter is declared for the thread's first copy, and the others are written as offsets from
 * it. */
static const Stmt *with_counter(Unit *unit, const Stmt *loop, const Expr *first, const Expr *offset,
                                const Expr *guard, bool someone_passes, const Stmt *body)
{
    Symbol *counter = loop->symbol;
    bool is_plain = !counter->is_address_taken && counter->type->scalar >= SCALAR_I32 &&
                    loop->stride->is_constant;
    if (!is_plain)
        first = expr_combine(unit, OP_ADD, first, offset);
    else if (!expr_is(offset, 0))
        body = substitute_one(
            unit, body, counter,
            expr_converted(unit, counter->type,
                           QUOTE_EXPR(unit, "$1 + $2 * $3", counter, loop->stride, offset)));
    const Stmt *declaration = stmt_declare(unit, counter, parallel_value(unit, loop, first));
    if (!guard)
        return QUOTE_STMT(unit, "$1 $2", declaration, stmt_sequence(unit, stmt_items(unit, body)));
    bool declares_first = is_plain && !(declaration->holds & HAS_RISK);
    if (declares_first && expr_is(loop->start, 0) && expr_is(loop->stride, 1) &&
        counter->type->scalar == first->type->scalar)
        guard = QUOTE_EXPR(unit, "$1 + $2 < $3", counter, offset, loop->trips);
    const Stmt *guarded =
        STMT(unit, STMT_IF, .expr = guard, .someone_passes = someone_passes,
             .body = declares_first ? body
                                    : QUOTE_STMT(unit, "{ $1 $2 }", declaration,
                                                 stmt_sequence(unit, stmt_items(unit, body))));
    return stmt_pair(unit, declares_first ? declaration : NULL, guarded);
}

static Symbol *stride_counter(const Expander *expander, const Stmt *loop, const char *suffix,
                              int64_t reach)
{
    bool fits_int = range_of(expander->facts, loop->trips).high <= INT32_MAX - reach;
    return symbol_local(expander->unit, fits_int ? TYPE_INT : TYPE_WIDE, "%s_%s",
                        loop->symbol->name->text, suffix);
}

const Stmt *with_extent_check(Unit *unit, const Shape *shape, const Stmt *loop, const Stmt *code)
{
    const Extent *extent = &shape->inner[loop->parallel.dim];
    if (!extent->promise || extent->promise != extent->most || extent->count)
        return code;
    return QUOTE_STMT(unit, "if ($1 > $2) okl_too_many_iterations(); $3", loop->trips, extent->most,
                      code);
}

static const Stmt *distribute_inner(Distribution *distribution, const Stmt *loop, const Stmt *body)
{
    const Expander *expander = distribution->expander;
    Unit *unit = expander->unit;
    int dim = loop->parallel.dim, run = expander->layout.run[dim];
    const InnerMapping *mapping = &expander->inner[dim];
    const Expr *span =
        QUOTE_EXPR(unit, "$1 * $2", mapping->threads, run * expander->layout.repeats[dim]);
    int64_t most = range_of(expander->facts, loop->trips).high, constant_span = 0;
    bool has_constant_span = expr_is_int(span, &constant_span),
         strides = mapping->strides && !(has_constant_span && most <= constant_span);
    Symbol *base =
        strides ? stride_counter(expander, loop, "base", MAX_BLOCK_THREADS * MAX_COPIES) : NULL;
    const Expr *first = QUOTE_EXPR(unit, "$1 + $2 * $3", name_or_zero(unit, base), run,
                                   name_or_zero(unit, mapping->thread));
    const Expr *offset =
        QUOTE_EXPR(unit, "$1 * $2 * $3 + $4", mapping->threads, run,
                   copy_index(expander, AXIS_REPEAT(dim)), copy_index(expander, AXIS_RUN(dim)));
    int64_t repeats = expander->layout.repeats[dim], each_repeat = constant_span / repeats;
    if (has_constant_span && most > 0 && !(body->contains & CONTAINS_SYNC))
        repeats = min64(repeats, divide_up(most, each_repeat));
    bool is_full = has_constant_span && loop->trips->is_constant && most > 0 &&
                   most % (repeats * each_repeat) == 0;
    const Expr *guard =
        is_full ? NULL : QUOTE_EXPR(unit, "$1 + $2 < $3", first, offset, loop->trips);
    const Stmt *copies =
        STMT(unit, STMT_COPIES, .axes = AXIS_INNER(dim) | AXIS_RUN(dim) | AXIS_REPEAT(dim),
             .repeats = (int)repeats,
             .body = with_counter(unit, loop, first, offset, guard, false, body));
    if (!strides)
        return with_extent_check(unit, &expander->shape, loop, copies);
    if ((body->contains & CONTAINS_SYNC) && stmt_declares_shared(unit, body))
        copies = stmt_pair(
            unit, copies,
            STMT(unit, STMT_BARRIER, .barrier.cause = "the next iteration reuses shared memory"));
    return stmt_count(unit, base, expr_int(unit, 0), loop->trips, span,
                      loop->trips->is_constant ? NULL : expr_int(unit, 1), copies);
}

static const Stmt *distribute_outer(Distribution *distribution, const Stmt *loop, const Stmt *body)
{
    const Expander *expander = distribution->expander;
    Unit *unit = expander->unit;
    int dim = loop->parallel.dim, groups = dim ? 1 : expander->layout.groups,
        packed = dim ? 1 : groups * expander->layout.copies;
    const OuterMapping *mapping = &expander->outer[dim];
    int64_t trips;
    Symbol *base =
        mapping->strides
            ? stride_counter(expander, loop, "block",
                             (int64_t)packed * (dim || expander->layout.max_blocks
                                                    ? max64(1 << 16, expander->layout.max_blocks)
                                                    : INT32_MAX))
            : NULL;
    const Expr *own = QUOTE_EXPR(unit, "($1)$2 * $3", base && packed > 1 ? base->type : TYPE_INT,
                                 mapping->block, packed);
    const Expr *first = base ? expr_name(unit, base) : own, *offset = expr_int(unit, 0),
               *guard = NULL;
    if (packed > 1) {
        const Expr *group = name_or_zero(unit, index_along(expander, AXIS_GROUP));
        offset = QUOTE_EXPR(unit, "$1 * $2", groups, copy_index(expander, AXIS_OUTER_COPY));
        if (!expr_is_int(loop->trips, &trips) || trips % packed)
            guard = QUOTE_EXPR(unit, "$1 + $2 + $3 < $4", first, group, offset, loop->trips);
        first = QUOTE_EXPR(unit, "$1 + $2", first, group);
    }
    if (base && expander->shape.shared_bytes && !(loop->body->contains & CONTAINS_OUTER))
        body = stmt_pair(
            unit, stmt_sequence(unit, stmt_items(unit, body)),
            rewrite_stmt(&distribution->rewriter,
                         STMT(unit, STMT_BARRIER,
                              .barrier.cause = "the next iteration reuses shared memory")));
    const Stmt *copies =
        STMT(unit, STMT_COPIES,
             .axes = AXIS_OUTER(dim) | (packed > 1 ? AXIS_GROUP | AXIS_OUTER_COPY : 0),
             .body = with_counter(unit, loop, first, offset, guard, true, body));
    if (!base)
        return copies;
    Stmt striding = *stmt_count(unit, base, own, loop->trips,
                                QUOTE_EXPR(unit, "($1)$2 * $3", packed > 1 ? base->type : TYPE_INT,
                                           mapping->blocks, packed),
                                expr_int(unit, 1), copies);
    /* A host that counts the iterations starts no block that has none. Only direct kernels gain
     * from knowing that; tuned stencils run slower for it. */
    const Expr *counted = expander->shape.outer[dim].count;
    striding.is_entered =
        layout_is_direct(&expander->options->layout) && counted && expr_equal(counted, loop->trips);
    return stmt_make(unit, striding);
}

/* There is one for each outer iteration of the block, and for each inner one around its
 * declaration. */
static const Stmt *declare_shared(Distribution *distribution, const Stmt *declaration)
{
    const Expander *expander = distribution->expander;
    const Layout *layout = &expander->layout;
    Unit *unit = expander->unit;
    Symbol *array = symbol_copy(unit, declaration->symbol);
    const Type *padded = map_get(&expander->padded, declaration->symbol);
    ExprList indices = {0};
    if (padded)
        array->type = padded;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        Symbol *thread = expander->inner[dim].thread;
        if (!(distribution->scope & AXIS_INNER(dim)))
            continue;
        int64_t threads = thread ? thread->extent : 1;
        array->type =
            type_array(unit, array->type, threads * layout->run[dim] * layout->repeats[dim]);
        PUSH(unit->arena, indices,
             QUOTE_EXPR(unit, "$1 + $2 * ($3 + $4 * $5)", name_or_zero(unit, thread), threads,
                        copy_index(expander, AXIS_RUN(dim)), layout->run[dim],
                        copy_index(expander, AXIS_REPEAT(dim))));
    }
    if (layout->groups * layout->copies > 1) {
        array->type = type_array(unit, array->type, (int64_t)layout->groups * layout->copies);
        PUSH(unit->arena, indices,
             QUOTE_EXPR(unit, "$1 + $2 * $3", name_or_zero(unit, index_along(expander, AXIS_GROUP)),
                        layout->groups, copy_index(expander, AXIS_OUTER_COPY)));
    }
    bool may_be_wide = expander->copy_axes || !layout_is_direct(&expander->options->layout) ||
                       expander->uses_tiles;
    if (may_be_wide && array->type->kind == TYPE_ARRAY)
        array->alignment = (int)max64(array->alignment, WIDEST_ACCESS);
    const Expr *element = expr_name(unit, array);
    while (indices.count)
        element = expr_index(unit, element, indices.items[--indices.count]);
    map_put(unit->arena, distribution->shared, declaration->symbol, element);
    return stmt_declare(unit, array, NULL);
}

static const Stmt *distribute_once(Distribution *distribution, const Stmt *once)
{
    const Expander *expander = distribution->expander;
    Unit *unit = expander->unit;
    const Expr *test = NULL;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        if (expander->inner[dim].thread && !(distribution->scope & AXIS_INNER(dim)))
            test = expr_combine(unit, OP_AND, test,
                                QUOTE_EXPR(unit, "$1 == 0", expander->inner[dim].thread));
    return stmt_if(unit, test, rewrite_stmt(&distribution->rewriter, once->body), NULL);
}

static const Stmt *distribute_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    Distribution inside = *(Distribution *)rewriter;
    Expander *expander = inside.expander;
    Unit *unit = rewriter->unit;
    int group_threads = layout_group_threads(&expander->layout);
    switch (stmt->kind) {
    case STMT_PARALLEL: {
        Stmt loop = *stmt;
        for (int i = 0; i < COUNT_OF(loop.exprs); ++i)
            loop.exprs[i] = rewrite_expr(rewriter, loop.exprs[i]);
        inside.scope |= parallel_axis(stmt);
        const Stmt *body = rewrite_stmt(&inside.rewriter, stmt->body);
        return stmt->parallel.level == LEVEL_INNER ? distribute_inner(&inside, &loop, body)
                                                   : distribute_outer(&inside, &loop, body);
    }
    case STMT_DECLARATION:
        return stmt->symbol->storage == STORAGE_SHARED ? declare_shared(&inside, stmt) : NULL;
    case STMT_ONCE:
        return distribute_once(&inside, stmt);
    case STMT_COMBINE:
        return distribute_combine(expander, rewrite_parts(rewriter, stmt));
    case STMT_BARRIER:
        return !layout_is_direct(&expander->options->layout) && 32 % group_threads == 0
                   ? STMT(unit, STMT_BARRIER, .barrier = {true, stmt->barrier.cause})
                   : stmt;
    case STMT_EXPR: {
        if (!(stmt->contains & CONTAINS_GROUP_CALL))
            return NULL;
        const Expr *call = rewrite_expr(rewriter, stmt->expr);
        return stmt_expr(unit, tile_call(unit, call, expander->rank, expander->group_size));
    }
    default:
        return NULL;
    }
}

static const Expr *shared_element(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_NAME ? map_get(((Distribution *)rewriter)->shared, expr->symbol)
                                   : NULL;
}

const Expr *tile_call(Unit *unit, const Expr *call, const Expr *rank, const Expr *threads)
{
    ExprList arguments = expr_operands(call);
    PUSH(unit->arena, arguments, rank);
    PUSH(unit->arena, arguments, threads);
    return expr_call(unit, call->symbol, arguments);
}

const Stmt *distribute(Expander *expander, const Stmt *nest)
{
    bool has_shared = stmt_declares_shared(expander->unit, nest);
    Distribution distribution = {
        .rewriter = {expander->unit, has_shared ? shared_element : NULL, distribute_stmt, 0},
        .expander = expander,
        .shared = &(Map){0}};
    expander->uses_tiles = nest->contains & CONTAINS_GROUP_CALL;
    return rewrite_stmt(&distribution.rewriter, nest);
}
