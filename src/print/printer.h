/* printer.h: what the files of the printer share. */
#ifndef OKLC_PRINT_PRINTER_H
#define OKLC_PRINT_PRINTER_H
#include "print/print.h"
#include "support/diag.h"
#include "tree/builtin.h"
#include "tree/walk.h"

/* The parts of the file, in order. */
typedef struct {
    Text helpers, declarations;
    Map printed; /* helpers, and file-scope symbols */
    Map names;   /* of each symbol, as printed */
    Map taken;   /* the names at file scope */
    Map suffixes;
    int64_t constant_bytes;
    int depth;
    bool has_state;
} File;

/* Prints one function or declaration. */
typedef struct {
    Unit *unit;
    PrintOptions options;
    File *file;
    Text out;
    int indent;
    Map visible, suffixes;
    LIST(const Name *) scope;
    const char *path; /* of the last #line */
    int next_line;
    bool is_launcher, is_at_file_scope, is_for_message, is_for_c;
} Printer;

/* names.c */
Printer printer_for_declaration(const Printer *enclosing);
/* Gives a local a name that nothing visible has. */
const char *declare_name(Printer *printer, const Symbol *symbol);
void close_names(Printer *printer, int count_at_opening);
const char *member_name(Printer *printer, const Name *name);
const char *file_scope_name(Printer *printer, const Symbol *symbol);
/* Also prints its declaration at file scope, if it has one and this is its first use. */
const char *use_name(Printer *printer, Symbol *symbol);

/* helpers.c */
void use_helper(Printer *printer, const char *name);

/* declarations.c */
/* `declarator` may be empty. */
void print_typed(Printer *printer, const Type *type, const char *declarator);
void print_parameters(Printer *printer, SymbolList parameters, const char *first);
void print_file_scope(Printer *enclosing, Symbol *symbol);

/* expressions.c */
/* In parentheses if it binds less tightly than `precedence`. */
void print_expr(Printer *printer, const Expr *expr, int precedence);
void print_number(Printer *printer, Scalar value);

/* statements.c */
void start_line(Printer *printer, Span span);
/* Breaks a statement's line after `ending`. */
void continue_line(Printer *printer, const char *ending);
void print_body(Printer *printer, const Stmt *body);
void print_items(Printer *printer, const Stmt *body);

/* launchers.c */
void print_launch(Printer *printer, const Launch *launch);
void print_launcher(Printer *printer, const Lowered *kernel);

#endif
