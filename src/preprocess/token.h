/* token.h: preprocessing tokens, and the lexer that cuts a text into them. */
#ifndef OKLC_PREPROCESS_TOKEN_H
#define OKLC_PREPROCESS_TOKEN_H
#include "support/scalar.h"
#include "support/unit.h"

#include <string.h>

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR,
    TOKEN_STRAY,
    TOKEN_HOLE,   /* $1 in a template */
    TOKEN_UNROLL, /* #pragma unroll; the count's tokens follow */
    TOKEN_PRAGMA_END,
} TokenKind;

typedef struct {
    Name *name; /* the spelling */
    Span span;
    TokenKind kind;
    bool starts_line, follows_space;
    bool is_painted; /* met inside its own expansion, so never expanded again */
} Token;

typedef LIST(Token) TokenList;

typedef struct {
    Unit *unit;
    const unsigned char *start, *cursor, *limit;
    uint32_t base; /* the Span offset of `start`; 0 gives every token `unit->span` */
    bool starts_line;
} Lexer;

/* `text[length]` must be NUL. */
Lexer lexer_open(Unit *unit, const char *text, size_t length, uint32_t base);
Token lexer_next(Lexer *lexer);
/* All tokens of a text that stands in no file. They take `unit->span`. */
TokenList tokens_of(Unit *unit, const char *text);

static inline bool token_is(Token token, const char *spelling)
{
    return token.name->text[0] == spelling[0] && strcmp(token.name->text, spelling) == 0;
}
/* The value of a number or a character. Reports a malformed one, and gives 0. */
Scalar token_value(Unit *unit, Token token);
/* What a string literal says, with \" and \\ undone. */
const char *token_unquoted(Unit *unit, Token token);

#endif
