/* excerpt.h: cuts code down to what concerns one private variable, for many variables in one pass.
 * Following each of them through the whole code would take quadratic time. */
#ifndef OKLC_ANALYSE_EXCERPT_H
#define OKLC_ANALYSE_EXCERPT_H
#include "analyse/memory.h"

/* Variables, each with a value of the caller's. All that is here lives in the scratch arena. */
typedef struct {
    Facts *facts;
    Map values;
    SymbolList escaping;
} Selection;

void select_variable(Selection *selection, Symbol *variable, const void *value);

/* The statements that may access the variable, inside those that hold them. Other parts are empty
 * blocks, but each statement's summaries are still those of the whole. */
typedef struct {
    Symbol *variable;
    const Stmt *stmt;
} Excerpt;
typedef LIST(Excerpt) ExcerptList;

/* One for each selected variable that `code` may access, in the order of their first accesses. */
ExcerptList excerpts_of(const Selection *selection, const Stmt *code);

#endif
