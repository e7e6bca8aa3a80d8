/* tidy.c: keeps generated arithmetic readable. Only exact identities on integers apply. */
#include "tree/builtin.h"
#include "tree/expr.h"

static bool is_neutral(Operator op, const Expr *operand, bool is_on_right)
{
    if (op == OP_AND || op == OP_OR)
        return operand->is_constant && scalar_is_true(operand->value) == (op == OP_AND);
    if (op == OP_ADD || (op == OP_SUB && is_on_right))
        return expr_is(operand, 0);
    return (op == OP_MUL || (op == OP_DIV && is_on_right)) && expr_is(operand, 1);
}

static bool is_signed_integer(const Type *type)
{
    return type->scalar == SCALAR_I32 || type->scalar == SCALAR_I64;
}

/* (a + 3) - 1 becomes a + 2. */
static const Expr *gather_constants(Unit *unit, const Expr *sum)
{
    int64_t last, earlier = 0;
    const Expr *rest = sum->left;
    if (!is_signed_integer(sum->type) || rest->type->scalar != sum->type->scalar ||
        !expr_is_int(sum->right, &last) || last != (int32_t)last)
        return sum;
    if (rest->kind == EXPR_BINARY && (rest->op == OP_ADD || rest->op == OP_SUB) &&
        rest->right->type->scalar == SCALAR_I32 && expr_is_int(rest->right, &earlier)) {
        earlier = rest->op == OP_ADD ? earlier : -earlier;
        rest = rest->left;
    }
    int64_t total = earlier + (sum->op == OP_ADD ? last : -last);
    if (total != (int32_t)total)
        return sum;
    return total ? expr_binary(unit, total > 0 ? OP_ADD : OP_SUB, rest,
                               expr_int(unit, total > 0 ? total : -total))
                 : rest;
}

const Expr *expr_tidy(Unit *unit, const Expr *expr)
{
    if (expr->kind == EXPR_CONDITIONAL && expr->test->is_constant &&
        expr->type->kind == TYPE_SCALAR)
        return expr_converted(unit, expr->type,
                              scalar_is_true(expr->test->value) ? expr->then : expr->otherwise);
    if (!type_is_integer(expr->type) && expr->type->kind != TYPE_POINTER &&
        expr->type->kind != TYPE_UNKNOWN)
        return expr;
    if (expr->is_constant)
        return expr->count ? expr_number(unit, expr->value, NULL) : expr;
    if (expr->kind != EXPR_BINARY)
        return expr;
    if (expr->op == OP_MUL && type_is_integer(expr->type) &&
        !(expr->holds & (HAS_WRITE | HAS_CALL)) &&
        (expr_is(expr->left, 0) || expr_is(expr->right, 0)))
        return expr_number(unit, (Scalar){.kind = expr->type->scalar}, NULL);
    if (is_neutral(expr->op, expr->right, true) && type_matches(expr->left->type, expr->type))
        return expr->left;
    if (is_neutral(expr->op, expr->left, false) && type_matches(expr->right->type, expr->type))
        return expr->right;

    return expr->op == OP_ADD || expr->op == OP_SUB ? gather_constants(unit, expr) : expr;
}

const Expr *expr_converted(Unit *unit, const Type *type, const Expr *operand)
{
    if (type->scalar == operand->type->scalar || type->kind != TYPE_SCALAR)
        return operand;
    return expr_tidy(unit, expr_cast(unit, type, operand));
}

const Expr *expr_combine(Unit *unit, Operator op, const Expr *left, const Expr *right)
{
    if (!left || !right)
        return left ? left : right;
    if (op != OP_MIN && op != OP_MAX)
        return expr_tidy(unit, expr_binary(unit, op, left, right));
    if (expr_equal(left, right))
        return left;
    const Expr *pair[] = {left, right};
    return expr_tidy(unit,
                     expr_call(unit, builtin_named(unit, op == OP_MIN ? "okl_min" : "okl_max"),
                               (ExprList){pair, 2, 2}));
}
