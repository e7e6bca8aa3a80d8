/* facts.h: what is known of each variable of a nest or a function, and of expressions over them. */
#ifndef OKLC_ANALYSE_FACTS_H
#define OKLC_ANALYSE_FACTS_H
#include "tree/polynomial.h"
#include "tree/stmt.h"

typedef struct {
    int64_t low, high;
} Range;

enum { SPACE_PRIVATE = 1, SPACE_SHARED = 2, SPACE_GLOBAL = 4, SPACE_ANY = 7 };

/* Where a pointer leads: into a variable, or to what a pointer from outside points to. */
typedef struct {
    Symbol *base; /* NULL if there may be several */
    unsigned spaces;
    bool is_pointee; /* of `base`, rather than `base` itself */
} Region;

/* for (T counter = start; test; step), where nothing else changes the counter. */
typedef struct {
    const Expr *start;
    const Expr *stride; /* NULL unless the step adds or subtracts */
    bool is_subtracted;
    int64_t trips; /* -1 unless constant and small */
} Counting;

typedef struct {
    bool is_declared; /* within the code that was studied */
    int writes;
    bool escapes;             /* a pointer may change it */
    const Expr *definition;   /* the only value it ever has */
    bool definition_holds;    /* and that expression gives the same wherever the variable is seen */
    const Stmt *parallel;     /* the loop that it counts */
    const Counting *counting; /* or the plain loop */
    Axes varies, scope;
    bool is_in_serial_loop;
    int depth; /* of its definition, with those that it uses written out */
    Range range;
    Region target;
    const Polynomial *polynomial;
} Fact;

typedef struct {
    Resolver resolver; /* writes definitions out */
    Unit *unit;
    const Stmt *code;
    Map by_symbol;
} Facts;

/* They live in the unit's scratch arena, and grow there as they are asked. */
Facts *facts_of(Unit *unit, const Stmt *code);
/* `earlier` itself, if that is about the same code. */
Facts *facts_after(Facts *earlier, const Stmt *code);
/* Never NULL. */
Fact *fact_of(Facts *facts, const Symbol *symbol);
/* Whether it has one value throughout its scope, or throughout each trip of its loop. */
bool is_stable(Facts *facts, const Symbol *symbol);
/* Whether it gives the same wherever its variables are in scope. */
bool is_stable_expr(Facts *facts, const Expr *expr);
/* The axes along which its value may differ. `scope` is what surrounds it. */
Axes variation_of(Facts *facts, const Expr *expr, Axes scope);
/* That of the test, start and step of a plain loop. */
Axes header_variation(Facts *facts, const Stmt *loop, Axes scope);
/* NULL unless the plain loop is counted. */
const Counting *counting_of(Facts *facts, const Stmt *loop);

/* range.c: bounds that hold in any run without signed overflow. */
Range range_of(Facts *facts, const Expr *expr);
Range range_of_type(const Type *type);
Range range_of_counter(Facts *facts, const Stmt *loop, Counting *counting);

#endif
