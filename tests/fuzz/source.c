/* source.c: any text through the preprocessor, the parser and every pass, for each target. */
#include "compile/compile.h"

#include <string.h>

typedef struct {
    Arena arena;
    const char *text;
    CompileOptions options;
} Attempt;

static void compile_text(void *context)
{
    Attempt *attempt = context;
    Unit *unit = unit_new(&attempt->arena);
    Input input = {.path = "fuzz.okl", .text = attempt->text, .mode = "CUDA"};
    Compiled compiled = compile(unit, preprocess(unit, &input).tokens, &attempt->options);
    PrintOptions style = {.adds_launchers = attempt->options.is_translation,
                          .marks_lines = !attempt->options.is_translation};
    print_source(unit, compiled.kernels, style);
    if (attempt->options.is_translation)
        print_header(unit, compiled.kernels, style);
    else
        EACH_REF (kernel, compiled.kernels)
            plan_kernel(unit, kernel);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const CompileOptions ways[] = {
        {.is_tuned = true, .is_translation = true},
        {.is_tuned = true},
        {.target = TARGET_CPU},
        {.target = TARGET_SIM, .is_watched = true},
        {.layouts = "threads=4,run=2,repeats=2,groups=2,copies=2"},
    };
    Arena text = {0};
    char *copy = memcpy(arena_alloc(&text, size + 1), size ? bytes : (const uint8_t *)"", size);
    /* An input must not lead to reading other files. */
    for (char *at = copy; (at = strstr(at, "include"));)
        *at = 'x';
    Attempt attempt = {.text = copy, .options = ways[size % COUNT_OF(ways)]};
    run_on_deep_stack(&attempt.arena, compile_text, &attempt);
    arena_free(&attempt.arena);
    arena_free(&text);
    return 0;
}
