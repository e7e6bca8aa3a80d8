/* launchers.c: for each kernel, a C function that runs its host code and launches its nests. */
#include "print/printer.h"

static void print_arguments(Printer *printer, const Entry *entry, const char *separator)
{
    EACH (parameter, entry->nest->parameters) {
        text_printf(&printer->out, "%s%s", separator, use_name(printer, parameter));
        separator = ", ";
    }
}

static void print_shape(Printer *printer, const Expr *const *sizes)
{
    int count = DIMENSIONS;
    while (count > 1 && expr_is(sizes[count - 1], 1))
        --count;
    continue_line(printer, ",");
    text_add(&printer->out, "okl_shape(");
    for (int dim = 0; dim < count; ++dim) {
        text_add(&printer->out, dim ? ", " : "");
        print_expr(printer, sizes[dim], PRECEDENCE_ASSIGN);
    }
    text_add(&printer->out, ")");
}

void print_launch(Printer *printer, const Launch *launch)
{
    const Entry *entry = launch->entry;
    Text *out = &printer->out;
    if (printer->options.is_for_host) {
        text_printf(out, "%s(", entry->symbol);
        print_arguments(printer, entry, "");
        text_add(out, ");");
        return;
    }
    use_helper(printer, "launcher");
    text_printf(out, "if (int okl_status = okl_launch<%lld, %lld>(%s",
                (long long)entry->dynamic_shared_bytes, (long long)entry->scratch_bytes,
                entry->symbol);
    print_shape(printer, launch->grid);
    print_shape(printer, launch->block);
    continue_line(printer, ",");
    text_add(out, "okl_stream");
    print_arguments(printer, entry, ", ");
    text_add(out, ")) return okl_status;");
}

static void print_launcher_signature(Printer *printer, const Lowered *kernel)
{
    SymbolList parameters = kernel->symbol->function->parameters;
    text_printf(&printer->out, "int launch_%s", kernel->symbol->name->text);
    print_parameters(printer, parameters,
                     !printer->options.is_for_host ? "struct CUstream_st *okl_stream"
                     : parameters.count            ? ""
                                                   : "void");
}

void print_launcher(Printer *printer, const Lowered *kernel)
{
    printer->is_launcher = true;
    text_add(&printer->out, printer->options.is_for_host ? "extern \"C\" "
                                                         : "#ifndef __CUDACC_RTC__\nextern \"C\" ");
    print_launcher_signature(printer, kernel);
    text_add(&printer->out, " {\n");
    print_items(printer, kernel->host);
    text_add(&printer->out, printer->options.is_for_host ? "  return okl_take_fault();\n}\n\n"
                                                         : "  return 0;\n}\n#endif\n\n");
}

const char *print_header(Unit *unit, LoweredList kernels, PrintOptions options)
{
    File file = {.declarations.arena = unit->arena};
    Printer enclosing = {.unit = unit, .options = options, .file = &file, .is_for_c = true};
    EACH_REF (kernel, kernels) {
        Printer printer = printer_for_declaration(&enclosing);
        print_launcher_signature(&printer, kernel);
        text_printf(&file.declarations, "%s;\n\n", printer.out.bytes);
    }
    return arena_printf(
        unit->arena,
        "/* Written by oklc. Each launcher returns 0%s. */\n#pragma once\n#include <stdbool.h>\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s%s#ifdef __cplusplus\n}\n#endif\n",
        options.is_for_host ? " on success" : " or a cudaError_t, and does not wait",
        options.is_for_host ? "" : "struct CUstream_st; /* what a cudaStream_t points to */\n\n",
        text_string(&file.declarations));
}
