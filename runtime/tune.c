/* tune.c: tries the candidate layouts of each nest in turn, and remembers the best. */
#include "cache.h"
#include "kernel.h"
#include "support/numbers.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Layouts reorder floating-point sums, and atomic ones into a float lose digits quickly. */
#define TOLERANCE 2e-3
/* A layout must beat the best so far by more than the noise. */
#define REQUIRED_GAIN 1.01

enum { MAX_CANDIDATES = 512, LAYOUT_SIZE = 128 };

typedef struct {
    int nest;
    char layout[LAYOUT_SIZE];
} Candidate;

typedef struct {
    oklc_device *device;
    oklc_source source;
    void (*report)(void *context, const oklc_tune_progress *progress);
    void *context;
    oklc_tuning *best;
    Trial *trial;
    oklc_kernel *direct, *chosen;
    int count, nest_count;
    Candidate candidates[MAX_CANDIDATES];
    const char *winners[MAX_CANDIDATES]; /* for each nest; NULL leaves it to the chooser */
    char texts[MAX_CANDIDATES][sizeof((oklc_tuning *)0)->layout];
    oklc_source sources[MAX_CANDIDATES];
    BuildResult results[MAX_CANDIDATES];
} Tuner;

static oklc_status list_candidates(OpenSource *open, void *context)
{
    Tuner *tuner = context;
    Compiled compiled = compile(open->unit, open->tokens, &open->options);
    tuner->nest_count = (int)min64(compiled.decisions.count, MAX_CANDIDATES);
    for (int nest = 0; nest < tuner->nest_count; ++nest) {
        const NestDecision *decision = &compiled.decisions.items[nest];
        Profile profile = profile_of(open->unit, decision->nest);
        LayoutList layouts = candidate_layouts(decision->nest, &profile);
        for (int i = 0; i < layouts.count && i < MAX_CANDIDATES / tuner->nest_count; ++i) {
            Candidate *candidate = &tuner->candidates[tuner->count++];
            candidate->nest = nest;
            snprintf(candidate->layout, LAYOUT_SIZE, "%s",
                     layout_text(open->unit->arena, &layouts.items[i]));
        }
    }
    return OKLC_OK;
}

/* The winners so far, with `candidate` for its own nest. False if that is too long to remember. */
static bool spell_layouts(const Tuner *tuner, const Candidate *candidate, char *text)
{
    size_t length = 0, room = sizeof tuner->best->layout;
    for (int nest = 0; nest < tuner->nest_count && length < room; ++nest) {
        const char *layout = nest == candidate->nest ? candidate->layout : tuner->winners[nest];
        length += (size_t)snprintf(text + length, room - length, "%s%s", nest ? ";" : "",
                                   layout ? layout : "auto");
    }
    return length < room;
}

static oklc_status judge(Tuner *tuner, int index)
{
    const BuildResult *built = &tuner->results[index];
    oklc_tune_progress progress = {(size_t)index + 1, (size_t)tuner->count, tuner->texts[index], 0,
                                   built->message};
    double error;
    if (built->kernel) {
        oklc_status status = trial_compare(tuner->trial, built->kernel, &error);
        if (status == OKLC_BAD_ARGUMENT)
            progress.problem = oklc_last_error();
        else if (status != OKLC_OK)
            return fail(status, "with the layout %s: %s", progress.layout, oklc_last_error());
        else if (error > TOLERANCE)
            progress.problem = "its results differ from the direct layout's";
        else
            TRY(trial_time(tuner->trial, built->kernel, &progress.microseconds));
    }
    if (progress.microseconds > 0 &&
        progress.microseconds * REQUIRED_GAIN < tuner->best->microseconds) {
        tuner->winners[tuner->candidates[index].nest] = tuner->candidates[index].layout;
        tuner->best->microseconds = progress.microseconds;
        memcpy(tuner->best->layout, tuner->texts[index], sizeof tuner->best->layout);
    }
    if (tuner->report)
        tuner->report(tuner->context, &progress);
    return OKLC_OK;
}

static oklc_status try_candidates(Tuner *tuner, int first, int end)
{
    for (int i = first; i < end; ++i) {
        tuner->sources[i] = tuner->source;
        tuner->sources[i].layout = tuner->texts[i];
        if (!spell_layouts(tuner, &tuner->candidates[i], tuner->texts[i]))
            return fail(OKLC_BAD_ARGUMENT, "the kernel has too many nests to tune");
    }
    kernel_build_each(tuner->device, &tuner->sources[first], (size_t)(end - first),
                      &tuner->results[first]);
    for (int i = first; i < end; ++i)
        TRY(judge(tuner, i));
    return OKLC_OK;
}

/* A file's only kernel may be built with or without its name. */
static oklc_status remember(OpenSource *open, void *context)
{
    const Tuner *tuner = context;
    const char *names[] = {tuner->chosen->plan->name, NULL}, *layout = tuner->best->layout;
    for (int i = 0; i < (tuner->source.kernel ? 1 : 2); ++i)
        if (!cache_write(open->unit->arena, CACHE_TUNING,
                         tuning_key(open, names[i], tuner->device->description), layout,
                         strlen(layout)))
            return fail(OKLC_FAILED,
                        "the best layout is %s, but it cannot be saved in the cache: %m", layout);
    return OKLC_OK;
}

static oklc_status tune(Tuner *tuner, const oklc_arg *args, size_t count, bool remembers)
{
    oklc_source direct = tuner->source;
    oklc_tuning *best = tuner->best;
    direct.is_direct = true;
    TRY(oklc_build(tuner->device, &direct, &tuner->direct));
    TRY(oklc_build(tuner->device, &tuner->source, &tuner->chosen));
    TRY(trial_begin(tuner->direct, args, count, &tuner->trial));
    TRY(trial_time(tuner->trial, tuner->direct, &best->direct_microseconds));
    TRY(trial_time(tuner->trial, tuner->chosen, &best->default_microseconds));
    best->microseconds = best->default_microseconds;
    TRY(with_source(&tuner->source, list_candidates, tuner));
    for (int first = 0, end = 0; first < tuner->count; first = end) {
        while (end < tuner->count && tuner->candidates[end].nest == tuner->candidates[first].nest)
            ++end;
        TRY(try_candidates(tuner, first, end));
    }
    return remembers ? with_source(&tuner->source, remember, tuner) : OKLC_OK;
}

oklc_status oklc_tune(oklc_device *device, const oklc_source *source, const oklc_arg *args,
                      size_t count,
                      void (*report)(void *context, const oklc_tune_progress *progress),
                      void *context, oklc_tuning *best)
{
    REQUIRE(device);
    REQUIRE(source);
    REQUIRE(best);
    *best = (oklc_tuning){.layout = "auto"};
    if (device->backend->target == TARGET_CPU)
        return fail(OKLC_UNAVAILABLE,
                    "layouts are for GPUs, so there is nothing to tune on the cpu device");
    Tuner *tuner = calloc(1, sizeof *tuner);
    if (!tuner)
        return out_of_memory();
    tuner->device = device;
    tuner->source = *source;
    tuner->source.layout = NULL;
    tuner->source.is_direct = false;
    tuner->source.bypasses_cache = true;
    tuner->report = report;
    tuner->context = context;
    tuner->best = best;
    oklc_status status = tune(tuner, args, count, !source->bypasses_cache);
    trial_end(tuner->trial);
    oklc_kernel_free(tuner->direct);
    oklc_kernel_free(tuner->chosen);
    for (int i = 0; i < tuner->count; ++i) {
        oklc_kernel_free(tuner->results[i].kernel);
        free(tuner->results[i].message);
    }
    free(tuner);
    return status;
}
