/* reader.c: hands tokens to the grammar. It decides which names are types, joins qualified
 * names, and gathers attributes, so that the grammar needs one token of lookahead. */
#include "parser.tab.h"

#include <string.h>

enum { UNSUPPORTED = -1, BOOLEAN = -2, NULL_POINTER = -3, DROPPED = -4 };

static const struct {
    const char *spellings;
    int token;
    int value; /* of the first spelling; the others count on from it */
} keywords[] = {
    {"", T_NAME, 0},
    {"void bool char short int long float double signed unsigned auto", T_TYPE_WORD, WORD_VOID},
    {"_Bool", T_TYPE_WORD, WORD_BOOL},
    {"const volatile restrict typedef static __constant__", T_MODIFIER, WORD_CONST},
    {"constexpr __volatile__ __restrict__", T_MODIFIER, WORD_CONST},
    {"__restrict", T_MODIFIER, WORD_RESTRICT},
    {"inline __inline__ __forceinline__ __noinline__ __device__ __host__ register extern", DROPPED,
     0},
    {"struct union", T_RECORD, 0},
    {"for", T_FOR, 0},
    {"while", T_WHILE, 0},
    {"do", T_DO, 0},
    {"if", T_IF, 0},
    {"else", T_ELSE, 0},
    {"switch", T_SWITCH, 0},
    {"case", T_CASE, 0},
    {"default", T_DEFAULT, 0},
    {"break", T_BREAK, 0},
    {"continue", T_CONTINUE, 0},
    {"return", T_RETURN, 0},
    {"goto", T_GOTO, 0},
    {"enum", T_ENUM, 0},
    {"sizeof", T_SIZEOF, 0},
    {"namespace", T_NAMESPACE, 0},
    {"asm __asm__", T_ASM, 0},
    {"static_cast reinterpret_cast const_cast", T_NAMED_CAST, 0},
    {"false true", BOOLEAN, 0},
    {"nullptr", NULL_POINTER, 0},
    {"->", T_ARROW, 0},
    {"&&", T_AND, 0},
    {"||", T_OR, 0},
    {"...", T_ELLIPSIS, 0},
    {"|= ^= &=", T_COMPOUND, OP_BIT_OR},
    {"<<= >>= += -= *= /= %=", T_COMPOUND, OP_SHL},
    {"++ --", T_STEP, OP_ADD},
    {"<< >>", T_SHIFT, OP_SHL},
    {"== !=", T_EQUALITY, OP_EQ},
    {"<=", T_ORDER, OP_LE},
    {">=", T_ORDER, OP_GE},
    {"/ %", T_DIVIDE, OP_DIV},
    {"+ -", T_SIGN, OP_ADD},
    {"! ~", T_INVERT, OP_NOT},
    /* C programs may use these as names; see is_cxx_feature. */
    {"template class using operator new delete virtual try throw typename decltype static_assert",
     UNSUPPORTED, 0},
};

enum { VALUE_BITS = 8 };

void reader_learn_keywords(Unit *unit)
{
    for (int row = 0; row < COUNT_OF(keywords); ++row) {
        const char *at = keywords[row].spellings;
        for (int position = 0; *at; ++position, at += *at == ' ') {
            size_t length = strcspn(at, " ");
            intern_bytes(unit, at, length)->grammar_token =
                row << VALUE_BITS | (keywords[row].value + position);
            at += length;
        }
    }
}

static int keyword_of(Token token)
{
    return keywords[token.name->grammar_token >> VALUE_BITS].token;
}
static int value_of(Token token)
{
    return token.name->grammar_token & ((1 << VALUE_BITS) - 1);
}

static inline Token peek(Parser *parser, int ahead)
{
    const Reader *reader = &parser->reader;
    if (reader->next + ahead < reader->tokens.count)
        return reader->tokens.items[reader->next + ahead];
    return (Token){.name = intern(parser->unit, ""), .span = reader->latest.span};
}

static bool peeks(Parser *parser, int ahead, const char *spellings)
{
    return is_one_of(peek(parser, ahead).name->text, spellings);
}

static bool follows_type(const Parser *parser)
{
    return parser->reader.previous == T_TYPE_WORD || parser->reader.previous == T_TYPE_NAME;
}

/* `T(x)` and `T{x}`, as against the declaration `T (*x)[3]`. */
static bool starts_cast(Parser *parser)
{
    int previous = parser->reader.previous;
    if (follows_type(parser) || previous == T_MODIFIER || previous == T_ATTRIBUTE ||
        !peeks(parser, 0, "( {"))
        return false;
    if (peeks(parser, 0, "{"))
        return true;
    if (!peeks(parser, 1, "* &"))
        return !(peeks(parser, 2, ")") && peeks(parser, 3, "= ("));
    int close = 2;
    while (peek(parser, close).kind == TOKEN_NAME)
        ++close;
    return !(peeks(parser, close, ")") && peeks(parser, close + 1, "[ ( ="));
}

static Name *read_qualified_name(Parser *parser, Token first)
{
    Name *name = first.kind == TOKEN_NAME ? first.name
                                          : parser->reader.tokens.items[parser->reader.next++].name;
    while (token_is(peek(parser, 0), "::") && peek(parser, 1).kind == TOKEN_NAME) {
        Name *last = peek(parser, 1).name;
        name = strcmp(name->text, "std") == 0
                   ? last
                   : intern(parser->unit,
                            arena_printf(parser->unit->arena, "%s::%s", name->text, last->text));
        parser->reader.next += 2;
    }
    return first.kind == TOKEN_NAME
               ? name
               : intern(parser->unit, arena_printf(parser->unit->arena, "::%s", name->text));
}

static int classify_name(Parser *parser, Token token, OKL_STYPE *value)
{
    Name *name = value->T_NAME = read_qualified_name(parser, token);
    int previous = parser->reader.previous;
    if (follows_type(parser) || previous == '.' || previous == T_ARROW || previous == T_RECORD ||
        previous == T_ENUM || previous == T_GOTO || previous == T_NAMESPACE || parser->holes ||
        peeks(parser, 0, "= ; . ->"))
        return T_NAME;
    const Type *type = scope_find_type(parser, name);
    Token next = peek(parser, 0);
    bool looks_declared = next.kind == TOKEN_NAME && keyword_of(next) != T_ELSE;
    if (!type &&
        (looks_declared ||
         ((previous == T_MODIFIER || previous == T_ATTRIBUTE) && token_is(next, "*"))) &&
        !scope_find(parser, name)) {
        diag_error(parser->unit, token.span, "unknown type name '%s'%s", name->text,
                   scope_suggest(parser, name));
        diag_note(parser->unit, token.span, "if the application supplies it, pass it as -D%s=...",
                  name->text);
        type = TYPE_INT;
        scope_bind(parser, name, symbol_new(parser->unit, SYMBOL_TYPEDEF, name, type));
    }
    if (!type)
        return T_NAME;
    value->T_TYPE_NAME = type;
    return starts_cast(parser) ? T_CAST_TYPE : T_TYPE_NAME;
}

/* True where a C++ keyword is used as one, rather than as a name that C allows. */
static bool is_cxx_feature(Parser *parser, Token token)
{
    if (token_is(token, "operator"))
        return follows_type(parser) && !peeks(parser, 0, ", ) ; = [");
    if (follows_type(parser) || scope_find(parser, token.name) || parser->reader.previous == '.' ||
        parser->reader.previous == T_ARROW)
        return false;
    return peek(parser, 0).kind == TOKEN_NAME || peeks(parser, 0, "< ( {");
}

static int read_loop_attributes(Parser *parser, Attribute first, OKL_STYPE *value, Span *span)
{
    Reader *reader = &parser->reader;
    AttributeList list = attributes_with(parser, (AttributeList){0}, first);
    while (starts_attribute(peek(parser, 0)))
        list = attributes_with(parser, list, read_attribute(parser, reader->tokens, &reader->next));
    value->T_FOR = list;
    if (peeks(parser, 0, ")") && reader->previous == ';')
        return T_LOOP_ATTRIBUTES;
    if (peeks(parser, 0, "for while do")) {
        *span = peek(parser, 0).span;
        return keyword_of(reader->tokens.items[reader->next++]);
    }
    if (first.kind == ATTRIBUTE_UNROLL)
        diag_warning(parser->unit, first.span, "#pragma unroll is ignored, as no loop follows it");
    else if (first.kind != ATTRIBUTE_UNKNOWN)
        diag_error(parser->unit, first.span, "@%s belongs on a for loop", first.name);
    return DROPPED;
}

static int classify_attribute(Parser *parser, OKL_STYPE *value, Span *span)
{
    --parser->reader.next;
    Attribute attribute = value->T_ATTRIBUTE =
        read_attribute(parser, parser->reader.tokens, &parser->reader.next);
    if (attribute.kind == ATTRIBUTE_UNKNOWN)
        return DROPPED;
    if (attribute.kind < ATTRIBUTE_OUTER)
        return T_ATTRIBUTE;
    if (attribute.kind < ATTRIBUTE_BARRIER)
        return read_loop_attributes(parser, attribute, value, span);
    return attribute.kind == ATTRIBUTE_BARRIER ? T_BARRIER : T_ATOMIC;
}

static int classify_hole(const Parser *parser, Token token, OKL_STYPE *value)
{
    Hole hole = parser->holes[token.name->text[1] - '1'];
    if (hole.stmt)
        value->T_STATEMENT = hole.stmt;
    else if (hole.type)
        value->T_TYPE_NAME = hole.type;
    else
        value->T_VALUE = hole.expr;
    return hole.stmt ? T_STATEMENT : hole.type ? T_TYPE_NAME : T_VALUE;
}

static int classify_keyword(Parser *parser, Token token, OKL_STYPE *value)
{
    Unit *unit = parser->unit;
    int keyword = keyword_of(token);
    switch (keyword) {
    case UNSUPPORTED:
        if (is_cxx_feature(parser, token))
            diag_fatal(unit, token.span, "C++'s '%s' is not supported in OKL", token.name->text);
        return classify_name(parser, token, value);
    case BOOLEAN:
        value->T_VALUE = expr_bool(unit, value_of(token));
        return T_VALUE;
    case NULL_POINTER:
        value->T_VALUE = expr_null(unit);
        return T_VALUE;
    case DROPPED:
        parser->reader.next += token_is(token, "extern") && peeks(parser, 0, "\"C\"");
        return DROPPED;
    case T_TYPE_WORD:
        value->T_TYPE_WORD = value_of(token);
        if (!starts_cast(parser))
            return keyword;
        value->T_CAST_TYPE =
            specifiers_type(parser, specifiers_word(specifiers_new(parser), value_of(token)));
        return T_CAST_TYPE;
    case T_MODIFIER:
        value->T_MODIFIER = value_of(token);
        return keyword;
    case T_RECORD:
        value->T_RECORD = value_of(token);
        return keyword;
    case T_FOR:
    case T_WHILE:
    case T_DO:
        value->T_FOR = (AttributeList){0};
        return keyword;
    case T_ENUM:
        if (peeks(parser, 0, "class struct"))
            diag_fatal(unit, token.span, "C++'s 'enum class' is not supported in OKL");
        return keyword;
    default:
        value->T_COMPOUND = value_of(token);
        return keyword;
    }
}

/* OCCA reads `(a; + b)` as `(a + b)`, and real files depend on it. */
static int classify_punctuator(Parser *parser, Token token)
{
    Reader *reader = &parser->reader;
    int kind = token.name->length == 1 ? token.name->text[0] : T_OKL_UNDEF;
    if (kind == ';' && reader->parentheses && peeks(parser, 0, "+ -")) {
        diag_warning(parser->unit, token.span,
                     "this ';' stands inside parentheses, so it is ignored");
        return DROPPED;
    }
    if (kind == '(' && reader->previous != T_FOR)
        ++reader->parentheses;
    if (kind == ')' && reader->parentheses)
        --reader->parentheses;
    if (kind == ';')
        reader->parentheses = 0;
    return kind;
}

static int classify(Parser *parser, Token token, OKL_STYPE *value, Span *span)
{
    Unit *unit = parser->unit;
    if (starts_attribute(token))
        return classify_attribute(parser, value, span);
    if (token.name->grammar_token)
        return classify_keyword(parser, token, value);
    if (token.kind == TOKEN_NAME || (token_is(token, "::") && peek(parser, 0).kind == TOKEN_NAME))
        return classify_name(parser, token, value);
    if (token.kind == TOKEN_HOLE && parser->holes)
        return classify_hole(parser, token, value);
    switch (token.kind) {
    case TOKEN_END:
        return T_YYEOF;
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
        value->T_VALUE = expr_number(unit, token_value(unit, token), token.name->text);
        return T_VALUE;
    case TOKEN_STRING:
        value->T_STRING = token;
        return T_STRING;
    case TOKEN_PUNCTUATOR:
        return classify_punctuator(parser, token);
    default:
        if (token_is(token, "\\")) {
            diag_warning(unit, token.span,
                         "this backslash does not end its line, so it is ignored");
            return DROPPED;
        }
        if (token_is(token, "\"") || token_is(token, "'"))
            diag_error(unit, token.span, "this quotation mark is never closed");
        else
            diag_error(unit, token.span,
                       "this character cannot stand outside a comment or a string");
        return T_OKL_error;
    }
}

static void remember(Parser *parser, int kind)
{
    Reader *reader = &parser->reader;
    bool is_decoration = kind == T_MODIFIER || kind == T_ATTRIBUTE || kind == '*' || kind == '&';
    if (is_decoration && (follows_type(parser) || reader->previous == T_RECORD))
        return;
    bool is_tag = kind == T_NAME && (reader->previous == T_RECORD || reader->previous == T_ENUM ||
                                     reader->previous == T_NAMESPACE);
    if (!is_tag && parser->function && (kind == T_NAME || kind == ']') &&
        token_is(peek(parser, 0), "{"))
        reader->opening = T_DIRECT;
    reader->previous = is_tag ? T_TYPE_NAME : kind;
}

int okl_lex(OKL_STYPE *value, Span *span, Parser *parser)
{
    Reader *reader = &parser->reader;
    int kind = reader->opening ? reader->opening : DROPPED;
    Span enclosing = *span = parser->unit->span;
    reader->opening = 0;
    while (kind == DROPPED) {
        Token token = reader->latest = peek(parser, 0);
        ++reader->next;
        if (!parser->holes)
            parser->unit->span = *span = token.span;
        kind = classify(parser, token, value, span);
    }
    remember(parser, kind);
    parser->unit->span = enclosing;
    return kind;
}
