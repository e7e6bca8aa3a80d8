/* declaration.c: variables, typedefs, parameters and functions. */
#include "parse/parser.h"
#include "support/limits.h"
#include "tree/jumps.h"
#include "tree/walk.h"

const Declarator *declarator_new(Parser *parser, Declarator model)
{
    model.span = parser->unit->span;
    return ARENA_CLONE(parser->unit->arena, &model);
}

/* A type may be printed where the constants that its length names are not declared. */
static const Expr *constant_as_number(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_NAME && expr->is_constant
               ? expr_number(rewriter->unit, expr->value, NULL)
               : NULL;
}

static const Type *array_type(Parser *parser, const Type *element, const Declarator *declarator,
                              bool may_vary)
{
    Unit *unit = parser->unit;
    const Expr *length = declarator->length;
    int64_t count = -1;
    if (element->kind == TYPE_VOID || element->kind == TYPE_FUNCTION || element->is_reference ||
        (element->kind == TYPE_ARRAY && element->length < 0 && !element->unknown_length))
        diag_error(unit, declarator->span, "an array's elements need a type of known size");
    if (length && (length->holds & HAS_EXTERNAL)) {
        Type *type = (Type *)type_array(unit, element, -1);
        type->unknown_length = rewrite_expr(&(Rewriter){unit, constant_as_number, NULL, 0}, length);
        return type;
    }
    if (length && length->is_constant) {
        constant_int(parser, length, "the size of an array", 1, MAX_OBJECT_BYTES, &count);
    } else if (length && !may_vary) {
        diag_error(unit, length->span, "an array needs a constant size");
        EACH_SUBEXPR (part, unit, length)
            if (part->kind == EXPR_NAME && !part->is_constant)
                diag_note(unit, part->symbol->span,
                          "'%s' is known only at run time; define it with -D instead",
                          part->symbol->name->text);
        count = 1;
    }
    return type_array(unit, element, count);
}

static const Type *derived_type(Parser *parser, const Type *type, const Declarator *declarator,
                                bool is_parameter)
{
    Unit *unit = parser->unit;
    bool is_last = !declarator->inner || declarator->inner->kind == DECLARATOR_NAME;
    switch (declarator->kind) {
    case DECLARATOR_NAME:
        break;
    case DECLARATOR_POINTER:
    case DECLARATOR_REFERENCE: {
        if (type->kind == TYPE_FUNCTION)
            diag_error(unit, declarator->span, "pointers to functions are not supported");
        Type *pointer = (Type *)type_pointer(unit, type);
        pointer->is_reference = declarator->kind == DECLARATOR_REFERENCE;
        pointer->qualifiers = specifiers_qualifiers(declarator->qualifiers) |
                              (pointer->is_reference ? QUALIFIER_CONST : 0);
        return pointer;
    }
    case DECLARATOR_ARRAY:
        return array_type(parser, type, declarator, is_parameter && is_last);
    case DECLARATOR_FUNCTION:
        if (!is_last && declarator->inner->kind != DECLARATOR_POINTER)
            diag_error(unit, declarator->span, "a function cannot return this");
        return type_function(unit, type);
    }
    return type;
}

const Type *type_name(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    const Type *type = specifiers_type(parser, specifiers);
    for (; declarator; declarator = declarator->inner)
        type = derived_type(parser, type, declarator, false);
    return type;
}

Symbol *symbol_declared(Parser *parser, const Declaration *declaration,
                        const Declarator *declarator, AttributeList attributes, Storage storage)
{
    Unit *unit = parser->unit;
    Symbol *symbol = symbol_new(unit, SYMBOL_VARIABLE, intern(unit, "unnamed"), declaration->base);
    SymbolList parameters = {0};
    symbol->storage = storage;
    EACH (attribute, declaration->specifiers->attributes)
        PUSH(unit->arena, attributes, attribute);
    for (; declarator; declarator = declarator->inner) {
        symbol->type = derived_type(parser, symbol->type, declarator, storage == STORAGE_PARAMETER);
        symbol->span = declarator->span;
        if (declarator->name)
            symbol->name = declarator->name;
        if (declarator->kind == DECLARATOR_FUNCTION)
            parameters = declarator->parameters;
        if (declarator->qualifiers)
            EACH (attribute, declarator->qualifiers->attributes)
                PUSH(unit->arena, attributes, attribute);
    }
    if (storage == STORAGE_PARAMETER && symbol->type->kind == TYPE_ARRAY)
        symbol->type = type_of_value(unit, symbol->type);
    if (declaration->specifiers->words[WORD_TYPEDEF]) {
        symbol->kind = SYMBOL_TYPEDEF;
    } else if (symbol->type->kind == TYPE_FUNCTION) {
        symbol->kind = SYMBOL_FUNCTION;
        symbol->function = ARENA_NEW(unit->arena, Function);
        symbol->function->parameters = parameters;
    }
    EACH_REF (attribute, attributes)
        apply_attribute(parser, attribute, symbol);
    return symbol;
}

Declaration *declaration_open(Parser *parser, const Specifiers *specifiers)
{
    Declaration declaration = {.specifiers = specifiers,
                               .base = specifiers_type(parser, specifiers)};
    parser->just_closed = NULL;
    return ARENA_CLONE(parser->unit->arena, &declaration);
}

void bind_new(Parser *parser, Symbol *symbol)
{
    const Symbol *earlier = scope_find_innermost(parser, symbol->name);
    bool is_repeated_typedef = earlier && earlier->kind == SYMBOL_TYPEDEF &&
                               symbol->kind == SYMBOL_TYPEDEF &&
                               type_matches(earlier->type, symbol->type);
    if (earlier && earlier->kind != SYMBOL_TAG && !is_repeated_typedef) {
        diag_error(parser->unit, symbol->span, "'%s' is already declared in this scope",
                   symbol->name->text);
        diag_note(parser->unit, earlier->span, "it was declared here");
    }
    scope_bind(parser, symbol->name, symbol);
}

static bool same_signature(const Symbol *a, const Symbol *b)
{
    bool matches = type_matches(a->type, b->type) &&
                   a->function->parameters.count == b->function->parameters.count;
    EACH (parameter, a->function->parameters)
        matches = matches &&
                  type_matches(parameter->type, b->function->parameters.items[parameter_at]->type);
    return matches;
}

static Symbol *declare_function(Parser *parser, Symbol *symbol)
{
    Symbol *earlier = scope_find(parser, symbol->name);
    if (symbol->type->target->is_reference || symbol->type->target->kind == TYPE_UNKNOWN)
        diag_error(parser->unit, symbol->span,
                   "'%s' must return a plain type, not a reference or 'auto'", symbol->name->text);
    if (!earlier || !earlier->function ||
        (!parser->depth && earlier != scope_find_innermost(parser, symbol->name))) {
        bind_new(parser, symbol);
        return symbol;
    }
    if (!same_signature(earlier, symbol)) {
        diag_error(
            parser->unit, symbol->span,
            "'%s' is declared again with other types; C++'s overloading is not supported in OKL",
            symbol->name->text);
        diag_note(parser->unit, earlier->span, "it was declared here");
        return symbol;
    }
    earlier->function->is_kernel |= symbol->function->is_kernel;
    return earlier;
}

/* Uses of the typedef have a type that prints by its name. */
static void declare_typedef(Parser *parser, Symbol *symbol)
{
    Unit *unit = parser->unit;
    Symbol *named = symbol_copy(unit, symbol);
    Type *type = ARENA_CLONE(unit->arena, symbol->type);
    Record *record = type->record;
    /* A chain of typedefs would make the printer recurse as far as it is long. */
    Type *spelled_out = ARENA_CLONE(unit->arena, symbol->type);
    spelled_out->alias = NULL;
    symbol->type = spelled_out;
    if (record && !record->tag->name)
        record->tag->name = symbol->name;
    else if (!record || record->tag->name != symbol->name)
        type->alias = symbol;
    named->type = type;
    if (type->kind == TYPE_FUNCTION)
        diag_error(unit, symbol->span, "typedefs of functions are not supported");
    bind_new(parser, named);
}

Declaration *declare(Parser *parser, Declaration *declaration, const Declarator *declarator,
                     AttributeList attributes)
{
    const int *words = declaration->specifiers->words;
    bool is_global = !parser->depth || words[WORD_STATIC] || words[WORD_CONSTANT_MEMORY];
    Symbol *symbol = symbol_declared(parser, declaration, declarator, attributes,
                                     is_global ? STORAGE_GLOBAL : STORAGE_LOCAL);
    declaration->prototype = declaration->latest = symbol;
    if (words[WORD_CONSTANT_MEMORY])
        symbol->type = type_qualified(parser->unit, symbol->type, QUALIFIER_CONST);
    if (symbol->function)
        declaration->latest = declare_function(parser, symbol);
    else if (symbol->kind == SYMBOL_TYPEDEF)
        declare_typedef(parser, symbol);
    else
        bind_new(parser, symbol);
    return declaration;
}

static const Type *deduced_type(Unit *unit, const Type *pattern, const Type *value)
{
    if (pattern->is_reference) {
        Type *reference = ARENA_CLONE(unit->arena, pattern);
        reference->target = type_qualified(unit, value, pattern->target->qualifiers);
        return reference;
    }
    value = type_of_value(unit, value);
    if (pattern->kind == TYPE_POINTER && value->kind == TYPE_POINTER)
        value =
            type_pointer(unit, type_qualified(unit, value->target, pattern->target->qualifiers));
    return type_qualified(unit, value, pattern->qualifiers);
}

static void check_variable(Parser *parser, const Symbol *symbol, const Expr *value)
{
    Unit *unit = parser->unit;
    const Type *type = symbol->type, *element = type_element(type);
    const char *name = symbol->name->text;
    if (!value && (type->is_reference || element->kind == TYPE_UNKNOWN))
        diag_error(unit, symbol->span, "'%s' needs an initial value", name);
    else if (element->kind == TYPE_VOID || (element->record && !element->record->is_complete) ||
             (type->kind == TYPE_ARRAY && type->length < 0 && !type->unknown_length))
        diag_error(unit, symbol->span, "'%s' needs a type of known size", name);
    else if (symbol->storage == STORAGE_GLOBAL && value) {
        EACH_SUBEXPR (part, unit, value) {
            bool is_variable = part->kind == EXPR_NAME && !part->is_constant &&
                               part->symbol->kind == SYMBOL_VARIABLE;
            if ((is_variable &&
                 (part->symbol->storage != STORAGE_GLOBAL || part->symbol == symbol ||
                  ((part->holds & HAS_LOAD) && !part->symbol->is_address_taken))) ||
                (part->holds & (HAS_CALL | HAS_WRITE))) {
                diag_error(unit, part->span, "the initial value of '%s' must be a constant", name);
                break;
            }
        }
    }
}

Declaration *initialise(Parser *parser, Declaration *declaration, const Initialiser *initialiser)
{
    Unit *unit = parser->unit;
    Symbol *symbol = declaration->latest;
    if (symbol->kind != SYMBOL_VARIABLE) {
        if (initialiser)
            diag_error(unit, initialiser->span, "only a variable can have an initial value");
        return declaration;
    }
    const Type *innermost =
        symbol->type->kind == TYPE_POINTER ? symbol->type->target : symbol->type;
    if (initialiser && initialiser->expr && innermost->kind == TYPE_UNKNOWN)
        symbol->type = deduced_type(unit, symbol->type, initialiser->expr->type);
    const Expr *value = initialiser ? initial_value(parser, &symbol->type, initialiser) : NULL;
    check_variable(parser, symbol, value);
    if (symbol->storage == STORAGE_GLOBAL ||
        (value && value->is_constant && symbol->type->qualifiers == QUALIFIER_CONST))
        symbol->value = value;
    if (symbol->storage != STORAGE_GLOBAL)
        stmt_append(
            unit, &declaration->statements,
            STMT(unit, STMT_DECLARATION, .span = symbol->span, .symbol = symbol, .expr = value));
    return declaration;
}

SymbolList declare_parameter(Parser *parser, SymbolList parameters, const Specifiers *specifiers,
                             const Declarator *declarator, AttributeList attributes)
{
    Unit *unit = parser->unit;
    Symbol *symbol = symbol_declared(parser, declaration_open(parser, specifiers), declarator,
                                     attributes, STORAGE_PARAMETER);
    if (symbol->type->kind == TYPE_VOID && !declarator && !parameters.count)
        return parameters;
    if (symbol->kind != SYMBOL_VARIABLE || symbol->type->kind == TYPE_VOID ||
        symbol->type->kind == TYPE_UNKNOWN) {
        diag_error(unit, symbol->span, "a parameter must be a number, a pointer or a struct");
        symbol = symbol_local(unit, TYPE_INT, "unnamed");
    }
    if (symbol->name != intern(unit, "unnamed"))
        bind_new(parser, symbol);
    PUSH(unit->arena, parameters, symbol);
    return parameters;
}

void function_open(Parser *parser, Declaration *declaration)
{
    Unit *unit = parser->unit;
    Symbol *symbol = declaration->latest;
    if (!symbol->function)
        diag_fatal(unit, symbol->span, "expected ';' or '=' after '%s'", symbol->name->text);
    if (symbol->function->body) {
        diag_error(unit, declaration->prototype->span, "'%s' is already defined",
                   symbol->name->text);
        diag_note(unit, symbol->span, "it was defined here");
    }
    symbol->function->parameters = declaration->prototype->function->parameters;
    symbol->span = declaration->prototype->span;
    parser->function = symbol;
    parser->labels = (SymbolList){0};
    parser->label_by_name = parser->placed_labels = (Map){0};
    scope_open(parser);
    EACH (parameter, symbol->function->parameters)
        scope_bind(parser, parameter->name, parameter);
}

void function_close(Parser *parser, StmtList body)
{
    Unit *unit = parser->unit;
    Symbol *symbol = parser->function;
    /* Recovery from a syntax error can leave scopes open. */
    while (parser->depth)
        scope_close(parser);
    parser->records.count = 0;
    symbol->function->body = stmt_block(unit, body);
    for (StmtKind kind = STMT_BREAK; kind <= STMT_CONTINUE && !unit->errors; ++kind) {
        const Stmt *stray = find_escape(symbol->function->body, kind);
        if (stray)
            diag_error(unit, stray->span, "there is no loop around this statement");
    }
    EACH (label, parser->labels)
        if (!map_get(&parser->placed_labels, label))
            diag_error(unit, label->span, "there is no label '%s' in this function",
                       label->name->text);
    PUSH(unit->arena, parser->program.functions, symbol);
    if (symbol->function->is_kernel)
        PUSH(unit->arena, parser->program.kernels, symbol);
    parser->function = NULL;
}
