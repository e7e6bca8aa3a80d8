/* bins.h: an array that gathers the atomic updates of a few places before they reach memory. */
#ifndef OKLC_EXPAND_BINS_H
#define OKLC_EXPAND_BINS_H
#include "layout/gather.h"

typedef struct {
    const Stmt *clearing; /* with the declaration */
    const Stmt *handing_in;
} Bins;

/* Shared bins serve a block, whose threads deal out the work by `rank`; local ones serve one thread
 * of the host. Maps each of the gathering's updates to the one that takes its place. */
Bins bins_for(Unit *unit, const Gathering *gathering, Storage storage, const Expr *rank,
              const Expr *threads, Map *replacements);

#endif
