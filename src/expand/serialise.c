/* serialise.c: a nest as the plain loops that it stands for. It shares no analysis of threads with
 * the other lowering, so the two can check each other. */
#include "analyse/host.h"
#include "expand/bins.h"
#include "expand/state.h"

typedef struct {
    Rewriter rewriter;
    Shape shape;
    const Expr *extents[DIMENSIONS], *ordinals[DIMENSIONS];
    Map *exclusives; /* to their arrays */
    GatheringList gatherings;
    Map *gathered; /* from an atomic update to the plain one that stands for it */
    bool wants_openmp, is_in_order;
} Serialiser;

static const Expr *position_of(const Serialiser *serialiser)
{
    Unit *unit = serialiser->rewriter.unit;
    const Expr *position = expr_int(unit, 0);
    for (int dim = DIMENSIONS; dim--;)
        position =
            QUOTE_EXPR(unit, "$1 * $2 + $3", position, serialiser->extents[dim],
                       serialiser->ordinals[dim] ? serialiser->ordinals[dim] : expr_int(unit, 0));
    return position;
}

static const Expr *serialise_expr(Rewriter *rewriter, const Expr *expr)
{
    const Serialiser *serialiser = (Serialiser *)rewriter;
    Unit *unit = rewriter->unit;
    Symbol *array = expr->kind == EXPR_NAME ? map_get(serialiser->exclusives, expr->symbol) : NULL;
    if (array)
        return expr_index(unit, expr_name(unit, array), position_of(serialiser));
    return expr_calls(expr, "okl_load_tile okl_store_tile")
               ? tile_call(unit, rewrite_operands(rewriter, expr), expr_int(unit, 0),
                           expr_int(unit, 1))
               : NULL;
}

static const Stmt *declare_for_each_position(Serialiser *serialiser, const Stmt *stmt)
{
    Unit *unit = serialiser->rewriter.unit;
    int64_t room = shape_positions(&serialiser->shape) ? shape_positions(&serialiser->shape)
                                                       : MAX_BLOCK_THREADS;
    Symbol *array = symbol_local(
        unit, type_array(unit, type_without(unit, stmt->symbol->type, QUALIFIER_CONST), room), "%s",
        stmt->symbol->name->text);
    Symbol *position = symbol_local(unit, TYPE_INT, "position");
    const Expr *value = rewrite_expr(&serialiser->rewriter, stmt->expr);
    map_put(unit->arena, serialiser->exclusives, stmt->symbol, array);
    if (!value)
        return stmt_declare(unit, array, NULL);
    const Expr *count = QUOTE_EXPR(unit, "$1 * $2 * $3", serialiser->extents[0],
                                   serialiser->extents[1], serialiser->extents[2]);
    return stmt_pair(
        unit, stmt_declare(unit, array, NULL),
        stmt_count(unit, position, expr_int(unit, 0), count, expr_int(unit, 1), NULL,
                   initialisation_of(unit, QUOTE_EXPR(unit, "$1[$2]", array, position), value)));
}

/* The promise of independence lets the host compiler use vector instructions, unless a variable
 * from outside is written. */
static bool can_vectorise(Unit *unit, const Stmt *loop)
{
    if (loop->body->contains &
        (CONTAINS(STMT_PARALLEL) | CONTAINS(STMT_UPDATE) | CONTAINS(STMT_ATOMIC) | CONTAINS_JUMP))
        return false;
    Facts *facts = facts_of(unit, loop);
    EACH_WRITE (access, facts, loop) {
        const Symbol *base = access.region.base;
        if (!(base && (base->storage == STORAGE_PARAMETER
                           ? access.region.is_pointee
                           : base->storage != STORAGE_LOCAL || fact_of(facts, base)->is_declared)))
            return false;
    }
    return true;
}

/* A guard at the top of a tile that only cuts it short becomes its number of trips. */
static const Stmt *trimmed(Unit *unit, const Stmt *loop)
{
    const Stmt *guard = stmt_unwrapped(loop->body);
    if (guard->kind != STMT_IF || guard->otherwise || (guard->expr->holds & HAS_RISK) ||
        !expr_is(loop->stride, 1) || loop->symbol->type->scalar != SCALAR_I32 ||
        loop->trips->type->scalar != SCALAR_I32)
        return loop;
    ExprList tests = {0};
    Stmt copy = *loop;
    const Expr *rest = NULL;
    expr_conjuncts(unit, guard->expr, &tests);
    EACH (test, tests) {
        bool is_limit = test->kind == EXPR_BINARY && test->op == OP_LT &&
                        expr_is_name(test->left, loop->symbol) &&
                        test->right->type->scalar == SCALAR_I32 &&
                        !expr_mentions(test->right, loop->symbol) &&
                        is_stable_expr(facts_of(unit, loop), test->right);
        if (is_limit)
            copy.trips = QUOTE_EXPR(unit, "($1)okl_max(okl_min(($2)$3 - $4, $5), 0)", TYPE_INT,
                                    TYPE_WIDE, test->right, loop->start, copy.trips);
        else
            rest = rest ? expr_binary(unit, OP_AND, rest, test) : test;
    }
    copy.body = stmt_if(unit, rest, guard->body, NULL);
    return stmt_make(unit, copy);
}

/* The loop is cut into shares, each with bins of its own, so that threads do not fight over a line.
 */
static const Stmt *in_shares(Serialiser *serialiser, const Stmt *loop)
{
    enum { SHARES = 256 };
    Unit *unit = serialiser->rewriter.unit;
    StmtList before = {0}, after = {0};
    EACH_REF (gathering, serialiser->gatherings) {
        Bins bins = bins_for(unit, gathering, STORAGE_LOCAL, expr_int(unit, 0), expr_int(unit, 1),
                             serialiser->gathered);
        stmt_append(unit, &before, bins.clearing);
        stmt_append(unit, &after, bins.handing_in);
    }
    Symbol *share = symbol_local(unit, TYPE_WIDE, "share"),
           *number = symbol_local(unit, TYPE_WIDE, "%s_number", loop->symbol->name->text);
    const Expr *shares = QUOTE_EXPR(unit, "okl_min(($1)$2, $3)", TYPE_WIDE, loop->trips, SHARES),
               *one = expr_int(unit, 1);
    const Stmt *body = QUOTE_STMT(
        unit, "{ $1 $2 }",
        stmt_declare(unit, loop->symbol, parallel_value(unit, loop, expr_name(unit, number))),
        rewrite_stmt(&serialiser->rewriter, loop->body));
    const Stmt *own = stmt_count(
        unit, number, QUOTE_EXPR(unit, "$1 * $2 / $3", share, loop->trips, shares),
        QUOTE_EXPR(unit, "($1 + 1) * $2 / $3", share, loop->trips, shares), one, NULL, body);
    Stmt all = *stmt_count(unit, share, expr_int(unit, 0), shares, one, NULL,
                           QUOTE_STMT(unit, "{ $1 $2 $3 }", stmt_sequence(unit, before), own,
                                      stmt_sequence(unit, after)));
    all.pragma = "omp parallel for";
    return stmt_make(unit, all);
}

static const Stmt *serialise_loop(Serialiser inside, const Stmt *loop)
{
    Unit *unit = inside.rewriter.unit;
    bool is_inner = loop->parallel.level == LEVEL_INNER,
         is_parallel = inside.wants_openmp && !inside.is_in_order && !is_inner;
    const char *pragma = is_parallel ? "omp parallel for"
                         : is_inner && !inside.is_in_order && can_vectorise(unit, loop)
                             ? "GCC ivdep"
                             : NULL;
    if (is_parallel && inside.gatherings.count && !expr_is(loop->trips, 1) &&
        !(loop->trips->holds & HAS_RISK)) {
        inside.wants_openmp = false;
        return in_shares(&inside, loop);
    }
    const Stmt *checked = loop;
    if (is_inner)
        loop = trimmed(unit, loop);
    const Extent *extent = &inside.shape.inner[loop->parallel.dim];
    if (is_inner && extent->promise && extent->promise == extent->most && !extent->count) {
        Stmt clamped = *loop;
        clamped.trips = expr_combine(unit, OP_MIN, loop->trips, expr_int(unit, extent->most));
        loop = stmt_make(unit, clamped);
    }
    Stmt serial = *parallel_as_serial(unit, loop);
    if (is_inner)
        inside.ordinals[loop->parallel.dim] = expr_name(unit, serial.init->symbol);
    inside.wants_openmp &= !is_parallel || expr_is(loop->trips, 1);
    serial.pragma = expr_is(loop->trips, 1) ? NULL : pragma;
    const Stmt *result = rewrite_parts(&inside.rewriter, stmt_make(unit, serial));
    return is_inner ? with_extent_check(unit, &inside.shape, checked, result) : result;
}

static const Stmt *serialise_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    Serialiser inside = *(Serialiser *)rewriter;
    Unit *unit = rewriter->unit;
    switch (stmt->kind) {
    case STMT_PARALLEL:
        return serialise_loop(inside, stmt);
    case STMT_REDUCE:
    case STMT_SCAN:
        inside.is_in_order = true;
        return rewrite_stmt(&inside.rewriter, stmt->body);
    case STMT_UPDATE:
        return rewrite_stmt(rewriter, map_get(inside.gathered, stmt));
    case STMT_BARRIER:
        return stmt_sequence(unit, (StmtList){0});
    case STMT_DECLARATION:
        return stmt->symbol->storage == STORAGE_EXCLUSIVE ? declare_for_each_position(&inside, stmt)
                                                          : NULL;
    default:
        return NULL;
    }
}

Expanded serialise_nest(Unit *unit, const Nest *nest, bool adds_openmp)
{
    Facts *facts = facts_of(unit, nest->body);
    Entry *entry = ARENA_NEW(unit->arena, Entry);
    Expanded result = {.entry = entry, .launch.entry = entry};
    Serialiser serialiser = {.rewriter = {unit, serialise_expr, serialise_stmt, 0},
                             .shape = shape_of(facts, nest->body),
                             .exclusives = &(Map){0},
                             .gathered = &(Map){0},
                             .wants_openmp = adds_openmp};
    Shape *shape = &serialiser.shape;
    unit->span = nest->body->span;
    GatheringList gatherings = find_gatherings(facts, nest->body);
    EACH (gathering, gatherings)
        if (!gathering.has_fixed_targets || gathering.elements.low == gathering.elements.high)
            PUSH(unit->arena, serialiser.gatherings, gathering);
    if (shape->has_exclusive)
        require_extents(unit, shape, !shape_bound_positions(shape), &result.requirements);
    require_no_overflow(facts, shape, &result);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Extent *extent = &shape->inner[dim];
        serialiser.extents[dim] =
            extent->most || !extent->count
                ? expr_int(unit, extent->most)
                : QUOTE_EXPR(unit, "($1)okl_max($2, 1)", TYPE_INT, extent->count);
        result.launch.grid[dim] = result.launch.block[dim] = expr_int(unit, 1);
    }
    *entry = (Entry){.nest = nest,
                     .parameters = nest->parameters,
                     .requested = layout_direct,
                     .layout = layout_direct,
                     .is_serial = true,
                     .body = rewrite_stmt(&serialiser.rewriter, nest->body)};
    return result;
}
