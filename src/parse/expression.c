/* expression.c: checks each operation as it is parsed. References become pointers here. */
#include "parse/parser.h"
#include "support/limits.h"
#include "tree/builtin.h"

#include <string.h>

const Expr *tidied(Parser *parser, const Expr *expr)
{
    return parser->holes ? expr_tidy(parser->unit, expr) : expr;
}

static Symbol *external_name(Parser *parser, Name *name)
{
    Unit *unit = parser->unit;
    if (!name->external)
        name->external = symbol_new(unit, SYMBOL_EXTERNAL, name, &type_unknown);
    if (set_add(unit->arena, &parser->undeclared, name)) {
        const char *suggestion = unit->warnings < MAX_WARNINGS ? scope_suggest(parser, name) : "";
        if (parser->allows_external_names)
            diag_warning(
                unit, unit->span,
                "'%s' is not declared, so it must be a macro when the output is compiled%s",
                name->text, suggestion);
        else
            diag_error(unit, unit->span, "'%s' is not declared%s", name->text,
                       *suggestion ? suggestion
                                   : "; if the application supplies it, define it with -D");
    }
    return name->external;
}

const Expr *name_value(Parser *parser, Name *name)
{
    Unit *unit = parser->unit;
    Symbol *symbol = parser->holes ? NULL : scope_find(parser, name);
    symbol = symbol ? symbol : builtin_find(unit, name);
    if (!symbol || (symbol->builtin && builtin_is_function(symbol)))
        symbol = external_name(parser, name);
    if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_BUILTIN &&
        symbol->kind != SYMBOL_EXTERNAL) {
        diag_error(unit, unit->span, "'%s' is a %s, not a value", name->text,
                   symbol->function ? "function" : "type");
        return expr_int(unit, 0);
    }
    return symbol->type->is_reference ? expr_dereference(unit, expr_name(unit, symbol))
                                      : expr_name(unit, symbol);
}

static bool suits(Operator op, const Type *type)
{
    bool needs_integer = op == OP_MOD || op == OP_SHL || op == OP_SHR || op == OP_COMPLEMENT ||
                         (op >= OP_BIT_OR && op <= OP_BIT_AND);
    if (type->kind == TYPE_UNKNOWN || type->kind == TYPE_RECORD)
        return true;
    if (type_is_address(type))
        return !needs_integer && op != OP_MUL && op != OP_DIV && op != OP_NEGATE;
    return type->kind == TYPE_SCALAR && (!needs_integer || type_is_integer(type));
}

static void check_operands(Parser *parser, Operator op, const Expr *left, const Expr *right)
{
    if (!suits(op, left->type) || (right && !suits(op, right->type)))
        diag_error(parser->unit, parser->unit->span, "'%s' cannot take an operand of this type",
                   operator_spelling(op));
}

const Expr *operation(Parser *parser, Operator op, const Expr *left, const Expr *right)
{
    check_operands(parser, op, left, right);
    return tidied(parser, right ? expr_binary(parser->unit, op, left, right)
                                : expr_unary(parser->unit, op, left));
}

static void check_changeable(Parser *parser, const Expr *place)
{
    if (parser->holes)
        return;
    const Symbol *variable = expr_variable(place);
    if (!expr_is_place(place) || place->type->kind == TYPE_ARRAY)
        diag_error(parser->unit, place->span, "this cannot be assigned to");
    else if ((place->type->qualifiers & QUALIFIER_CONST) && variable)
        diag_error(parser->unit, place->span, "'%s' is const, so it cannot be changed",
                   variable->name->text);
    else if (place->type->qualifiers & QUALIFIER_CONST)
        diag_error(parser->unit, place->span,
                   "this is reached through a pointer to const, so it cannot be changed");
}

static const Expr *reference_to(Parser *parser, const Type *type, const Expr *value)
{
    Unit *unit = parser->unit;
    if (expr_is_place(value) && !value->is_constant &&
        (type_matches(type->target, value->type) || value->type->kind == TYPE_UNKNOWN))
        return expr_address(unit, value);
    if (!(type->target->qualifiers & QUALIFIER_CONST))
        diag_error(unit, value->span, "a reference needs a variable of its own type here");
    /* It lives to the end of the statement, as in C++. */
    return expr_address(
        unit, QUOTE_EXPR(unit, "okl_temporary($1)", expr_cast(unit, type->target, value)));
}

const Expr *handed_to(Parser *parser, const Type *type, const Expr *value)
{
    if (parser->holes)
        return value;
    if (type->is_reference)
        return reference_to(parser, type, value);
    if (value->type->kind == TYPE_VOID)
        diag_error(parser->unit, value->span, "this gives no value");
    else if (type->kind == TYPE_SCALAR && type->scalar != SCALAR_BOOL &&
             (type_is_address(value->type) || value->type->record))
        diag_error(parser->unit, value->span, "a number is needed here");
    else if (type->kind == TYPE_POINTER &&
             (value->type->record || (value->type->kind == TYPE_SCALAR && !expr_is(value, 0))))
        diag_error(parser->unit, value->span, "a pointer is needed here");
    bool is_from_void = type->kind == TYPE_POINTER && value->type->kind == TYPE_POINTER &&
                        value->type->target->kind == TYPE_VOID && value->kind != EXPR_NUMBER;
    return is_from_void ? expr_cast(parser->unit, type, value) : value;
}

const Expr *assignment(Parser *parser, Operator op, const Expr *place, const Expr *value)
{
    check_changeable(parser, place);
    if (op != OP_NONE)
        check_operands(parser, op, place, value);
    return expr_assign(parser->unit, op, place,
                       op == OP_NONE ? handed_to(parser, place->type, value) : value);
}

const Expr *increment(Parser *parser, Operator op, const Expr *place, bool is_postfix)
{
    check_changeable(parser, place);
    return expr_step(parser->unit, op, place, is_postfix);
}

static void check_pointer(Parser *parser, const Expr *pointer)
{
    if (pointer->type->kind != TYPE_UNKNOWN &&
        (!type_is_address(pointer->type) || pointer->type->target->kind == TYPE_VOID))
        diag_error(parser->unit, pointer->span, "this is not an array or a pointer to data");
}

const Expr *subscript(Parser *parser, const Expr *base, const Expr *index)
{
    const Expr *element = expr_index(parser->unit, base, index);
    check_pointer(parser, element->base);
    if (!type_is_integer(element->index->type) && element->index->type->kind != TYPE_UNKNOWN)
        diag_error(parser->unit, index->span, "a subscript must be an integer");
    return element;
}

const Expr *dereference(Parser *parser, const Expr *pointer)
{
    check_pointer(parser, pointer);
    return expr_dereference(parser->unit, pointer);
}

const Expr *address(Parser *parser, const Expr *place)
{
    if (!expr_is_place(place))
        diag_error(parser->unit, place->span, "this has no address");
    return expr_address(parser->unit, place);
}

const Expr *member(Parser *parser, const Expr *object, const Name *name)
{
    Unit *unit = parser->unit;
    const Record *record = object->type->record;
    if (record && !record_find(record, name)) {
        Suggestion suggestion = {.written = name->text};
        EACH (candidate, record->members)
            if (candidate.name)
                suggestion_offer(&suggestion, candidate.name->text);
        diag_error(unit, unit->span, "there is no member named '%s'%s", name->text,
                   suggestion_text(unit->arena, &suggestion, ""));
    } else if (!record && object->type->kind != TYPE_UNKNOWN) {
        diag_error(unit, unit->span, "'%s' is not a member of this%s", name->text,
                   object->type->kind == TYPE_POINTER ? " pointer; use '->'" : ": it is no struct");
    }
    return expr_member(unit, object, name);
}

const Expr *cast(Parser *parser, const Type *type, const Expr *operand)
{
    Unit *unit = parser->unit;
    if (type->is_reference)
        return expr_dereference(
            unit, expr_cast(unit, type_pointer(unit, type->target), address(parser, operand)));
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_UNKNOWN)
        diag_error(unit, unit->span, "nothing can be cast to this type");
    return parser->holes && type->kind == TYPE_SCALAR ? expr_converted(unit, type, operand)
                                                      : expr_cast(unit, type, operand);
}

const Expr *size_of(Parser *parser, const Type *type)
{
    int64_t size = type_size(type->is_reference ? type->target : type);
    if (size < 0)
        diag_error(parser->unit, parser->unit->span, "the size of this is not known here");
    return expr_number(parser->unit, (Scalar){SCALAR_U64, {.i = size < 0 ? 1 : size}}, NULL);
}
