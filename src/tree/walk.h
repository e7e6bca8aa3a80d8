/* walk.h: visiting and rewriting trees. */
#ifndef OKLC_TREE_WALK_H
#define OKLC_TREE_WALK_H
#include "tree/stmt.h"

typedef struct {
    const void *const *next, *const *end;
} Siblings;

/* Visits parents before their parts, in source order. The stack needs no freeing. */
typedef struct {
    Arena *arena;
    unsigned wanted, contained; /* if set, what holds or contains none of this is passed over */
    const void *root;
    LIST(Siblings) stack;
    Siblings first_slots[16];
} Walk;

Walk *walk_start(Walk *walk, Unit *unit, const void *root, unsigned wanted, unsigned contained);
const Stmt *walk_next_stmt(Walk *walk);
const Expr *walk_next_expr(Walk *walk);

#define WALK_(Node, name, next, unit, root, ...)                                                   \
    for (Walk name##_state, *name##_walk = walk_start(&name##_state, unit, root, __VA_ARGS__);     \
         name##_walk; name##_walk = NULL)                                                          \
        for (const Node *name; ((name) = next(name##_walk));)

/* Every statement in `root`, every part of the expression `root`, the expressions that belong to
 * `stmt` itself, and every part of every expression in the statement `root`. Leave the last two
 * with return, not break. */
#define EACH_STMT(name, unit, root) EACH_STMT_HOLDING (name, unit, root, 0)
#define EACH_SUBEXPR(name, unit, root) EACH_SUBEXPR_HOLDING (name, unit, root, 0)
#define EACH_OWN_EXPR(name, stmt)                                                                  \
    for (int name##_at = 0; name##_at < COUNT_OF((stmt)->exprs); ++name##_at)                      \
        for (const Expr *name = (stmt)->exprs[name##_at]; name; (name) = NULL)
#define EACH_EXPR(name, unit, root) EACH_EXPR_HOLDING (name, unit, root, 0)

/* Only the statements that have one of these bits in their `contains`. */
#define EACH_STMT_CONTAINING(name, unit, root, bits)                                               \
    WALK_(Stmt, name, walk_next_stmt, unit, root, 0, bits)

/* Only those that hold one of the HAS_ bits in `wanted`. */
#define EACH_STMT_HOLDING(name, unit, root, wanted)                                                \
    WALK_(Stmt, name, walk_next_stmt, unit, root, wanted, 0)
#define EACH_SUBEXPR_HOLDING(name, unit, root, wanted)                                             \
    WALK_(Expr, name, walk_next_expr, unit, root, wanted, 0)
#define EACH_OWN_SUBEXPR_HOLDING(name, unit, stmt, wanted)                                         \
    if (!(wanted) || ((stmt)->holds & (wanted)))                                                   \
        EACH_OWN_EXPR (name##_top, stmt)                                                           \
            EACH_SUBEXPR_HOLDING (name, unit, name##_top, wanted)
#define EACH_EXPR_HOLDING(name, unit, root, wanted)                                                \
    EACH_STMT_HOLDING (name##_owner, unit, root, wanted)                                           \
        EACH_OWN_SUBEXPR_HOLDING (name, unit, name##_owner, wanted)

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

bool expr_mentions(const Expr *expr, const Symbol *symbol);
bool stmt_mentions(Unit *unit, const Stmt *stmt, const Symbol *symbol);
bool stmt_declares_shared(Unit *unit, const Stmt *stmt);

#endif
