/* parse.c: the ways into the grammar. */
#include "parser.tab.h"

#include <string.h>

Program parse(Unit *unit, TokenList tokens, bool allows_external_names)
{
    Parser parser = {.unit = unit,
                     .reader = {.tokens = tokens, .opening = T_START_FILE},
                     .allows_external_names = allows_external_names};
    reader_learn_keywords(unit);
    okl_parse(&parser);
    diag_stop_on_errors(unit);
    if (!parser.program.kernels.count)
        diag_fatal(unit, LAST(tokens).span, "there is no @kernel function in this file");
    unit->span = (Span){0};
    return parser.program;
}

const Expr *parse_argument(Parser *parser, TokenList tokens, Span span)
{
    Reader enclosing = parser->reader;
    Span enclosing_span = parser->unit->span;
    parser->reader = (Reader){.tokens = tokens, .opening = T_START_EXPRESSION, .latest.span = span};
    const Expr *result = okl_parse(parser) == 0 ? parser->expr_result : expr_int(parser->unit, 1);
    parser->reader = enclosing;
    parser->unit->span = enclosing_span;
    return result;
}

static Parser parse_quoted(Unit *unit, const char *code, const Hole *holes, int opening)
{
    Span enclosing = unit->span;
    TokenList *tokens = map_get(&unit->templates, code);
    if (!tokens) {
        tokens = ARENA_NEW(unit->arena, TokenList);
        *tokens = tokens_of(unit, code);
        map_put(unit->arena, &unit->templates, code, tokens);
    }
    Parser parser = {
        .unit = unit, .reader = {.tokens = *tokens, .opening = opening}, .holes = holes};
    if (okl_parse(&parser) != 0)
        diag_fatal(unit, enclosing, "internal error: cannot build '%s'", code);
    unit->span = enclosing;
    return parser;
}

const Expr *quote_expr(Unit *unit, const char *code, const Hole *holes)
{
    return parse_quoted(unit, code, holes, T_START_EXPRESSION).expr_result;
}

const Stmt *quote_stmt(Unit *unit, const char *code, const Hole *holes)
{
    return parse_quoted(unit, code, holes, T_START_STATEMENTS).stmt_result;
}

bool constant_int(Parser *parser, const Expr *expr, const char *what, int64_t least, int64_t most,
                  int64_t *value)
{
    if (expr_is_int(expr, value) && *value >= least && *value <= most)
        return true;
    diag_error(parser->unit, expr->span, "%s must be an integer constant from %lld to %lld", what,
               (long long)least, (long long)most);
    *value = least;
    return false;
}

/* Of all that could come next, what was most likely left out. */
static const char *likeliest(const char *const *expected, int count)
{
    static const char *const choices[][2] = {{"a value", "an expression"},
                                             {"';'", "';'"},
                                             {"')'", "')'"},
                                             {"']'", "']'"},
                                             {"':'", "':'"},
                                             {"a name", "a name"},
                                             {"a type", "a type"},
                                             {"'}'", "'}'"},
                                             {"'('", "'('"}};
    for (int choice = 0; choice < COUNT_OF(choices); ++choice)
        for (int i = 0; i < count; ++i)
            if (strcmp(expected[i], choices[choice][0]) == 0)
                return choices[choice][1];
    return count ? expected[0] : "something else";
}

void report_syntax_error(Parser *parser, Span span, const char *const *expected, int count)
{
    const Reader *reader = &parser->reader;
    Token found = reader->latest;
    const char *wanted = likeliest(expected, count);
    bool lacks_semicolon = strcmp(wanted, "';'") == 0 && found.starts_line && reader->next > 1 &&
                           reader->next <= reader->tokens.count;
    if (found.kind == TOKEN_END && parser->function && reader->tokens.count &&
        LAST(reader->tokens).kind == TOKEN_END)
        diag_error(parser->unit, parser->function->span, "the body of '%s' is never closed",
                   parser->function->name->text);
    else if (found.kind == TOKEN_END)
        diag_error(parser->unit, span, "expected %s at the end", wanted);
    else if (lacks_semicolon)
        diag_error(parser->unit, reader->tokens.items[reader->next - 2].span,
                   "expected ';' after this");
    else if (token_is(found, "[") && strcmp(wanted, "an expression") == 0)
        diag_error(parser->unit, span, "C++'s lambdas are not supported in OKL");
    else if (token_is(found, "{") && parser->records.count)
        diag_error(parser->unit, span, "C++'s member functions are not supported in OKL");
    else if (token_is(found, ":") && reader->previous == ':' && strcmp(wanted, "';'") == 0)
        diag_error(
            parser->unit, span,
            "expected ';' before ':'; C++'s range loops and base classes are not supported in OKL");
    else
        diag_error(parser->unit, span, "expected %s before '%s'", wanted, found.name->text);
}
