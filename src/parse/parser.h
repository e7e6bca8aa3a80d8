/* parser.h: what the grammar and the files behind its actions share. */
#ifndef OKLC_PARSE_PARSER_H
#define OKLC_PARSE_PARSER_H
#include "parse/parse.h"
#include "parse/quote.h"
#include "support/diag.h"

typedef enum {
    /* On declarations. */
    ATTRIBUTE_KERNEL,
    ATTRIBUTE_SHARED,
    ATTRIBUTE_EXCLUSIVE,
    ATTRIBUTE_RESTRICT,
    ATTRIBUTE_DIM,
    ATTRIBUTE_DIM_ORDER,
    ATTRIBUTE_GLOBAL_POINTER,
    ATTRIBUTE_IMPLICIT_ARGUMENT,
    ATTRIBUTE_GLOBAL,
    ATTRIBUTE_MULTIPLE_OF,
    ATTRIBUTE_MAX_CONTIGUOUS,
    ATTRIBUTE_MAX_CONSTANCY,
    ATTRIBUTE_ALIGNED,
    /* On loops. */
    ATTRIBUTE_OUTER,
    ATTRIBUTE_INNER,
    ATTRIBUTE_TILE,
    ATTRIBUTE_NO_BARRIER,
    ATTRIBUTE_MAX_INNER_DIMS,
    ATTRIBUTE_SIMD_LENGTH,
    ATTRIBUTE_REDUCE,
    ATTRIBUTE_SCAN,
    ATTRIBUTE_UNROLL,
    /* On other statements. */
    ATTRIBUTE_BARRIER,
    ATTRIBUTE_ATOMIC,
    ATTRIBUTE_UNKNOWN,
} AttributeKind;

typedef LIST(TokenList) ArgumentList;

/* Arguments stay tokens until they are needed: those of @dim may name what is declared later. */
typedef struct {
    AttributeKind kind;
    const char *name;
    Span span;
    ArgumentList arguments;
} Attribute;
typedef LIST(Attribute) AttributeList;

typedef struct Dims {
    ArgumentList sizes;
    LIST(int) order; /* index positions, fastest first */
} Dims;

typedef struct Binding {
    Name *name;
    Symbol *symbol;
    int depth;
    struct Binding *hidden, *earlier;
} Binding;

typedef enum {
    WORD_VOID,
    WORD_BOOL,
    WORD_CHAR,
    WORD_SHORT,
    WORD_INT,
    WORD_LONG,
    WORD_FLOAT,
    WORD_DOUBLE,
    WORD_SIGNED,
    WORD_UNSIGNED,
    WORD_AUTO,
    WORD_CONST,
    WORD_VOLATILE,
    WORD_RESTRICT,
    WORD_TYPEDEF,
    WORD_STATIC,
    WORD_CONSTANT_MEMORY,
    WORD_COUNT,
} Word;

typedef struct {
    Span span;
    int words[WORD_COUNT];
    const Type *named; /* a typedef, struct, union or enum */
    AttributeList attributes;
} Specifiers;

typedef enum {
    DECLARATOR_NAME,
    DECLARATOR_POINTER,
    DECLARATOR_REFERENCE,
    DECLARATOR_ARRAY,
    DECLARATOR_FUNCTION
} DeclaratorKind;

/* Applies to the type on its left, and hands the result to `inner`. */
typedef struct Declarator {
    DeclaratorKind kind;
    Span span;
    Name *name;
    const struct Declarator *inner;
    const Specifiers *qualifiers;
    const Expr *length;
    SymbolList parameters;
} Declarator;

typedef struct {
    const Name *member;
    const Expr *index;
    bool is_nested; /* as in .a.b */
} Designator;

typedef struct Initialiser {
    Span span;
    const Expr *expr; /* NULL for braces */
    Designator designator;
    LIST(const struct Initialiser *) items;
} Initialiser;

typedef struct {
    const Specifiers *specifiers;
    const Type *base;
    StmtList statements;
    Symbol *latest;
    const Symbol *prototype; /* the latest as this declaration spells it, if it is a function */

} Declaration;

typedef struct {
    TokenList tokens;
    int next;
    int opening;  /* a token to give before the next one in the text */
    int previous; /* the last token, skipping qualifiers and stars after a type */
    Token latest;
    int parentheses; /* those open, leaving out that of a for loop's header */
} Reader;

typedef struct {
    Unit *unit;
    Reader reader;
    const Hole *holes; /* set for quoted code */
    bool allows_external_names;
    Binding *bindings;
    int depth, dim_depth;
    StringList namespaces; /* each as a prefix: "a::", "a::b::" */
    LIST(Record *) records;
    const Record *just_closed;
    int64_t next_enumerator;
    Symbol *function;
    SymbolList labels;
    Map label_by_name, placed_labels;
    Map undeclared; /* the names that have been reported */
    const Expr *expr_result;
    const Stmt *stmt_result;
    Program program;
} Parser;

/* parse.c */
const Expr *parse_argument(Parser *parser, TokenList tokens, Span span);
/* False after an error that says what `what` must be. */
bool constant_int(Parser *parser, const Expr *expr, const char *what, int64_t least, int64_t most,
                  int64_t *value);
void report_syntax_error(Parser *parser, Span span, const char *const *expected, int count);

/* reader.c */
void reader_learn_keywords(Unit *unit);

/* attribute.c */
bool starts_attribute(Token token);
Attribute read_attribute(Parser *parser, TokenList tokens, int *next);
bool has_arguments(Parser *parser, const Attribute *attribute, int least, int most);
/* The tokens within the parentheses at `*next`, cut at their commas. */
ArgumentList read_arguments(Parser *parser, TokenList tokens, int *next);
AttributeList attributes_with(Parser *parser, AttributeList list, Attribute attribute);
/* 0 for any other attribute. */
int requested_alignment(Parser *parser, const Attribute *attribute);
/* Gives `symbol` what the attribute says. */
void apply_attribute(Parser *parser, const Attribute *attribute, Symbol *symbol);

/* scope.c */
void scope_open(Parser *parser);
void scope_close(Parser *parser);
void namespace_open(Parser *parser, const Name *name);
void namespace_close(Parser *parser);
void scope_bind(Parser *parser, Name *name, Symbol *symbol);
Symbol *scope_find(Parser *parser, Name *name);
Symbol *scope_find_innermost(Parser *parser, Name *name);
const Type *scope_find_type(Parser *parser, Name *name);
Name *tag_name(Parser *parser, const Name *name);
const char *scope_suggest(Parser *parser, const Name *name);
Symbol *label_named(Parser *parser, Name *name);

/* specifiers.c */
Specifiers *specifiers_new(Parser *parser);
Specifiers *specifiers_word(Specifiers *specifiers, Word word);
Specifiers *specifiers_named(Specifiers *specifiers, const Type *type);
Specifiers *specifiers_attribute(Parser *parser, Specifiers *specifiers, Attribute attribute);
unsigned specifiers_qualifiers(const Specifiers *specifiers);
const Type *specifiers_type(Parser *parser, const Specifiers *specifiers);
const Type *record_named(Parser *parser, bool is_union, Name *name);
const Type *record_open(Parser *parser, bool is_union, Name *name, AttributeList attributes);
const Type *record_close(Parser *parser, const Type *type);
void declare_member(Parser *parser, const Declaration *declaration, const Declarator *declarator,
                    AttributeList attributes, const Expr *bits);
const Type *enum_open(Parser *parser, Name *name);
void declare_enumerator(Parser *parser, Name *name, const Expr *value);

/* declaration.c */
const Declarator *declarator_new(Parser *parser, Declarator model);
const Type *type_name(Parser *parser, const Specifiers *specifiers, const Declarator *declarator);
Symbol *symbol_declared(Parser *parser, const Declaration *declaration,
                        const Declarator *declarator, AttributeList attributes, Storage storage);
/* Binds it to its name, which must be free in this scope. */
void bind_new(Parser *parser, Symbol *symbol);
Declaration *declaration_open(Parser *parser, const Specifiers *specifiers);
Declaration *declare(Parser *parser, Declaration *declaration, const Declarator *declarator,
                     AttributeList attributes);
Declaration *initialise(Parser *parser, Declaration *declaration, const Initialiser *initialiser);
SymbolList declare_parameter(Parser *parser, SymbolList parameters, const Specifiers *specifiers,
                             const Declarator *declarator, AttributeList attributes);
void function_open(Parser *parser, Declaration *declaration);
void function_close(Parser *parser, StmtList body);

/* initialiser.c */
Initialiser *initialiser_new(Parser *parser, const Expr *expr);
Initialiser *initialiser_add(Parser *parser, Initialiser *list, Designator designator,
                             Initialiser *item);
/* The value, with all braces written out. An array of unknown length gets one in `*type`. */
const Expr *initial_value(Parser *parser, const Type **type, const Initialiser *initialiser);
const Expr *compound_literal(Parser *parser, const Type *type, const Initialiser *initialiser);

/* expression.c */
const Expr *name_value(Parser *parser, Name *name);

const Expr *operation(Parser *parser, Operator op, const Expr *left, const Expr *right);
const Expr *assignment(Parser *parser, Operator op, const Expr *place, const Expr *value);
const Expr *increment(Parser *parser, Operator op, const Expr *place, bool is_postfix);
const Expr *subscript(Parser *parser, const Expr *base, const Expr *index);
const Expr *dereference(Parser *parser, const Expr *pointer);
const Expr *address(Parser *parser, const Expr *place);
const Expr *member(Parser *parser, const Expr *object, const Name *name);
const Expr *cast(Parser *parser, const Type *type, const Expr *operand);
const Expr *size_of(Parser *parser, const Type *type);
const Expr *tidied(Parser *parser, const Expr *expr);
/* `value` as C would hand it to a `type`, with the casts that C++ insists on. */
const Expr *handed_to(Parser *parser, const Type *type, const Expr *value);

/* call.c */
const Expr *call_name(Parser *parser, Name *name, ExprList arguments);
const Expr *call_value(Parser *parser, const Expr *callee, ExprList arguments);

/* statement.c */
const Stmt *if_statement(Parser *parser, const Expr *test, const Stmt *body, const Stmt *otherwise);
const Stmt *label_statement(Parser *parser, Name *name);
const Stmt *case_statement(Parser *parser, const Expr *value);
const Stmt *return_statement(Parser *parser, const Expr *value);
const Stmt *barrier_statement(Parser *parser, Attribute attribute);
const Stmt *expression_statement(Parser *parser, const Expr *expr);

/* loop.c */
const Stmt *loop_statement(Parser *parser, Stmt loop, AttributeList before, AttributeList after);

#endif
