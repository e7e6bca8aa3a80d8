/* specifiers.c: the type at the start of a declaration, with structs, unions and enums. */
#include "parse/parser.h"
#include "support/limits.h"
#include "support/numbers.h"

Specifiers *specifiers_new(Parser *parser)
{
    Specifiers specifiers = {.span = parser->unit->span};
    return ARENA_CLONE(parser->unit->arena, &specifiers);
}

Specifiers *specifiers_word(Specifiers *specifiers, Word word)
{
    ++specifiers->words[word];
    return specifiers;
}

Specifiers *specifiers_named(Specifiers *specifiers, const Type *type)
{
    specifiers->named = type;
    return specifiers;
}

Specifiers *specifiers_attribute(Parser *parser, Specifiers *specifiers, Attribute attribute)
{
    Record *record = specifiers->named ? specifiers->named->record : NULL;
    if (record && record == parser->just_closed && attribute.kind == ATTRIBUTE_ALIGNED)
        record->requested_alignment = requested_alignment(parser, &attribute);
    else
        PUSH(parser->unit->arena, specifiers->attributes, attribute);
    return specifiers;
}

unsigned specifiers_qualifiers(const Specifiers *specifiers)
{
    if (!specifiers)
        return 0;
    const int *words = specifiers->words;
    return (words[WORD_CONST] ? QUALIFIER_CONST : 0) |
           (words[WORD_VOLATILE] ? QUALIFIER_VOLATILE : 0) |
           (words[WORD_RESTRICT] ? QUALIFIER_RESTRICT : 0);
}

static const Type *integer_type(const int *words)
{
    bool is_unsigned = words[WORD_UNSIGNED];
    if (words[WORD_CHAR] && !is_unsigned && !words[WORD_SIGNED])
        return &type_char;
    if (words[WORD_LONG] == 1)
        return is_unsigned ? &type_unsigned_long : &type_long;
    return type_scalar((words[WORD_CHAR]    ? SCALAR_I8
                        : words[WORD_SHORT] ? SCALAR_I16
                        : words[WORD_LONG]  ? SCALAR_I64
                                            : SCALAR_I32) +
                       is_unsigned);
}

const Type *specifiers_type(Parser *parser, const Specifiers *specifiers)
{
    const int *words = specifiers->words;
    int signs = words[WORD_SIGNED] + words[WORD_UNSIGNED],
        sizes = words[WORD_CHAR] + words[WORD_SHORT] + (words[WORD_LONG] + 1) / 2;
    bool is_integer = signs || sizes || words[WORD_INT];
    int bases = is_integer + !!specifiers->named + words[WORD_VOID] + words[WORD_BOOL] +
                words[WORD_FLOAT] + words[WORD_DOUBLE];
    if (words[WORD_DOUBLE] && words[WORD_LONG])
        diag_error(parser->unit, specifiers->span, "GPUs have no 'long double'; use 'double'");
    else if (bases > 1 || signs > 1 || sizes > 1 || words[WORD_INT] + words[WORD_CHAR] > 1)
        diag_error(parser->unit, specifiers->span, "these words do not make a type");
    const Type *type = specifiers->named  ? specifiers->named
                       : is_integer       ? integer_type(words)
                       : words[WORD_VOID] ? &type_void
                                          : type_scalar(words[WORD_BOOL]     ? SCALAR_BOOL
                                                        : words[WORD_FLOAT]  ? SCALAR_F32
                                                        : words[WORD_DOUBLE] ? SCALAR_F64
                                                                             : SCALAR_NONE);
    return type_qualified(parser->unit, type, specifiers_qualifiers(specifiers));
}

/* A tag also serves as a type name by itself, unless something else has that name. */
static void bind_tag(Parser *parser, Symbol *tag)
{
    scope_bind(parser, tag_name(parser, tag->name), tag);
    if (!scope_find_innermost(parser, tag->name))
        scope_bind(parser, tag->name, tag);
}

static const Type *new_record(Parser *parser, bool is_union, Name *name)
{
    Record *record = ARENA_NEW(parser->unit->arena, Record);
    const Type *type = type_record(parser->unit, record);
    record->is_union = is_union;
    record->tag = symbol_new(parser->unit, SYMBOL_TAG, name, type);
    if (name)
        bind_tag(parser, record->tag);
    return type;
}

const Type *record_named(Parser *parser, bool is_union, Name *name)
{
    const Symbol *tag = scope_find(parser, tag_name(parser, name));
    parser->just_closed = NULL;
    return tag ? tag->type : new_record(parser, is_union, name);
}

const Type *record_open(Parser *parser, bool is_union, Name *name, AttributeList attributes)
{
    const Symbol *tag = name ? scope_find_innermost(parser, tag_name(parser, name)) : NULL;
    bool is_taken = tag && (!tag->type->record || tag->type->record->is_complete);
    EACH (open, parser->records)
        is_taken |= open->tag == tag;
    if (name && is_taken)
        diag_error(parser->unit, parser->unit->span, "'%s' is already defined", name->text);
    if (parser->records.count == MAX_TYPE_DEPTH)
        diag_fatal(parser->unit, parser->unit->span, "structs nest deeper than the limit of %d",
                   MAX_TYPE_DEPTH);
    const Type *type = tag && !is_taken ? tag->type : new_record(parser, is_union, name);
    type->record->is_union = is_union;
    EACH_REF (attribute, attributes)
        type->record->requested_alignment = requested_alignment(parser, attribute);
    PUSH(parser->unit->arena, parser->records, type->record);
    return type;
}

const Type *record_close(Parser *parser, const Type *type)
{
    --parser->records.count;
    type->record->is_complete = true;
    parser->just_closed = type->record;
    return type;
}

void declare_member(Parser *parser, const Declaration *declaration, const Declarator *declarator,
                    AttributeList attributes, const Expr *bits)
{
    Unit *unit = parser->unit;
    Record *record = LAST(parser->records);
    if (!declarator) {
        if (declaration->base->record && !declaration->base->record->tag->name)
            record_add(unit, record, (Member){.type = declaration->base});
        return;
    }
    const Symbol *symbol =
        symbol_declared(parser, declaration, declarator, attributes, STORAGE_GLOBAL);
    int64_t width = 0;
    if (symbol->function)
        diag_fatal(unit, symbol->span, "C++'s member functions are not supported in OKL");
    if (symbol->alignment || symbol->type->is_reference ||
        (type_size(symbol->type) < 0 && !symbol->type->unknown_length))
        diag_error(unit, symbol->span, "the member '%s' needs a plain type of known size",
                   symbol->name->text);
    else if (!bits ||
             constant_int(parser, bits, "the width of a bit-field", 1,
                          type_is_integer(symbol->type) ? 8 * type_size(symbol->type) : 0, &width))
        record_add(unit, record,
                   (Member){.name = symbol->name, .type = symbol->type, .bits = (int)width});
}

const Type *enum_open(Parser *parser, Name *name)
{
    parser->next_enumerator = 0;
    if (name)
        bind_tag(parser, symbol_new(parser->unit, SYMBOL_TAG, name, TYPE_INT));
    return TYPE_INT;
}

void declare_enumerator(Parser *parser, Name *name, const Expr *value)
{
    Unit *unit = parser->unit;
    if (value)
        constant_int(parser, value, "an enumerator", INT32_MIN, UINT32_MAX,
                     &parser->next_enumerator);
    Symbol *symbol = symbol_new(
        unit, SYMBOL_VARIABLE, name,
        type_qualified(unit,
                       parser->next_enumerator > INT32_MAX ? type_scalar(SCALAR_U32) : TYPE_INT,
                       QUALIFIER_CONST));
    symbol->storage = STORAGE_GLOBAL;
    symbol->value = expr_int(unit, parser->next_enumerator++);
    bind_new(parser, symbol);
}
