#include "preprocess/token.h"

#include "support/diag.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

Lexer lexer_open(Unit *unit, const char *text, size_t length, uint32_t base)
{
    const unsigned char *start = (const unsigned char *)text;
    return (Lexer){.unit = unit,
                   .start = start,
                   .cursor = start,
                   .limit = start + length,
                   .base = base,
                   .starts_line = true};
}

TokenList tokens_of(Unit *unit, const char *text)
{
    TokenList tokens = {0};
    Lexer lexer = lexer_open(unit, text, strlen(text), 0);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        PUSH(unit->arena, tokens, token);
    return tokens;
}

static Scalar character_value(Unit *unit, Token token)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char *at = (char *)token.name->text + 1;
    long value = (unsigned char)*at++;
    if (value == '\\') {
        const char *letter = strchr(letters, *at);
        if (*at == 'x')
            value = strtol(at + 1, &at, 16);
        else if (isdigit((unsigned char)*at))
            value = strtol(at, &at, 8);
        else
            value = (unsigned char)*at++;
        if (letter)
            value = (unsigned char)meanings[letter - letters];
    }
    if (*at != '\'')
        diag_error(unit, token.span, "a character constant holds one character");
    return scalar_int((signed char)value);
}

static bool float_value(const char *text, Scalar *value)
{
    char *suffix;
    /* The application's locale may write fractions with a comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *value = (Scalar){SCALAR_F64, {.f = strtod_l(text, &suffix, plain)}};
    if (tolower((unsigned char)*suffix) == 'f')
        *value = (Scalar){SCALAR_F32, {.f = strtof_l(text, NULL, plain)}};
    freelocale(plain);
    return !*suffix || is_one_of(suffix, "f F l L");
}

static bool integer_value(const char *text, Scalar *value)
{
    char *suffix;
    bool is_binary = text[0] == '0' && tolower((unsigned char)text[1]) == 'b';
    errno = 0;
    Scalar exact = {SCALAR_U64,
                    {.u = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0)}};
    bool is_unsigned = strpbrk(suffix, "uU"), may_be_unsigned = is_unsigned || text[0] == '0';
    ScalarKind kind = strpbrk(suffix, "lL") ? SCALAR_I64 : SCALAR_I32;
    while (kind < SCALAR_U64 && (!scalar_fits(exact, kind) ||
                                 (scalar_is_unsigned(kind) ? !may_be_unsigned : is_unsigned)))
        ++kind;
    *value = (Scalar){kind, exact.value};
    return errno != ERANGE &&
           (!*suffix ||
            is_one_of(suffix,
                      "u U l L ll LL ul uL Ul UL lu lU Lu LU ull uLL Ull ULL llu llU LLu LLU"));
}

Scalar token_value(Unit *unit, Token token)
{
    if (token.kind == TOKEN_CHARACTER)
        return character_value(unit, token);
    const char *text = token.name->text;
    bool is_hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    Scalar value;
    if (strpbrk(text, is_hex ? ".pP" : ".eE") ? float_value(text, &value)
                                              : integer_value(text, &value))
        return value;
    diag_error(unit, token.span, "'%s' is not a valid number", text);
    return scalar_int(0);
}

const char *token_unquoted(Unit *unit, Token token)
{
    Text text = {.arena = unit->arena};
    for (const char *at = token.name->text + 1; at[1]; ++at) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        text_add_bytes(&text, at, 1);
    }
    return text_string(&text);
}
