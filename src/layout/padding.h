/* padding.h: shared memory has 32 banks of four bytes, and a warp's accesses to one bank take
 * turns. Rows that are a whole number of sweeps long put each column in one bank, so they are
 * lengthened. */
#ifndef OKLC_LAYOUT_PADDING_H
#define OKLC_LAYOUT_PADDING_H
#include "analyse/facts.h"

/* From each @shared array that gains to its padded type. Only an array whose every use provably
 * stays within a row is changed. `threads` are those of a block along x and y. */
Map padded_arrays(Facts *facts, const Stmt *nest, const int threads[2]);

#endif
