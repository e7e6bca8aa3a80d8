#include "cli/options.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND_ROW(name, purpose, operands) {#name, purpose, operands},
static const struct {
    const char *name, *purpose, *operands;
} commands[] = {COMMANDS(COMMAND_ROW)};

#define FOR(name) (1 << COMMAND_##name)
enum {
    FOR_ALL = (1 << COMMAND_COUNT) - 1,
    FOR_SOURCES = FOR_ALL & ~FOR(info) & ~FOR(cache),
    FOR_LAYOUTS = FOR_SOURCES & ~FOR(check) & ~FOR(tune),
};

typedef struct {
    const char *spellings, *value; /* NULL if it takes none */
    size_t field;
    bool is_list;
    unsigned commands;
    const char *help;
} Option;

#define ONE(field) offsetof(Options, field), false
#define MANY(field) offsetof(Options, field), true

// clang-format off
static const Option known[] = {
    {"-D", "NAME[=VALUE]", MANY(defines), FOR_SOURCES, "defines a macro"},
    {"--define", "NAME[=VALUE]", MANY(occa_defines), FOR_SOURCES, "the same, but empty by default, as in OCCA"},
    {"-include", "FILE", MANY(includes), FOR_SOURCES, "reads a file before the source"},
    {"-I --include-path", "DIR", MANY(include_paths), FOR_SOURCES, "searches a folder for includes"},
    {"-O0 -O2", NULL, ONE(level), FOR_SOURCES, "one iteration a thread, or a tuned layout"},
    {"--layout", "LAYOUT", ONE(layout), FOR_LAYOUTS, "pins a layout, such as fused,threads=256,run=4"},
    {"--kernel", "NAME", ONE(kernel), FOR_SOURCES, "takes only this kernel"},
    {"-Werror", NULL, ONE(werror), FOR_SOURCES, "makes warnings errors"},
    {"-w", NULL, ONE(no_warnings), FOR_SOURCES, "hides warnings"},
    {"-o --output", "OUT", ONE(output), FOR(translate) | FOR(compile), "writes to this file"},
    {"--header", "OUT", ONE(header), FOR(translate), "also writes a C header for the launchers"},
    {"-MD", NULL, ONE(makes_dependencies), FOR(translate), "also writes make dependencies beside the output"},
    {"-MF", "OUT", ONE(dependency_file), FOR(translate), "writes them to this file"},
    {"--check", "GOLDEN", ONE(golden), FOR(translate), "compares with a file, and exits 1 if it differs"},
    {"--dim-order", "ORDER", ONE(dim_order), FOR(translate) | FOR(explain), "which loop gets x: innermost (default) or outermost"},
    {"-m --mode", "MODE", ONE(mode), FOR(translate), "CUDA (default), Serial or OpenMP"},
    {"-l --launcher", NULL, ONE(launcher), FOR(translate), "prints only the launchers"},
    {"-k --kernel-props", "JSON", MANY(properties), FOR(translate), "takes OCCA's kernel properties"},
    {"-v --verbose", NULL, ONE(verbose), FOR(translate), "lists the settings in a comment"},
    {"--arch", "ARCH", ONE(architecture), FOR(compile), "such as sm_90; by default the GPU's, else sm_90"},
    {"--device", "DEVICE", ONE(device), FOR(compile) | FOR(run) | FOR(tune), "cuda, cuda:N, cpu, sim or sim:reverse"},
    {"--print", "NAME", MANY(prints), FOR(run), "prints an array afterwards"},
    {"--save", "NAME=F.npy", MANY(saves), FOR(run), "saves an array afterwards"},
    {"--time", NULL, ONE(times), FOR(run), "repeats the launch and prints its median time"},
    {"--no-cache", NULL, ONE(no_cache), FOR(compile) | FOR(run) | FOR(check) | FOR(tune), "neither reads nor writes the cache"},
    {"--svg", "OUT", ONE(svg), FOR(explain), "also draws the map of threads"},
    {"--tunings", NULL, ONE(tunings), FOR(cache), "clears remembered tunings too"},
    {"-h --help", NULL, ONE(help), FOR_ALL, "shows this"},
    {"--version", NULL, ONE(version), FOR_ALL, "shows the version"},
};
// clang-format on

void exit_with_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("oklc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nTry 'oklc --help'.\n", stderr);
    va_end(arguments);
    exit(EXIT_BAD_USAGE);
}

static void print_help(Arena *arena, Command command)
{
    if (command == COMMAND_COUNT) {
        puts("oklc compiles OKL kernels to CUDA, and runs them.\n\nusage: oklc COMMAND "
             "[OPTION]...\n");
        for (int i = 0; i < COMMAND_COUNT; ++i)
            printf("  %-10s %s\n", commands[i].name, commands[i].purpose);
        puts("\n'oklc COMMAND --help' lists a command's options. See also oklc(1) and okl(7).");
        return;
    }
    printf("usage: oklc %s %s\nIt %s.\n\n", commands[command].name, commands[command].operands,
           commands[command].purpose);
    for (const Option *option = known; option < known + COUNT_OF(known); ++option)
        if (option->commands & 1U << command)
            printf(
                "  %-26s %s\n",
                arena_printf(arena, "%s %s", option->spellings, option->value ? option->value : ""),
                option->help);
    if (strstr(commands[command].operands, "VALUE"))
        puts("\nA VALUE is a number, a list (1,2,3 or 7,), zeros:N, iota:N, random:N[:LIMIT], "
             "F.npy or null.");
}

/* Sets `*attached` to the value in -DNAME or --name=VALUE. */
static const Option *find_option(Arena *arena, const char *word, const char **attached)
{
    const char *name =
        word[1] == '-' ? arena_printf(arena, "%.*s", (int)strcspn(word, "="), word) : word;
    *attached = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
    for (const Option *option = known; option < known + COUNT_OF(known); ++option)
        if (is_one_of(name, option->spellings))
            return option;
    *attached = word + 2;
    for (const Option *option = known; option < known + COUNT_OF(known); ++option)
        if (option->value && word[1] != '-' &&
            is_one_of((char[]){'-', word[1], '\0'}, option->spellings))
            return option;
    Suggestion suggestion = {.written = name};
    for (const Option *option = known; option < known + COUNT_OF(known); ++option)
        suggestion_offer(&suggestion, strchr(option->spellings, ' ')
                                          ? strchr(option->spellings, ' ') + 1
                                          : option->spellings);
    exit_with_usage_error("there is no option '%s'%s", name,
                          suggestion_text(arena, &suggestion, ""));
}

static Command find_command(Arena *arena, const char *word)
{
    Suggestion suggestion = {.written = word};
    for (int i = 0; i < COMMAND_COUNT; ++i) {
        if (strcmp(word, commands[i].name) == 0)
            return (Command)i;
        suggestion_offer(&suggestion, commands[i].name);
    }
    exit_with_usage_error("there is no command '%s'%s", word,
                          suggestion_text(arena, &suggestion, ""));
}

static void add_to_list(Arena *arena, StringList *list, const char *item)
{
    PUSH(arena, *list, item);
    PUSH(arena, *list, NULL);
    --list->count;
}

static void check_operands(Options *options)
{
    const char *name = commands[options->command].name,
               *operands = commands[options->command].operands;
    if (starts_with(operands, "FILE") && !options->file)
        exit_with_usage_error("'%s' needs a file", name);
    if (options->file && !starts_with(operands, "FILE") &&
        !(options->command == COMMAND_cache && strcmp(options->file, "clear") == 0))
        exit_with_usage_error("'%s' does not take '%s'", name, options->file);
    EACH (value, options->values)
        if (!strstr(operands, "VALUE") || !strchr(value, '='))
            exit_with_usage_error(strstr(operands, "VALUE") ? "'%s' takes NAME=VALUE, not '%s'"
                                                            : "'%s' takes one file, not also '%s'",
                                  name, value);
    EACH (save, options->saves)
        if (!strchr(save, '='))
            exit_with_usage_error("--save takes NAME=F.npy, not '%s'", save);
    if (options->dim_order && !is_one_of(options->dim_order, "innermost outermost"))
        exit_with_usage_error("--dim-order is innermost or outermost, not '%s'",
                              options->dim_order);
    if (options->file && strcmp(options->file, "-") == 0)
        options->file = "/dev/stdin";
}

Options options_read(Arena *arena, int argc, char **argv)
{
    Options options = {.arena = arena, .command = COMMAND_COUNT};
    const char *given[COUNT_OF(known)] = {0};
    bool takes_options = true;
    for (int i = 1; i < argc; ++i) {
        const char *word = argv[i], *value;
        if (takes_options && strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (takes_options && word[0] == '-' && word[1]) {
            const Option *option = find_option(arena, word, &value);
            void *field = (char *)&options + option->field;
            if (option->value ? !value && !(value = argv[++i]) : value != NULL)
                exit_with_usage_error("'%s' takes %s", word,
                                      option->value ? option->value : "no value");
            given[option - known] = word;
            if (option->is_list)
                add_to_list(arena, field, value);
            else
                *(const char **)field = option->value ? value : word;
        } else if (options.command == COMMAND_COUNT) {
            options.command = find_command(arena, word);
        } else if (!options.file) {
            options.file = word;
        } else {
            add_to_list(arena, &options.values, word);
        }
    }
    if (options.help)
        print_help(arena, options.command);
    else if (options.version)
        printf("oklc %s\n", oklc_version());
    if (options.help || options.version)
        exit(EXIT_SUCCESS);
    if (options.command == COMMAND_COUNT)
        exit_with_usage_error("name a command");
    for (int i = 0; i < COUNT_OF(known); ++i)
        if (given[i] && !(known[i].commands & 1U << options.command))
            exit_with_usage_error("'%s' does not take '%s'", commands[options.command].name,
                                  given[i]);
    EACH (define, options.occa_defines)
        add_to_list(arena, &options.defines,
                    strchr(define, '=') ? define : arena_printf(arena, "%s=", define));
    check_operands(&options);
    return options;
}

oklc_source options_source(const Options *options)
{
    return (oklc_source){.path = options->file,
                         .kernel = options->kernel,
                         .defines = options->defines.items,
                         .include_paths = options->include_paths.items,
                         .includes = options->includes.items,
                         .layout = options->layout,
                         .is_direct = options->level && strcmp(options->level, "-O0") == 0,
                         .warnings_are_errors = options->werror != NULL,
                         .bypasses_cache = options->no_cache != NULL};
}
