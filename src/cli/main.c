#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena arena;
    int argc;
    char **argv;
    Options options;
    bool has_failed;
} Invocation;

static void print_failure(oklc_status status)
{
    const char *message = oklc_last_error();
    bool is_labelled = status == OKLC_BAD_SOURCE || strstr(message, ": error: ");
    fprintf(stderr, "%s%s\n", is_labelled ? "" : "oklc: error: ", message);
}

static void run_command(void *context)
{
#define COMMAND_FUNCTION(name, purpose, operands) command_##name,
    static oklc_status (*const functions[])(const Options *) = {COMMANDS(COMMAND_FUNCTION)};
    Invocation *invocation = context;
    Options *options = &invocation->options;
    *options = options_read(&invocation->arena, invocation->argc, invocation->argv);
    options->unit = unit_new(options->arena);
    options->unit->warnings_are_errors = options->werror;
    options->unit->hide_warnings = options->no_warnings;
    oklc_status status = functions[options->command](options);
    invocation->has_failed = status != OKLC_OK;
    if (invocation->has_failed)
        print_failure(status);
}

int main(int argc, char **argv)
{
    /* Static, so that what is left for the system to free stays reachable. */
    static Invocation invocation;
    invocation.argc = argc;
    invocation.argv = argv;
    ArenaOutcome outcome = run_on_main_stack(&invocation.arena, run_command, &invocation);
    if (invocation.options.unit)
        fputs(text_string(&invocation.options.unit->diagnostics), stderr);
    if (outcome == ARENA_EXHAUSTED)
        fputs("oklc: error: out of memory\n", stderr);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("oklc: error: cannot write the output");
        return EXIT_FAILURE;
    }
    return outcome != ARENA_FINISHED || invocation.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
