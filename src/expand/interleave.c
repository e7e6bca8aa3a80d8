/* interleave.c: a thread runs each statement for all its copies before the next. Control flow that
 * is the same for all stays as it is. Where it is not, a guard that nearly always holds is tested
 * once, and other tests become masks. Masks also bring every thread to each barrier. */
#include "expand/interleave.h"

static const Stmt *expand(Interleaver *interleaver, const Stmt *stmt, Context context);

static bool needs_all_threads(const Stmt *stmt, Context context)
{
    return (stmt->contains & CONTAINS_SYNC) ||
           (context.jumps_must_agree &&
            (stmt->contains & (ESCAPES_BY_BREAK | ESCAPES_BY_CONTINUE | CONTAINS(STMT_CASE))));
}

/* Whether what varies along `axes` can be worked out with no regard to the mask. */
static bool ignores_mask(Context context, const Expr *expr, Axes axes)
{
    return !context.mask || !expr || !(expr->holds & HAS_RISK) ||
           (context.someone_is_live && !(axes & (AXES_THREADS | AXES_COPIES)) &&
            !(expr->holds & (HAS_WRITE | HAS_CALL)));
}

static const Stmt *refuse(Interleaver *interleaver, const Stmt *stmt)
{
    decline(interleaver->expander, stmt->span,
            "not every thread would take this jump or case, yet all must reach the barriers around "
            "it; use an 'if' instead");
    return stmt;
}

static const Stmt *expand_assignment(Interleaver *interleaver, const Expr *expr, Axes axes,
                                     Context context)
{
    Unit *unit = interleaver->expander->unit;
    const Expr *choice = expr->kind == EXPR_ASSIGN && expr->right->kind == EXPR_CONDITIONAL &&
                                 expr->right->type->kind == TYPE_SCALAR
                             ? expr->right
                             : NULL;
    const Expr *all = choice && !context.mask && copy_axes(interleaver, axes) &&
                              (choice->holds & HAS_LOAD) &&
                              !(expr->left->holds & (HAS_WRITE | HAS_CALL))
                          ? test_for_all_copies(interleaver, choice->test, context.scope)
                          : NULL;
    if (!all || (copy_axes(interleaver, axes_of(interleaver, choice->test, context.scope)) & ~axes))
        return staged(interleaver, expr, axes, context.mask);
    const Expr *usual =
        expr_assign(unit, expr->op, expr->left, expr_converted(unit, choice->type, choice->then));
    return stmt_if(unit, in_first_copy(interleaver, all), staged(interleaver, usual, axes, NULL),
                   for_copies(interleaver, axes, stmt_expr(unit, expr)));
}

static Axes axes_of_variable(Interleaver *interleaver, const Stmt *declaration, Context context)
{
    Symbol *symbol = declaration->symbol;
    const Fact *fact = fact_of(interleaver->facts, symbol);
    if (symbol->storage != STORAGE_PARTIAL && symbol->axes)
        return symbol->axes;
    if (!fact->definition)
        return context.scope |
               (symbol->storage == STORAGE_EXCLUSIVE ? AXES_INNER | AXES_RUN | AXES_REPEAT : 0);
    Axes axes = axes_of(interleaver, declaration->expr, context.scope);
    for (int dim = 0; dim < DIMENSIONS && symbol->hints; ++dim) {
        int source_dim = interleaver->studies[dim].source_dim;
        if (source_dim >= 0 && symbol->hints->constancy[source_dim] &&
            symbol->hints->constancy[source_dim] % interleaver->expander->layout.run[dim] == 0)
            axes &= ~AXIS_RUN(dim);
    }
    return axes;
}

static const Stmt *expand_declaration(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    Symbol *symbol = stmt->symbol;
    Fact *fact = fact_of(interleaver->facts, symbol);
    Axes axes =
        symbol->storage == STORAGE_SHARED ? 0 : axes_of_variable(interleaver, stmt, context);
    if (ignores_mask(context, stmt->expr, axes))
        context.mask = NULL;
    axes |= variation_of(interleaver->facts, context.mask, context.scope);
    fact->varies = axes;
    if (!copy_axes(interleaver, axes) && !context.mask)
        return for_copies(interleaver, 0, stmt);
    const Stmt *declaration = declare_copies(interleaver, symbol, axes, 0);
    const Stmt *initialisation =
        stmt->expr ? initialisation_of(unit, expr_name(unit, symbol), stmt->expr) : NULL;
    if (initialisation && initialisation->kind == STMT_EXPR)
        initialisation = expand_assignment(interleaver, initialisation->expr, axes, context);
    else if (initialisation)
        initialisation =
            for_copies(interleaver, axes, stmt_if(unit, context.mask, initialisation, NULL));
    return stmt_pair(unit, declaration, initialisation);
}

/* Every thread takes part, live or not: those that are not bring what changes nothing. */
static const Stmt *expand_combine(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    if (!stmt->symbol)
        return for_copies(interleaver, context.scope & ~stmt->combine.axes,
                          stmt_expr(unit, stmt->value));
    fact_of(interleaver->facts, stmt->symbol)->varies = context.scope;
    if (!copy_axes(interleaver, context.scope))
        return for_copies(interleaver, 0, stmt_declare(unit, stmt->symbol, stmt->value));
    const Stmt *declaration = declare_copies(interleaver, stmt->symbol, context.scope, 0);
    return stmt_pair(unit, declaration,
                     for_copies(interleaver, context.scope,
                                stmt_assign(unit, expr_name(unit, stmt->symbol), stmt->value)));
}

/* Declares a mask that holds where the present one and `test` both do. */
static const Stmt *declare_mask(Interleaver *interleaver, const char *name, const Expr *test,
                                Axes more_axes, Context *context)
{
    Unit *unit = interleaver->expander->unit;
    Symbol *mask = symbol_local(unit, TYPE_BOOL, "%s", name);
    const Expr *value = context->mask ? expr_binary(unit, OP_AND, context->mask, test) : test;
    Axes axes = fact_of(interleaver->facts, mask)->varies =
        axes_of(interleaver, value, context->scope) | more_axes;
    context->mask = expr_name(unit, mask);
    context->someone_is_live = false;
    if (!copy_axes(interleaver, axes))
        return for_copies(interleaver, 0, stmt_declare(unit, mask, value));
    const Stmt *declaration = declare_copies(interleaver, mask, axes, 0);
    return stmt_pair(
        unit, declaration,
        staged(interleaver, expr_assign(unit, OP_NONE, context->mask, value), axes, NULL));
}

static const Stmt *expand_masked(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    Context then = context, otherwise = context;
    const Stmt *masks = NULL;
    if (!(stmt->expr->holds & HAS_RISK) && is_stable_expr(interleaver->facts, stmt->expr)) {
        then.mask = context.mask ? expr_binary(unit, OP_AND, context.mask, stmt->expr) : stmt->expr;
        then.someone_is_live = stmt->someone_passes && !context.mask;
    } else {
        masks = declare_mask(interleaver, "live", stmt->expr, 0, &then);
    }
    otherwise.mask = expr_combine(unit, OP_AND, context.mask, expr_unary(unit, OP_NOT, then.mask));
    otherwise.someone_is_live = false;
    then.mask_is_varied = otherwise.mask_is_varied = !needs_all_threads(stmt, context);
    const Stmt *first = expand(interleaver, stmt->body, then);
    return QUOTE_STMT(unit, "{ $1 $2 $3 }", masks, first,
                      stmt->otherwise ? expand(interleaver, stmt->otherwise, otherwise) : NULL);
}

/* `if (guard && rest)` is taken as two ifs, so that the guard can be hoisted. */
static const Stmt *with_guard_apart(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    ExprList conjuncts = {0};
    const Expr *guard = NULL, *rest = NULL;
    expr_conjuncts(unit, stmt->expr, &conjuncts);
    EACH (conjunct, conjuncts) {
        const Expr **side =
            !rest && test_for_all_copies(interleaver, conjunct, context.scope) ? &guard : &rest;
        *side = *side ? expr_binary(unit, OP_AND, *side, conjunct) : conjunct;
    }
    return guard && rest && !stmt->otherwise
               ? STMT(unit, STMT_IF, .expr = guard,
                      .body = STMT(unit, STMT_IF, .expr = rest, .body = stmt->body))
               : NULL;
}

static const Stmt *expand_if(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    Axes axes = axes_of(interleaver, stmt->expr, context.scope);
    bool is_collective = needs_all_threads(stmt, context);
    if (!copy_axes(interleaver, axes) && !(is_collective && (axes & AXES_THREADS)) &&
        ignores_mask(context, stmt->expr, axes)) {
        const Expr *test = in_first_copy(interleaver, stmt->expr);
        const Stmt *then = expand(interleaver, stmt->body, context);
        return STMT(unit, STMT_IF, .expr = test, .body = then,
                    .otherwise =
                        stmt->otherwise ? expand(interleaver, stmt->otherwise, context) : NULL);
    }
    if (is_collective)
        return expand_masked(interleaver, stmt, context);
    const Expr *all =
        context.mask ? NULL : test_for_all_copies(interleaver, stmt->expr, context.scope);
    if (all) {
        all = in_first_copy(interleaver, all);
        const Stmt *usual = expand(interleaver, stmt->body, context);
        return stmt_if(unit, all, usual, one_after_another(interleaver, stmt, context, true));
    }
    const Stmt *nested = context.mask ? NULL : with_guard_apart(interleaver, stmt, context);
    if (nested)
        return expand(interleaver, nested, context);
    return stmt->body->holds & HAS_LOAD ? expand_masked(interleaver, stmt, context)
                                        : one_after_another(interleaver, stmt, context, false);
}

/* The loop goes on while any thread of the block has a trip left. */
static const Stmt *expand_uneven_loop(Interleaver *interleaver, const Stmt *loop, Context context)
{
    Unit *unit = interleaver->expander->unit;
    if (loop->body->contains & (ESCAPES_BY_BREAK | ESCAPES_BY_CONTINUE))
        return refuse(interleaver, loop);
    if (loop->init && loop->init->symbol)
        fact_of(interleaver->facts, loop->init->symbol)->counting = NULL;
    const Stmt *init = loop->init ? expand(interleaver, loop->init, context) : NULL;
    const Stmt *mask =
        declare_mask(interleaver, "more", expr_bool(unit, true), context.scope, &context);
    Symbol *any = symbol_local(unit, TYPE_BOOL, "any");
    const Stmt *update = for_copies(interleaver, context.scope,
                                    QUOTE_STMT(unit, "$1 |= $2 = $2 && $3;", any, context.mask,
                                               loop->expr ? loop->expr : expr_bool(unit, true)));
    const Stmt *test = QUOTE_STMT(unit, "$1 $2 if (!__syncthreads_or($3)) break;",
                                  stmt_declare(unit, any, expr_bool(unit, false)), update, any);
    const Stmt *body = expand(interleaver, loop->body, context),
               *step =
                   loop->step ? expand(interleaver, stmt_expr(unit, loop->step), context) : NULL;
    return QUOTE_STMT(unit,
                      loop->form == LOOP_DO ? "{ $1 $2 for (;;) { $4 $3 $5 } }"
                                            : "{ $1 $2 for (;;) { $3 $4 $5 } }",
                      init, mask, test, body, step);
}

static const Stmt *expand_loop(Interleaver *interleaver, const Stmt *loop, Context context)
{
    Unit *unit = interleaver->expander->unit;
    const Counting *counting =
        loop->kind == STMT_LOOP ? counting_of(interleaver->facts, loop) : NULL;
    Fact *counter = counting ? fact_of(interleaver->facts, loop->init->symbol) : NULL;
    if (counter)
        counter->varies = 0;
    Axes axes = loop->kind == STMT_LOOP
                    ? header_variation(interleaver->facts, loop, context.scope)
                    : variation_of(interleaver->facts, loop->expr, context.scope);
    if (counter)
        counter->varies = axes;
    bool is_collective = needs_all_threads(loop, context),
         is_harmless = !context.mask || context.someone_is_live ||
                       (counting && counting->trips >= 0) || (loop->expr && expr_is(loop->expr, 0));
    bool is_even =
        !copy_axes(interleaver, axes) && is_harmless && !(is_collective && (axes & AXES_THREADS));
    if (!is_collective && (!is_even || (loop->contains & CONTAINS_JUMP)))
        return one_after_another(interleaver, loop, context, false);
    if (!is_even)
        return loop->kind == STMT_LOOP ? expand_uneven_loop(interleaver, loop, context)
                                       : refuse(interleaver, loop);
    Stmt copy = *loop;
    copy.init = loop->init ? for_copies(interleaver, 0, loop->init) : NULL;
    for (int i = 0; i < COUNT_OF(copy.exprs); ++i)
        copy.exprs[i] = in_first_copy(interleaver, copy.exprs[i]);
    if (loop->kind == STMT_SWITCH && context.jumps_must_agree && context.mask != context.loop_mask)
        return refuse(interleaver, loop);
    context.jumps_must_agree = is_collective;
    context.loop_mask = context.mask;
    copy.body = expand(interleaver, loop->body, context);
    return stmt_make(unit, copy);
}

static const Stmt *expand_block(Interleaver *interleaver, const Stmt *block, Context context)
{
    Unit *unit = interleaver->expander->unit;
    StmtList out = {0};
    int alone = block->items.count;
    /* What follows the last barrier can go under the mask as a whole. */
    while (context.mask && !context.mask_is_varied && alone &&
           !needs_all_threads(block->items.items[alone - 1], context))
        --alone;
    for (int i = 0; i < alone; ++i)
        stmt_append(unit, &out, expand(interleaver, block->items.items[i], context));
    if (alone < block->items.count)
        stmt_append(unit, &out,
                    expand(interleaver,
                           stmt_block(unit, stmt_slice(block->items, alone, block->items.count)),
                           context));
    return block->is_open ? stmt_sequence(unit, out) : stmt_block(unit, out);
}

static const Stmt *expand_copies(Interleaver *interleaver, const Stmt *copies, Context context)
{
    Unit *unit = interleaver->expander->unit;
    int repeats = limit_repeats(interleaver, copies->axes, copies->repeats);
    context.scope |= copies->axes;
    const Stmt *expanded =
        expand(interleaver, stmt_block(unit, stmt_items(unit, copies->body)), context);
    limit_repeats(interleaver, copies->axes, repeats);
    return expanded;
}

static const Stmt *expand_alone(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    if (context.mask && !context.mask_is_varied) {
        const Stmt *guarded = STMT(unit, STMT_IF, .expr = context.mask, .body = stmt);
        context.mask = NULL;
        context.jumps_must_agree = false;
        return expand_if(interleaver, guarded, context);
    }
    bool has_labels = false;
    EACH (item, stmt->items)
        has_labels |= item->kind == STMT_LABEL;
    if (!interleaver->expander->copy_axes || has_labels)
        return one_after_another(interleaver, stmt, context, false);
    return NULL;
}

static const Stmt *expand(Interleaver *interleaver, const Stmt *stmt, Context context)
{
    Unit *unit = interleaver->expander->unit;
    unit->span = stmt->span;
    if (stmt->kind == STMT_DECLARATION)
        return expand_declaration(interleaver, stmt, context);
    const Stmt *alone =
        needs_all_threads(stmt, context) ? NULL : expand_alone(interleaver, stmt, context);
    if (alone)
        return alone;
    switch (stmt->kind) {
    case STMT_BLOCK:
        return expand_block(interleaver, stmt, context);
    case STMT_COPIES:
        return expand_copies(interleaver, stmt, context);
    case STMT_EXPR:
        return expand_assignment(interleaver, stmt->expr, context.scope, context);
    case STMT_UPDATE:
        return staged_update(interleaver, stmt, context.scope, context.mask);
    case STMT_IF:
        return expand_if(interleaver, stmt, context);
    case STMT_LOOP:
    case STMT_SWITCH:
        return expand_loop(interleaver, stmt, context);
    case STMT_COMBINE:
        return expand_combine(interleaver, stmt, context);
    case STMT_BARRIER:
        return stmt;
    case STMT_CASE:
    case STMT_BREAK:
    case STMT_CONTINUE:
        return context.mask == context.loop_mask ? stmt : refuse(interleaver, stmt);
    default:
        return one_after_another(interleaver, stmt, context, false);
    }
}

const Stmt *interleave(Expander *expander, const Stmt *code)
{
    Interleaver interleaver = {.expander = expander, .facts = facts_of(expander->unit, code)};
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        const Stmt *loop = expander->shape.inner[dim].first;
        interleaver.studies[dim] = (AxisStudy){.facts = interleaver.facts,
                                               .axis = AXIS_RUN(dim),
                                               .source_dim = loop ? loop->parallel.source_dim : -1,
                                               .assumptions = expander->options->assumptions};
    }
    return expand(&interleaver, code, (Context){0});
}
