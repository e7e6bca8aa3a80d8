/* check.c: where each construct may stand within a nest. */
#include "normalise/passes.h"
#include "tree/jumps.h"

typedef struct {
    bool is_in_inner; /* at any depth */
    bool is_in_leaf;  /* in an inner loop that holds no other */
} Position;

static void check_tile_call(Unit *unit, const Expr *call, Position position)
{
    const char *name = call->symbol->name->text;
    int wanted = expr_calls(call, "okl_load_tile") ? 6 : 5;
    if (position.is_in_inner)
        diag_error(
            unit, call->span,
            "%s is the work of a whole outer iteration, so it stands outside the @inner loops",
            name);
    if (call->count != wanted) {
        diag_error(unit, call->span,
                   "%s takes a tile, a pointer, a pitch in bytes, rows and columns%s", name,
                   wanted == 6 ? ", then a value to fill with" : "");
        return;
    }
    const Type *tile = call->left->type, *memory = call->right->type;
    const Symbol *variable = expr_variable(call->left);
    if (!variable || variable->storage != STORAGE_SHARED || tile->kind != TYPE_ARRAY ||
        tile->target->kind != TYPE_ARRAY || tile->target->target->kind == TYPE_ARRAY)
        diag_error(unit, call->left->span,
                   "the tile of %s must be a @shared array of two dimensions", name);
    else if (!type_is_address(memory) || !type_matches(memory->target, type_element(tile)))
        diag_error(unit, call->right->span, "this must point to the type of the tile's elements");
    else if (wanted == 5 && (memory->target->qualifiers & QUALIFIER_CONST))
        diag_error(unit, call->right->span,
                   "okl_store_tile cannot write through a pointer to const");
    if (call->holds & HAS_WRITE)
        diag_error(unit, call->span, "the arguments of %s cannot change anything", name);
}

static void check_expr(Unit *unit, const Stmt *owner, const Expr *root, Position position)
{
    EACH_SUBEXPR_HOLDING (expr, unit, root, position.is_in_leaf ? HAS_CALLEE : 0) {
        if (expr->kind == EXPR_NAME && expr->symbol->storage == STORAGE_EXCLUSIVE &&
            !position.is_in_leaf)
            diag_error(
                unit, expr->span,
                "'%s' is @exclusive, so it has a value only inside the innermost @inner loops",
                expr->symbol->name->text);
        if (!expr_calls(expr, "okl_load_tile okl_store_tile"))
            continue;
        if (expr == root && owner->kind == STMT_EXPR)
            check_tile_call(unit, expr, position);
        else
            diag_error(unit, expr->span, "%s must be a statement of its own",
                       expr->symbol->name->text);
    }
}

static void check_stmt(Unit *unit, const Stmt *stmt, Position position)
{
    if (!stmt)
        return;
    const Symbol *symbol = stmt->symbol;
    if (stmt->kind == STMT_RETURN)
        diag_error(unit, stmt->span,
                   "'return' cannot leave a parallel loop, whose iterations do not wait for each "
                   "other; use 'continue' or an 'if'");
    if (stmt->kind == STMT_DECLARATION && symbol->storage != STORAGE_LOCAL && position.is_in_inner)
        diag_error(unit, stmt->span, "declare '%s' outside the @inner loops%s", symbol->name->text,
                   symbol->storage == STORAGE_EXCLUSIVE ? ", or drop @exclusive" : "");
    if (stmt->kind == STMT_ATOMIC &&
        (stmt->body->contains & (CONTAINS_TEAMWORK | CONTAINS_ESCAPE | CONTAINS(STMT_ATOMIC))))
        diag_error(unit, stmt->span,
                   "an @atomic block cannot hold parallel loops, barriers, jumps out of it or "
                   "another @atomic");
    if (stmt->kind == STMT_PARALLEL && (stmt->contains & CONTAINS(STMT_GOTO))) {
        Map labels = {0};
        EACH_STMT (part, unit, stmt)
            if (part->kind == STMT_LABEL)
                set_add(unit->arena, &labels, part->symbol);
        EACH_STMT (part, unit, stmt)
            if (part->kind == STMT_GOTO && !map_get(&labels, part->symbol))
                diag_error(unit, part->span, "'goto' cannot leave a parallel loop");
    }
    if (stmt->kind == STMT_BLOCK && (stmt->contains & CONTAINS_TEAMWORK) &&
        (stmt->contains & CONTAINS(STMT_GOTO)))
        EACH (item, stmt->items)
            if (item->kind == STMT_LABEL)
                diag_error(unit, item->span,
                           "a label cannot stand beside parallel loops or barriers; use a loop or "
                           "an 'if'");
    EACH_OWN_EXPR (expr, stmt)
        check_expr(unit, stmt, expr, position);
    if (stmt_is_level(stmt, LEVEL_INNER))
        position = (Position){true, !(stmt->body->contains & CONTAINS_INNER)};
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        check_stmt(unit, stmt->parts[i], position);
    EACH (item, stmt->items)
        check_stmt(unit, item, position);
}

void check_nest(Unit *unit, const Stmt *nest)
{
    if (!(nest->contains & (CONTAINS_INNER | CONTAINS_GROUP_CALL)))
        diag_error(unit, nest->span, "this @outer loop holds no @inner loop");
    check_stmt(unit, nest, (Position){0});
}
