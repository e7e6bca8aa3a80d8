/* print.h: lowered kernels as C++ text. Only what they use is printed, with the user's names. */
#ifndef OKLC_PRINT_PRINT_H
#define OKLC_PRINT_PRINT_H
#include "expand/expand.h"

typedef struct {
    Symbol *symbol;
    const Stmt *host; /* its launches have their entries */
    LIST(const Entry *) entries;
} Lowered;
typedef LIST(Lowered) LoweredList;

typedef struct {
    bool is_for_host;    /* plain loops, not CUDA */
    bool adds_launchers; /* a C function for each kernel, which runs its host code */
    bool omits_kernels;  /* only declares them */
    bool *has_state;  /* if not NULL, is set when the kernels share a variable that they change */
    bool marks_lines; /* with #line, for messages and profilers */
} PrintOptions;

const char *print_source(Unit *unit, LoweredList kernels, PrintOptions options);
/* Declares the launchers, for C and C++. */
const char *print_header(Unit *unit, LoweredList kernels, PrintOptions options);
/* As the user would write it, for a message. */
const char *print_expression(Unit *unit, const Expr *expr);
/* The file of runtime/helpers with this name, less its ending, after those that it needs. */
const char *helper_source(Unit *unit, const char *name);

#endif
