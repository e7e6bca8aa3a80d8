/* query.c: questions about the shape of one expression. */
#include "tree/expr.h"

#include <string.h>

ExprList expr_operands(const Expr *expr)
{
    return (ExprList){(const Expr **)expr->operands, expr->count, expr->count};
}

bool expr_is_int(const Expr *expr, int64_t *value)
{
    if (!expr->is_constant || !type_is_integer(expr->type) ||
        (expr->value.kind == SCALAR_U64 && expr->value.value.i < 0) ||
        expr->value.value.i == INT64_MIN)
        return false;
    *value = expr->value.value.i;
    return true;
}

bool expr_is(const Expr *expr, int64_t value)
{
    int64_t actual;
    return expr_is_int(expr, &actual) && actual == value;
}

bool expr_is_name(const Expr *expr, const Symbol *symbol)
{
    return expr->kind == EXPR_NAME && expr->symbol == symbol;
}

bool expr_calls(const Expr *expr, const char *builtins)
{
    return expr->kind == EXPR_CALL && expr->symbol->builtin &&
           is_one_of(expr->symbol->name->text, builtins);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (a->is_constant && b->is_constant)
        return a->value.kind == b->value.kind && a->value.value.u == b->value.value.u;
    if (a->kind != b->kind || a->op != b->op || a->count != b->count || a->depth != b->depth ||
        a->symbol != b->symbol || a->is_postfix != b->is_postfix || !type_matches(a->type, b->type))
        return false;
    for (int i = 0; i < a->count; ++i)
        if (!expr_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

bool expr_is_place(const Expr *expr)
{
    if (expr->kind == EXPR_MEMBER)
        return expr_is_place(expr->operand);
    if (expr->kind == EXPR_NAME)
        return expr->symbol->kind == SYMBOL_VARIABLE || expr->symbol->kind == SYMBOL_EXTERNAL;
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE;
}

const Expr *expr_target(const Expr *expr)
{
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_STEP ? expr->left : NULL;
}

Symbol *expr_variable(const Expr *place)
{
    while (place->kind == EXPR_MEMBER ||
           ((place->kind == EXPR_INDEX || place->kind == EXPR_DEREFERENCE) &&
            place->base->type->kind == TYPE_ARRAY))
        place = place->base;
    return place->kind == EXPR_NAME && place->symbol->kind == SYMBOL_VARIABLE ? place->symbol
                                                                              : NULL;
}

void expr_conjuncts(Unit *unit, const Expr *test, ExprList *conjuncts)
{
    if (test->kind == EXPR_BINARY && test->op == OP_AND) {
        expr_conjuncts(unit, test->left, conjuncts);
        expr_conjuncts(unit, test->right, conjuncts);
    } else {
        PUSH(unit->arena, *conjuncts, test);
    }
}
