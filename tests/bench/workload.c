#include "workload.h"

#include "measure.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 24 };

typedef struct {
    Workload workload;
    bool is_small;
} Reading;

/* The rest of the line that starts with "// key:", or NULL. */
static const char *header_field(Arena *arena, const char *text, const char *key)
{
    const char *label = arena_printf(arena, "// %s:", key);
    for (const char *line = text; starts_with(line, "//"); line += *line == '\n') {
        const char *end = strchrnul(line, '\n');
        if (starts_with(line, label)) {
            line += strlen(label);
            line += strspn(line, " ");
            return arena_printf(arena, "%.*s", (int)(end - line), line);
        }
        line = end;
    }
    return NULL;
}

static double header_number(Arena *arena, const char *text, const char *key)
{
    const char *field = header_field(arena, text, key);
    return field ? strtod(field, NULL) : 0;
}

static StringList split_words(Arena *arena, const char *line)
{
    StringList words = {0};
    while (line && *line) {
        int length = (int)strcspn(line, " ");
        PUSH(arena, words, arena_printf(arena, "%.*s", length, line));
        line += length;
        line += strspn(line, " ");
    }
    return words;
}

static const char *const *ended(Arena *arena, StringList list)
{
    PUSH(arena, list, NULL);
    return list.items;
}

static void read_flags(Arena *arena, const char *line, const char *folder, oklc_source *source)
{
    StringList flags = split_words(arena, line), defines = {0}, include_paths = {0};
    EACH(flag, flags) {
        if (starts_with(flag, "-D"))
            PUSH(arena, defines, flag + 2);
        else if (starts_with(flag, "-I"))
            PUSH(arena, include_paths, arena_printf(arena, "%s%s", folder, flag + 2));
        else
            give_up("%s: '%s' is neither -D nor -I", source->path, flag);
    }
    source->defines = ended(arena, defines);
    source->include_paths = ended(arena, include_paths);
}

static void read_header(void *context)
{
    Reading *reading = context;
    Workload *workload = &reading->workload;
    Arena *arena = workload->arena;
    const char *path = workload->source.path;
    Text contents = {.arena = arena};
    if (!file_read(path, MAX_FILE_BYTES, &contents))
        give_up("%s: %s", path, strerror(errno));
    const char *text = text_string(&contents);

    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    workload->name = arena_printf(arena, "%.*s", (int)strcspn(file, "."), file);
    workload->source.kernel = header_field(arena, text, "kernel");
    read_flags(arena, header_field(arena, text, "flags"),
               arena_printf(arena, "%.*s", (int)(file - path), path), &workload->source);

    const char *key = reading->is_small ? "small" : "args";
    const char *values = header_field(arena, text, key);
    if (!values)
        give_up("%s: the header has no '// %s:' line", path, key);
    workload->values = ended(arena, split_words(arena, values));
    workload->tolerance = header_number(arena, text, "tolerance");
    if (!reading->is_small) {
        workload->bytes = header_number(arena, text, "bytes");
        workload->flops = header_number(arena, text, "flops");
    }
}

Workload workload_read(const char *path, bool is_small)
{
    Arena *arena = calloc(1, sizeof *arena);
    Reading reading = {{.source.path = path, .arena = arena}, is_small};
    if (!arena || arena_run(arena, read_header, &reading) != ARENA_FINISHED)
        give_up("%s: out of memory", path);
    return reading.workload;
}

void workload_free(Workload *workload)
{
    arena_free(workload->arena);
    free(workload->arena);
}
