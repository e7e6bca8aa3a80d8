/* helpers.c: the device-side helpers, embedded from their files. */
#include "print/printer.h"
#include "support/embed.h"

#include <string.h>

/* Each with those that must come before it. */
// clang-format off
#define HELPERS(X) \
    X(limits, "") \
    X(half, "") \
    X(extremes, "") \
    X(temporary, "") \
    X(operators, "") \
    X(run, "") \
    X(trap, "") \
    X(follow, "") \
    X(dynamic, "") \
    X(lock, "") \
    X(atomic, "operators") \
    X(collective, "operators") \
    X(grid, "collective") \
    X(tile, "run") \
    X(launcher, "") \
    X(context, "") \
    X(host, "") \
    X(cpu, "context host") \
    X(sim, "context host") \
    X(watch, "")
// clang-format on

#define EMBED_HELPER(name, needs) EMBED(name##_helper, "runtime/helpers/" #name ".h");
HELPERS(EMBED_HELPER)

#define HELPER_ROW(name, needs) {#name, needs, name##_helper},
static const struct {
    const char *name, *needs, *source;
} helpers[] = {HELPERS(HELPER_ROW)};

void use_helper(Printer *printer, const char *name)
{
    for (int i = 0; i < COUNT_OF(helpers); ++i) {
        if (strcmp(helpers[i].name, name) != 0 ||
            !set_add(printer->unit->arena, &printer->file->printed, helpers[i].source))
            continue;
        for (int j = 0; j < COUNT_OF(helpers); ++j)
            if (is_one_of(helpers[j].name, helpers[i].needs))
                use_helper(printer, helpers[j].name);
        TEXT_ADD(&printer->file->helpers, helpers[i].source, "\n");
        printer->file->has_state |= helpers[i].source == lock_helper;
    }
}

const char *helper_source(Unit *unit, const char *name)
{
    File file = {.helpers.arena = unit->arena};
    use_helper(&(Printer){.unit = unit, .file = &file}, name);
    return text_string(&file.helpers);
}
