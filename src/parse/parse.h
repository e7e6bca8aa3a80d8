/* parse.h: from tokens to a typed tree. */
#ifndef OKLC_PARSE_PARSE_H
#define OKLC_PARSE_PARSE_H
#include "preprocess/token.h"
#include "tree/stmt.h"

typedef struct {
    SymbolList kernels;   /* that have a body, in source order */
    SymbolList functions; /* all that have a body */

} Program;

/* Problems become diagnostics. An undeclared name is a warning if `allows_external_names`. */
Program parse(Unit *unit, TokenList tokens, bool allows_external_names);

#endif
