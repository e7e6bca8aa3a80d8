/* passes.h: the steps of normalise_kernel, in order. */
#ifndef OKLC_NORMALISE_PASSES_H
#define OKLC_NORMALISE_PASSES_H
#include "analyse/memory.h"
#include "normalise/normalise.h"
#include "parse/quote.h"
#include "support/diag.h"
#include "tree/walk.h"

const Stmt *inline_nested_helpers(Unit *unit, const Stmt *body);
/* Leaves each outermost @outer loop one chain of outer loops, and no loop of a serial level. */
const Stmt *arrange_loops(Unit *unit, const Stmt *body);
const Stmt *number_dimensions(Unit *unit, const Stmt *nest, bool outermost_first);
void check_nest(Unit *unit, const Stmt *nest);
const Stmt *expand_masked_indices(Unit *unit, const Stmt *nest);
const Stmt *order_volatile_steps(Unit *unit, const Stmt *nest);
/* A lock protects nothing from those who do not take it, so then every @atomic must. */
bool atomics_need_lock(Unit *unit, const Stmt *code);
const Stmt *split_atomics(Unit *unit, const Stmt *code);
void check_collectives(Unit *unit, const Stmt *nest);

#endif
