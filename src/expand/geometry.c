/* geometry.c: the shape of the block and of the grid. */
#include "analyse/host.h"
#include "expand/state.h"

enum { LOOPING_THREADS = 256, GUESSED_BLOCKS = 1024 };

void decline(Expander *expander, Span span, const char *obstacle)
{
    if (expander->result.obstacle)
        return;
    expander->result.obstacle = obstacle;
    expander->obstacle_span = span;
}

static Symbol *index_symbol(Unit *unit, const char *name, Axes axes, int64_t extent)
{
    Symbol *symbol = symbol_local(unit, TYPE_INT, "%s", name);
    symbol->axes = axes;
    symbol->extent = extent;
    return symbol;
}

/* CUDA's indices are unsigned, which would spoil arithmetic below zero. */
static Symbol *cuda_index(Unit *unit, const char *name, int dim, Axes axes, int64_t extent)
{
    Symbol *symbol =
        index_symbol(unit, arena_printf(unit->arena, "(int)%s.%c", name, "xyz"[dim]), axes, extent);
    symbol->kind = SYMBOL_INDEX;
    return symbol;
}

static const Stmt *requirement(Unit *unit, const Stmt *loop, const Expr *test, const char *message)
{
    return STMT(unit, STMT_REQUIRE, .span = loop->span, .expr = test, .message = message);
}

void require_extents(Unit *unit, const Shape *shape, bool fits_one_block, StmtList *requirements)
{
    const Expr *total = NULL;
    const Stmt *culprit = NULL;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Extent *extent = &shape->inner[dim];
        int64_t bound = extent->promise ? extent->promise
                        : extent->most  ? 0
                        : dim == 2      ? MAX_BLOCK_Z
                                        : MAX_BLOCK_THREADS;
        const Expr *count = extent->most ? expr_int(unit, extent->most) : extent->count;
        total = expr_combine(unit, OP_MUL, total,
                             QUOTE_EXPR(unit, "okl_max(($1)$2, 1)", TYPE_WIDE, count));
        culprit = extent->most ? culprit : extent->first;
        if (!bound || !extent->count)
            continue;
        stmt_append(
            unit, requirements,
            requirement(unit, extent->first, QUOTE_EXPR(unit, "$1 <= $2", extent->count, bound),
                        arena_printf(unit->arena,
                                     "this @inner loop has more than the %d iterations that its "
                                     "nest has room for; give their number with @max_inner_dims",
                                     (int)bound)));
    }
    if (fits_one_block && culprit && shape->inner[1].first)
        stmt_append(unit, requirements,
                    requirement(unit, culprit,
                                QUOTE_EXPR(unit, "$1 <= $2", total, MAX_BLOCK_THREADS),
                                "these @inner loops have more than 1024 iterations together; give "
                                "their numbers with @max_inner_dims"));
}

void require_no_overflow(Facts *facts, const Shape *shape, Expanded *result)
{
    Unit *unit = facts->unit;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Stmt *loop = shape->outer[dim].first;
        if (!loop || !(loop->parallel.is_tile || loop->parallel.is_fused) ||
            type_size(loop->symbol->type) == 8)
            continue;
        const Expr *start = host_version(facts, loop->start),
                   *stride = host_version(facts, loop->stride), *trips = shape->outer[dim].count;
        int64_t first, step;
        if (!start || !stride || !trips)
            continue;
        if (!loop->parallel.is_fused && expr_is_int(start, &first) && expr_is_int(stride, &step) &&
            is_power_of_two(step) && first % step == 0)
            continue;
        Range limits = range_of_type(loop->symbol->type);
        const Expr *end = QUOTE_EXPR(unit, "$1 + ($2)$3 * $4", start, TYPE_WIDE, trips, stride);
        Range range = range_of(facts, end);
        bool counts_down = range_of(facts, stride).high < 0;
        if (counts_down ? range.low >= limits.low : range.high <= limits.high)
            continue;
        const Expr *test = counts_down ? QUOTE_EXPR(unit, "$1 >= $2", end, limits.low)
                                       : QUOTE_EXPR(unit, "$1 <= $2", end, limits.high);
        if (loop->parallel.is_fused)
            result->is_in_range = expr_combine(unit, OP_AND, result->is_in_range, test);
        else
            stmt_append(unit, &result->requirements,
                        requirement(unit, loop, test,
                                    "the last tile of this loop would overflow its counter; give "
                                    "the counter a wider type"));
    }
}

/* One thread an iteration, as far as a block goes. */
static void fill_in_direct(Expander *expander, bool keeps_positions)
{
    Layout *layout = &expander->layout;
    const Extent *inner = expander->shape.inner;
    bool has_guessed = false;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        layout->threads[dim] = inner[dim].most ? (int)min64(inner[dim].most, MAX_BLOCK_THREADS)
                               : has_guessed   ? 2
                                               : LOOPING_THREADS / 2;
        has_guessed |= !inner[dim].most;
    }
    if ((!inner[0].first || !inner[0].most) && !inner[1].first && !inner[2].first)
        layout->threads[0] = LOOPING_THREADS;
    for (int dim = DIMENSIONS; dim--;) {
        while (layout_group_threads(layout) > MAX_BLOCK_THREADS && layout->threads[dim] > 1)
            layout->threads[dim] = (layout->threads[dim] + 1) / 2;
        if (keeps_positions)
            layout->repeats[dim] =
                (int)min64(MAX_COPIES + 1, divide_up(inner[dim].most, layout->threads[dim]));
    }
}

static void size_at_launch(Expander *expander, bool keeps_positions)
{
    Unit *unit = expander->unit;
    const Expr *room = expr_int(unit, LOOPING_THREADS);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Extent *extent = &expander->shape.inner[dim];
        const Expr *count = extent->count ? extent->count : expr_int(unit, extent->most);
        if (!keeps_positions)
            count = expr_combine(
                unit, OP_MIN, count,
                dim == 2 ? expr_combine(unit, OP_MIN, room, expr_int(unit, MAX_BLOCK_Z)) : room);
        count = expr_combine(unit, OP_MAX, count, expr_int(unit, 1));
        room = QUOTE_EXPR(unit, "$1 / $2", room, count);
        expander->result.launch.block[dim] = count;
        int64_t most = min64(extent->most ? extent->most : MAX_BLOCK_THREADS,
                             keeps_positions ? MAX_BLOCK_THREADS : LOOPING_THREADS);
        InnerMapping *mapping = &expander->inner[dim];
        mapping->thread =
            extent->first ? cuda_index(unit, "threadIdx", dim, AXIS_INNER(dim), most) : NULL;
        mapping->threads = extent->first
                               ? expr_name(unit, cuda_index(unit, "blockDim", dim, 0, most + 1))
                               : expr_int(unit, 1);
        mapping->strides = !keeps_positions;
    }
    expander->result.entry->max_threads = keeps_positions ? MAX_BLOCK_THREADS : LOOPING_THREADS;
}

static Symbol *declare_index(Expander *expander, const char *name, Axes axes, int64_t extent,
                             const Expr *value)
{
    Symbol *symbol = index_symbol(expander->unit, name, axes, extent);
    symbol->type = type_qualified(expander->unit, symbol->type, QUALIFIER_CONST);
    stmt_append(expander->unit, &expander->preamble, stmt_declare(expander->unit, symbol, value));
    return symbol;
}

static void size_now(Expander *expander)
{
    Unit *unit = expander->unit;
    const Layout *layout = &expander->layout;
    int group_size = layout_group_threads(layout), block_size = group_size * layout->groups,
        below = 1;
    bool is_flat = layout->groups > 1 || layout->threads[2] > MAX_BLOCK_Z;
    Symbol *flat = cuda_index(unit, "threadIdx", 0, AXES_THREADS, block_size);
    if (layout->groups > 1)
        expander->index[__builtin_ctz(AXIS_GROUP)] =
            declare_index(expander, "group", AXIS_GROUP, layout->groups,
                          QUOTE_EXPR(unit, "$1 / $2", flat, group_size));
    for (int dim = 0; dim < DIMENSIONS; below *= layout->threads[dim++]) {
        InnerMapping *mapping = &expander->inner[dim];
        int threads = layout->threads[dim];
        const Extent *extent = &expander->shape.inner[dim];
        if (threads > 1 && is_flat)
            mapping->thread = declare_index(
                expander, arena_printf(unit->arena, "thread_%c", "xyz"[dim]), AXIS_INNER(dim),
                threads, QUOTE_EXPR(unit, "$1 / $2 % $3", flat, below, threads));
        else if (threads > 1)
            mapping->thread = cuda_index(unit, "threadIdx", dim, AXIS_INNER(dim), threads);
        mapping->threads = expr_int(unit, threads);
        mapping->strides = !extent->most || extent->most > layout_span(layout, dim);
        expander->result.launch.block[dim] = expr_int(unit, !is_flat ? threads
                                                            : dim    ? 1
                                                                     : block_size);
    }
    expander->result.entry->max_threads = block_size;
    if (is_flat)
        expander->block_rank = expr_name(unit, flat);
}

static void add_copy_axis(Expander *expander, const char *name, int dim, Axes axis, int count)
{
    if (count == 1)
        return;
    expander->copy_axes |= axis;
    expander->index[__builtin_ctz(axis)] =
        index_symbol(expander->unit,
                     dim < 0 ? name : arena_printf(expander->unit->arena, "%s%c", name, "xyz"[dim]),
                     axis, count);
}

static void choose_block(Expander *expander, const Stmt *nest)
{
    Unit *unit = expander->unit;
    Layout *layout = &expander->layout;
    Shape *shape = &expander->shape;
    bool keeps_positions = shape->has_exclusive || expander->nest->pinned,
         is_direct = layout_is_direct(layout);
    bool is_bounded = keeps_positions ? shape_bound_positions(shape) : shape_positions(shape),
         host_can_count = true;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        host_can_count &= shape->inner[dim].count || shape->inner[dim].most;
    /* Collectives are far simpler in a block whose size is a constant. */
    bool prefers_constant = !keeps_positions && (nest->contains & CONTAINS(STMT_COMBINE)) &&
                            (shape->axes & AXES_INNER) == AXIS_INNER(0);
    expander->is_sized_at_launch = is_direct && !is_bounded && host_can_count && !prefers_constant;
    if (keeps_positions)
        require_extents(unit, shape, !is_bounded, &expander->result.requirements);
    if (is_direct && !expander->is_sized_at_launch)
        fill_in_direct(expander, keeps_positions);
    if (expander->is_sized_at_launch)
        size_at_launch(expander, keeps_positions);
    else
        size_now(expander);
    expander->rank = expr_int(unit, 0);
    expander->group_size = expr_int(unit, 1);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const InnerMapping *mapping = &expander->inner[dim];
        if (mapping->thread)
            expander->rank = QUOTE_EXPR(unit, "$1 + $2 * $3", expander->rank, expander->group_size,
                                        mapping->thread);
        expander->group_size = QUOTE_EXPR(unit, "$1 * $2", expander->group_size, mapping->threads);
        if (keeps_positions && mapping->strides)
            decline(expander, nest->span, "@exclusive values need a place for every iteration");
        if (!is_direct && !shape->inner[dim].first && (shape->axes & AXES_INNER) &&
            layout_span(layout, dim) > 1)
            decline(expander, nest->span, "it has no inner loop in that dimension");
        add_copy_axis(expander, "r", dim, AXIS_RUN(dim), layout->run[dim]);
        add_copy_axis(expander, "c", dim, AXIS_REPEAT(dim), layout->repeats[dim]);
    }
    add_copy_axis(expander, "copy", -1, AXIS_OUTER_COPY, layout->copies);
    expander->block_size = QUOTE_EXPR(unit, "$1 * $2", expander->group_size, layout->groups);
    if (!expander->block_rank)
        expander->block_rank = expander->rank;
    if (layout_copies(layout) > MAX_COPIES)
        decline(expander, nest->span,
                "its @exclusive values have more positions than 1024 threads can hold, at 64 each");
    if (expander->nest->pinned && (!is_direct || layout_copies(layout) > 1))
        decline(
            expander, nest->span,
            arena_printf(
                unit->arena,
                "%s, so it needs a thread for each inner iteration, and a block has at most 1024",
                expander->nest->pinned));
}

static Axes reduced_outer_axes(Unit *unit, const Stmt *nest)
{
    Axes axes = 0;
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS(STMT_COMBINE))
        if (stmt->kind == STMT_COMBINE)
            axes |= stmt->combine.axes & AXES_OUTER;
    return axes;
}

static const Expr *blocks_along(Expander *expander, int dim)
{
    Unit *unit = expander->unit;
    const Extent *extent = &expander->shape.outer[dim];
    int64_t limit = dim ? MAX_GRID_YZ : INT32_MAX,
            packed = dim ? 1 : expander->layout.groups * expander->layout.copies;
    OuterMapping *mapping = &expander->outer[dim];
    if (!extent->first)
        return expr_int(unit, 1);
    /* An undeclared bound is taken to fit along x; the launch fails if it does not. */
    mapping->strides =
        !extent->count || (extent->most > limit && (dim || !(extent->count->holds & HAS_EXTERNAL)));
    mapping->block = cuda_index(unit, "blockIdx", dim, AXIS_OUTER(dim),
                                min64(limit, divide_up(extent->most, packed)));
    mapping->blocks = expr_name(unit, cuda_index(unit, "gridDim", dim, 0, limit + 1));
    if (!extent->count)
        return expr_int(unit, min64(extent->most, dim ? GUESSED_BLOCKS / 32 : GUESSED_BLOCKS));
    const Expr *blocks =
        packed == 1 ? extent->count
                    : QUOTE_EXPR(unit, "(($1)$2 + $3 - 1) / $3", TYPE_WIDE, extent->count, packed);
    return mapping->strides ? expr_combine(unit, OP_MIN, blocks, expr_int(unit, limit)) : blocks;
}

/* A reduction keeps a part for each block, so its blocks are few and go on to further iterations.
 */
static void choose_grid(Expander *expander, const Stmt *nest)
{
    Unit *unit = expander->unit;
    const Layout *layout = &expander->layout;
    const Expr **grid = expander->result.launch.grid;
    Axes reduced = reduced_outer_axes(unit, nest), limited = reduced ? reduced
                                                             : layout->max_blocks
                                                                 ? expander->shape.axes & AXES_OUTER
                                                                 : 0;
    const Expr *room =
        expr_int(unit, !reduced             ? layout->max_blocks
                       : layout->max_blocks ? min64(layout->max_blocks, MAX_REDUCING_BLOCKS)
                                            : MAX_REDUCING_BLOCKS);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        grid[dim] = blocks_along(expander, dim);
        if (limited && !(limited & AXIS_OUTER(dim)))
            room = expander->shape.outer[dim].first && !expander->shape.outer[dim].count
                       ? expr_int(unit, 0)
                       : QUOTE_EXPR(unit, "$1 / okl_max($2, 1)", room, grid[dim]);
    }
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        if (!(limited & AXIS_OUTER(dim)))
            continue;
        grid[dim] = QUOTE_EXPR(unit, "okl_min($1, okl_max($2, 1))", grid[dim], room);
        room = QUOTE_EXPR(unit, "$1 / okl_max($2, 1)", room, grid[dim]);
        expander->outer[dim].strides = true;
    }
    const Stmt *packed = expander->shape.outer[0].first;
    if (layout->groups * layout->copies > 1 &&
        (!packed || (packed->body->contains & CONTAINS_OUTER)))
        decline(expander, nest->span, "only an innermost outer loop on x can share a block");
}

void choose_geometry(Expander *expander, const Stmt *nest)
{
    choose_block(expander, nest);
    choose_grid(expander, nest);
    require_no_overflow(expander->facts, &expander->shape, &expander->result);
}
