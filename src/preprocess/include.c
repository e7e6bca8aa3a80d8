/* include.c: finding and opening files. */
#include "preprocess/state.h"
#include "support/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What kernels use of these is built in, and NVRTC has none of them. */
static const char built_in_headers[] =
    "assert.h float.h inttypes.h iso646.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h "
    "stdlib.h string.h tgmath.h "
    "cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring algorithm "
    "cuda.h cuda_runtime.h cuda_fp16.h cuda_bf16.h";

void open_text(Preprocessor *pp, const char *path, const char *text, size_t length)
{
    Source *source = source_add(pp->unit, path, text, length);
    OpenFile file = {.source = source,
                     .lexer = lexer_open(pp->unit, source->text, source->length, source->base),
                     .outer_conditionals = pp->conditionals.count};
    file.lookahead = lexer_next(&file.lexer);
    PUSH(pp->unit->arena, pp->files, file);
}

static void open_file(Preprocessor *pp, const char *path, Span span)
{
    Text contents = {.arena = pp->unit->arena};
    if (!file_read(path, MAX_SOURCE_BYTES, &contents)) {
        if (errno == EFBIG)
            diag_fatal(pp->unit, span, "'%s' exceeds the limit of %d MB", path,
                       MAX_SOURCE_BYTES >> 20);
        diag_fatal(pp->unit, span, "cannot read '%s': %m", path);
    }
    PUSH(pp->unit->arena, pp->result.files, path);
    pp->unit->span = span;
    open_text(pp, path, text_string(&contents), contents.length);
}

void open_main_file(Preprocessor *pp)
{
    const Input *input = pp->input;
    if (input->text)
        open_text(pp, input->path, input->text, strlen(input->text));
    else
        open_file(pp, input->path, (Span){0});
}

static const char *existing_file(Preprocessor *pp, const char *folder, size_t length,
                                 const char *name)
{
    const char *separator = length && folder[length - 1] != '/' ? "/" : "";
    const char *path =
        arena_printf(pp->unit->arena, "%.*s%s%s", (int)length, folder, separator, name);
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) ? path : NULL;
}

/* Beside the including file as in C, then on the search path, then in the working folder as in
 * OCCA. */
static const char *find_include(Preprocessor *pp, const char *name)
{
    const char *found = NULL;
    if (name[0] != '/') {
        const char *includer = pp->files.count ? LAST(pp->files).source->path : "",
                   *slash = strrchr(includer, '/');
        if (slash)
            found = existing_file(pp, includer, (size_t)(slash + 1 - includer), name);
        else
            found = existing_file(pp, "", 0, name);
        EACH (folder, pp->input->include_paths)
            found = found ? found : existing_file(pp, folder, strlen(folder), name);
    }
    return found ? found : existing_file(pp, "", 0, name);
}

bool include_exists(Preprocessor *pp, const char *name)
{
    return find_include(pp, name) || is_one_of(name, built_in_headers);
}

static const Name *identity_of(Preprocessor *pp, const char *path)
{
    char resolved[PATH_MAX];
    return intern(pp->unit, realpath(path, resolved) ? resolved : path);
}

void include_only_once(Preprocessor *pp)
{
    if (pp->files.count)
        set_add(pp->unit->arena, &pp->once_only, identity_of(pp, LAST(pp->files).source->path));
}

void include_file(Preprocessor *pp, const char *name, Span span)
{
    /* A real libc's headers are of no use on a device, even where the search path reaches them. */
    const char *path = find_include(pp, name);
    if (is_one_of(name, built_in_headers) && (!path || starts_with(path, "/usr/")))
        return;
    if (!path)
        diag_fatal(pp->unit, span, "cannot find '%s'; name its folder with -I", name);
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        diag_fatal(pp->unit, span,
                   "includes nest deeper than the limit of %d; does '%s' include itself?",
                   MAX_INCLUDE_DEPTH, name);
    if (pp->result.files.count > MAX_INCLUDES)
        diag_fatal(pp->unit, span, "the number of includes exceeds the limit of %d", MAX_INCLUDES);
    if (!pp->once_only.count || !map_get(&pp->once_only, identity_of(pp, path)))
        open_file(pp, path, span);
}

const char *header_name(Preprocessor *pp, TokenList tokens)
{
    bool is_quoted = tokens.count == 1 && tokens.items[0].kind == TOKEN_STRING;
    if (!is_quoted &&
        !(tokens.count > 2 && token_is(tokens.items[0], "<") && token_is(LAST(tokens), ">")))
        return NULL;
    const char *spelling = spell_tokens(pp, tokens);
    return arena_printf(pp->unit->arena, "%.*s", (int)strlen(spelling) - 2, spelling + 1);
}
