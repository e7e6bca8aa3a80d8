/* schedule.h: makes a nest mean the same when the iterations of its inner loops run side by side
 * and every thread runs the code between them. */
#ifndef OKLC_SCHEDULE_SCHEDULE_H
#define OKLC_SCHEDULE_SCHEDULE_H
#include "analyse/memory.h"
#include "parse/quote.h"
#include "support/diag.h"
#include "tree/walk.h"

/* All the steps below, in order. Problems become diagnostics. */
const Stmt *schedule_nest(Unit *unit, const Stmt *nest, bool adds_barriers);

/* @reduce and @scan become a partial result in each thread, and a COMBINE. */
const Stmt *lower_collectives(Unit *unit, const Stmt *nest);
const Stmt *lower_scan(Unit *unit, const Stmt *scan);
/* The next two take and return the nest with its facts, which mostly stay as they are.
 * A local that a deeper inner loop writes becomes private to each iteration, or shared. */
Facts *place_locals(Facts *facts);
/* Effects between the loops go to one thread. */
Facts *mark_once(Facts *facts);
const Stmt *place_barriers(Facts *facts);

/* Replaces a local by a @shared twin. */
void share_local(Unit *unit, Map *replacements, const Symbol *local);
/* The type in which updates of `target` are gathered. */
const Type *partial_type(Unit *unit, const Expr *target, Operator op);
/* Sends each update of `target` to `partial` instead. */
const Stmt *redirect_updates(Unit *unit, const Stmt *code, const Expr *target, const Expr *partial);

#endif
