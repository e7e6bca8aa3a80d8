/* source.h: the texts of a compilation, and the way back from a Span to a line of one. */
#ifndef OKLC_SUPPORT_SOURCE_H
#define OKLC_SUPPORT_SOURCE_H
#include "support/unit.h"

typedef struct {
    uint32_t at;      /* in the joined text */
    uint32_t removed; /* bytes dropped up to and at that place */
} Splice;

typedef struct {
    int from_line, shift;
    const char *path;
} LineMark;

typedef struct Source {
    const char *path;
    const char *written; /* as saved, less any byte order mark */
    const char *text;    /* with continued lines joined; NUL follows it */
    uint32_t base, length, written_length;
    LIST(Splice) splices;
    LIST(uint32_t) line_starts; /* filled on first use */
    LIST(LineMark) marks;       /* from #line */
} Source;

typedef struct {
    const char *path; /* NULL for generated code */
    int line, column;
    const char *line_text;
    int line_length;
} Place;

/* `bytes[length]` must be NUL, and the bytes must outlive the unit. */
Source *source_add(Unit *unit, const char *path, const char *bytes, size_t length);
/* Makes the line after `span` count as `line` of `path`. */
void source_renumber(Unit *unit, Span span, int line, const char *path);

/* Where the characters stand, which may be in a macro's definition. */
Place place_of_spelling(Unit *unit, Span span);
/* Where the user's code stands: the outermost use of any macros involved. */
Place place_of(Unit *unit, Span span);

#endif
