#include "analyse/shape.h"

#include "analyse/host.h"
#include "support/numbers.h"
#include "tree/walk.h"

static void include_loop(Facts *facts, Extent *extent, const Stmt *loop)
{
    enum { MOST_ALTERNATIVES = 8 };
    const Expr *count = host_version(facts, loop->trips);
    bool is_inner = loop->parallel.level == LEVEL_INNER, is_constant = count && count->is_constant;
    int64_t most = max64(1, range_of(facts, count ? count : loop->trips).high);
    if (is_inner && !is_constant && most > MAX_BLOCK_THREADS)
        most = 0;
    /* Under a condition the host might divide by a zero that the condition rules out. */
    if (count && (count->holds & (HAS_DIVISION | HAS_CALL)) &&
        (is_inner || fact_of(facts, loop->symbol)->scope != parallel_axis(loop)))
        count = NULL;
    if (!extent->first) {
        *extent = (Extent){.first = loop, .most = most, .is_constant = is_constant, .count = count};
        return;
    }
    extent->most = extent->most && most ? max64(extent->most, most) : 0;
    extent->is_constant &= is_constant;
    bool is_counted = false;
    for (const Expr *seen = extent->count; count && seen;
         seen = expr_calls(seen, "okl_max") ? seen->left : NULL)
        is_counted |= expr_equal(expr_calls(seen, "okl_max") ? seen->right : seen, count);
    if (!count || !extent->count || extent->count->depth > count->depth + MOST_ALTERNATIVES)
        extent->count = NULL;
    else if (!is_counted)
        extent->count = expr_combine(facts->unit, OP_MAX, extent->count, count);
}

Shape shape_of(Facts *facts, const Stmt *nest)
{
    Shape shape = {0};
    int promised[DIMENSIONS] = {0};
    EACH_STMT_CONTAINING (stmt, facts->unit, nest,
                          CONTAINS(STMT_DECLARATION) | CONTAINS(STMT_PARALLEL)) {
        if (stmt->kind == STMT_DECLARATION) {
            shape.has_exclusive |= stmt->symbol->storage == STORAGE_EXCLUSIVE;
            if (stmt->symbol->storage == STORAGE_SHARED)
                shape.shared_bytes += max64(0, type_size(stmt->symbol->type));
        }
        if (stmt->kind != STMT_PARALLEL)
            continue;
        shape.axes |= parallel_axis(stmt);
        include_loop(
            facts,
            &(stmt->parallel.level == LEVEL_INNER ? shape.inner : shape.outer)[stmt->parallel.dim],
            stmt);
        for (int dim = 0; dim < DIMENSIONS; ++dim)
            promised[dim] = (int)max64(promised[dim], stmt->parallel.max_inner_dims[dim]);
        /* A loop that is longer than a block makes that much room for its siblings. */
        int64_t trips;
        int *room = &promised[stmt->parallel.source_dim];
        if (stmt->parallel.level == LEVEL_INNER && expr_is_int(stmt->trips, &trips) &&
            trips > MAX_BLOCK_THREADS && trips <= INT32_MAX)
            *room = (int)max64(*room, trips);
    }
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        Extent *extent = &shape.inner[dim];
        if (!extent->first)
            *extent = (Extent){.most = 1, .is_constant = true, .count = expr_int(facts->unit, 1)};
        else if (!extent->most)
            extent->promise = promised[extent->first->parallel.source_dim];
    }
    return shape;
}

int64_t shape_positions(const Shape *shape)
{
    return saturating_multiply(saturating_multiply(shape->inner[0].most, shape->inner[1].most),
                               shape->inner[2].most);
}

bool shape_bound_positions(Shape *shape)
{
    int64_t room = MAX_BLOCK_THREADS;
    int unbounded = 0;
    bool host_can_count = true;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        Extent *extent = &shape->inner[dim];
        if (extent->promise)
            extent->most = extent->promise;
        room = max64(1, room / max64(1, extent->most));
        unbounded += !extent->most;
        host_can_count &= extent->most || extent->count;
    }
    if (unbounded && host_can_count && room > 1)
        return false;
    for (int dim = DIMENSIONS; dim--;) {
        Extent *extent = &shape->inner[dim];
        if (extent->most)
            continue;
        extent->most = extent->promise = (int64_t)1
                                         << (63 - __builtin_clzll((uint64_t)room)) / unbounded--;
        room /= extent->most;
    }
    return true;
}
