#include "analyse/update.h"

#include "parse/quote.h"

#include <math.h>

bool expr_holds(const Expr *expr, const Expr *part)
{
    for (int i = 0; i < expr->count && expr->depth > part->depth; ++i)
        if (expr_holds(expr->operands[i], part))
            return true;
    return expr_equal(expr, part);
}

/* What `test ? chosen : other` computes, if it picks the smaller or the larger. */
static Operator extreme_of(const Expr *test, const Expr *chosen, const Expr *other)
{
    if (test->kind != EXPR_BINARY || test->op < OP_LT || test->op > OP_GE)
        return OP_NONE;
    bool is_less = test->op == OP_LT || test->op == OP_LE;
    if (expr_equal(test->left, chosen) && expr_equal(test->right, other))
        return is_less ? OP_MIN : OP_MAX;
    return expr_equal(test->left, other) && expr_equal(test->right, chosen)
               ? (is_less ? OP_MAX : OP_MIN)
               : OP_NONE;
}

static const Expr *uncast(const Expr *expr, const Type *type)
{
    return expr->kind == EXPR_CAST && expr->type->scalar >= type->scalar &&
                   expr->operand->type->scalar == type->scalar
               ? expr->operand
               : expr;
}

static Update spelled_out(const Expr *target, const Expr *value)
{
    Operator op =
        value->kind == EXPR_BINARY && value->op != OP_COMMA && !operator_compares(value->op)
            ? value->op
        : value->kind == EXPR_CONDITIONAL ? extreme_of(value->test, value->then, value->otherwise)
        : value->count != 2               ? OP_NONE
        : expr_calls(value, "min fmin fminf okl_min") ? OP_MIN
        : expr_calls(value, "max fmax fmaxf okl_max") ? OP_MAX
                                                      : OP_NONE;
    if (op == OP_NONE)
        return (Update){target, value, OP_NONE};
    const Expr *left = value->operands[value->count - 2],
               *right = value->operands[value->count - 1];
    bool commutes = op != OP_SUB && op != OP_DIV && op != OP_MOD && op != OP_SHL && op != OP_SHR;
    if (expr_equal(uncast(left, target->type), target))
        return (Update){target, right, op};
    return commutes && expr_equal(uncast(right, target->type), target)
               ? (Update){target, left, op}
               : (Update){target, value, OP_NONE};
}

bool update_of(Unit *unit, const Stmt *stmt, Update *update)
{
    stmt = stmt_unwrapped(stmt);
    const Stmt *inner =
        stmt->kind == STMT_IF && !stmt->otherwise ? stmt_unwrapped(stmt->body) : stmt;
    const Expr *expr = inner->expr;
    if (inner->kind != STMT_EXPR || !expr_target(expr))
        return false;
    *update = expr->kind == EXPR_STEP ? (Update){expr->left, expr_int(unit, 1), expr->op}
              : expr->op != OP_NONE   ? (Update){expr->left, expr->right, expr->op}
                                      : spelled_out(expr->left, expr->right);
    if (inner != stmt) {
        if (update->op != OP_NONE || (stmt->expr->holds & HAS_WRITE))
            return false;
        update->op = extreme_of(stmt->expr, update->value, update->target);
        if (update->op == OP_NONE)
            return false;
    }
    return !expr_holds(update->value, update->target);
}

const Expr *identity_of(Unit *unit, Operator op, const Type *type)
{
    ScalarKind kind = type->scalar;
    Scalar value = scalar_int(op == OP_MUL || op == OP_AND ? 1 : op == OP_BIT_AND ? -1 : 0);
    if ((op == OP_MIN || op == OP_MAX) && scalar_is_float(kind)) {
        value = (Scalar){SCALAR_F64, {.f = op == OP_MIN ? INFINITY : -INFINITY}};
    } else if (op == OP_MIN || op == OP_MAX) {
        uint64_t largest = UINT64_MAX >> (64 - 8 * scalar_size(kind) + !scalar_is_unsigned(kind));
        value = (Scalar){SCALAR_U64,
                         {.u = op == OP_MIN               ? largest
                               : scalar_is_unsigned(kind) ? 0
                                                          : ~largest}};
    }
    return expr_number(unit, scalar_convert(value, kind), NULL);
}

const Stmt *initialisation_of(Unit *unit, const Expr *place, const Expr *value)
{
    if (value->kind != EXPR_LIST && place->type->kind != TYPE_ARRAY &&
        place->type->kind != TYPE_RECORD)
        return stmt_assign(unit, place, value);
    Symbol *initial = symbol_local(unit, place->type, "initial");
    return QUOTE_STMT(unit, "{ $1 memcpy(($2)&$3, ($2)&$4, $5); }",
                      stmt_declare(unit, initial, value), type_pointer(unit, &type_void), place,
                      initial, type_size(place->type));
}

const Stmt *stmt_update(Unit *unit, const Expr *target, Operator op, const Expr *value)
{
    if (op != OP_MIN && op != OP_MAX && op != OP_AND && op != OP_OR)
        return stmt_expr(unit, expr_assign(unit, op, target, value));
    return stmt_assign(unit, target, expr_combine(unit, op, target, value));
}
