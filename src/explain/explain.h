/* explain.h: which thread runs which iteration, and what that does to each access. */
#ifndef OKLC_EXPLAIN_EXPLAIN_H
#define OKLC_EXPLAIN_EXPLAIN_H
#include "compile/compile.h"
#include "plan/follow.h"

/* `launch` is the one that some given arguments lead to, or NULL. */
void explain_nest(Unit *unit, const NestDecision *decision, const Entry *entry,
                  const PlannedLaunch *launch, Text *out);

/* The corner of a block's iterations along the layout's x and y. */
typedef struct {
    const Layout *layout;
    int threads[2];
    const char *counters[2]; /* the second is NULL in one dimension */
    int columns, rows;
    bool is_whole; /* no iteration of the block lies outside the corner */
} ThreadMap;

ThreadMap thread_map_of(Unit *unit, const Entry *entry, const PlannedLaunch *launch,
                        int most_columns, int most_rows);
/* Its rank in the block. */
int thread_at(const ThreadMap *map, int column, int row);

typedef struct {
    const Entry *entry;
    const PlannedLaunch *launch;
} Picture;
typedef LIST(Picture) PictureList;

/* One SVG document with a map for each. */
const char *draw_thread_maps(Unit *unit, PictureList pictures);

#endif
