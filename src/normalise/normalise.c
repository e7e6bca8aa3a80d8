#include "analyse/host.h"
#include "normalise/passes.h"

void normalise_functions(Unit *unit, const Program *program)
{
    EACH (function, program->functions)
        summarise_function(unit, function);
    bool needs_lock = false;
    EACH (function, program->functions)
        needs_lock |=
            !function->function->is_kernel && atomics_need_lock(unit, function->function->body);
    bool helpers_have_atomics = false;
    EACH (function, program->functions)
        helpers_have_atomics |= !function->function->is_kernel &&
                                (function->function->body->contains & CONTAINS(STMT_ATOMIC));
    EACH (kernel, program->kernels)
        needs_lock |= helpers_have_atomics && atomics_need_lock(unit, kernel->function->body);
    EACH (symbol, program->functions) {
        Function *function = symbol->function;
        if (!needs_lock && !atomics_need_lock(unit, function->body))
            function->body = split_atomics(unit, function->body);
    }
}

typedef struct {
    Rewriter rewriter;
    Kernel *kernel;
    NormaliseOptions options;
    LIST(Symbol *) scratch; /* host variables that a nest writes */
    Map used_elsewhere;     /* those that the host uses, or a nest that does not write them */
} Splitting;

static const char *reason_for_pinning(Unit *unit, const Stmt *nest, unsigned effects)
{
    if (effects & EFFECT_THREADS)
        return "it uses CUDA built-ins that depend on the thread";
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS_INNER) {
        if (!stmt_is_level(stmt, LEVEL_INNER))
            continue;
        if (stmt->parallel.has_no_barrier)
            return "it has @nobarrier";
        if (!(stmt->body->contains & CONTAINS_INNER) && (stmt->contains & CONTAINS(STMT_BARRIER)))
            return "its iterations wait for each other inside an @inner loop";
    }
    return NULL;
}

static bool scans_several_dimensions(Unit *unit, const Stmt *nest)
{
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS(STMT_SCAN))
        if (stmt->kind == STMT_SCAN && __builtin_popcount(stmt->loop_axes) > 1)
            return true;
    return false;
}

typedef struct {
    Rewriter rewriter;
    StmtList declarations;
    Map copies;
} Localising;

static const Stmt *declare_in_innermost_outer(Rewriter *rewriter, const Stmt *stmt)
{
    Localising *localising = (Localising *)rewriter;
    Unit *unit = rewriter->unit;
    if (!stmt_is_level(stmt, LEVEL_OUTER) || (stmt->body->contains & CONTAINS_OUTER))
        return NULL;
    return stmt_with_body(unit, stmt,
                          stmt_pair(unit, stmt_sequence(unit, localising->declarations),
                                    substitute_stmt(unit, stmt->body, &localising->copies)));
}

/* `stmt` is the first of its nest to mention the variable. */
static void check_only_scratch(Unit *unit, const Stmt *stmt, const Symbol *variable)
{
    const Stmt *first =
        stmt->init && stmt->init->kind == STMT_EXPR && expr_mentions(stmt->init->expr, variable)
            ? stmt->init
            : stmt;
    bool is_update = first->kind == STMT_UPDATE ||
                     (first->kind == STMT_EXPR && expr_target(first->expr) &&
                      expr_is_name(first->expr->left, variable) &&
                      (first->expr->op != OP_NONE || expr_mentions(first->expr->right, variable)));
    if (is_update)
        diag_error(unit, first->span,
                   "every @outer iteration updates the one variable '%s'; keep it in "
                   "memory, with @reduce or @atomic",
                   variable->name->text);
}

/* Finds what the nest takes from the host. Each outer iteration gets its own copy of what it
 * writes. */
static void capture(Splitting *splitting, Nest *nest)
{
    Unit *unit = splitting->rewriter.unit;
    Facts *facts = facts_of(unit, nest->body);
    Localising localising = {.rewriter = {unit, NULL, declare_in_innermost_outer, CONTAINS_OUTER}};
    Map seen = {0}, written = {0}, constants = {0};
    EACH (parameter, nest->kernel->function->parameters)
        PUSH(unit->arena, nest->parameters, parameter);
    EACH_WRITE (access, facts, nest->body)
        if (access.region.base && !access.region.is_pointee)
            set_add(unit->scratch, &written, access.region.base);
    EACH_EXPR (expr, unit, nest->body) {
        Symbol *symbol = expr->kind == EXPR_NAME ? expr->symbol : NULL;
        if (!symbol || !symbol_is_private(symbol) || fact_of(facts, symbol)->is_declared ||
            !set_add(unit->scratch, &seen, symbol))
            continue;
        bool is_constant = expr->is_constant && symbol->storage == STORAGE_LOCAL;
        if (symbol->storage != STORAGE_PARAMETER && !is_constant)
            PUSH(unit->arena, nest->parameters, symbol);
        if (!is_constant && !map_get(&written, symbol) && !fact_of(facts, symbol)->writes) {
            set_add(unit->arena, &splitting->used_elsewhere, symbol);
            continue;
        }
        Symbol *copy = symbol_copy(unit, symbol);
        copy->storage = is_constant ? STORAGE_GLOBAL : STORAGE_LOCAL;
        copy->type = type_without(unit, copy->type, QUALIFIER_RESTRICT);
        map_put(unit->arena, is_constant ? &constants : &localising.copies, symbol,
                expr_name(unit, copy));
        if (is_constant)
            continue;
        stmt_append(unit, &localising.declarations, stmt_declare(unit, copy, expr));
        check_only_scratch(unit, expr_owner, symbol);
        PUSH(unit->arena, splitting->scratch, symbol);
    }
    if (localising.copies.count)
        nest->body = rewrite_stmt(&localising.rewriter, nest->body);
    nest->body = substitute_stmt(unit, nest->body, &constants);
}

static const Stmt *cut_out_nest(Rewriter *rewriter, const Stmt *stmt)
{
    Splitting *splitting = (Splitting *)rewriter;
    Unit *unit = rewriter->unit;
    /* Launches follow each other in any case. */
    if (stmt->kind == STMT_BARRIER)
        return stmt_sequence(unit, (StmtList){0});
    const Stmt *loop = stmt;
    while (loop->kind == STMT_REDUCE || loop->kind == STMT_SCAN)
        loop = loop->body;
    if (stmt_is_level(loop, LEVEL_INNER))
        diag_fatal(unit, loop->span, "this @inner loop needs an @outer loop around it");
    if (!stmt_is_level(loop, LEVEL_OUTER))
        return NULL;
    Nest *nest = ARENA_NEW(unit->arena, Nest);
    *nest = (Nest){.kernel = splitting->kernel->symbol, .number = splitting->kernel->nests.count};
    nest->body = number_dimensions(unit, stmt, splitting->options.numbers_outermost_first);
    check_nest(unit, nest->body);
    check_collectives(unit, nest->body);
    nest->body = order_volatile_steps(unit, expand_masked_indices(unit, nest->body));
    unsigned effects = effects_of_calls(unit, nest->body);
    nest->pinned = reason_for_pinning(unit, nest->body, effects);
    nest->is_for_threads = nest->pinned != NULL;
    if (!nest->pinned && scans_several_dimensions(unit, nest->body))
        nest->pinned = "its @scan spans several dimensions";
    nest->uses_unknown_names = effects & EFFECT_UNKNOWN;
    BORROWING (unit->scratch)
        capture(splitting, nest);
    PUSH(unit->arena, splitting->kernel->nests, nest);
    return STMT(unit, STMT_LAUNCH, .launch = ARENA_CLONE(unit->arena, &(Launch){.nest = nest}));
}

static void check_signature(Unit *unit, const Symbol *kernel)
{
    if (kernel->type->target->kind != TYPE_VOID)
        diag_error(unit, kernel->span, "a @kernel returns void");
    EACH (parameter, kernel->function->parameters) {
        if (parameter->type->is_reference)
            diag_error(unit, parameter->span,
                       "a @kernel cannot take a reference; pass '%s' by value or as a pointer",
                       parameter->name->text);
        else if (type_size(parameter->type) < 0)
            diag_error(unit, parameter->span, "'%s' needs a type of known size",
                       parameter->name->text);
    }
}

static void check_host_code(Splitting *splitting, const Stmt *host)
{
    Unit *unit = splitting->rewriter.unit;
    Obstacle obstacle = host_obstacle(unit, host);
    if (obstacle.reason)
        diag_error(unit, obstacle.span,
                   "code outside the @outer loops runs on the host, and cannot %s",
                   obstacle.reason);
    EACH_EXPR (expr, unit, host)
        if (expr->kind == EXPR_NAME)
            set_add(unit->arena, &splitting->used_elsewhere, expr->symbol);
    EACH (symbol, splitting->scratch)
        if (map_get(&splitting->used_elsewhere, symbol))
            diag_error(unit, symbol->span,
                       "'%s' is changed inside an @outer loop, where the host cannot see it; keep "
                       "it in memory, or declare it in the loop",
                       symbol->name->text);
}

/* A pointer that the host derives from another arrives as an argument of its own. */
static bool host_makes_pointers(Unit *unit, const Stmt *stmt)
{
    if (!stmt || stmt->kind == STMT_PARALLEL)
        return false;
    bool found = stmt->kind == STMT_DECLARATION && stmt->symbol->type->kind == TYPE_POINTER;
    EACH_OWN_EXPR (root, stmt)
        EACH_SUBEXPR (expr, unit, root)
            found |= expr_target(expr) && expr->type->kind == TYPE_POINTER;
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        found |= host_makes_pointers(unit, stmt->parts[i]);
    EACH (item, stmt->items)
        found |= host_makes_pointers(unit, item);
    return found;
}

Kernel normalise_kernel(Unit *unit, Symbol *symbol, NormaliseOptions options)
{
    Kernel kernel = {.symbol = symbol};
    Splitting splitting = {
        {unit, NULL, cut_out_nest, CONTAINS(STMT_PARALLEL) | CONTAINS(STMT_BARRIER)},
        &kernel,
        options,
        {0},
        {0}};
    unit->span = symbol->span;
    check_signature(unit, symbol);
    const Stmt *body = arrange_loops(unit, inline_nested_helpers(unit, symbol->function->body));
    if (options.ignores_restrict || host_makes_pointers(unit, body))
        EACH (parameter, symbol->function->parameters)
            parameter->type = type_without(unit, parameter->type, QUALIFIER_RESTRICT);
    kernel.host = rewrite_stmt(&splitting.rewriter, body);
    if (!kernel.nests.count)
        diag_error(unit, symbol->span, "the @kernel '%s' holds no @outer loop", symbol->name->text);
    else
        check_host_code(&splitting, kernel.host);
    return kernel;
}
