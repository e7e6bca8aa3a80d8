#include "explain/explain.h"

#include "support/numbers.h"
#include "support/source.h"
#include "tree/walk.h"

#include <string.h>

enum { TABLE_COLUMNS = 16, TABLE_ROWS = 6, WIDEST_ACCESS_TEXT = 36 };

static const char *sizes_text(Unit *unit, const Expr *const *symbolic, const int64_t *known)
{
    Text text = {.arena = unit->arena};
    int count = DIMENSIONS;
    while (count > 1 && (known ? known[count - 1] == 1 : expr_is(symbolic[count - 1], 1)))
        --count;
    for (int dim = 0; dim < count; ++dim)
        text_printf(&text, "%s%s", dim ? " x " : "",
                    known ? arena_printf(unit->arena, "%lld", (long long)known[dim])
                          : print_expression(unit, symbolic[dim]));
    return text.bytes;
}

static void explain_launch(Unit *unit, const NestDecision *decision, const Variant *shown,
                           const PlannedLaunch *launch, Text *out)
{
    const Entry *entry = shown->expanded.entry;
    const Layout *layout = &entry->layout;
    bool is_fallback = shown != decision->variants.items && layout_is_direct(&entry->requested);
    text_printf(out, "  layout  %s\n  because %s\n", layout_text(unit->arena, &entry->requested),
                is_fallback ? arena_printf(unit->arena, "these sizes are too small for %s",
                                           layout_text(unit->arena, &decision->choice.layout))
                            : decision->choice.reason);
    text_printf(out, "  grid    %s\n",
                sizes_text(unit, shown->expanded.launch.grid, launch ? launch->grid : NULL));
    text_printf(out, "  block   %s\n",
                sizes_text(unit, shown->expanded.launch.block, launch ? launch->block : NULL));
    if (layout->groups * layout->copies > 1)
        text_printf(out,
                    "  outer   %d iterations a block: %d side by side, and %d in each thread\n",
                    layout->groups * layout->copies, layout->groups, layout->copies);
    if (entry->shared_bytes)
        text_printf(out, "  shared  %lld bytes a block\n", (long long)entry->shared_bytes);
    if (decision->variants.count > 1)
        text_add(out, "\n  A launch takes the first of these that applies:\n");
    for (int i = 0; i < decision->variants.count && decision->variants.count > 1; ++i) {
        const Variant *variant = &decision->variants.items[i];
        text_printf(out, "  %c %s", variant == shown ? '*' : ' ',
                    layout_text(unit->arena, &variant->expanded.entry->requested));
        EACH (assumption, variant->expanded.entry->assumptions)
            text_printf(out, "%s %s of %d", assumption_at ? "," : "  with these multiples:",
                        assumption.symbol->name->text, assumption.multiple);
        text_add(out, "\n");
    }
}

static void explain_map(Unit *unit, const Entry *entry, const PlannedLaunch *launch, Text *out)
{
    ThreadMap map = thread_map_of(unit, entry, launch, TABLE_COLUMNS, TABLE_ROWS);
    if (!map.columns) {
        text_add(
            out,
            map.counters[0]
                ? "\n  The block's size is settled at launch; give NAME=VALUE to see its threads.\n"
                : "");
        return;
    }
    text_printf(out, "\n  The thread of %s iterations of a block:\n  %10s",
                map.is_whole ? "the" : "the first",
                arena_printf(unit->arena, "%s +", map.counters[0]));
    for (int column = 0; column < map.columns; ++column)
        text_printf(out, "%4d", column);
    for (int row = 0; row < map.rows; ++row) {
        text_printf(out, "\n  %10s",
                    map.counters[1] ? arena_printf(unit->arena, "%s + %d", map.counters[1], row)
                                    : "thread");
        for (int column = 0; column < map.columns; ++column)
            text_printf(out, "%4d", thread_at(&map, column, row));
    }
    text_add(out, "\n");
}

static const char *amount_text(Arena *arena, int64_t amount)
{
    return amount >= UNBOUNDED ? "all" : arena_printf(arena, "%lld", (long long)amount);
}

/* Why the access is not wider or not coalesced, and the cure; NULL if all is well. */
static const char *advice_for(Unit *unit, const Profile *profile, const Layout *layout,
                              Stream stream, AxisInfo info, int width)
{
    int64_t size = max64(1, type_size(stream.place->type));
    int widest = (int)max64(2, WIDEST_ACCESS / size);
    if (!(stream.varies & AXIS_INNER(layout->x)) || info.constancy >= WARP || width > 1)
        return NULL;
    if (stream.contiguous & AXIS_INNER(layout->x))
        return layout->run[0] > 1 && size < WIDEST_ACCESS && stream.place->type->kind == TYPE_SCALAR
                   ? arena_printf(unit->arena,
                                  "narrow: its runs are not known to start on a boundary; if they "
                                  "do, put @multiple_of(%d) on the index",
                                  widest)
                   : NULL;
    if (stream.is_indirect)
        return arena_printf(unit->arena,
                            "uncoalesced unless the loaded indices count up; if they do, in "
                            "aligned runs, put @max_contiguous(%d) @multiple_of(%d) on the index",
                            widest, widest);
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        if (stream.contiguous & AXIS_INNER(dim))
            return arena_printf(unit->arena, "%s: it is contiguous along '%s', which is not on x",
                                layout->run[layout_source_dim(layout, dim)] > 1
                                    ? "turned in each thread"
                                    : "uncoalesced",
                                profile->shape.inner[dim].first->symbol->name->text);
    return "uncoalesced: neighbouring iterations use elements that are not neighbours";
}

static void explain_accesses(Unit *unit, const Entry *entry, Text *out)
{
    Arena *arena = unit->arena;
    Profile profile = profile_of(unit, entry->nest);
    const Layout *layout = &entry->layout;
    const Stmt *along = profile.shape.inner[layout->x].first;
    if (!along || !profile.streams.count)
        return;
    AxisStudy studies[DIMENSIONS];
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        studies[dim] = profile_study(&profile, layout_source_dim(layout, dim), entry->assumptions);
    text_printf(out,
                "\n  Global accesses along '%s'; divisibility and width are in bytes:\n  line %-*s "
                "contiguity divisibility constancy width\n",
                along->symbol->name->text, WIDEST_ACCESS_TEXT + 6, "");
    EACH (stream, profile.streams) {
        AxisInfo info = axis_of_address(&studies[0], stream.place);
        int64_t size = max64(1, type_size(stream.place->type)), width = 1;
        for (int dim = 0; dim < DIMENSIONS; ++dim)
            if (layout->run[dim] > 1)
                width = max64(width, access_width(&studies[dim], stream.place, layout->run[dim]));
        const char *text = print_expression(unit, stream.place),
                   *advice = advice_for(unit, &profile, layout, stream, info, (int)width);
        if (strlen(text) > WIDEST_ACCESS_TEXT)
            text = arena_printf(arena, "%.*s...", WIDEST_ACCESS_TEXT - 3, text);
        text_printf(out, "  %4d %-5s %-*s %10s %12s %9s %5lld\n",
                    place_of(unit, stream.place->span).line, stream.writes ? "write" : "read",
                    WIDEST_ACCESS_TEXT, text, amount_text(arena, info.contiguity),
                    amount_text(arena, info.divisibility), amount_text(arena, info.constancy),
                    (long long)width * size);
        if (advice)
            text_printf(out, "       %s\n", advice);
    }
}

static void explain_barriers(Unit *unit, const Stmt *scheduled, Text *out)
{
    const char *heading = "\n  Barriers:\n";
    EACH_STMT (stmt, unit, scheduled) {
        if (stmt->kind != STMT_BARRIER && stmt->kind != STMT_COMBINE)
            continue;
        text_printf(out, "%s  %4d %s\n", heading, place_of(unit, stmt->span).line,
                    stmt->kind == STMT_COMBINE ? "the threads combine their values"
                    : stmt->barrier.cause      ? stmt->barrier.cause
                                               : "it is written in the source");
        heading = "";
    }
}

void explain_nest(Unit *unit, const NestDecision *decision, const Entry *entry,
                  const PlannedLaunch *launch, Text *out)
{
    const Variant *shown = decision->variants.items;
    while (shown->expanded.entry != entry)
        ++shown;
    Place place = place_of(unit, decision->nest->body->span);
    text_printf(out, "%s%s:%d: %s, nest %d\n", out->length ? "\n" : "", place.path, place.line,
                decision->nest->kernel->name->text, decision->nest->number);
    explain_launch(unit, decision, shown, launch, out);
    explain_map(unit, entry, launch, out);
    explain_accesses(unit, entry, out);
    explain_barriers(unit, shown->expanded.scheduled, out);
}
