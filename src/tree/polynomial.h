/* polynomial.h: integer expressions as sums of products, for questions such as "what is a - b?".
 * Whatever is not exact signed arithmetic counts as an opaque factor. */
#ifndef OKLC_TREE_POLYNOMIAL_H
#define OKLC_TREE_POLYNOMIAL_H
#include "tree/expr.h"

enum { MAX_FACTORS = 4, MAX_TERMS = 24 };

typedef struct {
    int64_t coefficient;
    int count;
    const Expr *factors[MAX_FACTORS];
} Term;

typedef struct {
    int64_t constant;
    LIST(Term) terms;
    bool is_unknown; /* it grew too large */
} Polynomial;

/* Tells what a variable stands for: true with its value, or false to leave it a factor. */
typedef struct Resolver {
    bool (*resolve)(struct Resolver *resolver, const Symbol *symbol, Polynomial *value);
    /* Sums of unsigned numbers are taken apart too, which is exact only up to wrapping. */
    bool allows_wrapping;
} Resolver;

/* Results live in the unit's scratch arena. `resolver` may be NULL. */
Polynomial polynomial_of(Unit *unit, const Expr *expr, Resolver *resolver);
Polynomial polynomial_factor(Unit *unit, const Expr *factor);
/* In place: `sum` must have room for MAX_TERMS. */
void polynomial_add_term(Polynomial *sum, Term term);
/* a + scale * b */
Polynomial polynomial_add(Unit *unit, Polynomial a, int64_t scale, Polynomial b);
Polynomial polynomial_multiply(Unit *unit, Polynomial a, Polynomial b);
/* How much it grows with each step of the variable `symbol`; unknown if that is not the same
 * throughout. */
Polynomial polynomial_slope(Unit *unit, Polynomial polynomial, const Symbol *symbol);
bool polynomial_is_constant(Polynomial polynomial, int64_t *value);
bool polynomial_is_zero(Polynomial polynomial);
bool terms_are_alike(const Term *a, const Term *b);
/* Whether polynomial_of takes this node apart. */
bool is_polynomial_operation(const Expr *expr);

#endif
