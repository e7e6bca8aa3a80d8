/* call.c: calls, and the @dim accesses that look like them. */
#include "parse/parser.h"
#include "support/limits.h"
#include "tree/builtin.h"
#include "tree/walk.h"

/* Sizes mean what their names mean where the array is used. */
static const Expr *dim_access(Parser *parser, const Expr *array, ExprList indices)
{
    Unit *unit = parser->unit;
    const Dims *dims = array->type->dims;
    int count = dims->sizes.count;
    if (indices.count != count || (dims->order.count && dims->order.count != count)) {
        diag_error(unit, unit->span, "this has %d dimensions in its @dim, but %d %s", count,
                   indices.count != count ? indices.count : dims->order.count,
                   indices.count != count ? "indices here" : "in its @dimOrder");
        return expr_index(unit, array, expr_int(unit, 0));
    }
    if (++parser->dim_depth > 2)
        diag_fatal(unit, unit->span, "the sizes in this @dim lead back to another @dim access");
    const Expr *offset = NULL;
    for (int rank = count; rank--;) {
        int position = dims->order.count ? dims->order.items[rank] : rank;
        const Expr *slower =
            offset
                ? operation(parser, OP_MUL,
                            parse_argument(parser, dims->sizes.items[position], unit->span), offset)
                : NULL;
        offset = slower ? operation(parser, OP_ADD, indices.items[position], slower)
                        : indices.items[position];
    }
    --parser->dim_depth;
    return subscript(parser, array, offset);
}

const Expr *call_value(Parser *parser, const Expr *callee, ExprList arguments)
{
    if (callee->type->dims)
        return dim_access(parser, callee, arguments);
    diag_error(parser->unit, callee->span,
               callee->kind == EXPR_MEMBER ? "C++'s member functions are not supported in OKL"
                                           : "this is not a function, and has no @dim");
    return expr_int(parser->unit, 0);
}

/* A function that only returns an integer formula of constants gives a constant, as a constexpr one
 * must. Calls within the formula are not followed, which bounds the work. */
static const Expr *constant_result(Unit *unit, const Symbol *callee, ExprList arguments)
{
    const Stmt *body = callee->function->body ? stmt_unwrapped(callee->function->body) : NULL;
    if (!body || body->kind != STMT_RETURN || !body->expr ||
        !type_is_integer(callee->type->target) || (body->holds & (HAS_LOAD | HAS_WRITE | HAS_CALL)))
        return NULL;
    Map values = {0};
    EACH (parameter, callee->function->parameters) {
        const Expr *argument = arguments.items[parameter_at];
        if (!argument->is_constant || parameter->type->kind != TYPE_SCALAR ||
            parameter->is_address_taken)
            return NULL;
        map_put(unit->arena, &values, parameter,
                expr_number(unit, scalar_convert(argument->value, parameter->type->scalar), NULL));
    }
    const Expr *result = substitute_expr(unit, body->expr, &values);
    return result->is_constant
               ? expr_number(unit, scalar_convert(result->value, callee->type->target->scalar),
                             NULL)
               : NULL;
}

static const Expr *call_function(Parser *parser, Symbol *callee, ExprList arguments)
{
    Unit *unit = parser->unit;
    SymbolList parameters = callee->function->parameters;
    if (callee->function->is_kernel)
        diag_error(unit, unit->span,
                   "the @kernel '%s' cannot be called; move what is shared into a plain function",
                   callee->name->text);
    if (arguments.count != parameters.count) {
        diag_error(unit, unit->span, "'%s' takes %d argument%s, not %d", callee->name->text,
                   parameters.count, parameters.count == 1 ? "" : "s", arguments.count);
        diag_note(unit, callee->span, "it is declared here");
    } else {
        EACH_REF (argument, arguments)
            *argument = handed_to(parser, parameters.items[argument_at]->type, *argument);
        const Expr *constant = constant_result(unit, callee, arguments);
        if (constant)
            return constant;
    }
    return expr_call(unit, callee, arguments);
}

/* C would convert an integer to double; CUDA's overloads find the call ambiguous. */
static void widen_math_arguments(Unit *unit, ExprList arguments)
{
    ScalarKind widest = SCALAR_NONE;
    EACH (argument, arguments) {
        ScalarKind kind = argument->type->scalar;
        if (kind == SCALAR_NONE)
            return;
        if (scalar_is_float(kind) && widest != SCALAR_F64)
            widest = kind == SCALAR_F64 ? kind : SCALAR_F32;
    }
    EACH_REF (argument, arguments)
        *argument = expr_converted(unit, type_scalar(widest == SCALAR_NONE ? SCALAR_F64 : widest),
                                   *argument);
}

const Expr *call_name(Parser *parser, Name *name, ExprList arguments)
{
    Unit *unit = parser->unit;
    Symbol *callee = parser->holes ? NULL : scope_find(parser, name);
    if (callee && callee->function)
        return call_function(parser, callee, arguments);
    if (callee && !callee->builtin)
        return call_value(parser, name_value(parser, name), arguments);
    callee = callee ? callee : builtin_find(unit, name);
    if (callee && !builtin_is_function(callee))
        return call_value(parser, expr_name(unit, callee), arguments);
    if (callee && callee->builtin->result == RESULT_FLOATING)
        widen_math_arguments(unit, arguments);
    if (!callee && !name->external)
        name->external = symbol_new(unit, SYMBOL_EXTERNAL, name, &type_unknown);
    return tidied(parser, expr_call(unit, callee ? callee : name->external, arguments));
}
