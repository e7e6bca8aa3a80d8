/* memory.h: which memory a piece of code reads and writes. */
#ifndef OKLC_ANALYSE_MEMORY_H
#define OKLC_ANALYSE_MEMORY_H
#include "analyse/facts.h"

typedef struct {
    const Expr *place; /* NULL when a call makes the access */
    Region region;
    Span span;
    bool reads, writes;
    Operator update; /* if it is atomic */
} Access;
typedef LIST(Access) AccessList;

/* Fills in the target of each pointer variable. Part of facts_of. */
void trace_pointers(Facts *facts, const Stmt *code);
Region region_of_pointer(Facts *facts, const Expr *pointer);
Region region_of_place(Facts *facts, const Expr *place);
bool regions_may_overlap(Region a, Region b);
/* In bytes from the start of its region. */
Polynomial offset_of_place(Facts *facts, const Expr *place, Resolver *resolver);

/* Each appends the accesses in the order in which they happen; those to private variables too. */
void accesses_of_expr(Facts *facts, const Expr *expr, AccessList *accesses);
void accesses_of_own(Facts *facts, const Stmt *stmt, AccessList *accesses);
AccessList accesses_of_stmt(Facts *facts, const Stmt *stmt);

/* What a call of it may do. Functions must have been summarised. */
unsigned effects_of(const Symbol *callee);
unsigned effects_of_calls(Unit *unit, const Stmt *stmt);
void summarise_function(Unit *unit, Symbol *function);

#endif
