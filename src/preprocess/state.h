/* state.h: what the files of the preprocessor share. */
#ifndef OKLC_PREPROCESS_STATE_H
#define OKLC_PREPROCESS_STATE_H
#include "preprocess/preprocess.h"
#include "support/diag.h"
#include "support/limits.h"
#include "support/source.h"

#include <string.h>

typedef enum { MACRO_PLAIN, MACRO_FILE, MACRO_LINE, MACRO_COUNTER } MacroKind;

typedef struct Macro {
    MacroKind kind;
    Span span;
    Map parameters; /* from each name to one more than its index */
    TokenList body;
    bool takes_arguments, is_variadic;
    bool is_predefined; /* users may replace it without a warning */
    bool is_expanding;
} Macro;

/* Tokens that are read before the file goes on. */
typedef struct {
    TokenList tokens;
    int next;
    Macro *macro;   /* that made them, if any */
    bool is_fenced; /* reading ends with them */
} Pending;

typedef struct {
    Source *source;
    Lexer lexer;
    Token lookahead;
    int outer_conditionals;
} OpenFile;

typedef struct {
    Span span;
    bool is_live, was_taken, has_else;
} Conditional;

typedef struct {
    Unit *unit;
    const Input *input;
    LIST(OpenFile) files;
    LIST(Pending) pending;
    LIST(Conditional) conditionals;
    Map once_only; /* of the names of resolved paths */
    Token end;
    int macro_nesting, counter;
    long macro_tokens;
    bool in_condition, is_predefining;
    Preprocessed result;
} Preprocessor;

/* macro.c */
void define_macro(Preprocessor *pp, Token directive, TokenList line);
Token next_unexpanded(Preprocessor *pp);
Token next_expanded(Preprocessor *pp);
TokenList expand_tokens(Preprocessor *pp, TokenList tokens);
void read_next(Preprocessor *pp, TokenList tokens);
void unread(Preprocessor *pp, Token token);
const char *spell_tokens(Preprocessor *pp, TokenList tokens);
Token token_from_text(Preprocessor *pp, const char *text, Span span);

/* directive.c */
Token next_from_file(Preprocessor *pp);
void run_directive(Preprocessor *pp, TokenList line);
bool is_skipping(const Preprocessor *pp);

/* include.c */
void open_text(Preprocessor *pp, const char *path, const char *text, size_t length);
void open_main_file(Preprocessor *pp);
void include_file(Preprocessor *pp, const char *name, Span span);
bool include_exists(Preprocessor *pp, const char *name);
void include_only_once(Preprocessor *pp);
/* The name in `"name"` or `<name>`, or NULL. */
const char *header_name(Preprocessor *pp, TokenList tokens);

/* condition.c */
bool condition_holds(Preprocessor *pp, Token directive, TokenList line);

static inline TokenList tokens_after(TokenList tokens, int skipped)
{
    int count = tokens.count - skipped;
    return count > 0 ? (TokenList){tokens.items + skipped, count, count} : (TokenList){0};
}

#endif
