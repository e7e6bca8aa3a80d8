/* staging.c: within one statement, a thread issues the loads of all its copies before any store.
 * That keeps many loads in flight, and lets neighbours share one wide access. It needs no alias
 * analysis, as the copies are independent iterations. */
#include "expand/interleave.h"

typedef struct {
    Axes axis; /* 0 if the access stays scalar */
    int width;
} Widening;

static Widening widening_of(Interleaver *interleaver, const Expr *place, Axes axes)
{
    Widening best = {0, 1};
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        int width = axes & AXIS_RUN(dim) ? access_width(&interleaver->studies[dim], place,
                                                        interleaver->expander->layout.run[dim])
                                         : 1;
        if (width > best.width)
            best = (Widening){AXIS_RUN(dim), width};
    }
    return best;
}

static Symbol *holder_for(Unit *unit, const Expr *place, const char *suffix)
{
    const Expr *array = place;
    while (array->count)
        array = array->operands[0];
    return symbol_local(unit, type_of_value(unit, place->type), "%s_%s",
                        array->kind == EXPR_NAME ? array->symbol->name->text : "value", suffix);
}

static const Stmt *move_runs(Interleaver *interleaver, const char *helper, Widening widening,
                             Axes axes, const Expr *to, const Expr *from)
{
    Unit *unit = interleaver->expander->unit;
    const Expr *call =
        CALL_HELPER(unit, arena_printf(unit->arena, "%s<%d>", helper, widening.width),
                    expr_address(unit, to), expr_address(unit, from));
    return for_runs(interleaver, axes, widening.axis, widening.width, stmt_expr(unit, call));
}

typedef struct {
    Rewriter rewriter;
    Interleaver *interleaver;
    Axes axes;
    StmtList loads;
    bool includes_narrow; /* loads that cannot be widened go first too */
} Loading;

static const Expr *load_early(Rewriter *rewriter, const Expr *expr)
{
    Loading *loading = (Loading *)rewriter;
    Interleaver *interleaver = loading->interleaver;
    Unit *unit = rewriter->unit;
    if (!(expr->holds & HAS_LOAD) || expr->kind == EXPR_ADDRESS)
        return expr;
    bool is_short_circuit =
        expr->kind == EXPR_CONDITIONAL ||
        (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
    if (is_short_circuit) {
        const Expr *operands[] = {rewrite_expr(rewriter, expr->test), expr->then, expr->otherwise};
        return operands[0] == expr->test ? expr : expr_rebuild(unit, expr, operands);
    }
    Axes axes =
        expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE
            ? copy_axes(interleaver, axes_of(interleaver, expr, loading->axes)) & loading->axes
            : 0;
    Widening widening = widening_of(interleaver, expr, axes);
    bool is_worthwhile = axes && loading->includes_narrow && expr->type->kind == TYPE_SCALAR &&
                         region_of_place(interleaver->facts, expr).spaces == SPACE_GLOBAL;
    if (!widening.axis && !is_worthwhile)
        return NULL;
    Symbol *holder = holder_for(unit, expr, "in");
    stmt_append(unit, &loading->loads, declare_copies(interleaver, holder, axes, widening.axis));
    stmt_append(
        unit, &loading->loads,
        widening.axis
            ? move_runs(interleaver, "okl_load_run", widening, axes, expr_name(unit, holder), expr)
            : for_copies(interleaver, axes, stmt_assign(unit, expr_name(unit, holder), expr)));
    fact_of(interleaver->facts, holder)->varies = axes;
    return expr_name(unit, holder);
}

const Stmt *staged(Interleaver *interleaver, const Expr *expr, Axes axes, const Expr *mask)
{
    Unit *unit = interleaver->expander->unit;
    axes = copy_axes(interleaver, axes);
    bool is_simple =
        expr->kind == EXPR_ASSIGN && !((expr->left->holds | expr->right->holds) & HAS_WRITE) &&
        !(expr->left->holds & HAS_CALL) &&
        !(effects_of_calls(unit, stmt_expr(unit, expr)) & ~(unsigned)EFFECTS_OF_READING);
    if (!axes || !is_simple)
        return for_copies(interleaver, axes, stmt_if(unit, mask, stmt_expr(unit, expr), NULL));
    const Expr *place = expr->left;
    Loading loading = {{unit, load_early, NULL, 0}, interleaver, mask ? 0 : axes, {0}, false};
    bool is_stored = place->type->kind == TYPE_SCALAR &&
                     !(region_of_place(interleaver->facts, place).spaces & SPACE_PRIVATE);
    const Expr *value =
        rewrite_expr(&loading.rewriter, is_stored && expr->op != OP_NONE
                                            ? expr_binary(unit, expr->op, place, expr->right)
                                            : expr->right);
    if (!is_stored) {
        const Stmt *assignments = for_copies(
            interleaver, axes,
            stmt_if(unit, mask, stmt_expr(unit, expr_assign(unit, expr->op, place, value)), NULL));
        return loading.loads.count
                   ? QUOTE_STMT(unit, "{ $1 $2 }", stmt_sequence(unit, loading.loads), assignments)
                   : assignments;
    }
    Widening widening = widening_of(interleaver, place, loading.axes);
    if (!widening.axis &&
        !((value->holds | (place->kind == EXPR_INDEX ? place->index->holds : 0)) & HAS_LOAD) &&
        !loading.loads.count)
        return for_copies(interleaver, axes,
                          stmt_if(unit, mask, stmt_assign(unit, place, value), NULL));
    const Expr *address = widening.axis ? place : rewrite_operands(&loading.rewriter, place);
    Symbol *holder = holder_for(unit, place, "out");
    const Expr *result = expr_name(unit, holder);
    stmt_append(unit, &loading.loads, declare_copies(interleaver, holder, axes, widening.axis));
    stmt_append(
        unit, &loading.loads,
        for_copies(interleaver, axes, stmt_if(unit, mask, stmt_assign(unit, result, value), NULL)));
    stmt_append(unit, &loading.loads,
                widening.axis
                    ? move_runs(interleaver, "okl_store_run", widening, axes, place, result)
                    : for_copies(interleaver, axes,
                                 stmt_if(unit, mask, stmt_assign(unit, address, result), NULL)));
    return stmt_block(unit, loading.loads);
}

const Stmt *staged_update(Interleaver *interleaver, const Stmt *update, Axes axes, const Expr *mask)
{
    Unit *unit = interleaver->expander->unit;
    Loading loading = {
        {unit, load_early, NULL, 0},
        interleaver,
        mask || (update->holds & (HAS_WRITE | HAS_CALL)) ? 0 : copy_axes(interleaver, axes),
        {0},
        true};
    Stmt copy = *update;
    copy.value = rewrite_expr(&loading.rewriter, update->value);
    copy.target = rewrite_operands(&loading.rewriter, update->target);
    const Stmt *updates =
        for_copies(interleaver, axes, stmt_if(unit, mask, stmt_make(unit, copy), NULL));
    return loading.loads.count
               ? QUOTE_STMT(unit, "{ $1 $2 }", stmt_sequence(unit, loading.loads), updates)
               : updates;
}
