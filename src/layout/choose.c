#include "layout/choose.h"

#include "support/numbers.h"

#include <string.h>

/* Figures of a current GPU. A multiprocessor holds 2048 threads in at most 32 blocks, and memory
 * runs at full speed only when each of those threads has some 32 bytes on their way. */
enum {
    GOOD_BLOCK = 256,
    SMALL_BLOCK = 128,
    BYTES_IN_FLIGHT = 32,
    ENOUGH_LOADED = 16, /* bytes a thread, where no barrier keeps it waiting */
    LIGHT_WORK = 400,
    MOST_INTERLEAVED_STATEMENTS = 120,
    PRIVATE_BYTES = 256,     /* that one thread can keep in registers beside its working values */
    SHARED_BYTES = 24 << 10, /* of a block, so that several fit on a multiprocessor */
    RESIDENT_BLOCKS = 1056,
};

static int floor_power_of_two(int64_t value)
{
    return value < 1 ? 1 : 1 << (63 - __builtin_clzll((uint64_t)min64(value, 1 << 20)));
}

static int64_t weight_along(const Profile *profile, int dim)
{
    int64_t weight = 0;
    EACH (stream, profile->streams)
        if (stream.contiguous & AXIS_INNER(dim))
            weight = saturating_add(weight, stream.repeats);
    return weight;
}

static int contiguous_dimension(const Profile *profile)
{
    int best = 0;
    for (int dim = 1; dim < DIMENSIONS && !profile->is_numbered && profile->shape.inner[0].first;
         ++dim)
        if (weight_along(profile, dim) > weight_along(profile, best))
            best = dim;
    return best;
}

/* The run that gives the narrowest contiguous stream a full access, unless the widest would then
 * need too many. */
static int natural_run(const Profile *profile, int dim)
{
    int64_t narrowest = WIDEST_ACCESS, widest = 1;
    EACH (stream, profile->streams) {
        int64_t size = type_size(stream.place->type);
        if (!(stream.contiguous & AXIS_INNER(dim)) || stream.place->type->kind != TYPE_SCALAR)
            continue;
        narrowest = min64(narrowest, size);
        widest = max64(widest, size);
    }
    return (int)min64(WIDEST_ACCESS / narrowest, max64(1, WIDEST_ACCESS / widest));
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

/* Shares out a block among the dimensions: x first, and no more to one than it has iterations. */
static void fill_block(const Profile *profile, Layout *layout, int block, int along_x)
{
    int room = block, last_fused = 0;
    int64_t most[DIMENSIONS];
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Pair *pair = &profile->fusion.pairs[layout_source_dim(layout, dim)];
        int64_t count = profile->shape.inner[layout_source_dim(layout, dim)].most;
        if (pair->outer && !expr_is_int(pair->count, &count))
            count = 0;
        most[dim] =
            count > 0 ? divide_up(count, (int64_t)layout->run[dim] * layout->repeats[dim]) : block;
        if (pair->outer && (!last_fused || layout->run[dim] == 1))
            last_fused = last_fused ? last_fused : dim;
    }
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        layout->threads[dim] =
            (int)max64(1, min64(most[dim], dim == 0 && last_fused ? min64(along_x, room) : room));
        room /= layout->threads[dim];
    }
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
        return (Choice){
            layout,
            "it reads along one dimension and writes along another, so each thread turns a patch"};
    }
    if (slowest && !gathers && is_stencil(profile, x)) {
        layout.run[slowest] = (int)min64(
            copies, WIDEST_ACCESS * 2 / max64(4, WIDEST_ACCESS / natural_run(profile, x)));
        fill_block(profile, &layout, SMALL_BLOCK, slowest == 1 ? SMALL_BLOCK : WARP);
        return (Choice){layout, "neighbouring iterations read the same elements, so each thread "
                                "takes a column of them"};
    }
    layout.run[0] = (int)min64(copies, natural_run(profile, x));
    int64_t wanted = (gathers ? 2 * BYTES_IN_FLIGHT : BYTES_IN_FLIGHT) /
                     max64(1, layout.run[0] * max64(2, profile->streamed_bytes));
    layout.repeats[0] = floor_power_of_two(min64(min64(wanted, 4), copies / layout.run[0]));
    layout.max_blocks = gathers ? RESIDENT_BLOCKS : 0;
    fill_block(profile, &layout, GOOD_BLOCK, 2 * WARP);
    return (Choice){
        layout, gathers ? "its updates of a few places are gathered in each block first"
                        : "it streams through memory, so each thread takes a run of neighbours"};
}

static void pack(const Profile *profile, Layout *layout, int block)
{
    int threads = layout_group_threads(layout);
    int64_t room = SHARED_BYTES / max64(1, profile->shape.shared_bytes * layout->copies);
    if (profile->has_uneven_outer || !profile->shape.outer[0].first ||
        (profile->shape.outer[0].first->body->contains & CONTAINS_OUTER)) {
        layout->copies = 1;
        return;
    }
    /* Of the sizes near `block`, the one that leaves the fewest lanes idle. */
    int64_t least_idle = INT64_MAX, most_groups = min64(room, profile->shape.outer[0].most);
    for (int groups = (int)max64(1, min64(most_groups, block / 2 / threads));
         groups <= most_groups && (groups == 1 || groups * threads <= block); ++groups) {
        int64_t size = (int64_t)groups * threads, idle = 32 * (round_up(size, WARP) - size) / size;
        if (idle > least_idle)
            continue;
        least_idle = idle;
        layout->groups = groups;
    }
}

/* Takes copies along `dim` from its threads, as runs where those give wide accesses. */
static void coarsen(const Profile *profile, Layout *layout, int dim, int factor, bool allows_runs)
{
    int64_t extent = layout->threads[dim];
    while (extent % factor)
        --factor;
    layout->run[dim] =
        allows_runs && is_power_of_two(factor) &&
                weight_along(profile, layout_source_dim(layout, dim))
            ? (int)min64(factor, natural_run(profile, layout_source_dim(layout, dim)))
            : 1;
    layout->repeats[dim] = factor / layout->run[dim];
    layout->threads[dim] = (int)(extent / factor);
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

static Choice choose_for_blocks(const Nest *nest, const Profile *profile)
{
    const Shape *shape = &profile->shape;
    Layout layout = layout_direct;
    int64_t positions = shape_positions(shape);
    int copies = most_copies(profile), slowest = 0;
    bool has_tiles = nest->body->contains & CONTAINS_GROUP_CALL;
    if (!(shape->axes & AXES_INNER))
        return (Choice){layout, "it has no inner loop"};
    if (!positions || (positions > MAX_BLOCK_THREADS * 16 && !shape->has_exclusive))
        return choose_for_loops(nest, profile);
    layout.x = nest->body->contains & CONTAINS(STMT_SCAN) || shape->shared_bytes
                   ? 0
                   : contiguous_dimension(profile);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        layout.threads[dim] =
            (int)min64(shape->inner[layout_source_dim(&layout, dim)].most, INT16_MAX);
        slowest = layout.threads[dim] > 1 ? dim : slowest;
    }
    const char *reason = NULL;
    bool is_starved = profile->streamed_bytes < BYTES_IN_FLIGHT && profile->work <= LIGHT_WORK;
    if (positions >= GOOD_BLOCK && copies >= 4 && slowest == 1 &&
        (profile->shared_reuse & 3) == 3) {
        int side = copies >= 16 && positions >= 4 * GOOD_BLOCK ? 4 : 2;
        coarsen(profile, &layout, 0, side, true);
        coarsen(profile, &layout, 1, side, false);
        reason = "rows and columns of its shared tiles are read many times, so each thread takes a "
                 "patch";
    } else if (positions >= SMALL_BLOCK && copies >= 2 &&
               (is_starved || positions > MAX_BLOCK_THREADS ||
                (profile->phases > 4 && profile->work <= LIGHT_WORK && !slowest)) &&
               (profile->loaded_bytes <= ENOUGH_LOADED || positions > MAX_BLOCK_THREADS)) {
        int64_t wanted = max64(positions > MAX_BLOCK_THREADS ? 16 : 8, 1);
        coarsen(profile, &layout, slowest,
                floor_power_of_two(min64(min64(copies, wanted), positions / WARP)),
                !slowest && !shape->shared_bytes);
        reason = "a thread for each iteration would have too little to load between barriers, so "
                 "each takes several";
    } else if (positions < SMALL_BLOCK && profile->table_loads >= 4 &&
               profile->table_loads * 8 >= profile->streamed_bytes && copies >= 2) {
        layout.copies = (int)min64(4, copies);
        reason =
            "its small outer iterations read the same tables, so they share blocks and threads";
    } else if (positions < 2 * WARP || (positions < SMALL_BLOCK && is_starved)) {
        layout.copies = is_starved ? (int)min64(copies, 2) : 1;
        reason = "its outer iterations are too small to fill a block each, so they share one";
    } else if (layout.x || profile->gathers_atomics || profile->reduces_grid ||
               profile->reduces_atomics) {
        reason = layout.x ? "its contiguous loop goes on x"
                          : "its updates of a few places are gathered in each block first";
    }
    if (!reason && profile->has_bank_conflicts)
        reason = "the columns of a shared array each lie in one bank, so its rows are padded";
    if (layout_group_threads(&layout) <
            (layout_copies(&layout) > layout.copies ? 2 * WARP : SMALL_BLOCK) &&
        !has_tiles)
        pack(profile, &layout, SMALL_BLOCK);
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

static void offer(const Profile *profile, LayoutList *list, Layout layout)
{
    Arena *arena = profile->facts->unit->arena;
    const char *text = layout_text(arena, &layout);
    if (layout_copies(&layout) > MAX_COPIES ||
        (int64_t)layout_group_threads(&layout) * layout.groups > MAX_BLOCK_THREADS)
        return;
    EACH_REF (old, *list)
        if (strcmp(layout_text(arena, old), text) == 0)
            return;
    PUSH(arena, *list, layout);
}

static void offer_fused(const Profile *profile, LayoutList *list, Layout chosen)
{
    int run = natural_run(profile, chosen.x), slowest = 0;
    for (int dim = 1; dim < DIMENSIONS; ++dim)
        slowest = profile->fusion.pairs[layout_source_dim(&chosen, dim)].outer ? dim : slowest;
    for (int block = SMALL_BLOCK; block <= 2 * GOOD_BLOCK; block *= 2) {
        for (int choice = 0; choice < 8; ++choice) {
            Layout layout = layout_direct;
            layout.is_fused = true;
            layout.x = chosen.x;
            layout.max_blocks = chosen.max_blocks;
            layout.run[0] = choice & 1 ? run : 1;
            *(slowest ? &layout.run[slowest] : &layout.repeats[0]) = 1 << choice / 2;
            for (int along_x = slowest ? 8 : block;
                 along_x <= block && (block <= GOOD_BLOCK || !slowest); along_x *= 4) {
                fill_block(profile, &layout, block, along_x);
                offer(profile, list, layout);
            }
        }
    }
}

static void offer_blocks(const Profile *profile, LayoutList *list, Layout chosen)
{
    Layout whole = layout_direct;
    whole.x = chosen.x;
    int slowest = 0;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        int64_t most = profile->shape.inner[layout_source_dim(&whole, dim)].most;
        whole.threads[dim] = most ? (int)min64(most, INT16_MAX) : dim ? 1 : 16 * GOOD_BLOCK;
        slowest = whole.threads[dim] > 1 ? dim : slowest;
    }
    static const int factors[] = {1, 2, 3, 4, 5, 8, 16, 32};
    enum { FACTORS = COUNT_OF(factors) };
    for (int choice = 0; choice < FACTORS * 4 * 2; ++choice) {
        Layout layout = whole;
        int across = 1 << choice / FACTORS % 4;
        coarsen(profile, &layout, 0, factors[choice % FACTORS], choice / FACTORS / 4);
        if (slowest)
            coarsen(profile, &layout, slowest, across, false);
        if (!slowest || layout_copies(&layout) == 1)
            layout.copies = across;
        if (layout.copies > 1 && layout_copies(&layout) > 20)
            continue;
        for (int block = 2 * WARP; block <= 2 * GOOD_BLOCK; block *= 2) {
            Layout packed = layout;
            if (layout_group_threads(&packed) < block &&
                (layout_copies(&layout) == layout.copies || block <= SMALL_BLOCK))
                pack(profile, &packed, block);
            int threads = layout_group_threads(&packed) * packed.groups;
            packed.max_blocks = chosen.max_blocks ? RESIDENT_BLOCKS * GOOD_BLOCK / threads : 0;
            if (threads >= WARP)
                offer(profile, list, packed);
        }
    }
}

LayoutList candidate_layouts(const Nest *nest, const Profile *profile)
{
    LayoutList list = {0};
    Layout chosen = choose_layout(nest, profile).layout;
    offer(profile, &list, chosen);
    offer(profile, &list, layout_direct);
    if (nest->pinned || nest->uses_unknown_names)
        return list;
    if (profile->fusion.obstacle)
        offer_blocks(profile, &list, chosen);
    else
        offer_fused(profile, &list, chosen);
    for (Layout more = chosen; chosen.max_blocks && more.max_blocks < 8 * chosen.max_blocks;
         offer(profile, &list, more))
        more.max_blocks *= 2;
    return list;
}
