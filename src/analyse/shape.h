/* shape.h: how many iterations a nest has in each dimension. */
#ifndef OKLC_ANALYSE_SHAPE_H
#define OKLC_ANALYSE_SHAPE_H
#include "analyse/facts.h"

enum { WARP = 32, MAX_BLOCK_THREADS = 1024, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535 };

/* Over all the loops of one level and dimension. */
typedef struct {
    const Stmt *first; /* NULL if there is no such loop */
    int64_t most;      /* a bound, or 0 if none is known */
    bool is_constant;  /* each has a constant number of trips */
    int64_t promise;   /* a bound that @max_inner_dims gives, which a launch must check before it
                          relies on it */
    const Expr *count; /* the largest number of trips, for the host; NULL if it cannot know */
} Extent;

typedef struct {
    Extent outer[DIMENSIONS], inner[DIMENSIONS];
    Axes axes;
    bool has_exclusive;
    int64_t shared_bytes; /* of one outer iteration */
} Shape;

Shape shape_of(Facts *facts, const Stmt *nest);
/* The product of the inner bounds; 0 if one is unknown. */
int64_t shape_positions(const Shape *shape);
/* Bounds each inner dimension, as @exclusive values need. Where even the host cannot tell, the
 * bounds share what is left of one block, and count as promised. False if it is left to the host,
 * which must then check that one block holds them all. */
bool shape_bound_positions(Shape *shape);

#endif
