/* collectives.c: what threads work out together, as calls of the device-side helpers. */
#include "expand/bins.h"
#include "expand/state.h"

/* The threads that combine one value form a segment. Helpers want each segment's threads side by
 * side, so each is told its place in that order, unless it has that place already. */
typedef struct {
    const Expr *place, *size;
    bool is_in_order;
} Segments;

static void add_dimension(const Expander *expander, int dim, const Expr **place, const Expr **below,
                          int *last, bool *is_in_order)
{
    Unit *unit = expander->unit;
    const InnerMapping *mapping = &expander->inner[dim];
    if (!mapping->thread)
        return;
    *place = QUOTE_EXPR(unit, "$1 + $2 * $3", *place, *below, mapping->thread);
    *below = QUOTE_EXPR(unit, "$1 * $2", *below, mapping->threads);
    *is_in_order &= dim > *last;
    *last = dim;
}

static Segments segments_of(const Expander *expander, Combine combine)
{
    Unit *unit = expander->unit;
    if (combine.axes & AXES_OUTER)
        return (Segments){expander->block_rank, expander->block_size, true};
    Segments segments = {expr_int(unit, 0), expr_int(unit, 1), true};
    int last = -1;
    for (int i = 0; i < (combine.is_scan ? __builtin_popcount(combine.axes) : DIMENSIONS); ++i) {
        int dim = combine.is_scan ? combine.order[i] : i;
        if (combine.axes & AXIS_INNER(dim))
            add_dimension(expander, dim, &segments.place, &segments.size, &last,
                          &segments.is_in_order);
    }
    const Expr *below = segments.size;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        if (!(combine.axes & AXIS_INNER(dim)))
            add_dimension(expander, dim, &segments.place, &below, &last, &segments.is_in_order);
    Symbol *group = index_along(expander, AXIS_GROUP);
    if (group)
        segments.place = QUOTE_EXPR(unit, "$1 + $2 * $3", segments.place, below, group);
    return segments;
}

static const Stmt *finish_across_blocks(Expander *expander, const Stmt *combine)
{
    Unit *unit = expander->unit;
    Entry *entry = expander->result.entry;
    const Expr *zero = expr_int(unit, 0), *one = expr_int(unit, 1), *rank[] = {zero, zero},
               *count[] = {one, one};
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const OuterMapping *mapping = &expander->outer[dim];
        bool is_reduced = combine->combine.axes & AXIS_OUTER(dim);
        if (!mapping->block)
            continue;
        rank[is_reduced] =
            QUOTE_EXPR(unit, "$1 + ($2)$3 * $4", rank[is_reduced],
                       is_reduced ? TYPE_INT : TYPE_WIDE, count[is_reduced], mapping->block);
        count[is_reduced] = QUOTE_EXPR(unit, "($1)$2 * $3", is_reduced ? TYPE_INT : TYPE_WIDE,
                                       count[is_reduced], mapping->blocks);
    }
    if (!expander->scratch)
        expander->scratch = symbol_local(unit, type_pointer(unit, &type_char), "scratch");
    const Expr *is_last =
        CALL_HELPER(unit,
                    arena_printf(unit->arena, "okl_grid_reduce<%s, %d>", operator_tag(combine->op),
                                 MAX_REDUCING_BLOCKS),
                    expr_address(unit, expr_name(unit, combine->symbol)),
                    identity_of(unit, combine->op, combine->symbol->type),
                    QUOTE_EXPR(unit, "$1 + $2", expander->scratch, entry->scratch_bytes), rank[0],
                    rank[1], count[1], expander->block_size);
    entry->scratch_bytes += REDUCTION_SCRATCH;
    Symbol *finishes = symbol_local(unit, TYPE_BOOL, "finishes");
    return QUOTE_STMT(
        unit, "$1 if ($2) $3", STMT(unit, STMT_COMBINE, .symbol = finishes, .value = is_last),
        finishes,
        stmt_update(unit, combine->target, combine->op, expr_name(unit, combine->symbol)));
}

const Stmt *distribute_combine(Expander *expander, const Stmt *combine)
{
    Unit *unit = expander->unit;
    Combine how = combine->combine;
    Segments segments = segments_of(expander, how);
    const char *helper =
        arena_printf(unit->arena, "okl_%s<%s, %s", how.is_scan ? "scan" : "reduce",
                     operator_tag(combine->op), segments.is_in_order ? "true" : "false");
    const Expr *identity = identity_of(unit, combine->op, combine->value->type);
    if (how.is_scan) {
        int dim = how.order[0];
        if (dim && expander->layout.run[dim] > 1)
            decline(expander, combine->span, "a @scan has runs along x only");
        Axes run = dim ? 0 : expander->copy_axes & AXIS_RUN(0);
        const Expr *call = CALL_HELPER(
            unit, arena_printf(unit->arena, "%s, %d>", helper, expander->layout.run[dim]),
            expr_address(unit, combine->value), expr_address(unit, combine->target), identity,
            segments.place, segments.size, expander->block_size);
        return STMT(unit, STMT_COMBINE, .value = call, .combine = {.axes = run, .is_scan = true});
    }
    const Expr *call = CALL_HELPER(unit, arena_printf(unit->arena, "%s>", helper), combine->value,
                                   identity, segments.place, segments.size, expander->block_size);
    const Stmt *total = STMT(unit, STMT_COMBINE, .symbol = combine->symbol, .value = call);
    return combine->target ? stmt_pair(unit, total, finish_across_blocks(expander, combine))
                           : total;
}

typedef struct {
    Rewriter rewriter;
    Map replacements;
    StmtList before, after;
} Gatherer;

static void gather_in_thread(Expander *expander, Gatherer *gatherer, const Gathering *gathering,
                             const Stmt *update)
{
    Unit *unit = expander->unit;
    const Type *type = type_of_value(unit, update->target->type);
    const char *name = gathering->array->name->text;
    Symbol *part = symbol_local(unit, type, "%s_part", name),
           *total = symbol_local(unit, type, "%s_total", name);
    part->storage = STORAGE_PARTIAL;
    part->axes = AXES_INNER | AXES_OUTER;
    const Expr *identity = identity_of(unit, gathering->op, type);
    stmt_append(unit, &gatherer->before, stmt_declare(unit, part, identity));
    map_put(unit->arena, &gatherer->replacements, update,
            stmt_update(unit, expr_name(unit, part), update->op, update->value));
    const Stmt *combine = STMT(unit, STMT_COMBINE, .symbol = total, .op = gathering->op,
                               .value = expr_name(unit, part), .combine.axes = part->axes);
    stmt_append(unit, &gatherer->after,
                QUOTE_STMT(unit, "$1 if ($2 == 0 && $3 != $4) $5",
                           distribute_combine(expander, combine), expander->block_rank, total,
                           identity,
                           STMT(unit, STMT_UPDATE, .target = update->target, .op = gathering->op,
                                .value = expr_name(unit, total))));
}

static void gather_in_bins(Expander *expander, Gatherer *gatherer, const Gathering *gathering)
{
    Unit *unit = expander->unit;
    Bins bins = bins_for(unit, gathering, STORAGE_SHARED, expander->block_rank,
                         expander->block_size, &gatherer->replacements);
    const Stmt *barrier =
        STMT(unit, STMT_BARRIER, .barrier.cause = "atomic updates are gathered in shared memory");
    stmt_append(unit, &gatherer->before, stmt_pair(unit, bins.clearing, barrier));
    stmt_append(unit, &gatherer->after, stmt_pair(unit, barrier, bins.handing_in));
}

static const Stmt *replace_update(Rewriter *rewriter, const Stmt *stmt)
{
    return map_get(&((Gatherer *)rewriter)->replacements, stmt);
}

const Stmt *gather_atomics(Expander *expander, const Stmt *code)
{
    Unit *unit = expander->unit;
    Gatherer gatherer = {.rewriter = {unit, NULL, replace_update, CONTAINS(STMT_UPDATE)}};
    GatheringList gatherings = find_gatherings(facts_of(unit, code), code);
    EACH_REF (gathering, gatherings) {
        if (!gathering->has_fixed_targets)
            gather_in_bins(expander, &gatherer, gathering);
        else
            EACH (update, gathering->updates)
                gather_in_thread(expander, &gatherer, gathering, update);
    }
    return QUOTE_STMT(unit, "$1 $2 $3", stmt_sequence(unit, gatherer.before),
                      rewrite_stmt(&gatherer.rewriter, code), stmt_sequence(unit, gatherer.after));
}
