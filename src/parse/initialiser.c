/* initialiser.c: puts the items of a brace list in their places. What comes out names no member
 * and leaves out no brace, since the C++ that CUDA compiles has stricter rules than C. */
#include "parse/parser.h"
#include "support/limits.h"

#include <string.h>

Initialiser *initialiser_new(Parser *parser, const Expr *expr)
{
    Initialiser initialiser = {.span = parser->unit->span, .expr = expr};
    return ARENA_CLONE(parser->unit->arena, &initialiser);
}

Initialiser *initialiser_add(Parser *parser, Initialiser *list, Designator designator,
                             Initialiser *item)
{
    if (designator.is_nested)
        diag_error(parser->unit, item->span,
                   "a designator names one level only; use nested braces");
    item->designator = designator;
    PUSH(parser->unit->arena, list->items, item);
    return list;
}

static bool is_aggregate(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static int64_t capacity_of(const Type *type)
{
    if (type->record)
        return type->record->is_union && type->record->members.count ? 1
                                                                     : type->record->members.count;
    return type->length < 0 || type->length > MAX_TOKENS ? MAX_TOKENS : type->length;
}

static const Type *part_type(const Type *type, int64_t position)
{
    return type->record ? type->record->members.items[position].type : type->target;
}

static int64_t designated_position(Parser *parser, const Type *type, const Initialiser *item)
{
    int64_t position = 0;
    if (item->designator.index && !type->record) {
        constant_int(parser, item->designator.index, "this index", 0, capacity_of(type) - 1,
                     &position);
        return position;
    }
    while (type->record && position < capacity_of(type) &&
           type->record->members.items[position].name != item->designator.member)
        ++position;
    if (!type->record || position == capacity_of(type))
        diag_error(parser->unit, item->span,
                   type->record && type->record->is_union
                       ? "only the first member of a union can be initialised"
                       : "this designator names no part of what is initialised");
    return position;
}

static const Expr *fill(Parser *parser, const Type *type, const Initialiser *list, int *next,
                        bool has_braces);

static const Expr *value_for(Parser *parser, const Type *type, const Initialiser *item,
                             bool is_in_braces)
{
    int next = 0;
    if (!item->expr && is_aggregate(type))
        return fill(parser, type, item, &next, true);
    if (!item->expr && item->items.count > 1)
        diag_error(parser->unit, item->span, "there are too many values in these braces");
    if (!item->expr)
        return item->items.count ? value_for(parser, type, item->items.items[0], false)
                                 : expr_int(parser->unit, 0);
    const Expr *value = handed_to(parser, type, item->expr);
    bool is_harmless = value->is_constant && type->kind == TYPE_SCALAR &&
                       scalar_is_float(value->value.kind) == scalar_is_float(type->scalar) &&
                       scalar_fits(value->value, type->scalar);
    bool narrows = is_in_braces && type->kind == TYPE_SCALAR &&
                   type->scalar != value->type->scalar && !is_harmless &&
                   !(expr_is(value, 0) || expr_is(value, 1));
    return narrows ? expr_cast(parser->unit, type, value) : value;
}

static bool fills_whole(const Type *type, const Expr *value)
{
    return !value || !is_aggregate(type) ||
           (type->record ? value->type->record == type->record || value->type->kind == TYPE_UNKNOWN
                         : value->kind == EXPR_STRING && type_size(type->target) == 1);
}

static const Expr *fill(Parser *parser, const Type *type, const Initialiser *list, int *next,
                        bool has_braces)
{
    Unit *unit = parser->unit;
    ExprList values = {0};
    for (int64_t position = 0, first = *next; *next < list->items.count; ++position) {
        const Initialiser *item = list->items.items[*next];
        bool is_designated = item->designator.member || item->designator.index;
        if (!has_braces && (position == capacity_of(type) || (is_designated && *next > first)))
            break;
        if (has_braces && is_designated)
            position = designated_position(parser, type, item);
        if (position >= capacity_of(type)) {
            if (!is_designated)
                diag_error(unit, item->span, "there are too many values in these braces");
            break;
        }
        const Type *part = part_type(type, position);
        while (!values.items || values.count <= position)
            PUSH(unit->arena, values,
                 expr_list(unit, part_type(type, values.count), (ExprList){0}, false));
        bool is_whole = fills_whole(part, item->expr);
        values.items[position] =
            is_whole ? value_for(parser, part, item, true) : fill(parser, part, list, next, false);
        *next += is_whole;
    }
    return expr_list(unit, type, values, false);
}

const Expr *initial_value(Parser *parser, const Type **type, const Initialiser *initialiser)
{
    const Type *wanted = *type;
    const Expr *value = value_for(parser, wanted, initialiser, false);
    if (wanted->kind != TYPE_ARRAY)
        return value;
    if (value->kind != EXPR_LIST && value->kind != EXPR_STRING)
        diag_error(parser->unit, value->span, "an array's initial value is a list in braces");
    if (wanted->length < 0 && !wanted->unknown_length) {
        int64_t length =
            value->kind == EXPR_STRING ? (int64_t)strlen(value->spelling) - 1 : value->count;
        Type *sized = (Type *)type_array(parser->unit, wanted->target, length ? length : 1);
        sized->dims = wanted->dims;
        *type = sized;
    }
    return value;
}

const Expr *compound_literal(Parser *parser, const Type *type, const Initialiser *initialiser)
{
    const Expr *value = initial_value(parser, &type, initialiser);
    if (type->kind == TYPE_ARRAY)
        diag_error(parser->unit, initialiser->span,
                   "an array literal is not supported; declare the array as a variable");
    return value->kind == EXPR_LIST ? expr_list(parser->unit, type, expr_operands(value), true)
                                    : expr_cast(parser->unit, type, value);
}
