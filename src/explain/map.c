/* map.c: the thread of each iteration, as numbers and as a picture. */
#include "explain/explain.h"
#include "support/numbers.h"

ThreadMap thread_map_of(Unit *unit, const Entry *entry, const PlannedLaunch *launch,
                        int most_columns, int most_rows)
{
    ThreadMap map = {.layout = &entry->layout};
    Shape shape = shape_of(facts_of(unit, entry->nest->body), entry->nest->body);
    int spans[2];
    for (int dim = 0; dim < 2; ++dim) {
        const Stmt *loop = shape.inner[layout_source_dim(map.layout, dim)].first;
        map.counters[dim] = loop ? loop->symbol->name->text : NULL;
        map.threads[dim] = map.layout->threads[dim] ? map.layout->threads[dim]
                           : launch                 ? (int)launch->block[dim]
                                                    : 0;
        spans[dim] = map.threads[dim] * map.layout->run[dim] * map.layout->repeats[dim];
    }
    map.columns = map.counters[0] ? (int)min64(spans[0], most_columns) : 0;
    map.rows = (int)min64(spans[1], most_rows);
    map.is_whole = map.columns == spans[0] && map.rows == spans[1];
    return map;
}

int thread_at(const ThreadMap *map, int column, int row)
{
    return column / map->layout->run[0] % map->threads[0] +
           row / map->layout->run[1] % map->threads[1] * map->threads[0];
}

enum { CELL = 26, MARGIN = 40, HEADING = 64, COLUMNS = 32, ROWS = 16 };

/* Only identifiers and numbers go into the picture, and neither needs escaping. */
static void draw_map(Unit *unit, const Entry *entry, const ThreadMap *map, int top, Text *out)
{
    text_printf(out, "<text x='8' y='%d' font-size='14' text-anchor='start'>%s: %s</text>\n",
                top + 20, entry->nest->kernel->name->text,
                layout_text(unit->arena, &entry->requested));
    text_printf(out,
                "<text x='8' y='%d' font-size='12' text-anchor='start'>The thread of %s iterations "
                "of a block: %s across%s%s%s. Each warp has a hue.</text>\n",
                top + 38, map->is_whole ? "the" : "the first", map->counters[0],
                map->counters[1] ? ", " : "", map->counters[1] ? map->counters[1] : "",
                map->counters[1] ? " down" : "");
    for (int column = 0; column < map->columns; ++column)
        text_printf(out, "<text x='%d' y='%d' fill='#666'>%d</text>\n",
                    MARGIN + column * CELL + CELL / 2, top + HEADING - 6, column);
    for (int row = 0; row < map->rows; ++row) {
        int y = top + HEADING + row * CELL;
        text_printf(out, "<text x='%d' y='%d' fill='#666'>%d</text>\n", MARGIN / 2, y + 17, row);
        for (int column = 0; column < map->columns; ++column) {
            int thread = thread_at(map, column, row), x = MARGIN + column * CELL;
            int shade = (thread % map->threads[0] + thread / map->threads[0]) % 2;
            text_printf(out,
                        "<rect x='%d' y='%d' width='%d' height='%d' "
                        "fill='hsl(%d,70%%,%d%%)'/><text x='%d' y='%d'>%d</text>\n",
                        x, y, CELL, CELL, (205 + thread / WARP * 137) % 360, shade ? 74 : 87,
                        x + CELL / 2, y + 17, thread);
        }
    }
}

const char *draw_thread_maps(Unit *unit, PictureList pictures)
{
    Text body = {.arena = unit->arena};
    int height = 0;
    EACH (picture, pictures) {
        ThreadMap map = thread_map_of(unit, picture.entry, picture.launch, COLUMNS, ROWS);
        if (!map.columns)
            continue;
        draw_map(unit, picture.entry, &map, height, &body);
        height += HEADING + map.rows * CELL + CELL / 2;
    }
    return arena_printf(unit->arena,
                        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                        "font-family='sans-serif' font-size='10' text-anchor='middle'>\n"
                        "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n",
                        MARGIN + COLUMNS * CELL + CELL / 2, height, text_string(&body));
}
