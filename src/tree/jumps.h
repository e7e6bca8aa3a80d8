/* jumps.h: turns the jumps that end a body early into structure. */
#ifndef OKLC_TREE_JUMPS_H
#define OKLC_TREE_JUMPS_H
#include "tree/stmt.h"

/* `body` with no `continue` that leaves it. */
const Stmt *without_continue(Unit *unit, const Stmt *body);
/* `body` with no `return`; a returned value goes to `result`. NULL if one leaves a loop. */
const Stmt *without_return(Unit *unit, const Stmt *body, const Expr *result);
/* The first statement of this kind whose jump leaves `stmt`. */
const Stmt *find_escape(const Stmt *stmt, StmtKind kind);

#endif
