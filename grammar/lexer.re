/* lexer.re: cuts text into preprocessing tokens. Keywords and values are decided later. */
#include "preprocess/token.h"
#include "support/diag.h"

static Span span_at(const Lexer *lexer, const unsigned char *at)
{
    if (!lexer->base)
        return lexer->unit->span;
    return (Span){.offset = lexer->base + (uint32_t)(at - lexer->start)};
}

static Token make_token(Lexer *lexer, TokenKind kind, const unsigned char *first, bool spaced)
{
    Token token = {
        .name = intern_bytes(lexer->unit, (const char *)first, (size_t)(lexer->cursor - first)),
        .span = span_at(lexer, first),
        .kind = kind,
        .starts_line = lexer->starts_line || kind == TOKEN_END,
        .follows_space = spaced,
    };
    lexer->starts_line = false;
    return token;
}

static Token respell(Lexer *lexer, const char *spelling, const unsigned char *first, bool spaced)
{
    Token token = make_token(lexer, TOKEN_PUNCTUATOR, first, spaced);
    token.name = intern(lexer->unit, spelling);
    return token;
}

Token lexer_next(Lexer *lexer)
{
    const unsigned char *marker;
    for (bool spaced = false;; spaced = true) {
        const unsigned char *first = lexer->cursor;
        /*!re2c
            re2c:api:style = free-form;
            re2c:define:YYCTYPE = "unsigned char";
            re2c:define:YYCURSOR = "lexer->cursor";
            re2c:define:YYLIMIT = "lexer->limit";
            re2c:define:YYMARKER = marker;
            re2c:yyfill:enable = 0;
            re2c:eof = 0;

            blank        = [ \t\v\f] | "\xC2\xA0" | "\xEF\xBB\xBF";
            open_comment = "/*" ([^*] | "*"+ [^*/])* "*"*;
            comment      = "/*" ([^*] | "*"+ [^*/])* "*"+ "/" | "//" [^\r\n]*;
            escape       = "\\" [^\r\n];
            name         = [A-Za-z_] [A-Za-z_0-9]*;
            number       = "."? [0-9] ([0-9A-Za-z_.] | [eEpP] [+-])*;
            character    = "'" ([^'\\\r\n\x00] | escape)+ "'";
            string       = '"' ([^"\\\r\n\x00] | escape)* '"';
            punctuator   = [[\](){}.,;:?~@#] | [-+*/%&|^<>=!] "="? | ("<<" | ">>") "="?
                         | "->" | "++" | "--" | "&&" | "||" | "..." | "##" | "::";

            blank+ | comment { continue; }
            [\r\n]           { lexer->starts_line = true; continue; }
            open_comment     { diag_fatal(lexer->unit, span_at(lexer, first), "this comment is never closed"); }
            name             { return make_token(lexer, TOKEN_NAME, first, spaced); }
            number           { return make_token(lexer, TOKEN_NUMBER, first, spaced); }
            character        { return make_token(lexer, TOKEN_CHARACTER, first, spaced); }
            string           { return make_token(lexer, TOKEN_STRING, first, spaced); }
            punctuator       { return make_token(lexer, TOKEN_PUNCTUATOR, first, spaced); }
            "<:"             { return respell(lexer, "[", first, spaced); }
            ":>"             { return respell(lexer, "]", first, spaced); }
            "<%"             { return respell(lexer, "{", first, spaced); }
            "%>"             { return respell(lexer, "}", first, spaced); }
            "%:"             { return respell(lexer, "#", first, spaced); }
            "%:%:"           { return respell(lexer, "##", first, spaced); }
            "$" [1-9]        { return make_token(lexer, TOKEN_HOLE, first, spaced); }
            [\x80-\xFF]+     { return make_token(lexer, TOKEN_STRAY, first, spaced); }
            $                { return make_token(lexer, TOKEN_END, first, spaced); }
            *                { return make_token(lexer, TOKEN_STRAY, first, spaced); }
        */
    }
}
