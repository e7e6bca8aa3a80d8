/* attribute.c: reading attributes, and what those on declarations mean. */
#include "parse/parser.h"
#include "support/numbers.h"

#include <string.h>

/* In the order of AttributeKind. Those with a blank cannot be written after an @. */
static const char *const names[] = {
    "kernel",         "shared",        "exclusive",      "restrict",    "dim",
    "dimOrder",       "globalPtr",     "implicitArg",    "global",      "multiple_of",
    "max_contiguous", "max_constancy", "aligned ",       "outer",       "inner",
    "tile",           "nobarrier",     "max_inner_dims", "simd_length", "reduce",
    "scan",           "unroll ",       "barrier",        "atomic",
};

bool starts_attribute(Token token)
{
    if (token.kind == TOKEN_NAME)
        return token.name->length > 6 && strchr("_a", token.name->text[0]) &&
               is_one_of(token.name->text, "__attribute__ __align__ alignas _Alignas");
    return token.kind == TOKEN_UNROLL || token_is(token, "@");
}

ArgumentList read_arguments(Parser *parser, TokenList tokens, int *next)
{
    ArgumentList arguments = {0};
    if (*next >= tokens.count || !token_is(tokens.items[*next], "("))
        return arguments;
    Span open = tokens.items[*next].span;
    for (int depth = 0, first = *next + 1;; ++*next) {
        if (*next == tokens.count)
            diag_fatal(parser->unit, open, "this parenthesis is never closed");
        Token token = tokens.items[*next];
        depth += is_one_of(token.name->text, "( [ {") - is_one_of(token.name->text, ") ] }");
        if (depth > 1 || (depth == 1 && !token_is(token, ",")))
            continue;
        if (depth || *next > first || arguments.count)
            PUSH(parser->unit->arena, arguments,
                 (TokenList){tokens.items + first, *next - first, *next - first});
        first = *next + 1;
        if (!depth)
            break;
    }
    ++*next;
    return arguments;
}

static Attribute read_unroll(Parser *parser, TokenList tokens, int *next, Attribute attribute)
{
    int first = *next;
    while (*next < tokens.count && tokens.items[*next].kind != TOKEN_PRAGMA_END)
        ++*next;
    if (*next > first)
        PUSH(parser->unit->arena, attribute.arguments,
             (TokenList){tokens.items + first, *next - first, *next - first});
    *next += *next < tokens.count;
    attribute.kind = ATTRIBUTE_UNROLL;
    return attribute;
}

/* Of GNU's attributes only those that move data can change a result. */
static Attribute read_gnu_attribute(Parser *parser, ArgumentList outer, Attribute attribute)
{
    int at = 0;
    ArgumentList list = outer.count ? read_arguments(parser, outer.items[0], &at) : outer;
    EACH (item, list) {
        const char *name = item.count ? item.items[0].name->text : "";
        if (is_one_of(name, "packed __packed__ vector_size"))
            diag_error(parser->unit, attribute.span, "the attribute '%s' is not supported", name);
        if (!is_one_of(name, "aligned __aligned__"))
            continue;
        at = 1;
        attribute.kind = ATTRIBUTE_ALIGNED;
        attribute.arguments = read_arguments(parser, item, &at);
    }
    return attribute;
}

Attribute read_attribute(Parser *parser, TokenList tokens, int *next)
{
    Token first = tokens.items[(*next)++];
    Attribute attribute = {.kind = ATTRIBUTE_UNKNOWN, .name = first.name->text, .span = first.span};
    if (first.kind == TOKEN_UNROLL)
        return read_unroll(parser, tokens, next, attribute);
    if (token_is(first, "__attribute__"))
        return read_gnu_attribute(parser, read_arguments(parser, tokens, next), attribute);
    if (first.kind == TOKEN_NAME)
        return (Attribute){ATTRIBUTE_ALIGNED, attribute.name, first.span,
                           read_arguments(parser, tokens, next)};

    attribute.name = *next < tokens.count && tokens.items[*next].kind == TOKEN_NAME
                         ? tokens.items[(*next)++].name->text
                         : "";
    for (int kind = 0; kind < COUNT_OF(names); ++kind)
        if (strcmp(attribute.name, names[kind]) == 0)
            attribute.kind = kind;
    if (attribute.kind == ATTRIBUTE_UNKNOWN) {
        Suggestion suggestion = {.written = attribute.name};
        for (int kind = 0; kind < COUNT_OF(names); ++kind)
            if (!strchr(names[kind], ' '))
                suggestion_offer(&suggestion, names[kind]);
        diag_error(parser->unit, first.span, "unknown attribute '@%s'%s", attribute.name,
                   suggestion_text(parser->unit->arena, &suggestion, "@"));
    }
    /* In `@atomic (*p)++` the parenthesis belongs to the statement. */
    bool has_empty_list = *next + 1 < tokens.count && token_is(tokens.items[*next + 1], ")");
    if (attribute.kind != ATTRIBUTE_ATOMIC || has_empty_list)
        attribute.arguments = read_arguments(parser, tokens, next);
    return attribute;
}

AttributeList attributes_with(Parser *parser, AttributeList list, Attribute attribute)
{
    PUSH(parser->unit->arena, list, attribute);
    return list;
}

bool has_arguments(Parser *parser, const Attribute *attribute, int least, int most)
{
    if (attribute->arguments.count >= least && attribute->arguments.count <= most)
        return true;
    if (least == most)
        diag_error(parser->unit, attribute->span, "@%s takes %d argument%s", attribute->name, most,
                   most == 1 ? "" : "s");
    else
        diag_error(parser->unit, attribute->span, "@%s takes from %d to %d arguments",
                   attribute->name, least, most);
    return false;
}

static int power_of_two(Parser *parser, const Attribute *attribute, int position)
{
    int64_t value = 0;
    const Expr *expr =
        parse_argument(parser, attribute->arguments.items[position], attribute->span);
    if (expr_is_int(expr, &value) && is_power_of_two(value) && value <= 1 << 30)
        return (int)value;
    diag_error(parser->unit, attribute->span, "the value of %s%s must be a constant power of two",
               attribute->kind == ATTRIBUTE_ALIGNED ? "" : "@", attribute->name);
    return 1;
}

int requested_alignment(Parser *parser, const Attribute *attribute)
{
    return attribute->kind == ATTRIBUTE_ALIGNED && has_arguments(parser, attribute, 1, 1)
               ? power_of_two(parser, attribute, 0)
               : 0;
}

static void apply_hint(Parser *parser, const Attribute *attribute, Symbol *symbol)
{
    if (!has_arguments(parser, attribute, 1, DIMENSIONS))
        return;
    if (!type_is_integer(symbol->type) && symbol->type->kind != TYPE_POINTER)
        diag_error(parser->unit, attribute->span,
                   "@%s is about an integer or a pointer, and '%s' is neither", attribute->name,
                   symbol->name->text);
    Hints *hints = symbol->hints ? ARENA_CLONE(parser->unit->arena, symbol->hints)
                                 : ARENA_NEW(parser->unit->arena, Hints);
    int *values = attribute->kind == ATTRIBUTE_MULTIPLE_OF      ? hints->multiple_of
                  : attribute->kind == ATTRIBUTE_MAX_CONTIGUOUS ? hints->contiguous
                                                                : hints->constancy;
    for (int dim = 0; dim < attribute->arguments.count; ++dim)
        values[dim] = power_of_two(parser, attribute, dim);
    symbol->hints = hints;
}

static void apply_dims(Parser *parser, const Attribute *attribute, Symbol *symbol)
{
    enum { MOST_DIMS = 32 };
    Arena *arena = parser->unit->arena;
    if (!has_arguments(parser, attribute, 1, MOST_DIMS))
        return;
    Dims *dims =
        symbol->type->dims ? ARENA_CLONE(arena, symbol->type->dims) : ARENA_NEW(arena, Dims);
    int count = attribute->arguments.count;
    if (attribute->kind == ATTRIBUTE_DIM) {
        dims->sizes = attribute->arguments;
    } else {
        dims->order = (__typeof__(dims->order)){0};
        uint64_t seen = 0;
        EACH (argument, attribute->arguments) {
            int64_t position;
            if (constant_int(parser, parse_argument(parser, argument, attribute->span),
                             "each argument of @dimOrder", 0, count - 1, &position) &&
                (seen >> position & 1))
                diag_error(parser->unit, attribute->span, "@dimOrder names index %d twice",
                           (int)position);
            seen |= (uint64_t)1 << position;
            PUSH(arena, dims->order, (int)position);
        }
    }
    Type *type = ARENA_CLONE(arena, symbol->type);
    type->dims = dims;
    symbol->type = type;
}

static void apply_storage(Parser *parser, const Attribute *attribute, Symbol *symbol)
{
    /* On a helper's parameter it only tells where the argument lies. */
    if (symbol->storage == STORAGE_PARAMETER)
        return;
    if (symbol->kind != SYMBOL_VARIABLE || symbol->storage != STORAGE_LOCAL)
        diag_error(parser->unit, attribute->span,
                   "@%s belongs on a variable declared inside an @outer loop", attribute->name);
    else
        symbol->storage = attribute->kind == ATTRIBUTE_SHARED ? STORAGE_SHARED : STORAGE_EXCLUSIVE;
}

void apply_attribute(Parser *parser, const Attribute *attribute, Symbol *symbol)
{
    Unit *unit = parser->unit;
    switch (attribute->kind) {
    case ATTRIBUTE_KERNEL:
        if (symbol->function)
            symbol->function->is_kernel = true;
        else
            diag_error(unit, attribute->span, "@kernel belongs on a function");
        break;
    case ATTRIBUTE_SHARED:
    case ATTRIBUTE_EXCLUSIVE:
        apply_storage(parser, attribute, symbol);
        break;
    case ATTRIBUTE_RESTRICT:
        if (symbol->storage != STORAGE_PARAMETER)
            break;
        if (symbol->type->kind == TYPE_POINTER)
            symbol->type = type_qualified(unit, symbol->type, QUALIFIER_RESTRICT);
        else
            diag_error(unit, attribute->span, "@restrict belongs on a pointer, and '%s' is not one",
                       symbol->name->text);
        break;
    case ATTRIBUTE_DIM:
    case ATTRIBUTE_DIM_ORDER:
        apply_dims(parser, attribute, symbol);
        break;
    case ATTRIBUTE_MULTIPLE_OF:
    case ATTRIBUTE_MAX_CONTIGUOUS:
    case ATTRIBUTE_MAX_CONSTANCY:
        apply_hint(parser, attribute, symbol);
        break;
    case ATTRIBUTE_ALIGNED:
        symbol->alignment = requested_alignment(parser, attribute);
        break;
    default:
        break; /* The others name an address space, and CUDA has only one. */
    }
}
