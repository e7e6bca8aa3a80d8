/* header.h: the header of a parallel loop. */
#ifndef OKLC_PARSE_HEADER_H
#define OKLC_PARSE_HEADER_H
#include "parse/parser.h"

/* for (counter = start; counter comparison bound; counter += stride) */
typedef struct {
    Symbol *counter;
    const Expr *start, *bound, *stride;
    Operator comparison;
} Header;

/* False after reporting why the loop cannot be parallel. */
bool header_read(Unit *unit, const Stmt *loop, Header *header);
bool header_counts_down(const Header *header);
/* An int or a long long. Anything below 1 means none. */
const Expr *header_trips(Unit *unit, const Header *header);
/* The bound, if the test is `counter < bound` on signed integers. */
const Expr *header_limit(const Header *header);

#endif
