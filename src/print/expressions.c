/* expressions.c: expressions, with the parentheses that they need and a few that help a reader. */
#include "print/printer.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

static void print_float(Printer *printer, Scalar value)
{
    bool is_double = value.kind == SCALAR_F64;
    if (!isfinite(value.value.f)) {
        if (!printer->is_for_message)
            use_helper(printer, "limits");
        text_printf(&printer->out, "%s%s%s", is_double ? "(double)" : "",
                    value.value.f < 0 ? "-" : "",
                    isnan(value.value.f) ? "okl_nan" : "okl_infinity");
    } else if (value.value.f == floor(value.value.f) && fabs(value.value.f) < 1e15) {
        text_printf(&printer->out, "%.0f.0%s", value.value.f, is_double ? "" : "f");
    } else {
        locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), old = uselocale(plain);
        char digits[40];
        snprintf(digits, sizeof digits, is_double ? "%#.17g" : "%#.9gf", value.value.f);
        freelocale(uselocale(old));
        text_add(&printer->out, digits);
    }
}

void print_number(Printer *printer, Scalar value)
{
    Text *out = &printer->out;
    bool is_wide = value.kind == SCALAR_I64 || value.kind == SCALAR_U64;
    if (scalar_is_float(value.kind))
        print_float(printer, value);
    else if (value.kind == SCALAR_BOOL)
        text_add(out, value.value.i ? "true" : "false");
    else if (value.kind == SCALAR_U32 || value.kind == SCALAR_U64)
        text_printf(out, "%lluU%s", (unsigned long long)value.value.u, is_wide ? "LL" : "");
    else if (value.value.i == (is_wide ? INT64_MIN : INT32_MIN))
        text_printf(out, "(%lld%s - 1)", (long long)value.value.i + 1, is_wide ? "LL" : "");
    else
        text_printf(out, "%lld%s", (long long)value.value.i, is_wide ? "LL" : "");
}

static bool prints_as_number(const Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_NUMBER)
        return !expr->spelling;
    if (expr->kind != EXPR_NAME || !expr->is_constant)
        return false;
    /* The host cannot read the device's variables, nor can file scope read locals. */
    return printer->is_launcher ? expr->symbol->storage == STORAGE_GLOBAL || expr->symbol->builtin
                                : printer->is_at_file_scope && !expr->symbol->builtin;
}

static int precedence_of(const Printer *printer, const Expr *expr)
{
    if (prints_as_number(printer, expr))
        return (scalar_is_float(expr->value.kind)
                    ? signbit(expr->value.value.f) || !isfinite(expr->value.value.f)
                    : expr->value.value.i < 0)
                   ? PRECEDENCE_UNARY
                   : PRECEDENCE_POSTFIX;
    switch (expr->kind) {
    case EXPR_BINARY:
        return operator_precedence(expr->op);
    case EXPR_ASSIGN:
        return PRECEDENCE_ASSIGN;
    case EXPR_CONDITIONAL:
        return PRECEDENCE_CONDITIONAL;
    case EXPR_STEP:
        return expr->is_postfix ? PRECEDENCE_POSTFIX : PRECEDENCE_UNARY;
    case EXPR_NAME:
        return expr->symbol->kind == SYMBOL_INDEX ? PRECEDENCE_UNARY : PRECEDENCE_POSTFIX;
    case EXPR_UNARY:
    case EXPR_CAST:
    case EXPR_ADDRESS:
    case EXPR_DEREFERENCE:
        return PRECEDENCE_UNARY;
    default:
        return PRECEDENCE_POSTFIX;
    }
}

static void print_list(Printer *printer, const Expr *expr, const char *open, const char *close)
{
    enum { LONGEST_LINE = 80 };
    size_t line_start = printer->out.length;
    text_add(&printer->out, open);
    EACH (item, expr_operands(expr)) {
        bool wraps = printer->is_at_file_scope && printer->out.length - line_start > LONGEST_LINE;
        if (item_at)
            text_add(&printer->out, wraps ? ",\n    " : ", ");
        if (wraps)
            line_start = printer->out.length;
        print_expr(printer, item, PRECEDENCE_ASSIGN);
    }
    text_add(&printer->out, close);
}

static void print_binary(Printer *printer, const Expr *expr)
{
    Operator op = expr->op;
    int own = operator_precedence(op);
    bool is_bitwise = (op >= OP_BIT_OR && op <= OP_BIT_AND) || op == OP_SHL || op == OP_SHR;
    /* Few readers know these ranks by heart. */
    int clear = is_bitwise              ? PRECEDENCE_UNARY
                : op == OP_OR           ? operator_precedence(OP_BIT_OR)
                : operator_compares(op) ? operator_precedence(OP_SHL)
                                        : own;
    print_expr(printer, expr->left,
               expr->left->kind == EXPR_BINARY && expr->left->op == op && !operator_compares(op)
                   ? own
                   : clear);
    TEXT_ADD(&printer->out, op == OP_COMMA ? "" : " ", operator_spelling(op), " ");
    print_expr(printer, expr->right, clear > own ? clear : own + 1);
}

static void print_prefixed(Printer *printer, const char *prefix, const Expr *operand)
{
    bool would_merge = operand->kind == EXPR_UNARY || operand->kind == EXPR_STEP ||
                       (operand->is_constant && !operand->count);
    text_add(&printer->out, prefix);
    print_expr(printer, operand, would_merge ? PRECEDENCE_POSTFIX : PRECEDENCE_UNARY);
}

static void print_bare(Printer *printer, const Expr *expr)
{
    Text *out = &printer->out;
    const char *step = expr->op == OP_ADD ? "++" : "--";
    switch (expr->kind) {
    case EXPR_NUMBER:
    case EXPR_STRING:
        text_add(out, expr->spelling);
        break;
    /* An undeclared name is a macro, which may be any expression. */
    case EXPR_NAME:
        if (expr->symbol->kind == SYMBOL_EXTERNAL && !printer->is_for_message)
            TEXT_ADD(out, "(", use_name(printer, expr->symbol), ")");
        else
            text_add(out, use_name(printer, expr->symbol));
        break;
    case EXPR_UNARY:
        print_prefixed(printer, operator_spelling(expr->op), expr->operand);
        break;
    case EXPR_ADDRESS:
        print_prefixed(printer, "&", expr->operand);
        break;
    case EXPR_DEREFERENCE:
        print_prefixed(printer, "*", expr->operand);
        break;
    case EXPR_BINARY:
        print_binary(printer, expr);
        break;
    case EXPR_ASSIGN:
        print_expr(printer, expr->left, PRECEDENCE_UNARY);
        TEXT_ADD(out, " ", operator_spelling(expr->op), "= ");
        print_expr(printer, expr->right, PRECEDENCE_ASSIGN);
        break;
    case EXPR_STEP:
        if (expr->is_postfix)
            print_expr(printer, expr->operand, PRECEDENCE_POSTFIX);
        if (expr->is_postfix)
            text_add(out, step);
        else
            print_prefixed(printer, step, expr->operand);
        break;
    case EXPR_CONDITIONAL:
        print_expr(printer, expr->test, PRECEDENCE_CONDITIONAL + 1);
        text_add(out, " ? ");
        print_expr(printer, expr->then, PRECEDENCE_CONDITIONAL);
        text_add(out, " : ");
        print_expr(printer, expr->otherwise, PRECEDENCE_CONDITIONAL);
        break;
    case EXPR_CAST:
        text_add(out, "(");
        print_typed(printer, expr->type, "");
        text_add(out, ")");
        print_expr(printer, expr->operand, PRECEDENCE_UNARY);
        break;
    case EXPR_CALL:
        text_add(out, use_name(printer, expr->symbol));
        print_list(printer, expr, "(", ")");
        break;
    case EXPR_INDEX:
        print_expr(printer, expr->base, PRECEDENCE_POSTFIX);
        text_add(out, "[");
        print_expr(printer, expr->index, PRECEDENCE_ASSIGN);
        text_add(out, "]");
        break;
    case EXPR_MEMBER: {
        bool has_arrow = expr->operand->kind == EXPR_DEREFERENCE;
        print_expr(printer, has_arrow ? expr->operand->operand : expr->operand, PRECEDENCE_POSTFIX);
        text_printf(out, "%s%s", has_arrow ? "->" : ".", member_name(printer, expr->member));
        break;
    }
    case EXPR_LIST:
        if (expr->is_literal)
            print_typed(printer, type_without(printer->unit, expr->type, ~0U), "");
        print_list(printer, expr, "{", "}");
        break;
    }
}

void print_expr(Printer *printer, const Expr *expr, int precedence)
{
    bool needs_parentheses = precedence_of(printer, expr) < precedence;
    if (needs_parentheses)
        text_add(&printer->out, "(");
    if (prints_as_number(printer, expr))
        print_number(printer, expr->value);
    else
        print_bare(printer, expr);
    if (needs_parentheses)
        text_add(&printer->out, ")");
}

const char *print_expression(Unit *unit, const Expr *expr)
{
    Printer printer = {.unit = unit, .out.arena = unit->arena, .is_for_message = true};
    print_expr(&printer, expr, 0);
    return text_string(&printer.out);
}
