/* interleave.h: what interleave.c, copies.c and staging.c share. */
#ifndef OKLC_EXPAND_INTERLEAVE_H
#define OKLC_EXPAND_INTERLEAVE_H
#include "expand/state.h"

typedef struct {

    Expander *expander;
    Facts *facts;
    Map arrays; /* for a variable with a value in each copy, its element of an array */

    AxisStudy studies[DIMENSIONS];
} Interleaver;

typedef struct {
    Axes scope;
    const Expr *mask;      /* which copies are live; NULL if all are */
    bool mask_is_varied;   /* it has been found not to hold for all of a thread's copies */
    bool someone_is_live;  /* in every block */
    bool jumps_must_agree; /* the loop that they leave holds a barrier */
    const Expr *loop_mask; /* `mask` at the top of that loop */
} Context;

/* copies.c */
/* The axes along which it differs, less the runs over which it is known to be constant. */
Axes axes_of(Interleaver *interleaver, const Expr *expr, Axes scope);
Axes copy_axes(const Interleaver *interleaver, Axes axes);
/* Within a STMT_COPIES, only its repeats exist. The result of the first call undoes it in the
 * second. */
int limit_repeats(Interleaver *interleaver, Axes axes, int repeats);
/* `stmt` for each copy along `axes`; a copy loop along `stepped` goes `step` at a time. */
const Stmt *for_copies(Interleaver *interleaver, Axes axes, const Stmt *stmt);
const Stmt *for_runs(Interleaver *interleaver, Axes axes, Axes stepped, int step, const Stmt *stmt);
const Expr *in_first_copy(Interleaver *interleaver, const Expr *expr);
/* Declares `variable` with room for each copy along `axes`; those along `innermost` are neighbours.
 */
const Stmt *declare_copies(Interleaver *interleaver, Symbol *variable, Axes axes, Axes innermost);
/* Each live copy runs the whole of `stmt` in turn. Code that `is_rare` is kept short. */
const Stmt *one_after_another(Interleaver *interleaver, const Stmt *stmt, Context context,
                              bool is_rare);
/* If `test` nearly always holds, and holds for all copies when it does for the outermost, that
 * test. */
const Expr *test_for_all_copies(Interleaver *interleaver, const Expr *test, Axes scope);

/* staging.c */
/* Evaluates `expr` for each live copy along `axes`: first all loads, as wide as they can be, then
 * all stores. */
const Stmt *staged(Interleaver *interleaver, const Expr *expr, Axes axes, const Expr *mask);
const Stmt *staged_update(Interleaver *interleaver, const Stmt *update, Axes axes,
                          const Expr *mask);

#endif
