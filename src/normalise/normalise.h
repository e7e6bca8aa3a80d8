/* normalise.h: checks each kernel, and splits it into host code and nests of one standard form. */
#ifndef OKLC_NORMALISE_NORMALISE_H
#define OKLC_NORMALISE_NORMALISE_H
#include "parse/parse.h"

/* One outermost @outer loop. It is one chain of numbered outer loops, with nothing between them
 * but plain declarations and ifs. Helpers that hold loops or barriers have been inlined. */
typedef struct {
    Symbol *kernel;
    int number;
    const Stmt *body;
    SymbolList parameters; /* the kernel's, then the host's locals that it uses */
    const char *pinned;    /* why it keeps one iteration a thread, if it must */
    bool is_for_threads;   /* so it has no meaning as plain loops */
    bool uses_unknown_names;
} Nest;

/* In the host code of a Kernel, `nest` is set; after lowering, the rest. */
typedef struct Launch {
    const Nest *nest;
    const struct Entry *entry;
    const Expr *grid[DIMENSIONS], *block[DIMENSIONS];
} Launch;

typedef struct {
    Symbol *symbol;
    const Stmt *host;
    LIST(const Nest *) nests;
} Kernel;

typedef struct {
    bool numbers_outermost_first; /* x goes to the outermost unnumbered loop */
    bool ignores_restrict;
} NormaliseOptions;

/* Once for the program, before any kernel. */
void normalise_functions(Unit *unit, const Program *program);
/* Problems become diagnostics, and then the result is of no use. */
Kernel normalise_kernel(Unit *unit, Symbol *symbol, NormaliseOptions options);

#endif
