#include "layout/choose.h"

#include "layout/shaping.h"

static int contiguous_dimension(const Profile *profile)
{
    int best = 0;
    for (int dim = 1; dim < DIMENSIONS && !profile->is_numbered && profile->shape.inner[0].first;
         ++dim)
        if (weight_along(profile, dim) > weight_along(profile, best))
            best = dim;
    return best;
}

static int most_copies(const Profile *profile)
{
    if (profile->has_uneven_loop || profile->statements > MOST_INTERLEAVED_STATEMENTS)
        return 1;
    return floor_power_of_two(min64(16, PRIVATE_BYTES / max64(1, profile->private_bytes)));
}

/* Several loads of one array at different places: neighbouring iterations will share them. */
static bool is_stencil(const Profile *profile, int dim)
{
    EACH (stream, profile->streams) {
        int loads = 0;
        EACH (other, profile->streams)
            loads +=
                other.array == stream.array && !other.writes && (other.contiguous & AXIS_INNER(dim))
                    ? (int)min64(other.repeats, 8)
                    : 0;
        if (loads >= 3)
            return true;
    }
    return false;
}

/* Plain loops read many elements around a position in two or more dimensions. */
static bool reads_a_window(const Profile *profile)
{
    EACH (stream, profile->streams)
        if (!stream.writes && stream.repeats >= 9 &&
            __builtin_popcount(stream.varies & AXES_INNER) > 1)
            return true;
    return false;
}

/* The bytes of one element of each array that is read along `dim`. */
static int64_t bytes_of_arrays_read(const Profile *profile, int dim)
{
    Map seen = {0};
    int64_t bytes = 0;
    EACH (stream, profile->streams)
        if (!stream.writes && stream.array && (stream.contiguous & AXIS_INNER(dim)) &&
            set_add(profile->facts->unit->arena, &seen, stream.array))
            bytes += type_size(stream.place->type);
    return bytes;
}

/* Runs would spread a warp's accesses to such an array further still. */
static bool has_strided_stream(const Profile *profile, int dim)
{
    EACH (stream, profile->streams)
        if ((stream.varies & ~stream.contiguous & AXIS_INNER(dim)) && !stream.is_indirect)
            return true;
    return false;
}

static Choice choose_fused(const Profile *profile)
{
    Layout layout = layout_direct;
    layout.is_fused = true;
    int x = layout.x = contiguous_dimension(profile),
        copies = profile->work <= LIGHT_WORK ? most_copies(profile) : 1, crossing = 0, slowest = 0;
    int64_t block = shape_positions(&profile->shape);
    for (int dim = 1; dim < DIMENSIONS; ++dim) {
        if (profile->fusion.pairs[layout_source_dim(&layout, dim)].outer)
            slowest = dim;
        if (slowest == dim && weight_along(profile, layout_source_dim(&layout, dim)))
            crossing = dim;
    }
    bool gathers = profile->gathers_atomics || profile->reduces_grid;
    if (!gathers && !slowest && profile->loaded_bytes >= ENOUGH_LOADED &&
        natural_run(profile, x) <= 2)
        copies = 1;
    if (copies == 1 && slowest && !gathers && !crossing && most_copies(profile) >= 8 &&
        profile->work * 8 <= UNROLLED_WORK && reads_a_window(profile)) {
        layout.run[0] = (int)min64(4, natural_run(profile, x));
        layout.run[slowest] = 2;
        fill_block(profile, &layout, SMALL_BLOCK, WARP);
        return (Choice){
            layout, "its wide stencil reads each element many times, so each thread takes a patch"};
    }
    if (copies < 4 && !gathers) {
        fill_block(profile, &layout, SMALL_BLOCK, WARP);
        bool is_good = !x && block >= 2 * WARP && block <= 2 * GOOD_BLOCK &&
                       (!slowest || profile->shape.inner[0].most >= WARP / 2);
        return is_good ? (Choice){layout_direct, "each iteration has enough work for a thread"}
                       : (Choice){layout, "its own block is a poor shape"};
    }
    if (crossing && !gathers) {
        layout.run[0] = (int)min64(4, natural_run(profile, x));
        layout.run[crossing] =
            (int)min64(copies / layout.run[0],
                       min64(4, natural_run(profile, layout_source_dim(&layout, crossing))));
        fill_block(profile, &layout, SMALL_BLOCK, 8);
        if (crossing == 2) {
            layout.threads[2] *= layout.threads[1];
            layout.threads[1] = 1;
        }
        return (Choice){
            layout,
            "it reads along one dimension and writes along another, so each thread turns a patch"};
    }
    if (slowest && !gathers && is_stencil(profile, x)) {
        if (bytes_of_arrays_read(profile, x) >= ENOUGH_LOADED) {
            fill_block(profile, &layout, GOOD_BLOCK, SMALL_BLOCK);
            return (Choice){layout,
                            "each iteration loads enough, and wide blocks read whole lines"};
        }
        layout.run[slowest] = (int)min64(
            copies, WIDEST_ACCESS * 2 / max64(4, WIDEST_ACCESS / natural_run(profile, x)));
        fill_block(profile, &layout, SMALL_BLOCK, slowest == 1 ? SMALL_BLOCK : WARP);
        return (Choice){layout, "neighbouring iterations read the same elements, so each thread "
                                "takes a column of them"};
    }
    layout.run[0] = (int)min64(copies, natural_run(profile, x));
    if (has_strided_stream(profile, x) && !gathers) {
        layout.repeats[0] = (int)min64(4, layout.run[0]);
        layout.run[0] = 1;
        fill_block(profile, &layout, GOOD_BLOCK, 2 * WARP);
        return (Choice){
            layout,
            "some of its accesses are strided, so each thread takes iterations a block apart"};
    }
    int64_t wanted = (gathers ? 2 * BYTES_IN_FLIGHT : BYTES_IN_FLIGHT) /
                     max64(1, layout.run[0] * max64(2, profile->streamed_bytes));
    layout.repeats[0] = floor_power_of_two(min64(min64(wanted, 4), copies / layout.run[0]));
    layout.max_blocks = gathers ? RESIDENT_BLOCKS : 0;
    fill_block(profile, &layout, GOOD_BLOCK, 2 * WARP);
    return (Choice){
        layout, gathers ? "its updates of a few places are gathered in each block first"
                        : "it streams through memory, so each thread takes a run of neighbours"};
}

/* The extents are known only at run time, so the threads loop over them. */
static Choice choose_for_loops(const Nest *nest, const Profile *profile)
{
    const Shape *shape = &profile->shape;
    Layout layout = layout_direct;
    if (shape->has_exclusive || (shape->axes & AXES_INNER) != AXIS_INNER(0) ||
        !shape->inner[0].count || profile->work > LIGHT_WORK || most_copies(profile) < 4)
        return (Choice){layout, "the number of its inner iterations is known only at run time; "
                                "give it with a macro or @max_inner_dims"};
    layout.threads[0] = nest->body->contains & CONTAINS(STMT_SCAN) || profile->phases == 1
                            ? GOOD_BLOCK
                            : MAX_BLOCK_THREADS / 2;
    layout.threads[1] = layout.threads[2] = 1;
    layout.run[0] = (int)min64(most_copies(profile), natural_run(profile, 0));
    layout.repeats[0] = (int)min64(2, most_copies(profile) / layout.run[0]);
    return (Choice){
        layout,
        "its long inner loops stream through memory, so each thread takes runs of neighbours"};
}

/* Such as a small matrix applied to each element of a mesh. Copies of the outer iteration share
 * each load of the table, and repeats share each load of shared memory. Gives the best size of
 * block. */
static int share_tables(const Profile *profile, Layout *layout, int slowest, int64_t copies)
{
    enum { FEWEST_THREADS = 7 }; /* fewer would use too little of each line of memory */
    layout->copies = floor_power_of_two(min64(4, copies));
    if (slowest || profile->shared_loads < profile->table_loads)
        return SMALL_BLOCK;
    int repeats = factor_of(layout->threads[0], min64(5, copies / layout->copies), FEWEST_THREADS);
    coarsen(profile, layout, 0, repeats, false);
    /* A warp reads an 8-byte element for all in one step only if its threads agree in pairs. */
    if (repeats == 1 && layout->threads[0] % 2 &&
        profile->shared_loads >= 2 * profile->table_loads) {
        ++layout->threads[0];
        layout->copies = (int)min64(2, layout->copies);
        return WARP % layout->threads[0] ? SMALL_BLOCK : WARP;
    }
    return SMALL_BLOCK;
}

/* Gives threads several iterations, or blocks several outer ones, and says why; NULL if neither
 * pays. Sets `*block` where some size of block is best. */
static const char *deal_iterations(const Nest *nest, const Profile *profile, Layout *layout,
                                   int *block)
{
    int64_t positions = shape_positions(&profile->shape);
    int copies = most_copies(profile), slowest = 0;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        slowest = layout->threads[dim] > 1 ? dim : slowest;
    int64_t affordable = UNROLLED_WORK / max64(1, profile->work);
    /* A multiprocessor reads its own memory some eight times as fast as its share of global memory.
     */
    bool rereads =
        slowest && ((profile->shared_reuse | profile->table_reuse) & AXIS_INNER(slowest)) &&
        !layout->x && profile->shared_loads + profile->table_loads >= profile->streamed_bytes;
    int rereading =
        rereads ? factor_of(layout->threads[slowest],
                            min64(min64(min64(copies, 4), affordable / 4), positions / WARP), 1)
                : 1;
    bool is_starved = profile->streamed_bytes < BYTES_IN_FLIGHT && profile->work <= LIGHT_WORK;
    if (positions >= GOOD_BLOCK && copies >= 4 && slowest == 1 &&
        (profile->shared_reuse & 3) == 3) {
        int side = copies >= 16 && positions >= 4 * GOOD_BLOCK ? 4 : 2;
        coarsen(profile, layout, 0, side, true);
        coarsen(profile, layout, 1, side, false);
        return "rows and columns of its shared tiles are read many times, so each thread takes a "
               "patch";
    }
    if (rereading > 1) {
        coarsen(profile, layout, slowest, rereading, false);
        *block = WARP;
        return "neighbouring rows read the same elements many times, so each thread takes several";
    }
    if (positions >= SMALL_BLOCK && copies >= 2 &&
        (is_starved || positions > MAX_BLOCK_THREADS ||
         (profile->phases > 4 && profile->work <= LIGHT_WORK && !slowest)) &&
        (profile->loaded_bytes <= ENOUGH_LOADED || positions > MAX_BLOCK_THREADS)) {
        int64_t wanted = positions > MAX_BLOCK_THREADS                ? 16
                         : nest->body->contains & CONTAINS(STMT_SCAN) ? 4
                                                                      : 8;
        coarsen(profile, layout, slowest,
                floor_power_of_two(min64(min64(copies, wanted), positions / WARP)),
                !slowest && !profile->shape.shared_bytes);
        return "a thread for each iteration would have too little to load between barriers, so "
               "each takes several";
    }
    if (positions < SMALL_BLOCK && profile->table_loads >= 4 &&
        profile->table_loads * 8 >= profile->streamed_bytes && copies >= 2 && affordable >= 2) {
        *block =
            share_tables(profile, layout, slowest, min64(copies > 4 ? 20 : copies, affordable));
        return "its small outer iterations read the same tables, so they share blocks and threads";
    }
    if (positions < 2 * WARP || (positions < SMALL_BLOCK && is_starved)) {
        layout->copies =
            is_starved ? floor_power_of_two(min64(
                             min64(copies, 4), BYTES_IN_FLIGHT / max64(1, profile->streamed_bytes)))
                       : 1;
        *block = GOOD_BLOCK;
        return "its outer iterations are too small to fill a block each, so they share one";
    }
    return NULL;
}

static Choice choose_for_blocks(const Nest *nest, const Profile *profile)
{
    const Shape *shape = &profile->shape;
    Layout layout = layout_direct;
    int64_t positions = shape_positions(shape);
    bool has_tiles = nest->body->contains & CONTAINS_GROUP_CALL;
    if (!(shape->axes & AXES_INNER))
        return (Choice){layout, "it has no inner loop"};
    if (profile->statements > MOST_PACKED_STATEMENTS && positions >= WARP / 2 &&
        positions <= MAX_BLOCK_THREADS)
        return (Choice){layout, "it is long, so registers and not its block's size limit it"};
    if (!positions || (positions > MAX_BLOCK_THREADS * 16 && !shape->has_exclusive))
        return choose_for_loops(nest, profile);
    layout.x = nest->body->contains & CONTAINS(STMT_SCAN) || shape->shared_bytes
                   ? 0
                   : contiguous_dimension(profile);
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        layout.threads[dim] =
            (int)min64(shape->inner[layout_source_dim(&layout, dim)].most, INT16_MAX);
    int block = 0;
    const char *reason = deal_iterations(nest, profile, &layout, &block);
    if (!reason && layout.x)
        reason = "its contiguous loop goes on x";
    if (!reason && (profile->gathers_atomics || profile->reduces_grid || profile->reduces_atomics))
        reason = "its updates of a few places are gathered in each block first";
    if (!reason && profile->has_bank_conflicts)
        reason = "the columns of a shared array each lie in one bank, so its rows are padded";
    if (layout_group_threads(&layout) <
            (layout_copies(&layout) > layout.copies ? 2 * WARP : SMALL_BLOCK) &&
        !has_tiles)
        pack_block(profile, &layout,
                   block                        ? block
                   : layout_copies(&layout) > 1 ? SMALL_BLOCK
                                                : GOOD_BLOCK);
    layout.max_blocks =
        profile->gathers_atomics || profile->reduces_grid
            ? 4 * RESIDENT_BLOCKS * GOOD_BLOCK / (layout_group_threads(&layout) * layout.groups)
            : 0;
    bool changes = layout.x || profile->has_bank_conflicts || profile->reduces_atomics ||
                   layout.max_blocks || layout.groups * layout_copies(&layout) > 1;
    if (!reason || !changes || layout_group_threads(&layout) > MAX_BLOCK_THREADS)
        return (Choice){layout_direct, "its own block already suits the GPU"};
    return (Choice){layout, reason};
}

Choice choose_layout(const Nest *nest, const Profile *profile)
{
    if (nest->pinned)
        return (Choice){layout_direct, nest->pinned};
    if (nest->uses_unknown_names)
        return (Choice){layout_direct, "it uses names that are not declared"};
    return profile->fusion.obstacle ? choose_for_blocks(nest, profile) : choose_fused(profile);
}

Layout without_runs(Layout layout)
{
    layout.repeats[0] = (int)min64((int64_t)layout.repeats[0] * layout.run[0],
                                   max64(layout.is_fused ? 8 : MAX_COPIES, layout.repeats[0]));
    layout.run[0] = 1;
    return layout;
}
