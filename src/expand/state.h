/* state.h: what the steps of expand_nest share. */
#ifndef OKLC_EXPAND_STATE_H
#define OKLC_EXPAND_STATE_H
#include "analyse/memory.h"
#include "analyse/update.h"
#include "expand/expand.h"
#include "parse/quote.h"
#include "support/diag.h"
#include "support/numbers.h"
#include "tree/builtin.h"
#include "tree/walk.h"

typedef struct {
    Symbol *thread; /* its position among the threads of this dimension; NULL if there is one */
    const Expr *threads;
    bool strides; /* a loop takes the threads on to further iterations */
} InnerMapping;

typedef struct {
    Symbol *block;
    const Expr *blocks;
    bool strides;
} OuterMapping;

typedef struct {
    Unit *unit;
    const Nest *nest;
    const ExpandOptions *options;
    Layout layout;
    Facts *facts; /* of the scheduled nest */
    Shape shape;
    bool is_sized_at_launch, uses_tiles;
    InnerMapping inner[DIMENSIONS];
    OuterMapping outer[DIMENSIONS];
    Symbol *index[AXIS_COUNT]; /* what counts along each axis of copies, and the group */
    Axes copy_axes;            /* those with more than one copy */
    const Expr *rank, *group_size, *block_rank, *block_size;
    StmtList preamble;
    Symbol *scratch;
    Map padded; /* see padding.h */
    Expanded result;
    Span obstacle_span;
} Expander;

static inline Symbol *index_along(const Expander *expander, Axes axis)
{
    return expander->index[__builtin_ctz(axis)];
}

/* geometry.c: settles the block and the grid. */
void choose_geometry(Expander *expander, const Stmt *nest);
void decline(Expander *expander, Span span, const char *obstacle);
/* For a nest whose positions are bounded only by a promise or by one block. */
void require_extents(Unit *unit, const Shape *shape, bool fits_one_block, StmtList *requirements);
void require_no_overflow(Facts *facts, const Shape *shape, Expanded *result);

/* distribute.c: loops become indices of the thread and of its copies. */
const Stmt *distribute(Expander *expander, const Stmt *nest);
/* Stops the device where a promise about this loop's extent that the host could not check is false.
 */
const Stmt *with_extent_check(Unit *unit, const Shape *shape, const Stmt *loop, const Stmt *code);
/* Tells okl_load_tile or okl_store_tile which of how many threads calls it. */
const Expr *tile_call(Unit *unit, const Expr *call, const Expr *rank, const Expr *threads);
/* collectives.c */
const Stmt *distribute_combine(Expander *expander, const Stmt *combine);
const Stmt *gather_atomics(Expander *expander, const Stmt *code);

/* Calls the helper with the formatted name, which may have template arguments. */
#define CALL_HELPER(unit, name, ...)                                                               \
    expr_call(                                                                                     \
        unit, builtin_named(unit, name),                                                           \
        (ExprList){(const Expr *[]){__VA_ARGS__}, COUNT_OF(((const Expr *[]){__VA_ARGS__})), 0})

/* interleave.c: runs the copies of a thread together, statement by statement. */
const Stmt *interleave(Expander *expander, const Stmt *code);
/* shared.c: too much shared memory for declarations becomes dynamic. */
const Stmt *allocate_shared(Expander *expander, const Stmt *code, bool has_collectives);
/* watch.c: has each access report to `oklc check`. */
const Stmt *watch_nest(Unit *unit, const Stmt *nest);

#endif
