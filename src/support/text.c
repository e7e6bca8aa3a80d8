#include "support/text.h"

#include <stdio.h>
#include <string.h>

char *text_reserve(Text *text, size_t more)
{
    if (text->length + more >= text->capacity) {
        text->capacity = 2 * text->capacity + more + 64;
        char *grown = arena_alloc(text->arena, text->capacity);
        text->bytes = text->length ? memcpy(grown, text->bytes, text->length) : grown;
    }
    return text->bytes + text->length;
}

void text_add_bytes(Text *text, const void *bytes, size_t length)
{
    if (!length)
        return;
    memcpy(text_reserve(text, length), bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_each(Text *text, const char *const *strings)
{
    for (; *strings; ++strings)
        text_add(text, *strings);
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(end, room, format, arguments);
    if (length >= room)
        vsnprintf(text_reserve(text, length), length + 1, format, again);
    va_end(again);
    text->length += length;
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_add_quoted(Text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; ++at) {
        if (*at == '"' || *at == '\\')
            text_printf(text, "\\%c", *at);
        else if (*at < ' ' || *at == '*' || *at == '?')
            text_printf(text, "\\%03o", *at);
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

const char *arena_printf(Arena *arena, const char *format, ...)
{
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool is_one_of(const char *word, const char *words)
{
    /* Mostly not even its first character is there. */
    if (!*word || !strchr(words, *word))
        return false;
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); ++at)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

enum { LONGEST_SUGGESTION = 48 };

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {{0}};
    for (int i = 0; i <= a_length; ++i) {
        for (int j = 0; j <= b_length; ++j) {
            int best = i && j ? cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]) : i + j;
            if (i && cost[i - 1][j] + 1 < best)
                best = cost[i - 1][j] + 1;
            if (j && cost[i][j - 1] + 1 < best)
                best = cost[i][j - 1] + 1;
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] &&
                cost[i - 2][j - 2] + 1 < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    size_t written = strlen(suggestion->written), offered = strlen(candidate);
    if (written > LONGEST_SUGGESTION || offered > LONGEST_SUGGESTION)
        return;
    int distance = edit_distance(suggestion->written, (int)written, candidate, (int)offered);
    if (distance && 3 * distance <= (int)written &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix)
{
    return suggestion->best
               ? arena_printf(arena, "; did you mean '%s%s'?", prefix, suggestion->best)
               : "";
}

void split_words(Arena *arena, const char *words, StringList *list)
{
    for (size_t length; words += strspn(words, " "), (length = strcspn(words, " "));
         words += length)
        PUSH(arena, *list, arena_printf(arena, "%.*s", (int)length, words));
}
