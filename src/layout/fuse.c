#include "layout/fuse.h"

#include "analyse/host.h"
#include "analyse/memory.h"
#include "parse/quote.h"
#include "tree/walk.h"

/* Whether moving `slow` on by `slow_step` does what moving `fast` on by `fast_step` does,
 * everywhere. If so, `slow` can stay at its start while `fast` runs on past its end. */
typedef struct {
    Facts *facts;
    const Symbol *slow, *fast;
    int64_t slow_step, fast_step;
    bool holds;
} Shift;

static bool is_written_out(Facts *facts, const Symbol *symbol)
{
    Polynomial value;
    return facts->resolver.resolve(&facts->resolver, symbol, &value);
}

static void test_expr(Shift *shift, const Expr *expr);

static void test_polynomial(Shift *shift, Polynomial polynomial)
{
    Unit *unit = shift->facts->unit;
    Polynomial plain = {0};
    shift->holds &= !polynomial.is_unknown;
    EACH (term, polynomial.terms) {
        bool is_direct = false;
        for (int i = 0; i < term.count; ++i) {
            const Expr *factor = term.factors[i];
            is_direct |= expr_is_name(factor, shift->slow) || expr_is_name(factor, shift->fast);
            EACH (operand, expr_operands(factor))
                test_expr(shift, operand);
        }
        if (is_direct)
            PUSH(unit->arena, plain.terms, term);
    }
    Polynomial by_slow = polynomial_add(unit, (Polynomial){0}, shift->slow_step,
                                        polynomial_slope(unit, plain, shift->slow));
    shift->holds &= polynomial_is_zero(polynomial_add(unit, by_slow, -shift->fast_step,
                                                      polynomial_slope(unit, plain, shift->fast)));
}

static void test_expr(Shift *shift, const Expr *expr)
{
    if (expr->is_constant || !shift->holds)
        return;
    if (expr->kind == EXPR_NAME || is_polynomial_operation(expr))
        test_polynomial(shift, polynomial_of(shift->facts->unit, expr, &shift->facts->resolver));
    else
        EACH (operand, expr_operands(expr))
            test_expr(shift, operand);
}

static bool shifts_alike(Shift shift, const Stmt *body)
{
    shift.holds = true;
    EACH_STMT (stmt, shift.facts->unit, body)
        if (stmt->kind != STMT_DECLARATION || !is_written_out(shift.facts, stmt->symbol))
            EACH_OWN_EXPR (expr, stmt)
                test_expr(&shift, expr);
    return shift.holds;
}

/* Its iterations touch different elements if each array that it writes is used at one subscript
 * only. */
static bool is_independent(Facts *facts, const Stmt *loop)
{
    enum { MOST_ACCESSES = 64 };
    Unit *unit = facts->unit;
    Facts *own = facts_of(unit, loop);
    AccessList accesses = accesses_of_stmt(facts, loop->body);
    if ((loop->body->contains & (CONTAINS_JUMP | CONTAINS(STMT_ATOMIC))) ||
        (loop->holds & HAS_CALL) || accesses.count > 4 * MOST_ACCESSES)
        return false;
    EACH (store, accesses) {
        if (!store.writes || (store.region.spaces == SPACE_PRIVATE && store.region.base &&
                              fact_of(own, store.region.base)->is_declared))
            continue;
        Polynomial offset = offset_of_place(facts, store.place, &facts->resolver);
        int64_t slope = 0;
        if (!polynomial_is_constant(polynomial_slope(unit, offset, loop->init->symbol), &slope) ||
            !slope)
            return false;
        EACH (term, offset.terms)
            for (int i = 0; i < term.count; ++i)
                if (term.factors[i]->kind != EXPR_NAME ||
                    (term.factors[i]->symbol != loop->init->symbol &&
                     fact_of(own, term.factors[i]->symbol)->is_declared))
                    return false;
        EACH (other, accesses)
            if (regions_may_overlap(store.region, other.region) &&
                (store.region.base != other.region.base ||
                 !polynomial_is_zero(polynomial_add(
                     unit, offset, -1, offset_of_place(facts, other.place, &facts->resolver)))))
                return false;
    }
    return true;
}

/* `inner n < N { for (f = 0; f < F; ++f) ... a[f * N + n] }` is one loop over F * N elements. */
static void absorb_serial_loop(Facts *facts, Fusion *fusion)
{
    Unit *unit = facts->unit;
    StmtList items = stmt_items(unit, fusion->body);
    const Stmt *loop = items.count ? stmt_unwrapped(LAST(items)) : fusion->body,
               *inner = LAST(fusion->inners);
    const Counting *counting = loop->kind == STMT_LOOP ? counting_of(facts, loop) : NULL;
    int64_t extent;
    if (!counting || counting->trips < 1 || !counting->stride || !expr_is(counting->stride, 1) ||
        counting->is_subtracted || !expr_is(inner->stride, 1) ||
        !expr_is_int(inner->trips, &extent) || inner->symbol->type->scalar != SCALAR_I32)
        return;
    for (int i = 0; i < items.count - 1; ++i)
        if (items.items[i]->kind != STMT_DECLARATION || (items.items[i]->holds & HAS_RISK))
            return;
    const Stmt *body =
        stmt_pair(unit, stmt_sequence(unit, stmt_slice(items, 0, items.count - 1)), loop->body);
    if (!is_independent(facts, loop) ||
        !shifts_alike((Shift){facts, loop->init->symbol, inner->symbol, 1, extent, true}, body))
        return;
    Stmt longer = *inner;
    longer.trips = expr_int(unit, extent * counting->trips);
    LAST(fusion->inners) = stmt_make(unit, longer);
    fusion->body = substitute_one(unit, body, loop->init->symbol,
                                  expr_converted(unit, loop->init->symbol->type, counting->start));
}

/* Collects the loops, and sinks the declarations and tests between them into the body. */
static const Stmt *perfect_body(Facts *facts, Fusion *fusion, const Stmt *stmt)
{
    Unit *unit = facts->unit;
    if (!(stmt->contains & CONTAINS(STMT_PARALLEL)))
        return stmt;
    if (stmt->kind == STMT_REDUCE && !fusion->outers.count) {
        PUSH(unit->arena, fusion->reductions, stmt);
        return perfect_body(facts, fusion, stmt->body);
    }
    if (stmt->kind == STMT_PARALLEL) {
        EACH_OWN_EXPR (expr, stmt)
            EACH_SUBEXPR (part, unit, expr)
                if (part->kind == EXPR_NAME && !part->is_constant &&
                    fact_of(facts, part->symbol)->is_declared &&
                    !fact_of(facts, part->symbol)->parallel)
                    return NULL;
        PUSH(unit->arena,
             *(stmt->parallel.level == LEVEL_OUTER ? &fusion->outers : &fusion->inners), stmt);
        return perfect_body(facts, fusion, stmt->body);
    }
    const Stmt *part = NULL;
    if (stmt->kind == STMT_IF && !stmt->otherwise && !(stmt->expr->holds & HAS_RISK))
        part = perfect_body(facts, fusion, stmt->body);
    if (stmt->kind != STMT_BLOCK)
        return part ? stmt_with_body(unit, stmt, part) : NULL;
    StmtList before = stmt_slice(stmt->items, 0, stmt->items.count - 1);
    EACH (item, before)
        if (item->kind != STMT_DECLARATION || item->symbol->storage != STORAGE_LOCAL ||
            (item->holds & HAS_RISK) || !is_stable(facts, item->symbol))
            return NULL;
    part = perfect_body(facts, fusion, LAST(stmt->items));
    return part && before.count ? stmt_pair(unit, stmt_sequence(unit, before), part) : part;
}

static bool is_guarded_by(Unit *unit, const Stmt *body, const Symbol *counter, const Expr *limit)
{
    for (body = stmt_unwrapped(body); limit && body->kind == STMT_IF && !body->otherwise;
         body = stmt_unwrapped(body->body)) {
        ExprList tests = {0};
        expr_conjuncts(unit, body->expr, &tests);
        EACH (test, tests) {
            if (test->holds & HAS_RISK)
                return false;
            if (test->kind == EXPR_BINARY && test->op == OP_LT &&
                expr_is_name(test->left, counter) && expr_equal(test->right, limit))
                return true;
        }
    }
    return false;
}

/* A hint's runs start afresh with each trip of the outer loop. */
static bool hints_fit_extent(Unit *unit, const Stmt *body, int dim, int64_t extent)
{
    EACH_STMT (stmt, unit, body) {
        const Hints *hints = stmt->kind == STMT_DECLARATION ? stmt->symbol->hints : NULL;
        if (hints && ((hints->contiguous[dim] && extent % hints->contiguous[dim]) ||
                      (hints->constancy[dim] && extent % hints->constancy[dim])))
            return false;
    }
    return true;
}

static bool pair_up(Facts *facts, const Fusion *fusion, const Stmt *outer, Pair *pair)
{
    Unit *unit = facts->unit;
    const Stmt *inner = pair->inner;
    const Expr *outer_start = host_version(facts, outer->start),
               *outer_trips = host_version(facts, outer->trips);
    int64_t extent, stride, outer_stride;
    ScalarKind kind = inner->symbol->type->scalar;
    if (!outer_start || !outer_trips || !expr_is_int(inner->trips, &extent) ||
        !expr_is_int(inner->stride, &stride) || !expr_is_int(outer->stride, &outer_stride) ||
        stride < 1 || stride > 1024 || extent < 1 || extent > INT32_MAX || kind < SCALAR_I32 ||
        (outer_trips->holds & HAS_DIVISION))
        return false;
    if (!hints_fit_extent(unit, fusion->body, inner->parallel.source_dim, extent))
        return false;
    StmtList loops[] = {fusion->outers, fusion->inners, fusion->reductions};
    for (int i = 0; i < COUNT_OF(loops); ++i)
        EACH (loop, loops[i])
            EACH_OWN_EXPR (expr, loop)
                if (loop->symbol != inner->symbol &&
                    (expr_mentions(expr, outer->symbol) || expr_mentions(expr, inner->symbol)))
                    return false;
    if (expr_is_name(inner->start, outer->symbol)) {
        if (outer_stride != extent * stride || outer->symbol->type->scalar != kind ||
            stmt_mentions(unit, fusion->body, outer->symbol))
            return false;
        pair->start = outer_start;
        pair->is_guarded = is_guarded_by(unit, fusion->body, inner->symbol, outer->limit);
        pair->limit = pair->is_guarded ? host_version(facts, outer->limit) : NULL;
    } else {
        bool is_signed =
            !scalar_is_unsigned(kind) && !scalar_is_unsigned(outer->symbol->type->scalar);
        pair->start = host_version(facts, inner->start);
        if (!is_signed || !pair->start ||
            !shifts_alike(
                (Shift){facts, outer->symbol, inner->symbol, outer_stride, extent * stride, true},
                fusion->body))
            return false;
    }
    pair->outer = outer;
    pair->stride = inner->stride;
    pair->count = pair->limit ? QUOTE_EXPR(unit, "(($1)$2 - $3 + $4 - 1) / $4", TYPE_WIDE,
                                           pair->limit, pair->start, stride)
                              : QUOTE_EXPR(unit, "($1)$2 * $3", TYPE_WIDE, outer_trips, extent);
    return true;
}

Fusion fusion_of(Unit *unit, const Stmt *nest)
{
    Fusion fusion = {0};
    Facts *facts = facts_of(unit, nest);
    fusion.body = nest->contains & CONTAINS_SYNC ? NULL : perfect_body(facts, &fusion, nest);
    if (!fusion.body || !fusion.inners.count)
        return (Fusion){.obstacle = "it has more than one inner nest, or work between its loops"};
    absorb_serial_loop(facts, &fusion);
    facts = facts_of(unit, fusion.body);
    EACH (loop, fusion.outers)
        fact_of(facts, loop->symbol)->is_declared = true;
    EACH (loop, fusion.inners)
        fact_of(facts, loop->symbol)->is_declared = true;
    Map paired = {0};
    EACH (inner, fusion.inners) {
        Pair *pair = &fusion.pairs[inner->parallel.dim];
        pair->inner = inner;
        EACH (outer, fusion.outers)
            if (!pair->outer && !map_get(&paired, outer) && pair_up(facts, &fusion, outer, pair))
                set_add(unit->arena, &paired, outer);
    }
    if (!paired.count)
        fusion.obstacle = "no inner loop exactly tiles the step of an outer one";
    return fusion;
}

const Stmt *fused_nest(Unit *unit, const Fusion *fusion, const int64_t spans[DIMENSIONS])
{
    const Stmt *nest = fusion->body;
    Symbol *tiles[DIMENSIONS] = {0};
    Map replacements = {0};
    for (int i = fusion->inners.count; i--;) {
        Stmt loop = *fusion->inners.items[i];
        int dim = loop.parallel.dim;
        const Pair *pair = &fusion->pairs[dim];
        if (pair->outer) {
            const Symbol *outer = pair->outer->symbol;
            if (outer->type->scalar > loop.symbol->type->scalar) {
                Symbol *wider = symbol_copy(unit, loop.symbol);
                wider->type = outer->type;
                map_put(unit->arena, &replacements, loop.symbol, expr_name(unit, wider));
                loop.symbol = wider;
            }
            if (!expr_is_name(loop.start, outer))
                map_put(unit->arena, &replacements, outer,
                        expr_converted(unit, outer->type, pair->outer->start));
            tiles[dim] = symbol_local(unit, loop.symbol->type, "%s_tile", loop.symbol->name->text);
            loop.start = expr_name(unit, tiles[dim]);
            loop.trips = expr_int(unit, spans[dim]);
            loop.parallel.is_fused = true;
            int64_t count;
            if (!pair->is_guarded && !(expr_is_int(pair->count, &count) && count % spans[dim] == 0))
                nest = QUOTE_STMT(unit, "if ($1 < ($2)($3 + $4 * $5)) $6", loop.symbol,
                                  loop.symbol->type, pair->start, pair->count, pair->stride, nest);
        }
        loop.body = nest;
        nest = stmt_make(unit, loop);
    }
    for (int i = fusion->outers.count; i--;) {
        Stmt loop = *fusion->outers.items[i];
        for (int dim = 0; dim < DIMENSIONS; ++dim) {
            const Pair *pair = &fusion->pairs[dim];
            if (pair->outer != fusion->outers.items[i])
                continue;
            loop.symbol = tiles[dim];
            loop.start = pair->start;
            loop.stride = QUOTE_EXPR(unit, "$1 * $2", pair->stride, spans[dim]);
            loop.trips = QUOTE_EXPR(unit, "($1 + $2 - 1) / $2", pair->count, spans[dim]);
            loop.limit = NULL;
            loop.parallel.is_fused = true;
        }
        loop.body = nest;
        nest = stmt_make(unit, loop);
    }
    for (int i = fusion->reductions.count; i--;)
        nest = stmt_with_body(unit, fusion->reductions.items[i], nest);
    return substitute_stmt(unit, nest, &replacements);
}

typedef struct {
    Rewriter rewriter;
    int dim;
    bool moves_outer;
} Swap;

static const Stmt *swap_dimensions(Rewriter *rewriter, const Stmt *stmt)
{
    const Swap *swap = (Swap *)rewriter;
    if (stmt->kind != STMT_PARALLEL || (stmt->parallel.level == LEVEL_OUTER && !swap->moves_outer))
        return NULL;
    Stmt loop = *rewrite_parts(rewriter, stmt);
    loop.parallel.dim = loop.parallel.dim == swap->dim ? 0
                        : loop.parallel.dim == 0       ? swap->dim
                                                       : loop.parallel.dim;
    return stmt_make(rewriter->unit, loop);
}

const Stmt *with_x_from(Unit *unit, const Stmt *nest, int dim, bool moves_outer)
{
    Swap swap = {{unit, NULL, swap_dimensions, CONTAINS(STMT_PARALLEL)}, dim, moves_outer};
    return dim ? rewrite_stmt(&swap.rewriter, nest) : nest;
}
