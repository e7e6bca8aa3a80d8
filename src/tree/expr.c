#include "tree/expr.h"

#include "support/diag.h"
#include "support/limits.h"
#include "tree/builtin.h"

#include <string.h>

static Expr *make(Unit *unit, ExprKind kind, const Type *type, int count,
                  const Expr *const *operands)
{
    Expr *expr = ARENA_NEW(unit->arena, Expr);
    *expr = (Expr){.kind = kind, .span = unit->span, .type = type, .count = count, .depth = 1};
    if (kind == EXPR_ADDRESS || type->kind == TYPE_ARRAY)
        expr->holds = HAS_LENDING;
    if (kind == EXPR_ASSIGN || kind == EXPR_STEP)
        expr->holds |= HAS_WRITE | (expr_variable(operands[0]) ? HAS_VARIABLE_WRITE : 0);
    expr->operands =
        count <= COUNT_OF(expr->slots)
            ? expr->slots
            : arena_copy(unit->arena, (const void *)operands, (size_t)count * sizeof *operands);
    for (int i = 0; i < count; ++i) {
        if (i < COUNT_OF(expr->slots))
            expr->slots[i] = operands[i];
        expr->holds |= operands[i]->holds;
        if (operands[i]->depth >= expr->depth)
            expr->depth = operands[i]->depth + 1;
    }
    if (expr->depth > MAX_EXPR_DEPTH)
        diag_fatal(unit, unit->span, "this expression nests deeper than the limit of %d",
                   MAX_EXPR_DEPTH);
    return expr;
}

#define MAKE(unit, kind, type, ...)                                                                \
    make(unit, kind, type, COUNT_OF(((const Expr *[]){__VA_ARGS__})), (const Expr *[]){__VA_ARGS__})

static void set_constant(Expr *expr, Scalar value)
{
    expr->is_constant = expr->type->kind == TYPE_SCALAR;
    if (expr->is_constant)
        expr->value = scalar_convert(value, expr->type->scalar);
}

const Expr *expr_number(Unit *unit, Scalar value, const char *spelling)
{
    bool is_small =
        !spelling && value.kind == SCALAR_I32 && value.value.u < COUNT_OF(unit->small_ints);
    const Expr *latest = is_small ? unit->small_ints[value.value.u] : NULL;
    if (latest && memcmp(&latest->span, &unit->span, sizeof(Span)) == 0)
        return latest;
    Expr *expr = make(unit, EXPR_NUMBER, type_scalar(value.kind), 0, NULL);
    expr->spelling = spelling;
    set_constant(expr, value);
    if (is_small)
        unit->small_ints[value.value.u] = expr;
    return expr;
}

const Expr *expr_int(Unit *unit, int64_t value)
{
    return expr_number(unit, scalar_int(value), NULL);
}
const Expr *expr_bool(Unit *unit, bool value)
{
    return expr_number(unit, (Scalar){SCALAR_BOOL, {.i = value}}, NULL);
}

const Expr *expr_null(Unit *unit)
{
    Expr *expr = make(unit, EXPR_NUMBER, type_pointer(unit, &type_void), 0, NULL);
    expr->spelling = "nullptr";
    return expr;
}

const Expr *expr_string(Unit *unit, const char *spelling)
{
    Expr *expr =
        make(unit, EXPR_STRING,
             type_pointer(unit, type_qualified(unit, &type_char, QUALIFIER_CONST)), 0, NULL);
    expr->spelling = spelling;
    return expr;
}

const Expr *expr_name(Unit *unit, Symbol *symbol)
{
    Expr *expr = make(unit, EXPR_NAME, symbol->type, 0, NULL);
    expr->symbol = symbol;
    if (symbol->builtin)
        expr->holds |= HAS_CALLEE;
    if (symbol->value && symbol->value->is_constant &&
        (symbol->builtin || symbol->type->qualifiers == QUALIFIER_CONST))
        set_constant(expr, symbol->value->value);
    else if (symbol->kind == SYMBOL_EXTERNAL)
        expr->holds |= HAS_EXTERNAL;
    else if (symbol->kind == SYMBOL_VARIABLE && !symbol_is_private(symbol) &&
             symbol->type->kind != TYPE_ARRAY)
        expr->holds |= HAS_LOAD;
    return expr;
}

static const Type *common_type(const Type *a, const Type *b)
{
    return a->kind == TYPE_SCALAR && b->kind == TYPE_SCALAR
               ? type_scalar(scalar_common(a->scalar, b->scalar))
               : &type_unknown;
}

static const Expr *fold(Expr *expr, Operator op, const Expr *left, const Expr *right)
{
    Scalar result;
    expr->op = op;
    bool is_settled = left->is_constant && (op == OP_AND || op == OP_OR) &&
                      scalar_is_true(left->value) == (op == OP_OR);
    if (is_settled)
        set_constant(expr, scalar_int(op == OP_OR));
    else if (left->is_constant && right->is_constant &&
             scalar_apply(op, left->value, right->value, &result))
        set_constant(expr, result);
    return expr;
}

const Expr *expr_unary(Unit *unit, Operator op, const Expr *operand)
{
    return fold(MAKE(unit, EXPR_UNARY,
                     op == OP_NOT ? TYPE_BOOL : common_type(operand->type, operand->type), operand),
                op, operand, operand);
}

static const Type *binary_type(Unit *unit, Operator op, const Type *left, const Type *right)
{
    if (op == OP_COMMA)
        return type_of_value(unit, right);
    if (op == OP_AND || op == OP_OR || operator_compares(op))
        return TYPE_BOOL;
    if (type_is_address(left))
        return type_is_address(right) ? &type_long : type_of_value(unit, left);
    if (type_is_address(right))
        return type_of_value(unit, right);
    return common_type(left, op == OP_SHL || op == OP_SHR ? left : right);
}

const Expr *expr_binary(Unit *unit, Operator op, const Expr *left, const Expr *right)
{
    Expr *expr =
        MAKE(unit, EXPR_BINARY, binary_type(unit, op, left->type, right->type), left, right);
    if ((op == OP_DIV || op == OP_MOD) && type_is_integer(expr->type) &&
        !(right->is_constant && right->value.value.i > 0))
        expr->holds |= HAS_DIVISION;
    return fold(expr, op, left, right);
}

const Expr *expr_assign(Unit *unit, Operator op, const Expr *left, const Expr *right)
{
    Expr *expr = MAKE(unit, EXPR_ASSIGN, type_of_value(unit, left->type), left, right);
    expr->op = op;
    return expr;
}

const Expr *expr_step(Unit *unit, Operator op, const Expr *operand, bool is_postfix)
{
    Expr *expr = MAKE(unit, EXPR_STEP, type_of_value(unit, operand->type), operand);
    expr->op = op;
    expr->is_postfix = is_postfix;
    return expr;
}

const Expr *expr_conditional(Unit *unit, const Expr *test, const Expr *then, const Expr *otherwise)
{
    bool are_numbers = then->type->kind == TYPE_SCALAR && otherwise->type->kind == TYPE_SCALAR;
    const Type *type =
        are_numbers && then->type->scalar != otherwise->type->scalar
            ? common_type(then->type, otherwise->type)
            : type_of_value(unit, then->kind == EXPR_NUMBER || otherwise->type->kind == TYPE_UNKNOWN
                                      ? otherwise->type
                                      : then->type);
    Expr *expr = MAKE(unit, EXPR_CONDITIONAL, type, test, then, otherwise);
    const Expr *chosen = !test->is_constant ? test : scalar_is_true(test->value) ? then : otherwise;
    if (chosen->is_constant)
        set_constant(expr, chosen->value);
    return expr;
}

const Expr *expr_cast(Unit *unit, const Type *type, const Expr *operand)
{
    Expr *expr = MAKE(unit, EXPR_CAST, type_without(unit, type, ~0U), operand);
    if (operand->is_constant)
        set_constant(expr, operand->value);
    return expr;
}

static const Type *result_type(Unit *unit, const Symbol *callee, ExprList arguments)
{
    if (!callee->builtin)
        return callee->function ? callee->type->target : &type_unknown;
    const Type *first = arguments.count ? arguments.items[0]->type : &type_unknown, *common = first;
    EACH (argument, arguments)
        common = common_type(common, argument->type);
    switch (callee->builtin->result) {
    case RESULT_FLOATING:
    case RESULT_COMMON:
        return common;
    case RESULT_FIRST:
        return type_of_value(unit, first);
    case RESULT_SECOND:
        return arguments.count > 1 ? type_of_value(unit, arguments.items[1]->type) : &type_unknown;
    case RESULT_POINTEE:
        return first->target ? type_of_value(unit, first->target) : &type_unknown;
    default:
        return callee->type;
    }
}

const Expr *expr_call(Unit *unit, Symbol *callee, ExprList arguments)
{
    Expr *expr = make(unit, EXPR_CALL, result_type(unit, callee, arguments), arguments.count,
                      arguments.items);
    expr->symbol = callee;
    expr->holds |= HAS_CALLEE;
    if (!callee->builtin || callee->builtin->effects)
        expr->holds |= HAS_CALL;
    bool is_min = expr_calls(expr, "min okl_min");
    if (expr->count == 2 && (is_min || expr_calls(expr, "max okl_max")))
        fold(expr, is_min ? OP_MIN : OP_MAX, expr->left, expr->right);
    return expr;
}

static const Type *target_of(const Type *type)
{
    return type_is_address(type) ? type->target : &type_unknown;
}

const Expr *expr_index(Unit *unit, const Expr *base, const Expr *index)
{
    if (type_is_address(index->type) && !type_is_address(base->type))
        return expr_index(unit, index, base);
    Expr *expr = MAKE(unit, EXPR_INDEX, target_of(base->type), base, index);
    expr->holds |= HAS_LOAD;
    return expr;
}

const Expr *expr_member(Unit *unit, const Expr *operand, const Name *member)
{
    const Member *found = operand->type->record ? record_find(operand->type->record, member) : NULL;
    Expr *expr =
        MAKE(unit, EXPR_MEMBER,
             found ? type_qualified(unit, found->type, operand->type->qualifiers) : &type_unknown,
             operand);
    expr->member = member;
    return expr;
}

const Expr *expr_address(Unit *unit, const Expr *operand)
{
    if (operand->kind == EXPR_DEREFERENCE)
        return operand->operand;
    Symbol *variable = expr_variable(operand);
    if (variable)
        variable->is_address_taken = true;
    return MAKE(unit, EXPR_ADDRESS, type_pointer(unit, operand->type), operand);
}

const Expr *expr_dereference(Unit *unit, const Expr *operand)
{
    if (operand->kind == EXPR_ADDRESS)
        return operand->operand;
    Expr *expr = MAKE(unit, EXPR_DEREFERENCE, target_of(operand->type), operand);
    expr->holds |= HAS_LOAD;
    return expr;
}

const Expr *expr_list(Unit *unit, const Type *type, ExprList items, bool is_literal)
{
    Expr *expr = make(unit, EXPR_LIST, type, items.count, items.items);
    expr->is_literal = is_literal;
    return expr;
}

const Expr *expr_rebuild(Unit *unit, const Expr *model, const Expr *const *operands)
{
    ExprList list = {(const Expr **)operands, model->count, model->count};
    switch (model->kind) {
    case EXPR_NUMBER:
    case EXPR_STRING:
    case EXPR_NAME:
        break;
    case EXPR_UNARY:
        return expr_unary(unit, model->op, operands[0]);
    case EXPR_BINARY:
        return expr_binary(unit, model->op, operands[0], operands[1]);
    case EXPR_ASSIGN:
        return expr_assign(unit, model->op, operands[0], operands[1]);
    case EXPR_STEP:
        return expr_step(unit, model->op, operands[0], model->is_postfix);
    case EXPR_CONDITIONAL:
        return expr_conditional(unit, operands[0], operands[1], operands[2]);
    case EXPR_CAST:
        return expr_cast(unit, model->type, operands[0]);
    case EXPR_CALL:
        return expr_call(unit, model->symbol, list);
    case EXPR_INDEX:
        return expr_index(unit, operands[0], operands[1]);
    case EXPR_MEMBER:
        return expr_member(unit, operands[0], model->member);
    case EXPR_ADDRESS:
        return expr_address(unit, operands[0]);
    case EXPR_DEREFERENCE:
        return expr_dereference(unit, operands[0]);
    case EXPR_LIST:
        return expr_list(unit, model->type, list, model->is_literal);
    }
    return model;
}
