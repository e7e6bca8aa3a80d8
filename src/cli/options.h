/* options.h: the command line. Options may stand anywhere on it. */
#ifndef OKLC_CLI_OPTIONS_H
#define OKLC_CLI_OPTIONS_H
#include "status.h"
#include "support/unit.h"

/* Each with what it does, and what follows its name. */
// clang-format off
#define COMMANDS(X) \
    X(translate, "prints CUDA C", "FILE [-o OUT]") \
    X(compile, "compiles into the cache, or into a bundle", "FILE [--arch sm_90] [-o OUT]") \
    X(run, "builds a kernel and launches it once", "FILE NAME=VALUE...") \
    X(check, "runs a kernel on the host, and finds races and bad accesses", "FILE NAME=VALUE...") \
    X(explain, "shows which thread runs which iteration, and why", "FILE [NAME=VALUE...]") \
    X(tune, "times other layouts, and remembers the best", "FILE NAME=VALUE...") \
    X(info, "lists the devices and compilers that are usable here", "") \
    X(cache, "shows the cache, or clears it", "[clear [--tunings]]")
// clang-format on

#define COMMAND_NUMBER(name, purpose, operands) COMMAND_##name,
typedef enum { COMMANDS(COMMAND_NUMBER) COMMAND_COUNT } Command;

enum { EXIT_BAD_USAGE = 2 };

/* An option that takes no value is set to its own spelling. Lists end with an uncounted NULL. */
typedef struct {
    Arena *arena;
    Unit *unit; /* its diagnostics are printed when the command ends */
    Command command;
    const char *file;
    StringList values; /* the operands after the file */
    StringList defines, occa_defines, include_paths, includes, properties, prints, saves;
    const char *level, *kernel, *layout, *werror, *no_warnings, *output;
    const char *mode, *launcher, *verbose, *header, *makes_dependencies, *dependency_file, *golden,
        *dim_order;
    const char *architecture, *device, *times, *svg, *no_cache, *tunings, *help, *version;
} Options;

/* Exits after --help, --version or bad usage. */
Options options_read(Arena *arena, int argc, char **argv);
PRINTF_LIKE(1) _Noreturn void exit_with_usage_error(const char *format, ...);
/* Tuned unless -O0 is given. */
oklc_source options_source(const Options *options);

#endif
