/* update.h: recognises the many ways of writing `target = target op value`. */
#ifndef OKLC_ANALYSE_UPDATE_H
#define OKLC_ANALYSE_UPDATE_H
#include "tree/stmt.h"

typedef struct {
    const Expr *target, *value;
    Operator op; /* OP_NONE stores the value */
} Update;

/* False unless `stmt` is one assignment whose value does not read the target otherwise.
 * `if (v < x) x = v;` counts, as do min, max and their kin. */
bool update_of(Unit *unit, const Stmt *stmt, Update *update);
/* Whether `part` occurs in `expr`. */
bool expr_holds(const Expr *expr, const Expr *part);
/* The value of `type` that leaves any other as it was. */
const Expr *identity_of(Unit *unit, Operator op, const Type *type);
/* Does by assignment what a declaration's initial value does. */
const Stmt *initialisation_of(Unit *unit, const Expr *place, const Expr *value);
/* target = target op value */
const Stmt *stmt_update(Unit *unit, const Expr *target, Operator op, const Expr *value);

#endif
