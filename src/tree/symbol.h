/* symbol.h: declared things. They compare by address; the printer settles clashes of name. */
#ifndef OKLC_TREE_SYMBOL_H
#define OKLC_TREE_SYMBOL_H
#include "tree/type.h"

typedef struct Stmt Stmt;

enum { DIMENSIONS = 3 };

/* The directions in which a value can vary. Before a layout is applied only the first two kinds
 * exist; after it they stand for the thread and the block, and the others for a thread's copies. */
typedef unsigned Axes;
#define AXIS_INNER(dim) (1U << (dim))
#define AXIS_OUTER(dim) (1U << (3 + (dim)))
#define AXIS_RUN(dim) (1U << (6 + (dim)))
#define AXIS_REPEAT(dim) (1U << (9 + (dim)))
enum {
    AXES_INNER = 7,
    AXES_OUTER = 7 << 3,
    AXES_RUN = 7 << 6,
    AXES_REPEAT = 7 << 9,
    AXIS_OUTER_COPY = 1 << 12, /* the outer iterations of one thread */
    AXIS_GROUP = 1 << 13, /* the groups of threads in a block, each with its own outer iteration */
    AXES_COPIES = AXES_RUN | AXES_REPEAT | AXIS_OUTER_COPY,
    AXES_THREADS = AXES_INNER | AXIS_GROUP,
    AXIS_COUNT = 14,
};

typedef enum {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_TYPEDEF,
    SYMBOL_TAG,
    SYMBOL_LABEL,
    SYMBOL_BUILTIN,  /* CUDA or a helper provides it */
    SYMBOL_EXTERNAL, /* nothing declares it */
    SYMBOL_INDEX,    /* one of CUDA's indices, named by the text that reads it */
} SymbolKind;

typedef enum {
    STORAGE_LOCAL,
    STORAGE_PARAMETER,
    STORAGE_GLOBAL,
    STORAGE_SHARED,
    STORAGE_EXCLUSIVE,
    STORAGE_PARTIAL, /* one thread's part of a reduction */
} Storage;

/* Promises about an integer or a pointer, one for each inner dimension. 0 promises nothing. */
typedef struct {
    int multiple_of[DIMENSIONS], contiguous[DIMENSIONS], constancy[DIMENSIONS];
} Hints;

/* What calling a function may do beyond giving a value. */
enum {
    EFFECT_READS = 1,  /* through its arguments */
    EFFECT_WRITES = 2, /* through its arguments */
    EFFECT_READS_ANYWHERE = 4,
    EFFECT_WRITES_ANYWHERE = 8,
    EFFECT_OUTSIDE = 16,         /* prints, traps or the like */
    EFFECT_THREADS = 32,         /* synchronises, or shows which thread runs it */
    EFFECT_NESTED = 64,          /* has meaning only within a nest, so it must be inlined */
    EFFECT_UNKNOWN = 128,        /* uses something undeclared */
    EFFECT_DEVICE = 256,         /* host code cannot call it */
    EFFECT_READ_ONLY_PATH = 512, /* its loads may bypass the order of memory */
    EFFECTS_OF_READING =
        EFFECT_READS | EFFECT_READS_ANYWHERE | EFFECT_DEVICE | EFFECT_READ_ONLY_PATH,
};

typedef struct {
    SymbolList parameters;
    const Stmt *body; /* NULL until it is defined */
    bool is_kernel, is_summarised, is_being_visited, is_recursive;
    unsigned effects;
    uint64_t written_parameters; /* a bit for each pointer that it writes through; the last stands
                                    for all later ones */
    int64_t depth, size;         /* with all that it calls */
} Function;

struct Symbol {
    SymbolKind kind;
    Storage storage;
    Name *name;
    Span span;
    const Type *type;
    const Expr *value; /* of a file-scope variable, or of a local that is a constant */
    const Hints *hints;
    Function *function;
    const struct Builtin *builtin;
    int alignment;
    bool is_address_taken;
    bool was_local; /* shared, though the source does not say so */
    Axes axes;      /* the axis that an index counts along; those that a partial spans */
    int64_t extent; /* how many values such an index takes, if known */
};

Symbol *symbol_new(Unit *unit, SymbolKind kind, Name *name, const Type *type);
/* A local variable for generated code. */
PRINTF_LIKE(3) Symbol *symbol_local(Unit *unit, const Type *type, const char *format, ...);
/* A distinct symbol that is otherwise the same. */
Symbol *symbol_copy(Unit *unit, const Symbol *symbol);
/* A variable that only one thread can reach by name. */
bool symbol_is_private(const Symbol *symbol);

#endif
