#include "layout/shaping.h"

int floor_power_of_two(int64_t value)
{
    return value < 1 ? 1 : 1 << (63 - __builtin_clzll((uint64_t)min64(value, 1 << 20)));
}

int factor_of(int extent, int64_t most, int least)
{
    for (int factor = (int)min64(most, extent / least); factor > 1; --factor)
        if (extent % factor == 0)
            return factor;
    return 1;
}

int64_t weight_along(const Profile *profile, int dim)
{
    int64_t weight = 0;
    EACH (stream, profile->streams)
        if (stream.contiguous & AXIS_INNER(dim))
            weight = saturating_add(weight, stream.repeats);
    return weight;
}

int natural_run(const Profile *profile, int dim)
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

void fill_block(const Profile *profile, Layout *layout, int block, int along_x)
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

void pack_block(const Profile *profile, Layout *layout, int block)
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

void coarsen(const Profile *profile, Layout *layout, int dim, int factor, bool allows_runs)
{
    int extent = layout->threads[dim];
    factor = factor_of(extent, factor, 1);
    layout->run[dim] =
        allows_runs && is_power_of_two(factor) &&
                weight_along(profile, layout_source_dim(layout, dim))
            ? (int)min64(factor, natural_run(profile, layout_source_dim(layout, dim)))
            : 1;
    layout->repeats[dim] = factor / layout->run[dim];
    layout->threads[dim] = extent / factor;
}
