/* copies.c: loops over the copies of one thread, and the arrays that hold their variables. */
#include "expand/interleave.h"

/* Outermost first, so that a thread meets its iterations in order. */
static const Axes loop_order[] = {AXIS_OUTER_COPY, AXIS_REPEAT(2), AXIS_RUN(2), AXIS_REPEAT(1),
                                  AXIS_RUN(1),     AXIS_REPEAT(0), AXIS_RUN(0)};

Axes copy_axes(const Interleaver *interleaver, Axes axes)
{
    return axes & interleaver->expander->copy_axes;
}

int limit_repeats(Interleaver *interleaver, Axes axes, int repeats)
{
    Expander *expander = interleaver->expander;
    Axes axis = axes & AXES_REPEAT;
    Symbol *index = repeats ? index_along(expander, axis) : NULL;
    if (!index)
        return 0;
    int before = (int)index->extent;
    index->extent = repeats;
    expander->copy_axes = repeats > 1 ? expander->copy_axes | axis : expander->copy_axes & ~axis;
    return before;
}

Axes axes_of(Interleaver *interleaver, const Expr *expr, Axes scope)
{
    Axes axes = variation_of(interleaver->facts, expr, scope);
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        if (copy_axes(interleaver, axes & AXIS_RUN(dim)) &&
            axis_of(&interleaver->studies[dim], expr).constancy %
                    interleaver->expander->layout.run[dim] ==
                0)
            axes &= ~AXIS_RUN(dim);
    return axes;
}

typedef struct {
    Rewriter rewriter;
    Interleaver *interleaver;
    Axes looped;
    bool uses_arrays;
} Instance;

static const Expr *instantiate(Rewriter *rewriter, const Expr *expr)
{
    Instance *instance = (Instance *)rewriter;
    if (expr->kind != EXPR_NAME)
        return NULL;
    const Symbol *symbol = expr->symbol;
    const Expr *element = map_get(&instance->interleaver->arrays, symbol);
    instance->uses_arrays |= element != NULL;
    if (element)
        return rewrite_expr(rewriter, element);
    return symbol->storage != STORAGE_PARTIAL &&
                   (symbol->axes & AXES_COPIES &
                    ~copy_axes(instance->interleaver, instance->looped))
               ? expr_int(rewriter->unit, 0)
               : expr;
}

static const Stmt *wrap_in_loops(Interleaver *interleaver, Axes axes, Axes stepped, int step,
                                 bool unrolls, const Stmt *stmt)
{
    Unit *unit = interleaver->expander->unit;
    for (int i = COUNT_OF(loop_order); i--;) {
        if (!copy_axes(interleaver, axes & loop_order[i]))
            continue;
        Symbol *index = index_along(interleaver->expander, loop_order[i]);
        stmt = stmt_count(unit, index, expr_int(unit, 0), expr_int(unit, index->extent),
                          expr_int(unit, loop_order[i] == stepped ? step : 1),
                          expr_int(unit, !unrolls), stmt);
    }
    return stmt;
}

/* Inside code that one copy runs alone, variables are plain again, and inner loops are loops. */
static const Stmt *instantiate_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    Instance *instance = (Instance *)rewriter;
    Interleaver *interleaver = instance->interleaver;
    Unit *unit = rewriter->unit;
    if (stmt->kind == STMT_DECLARATION) {
        Axes axes = copy_axes(
            interleaver, stmt->symbol->storage == STORAGE_EXCLUSIVE ? AXES_RUN | AXES_REPEAT : 0);
        if (map_get(&interleaver->arrays, stmt->symbol))
            map_put(unit->arena, &interleaver->arrays, stmt->symbol, NULL);
        if (!axes)
            return NULL;
        const Stmt *declaration = declare_copies(interleaver, stmt->symbol, axes, 0);
        return stmt_pair(
            unit, declaration,
            stmt->expr
                ? rewrite_stmt(rewriter, STMT(unit, STMT_COPIES, .axes = axes,
                                              .body = initialisation_of(
                                                  unit, expr_name(unit, stmt->symbol), stmt->expr)))
                : NULL);
    }
    if (stmt->kind != STMT_COPIES)
        return NULL;
    Axes enclosing = instance->looped;
    int repeats = limit_repeats(interleaver, stmt->axes, stmt->repeats);
    instance->looped |= stmt->axes;
    const Stmt *body = rewrite_stmt(rewriter, stmt->body);
    instance->looped = enclosing;
    body = wrap_in_loops(interleaver, stmt->axes, 0, 1, true,
                         body->is_open ? stmt_block(unit, body->items) : body);
    limit_repeats(interleaver, stmt->axes, repeats);
    return body;
}

const Stmt *for_runs(Interleaver *interleaver, Axes axes, Axes stepped, int step, const Stmt *stmt)
{
    Expander *expander = interleaver->expander;
    if (stepped && step == index_along(expander, stepped)->extent)
        axes &= ~stepped;
    Instance instance = {
        {expander->unit, instantiate, instantiate_stmt, 0}, interleaver, axes, false};
    return wrap_in_loops(interleaver, axes, stepped, step, true,
                         rewrite_stmt(&instance.rewriter, stmt));
}

const Stmt *for_copies(Interleaver *interleaver, Axes axes, const Stmt *stmt)
{
    return for_runs(interleaver, axes, 0, 1, stmt);
}

const Expr *in_first_copy(Interleaver *interleaver, const Expr *expr)
{
    Instance instance = {
        {interleaver->expander->unit, instantiate, NULL, 0}, interleaver, 0, false};
    return rewrite_expr(&instance.rewriter, expr);
}

/* An array that a loop subscripts stays in registers only if the loop is unrolled. */
const Stmt *one_after_another(Interleaver *interleaver, const Stmt *stmt, Context context,
                              bool is_rare)
{
    Unit *unit = interleaver->expander->unit;
    bool has_copies =
        layout_copies(&interleaver->expander->layout) > 1 || interleaver->arrays.count;
    Instance instance = {{unit, has_copies ? instantiate : NULL, instantiate_stmt, 0},
                         interleaver,
                         context.scope,
                         false};
    stmt = rewrite_stmt(&instance.rewriter, stmt_if(unit, context.mask, stmt, NULL));
    return wrap_in_loops(interleaver, context.scope, 0, 1, !is_rare || instance.uses_arrays, stmt);
}

const Stmt *declare_copies(Interleaver *interleaver, Symbol *variable, Axes axes, Axes innermost)
{
    Expander *expander = interleaver->expander;
    Unit *unit = expander->unit;
    Symbol *array = symbol_copy(unit, variable);
    Axes order[COUNT_OF(loop_order)];
    int count = 0;
    for (int i = 0; i < COUNT_OF(loop_order); ++i)
        if (copy_axes(interleaver, axes & loop_order[i] & ~innermost))
            order[count++] = loop_order[i];
    if (innermost)
        order[count++] = innermost;
    if (type_size(variable->type) < 0)
        decline(expander, variable->span, "the type of one of its variables is not known");
    array->type = type_without(unit, variable->type, QUALIFIER_CONST | QUALIFIER_RESTRICT);
    array->value = NULL;
    for (int i = count; i--;)
        array->type = type_array(unit, array->type, index_along(expander, order[i])->extent);
    const Expr *element = expr_name(unit, array);
    for (int i = 0; i < count; ++i)
        element = expr_index(unit, element, expr_name(unit, index_along(expander, order[i])));
    map_put(unit->arena, &interleaver->arrays, variable, element);
    return stmt_declare(unit, array, NULL);
}

/* A comparison that is linear in the copy's indices holds for all if it does at one corner. */
static const Expr *at_worst_corner(Interleaver *interleaver, const Expr *test, Axes axes)
{
    enum { NARROWEST_RANGE = 1 << 13 };
    Facts *facts = interleaver->facts;
    Unit *unit = facts->unit;
    if (test->kind != EXPR_BINARY || test->op < OP_LT || test->op > OP_GE ||
        !type_is_integer(test->left->type) || !type_is_integer(test->right->type))
        return NULL;
    Range left = range_of(facts, test->left), right = range_of(facts, test->right);
    if (saturating_add(saturating_add(left.high, -left.low),
                       saturating_add(right.high, -right.low)) < NARROWEST_RANGE)
        return NULL;
    Polynomial gap = polynomial_add(unit, polynomial_of(unit, test->left, &facts->resolver), -1,
                                    polynomial_of(unit, test->right, &facts->resolver));
    bool is_monotone =
        !scalar_is_unsigned(scalar_common(test->left->type->scalar, test->right->type->scalar));
    EACH (term, gap.terms)
        for (int i = 0; i < term.count; ++i)
            is_monotone &= !copy_axes(interleaver, variation_of(facts, term.factors[i], 0)) ||
                           (term.factors[i]->kind == EXPR_NAME && term.factors[i]->symbol->extent);
    ExprList corners = {0};
    PUSH(unit->arena, corners,
         rewrite_expr(
             &(Instance){{unit, instantiate, NULL, 0}, interleaver, AXES_COPIES, false}.rewriter,
             test));
    for (int i = 0; i < COUNT_OF(loop_order); ++i) {
        if (!(axes & loop_order[i]))
            continue;
        Symbol *index = index_along(interleaver->expander, loop_order[i]);
        int64_t slope = 0;
        bool has_worst =
                 is_monotone && polynomial_is_constant(polynomial_slope(unit, gap, index), &slope),
             is_last = (slope > 0) == (test->op == OP_LT || test->op == OP_LE);
        ExprList more = {0};
        for (int64_t value = 0; value < index->extent; ++value) {
            Map values = {0};
            map_put(unit->arena, &values, index, expr_int(unit, value));
            if (!has_worst || value == (is_last ? index->extent - 1 : 0))
                EACH (corner, corners)
                    PUSH(unit->arena, more, substitute_expr(unit, corner, &values));
        }
        corners = more;
    }
    const Expr *all = NULL;
    EACH (corner, corners)
        all = expr_combine(unit, OP_AND, all, corner);
    return all;
}

const Expr *test_for_all_copies(Interleaver *interleaver, const Expr *test, Axes scope)
{
    Unit *unit = interleaver->expander->unit;
    ExprList conjuncts = {0};
    const Expr *all = NULL;
    if (test->holds & HAS_RISK)
        return NULL;
    expr_conjuncts(unit, test, &conjuncts);
    EACH (conjunct, conjuncts) {
        Axes axes = copy_axes(interleaver, axes_of(interleaver, conjunct, scope));
        const Expr *part = axes ? at_worst_corner(interleaver, conjunct, axes) : conjunct;
        if (!part)
            return NULL;
        all = expr_combine(unit, OP_AND, all, part);
    }
    return all;
}
