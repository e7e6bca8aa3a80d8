/* preprocess.c: reads the inputs in order, and runs the directives that are spelled as strings. */
#include "preprocess/state.h"
#include "support/embed.h"

EMBED(predefined_macros, "src/preprocess/predefined.okl");

/* The string in `("...")`, as tokens placed where it stands. */
static TokenList read_quoted_tokens(Preprocessor *pp, Token keyword, const char *prefix)
{
    Token open = next_expanded(pp), string = next_expanded(pp), close = next_expanded(pp);
    if (!token_is(open, "(") || string.kind != TOKEN_STRING || !token_is(close, ")")) {
        diag_error(pp->unit, keyword.span, "'%s' takes one string in parentheses",
                   keyword.name->text);
        return (TokenList){0};
    }
    pp->unit->span = string.span;
    return tokens_of(
        pp->unit, arena_printf(pp->unit->arena, "%s%s", prefix, token_unquoted(pp->unit, string)));
}

static bool skip_if(Preprocessor *pp, const char *spelling, bool is_consumed)
{
    Token next = next_unexpanded(pp);
    bool matches = token_is(next, spelling);
    if (!matches || !is_consumed)
        unread(pp, next);
    return matches;
}

/* _Pragma("..."), OKL("...") and @directive("..."). */
static bool run_quoted_directive(Preprocessor *pp, Token token)
{
    if (token_is(token, "_Pragma")) {
        run_directive(pp, read_quoted_tokens(pp, token, "pragma "));
    } else if (token_is(token, "OKL") && skip_if(pp, "(", false)) {
        TokenList attributes = read_quoted_tokens(pp, token, "");
        if (!attributes.count || !token_is(attributes.items[attributes.count > 1], "barrier"))
            skip_if(pp, ";", true);
        read_next(pp, attributes);
    } else if (token_is(token, "@") && skip_if(pp, "directive", true)) {
        token.name = intern(pp->unit, "@directive");
        TokenList line = read_quoted_tokens(pp, token, "");
        if (line.count && !token_is(line.items[0], "#"))
            diag_error(pp->unit, token.span, "the string of @directive must start with '#'");
        else
            run_directive(pp, tokens_after(line, 1));
    } else {
        return false;
    }
    return true;
}

static void read_open_files(Preprocessor *pp)
{
    for (Token token; (token = next_expanded(pp)).kind != TOKEN_END;) {
        if (run_quoted_directive(pp, token))
            continue;
        if (pp->result.tokens.count == MAX_TOKENS)
            diag_fatal(pp->unit, token.span, "the source exceeds the limit of %d tokens",
                       MAX_TOKENS);
        PUSH(pp->unit->arena, pp->result.tokens, token);
    }
}

static void read_text(Preprocessor *pp, const char *path, const char *text)
{
    open_text(pp, path, text, strlen(text));
    read_open_files(pp);
}

static void define_dynamic(Preprocessor *pp, const char *name, MacroKind kind)
{
    Macro macro = {.kind = kind, .is_predefined = true};
    intern(pp->unit, name)->macro = ARENA_CLONE(pp->unit->arena, &macro);
}

static void predefine(Preprocessor *pp)
{
    const char *mode = pp->input->mode;
    pp->is_predefining = true;
    read_text(pp, "<built-in>", predefined_macros);
    read_text(pp, "<built-in>",
              arena_printf(pp->unit->arena, "#define OKL_MODE \"%s\"\n%s", mode,
                           strcmp(mode, "CUDA") == 0 ? "#define OCCA_USING_GPU 1" : ""));
    pp->is_predefining = false;
    define_dynamic(pp, "__FILE__", MACRO_FILE);
    define_dynamic(pp, "__LINE__", MACRO_LINE);
    define_dynamic(pp, "__COUNTER__", MACRO_COUNTER);
}

/* Read as one directive whatever it holds, so a newline in a value starts no other. */
static void define_from_option(Preprocessor *pp, const char *definition)
{
    int name_length = (int)strcspn(definition, "=");
    const char *text = arena_printf(pp->unit->arena, "%.*s %s", name_length, definition,
                                    definition[name_length] ? definition + name_length + 1 : "1");
    Source *source = source_add(pp->unit, "<command line>", text, strlen(text));
    Lexer lexer = lexer_open(pp->unit, source->text, source->length, source->base);
    TokenList line = {0};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        PUSH(pp->unit->arena, line, token);
    define_macro(pp, (Token){.span.offset = source->base}, line);
}

Preprocessed preprocess(Unit *unit, const Input *input)
{
    Preprocessor pp = {.unit = unit, .input = input, .end.name = intern(unit, "")};
    predefine(&pp);
    EACH (definition, input->defines)
        define_from_option(&pp, definition);
    EACH (path, input->includes) {
        include_file(&pp, path, (Span){0});
        read_open_files(&pp);
    }
    EACH (text, input->headers)
        read_text(&pp, "<header>", text);
    open_main_file(&pp);
    read_open_files(&pp);
    PUSH(unit->arena, pp.result.tokens, pp.end);
    unit->span = (Span){0};
    return pp.result;
}
