#include "explain/explain.h"
#include "cli/commands.h"
#include "cli/values.h"
#include "kernel.h"
#include "support/diag.h"

#include <stdio.h>
#include <string.h>

enum { MOST_LAUNCHES_FOLLOWED = 100000 };

typedef struct {
    Arena *arena;
    const Lowered *kernel;
    Map first; /* from each nest to the Picture of its first launch */
    int count;
} Launches;

static bool note_launch(void *context, const PlannedLaunch *launch)
{
    Launches *launches = context;
    const Entry *entry = launches->kernel->entries.items[launch->entry];
    if (!map_get(&launches->first, entry->nest)) {
        Picture picture = {entry, ARENA_CLONE(launches->arena, launch)};
        map_put(launches->arena, &launches->first, entry->nest,
                ARENA_CLONE(launches->arena, &picture));
    }
    return ++launches->count < MOST_LAUNCHES_FOLLOWED;
}

/* Arrays are not made. They count as aligned, as an allocation is. */
static oklc_status follow_host_code(const Options *options, Launches *launches)
{
    ModuleKernel plan = plan_kernel(options->unit, launches->kernel);
    Arguments arguments;
    TRY(arguments_match(options->arena, &plan, options->values, &arguments));
    void **values = ARENA_ARRAY(options->arena, void *, arguments.count);
    EACH (parameter, plan.parameters) {
        Value *value = values[parameter_at] =
            arena_alloc(options->arena, sizeof(Value) + (size_t)parameter.size);
        if (parameter.kind == PARAMETER_POINTER)
            value->u = 1 << 20;
        else if (parameter.kind == PARAMETER_SCALAR && arguments.items[parameter_at].text)
            scalar_store(scalar_convert(number_of(arguments.args[parameter_at]), parameter.scalar),
                         value);
    }
    EACH (step, plan.steps)
        if (step.step == STEP_ARGUMENT && plan.parameters.items[step.a].kind == PARAMETER_SCALAR &&
            !arguments.items[step.a].text)
            return fail(OKLC_BAD_ARGUMENT, "the launch also depends on '%s'; give its value",
                        plan.parameters.items[step.a].name);
    const char *message;
    return plan_follow(&plan, values, note_launch, launches, &message) == PLAN_FAILED
               ? fail(OKLC_BAD_ARGUMENT, "%s: %s", plan.name, message)
               : OKLC_OK;
}

oklc_status command_explain(const Options *options)
{
    Unit *unit = options->unit;
    Request request = request_of(options, true);
    Compiled compiled = compile(unit, preprocess(unit, &request.input).tokens, &request.options);
    Launches launches = {.arena = unit->arena, .kernel = compiled.kernels.items};
    if (options->values.count && compiled.kernels.count > 1)
        return fail(OKLC_BAD_ARGUMENT,
                    "the source has several kernels, so say with --kernel whose values these are");
    if (options->values.count)
        TRY(follow_host_code(options, &launches));
    Text text = {.arena = unit->arena};
    PictureList pictures = {0};
    EACH_REF (decision, compiled.decisions) {
        const Picture *launched = map_get(&launches.first, decision->nest);
        PUSH(unit->arena, pictures,
             launched ? *launched : (Picture){decision->variants.items[0].expanded.entry, NULL});
        explain_nest(unit, decision, LAST(pictures).entry, LAST(pictures).launch, &text);
    }
    diag_stop_on_errors(unit);
    fputs(text_string(&text), stdout);
    if (!options->svg)
        return OKLC_OK;
    const char *drawing = draw_thread_maps(unit, pictures);
    return write_output(options, options->svg, drawing, strlen(drawing));
}
