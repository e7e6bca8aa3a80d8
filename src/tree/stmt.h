/* stmt.h: statements, immutable like expressions. Loops and ifs keep the user's shape. */
#ifndef OKLC_TREE_STMT_H
#define OKLC_TREE_STMT_H
#include "tree/expr.h"

typedef enum {
    STMT_EXPR,        /* expr */
    STMT_DECLARATION, /* symbol, and expr if it is initialised */
    STMT_BLOCK,
    STMT_IF,     /* expr, body, otherwise */
    STMT_LOOP,   /* init, expr, step, unroll, body */
    STMT_SWITCH, /* expr, body */
    STMT_CASE,   /* expr, or none for default */
    STMT_LABEL,  /* symbol */
    STMT_GOTO,   /* symbol */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,   /* expr */
    STMT_ASM,      /* expr: the string */
    STMT_BARRIER,  /* barrier */
    STMT_ATOMIC,   /* body; after normalising, only a block that needs a lock */
    STMT_UPDATE,   /* target op= value, indivisibly */
    STMT_PARALLEL, /* symbol takes `trips` values from `start` by `stride`; parallel, body */
    STMT_REDUCE,   /* target, op, body: a loop with @reduce */
    STMT_SCAN,     /* the same with @scan */
    STMT_COMBINE,  /* the threads' `value`, with op; see Combine */
    STMT_ONCE,     /* body, which one thread runs for the inner loops that are not around it */
    STMT_COPIES,   /* body, which stands for one run along each of `axes` */
    STMT_LAUNCH,   /* launch */
    STMT_REQUIRE,  /* fails the launch with `message` unless expr */
} StmtKind;

/* A statement's `contains` has the bit of each kind in it, its own included, and these. */
#define CONTAINS(kind) (1U << (kind))
enum {
    CONTAINS_OUTER = 1 << 24,
    CONTAINS_INNER = 1 << 25,
    CONTAINS_JUMP = CONTAINS(STMT_GOTO) | CONTAINS(STMT_LABEL) | CONTAINS(STMT_BREAK) |
                    CONTAINS(STMT_CONTINUE) | CONTAINS(STMT_RETURN) | CONTAINS(STMT_CASE),
    /* Set only while the loop or switch that they leave lies outside the statement. */
    ESCAPES_BY_BREAK = 1 << 26,
    ESCAPES_BY_CONTINUE = 1 << 27,
    CONTAINS_GROUP_CALL = 1 << 28,
    CONTAINS_ESCAPE = ESCAPES_BY_BREAK | ESCAPES_BY_CONTINUE | CONTAINS(STMT_GOTO) |
                      CONTAINS(STMT_LABEL) | CONTAINS(STMT_RETURN),
    CONTAINS_SYNC =
        CONTAINS(STMT_BARRIER) | CONTAINS(STMT_COMBINE), /* every thread must get there */
    CONTAINS_TEAMWORK = CONTAINS_SYNC | CONTAINS_INNER | CONTAINS_OUTER | CONTAINS_GROUP_CALL,
};

typedef enum { LEVEL_SERIAL, LEVEL_OUTER, LEVEL_INNER } Level;

typedef struct {
    Level level;
    int dim;        /* -1 until numbered */
    int source_dim; /* what `dim` was before any layout; hints use it */
    bool is_numbered, has_no_barrier;
    bool is_tile;  /* either half of a @tile */
    bool is_fused; /* a layout made it from an outer and an inner loop */
    int max_inner_dims[DIMENSIONS];
} Parallel;

typedef struct {
    bool is_warp;
    const char *cause; /* NULL if the user wrote it */
} Barrier;

/* A reduction declares the symbol as the total in every thread; over outer axes it combines the
 * total into `target` instead. A scan replaces each thread's `value` by what came before it,
 * starting from `target`, and leaves the total there. */
typedef struct {
    Axes axes;
    bool is_scan;
    int order[DIMENSIONS]; /* of a scan's dimensions, fastest first */
} Combine;

typedef enum { LOOP_FOR, LOOP_WHILE, LOOP_DO } LoopForm;
typedef LIST(const Stmt *) StmtList;

struct Stmt {
    StmtKind kind;
    Span span;
    unsigned contains;
    unsigned holds; /* of all its expressions */
    int depth;
    int size;       /* statements in it */
    Axes loop_axes; /* of the numbered parallel loops in it */
    Operator op;
    Symbol *symbol;
    /* An initialiser zeroes only one member of a union. So the largest comes first, and those that
     * are read through another are filled out to its size. */
    union {
        Parallel parallel;
        struct {
            LoopForm form;
            bool is_entered;    /* a loop of stmt_count whose first test is known to pass */
            const char *pragma; /* for the host compiler */
        };
        Barrier barrier;
        Combine combine;
        struct {
            Axes axes;
            int repeats; /* if not 0, how many of them have an iteration */
        };
        bool someone_passes; /* an if whose test holds for at least one thread of each block */
        const struct Launch *launch;
        const char *message;
    };
    union {
        const Expr *exprs[4]; /* any may be NULL */
        struct {
            const Expr *expr, *step, *unroll, *unused; /* an `unroll` of 0 is in full */
        };
        struct {
            const Expr *value, *target, *unused_pair[2];
        };
        struct {
            const Expr *start, *trips, *stride, *limit; /* counter < limit, if it was written so */
        };
    };
    union {
        const Stmt *parts[3]; /* any may be NULL */
        struct {
            const Stmt *init, *body, *otherwise;
        };
    };
    StmtList items; /* of a block */
    bool is_open;   /* a block that is no scope: its items join the block around it */
};

/* Copies `model`, giving it `unit->span` unless it has its own. */
const Stmt *stmt_make(Unit *unit, Stmt model);
#define STMT(unit, which, ...) stmt_make(unit, (Stmt){.kind = (which), __VA_ARGS__})

const Stmt *stmt_expr(Unit *unit, const Expr *expr);
const Stmt *stmt_declare(Unit *unit, Symbol *symbol, const Expr *value);
const Stmt *stmt_assign(Unit *unit, const Expr *place, const Expr *value);
/* Just `body` when `test` is NULL or true. */
const Stmt *stmt_if(Unit *unit, const Expr *test, const Stmt *body, const Stmt *otherwise);
const Stmt *stmt_block(Unit *unit, StmtList items);
/* Statements with no scope of their own. */
const Stmt *stmt_sequence(Unit *unit, StmtList items);
const Stmt *stmt_pair(Unit *unit, const Stmt *first, const Stmt *second);
const Stmt *stmt_with_body(Unit *unit, const Stmt *stmt, const Stmt *body);
/* for (counter = start; counter < end; counter += step) body */
const Stmt *stmt_count(Unit *unit, Symbol *counter, const Expr *start, const Expr *end,
                       const Expr *step, const Expr *unroll, const Stmt *body);

/* Splices in a sequence, and skips NULL. */
void stmt_append(Unit *unit, StmtList *list, const Stmt *stmt);
/* The items of a block, or the one statement. */
StmtList stmt_items(Unit *unit, const Stmt *stmt);
StmtList stmt_slice(StmtList list, int from, int to);
/* Looks through blocks that hold one statement. */
const Stmt *stmt_unwrapped(const Stmt *stmt);

bool stmt_is_level(const Stmt *stmt, Level level);
Axes parallel_axis(const Stmt *loop);
/* The counter's value in the iteration with that number, and back. */
const Expr *parallel_value(Unit *unit, const Stmt *loop, const Expr *ordinal);
const Expr *parallel_ordinal(Unit *unit, const Stmt *loop);
/* The same iterations as a plain loop. */
const Stmt *parallel_as_serial(Unit *unit, const Stmt *loop);

#endif
