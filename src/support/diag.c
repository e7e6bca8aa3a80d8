#include "support/diag.h"

#include "support/limits.h"
#include "support/source.h"

enum { EXCERPT_WIDTH = 160, LONGEST_MACRO_TRAIL = 6 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

static void add_excerpt(Text *out, Place place)
{
    int first = place.column > EXCERPT_WIDTH ? place.column - EXCERPT_WIDTH / 2 : 0;
    int end = place.line_length < first + EXCERPT_WIDTH ? place.line_length : first + EXCERPT_WIDTH;
    const unsigned char *line = (const unsigned char *)place.line_text;
    text_printf(out, "%5d | ", place.line);
    for (int i = first; i < end; ++i)
        text_add_bytes(out, line[i] < ' ' && line[i] != '\t' ? "?" : &place.line_text[i], 1);
    text_add(out, "\n      | ");
    for (int i = first; i < place.column - 1; ++i)
        if ((line[i] & 0xC0) != 0x80) /* the later bytes of a UTF-8 character take no room */
            text_add(out, line[i] == '\t' ? "\t" : " ");
    text_add(out, "^\n");
}

static void add_message(Text *out, Place place, Severity severity, const char *message)
{
    static const char *const labels[] = {"error", "warning", "note"};
    if (!place.path) {
        text_printf(out, "oklc: %s: %s\n", labels[severity], message);
        return;
    }
    text_printf(out, "%s:%d:%d: %s: %s\n", place.path, place.line, place.column, labels[severity],
                message);
    add_excerpt(out, place);
}

static void add_macro_trail(Unit *unit, Span span, int room)
{
    if (!span.expansion || !room)
        return;
    Expansion expansion = unit->expansions.items[span.expansion - 1];
    add_macro_trail(unit, expansion.use, room - 1);
    add_message(&unit->diagnostics, place_of_spelling(unit, span), SEVERITY_NOTE,
                arena_printf(unit->arena, "expanded from macro '%s'", expansion.macro->text));
}

/* Passes visit copies of the same code, so the same message may come more than once. */
static bool is_new(Unit *unit, Span span, const char *message)
{
    const char *key = arena_printf(unit->arena, "%u %u %s", span.offset, span.expansion, message);
    return set_add(unit->arena, &unit->reported, intern(unit, key));
}

static void report(Unit *unit, Severity severity, Span span, const char *format, va_list arguments)
{
    Text message = {.arena = unit->arena};
    text_vprintf(&message, format, arguments);
    if (severity == SEVERITY_WARNING && unit->warnings_are_errors)
        severity = SEVERITY_ERROR;
    if (severity == SEVERITY_WARNING && (unit->hide_warnings || unit->warnings == MAX_WARNINGS))
        unit->hiding_notes = true;
    else if (severity != SEVERITY_NOTE)
        unit->hiding_notes = !is_new(unit, span, message.bytes);
    if (unit->hiding_notes)
        return;
    if (severity == SEVERITY_ERROR && ++unit->errors > MAX_ERRORS) {
        add_message(&unit->diagnostics, (Place){0}, severity, "too many errors; stopping here");
        arena_abandon(unit->arena);
    }
    unit->warnings += severity == SEVERITY_WARNING;
    add_message(&unit->diagnostics, place_of(unit, span), severity, message.bytes);
    if (severity != SEVERITY_NOTE)
        add_macro_trail(unit, span, LONGEST_MACRO_TRAIL);
}

#define REPORT(severity)                                                                           \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    report(unit, severity, span, format, arguments);                                               \
    va_end(arguments)

void diag_error(Unit *unit, Span span, const char *format, ...)
{
    REPORT(SEVERITY_ERROR);
}

void diag_warning(Unit *unit, Span span, const char *format, ...)
{
    REPORT(SEVERITY_WARNING);
}

void diag_note(Unit *unit, Span span, const char *format, ...)
{
    REPORT(SEVERITY_NOTE);
}

void diag_fatal(Unit *unit, Span span, const char *format, ...)
{
    REPORT(SEVERITY_ERROR);
    arena_abandon(unit->arena);
}

const char *diag_location(Unit *unit, Span span)
{
    Place place = place_of(unit, span);
    Text text = {.arena = unit->arena};
    text_printf(&text, "%s:%d:%d\n", place.path ? place.path : "oklc", place.line, place.column);
    if (place.path)
        add_excerpt(&text, place);
    return text.bytes;
}

void diag_stop_on_errors(Unit *unit)
{
    if (unit->errors)
        arena_abandon(unit->arena);
}
