/* declarations.c: types, and what stands at file scope. Each is printed when it is first used. */
#include "analyse/memory.h"
#include "print/printer.h"
#include "support/limits.h"

enum { CONSTANT_MEMORY = 60 << 10 };

static const char *qualifiers_of(unsigned qualifiers)
{
    static const char *const spellings[] = {"",
                                            "const ",
                                            "volatile ",
                                            "const volatile ",
                                            "__restrict__ ",
                                            "const __restrict__ ",
                                            "volatile __restrict__ ",
                                            "const volatile __restrict__ "};
    return spellings[qualifiers];
}

static const char *base_name(Printer *printer, const Type *type)
{
    if (type->scalar == SCALAR_F16 || type->scalar == SCALAR_BF16) {
        if (printer->is_for_c)
            return "unsigned short";
        if (!printer->is_for_message)
            use_helper(printer, "half");
    }
    if (!type->record)
        return type->spelling;
    return type->record->is_built_in && !printer->is_for_c ? type->record->tag->name->text
                                                           : use_name(printer, type->record->tag);
}

void print_typed(Printer *printer, const Type *type, const char *declarator)
{
    Arena *arena = printer->unit->scratch;
    for (; type->target && (!type->alias || printer->is_for_c); type = type->target) {
        if (type->kind == TYPE_POINTER) {
            declarator = arena_printf(
                arena,
                type->target->kind == TYPE_ARRAY && (!type->target->alias || printer->is_for_c)
                    ? "(*%s%s)"
                    : "*%s%s",
                qualifiers_of(printer->is_for_c ? 0 : type->qualifiers), declarator);
            if (printer->is_for_c && type->target->record) {
                text_printf(&printer->out, "%svoid %s", qualifiers_of(type->target->qualifiers),
                            declarator);
                return;
            }
        } else if (type->kind == TYPE_ARRAY) {
            Printer length = printer_for_declaration(printer);
            if (type->unknown_length)
                print_expr(&length, type->unknown_length, 0);
            else if (type->length >= 0)
                text_printf(&length.out, "%lld", (long long)type->length);
            declarator = arena_printf(arena, "%s[%s]", declarator, text_string(&length.out));
        }
    }
    bool has_alias = type->alias && !printer->is_for_c;
    const char *name = has_alias ? use_name(printer, type->alias) : base_name(printer, type);
    TEXT_ADD(&printer->out,
             qualifiers_of(type->qualifiers & ~(has_alias ? type->alias->type->qualifiers : 0)),
             name, *declarator ? " " : "", declarator);
}

void print_parameters(Printer *printer, SymbolList parameters, const char *first)
{
    const char *separator = parameters.count > 3 ? ",\n    " : ", ";
    text_printf(&printer->out, "(%s%s", parameters.count > 3 ? "\n    " : "", first);
    EACH (parameter, parameters) {
        text_add(&printer->out, parameter_at || *first ? separator : "");
        print_typed(printer, parameter->type, declare_name(printer, parameter));
    }
    text_add(&printer->out, ")");
}

static void print_record_body(Printer *printer, const Record *record)
{
    text_add(&printer->out, "{\n");
    ++printer->indent;
    EACH (member, record->members) {
        start_line(printer, (Span){0});
        if (member.name) {
            print_typed(printer, type_without(printer->unit, member.type, QUALIFIER_RESTRICT),
                        member_name(printer, member.name));
        } else {
            text_add(&printer->out, member.type->record->is_union ? "union " : "struct ");
            print_record_body(printer, member.type->record);
        }
        if (member.bits)
            text_printf(&printer->out, " : %d", member.bits);
        text_add(&printer->out, ";\n");
    }
    --printer->indent;
    start_line(printer, (Span){0});
    text_add(&printer->out, "}");
}

static void print_record(Printer *printer, const Symbol *tag, const Record *record)
{
    const char *keyword = record->is_union ? "union" : "struct",
               *name = file_scope_name(printer, tag);
    if (printer->is_for_c)
        text_printf(&printer->file->declarations, "typedef %s %s %s;\n", keyword, name, name);
    else if (record->holds_pointers || !record->is_complete)
        text_printf(&printer->file->declarations, "%s %s;\n", keyword, name);
    if (!record->is_complete)
        return;
    text_printf(&printer->out, "%s ", keyword);
    if (record->requested_alignment)
        text_printf(&printer->out,
                    printer->is_for_c ? "__attribute__((aligned(%d))) " : "alignas(%d) ",
                    record->requested_alignment);
    text_printf(&printer->out, "%s ", name);
    print_record_body(printer, record);
    text_add(&printer->out, ";\n\n");
}

static void print_variable(Printer *printer, Symbol *variable)
{
    bool is_const = type_element(variable->type)->qualifiers & QUALIFIER_CONST;
    bool is_constant = variable->value && variable->value->is_constant && is_const &&
                       !variable->is_address_taken && type_size(variable->type) != 2;
    bool fits =
        is_const && printer->file->constant_bytes + type_size(variable->type) <= CONSTANT_MEMORY;
    printer->file->constant_bytes += fits && !is_constant ? type_size(variable->type) : 0;
    printer->is_at_file_scope = true;
    printer->file->has_state |= !is_const;
    if (variable->alignment)
        text_printf(&printer->out, "alignas(%d) ", variable->alignment);
    text_add(&printer->out, is_constant                    ? "constexpr "
                            : printer->options.is_for_host ? "static "
                            : fits                         ? "static __constant__ "
                                                           : "static __device__ ");
    print_typed(printer,
                is_constant ? type_without(printer->unit, variable->type, QUALIFIER_CONST)
                            : variable->type,
                file_scope_name(printer, variable));
    text_add(&printer->out, variable->value ? " = " : is_const ? " = {}" : "");
    if (variable->value)
        print_expr(printer, variable->value, PRECEDENCE_ASSIGN);
    text_add(&printer->out, ";\n\n");
}

static void print_signature(Printer *printer, Symbol *symbol)
{
    const Function *function = symbol->function;
    bool runs_on_host = printer->options.adds_launchers && !(effects_of(symbol) & EFFECT_DEVICE);
    Printer declarator = printer_for_declaration(printer);
    text_add(&declarator.out,
             function->body ? file_scope_name(printer, symbol) : symbol->name->text);
    print_parameters(&declarator, function->parameters, "");
    printer->visible = declarator.visible;
    text_printf(&printer->out, "%s%s", function->body ? "static " : "",
                printer->options.is_for_host ? ""
                : runs_on_host               ? "__host__ __device__ "
                                             : "__device__ ");
    print_typed(printer, type_without(printer->unit, symbol->type->target, ~0U),
                declarator.out.bytes);
}

static void print_function(Printer *printer, Symbol *symbol)
{
    start_line(printer, symbol->span);
    print_signature(printer, symbol);
    if (symbol->function->is_recursive || !symbol->function->body)
        text_printf(&printer->file->declarations, "%s;\n\n", printer->out.bytes);
    if (!symbol->function->body) {
        printer->out = (Text){.arena = printer->unit->arena};
        return;
    }
    text_add(&printer->out, " ");
    print_body(printer, symbol->function->body);
    text_add(&printer->out, "\n\n");
}

void print_file_scope(Printer *enclosing, Symbol *symbol)
{
    if (!set_add(enclosing->unit->arena, &enclosing->file->printed, symbol))
        return;
    /* A prototype of one of CUDA's own functions would hide it. */
    if (symbol->function && !symbol->function->body && builtin_find(enclosing->unit, symbol->name))
        return;
    Printer printer = printer_for_declaration(enclosing);
    if (++printer.file->depth > MAX_STMT_DEPTH)
        diag_fatal(printer.unit, symbol->span,
                   "declarations depend on each other more deeply than the limit of %d",
                   MAX_STMT_DEPTH);
    if (symbol->function) {
        print_function(&printer, symbol);
    } else if (symbol->kind == SYMBOL_TAG) {
        print_record(&printer, symbol, symbol->type->record);
    } else if (symbol->kind == SYMBOL_TYPEDEF) {
        text_add(&printer.out, "typedef ");
        print_typed(&printer, symbol->type, file_scope_name(&printer, symbol));
        text_add(&printer.out, ";\n\n");
    } else {
        print_variable(&printer, symbol);
    }
    --printer.file->depth;
    text_add(&printer.file->declarations, text_string(&printer.out));
}
