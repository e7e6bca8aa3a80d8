/* macro.c: defining and expanding macros. A macro is switched off while its expansion is read. */
#include "preprocess/state.h"

typedef struct {
    TokenList written, expanded;
    bool is_expanded;
} Argument;

typedef LIST(Argument) ArgumentList;

static int parameter_index(const Macro *macro, Token token)
{
    return (int)(intptr_t)map_get(&macro->parameters, token.name) - 1;
}

/* Returns where the body starts in `line`, or 0 for a malformed list. */
static int read_parameters(Preprocessor *pp, Macro *macro, TokenList line)
{
    int at = 2;
    if (at < line.count && token_is(line.items[at], ")"))
        return at + 1;
    for (; at + 1 < line.count && !macro->is_variadic; at += 2) {
        Token parameter = line.items[at];
        macro->is_variadic = token_is(parameter, "...");
        if (macro->is_variadic)
            parameter.name = intern(pp->unit, "__VA_ARGS__");
        if ((!macro->is_variadic && parameter.kind != TOKEN_NAME) ||
            parameter_index(macro, parameter) >= 0)
            return 0;
        if (!macro->is_variadic && at + 2 < line.count && token_is(line.items[at + 1], "...")) {
            macro->is_variadic = true;
            ++at;
        }
        map_put(pp->unit->arena, &macro->parameters, parameter.name,
                (void *)(macro->parameters.count + 1));
        if (token_is(line.items[at + 1], ")"))
            return at + 2;
        if (!token_is(line.items[at + 1], ","))
            return 0;
    }
    return 0;
}

static bool body_is_sound(Preprocessor *pp, const Macro *macro)
{
    EACH (token, macro->body) {
        bool is_last = token_at == macro->body.count - 1;
        const char *problem = NULL;
        if (token_is(token, "##") && (token_at == 0 || is_last))
            problem = "'##' needs a token on each side";
        if (macro->takes_arguments && token_is(token, "#") &&
            (is_last || parameter_index(macro, macro->body.items[token_at + 1]) < 0))
            problem = "'#' must stand before a macro parameter";
        if (problem) {
            diag_error(pp->unit, token.span, "%s", problem);
            return false;
        }
    }
    return true;
}

static bool same_body(const Macro *a, const Macro *b)
{
    if (a->body.count != b->body.count || a->parameters.count != b->parameters.count)
        return false;
    EACH (token, a->body)
        if (token.name != b->body.items[token_at].name)
            return false;
    return true;
}

void define_macro(Preprocessor *pp, Token directive, TokenList line)
{
    if (!line.count || line.items[0].kind != TOKEN_NAME || token_is(line.items[0], "defined")) {
        diag_error(pp->unit, directive.span, "#define needs a macro name");
        return;
    }
    Name *name = line.items[0].name;
    Macro *macro = ARENA_NEW(pp->unit->arena, Macro);
    macro->span = line.items[0].span;
    macro->is_predefined = pp->is_predefining;
    macro->takes_arguments =
        line.count > 1 && token_is(line.items[1], "(") && !line.items[1].follows_space;
    int body_start = macro->takes_arguments ? read_parameters(pp, macro, line) : 1;
    if (!body_start) {
        diag_error(pp->unit, macro->span,
                   "the parameters of macro '%s' must be distinct names between commas",
                   name->text);
        return;
    }
    macro->body = tokens_after(line, body_start);
    if (!body_is_sound(pp, macro))
        return;
    if (name->macro && !name->macro->is_predefined && !same_body(name->macro, macro)) {
        diag_warning(pp->unit, macro->span, "macro '%s' is redefined; this definition wins",
                     name->text);
        diag_note(pp->unit, name->macro->span, "the earlier definition is here");
    }
    name->macro = macro;
}

void read_next(Preprocessor *pp, TokenList tokens)
{
    PUSH(pp->unit->arena, pp->pending, (Pending){.tokens = tokens});
}

void unread(Preprocessor *pp, Token token)
{
    if (token.kind != TOKEN_END)
        read_next(pp, (TokenList){ARENA_CLONE(pp->unit->arena, &token), 1, 1});
}

Token next_unexpanded(Preprocessor *pp)
{
    for (; pp->pending.count; --pp->pending.count) {
        Pending *top = &LAST(pp->pending);
        if (top->next < top->tokens.count) {
            Token token = top->tokens.items[top->next++];
            token.is_painted |= token.name->macro && token.name->macro->is_expanding;
            return token;
        }
        if (top->is_fenced)
            return pp->end;
        if (top->macro)
            top->macro->is_expanding = false;
    }
    return next_from_file(pp);
}

static void add_counted(Preprocessor *pp, TokenList *tokens, Token token)
{
    if (++pp->macro_tokens > MAX_MACRO_TOKENS)
        diag_fatal(pp->unit, token.span, "macro expansion exceeds the limit of %d tokens",
                   MAX_MACRO_TOKENS);
    PUSH(pp->unit->arena, *tokens, token);
}

TokenList expand_tokens(Preprocessor *pp, TokenList tokens)
{
    if (!tokens.count)
        return tokens;
    if (++pp->macro_nesting > MAX_MACRO_NESTING)
        diag_fatal(pp->unit, tokens.items[0].span, "macro calls nest deeper than the limit of %d",
                   MAX_MACRO_NESTING);
    PUSH(pp->unit->arena, pp->pending, (Pending){.tokens = tokens, .is_fenced = true});
    TokenList expanded = {0};
    for (Token token; (token = next_expanded(pp)).kind != TOKEN_END;)
        add_counted(pp, &expanded, token);
    --pp->pending.count;
    --pp->macro_nesting;
    return expanded;
}

const char *spell_tokens(Preprocessor *pp, TokenList tokens)
{
    Text text = {.arena = pp->unit->arena};
    EACH (token, tokens) {
        if (token_at && token.follows_space)
            text_add(&text, " ");
        text_add(&text, token.name->text);
    }
    return text_string(&text);
}

Token token_from_text(Preprocessor *pp, const char *text, Span span)
{
    pp->unit->span = span;
    TokenList tokens = tokens_of(pp->unit, text);
    /* Pasting and quoting can double a token's length at each step. */
    pp->macro_tokens += tokens.count ? tokens.items[0].name->length / 8 : 0;
    if (tokens.count == 1)
        return tokens.items[0];
    diag_error(pp->unit, span, "pasting gives '%s', which is not one token", text);
    return (Token){.name = intern(pp->unit, "0"), .span = span, .kind = TOKEN_NUMBER};
}

static Token stringify(Preprocessor *pp, TokenList tokens, Span span)
{
    Text quoted = {.arena = pp->unit->arena};
    text_add(&quoted, "\"");
    for (const char *at = spell_tokens(pp, tokens); *at; ++at) {
        if (*at == '"' || *at == '\\')
            text_add(&quoted, "\\");
        text_add_bytes(&quoted, at, 1);
    }
    text_add(&quoted, "\"");
    return token_from_text(pp, quoted.bytes, span);
}

static bool check_argument_count(Preprocessor *pp, Token use, const Macro *macro,
                                 ArgumentList *arguments)
{
    int wanted = (int)macro->parameters.count;
    if (arguments->count == wanted + 1 && !LAST(*arguments).written.count) {
        if (wanted)
            diag_warning(pp->unit, use.span, "the empty extra argument of macro '%s' is ignored",
                         use.name->text);
        --arguments->count;
    }
    if (macro->is_variadic && arguments->count == wanted - 1)
        PUSH(pp->unit->arena, *arguments, (Argument){0});
    if (arguments->count == wanted)
        return true;
    diag_error(pp->unit, use.span, "macro '%s' takes %d arguments, not %d", use.name->text, wanted,
               arguments->count);
    diag_note(pp->unit, macro->span, "it is defined here");
    return false;
}

static bool read_arguments(Preprocessor *pp, Token use, const Macro *macro, ArgumentList *arguments)
{
    PUSH(pp->unit->arena, *arguments, (Argument){0});
    for (int depth = 0;;) {
        Token token = next_unexpanded(pp);
        if (token.kind == TOKEN_END) {
            diag_error(pp->unit, use.span, "the arguments of macro '%s' are never closed",
                       use.name->text);
            return false;
        }
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth < 0)
            return check_argument_count(pp, use, macro, arguments);
        bool takes_the_rest =
            macro->is_variadic && arguments->count == (int)macro->parameters.count;
        if (!depth && token_is(token, ",") && !takes_the_rest)
            PUSH(pp->unit->arena, *arguments, (Argument){0});
        else
            add_counted(pp, &LAST(*arguments).written, token);
    }
}

static TokenList expanded_argument(Preprocessor *pp, Argument *argument)
{
    if (!argument->is_expanded)
        argument->expanded = expand_tokens(pp, argument->written);
    argument->is_expanded = true;
    return argument->expanded;
}

static void paste(Preprocessor *pp, Token *left, Token right)
{
    bool follows_space = left->follows_space;
    *left = token_from_text(
        pp, arena_printf(pp->unit->arena, "%s%s", left->name->text, right.name->text), left->span);
    left->follows_space = follows_space;
}

static TokenList substitute_arguments(Preprocessor *pp, const Macro *macro, Token use,
                                      ArgumentList arguments)
{
    PUSH(pp->unit->arena, pp->unit->expansions, (Expansion){use.name, use.span});
    uint32_t expansion = (uint32_t)pp->unit->expansions.count;
    TokenList body = macro->body,
              out = {ARENA_ARRAY(pp->unit->arena, Token, body.count), 0, body.count};
    int operand_start = 0; /* where the left operand of a '##' began; it may be empty */
    for (int at = 0; at < body.count; ++at) {
        bool is_pasted = token_is(body.items[at], "##");
        Token token = body.items[at += is_pasted];
        token.span.expansion = expansion;
        TokenList piece = {&token, 1, 1};
        bool follows_space = at ? token.follows_space : use.follows_space;
        int parameter = parameter_index(macro, token);
        if (macro->takes_arguments && token_is(token, "#")) {
            token = stringify(pp, arguments.items[parameter_index(macro, body.items[++at])].written,
                              token.span);
        } else if (parameter >= 0 && arguments.items) {
            bool is_raw = is_pasted || (at + 1 < body.count && token_is(body.items[at + 1], "##"));
            piece = is_raw ? arguments.items[parameter].written
                           : expanded_argument(pp, &arguments.items[parameter]);
        }
        if (!is_pasted)
            operand_start = out.count;
        bool has_left = out.count > operand_start;
        if (has_left && macro->is_variadic && parameter == arguments.count - 1 &&
            token_is(LAST(out), ",")) {
            out.count -= !piece.count; /* GNU's `, ## __VA_ARGS__` */
            has_left = false;
        }
        EACH (added, piece) {
            if (added_at == 0)
                added.follows_space = follows_space;
            if (added_at == 0 && has_left)
                paste(pp, &LAST(out), added);
            else
                add_counted(pp, &out, added);
        }
    }
    return out;
}

static Token dynamic_value(Preprocessor *pp, MacroKind kind, Token use)
{
    Text text = {.arena = pp->unit->arena};
    Place place = place_of(pp->unit, use.span);
    if (kind == MACRO_FILE)
        text_add_quoted(&text, place.path);
    else
        text_printf(&text, "%d", kind == MACRO_LINE ? place.line : pp->counter++);
    return token_from_text(pp, text.bytes, use.span);
}

static Token defined_value(Preprocessor *pp, Token defined)
{
    Token name = next_unexpanded(pp);
    bool is_bracketed = token_is(name, "(");
    if (is_bracketed)
        name = next_unexpanded(pp);
    if (name.kind != TOKEN_NAME || (is_bracketed && !token_is(next_unexpanded(pp), ")")))
        diag_error(pp->unit, defined.span, "'defined' needs one macro name");
    return token_from_text(pp, name.name->macro || token_is(name, "__has_include") ? "1" : "0",
                           defined.span);
}

Token next_expanded(Preprocessor *pp)
{
    for (;;) {
        Token token = next_unexpanded(pp);
        Macro *macro = token.name->macro;
        if (pp->in_condition && token_is(token, "defined"))
            return defined_value(pp, token);
        if (!macro || token.is_painted)
            return token;
        if (macro->kind != MACRO_PLAIN)
            return dynamic_value(pp, macro->kind, token);
        ArgumentList arguments = {0};
        if (macro->takes_arguments) {
            Token next = next_unexpanded(pp);
            if (!token_is(next, "(")) {
                unread(pp, next);
                return token;
            }
            if (!read_arguments(pp, token, macro, &arguments))
                continue;
        }
        PUSH(
            pp->unit->arena, pp->pending,
            (Pending){.tokens = substitute_arguments(pp, macro, token, arguments), .macro = macro});
        macro->is_expanding = true;
    }
}
