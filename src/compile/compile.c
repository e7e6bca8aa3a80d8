#include "compile/compile.h"

#include "parse/quote.h"
#include "support/diag.h"
#include "tree/walk.h"

#include <string.h>

typedef struct {
    Rewriter rewriter;
    const CompileOptions *options;
    Compiled *compiled;
    Lowered *lowered;
} Lowering;

static const Stmt *lower_launch(Rewriter *rewriter, const Stmt *stmt)
{
    Lowering *lowering = (Lowering *)rewriter;
    Unit *unit = rewriter->unit;
    if (stmt->kind != STMT_LAUNCH)
        return NULL;
    const Nest *nest = stmt->launch->nest;
    NestDecision decision = {0};
    BORROWING (unit->scratch)
        decision = decide_nest(unit, nest, lowering->options);
    const Stmt *choice = NULL;
    PUSH(unit->arena, lowering->compiled->decisions, decision);
    for (int i = decision.variants.count; i--;) {
        Variant *variant = &decision.variants.items[i];
        Entry *entry = variant->expanded.entry;
        const char *suffix = !variant->condition        ? ""
                             : entry->assumptions.count ? "_aligned"
                                                        : "_tuned";
        entry->symbol = arena_printf(unit->arena, "_occa_%s_%d%s", nest->kernel->name->text,
                                     nest->number, suffix);
        PUSH(unit->arena, lowering->lowered->entries, entry);
        const Stmt *launch =
            stmt_pair(unit, stmt_sequence(unit, variant->expanded.requirements),
                      STMT(unit, STMT_LAUNCH, .launch = &variant->expanded.launch));
        choice = stmt_if(unit, variant->condition, launch, choice);
    }
    return choice;
}

static const Stmt *check_promises(Unit *unit, const Symbol *kernel)
{
    StmtList checks = {0};
    EACH (parameter, kernel->function->parameters) {
        int multiple = 0;
        for (int dim = 0; dim < DIMENSIONS && parameter->hints; ++dim) {
            if (parameter->hints->multiple_of[dim] > multiple)
                multiple = parameter->hints->multiple_of[dim];
            if (parameter->hints->contiguous[dim] > 1)
                diag_error(unit, parameter->span,
                           "'%s' is the same in every iteration, so it cannot count up as "
                           "@max_contiguous says",
                           parameter->name->text);
        }
        if (multiple > 1)
            stmt_append(unit, &checks,
                        STMT(unit, STMT_REQUIRE, .span = parameter->span,
                             .expr = QUOTE_EXPR(unit, "(($1)$2 & $3) == 0", TYPE_WIDE, parameter,
                                                multiple - 1),
                             .message = arena_printf(
                                 unit->arena,
                                 "'%s' is not the multiple of %d that its @multiple_of promises",
                                 parameter->name->text, multiple)));
    }
    return stmt_sequence(unit, checks);
}

static _Noreturn void report_missing_kernel(Unit *unit, const Program *program, const char *name)
{
    Text names = {.arena = unit->arena};
    EACH (kernel, program->kernels)
        text_printf(&names, "%s%s", kernel_at ? ", " : "", kernel->name->text);
    diag_fatal(unit, (Span){0}, "there is no kernel named '%s'; there %s %s", name,
               program->kernels.count == 1 ? "is only" : "are", names.bytes);
}

Compiled compile(Unit *unit, TokenList tokens, const CompileOptions *options)
{
    diag_stop_on_errors(unit);
    Program program = parse(unit, tokens, options->is_translation);
    Compiled compiled = {0};
    LIST(Kernel) kernels = {0};
    Map names = {0};
    normalise_functions(unit, &program);
    EACH (symbol, program.kernels) {
        if (!set_add(unit->arena, &names, symbol->name))
            diag_error(unit, symbol->span,
                       "there is already a kernel named '%s' in another namespace",
                       symbol->name->text);
        if (!options->kernel || strcmp(options->kernel, symbol->name->text) == 0)
            PUSH(unit->arena, kernels, normalise_kernel(unit, symbol, options->normalise));
    }
    diag_stop_on_errors(unit);
    if (!kernels.count)
        report_missing_kernel(unit, &program, options->kernel);
    EACH (function, program.functions)
        if (options->is_watched)
            watch_function(unit, function->function);
    EACH (kernel, kernels) {
        Lowered lowered = {.symbol = kernel.symbol};
        Lowering lowering = {
            {unit, NULL, lower_launch, CONTAINS(STMT_LAUNCH)}, options, &compiled, &lowered};
        const Stmt *promises = check_promises(unit, kernel.symbol);
        lowered.host = stmt_pair(
            unit, promises,
            stmt_sequence(unit, stmt_items(unit, rewrite_stmt(&lowering.rewriter, kernel.host))));
        PUSH(unit->arena, compiled.kernels, lowered);
    }
    diag_stop_on_errors(unit);
    return compiled;
}
