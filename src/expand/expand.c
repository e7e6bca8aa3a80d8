#include "expand/state.h"
#include "layout/fuse.h"
#include "layout/gather.h"
#include "layout/padding.h"
#include "layout/unroll.h"
#include "schedule/schedule.h"

static const Stmt *reshaped(Expander *expander)
{
    Unit *unit = expander->unit;
    const Layout *layout = &expander->layout;
    const Stmt *nest = expander->nest->body;
    Axes axes = nest->loop_axes;
    if (layout->x && (!(axes & AXIS_INNER(layout->x)) || (nest->contains & CONTAINS(STMT_SCAN))))
        decline(expander, nest->span, "that dimension cannot take the place of x");
    if (layout->is_fused) {
        Fusion fusion = fusion_of(unit, nest);
        if (fusion.obstacle)
            decline(expander, nest->span, fusion.obstacle);
        if (fusion.obstacle)
            return nest;
        int64_t spans[DIMENSIONS];
        for (int dim = 0; dim < DIMENSIONS; ++dim)
            spans[dim] = layout_span(layout, layout_source_dim(layout, dim));
        nest = fused_nest(unit, &fusion, spans);
    } else if (!layout_is_direct(layout) && !layout->max_blocks) {
        nest = with_updates_reduced(unit, nest);
    }
    return with_x_from(unit, nest, layout->x, layout->is_fused && (axes & AXIS_OUTER(layout->x)));
}

/* With __restrict__ the CUDA compiler may carry a loaded value across a barrier or a lock. */
static Map settle_parameters(Expander *expander, const Stmt *code)
{
    Unit *unit = expander->unit;
    Entry *entry = expander->result.entry;
    bool threads_talk =
        (code->contains & (CONTAINS_SYNC | CONTAINS(STMT_ATOMIC))) || expander->nest->pinned;
    bool takes_restrict = false;
    EACH (parameter, expander->nest->parameters)
        takes_restrict |= parameter->type->qualifiers & QUALIFIER_RESTRICT;
    Facts *facts = threads_talk && takes_restrict ? facts_of(unit, code) : NULL;

    Map written = {0}, plain = {0};
    bool writes_anywhere = false, has_restrict = false;
    if (facts)
        EACH_WRITE (access, facts, code) {
            writes_anywhere |= !access.region.base && (access.region.spaces & SPACE_GLOBAL);
            if (access.region.is_pointee)
                set_add(unit->arena, &written, access.region.base);
        }
    EACH (parameter, expander->nest->parameters) {
        bool is_written = map_get(&written, parameter) ||
                          (parameter->type->target &&
                           (writes_anywhere || (code->contains & CONTAINS(STMT_COMBINE))) &&
                           !(parameter->type->target->qualifiers & QUALIFIER_CONST));
        if (is_written && (parameter->type->qualifiers & QUALIFIER_RESTRICT)) {
            Symbol *copy = symbol_copy(unit, parameter);
            copy->type = type_without(unit, copy->type, QUALIFIER_RESTRICT);
            map_put(unit->arena, &plain, parameter, expr_name(unit, copy));
            parameter = copy;
        }
        has_restrict |= parameter->type->qualifiers & QUALIFIER_RESTRICT;
        PUSH(unit->arena, entry->parameters, parameter);
    }
    if (expander->scratch)
        PUSH(unit->arena, entry->parameters, expander->scratch);
    /* Loads through the read-only path, which __restrict__ and __ldg allow, may move above the
     * wait. */
    entry->follows_early = expander->options->may_start_early && !has_restrict &&
                           !expander->nest->uses_unknown_names &&
                           !(effects_of_calls(unit, code) & EFFECT_READ_ONLY_PATH);
    return plain;
}

static Expanded expanded(Unit *unit, const Nest *nest, const ExpandOptions *options)
{
    Entry *entry = ARENA_NEW(unit->arena, Entry);
    Expander expander = {.unit = unit,
                         .nest = nest,
                         .options = options,
                         .layout = options->layout,
                         .result = {.entry = entry, .launch.entry = entry}};
    unit->span = nest->body->span;
    const Stmt *code = reshaped(&expander);
    if (expander.result.obstacle)
        return expander.result;
    code = expander.result.scheduled = schedule_nest(unit, code, options->adds_barriers);
    diag_stop_on_errors(unit);
    bool is_direct = layout_is_direct(&options->layout);
    if (!is_direct)
        code = with_idle_iterations_dropped(unit, code);
    expander.facts = facts_of(unit, code);
    if (!is_direct)
        expander.padded = padded_arrays(expander.facts, code, options->layout.threads);
    expander.shape = shape_of(expander.facts, code);
    choose_geometry(&expander, code);
    if (!expander.result.obstacle) {
        code =
            stmt_pair(unit, stmt_sequence(unit, expander.preamble),
                      distribute(&expander, options->is_watched ? watch_nest(unit, code) : code));
        if (expander.layout.max_blocks)
            code = gather_atomics(&expander, code);
        Map plain = settle_parameters(&expander, code);
        code =
            allocate_shared(&expander, substitute_stmt(unit, interleave(&expander, code), &plain),
                            code->contains & CONTAINS(STMT_COMBINE));
    }
    if (expander.result.obstacle && is_direct)
        diag_fatal(unit, expander.obstacle_span, "this nest cannot run on a GPU: %s",
                   expander.result.obstacle);
    entry->nest = nest;
    entry->requested = options->layout;
    entry->layout = expander.layout;
    entry->assumptions = options->assumptions;
    entry->body =
        entry->follows_early ? QUOTE_STMT(unit, "okl_follow_earlier_launch(); $1", code) : code;
    return expander.result;
}

Expanded expand_nest(Unit *unit, const Nest *nest, const ExpandOptions *options)
{
    Expanded result = {0};
    BORROWING (unit->scratch)
        result = expanded(unit, nest, options);
    return result;
}
