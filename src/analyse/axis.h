/* axis.h: how the values of an expression follow each other along one axis.
 * Cut the axis into groups that start at multiples of their length. Each group of `contiguity`
 * values counts up by one, each group of `constancy` is one value, and `divisibility` divides the
 * first value of each contiguous group. All are powers of two, and 1 says nothing. For an address,
 * contiguity counts elements and divisibility bytes. */
#ifndef OKLC_ANALYSE_AXIS_H
#define OKLC_ANALYSE_AXIS_H
#include "analyse/facts.h"

enum { UNBOUNDED = 1 << 30, WIDEST_ACCESS = 16 };

typedef struct {
    int64_t contiguity, divisibility, constancy;
} AxisInfo;

/* That a value from the host is a multiple of something. A launch tests it. */
typedef struct {
    Symbol *symbol;
    int multiple;
} Assumption;
typedef LIST(Assumption) AssumptionList;

typedef struct {
    Facts *facts;
    Axes axis;
    int source_dim; /* whose hints apply; -1 for none */
    AssumptionList assumptions;
    Map known;
} AxisStudy;

AxisInfo axis_of(AxisStudy *study, const Expr *expr);
AxisInfo axis_of_address(AxisStudy *study, const Expr *place);
/* How many of `run` neighbouring accesses to the place one instruction can make. */
int access_width(AxisStudy *study, const Expr *place, int run);

#endif
