/* gather.h: atomic updates that a block can gather before it touches global memory. */
#ifndef OKLC_LAYOUT_GATHER_H
#define OKLC_LAYOUT_GATHER_H
#include "analyse/facts.h"

/* All updates of one array in a nest, which has no other use for that array. */
typedef struct {
    Symbol *array;
    Operator op;
    StmtList updates;
    bool has_fixed_targets; /* each names one element throughout the launch */
    Range elements;         /* otherwise, the few that they can reach */
} Gathering;
typedef LIST(Gathering) GatheringList;

GatheringList find_gatherings(Facts *facts, const Stmt *nest);
/* Where every iteration of an inner loop updates one place, the loop becomes a @reduce with one
 * update after it. Gives `nest` itself if there is no such loop. */
const Stmt *with_updates_reduced(Unit *unit, const Stmt *nest);

#endif
