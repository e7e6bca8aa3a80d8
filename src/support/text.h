/* text.h: growing strings and byte buffers in an arena. */
#ifndef OKLC_SUPPORT_TEXT_H
#define OKLC_SUPPORT_TEXT_H
#include "support/arena.h"

#include <stdarg.h>

#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Start one as `Text text = {.arena = arena}`. A NUL always follows the last byte. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

/* Makes room for that many more bytes, and gives where they go. */
char *text_reserve(Text *text, size_t more);
void text_add_bytes(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
/* Several strings in turn, at a fraction of what text_printf costs. */
void text_add_each(Text *text, const char *const *strings);
#define TEXT_ADD(text, ...) text_add_each(text, (const char *const[]){__VA_ARGS__, NULL})
void text_vprintf(Text *text, const char *format, va_list arguments);
PRINTF_LIKE(2) void text_printf(Text *text, const char *format, ...);
/* Adds `string` as a C string literal that is safe in a comment or a #line too. */
void text_add_quoted(Text *text, const char *string);
const char *text_string(const Text *text);

PRINTF_LIKE(2) const char *arena_printf(Arena *arena, const char *format, ...);
bool starts_with(const char *string, const char *prefix);
/* Whether `word` is one of the space-separated `words`. */
bool is_one_of(const char *word, const char *words);

/* Appends each of the space-separated `words`. */
void split_words(Arena *arena, const char *words, StringList *list);

/* Finds the likeliest intended spelling among candidates offered one at a time. */
typedef struct {
    const char *written, *best;
    int distance;
} Suggestion;
void suggestion_offer(Suggestion *suggestion, const char *candidate);
/* "; did you mean 'x'?", or "" when nothing was close. */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix);

#endif
