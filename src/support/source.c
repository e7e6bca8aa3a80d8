#include "support/source.h"

#include "support/diag.h"
#include "support/limits.h"

#include <string.h>

/* The length of the line continuation at `backslash`, or 0. Editors leave blanks after one. */
static size_t splice_length(const char *backslash)
{
    size_t blanks = strspn(backslash + 1, " \t\r");
    return backslash[1 + blanks] == '\n' ? blanks + 2 : 0;
}

static void join_continued_lines(Unit *unit, Source *source)
{
    Text joined = {.arena = unit->arena};
    const char *copied = source->written, *end = copied + source->written_length;
    for (const char *at = copied; (at = memchr(at, '\\', (size_t)(end - at))); ++at) {
        size_t length = splice_length(at);
        if (!length)
            continue;
        text_add_bytes(&joined, copied, (size_t)(at - copied));
        copied = at + length;
        uint32_t kept = (uint32_t)joined.length;
        PUSH(unit->arena, source->splices,
             (Splice){kept, (uint32_t)(copied - source->written) - kept});
    }
    if (!source->splices.count)
        return;
    text_add_bytes(&joined, copied, (size_t)(end - copied));
    source->text = text_string(&joined);
    source->length = (uint32_t)joined.length;
}

Source *source_add(Unit *unit, const char *path, const char *bytes, size_t length)
{
    uint32_t base =
        unit->sources.count ? LAST(unit->sources)->base + LAST(unit->sources)->length + 1 : 1;
    if (base + length > MAX_SOURCE_BYTES)
        diag_fatal(unit, unit->span, "the sources exceed the limit of %d MB with '%s'",
                   MAX_SOURCE_BYTES >> 20, path);
    if (starts_with(bytes, "\xEF\xBB\xBF")) {
        bytes += 3;
        length -= 3;
    }
    Source *source = ARENA_NEW(unit->arena, Source);
    *source = (Source){.path = path,
                       .written = bytes,
                       .text = bytes,
                       .base = base,
                       .length = (uint32_t)length,
                       .written_length = (uint32_t)length};
    PUSH(unit->arena, unit->sources, source);
    if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF") ||
        (length > 3 && !bytes[0] != !bytes[1] && !bytes[2] != !bytes[3])) {
        source->written_length = 0;
        diag_fatal(unit, (Span){.offset = base}, "this file is saved as UTF-16; save it as UTF-8");
    }
    join_continued_lines(unit, source);
    return source;
}

/* Sets `found` to how many leading items of a sorted list satisfy `condition`, given `item`. */
#define COUNT_LEADING(found, list, condition)                                                      \
    for (int end_ = (list).count; (found) < end_;) {                                               \
        int middle_ = ((found) + end_) / 2;                                                        \
        __typeof__(*(list).items) item = (list).items[middle_];                                    \
        if (condition)                                                                             \
            (found) = middle_ + 1;                                                                 \
        else                                                                                       \
            end_ = middle_;                                                                        \
    }

static Source *source_at(const Unit *unit, Span span)
{
    int before = 0;
    COUNT_LEADING(before, unit->sources, item->base <= span.offset)
    return unit->sources.items[before - 1];
}

static void find_lines(Unit *unit, Source *source)
{
    PUSH(unit->arena, source->line_starts, 0);
    for (uint32_t i = 0; i < source->written_length; ++i)
        if (source->written[i] == '\n' ||
            (source->written[i] == '\r' && source->written[i + 1] != '\n'))
            PUSH(unit->arena, source->line_starts, i + 1);
    PUSH(unit->arena, source->line_starts, source->written_length + 1);
}

static Place physical_place(Unit *unit, Source *source, Span span)
{
    uint32_t offset = span.offset - source->base;
    int splices = 0, line = 0;
    COUNT_LEADING(splices, source->splices, item.at <= offset)
    offset += splices ? source->splices.items[splices - 1].removed : 0;
    if (!source->line_starts.count)
        find_lines(unit, source);
    COUNT_LEADING(line, source->line_starts, item <= offset)
    uint32_t start = source->line_starts.items[line - 1], end = source->line_starts.items[line] - 1;
    if (end > start && source->written[end - 1] == '\r')
        --end;
    return (Place){source->path, line, (int)(offset - start) + 1, source->written + start,
                   (int)(end - start)};
}

void source_renumber(Unit *unit, Span span, int line, const char *path)
{
    Source *source = source_at(unit, span);
    int next = physical_place(unit, source, span).line + 1;
    PUSH(unit->arena, source->marks, (LineMark){next, line - next, path});
}

Place place_of_spelling(Unit *unit, Span span)
{
    if (!span.offset)
        return (Place){0};
    Source *source = source_at(unit, span);
    Place place = physical_place(unit, source, span);
    int marks = 0;
    COUNT_LEADING(marks, source->marks, item.from_line <= place.line)
    if (marks) {
        place.path = source->marks.items[marks - 1].path;
        place.line += source->marks.items[marks - 1].shift;
    }
    return place;
}

Place place_of(Unit *unit, Span span)
{
    while (span.expansion)
        span = unit->expansions.items[span.expansion - 1].use;
    return place_of_spelling(unit, span);
}
