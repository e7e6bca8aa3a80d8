/* candidates.c: the layouts around the chosen one that are worth timing. */
#include "layout/choose.h"
#include "layout/shaping.h"

#include <string.h>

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
                pack_block(profile, &packed, block);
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
