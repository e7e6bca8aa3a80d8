/* dependence.h: whether two threads of one outer iteration can touch the same bytes. */
#ifndef OKLC_ANALYSE_DEPENDENCE_H
#define OKLC_ANALYSE_DEPENDENCE_H
#include "analyse/memory.h"

/* An access, with its address in terms of the position of the iteration that makes it. */
typedef struct {
    Access access;
    Polynomial offset;
    Axes axes;   /* the inner loops around it */
    bool by_all; /* the threads along the other dimensions all make it, not only the first */
} Touch;

typedef struct {
    Resolver resolver;
    Facts *facts;
    const Expr *positions[DIMENSIONS];
    Map resolved;
} Dependences;

/* `extents` bound the inner positions; 0 is no bound. */
Dependences *dependences_new(Facts *facts, const int64_t extents[DIMENSIONS]);
Touch touch_of(Dependences *dependences, Access access, Axes axes, bool by_all);
/* True only if whatever conflicts with one conflicts with the other. */
bool touches_are_alike(const Touch *a, const Touch *b);
/* False only with proof. `axes` are all the inner dimensions of the nest. */
bool touches_conflict(Dependences *dependences, const Touch *a, const Touch *b, Axes axes);

#endif
