/* expand.h: applies a layout to a nest, giving the code of one thread and the shape of its launch.
 */
#ifndef OKLC_EXPAND_EXPAND_H
#define OKLC_EXPAND_EXPAND_H
#include "layout/layout.h"

enum {
    MAX_STATIC_SHARED = 48 << 10,
    MAX_SHARED = 227 << 10, /* on the GPUs that have most */
    MAX_REDUCING_BLOCKS = 4096,
    REDUCTION_SCRATCH = MAX_REDUCING_BLOCKS * (8 + 4), /* a part and a counter for each block */
};

/* A function that a device can launch. */
typedef struct Entry {
    const char *symbol;
    const Nest *nest;
    SymbolList parameters; /* the nest's, then any scratch */
    const Stmt *body;
    Layout requested;
    Layout layout; /* with the threads filled in, unless the launch decides them */
    AssumptionList assumptions;
    int max_threads; /* 0 if not known */
    int64_t shared_bytes, dynamic_shared_bytes;
    int64_t scratch_bytes; /* zero at first, and left so */
    bool is_serial;        /* it is called once, and holds all the loops */
    bool follows_early;    /* it waits for the launch before it, so it may be started early */
} Entry;

typedef struct {
    Layout layout;
    AssumptionList assumptions;
    bool adds_barriers, may_start_early, is_watched;
} ExpandOptions;

typedef struct {
    const char *obstacle; /* why the layout does not suit the nest; then the rest is unset */
    Entry *entry;
    Launch launch;
    StmtList requirements;   /* for the host, before the launch */
    const Expr *is_in_range; /* no counter of a fused loop overflows; NULL if none can */
    const Stmt *scheduled;   /* the nest with its barriers, before threads come in */
} Expanded;

/* A direct layout that does not suit gets a diagnostic. */
Expanded expand_nest(Unit *unit, const Nest *nest, const ExpandOptions *options);
/* Has a helper report its accesses to the checker, as a watched nest does. */
void watch_function(Unit *unit, Function *function);
/* The nest as plain loops for the host, with OpenMP on the outermost. */
Expanded serialise_nest(Unit *unit, const Nest *nest, bool adds_openmp);

#endif
