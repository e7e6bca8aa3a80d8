/* shaping.h: the steps from which the chooser and the tuner make layouts. */
#ifndef OKLC_LAYOUT_SHAPING_H
#define OKLC_LAYOUT_SHAPING_H
#include "layout/profile.h"
#include "support/numbers.h"

/* Figures of a current GPU. A multiprocessor holds 2048 threads in at most 32 blocks, and memory
 * runs at full speed only when each of those threads has some 32 bytes on their way. */
enum {
    GOOD_BLOCK = 256,
    SMALL_BLOCK = 128,
    BYTES_IN_FLIGHT = 32,
    ENOUGH_LOADED = 16, /* bytes a thread, where no barrier keeps it waiting */
    LIGHT_WORK = 400,
    UNROLLED_WORK = 10000, /* of all a thread's copies; more is slow to compile and gains little */
    MOST_INTERLEAVED_STATEMENTS = 120,
    MOST_PACKED_STATEMENTS = 300,
    PRIVATE_BYTES = 256,     /* that one thread can keep in registers beside its working values */
    SHARED_BYTES = 24 << 10, /* of a block, so that several fit on a multiprocessor */
    RESIDENT_BLOCKS = 1056,
};

int floor_power_of_two(int64_t value);
/* The largest factor up to `most` that divides the extent and leaves at least `least`. */
int factor_of(int extent, int64_t most, int least);
/* How many accesses are contiguous along that dimension of the source. */
int64_t weight_along(const Profile *profile, int dim);
/* The run that gives the narrowest contiguous stream a full access, unless the widest would then
 * need too many. */
int natural_run(const Profile *profile, int dim);
/* Shares out a block among the dimensions: x first, and no more to one than it has iterations. */
void fill_block(const Profile *profile, Layout *layout, int block, int along_x);
/* Puts several outer iterations in a block of at most that many threads, where the nest allows. */
void pack_block(const Profile *profile, Layout *layout, int block);
/* Takes copies along `dim` from its threads, as runs where those give wide accesses. */
void coarsen(const Profile *profile, Layout *layout, int dim, int factor, bool allows_runs);

#endif
