/* variants.c: a nest is compiled up to three times: with wide accesses for aligned data, without
 * them, and directly, for launches too small to gain from a layout. */
#include "compile/compile.h"
#include "parse/quote.h"
#include "schedule/schedule.h"
#include "support/numbers.h"

#include <string.h>

enum {
    ENOUGH_BLOCKS = 264,    /* two for each multiprocessor of a large GPU */
    TOO_MANY_BLOCKS = 2048, /* starting this many takes longer than a light kernel runs */
};

/* False if the layout is left to the chooser. */
static bool requested_layout(Unit *unit, const Nest *nest, const CompileOptions *options,
                             Layout *layout)
{
    const char *layouts = options->layouts;
    for (int skipped = 0; layouts && skipped < nest->number && strchr(layouts, ';'); ++skipped)
        layouts = strchr(layouts, ';') + 1;
    const char *text =
        layouts ? arena_printf(unit->arena, "%.*s", (int)strcspn(layouts, ";"), layouts) : "auto";
    if (strcmp(text, "auto") == 0)
        return false;
    const char *problem = layout_parse(unit->arena, text, layout);
    if (problem && !options->layouts_are_advice)
        diag_fatal(unit, (Span){0}, "'%s' is not a layout: %s", text, problem);
    return !problem;
}

static const Expr *is_aligned(Unit *unit, AssumptionList assumptions)
{
    const Expr *test = NULL;
    for (int multiple = 2; multiple <= WIDEST_ACCESS; multiple *= 2) {
        const Expr *bits = NULL;
        EACH (assumption, assumptions)
            if (assumption.multiple == multiple)
                bits = expr_combine(unit, OP_BIT_OR, bits,
                                    QUOTE_EXPR(unit, "($1)$2", TYPE_WIDE, assumption.symbol));
        if (bits)
            test = expr_combine(unit, OP_AND, test,
                                QUOTE_EXPR(unit, "!($1 & $2)", bits, multiple - 1));
    }
    return test;
}

static const Expr *blocks_of(Unit *unit, const Launch *launch)
{
    return QUOTE_EXPR(unit, "($1)$2 * $3 * $4", TYPE_WIDE, launch->grid[0], launch->grid[1],
                      launch->grid[2]);
}

/* The layout has enough blocks to fill the GPU, and enough iterations to fill its blocks. */
static const Expr *is_worthwhile(Unit *unit, const Profile *profile, const Expanded *tuned,
                                 const Expanded *direct)
{
    const Layout *layout = &tuned->entry->requested;
    const Expr *test = NULL;
    int64_t merged = layout->is_fused
                         ? divide_up(layout_copies(layout) * layout_group_threads(layout),
                                     direct->entry->max_threads)
                         : 1;
    int dimensions = __builtin_popcount(profile->shape.axes & AXES_OUTER);
    if (!layout->max_blocks && layout_copies(layout) * layout->groups > 1)
        test = QUOTE_EXPR(
            unit, "$1 >= $2", blocks_of(unit, &direct->launch),
            min64(TOO_MANY_BLOCKS, ENOUGH_BLOCKS * merged * layout->groups * layout->copies));
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        int source_dim = layout_source_dim(layout, dim), span = layout_span(layout, dim);
        const Extent *extent = &profile->shape.inner[source_dim];
        const Expr *count = layout->is_fused && profile->fusion.pairs[source_dim].outer
                                ? (dimensions > 1 ? profile->fusion.pairs[source_dim].count : NULL)
                            : extent->most ? NULL
                                           : extent->count;
        if (count && span > 1 && !count->is_constant)
            test = expr_combine(unit, OP_AND, test, QUOTE_EXPR(unit, "$1 >= $2", count, span));
    }
    return test;
}

static void add_variant(Unit *unit, NestDecision *decision, Expanded expanded,
                        const Expr *condition)
{
    if (!condition || !expr_is(condition, 0))
        PUSH(unit->arena, decision->variants,
             (Variant){expanded, condition && !condition->is_constant ? condition : NULL});
}

static bool is_settled(const NestDecision *decision)
{
    return decision->variants.count && !LAST(decision->variants).condition;
}

static void add_tuned_variants(Unit *unit, NestDecision *decision, const Profile *profile,
                               ExpandOptions options, const Expanded *direct, bool is_requested)
{
    options.layout = decision->choice.layout;
    bool has_wide_accesses = needed_alignments(profile, &options.layout, &options.assumptions);
    for (int attempt = 0; attempt < (options.assumptions.count ? 2 : 1) && !is_settled(decision);
         ++attempt) {
        ExpandOptions these = options;
        if (attempt)
            these.assumptions = (AssumptionList){0};
        if (attempt || (!has_wide_accesses && !is_requested))
            these.layout = without_runs(these.layout);
        Expanded tuned = expand_nest(unit, decision->nest, &these);
        if (tuned.obstacle && is_requested)
            diag_fatal(unit, decision->nest->body->span,
                       "the layout '%s' does not suit this nest: %s",
                       layout_text(unit->arena, &options.layout), tuned.obstacle);
        if (tuned.obstacle) {
            if (!attempt)
                decision->choice = (Choice){layout_direct, tuned.obstacle};
            return;
        }
        const Expr *applies =
            expr_combine(unit, OP_AND, is_aligned(unit, these.assumptions), tuned.is_in_range);
        add_variant(unit, decision, tuned,
                    is_requested
                        ? applies
                        : expr_combine(unit, OP_AND, is_worthwhile(unit, profile, &tuned, direct),
                                       applies));
    }
}

NestDecision decide_nest(Unit *unit, const Nest *nest, const CompileOptions *options)
{
    NestDecision decision = {.nest = nest, .choice = {layout_direct, "tuning is off"}};
    if (options->target == TARGET_CPU && options->is_translation && nest->is_for_threads)
        diag_fatal(unit, nest->body->span,
                   "this nest is written for threads, so it cannot become plain loops: %s",
                   nest->pinned);
    if (options->target == TARGET_CPU && !nest->is_for_threads) {
        /* Only for its diagnostics: every device refuses the same mistakes. */
        schedule_nest(unit, nest->body, false);
        add_variant(unit, &decision, serialise_nest(unit, nest, !options->omits_openmp), NULL);
        return decision;
    }
    ExpandOptions plain = {.layout = layout_direct,
                           .adds_barriers = !options->omits_barriers,
                           .may_start_early = options->is_tuned && !options->is_translation,
                           .is_watched = options->is_watched};
    Expanded direct = expand_nest(unit, nest, &plain);
    bool is_requested = options->target != TARGET_CPU &&
                        requested_layout(unit, nest, options, &decision.choice.layout);
    if (is_requested || options->is_tuned) {
        Profile profile = profile_of(unit, nest);
        decision.choice = is_requested ? (Choice){decision.choice.layout, "it was asked for"}
                                       : choose_layout(nest, &profile);
        if (!layout_is_direct(&decision.choice.layout))
            add_tuned_variants(unit, &decision, &profile, plain, &direct,
                               is_requested && !options->layouts_are_advice);
    }
    if (!is_settled(&decision))
        add_variant(unit, &decision, direct, NULL);
    return decision;
}
