#include "cli/properties.h"
#include "support/diag.h"
#include "support/file.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static void apply_mode(const char *mode, Request *request)
{
    static const char *const modes[] = {"CUDA", "Serial", "OpenMP"};
    for (int i = 0; i < COUNT_OF(modes); ++i) {
        if (strcasecmp(mode, modes[i]) != 0)
            continue;
        request->input.mode = modes[i];
        request->options.target = i ? TARGET_CPU : TARGET_CUDA;
        request->options.omits_openmp = strcmp(modes[i], "Serial") == 0;
        return;
    }
    exit_with_usage_error("the mode '%s' is not supported; there are CUDA, Serial and OpenMP",
                          mode);
}

static const char *settings_comment(Arena *arena, const Request *request)
{
    Text text = {.arena = arena};
    text_printf(&text, "// mode: %s\n// level: %s\n", request->input.mode,
                request->options.is_tuned ? "-O2" : "-O0");
    EACH (define, request->input.defines) {
        text_add(&text, "// define: ");
        text_add_quoted(&text, define);
        text_add(&text, "\n");
    }
    return text.bytes;
}

static void add_for_make(Text *text, const char *path)
{
    for (; *path; ++path)
        text_printf(text, "%s%c", *path == '$' ? "$" : strchr(" \t#:", *path) ? "\\" : "", *path);
}

/* An empty rule for each include keeps make going when one is deleted. */
static oklc_status write_dependencies(const Options *options, StringList files)
{
    const char *output = options->output, *dot = strrchr(output, '.');
    Text rule = {.arena = options->arena}, empty_rules = rule;
    Map listed = {0};
    add_for_make(&rule, output);
    text_add(&rule, ":");
    EACH (file, files) {
        if (!set_add(options->arena, &listed, intern(options->unit, file)))
            continue;
        text_add(&rule, " \\\n  ");
        add_for_make(&rule, file);
        if (file == options->file)
            continue;
        add_for_make(&empty_rules, file);
        text_add(&empty_rules, ":\n");
    }
    text_printf(&rule, "\n%s", text_string(&empty_rules));
    int stem = dot && !strchr(dot, '/') ? (int)(dot - output) : (int)strlen(output);
    return write_output(options,
                        options->dependency_file
                            ? options->dependency_file
                            : arena_printf(options->arena, "%.*s.d", stem, output),
                        rule.bytes, rule.length);
}

/* Without their endings, so that a checkout with CRLF compares equal. */
static StringList lines_of(Arena *arena, const char *text)
{
    StringList lines = {0};
    for (text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; *text; text += *text == '\n') {
        int length = (int)strcspn(text, "\n");
        PUSH(arena, lines,
             arena_printf(arena, "%.*s", length - (length && text[length - 1] == '\r'), text));
        text += length;
    }
    return lines;
}

static void print_lines(char mark, StringList lines, int first, int end)
{
    for (int i = first; i < end; ++i)
        printf("%c%s\n", mark, lines.items[i]);
}

/* The difference is one hunk, from the first line that differs to the last. */
static oklc_status compare_with_golden(const Options *options, const char *translation)
{
    enum { CONTEXT = 3 };
    Text golden = {.arena = options->arena};
    if (!file_read(options->golden, INT32_MAX, &golden))
        return fail(OKLC_FAILED, "cannot read '%s': %m", options->golden);
    StringList old = lines_of(options->arena, text_string(&golden)),
               new = lines_of(options->arena, translation);
    int head = 0, tail = 0, shorter = (int)min64(old.count, new.count);
    while (head < shorter && strcmp(old.items[head], new.items[head]) == 0)
        ++head;
    while (head + tail < shorter &&
           strcmp(old.items[old.count - 1 - tail], new.items[new.count - 1 - tail]) == 0)
        ++tail;
    if (head == old.count && head == new.count)
        return OKLC_OK;
    int first = (int)max64(0, head - CONTEXT), left_out = (int)max64(0, tail - CONTEXT);
    printf("--- %s\n+++ %s, translated\n@@ -%d,%d +%d,%d @@\n", options->golden, options->file,
           first + 1, old.count - left_out - first, first + 1, new.count - left_out - first);
    print_lines(' ', old, first, head);
    print_lines('-', old, head, old.count - tail);
    print_lines('+', new, head, new.count - tail);
    print_lines(' ', old, old.count - tail, old.count - left_out);
    return fail(OKLC_FAILED, "the translation differs from '%s'", options->golden);
}

oklc_status command_translate(const Options *options)
{
    Unit *unit = options->unit;
    Request request = request_of(options, false);
    bool has_dependencies = options->makes_dependencies || options->dependency_file;
    if (has_dependencies && !options->output)
        exit_with_usage_error("dependencies need the name of the output; give -o");
    if (options->golden && (options->output || options->header))
        exit_with_usage_error("--check writes nothing, so it takes neither -o nor --header");
    request.options.is_translation = true;
    apply_mode(options->mode ? options->mode : "CUDA", &request);
    EACH (json, options->properties)
        TRY(apply_properties(unit->arena, json, &request));

    Preprocessed source = preprocess(unit, &request.input);
    Compiled compiled = compile(unit, source.tokens, &request.options);
    PrintOptions style = {.is_for_host = request.options.target == TARGET_CPU,
                          .adds_launchers = true,
                          .omits_kernels =
                              options->launcher && request.options.target == TARGET_CUDA};
    const char *text = print_source(unit, compiled.kernels, style),
               *header = options->header ? print_header(unit, compiled.kernels, style) : NULL;
    diag_stop_on_errors(unit);
    if (options->verbose)
        text = arena_printf(unit->arena, "%s%s", settings_comment(unit->arena, &request), text);

    if (options->golden)
        return compare_with_golden(options, text);
    if (header)
        TRY(write_output(options, options->header, header, strlen(header)));
    if (has_dependencies)
        TRY(write_dependencies(options, source.files));
    return write_output(options, options->output ? options->output : "-", text, strlen(text));
}
