/* layout.h: which thread runs which iterations. All ones is the direct lowering. */
#ifndef OKLC_LAYOUT_LAYOUT_H
#define OKLC_LAYOUT_LAYOUT_H
#include "analyse/axis.h"
#include "analyse/shape.h"
#include "normalise/normalise.h"

enum { MAX_COPIES = 64 };

/* Along each inner dimension a thread owns `run` neighbouring iterations, then the same again
 * `repeats` times, a whole block further on each time. */
typedef struct {
    bool is_fused;           /* each outer loop and its inner loop become one range, tiled afresh */
    int x;                   /* the source's dimension that trades places with x */
    int threads[DIMENSIONS]; /* all 0: one for each iteration */
    int run[DIMENSIONS], repeats[DIMENSIONS];
    int groups;     /* outer iterations side by side in a block */
    int copies;     /* outer iterations in each thread */
    int max_blocks; /* if not 0, blocks go on to further outer iterations, and gather atomic updates
                     */
} Layout;
typedef LIST(Layout) LayoutList;

extern const Layout layout_direct;
bool layout_is_direct(const Layout *layout);
/* Which of the source's dimensions the layout's `dim` is, and the other way round. */
int layout_source_dim(const Layout *layout, int dim);
int layout_span(const Layout *layout, int dim);
int layout_group_threads(const Layout *layout);
/* How many iterations one thread interleaves. */
int64_t layout_copies(const Layout *layout);

/* As in "fused,threads=64x4,run=4". What is left out is as in "direct". */
const char *layout_text(Arena *arena, const Layout *layout);
/* NULL, or what is wrong with the text. */
const char *layout_parse(Arena *arena, const char *text, Layout *layout);

#endif
