/* unroll.h: makes plain how many iterations of each inner loop do anything, so that a thread with
 * several of them runs only those. */
#ifndef OKLC_LAYOUT_UNROLL_H
#define OKLC_LAYOUT_UNROLL_H
#include "analyse/facts.h"

/* A short tree of halving steps is written out, and an inner loop whose whole body is under
 * `if (counter < constant)` gets that bound. The nest must have its barriers already. */
const Stmt *with_idle_iterations_dropped(Unit *unit, const Stmt *nest);

#endif
