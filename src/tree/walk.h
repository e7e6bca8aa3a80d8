/* walk.h: visiting and rewriting trees. */
#ifndef OKLC_TREE_WALK_H
#define OKLC_TREE_WALK_H
#include "tree/stmt.h"

/* Visits parents before their parts, in source order. The stack needs no freeing. */
typedef struct {
    Arena *arena;
    LIST(const void *) stack;
    const void *first_slots[24];
    bool has_started;
} Walk;

const Stmt *walk_next_stmt(Walk *walk, const Stmt *root);
const Expr *walk_next_expr(Walk *walk, const Expr *root);

#define WALK_(Node, name, next, unit, root)                                                        \
    for (Walk name##_walk = {.arena = (unit)->arena}; !name##_walk.has_started;)                   \
        for (const Node *name; ((name) = next(&name##_walk, root));)

/* Every statement in `root`, every part of the expression `root`, the expressions that belong to
 * `stmt` itself, and every part of every expression in the statement `root`. Leave the last two
 * with return, not break. */
#define EACH_STMT(name, unit, root) WALK_(Stmt, name, walk_next_stmt, unit, root)
#define EACH_SUBEXPR(name, unit, root) WALK_(Expr, name, walk_next_expr, unit, root)
#define EACH_OWN_EXPR(name, stmt)                                                                  \
    for (int name##_at = 0; name##_at < COUNT_OF((stmt)->exprs); ++name##_at)                      \
        for (const Expr *name = (stmt)->exprs[name##_at]; name; (name) = NULL)
#define EACH_EXPR(name, unit, root)                                                                \
    EACH_STMT (name##_owner, unit, root)                                                           \
        EACH_OWN_EXPR (name##_top, name##_owner)                                                   \
            EACH_SUBEXPR (name, unit, name##_top)

/* A callback returns the replacement, or NULL to have the parts rewritten. A pass that needs
 * state puts a Rewriter first in its own struct. */
typedef struct Rewriter {
    Unit *unit;
    const Expr *(*expr)(struct Rewriter *rewriter, const Expr *expr);
    const Stmt *(*stmt)(struct Rewriter *rewriter, const Stmt *stmt);
    unsigned only_within; /* if set, statements that contain none of this are left alone */
} Rewriter;

const Expr *rewrite_expr(Rewriter *rewriter, const Expr *expr);
const Expr *rewrite_operands(Rewriter *rewriter, const Expr *expr);
const Stmt *rewrite_stmt(Rewriter *rewriter, const Stmt *stmt);
const Stmt *rewrite_parts(Rewriter *rewriter, const Stmt *stmt);

/* `values` maps symbols to expressions. Where the value is a name, declarations change too. */
const Expr *substitute_expr(Unit *unit, const Expr *expr, const Map *values);
const Stmt *substitute_stmt(Unit *unit, const Stmt *stmt, const Map *values);
const Stmt *substitute_one(Unit *unit, const Stmt *stmt, const Symbol *symbol, const Expr *value);
/* A copy that declares symbols of its own. They are added to `values`. */
const Stmt *stmt_duplicate(Unit *unit, const Stmt *stmt, Map *values);

/* Those of the numbered parallel loops in `stmt`. */
Axes axes_within(Unit *unit, const Stmt *stmt);
bool expr_mentions(const Expr *expr, const Symbol *symbol);
bool stmt_mentions(Unit *unit, const Stmt *stmt, const Symbol *symbol);
bool stmt_declares_shared(Unit *unit, const Stmt *stmt);

#endif
