#include "support/header.h"

#include "support/file.h"
#include "support/must.h"

#include <stdlib.h>
#include <string.h>

StringList header_lines(Arena *arena, const KernelFile *file, const char *key)
{
    StringList lines = {0};
    const char *label = arena_printf(arena, "// %s: ", key);
    for (const char *at = file->text; (at = strstr(at, label));) {
        at += strlen(label);
        PUSH(arena, lines, arena_printf(arena, "%.*s", (int)strcspn(at, "\r\n"), at));
    }
    return lines;
}

StringList header_words(Arena *arena, const KernelFile *file, const char *key)
{
    StringList lines = header_lines(arena, file, key), words = {0};
    EACH (line, lines)
        split_words(arena, line, &words);
    return words;
}

double header_number(Arena *arena, const KernelFile *file, const char *key)
{
    StringList words = header_words(arena, file, key);
    return words.count ? strtod(words.items[0], NULL) : 0;
}

KernelFile kernel_file_read(Arena *arena, const char *path)
{
    Text contents = {.arena = arena};
    if (!file_read(path, INT32_MAX, &contents))
        give_up("%s: %m", path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    KernelFile file = {arena_printf(arena, "%.*s", (int)strcspn(name, "."), name),
                       text_string(&contents),
                       {.path = path}};
    StringList flags = header_words(arena, &file, "flags"),
               kernels = header_words(arena, &file, "kernel"), defines = {0}, folders = {0};
    EACH (flag, flags) {
        if (starts_with(flag, "-D"))
            PUSH(arena, defines, flag + 2);
        else if (starts_with(flag, "-I"))
            PUSH(arena, folders, arena_printf(arena, "%.*s%s", (int)(name - path), path, flag + 2));
        else if (strcmp(flag, "-Werror") == 0)
            file.source.warnings_are_errors = true;
        else
            give_up("%s: '%s' is none of -D, -I and -Werror", path, flag);
    }
    PUSH(arena, defines, NULL);
    PUSH(arena, folders, NULL);
    file.source.defines = defines.items;
    file.source.include_paths = folders.items;
    file.source.kernel = kernels.count ? kernels.items[0] : NULL;
    return file;
}
