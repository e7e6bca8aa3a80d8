/* names.c: a symbol keeps its name unless C++ reserves it or something in sight has it. */
#include "print/printer.h"

#include <string.h>

static bool is_keyword(const Name *name)
{
    static const char words[] =
        "alignof catch char8_t class co_await co_return co_yield concept consteval constinit "
        "decltype delete dynamic_cast explicit export friend "
        "mutable new noexcept operator private protected public requires static_assert template "
        "this thread_local throw try typeid typename typeof using virtual "
        "threadIdx blockIdx blockDim gridDim warpSize dim3 memcpy errno linux unix stdin stdout "
        "stderr EOF assert offsetof cudaError_t";
    return name->length > 2 && is_one_of(name->text, words);
}

static bool is_reserved(const Name *name)
{
    bool is_builtin_in_use =
        name->builtin && (name->builtin->kind == SYMBOL_BUILTIN || name->builtin->type->record);
    return is_builtin_in_use || name->external || starts_with(name->text, "okl_") ||
           is_keyword(name);
}

const char *member_name(Printer *printer, const Name *name)
{
    return is_keyword(name) ? arena_printf(printer->unit->arena, "%s_member", name->text)
                            : name->text;
}

Printer printer_for_declaration(const Printer *enclosing)
{
    return (Printer){.unit = enclosing->unit,
                     .options = enclosing->options,
                     .file = enclosing->file,
                     .out.arena = enclosing->unit->scratch,
                     .is_for_c = enclosing->is_for_c};
}

static bool is_free(const Printer *printer, const Name *name, bool is_local)
{
    /* A file-scope name that is printed later must not be one that a local hides. */
    return !is_reserved(name) && !map_get(&printer->file->taken, name) &&
           !map_get(&printer->visible, name) && !(is_local && name->binding);
}

static const Name *free_name(Printer *printer, const Symbol *symbol, bool is_local)
{
    Unit *unit = printer->unit;
    const Name *stem = symbol->name ? symbol->name : intern(unit, "unnamed"), *name = stem;
    Map *suffixes = is_local ? &printer->suffixes : &printer->file->suffixes;
    while (!is_free(printer, name, is_local)) {
        int *suffix = map_get(suffixes, stem);
        if (!suffix)
            map_put(unit->arena, suffixes, stem, suffix = ARENA_NEW(unit->arena, int));
        name = intern(unit, arena_printf(unit->arena, "%s%s_%d",
                                         starts_with(stem->text, "okl_") ? "my_" : "", stem->text,
                                         ++*suffix));
    }
    map_put(unit->arena, &printer->file->names, symbol, name);
    return name;
}

const char *declare_name(Printer *printer, const Symbol *symbol)
{
    const Name *name = free_name(printer, symbol, true);
    set_add(printer->unit->scratch, &printer->visible, name);
    PUSH(printer->unit->scratch, printer->scope, name);
    return name->text;
}

void close_names(Printer *printer, int count_at_opening)
{
    while (printer->scope.count > count_at_opening)
        map_put(printer->unit->scratch, &printer->visible,
                printer->scope.items[--printer->scope.count], NULL);
}

const char *file_scope_name(Printer *printer, const Symbol *symbol)
{
    const Name *name = map_get(&printer->file->names, symbol);
    if (!name)
        set_add(printer->unit->arena, &printer->file->taken,
                name = free_name(printer, symbol, false));
    return name->text;
}

const char *use_name(Printer *printer, Symbol *symbol)
{
    if (printer->is_for_message || symbol->kind == SYMBOL_EXTERNAL ||
        symbol->kind == SYMBOL_INDEX || (symbol->function && !symbol->function->body)) {
        if (symbol->function && !printer->is_for_message)
            print_file_scope(printer, symbol);
        return symbol->name ? symbol->name->text : "";
    }
    if (symbol->builtin) {
        if (symbol->builtin->helper)
            use_helper(printer, symbol->builtin->helper);
        return symbol->name->text;
    }
    if (symbol->kind == SYMBOL_VARIABLE && symbol->storage != STORAGE_GLOBAL) {
        const Name *name = map_get(&printer->file->names, symbol);
        return name ? name->text : symbol->name->text;
    }
    const char *name = file_scope_name(printer, symbol);
    if (symbol->kind != SYMBOL_LABEL)
        print_file_scope(printer, symbol);
    return name;
}
