#include "tree/symbol.h"

Symbol *symbol_new(Unit *unit, SymbolKind kind, Name *name, const Type *type)
{
    Symbol symbol = {.kind = kind, .name = name, .type = type, .span = unit->span};
    return symbol_copy(unit, &symbol);
}

Symbol *symbol_local(Unit *unit, const Type *type, const char *format, ...)
{
    Text name = {.arena = unit->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&name, format, arguments);
    va_end(arguments);
    return symbol_new(unit, SYMBOL_VARIABLE, intern(unit, name.bytes), type);
}

Symbol *symbol_copy(Unit *unit, const Symbol *symbol)
{
    return ARENA_CLONE(unit->arena, symbol);
}

bool symbol_is_private(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && symbol->storage != STORAGE_GLOBAL &&
           symbol->storage != STORAGE_SHARED;
}
