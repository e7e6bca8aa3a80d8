#include "tree/walk.h"

static void push(Walk *walk, const void *first, int count)
{
    const void *const *nodes = first;
    if (count)
        PUSH(walk->arena, walk->stack, (Siblings){nodes, nodes + count});
}

/* NULL for a part that is absent. */
static const void *pop(Walk *walk)
{
    Siblings *siblings = &LAST(walk->stack);
    walk->stack.count -= siblings->next + 1 == siblings->end;
    return *siblings->next++;
}

Walk *walk_start(Walk *walk, Unit *unit, const void *root, unsigned wanted, unsigned contained)
{
    walk->contained = contained;
    walk->arena = unit->scratch;
    walk->wanted = wanted;
    walk->root = root;
    walk->stack.items = walk->first_slots;
    walk->stack.count = 0;
    walk->stack.capacity = COUNT_OF(walk->first_slots);
    push(walk, (const void *)&walk->root, 1);
    return walk;
}

const Stmt *walk_next_stmt(Walk *walk)
{
    while (walk->stack.count) {
        const Stmt *stmt = pop(walk);
        if (!stmt || (walk->wanted && !(stmt->holds & walk->wanted)) ||
            (walk->contained && !(stmt->contains & walk->contained)))
            continue;
        if (stmt->size > 1) {
            push(walk, (const void *)stmt->items.items, stmt->items.count);
            push(walk, (const void *)stmt->parts, COUNT_OF(stmt->parts));
        }
        return stmt;
    }
    return NULL;
}

const Expr *walk_next_expr(Walk *walk)
{
    while (walk->stack.count) {
        const Expr *expr = pop(walk);
        if (!expr || (walk->wanted && !(expr->holds & walk->wanted)))
            continue;
        push(walk, (const void *)expr->operands, expr->count);
        return expr;
    }
    return NULL;
}

const Expr *rewrite_operands(Rewriter *rewriter, const Expr *expr)
{
    Unit *unit = rewriter->unit;
    const Expr **changed = NULL;
    for (int i = 0; i < expr->count; ++i) {
        const Expr *operand = rewrite_expr(rewriter, expr->operands[i]);
        if (operand == expr->operands[i])
            continue;
        if (!changed)
            changed = (const Expr **)arena_copy(unit->arena, (const void *)expr->operands,
                                                (size_t)expr->count * sizeof *changed);
        changed[i] = operand;
    }
    if (!changed)
        return expr;
    Span enclosing = unit->span;
    unit->span = expr->span;
    expr = expr_tidy(unit, expr_rebuild(unit, expr, changed));
    unit->span = enclosing;
    return expr;
}

const Expr *rewrite_expr(Rewriter *rewriter, const Expr *expr)
{
    if (!expr || !rewriter->expr)
        return expr;
    const Expr *replacement = rewriter->expr(rewriter, expr);
    return replacement ? replacement : rewrite_operands(rewriter, expr);
}

const Stmt *rewrite_parts(Rewriter *rewriter, const Stmt *stmt)
{
    Unit *unit = rewriter->unit;
    Stmt copy = *stmt;
    bool changed = false;
    copy.init = rewrite_stmt(rewriter, stmt->init);
    for (int i = 0; i < COUNT_OF(copy.exprs); ++i) {
        copy.exprs[i] = rewrite_expr(rewriter, stmt->exprs[i]);
        changed |= copy.exprs[i] != stmt->exprs[i];
    }
    copy.body = rewrite_stmt(rewriter, stmt->body);
    copy.otherwise = rewrite_stmt(rewriter, stmt->otherwise);
    for (int i = 0; i < stmt->items.count; ++i) {
        const Stmt *item = stmt->items.items[i], *rewritten = rewrite_stmt(rewriter, item);
        /* A list with no spare room is copied when it grows. */
        if (!changed && rewritten != item)
            copy.items.count = copy.items.capacity = i;
        changed |= rewritten != item;
        if (changed)
            stmt_append(unit, &copy.items, rewritten);
    }
    changed |=
        copy.init != stmt->init || copy.body != stmt->body || copy.otherwise != stmt->otherwise;
    if (!copy.init || !copy.init->is_open)
        return changed ? stmt_make(unit, copy) : stmt;
    /* A loop's header has room for one statement only. */
    const Stmt *init = copy.init;
    copy.init = NULL;
    return stmt_block(unit, stmt_items(unit, stmt_pair(unit, init, stmt_make(unit, copy))));
}

const Stmt *rewrite_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    if (!stmt || (rewriter->only_within && !(stmt->contains & rewriter->only_within)))
        return stmt;
    Span enclosing = rewriter->unit->span;
    rewriter->unit->span = stmt->span;
    const Stmt *replacement = rewriter->stmt ? rewriter->stmt(rewriter, stmt) : NULL;
    replacement = replacement ? replacement : rewrite_parts(rewriter, stmt);
    rewriter->unit->span = enclosing;
    return replacement;
}

typedef struct {
    Rewriter rewriter;
    const Map *values;
} Substitution;

static const Expr *substitute_name(Rewriter *rewriter, const Expr *expr)
{
    const Expr *value =
        expr->kind == EXPR_NAME ? map_get(((Substitution *)rewriter)->values, expr->symbol) : NULL;
    if (!value || value->kind != EXPR_NAME)
        return value;
    Span enclosing = rewriter->unit->span;
    rewriter->unit->span = expr->span;
    value = expr_name(rewriter->unit, value->symbol);
    rewriter->unit->span = enclosing;
    return value;
}

static const Stmt *substitute_declared(Rewriter *rewriter, const Stmt *stmt)
{
    const Expr *value =
        stmt->symbol ? map_get(((Substitution *)rewriter)->values, stmt->symbol) : NULL;
    if (!value || value->kind != EXPR_NAME)
        return NULL;
    Stmt copy = *stmt;
    copy.symbol = value->symbol;
    return rewrite_parts(rewriter, stmt_make(rewriter->unit, copy));
}

const Expr *substitute_expr(Unit *unit, const Expr *expr, const Map *values)
{
    Substitution substitution = {{unit, substitute_name, NULL, 0}, values};
    return rewrite_expr(&substitution.rewriter, expr);
}

const Stmt *substitute_stmt(Unit *unit, const Stmt *stmt, const Map *values)
{
    Substitution substitution = {{unit, substitute_name, substitute_declared, 0}, values};
    return values->count ? rewrite_stmt(&substitution.rewriter, stmt) : stmt;
}

const Stmt *substitute_one(Unit *unit, const Stmt *stmt, const Symbol *symbol, const Expr *value)
{
    Map values = {0};
    map_put(unit->arena, &values, symbol, value);
    return substitute_stmt(unit, stmt, &values);
}

const Stmt *stmt_duplicate(Unit *unit, const Stmt *stmt, Map *values)
{
    EACH_STMT (part, unit, stmt)
        if (part->symbol && part->kind != STMT_GOTO)
            map_put(unit->arena, values, part->symbol,
                    expr_name(unit, symbol_copy(unit, part->symbol)));
    return substitute_stmt(unit, stmt, values);
}

bool expr_mentions(const Expr *expr, const Symbol *symbol)
{
    for (int i = 0; i < expr->count; ++i)
        if (expr_mentions(expr->operands[i], symbol))
            return true;
    return expr_is_name(expr, symbol);
}

bool stmt_mentions(Unit *unit, const Stmt *stmt, const Symbol *symbol)
{
    EACH_STMT (part, unit, stmt)
        EACH_OWN_EXPR (expr, part)
            if (expr_mentions(expr, symbol))
                return true;
    return false;
}

bool stmt_declares_shared(Unit *unit, const Stmt *stmt)
{
    EACH_STMT_CONTAINING (part, unit, stmt, CONTAINS(STMT_DECLARATION))
        if (part->kind == STMT_DECLARATION && part->symbol->storage == STORAGE_SHARED)
            return true;
    return false;
}
