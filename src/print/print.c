#include "print/printer.h"

static void print_entry(Printer *printer, const Entry *entry)
{
    Text *out = &printer->out;
    if (!layout_is_direct(&entry->requested))
        text_printf(out, "// Layout: %s\n", layout_text(printer->unit->arena, &entry->requested));
    start_line(printer, entry->nest->kernel->span);
    text_add(out, printer->options.is_for_host ? "static void " : "extern \"C\" __global__ void ");
    if (entry->max_threads)
        text_printf(out, "__launch_bounds__(%d) ", entry->max_threads);
    text_add(out, entry->symbol);
    print_parameters(printer, entry->parameters, "");
    text_add(out, printer->options.omits_kernels ? ";" : " ");
    if (!printer->options.omits_kernels)
        print_body(printer, entry->body);
    text_add(out, "\n\n");
}

const char *print_source(Unit *unit, LoweredList kernels, PrintOptions options)
{
    enum { FRAME_BYTES = 128 };
    File file = {.helpers.arena = unit->arena, .declarations.arena = unit->arena};
    Printer enclosing = {.unit = unit, .options = options, .file = &file};
    if (options.is_for_host && options.adds_launchers)
        use_helper(&enclosing, "cpu");
    EACH_REF (kernel, kernels) {
        for (int i = 0; i < kernel->entries.count + options.adds_launchers; ++i)
            BORROWING (unit->scratch) {
                Printer printer = printer_for_declaration(&enclosing);
                if (i < kernel->entries.count)
                    print_entry(&printer, kernel->entries.items[i]);
                else
                    print_launcher(&printer, kernel);
                text_add(&file.declarations, printer.out.bytes);
            }
    }
    if (options.has_state)
        *options.has_state |= file.has_state;
    /* In a namespace, the user's names hide CUDA's instead of clashing with them. */
    Text source = {.arena = unit->arena};
    text_reserve(&source, file.helpers.length + file.declarations.length + FRAME_BYTES);
    TEXT_ADD(&source, "// Written by oklc.\n\n", text_string(&file.helpers),
             "namespace okl_source {\n\n", text_string(&file.declarations),
             "} // namespace okl_source\n");
    return source.bytes;
}
