/* statement.c: the statements, other than loops, that need a check. */
#include "parse/parser.h"

const Stmt *if_statement(Parser *parser, const Expr *test, const Stmt *body, const Stmt *otherwise)
{
    if (parser->holes)
        return stmt_if(parser->unit, test, body, otherwise);
    return STMT(parser->unit, STMT_IF, .expr = test, .body = body, .otherwise = otherwise);
}

const Stmt *label_statement(Parser *parser, Name *name)
{
    Symbol *label = label_named(parser, name);
    if (!set_add(parser->unit->arena, &parser->placed_labels, label))
        diag_error(parser->unit, parser->unit->span, "there is already a label '%s'", name->text);
    return STMT(parser->unit, STMT_LABEL, .symbol = label);
}

const Stmt *case_statement(Parser *parser, const Expr *value)
{
    if (value && !(value->is_constant && type_is_integer(value->type)) &&
        !(value->holds & HAS_EXTERNAL))
        diag_error(parser->unit, value->span, "a case needs an integer constant");
    return STMT(parser->unit, STMT_CASE, .expr = value);
}

const Stmt *return_statement(Parser *parser, const Expr *value)
{
    Unit *unit = parser->unit;
    const Type *result = parser->function ? parser->function->type->target : &type_void;
    if (parser->function && result->kind != TYPE_VOID && !value)
        diag_error(unit, unit->span, "'%s' must return a value", parser->function->name->text);
    if (result->kind == TYPE_VOID && value && value->type->kind != TYPE_VOID)
        diag_error(unit, unit->span, "this function returns no value");
    return STMT(unit, STMT_RETURN,
                .expr =
                    value && result->kind != TYPE_VOID ? handed_to(parser, result, value) : value);
}

const Stmt *barrier_statement(Parser *parser, Attribute attribute)
{
    bool has_tag = has_arguments(parser, &attribute, 0, 1) && attribute.arguments.count &&
                   attribute.arguments.items[0].count;
    return STMT(parser->unit, STMT_BARRIER,
                .barrier.is_warp =
                    has_tag && token_is(attribute.arguments.items[0].items[0], "\"warp\""));
}

const Stmt *expression_statement(Parser *parser, const Expr *expr)
{
    Unit *unit = parser->unit;
    if (!expr)
        return stmt_sequence(unit, (StmtList){0});
    if (expr_calls(expr, "__syncthreads"))
        return STMT(unit, STMT_BARRIER, .span = expr->span);
    return STMT(unit, STMT_EXPR, .span = expr->span, .expr = expr);
}
