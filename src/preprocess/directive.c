/* directive.c: the lines that start with '#'. */
#include "preprocess/state.h"

bool is_skipping(const Preprocessor *pp)
{
    return pp->conditionals.count && !LAST(pp->conditionals).is_live;
}

static bool branch_is_taken(Preprocessor *pp, Token directive, TokenList line)
{
    if (token_is(directive, "else"))
        return true;
    if (token_is(directive, "if") || token_is(directive, "elif"))
        return condition_holds(pp, directive, line);
    if (!line.count || line.items[0].kind != TOKEN_NAME) {
        diag_error(pp->unit, directive.span, "#%s needs a macro name", directive.name->text);
        return false;
    }
    Token name = line.items[0];
    if (line.count > 1)
        diag_warning(pp->unit, line.items[1].span,
                     "#%s tests only the name '%s'; use #if for a longer condition",
                     directive.name->text, name.name->text);
    return (name.name->macro || token_is(name, "__has_include")) == token_is(directive, "ifdef");
}

static void run_conditional(Preprocessor *pp, Token directive, TokenList line)
{
    if (starts_with(directive.name->text, "if")) {
        PUSH(pp->unit->arena, pp->conditionals,
             (Conditional){.span = directive.span, .was_taken = is_skipping(pp)});
    } else if (pp->conditionals.count <=
               (pp->files.count ? LAST(pp->files).outer_conditionals : 0)) {
        diag_error(pp->unit, directive.span, "#%s has no #if before it", directive.name->text);
        return;
    }
    Conditional *open = &LAST(pp->conditionals);
    if (token_is(directive, "endif")) {
        --pp->conditionals.count;
        return;
    }
    if (open->has_else)
        diag_error(pp->unit, directive.span, "#%s cannot follow #else", directive.name->text);
    open->has_else |= token_is(directive, "else");
    open->is_live = !open->was_taken && branch_is_taken(pp, directive, line);
    open->was_taken |= open->is_live;
}

static void pass_unroll_pragma(Preprocessor *pp, Token name, TokenList count)
{
    TokenList tokens = {0};
    PUSH(pp->unit->arena, tokens,
         (Token){
             .name = intern(pp->unit, "#pragma unroll"), .span = name.span, .kind = TOKEN_UNROLL});
    if (token_is(name, "nounroll"))
        PUSH(pp->unit->arena, tokens, token_from_text(pp, "1", name.span));
    EACH (token, count)
        PUSH(pp->unit->arena, tokens, token);
    PUSH(pp->unit->arena, tokens,
         (Token){
             .name = intern(pp->unit, "end of line"), .span = name.span, .kind = TOKEN_PRAGMA_END});
    read_next(pp, tokens);
}

static void run_pragma(Preprocessor *pp, TokenList line)
{
    if (!line.count)
        return;
    Token name = line.items[0];
    if (token_is(name, "once"))
        include_only_once(pp);
    else if (token_is(name, "unroll") || token_is(name, "nounroll"))
        pass_unroll_pragma(pp, name, tokens_after(line, 1));
    else if (token_is(name, "occa") && line.count > 1 && token_is(line.items[1], "attributes"))
        read_next(pp, tokens_after(line, 2));
    else if (token_is(name, "pack"))
        diag_error(pp->unit, name.span,
                   "#pragma pack is not supported; order the members so that they need no padding");
    else if (!token_is(name, "occa"))
        diag_warning(pp->unit, name.span, "#pragma %s is ignored", name.name->text);
}

static void run_include(Preprocessor *pp, Token directive, TokenList line)
{
    const char *name = header_name(pp, line);
    name = name ? name : header_name(pp, expand_tokens(pp, line));
    if (name && line.count)
        include_file(pp, name, line.items[0].span);
    else
        diag_error(pp->unit, directive.span, "#include needs \"FILE\" or <FILE>");
}

static void run_line(Preprocessor *pp, Token directive, TokenList line)
{
    line = expand_tokens(pp, line);
    Scalar number = line.count && line.items[0].kind == TOKEN_NUMBER
                        ? token_value(pp->unit, line.items[0])
                        : scalar_int(-1);
    if (number.kind != SCALAR_I32 || number.value.i < 0 || number.value.i > INT32_MAX / 2) {
        diag_error(pp->unit, directive.span, "#line needs a line number");
        return;
    }
    bool names_file = line.count > 1 && line.items[1].kind == TOKEN_STRING;
    source_renumber(pp->unit, directive.span, (int)number.value.i,
                    names_file ? token_unquoted(pp->unit, line.items[1])
                               : place_of(pp->unit, directive.span).path);
}

void run_directive(Preprocessor *pp, TokenList line)
{
    if (!line.count)
        return;
    Token directive = line.items[0];
    TokenList rest = tokens_after(line, 1);
    if (is_one_of(directive.name->text, "if ifdef ifndef elif else endif"))
        run_conditional(pp, directive, rest);
    else if (is_skipping(pp))
        return;
    else if (token_is(directive, "define"))
        define_macro(pp, directive, rest);
    else if (token_is(directive, "undef") && rest.count)
        rest.items[0].name->macro = NULL;
    else if (token_is(directive, "include"))
        run_include(pp, directive, rest);
    else if (token_is(directive, "pragma"))
        run_pragma(pp, rest);
    else if (token_is(directive, "line"))
        run_line(pp, directive, rest);
    else if (directive.kind == TOKEN_NUMBER)
        run_line(pp, directive, line);
    else if (token_is(directive, "error"))
        diag_error(pp->unit, directive.span, "#error %s", spell_tokens(pp, rest));
    else if (token_is(directive, "warning"))
        diag_warning(pp->unit, directive.span, "#warning %s", spell_tokens(pp, rest));
    else
        diag_error(pp->unit, directive.span, "'#%s' is not a valid directive",
                   spell_tokens(pp, line));
}

static Token advance(OpenFile *file)
{
    Token token = file->lookahead;
    file->lookahead = lexer_next(&file->lexer);
    return token;
}

static void close_file(Preprocessor *pp)
{
    for (; pp->conditionals.count > LAST(pp->files).outer_conditionals; --pp->conditionals.count)
        diag_warning(pp->unit, LAST(pp->conditionals).span,
                     "this conditional has no #endif, so it ends with the file");
    pp->end = LAST(pp->files).lookahead;
    --pp->files.count;
}

/* A directive may leave tokens to read, so its caller gets TOKEN_END only once no file is open. */
Token next_from_file(Preprocessor *pp)
{
    while (pp->files.count && !pp->pending.count) {
        OpenFile *file = &LAST(pp->files);
        if (file->lookahead.kind == TOKEN_END) {
            close_file(pp);
            continue;
        }
        Token token = advance(file);
        if (token.starts_line && token_is(token, "#")) {
            TokenList line = {0};
            while (!file->lookahead.starts_line)
                PUSH(pp->unit->arena, line, advance(file));
            run_directive(pp, line);
            pp->pending.count -= pp->pending.count && !LAST(pp->pending).tokens.count;
        } else if (!is_skipping(pp)) {
            return token;
        }
    }
    return pp->pending.count ? next_unexpanded(pp) : pp->end;
}
