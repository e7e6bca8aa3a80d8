/* commands.h: what each command does. They run within the options' arena, and fail as the library
 * does. */
#ifndef OKLC_CLI_COMMANDS_H
#define OKLC_CLI_COMMANDS_H
#include "cli/options.h"
#include "compile/compile.h"

#define DECLARE_COMMAND(name, purpose, operands) oklc_status command_##name(const Options *options);
COMMANDS(DECLARE_COMMAND)

/* What the command line asks of the compiler, for the commands that use it directly. */
typedef struct {
    Input input;
    CompileOptions options;
} Request;
Request request_of(const Options *options, bool is_tuned_by_default);

/* Refuses to overwrite the source. "-" is standard output. */
oklc_status write_output(const Options *options, const char *path, const void *bytes, size_t size);

#endif
