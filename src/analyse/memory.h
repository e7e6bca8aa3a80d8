/* memory.h: which memory a piece of code reads and writes. */
#ifndef OKLC_ANALYSE_MEMORY_H
#define OKLC_ANALYSE_MEMORY_H
#include "analyse/facts.h"
#include "tree/walk.h"

typedef struct {
    const Expr *place; /* NULL when a call makes the access */
    Region region;
    Span span;
    bool reads, writes;
    Operator update; /* if it is atomic */
} Access;
typedef struct {
    Access *items;
    int count, capacity;
    bool wants_only_writes;
} AccessList;

/* A value that a pointer variable is given. */
typedef struct {
    const Symbol *pointer;
    const Expr *value;
} PointerBinding;
typedef LIST(PointerBinding) PointerBindingList;

/* Fills in the target of each pointer variable. Part of facts_of. */
void trace_pointers(Facts *facts, PointerBindingList bindings);
Region region_of_pointer(Facts *facts, const Expr *pointer);
Region region_of_place(Facts *facts, const Expr *place);
bool regions_may_overlap(Region a, Region b);
/* In bytes from the start of its region. */
Polynomial offset_of_place(Facts *facts, const Expr *place, Resolver *resolver);

/* Each appends the accesses in the order in which they happen; those to private variables too. */
void accesses_of_expr(Facts *facts, const Expr *expr, AccessList *accesses);
void accesses_of_own(Facts *facts, const Stmt *stmt, AccessList *accesses);
AccessList accesses_of_stmt(Facts *facts, const Stmt *stmt);
/* Leaves only the statement's own accesses in the list. */
void replace_accesses(Facts *facts, const Stmt *stmt, AccessList *accesses);

/* Every write in `root`, with no list of them all. Leave it with return, not break. */
#define EACH_WRITE(name, facts, root)                                                              \
    for (AccessList name##_own = {.wants_only_writes = true}, *name##_once = &name##_own;          \
         name##_once; name##_once = NULL)                                                          \
        EACH_STMT (name##_maker, (facts)->unit, root)                                              \
            if (replace_accesses(facts, name##_maker, &name##_own), true)                          \
                EACH (name, name##_own)

/* What a call of it may do. Functions must have been summarised. */
unsigned effects_of(const Symbol *callee);
unsigned effects_of_calls(Unit *unit, const Stmt *stmt);
void summarise_function(Unit *unit, Symbol *function);

#endif
