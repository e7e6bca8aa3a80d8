#include "layout/layout.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

const Layout layout_direct = {.run = {1, 1, 1}, .repeats = {1, 1, 1}, .groups = 1, .copies = 1};

static const struct {
    const char *name;
    size_t offset;
    int count, least, most;
} fields[] = {
    {"x", offsetof(Layout, x), 1, 0, DIMENSIONS - 1},
    {"threads", offsetof(Layout, threads), DIMENSIONS, 1, MAX_BLOCK_THREADS},
    {"run", offsetof(Layout, run), DIMENSIONS, 1, MAX_COPIES},
    {"repeats", offsetof(Layout, repeats), DIMENSIONS, 1, MAX_COPIES},
    {"groups", offsetof(Layout, groups), 1, 1, MAX_BLOCK_THREADS},
    {"copies", offsetof(Layout, copies), 1, 1, MAX_COPIES},
    {"blocks", offsetof(Layout, max_blocks), 1, 1, INT32_MAX},
};

static const int *field_of(const Layout *layout, int field)
{
    return (const int *)((const char *)layout + fields[field].offset);
}

static bool is_default(const Layout *layout, int field)
{
    return memcmp(field_of(layout, field), field_of(&layout_direct, field),
                  (size_t)fields[field].count * sizeof(int)) == 0;
}

bool layout_is_direct(const Layout *layout)
{
    for (int field = 0; field < COUNT_OF(fields); ++field)
        if (!is_default(layout, field))
            return false;
    return !layout->is_fused;
}

int layout_source_dim(const Layout *layout, int dim)
{
    return dim == 0 ? layout->x : dim == layout->x ? 0 : dim;
}
int layout_span(const Layout *layout, int dim)
{
    return layout->threads[dim] * layout->run[dim] * layout->repeats[dim];
}
int layout_group_threads(const Layout *layout)
{
    return layout->threads[0] * layout->threads[1] * layout->threads[2];
}

int64_t layout_copies(const Layout *layout)
{
    int64_t copies = layout->copies;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        copies *= (int64_t)layout->run[dim] * layout->repeats[dim];
    return copies;
}

const char *layout_text(Arena *arena, const Layout *layout)
{
    Text text = {.arena = arena};
    text_add(&text, layout->is_fused ? "fused" : "");
    for (int field = 0; field < COUNT_OF(fields); ++field) {
        if (is_default(layout, field))
            continue;
        const int *values = field_of(layout, field);
        int count = fields[field].count;
        while (count > 1 && values[count - 1] == 1)
            --count;
        text_printf(&text, "%s%s", text.length ? "," : "", fields[field].name);
        for (int i = 0; i < count; ++i)
            text_printf(&text, "%c%d", i ? 'x' : '=', values[i]);
    }
    return text.length ? text.bytes : "direct";
}

static const char *parse_field(Arena *arena, const char *item, Layout *layout)
{
    if (is_one_of(item, "fused direct")) {
        layout->is_fused |= item[0] == 'f';
        return NULL;
    }
    for (int field = 0; field < COUNT_OF(fields); ++field) {
        char *at = (char *)item + strlen(fields[field].name);
        if (!starts_with(item, fields[field].name) || *at != '=')
            continue;
        int *values = (int *)field_of(layout, field);
        for (int i = 0; i < fields[field].count; ++i) {
            long value = *at == (i ? 'x' : '=') ? strtol(at + 1, &at, 10) : 1;
            if (value < fields[field].least || value > fields[field].most)
                return arena_printf(arena, "'%s' takes numbers from %d to %d", fields[field].name,
                                    fields[field].least, fields[field].most);
            values[i] = (int)value;
        }
        if (!*at)
            return NULL;
    }
    return arena_printf(arena,
                        "'%s' is none of fused, x=D, threads=XxYxZ, run=XxYxZ, repeats=XxYxZ, "
                        "groups=N, copies=N and blocks=N",
                        item);
}

const char *layout_parse(Arena *arena, const char *text, Layout *layout)
{
    *layout = layout_direct;
    for (const char *at = text; *at; at += *at == ',') {
        int length = (int)strcspn(at, ",");
        const char *problem = parse_field(arena, arena_printf(arena, "%.*s", length, at), layout);
        if (problem)
            return problem;
        at += length;
    }
    if (!layout->threads[0] && !layout_is_direct(layout))
        return "a layout that is not direct needs threads=";
    if ((int64_t)layout_group_threads(layout) * layout->groups > MAX_BLOCK_THREADS)
        return "a block has at most 1024 threads";
    return layout_copies(layout) > MAX_COPIES ? "a thread has at most 64 iterations at once" : NULL;
}
