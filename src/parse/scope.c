/* scope.c: what each name means here. Members of a namespace are bound under their full names. */
#include "parse/parser.h"
#include "support/limits.h"
#include "tree/builtin.h"

#include <string.h>

void scope_open(Parser *parser)
{
    ++parser->depth;
}

void scope_close(Parser *parser)
{
    --parser->depth;
    for (; parser->bindings && parser->bindings->depth > parser->depth;
         parser->bindings = parser->bindings->earlier)
        parser->bindings->name->binding = parser->bindings->hidden;
}

static const char *current_prefix(const Parser *parser)
{
    return parser->namespaces.count ? LAST(parser->namespaces) : "";
}

void namespace_open(Parser *parser, const Name *name)
{
    if (parser->namespaces.count == MAX_TYPE_DEPTH)
        diag_fatal(parser->unit, parser->unit->span, "namespaces nest deeper than the limit of %d",
                   MAX_TYPE_DEPTH);
    PUSH(parser->unit->arena, parser->namespaces,
         name ? arena_printf(parser->unit->arena, "%s%s::", current_prefix(parser), name->text)
              : current_prefix(parser));
}

void namespace_close(Parser *parser)
{
    --parser->namespaces.count;
}

static Name *prefixed(Parser *parser, const char *prefix, Name *name)
{
    return *prefix
               ? intern(parser->unit, arena_printf(parser->unit->arena, "%s%s", prefix, name->text))
               : name;
}

static Name *bound_name(Parser *parser, Name *name)
{
    return parser->depth ? name : prefixed(parser, current_prefix(parser), name);
}

void scope_bind(Parser *parser, Name *name, Symbol *symbol)
{
    name = bound_name(parser, name);
    Binding binding = {name, symbol, parser->depth, name->binding, parser->bindings};
    name->binding = parser->bindings = ARENA_CLONE(parser->unit->arena, &binding);
}

Symbol *scope_find_innermost(Parser *parser, Name *name)
{
    const Binding *binding = bound_name(parser, name)->binding;
    return binding && binding->depth == parser->depth ? binding->symbol : NULL;
}

Symbol *scope_find(Parser *parser, Name *name)
{
    if (name->text[0] == ':') {
        const Binding *binding = intern(parser->unit, name->text + 2)->binding;
        while (binding && binding->depth)
            binding = binding->hidden;
        return binding ? binding->symbol
                       : builtin_find(parser->unit, intern(parser->unit, name->text + 2));
    }
    const Binding *binding = name->binding;
    for (int i = parser->namespaces.count; i-- && !(binding && binding->depth);) {
        const Binding *member = prefixed(parser, parser->namespaces.items[i], name)->binding;
        if (member)
            return member->symbol;
    }
    return binding ? binding->symbol : NULL;
}

Name *tag_name(Parser *parser, const Name *name)
{
    return intern(parser->unit, arena_printf(parser->unit->arena, "%s tag", name->text));
}

const Type *scope_find_type(Parser *parser, Name *name)
{
    const Symbol *symbol = scope_find(parser, name);
    if (symbol)
        return symbol->kind == SYMBOL_TYPEDEF || symbol->kind == SYMBOL_TAG ? symbol->type : NULL;
    return name->external ? NULL : builtin_type(parser->unit, name);
}

const char *scope_suggest(Parser *parser, const Name *name)
{
    enum { MOST_CANDIDATES = 2000 };
    Suggestion suggestion = {.written = name->text};
    int offered = 0;
    for (const Binding *binding = parser->bindings; binding && offered < MOST_CANDIDATES;
         binding = binding->earlier, ++offered)
        suggestion_offer(&suggestion, binding->name->text);
    static const char *const types[] = {"float", "double", "unsigned", "const", "short", "return"};
    for (int i = 0; i < COUNT_OF(types); ++i)
        suggestion_offer(&suggestion, types[i]);
    builtin_suggest(parser->unit, &suggestion);
    return suggestion_text(parser->unit->arena, &suggestion, "");
}

Symbol *label_named(Parser *parser, Name *name)
{
    Symbol *label = map_get(&parser->label_by_name, name);
    if (!label) {
        label = symbol_new(parser->unit, SYMBOL_LABEL, name, &type_void);
        map_put(parser->unit->arena, &parser->label_by_name, name, label);
        PUSH(parser->unit->arena, parser->labels, label);
    }
    return label;
}
