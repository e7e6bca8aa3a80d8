#include "trial.h"

#include "kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256, WINDOW_BYTES = 8 << 20, NEIGHBOURS = 1024 };

/* Of an array that the kernel may write. */
typedef struct {
    const char *original;
    size_t size;
    ScalarKind kind;
    bool is_written;
    void *allocation;
    char *working, *expected; /* as aligned as the original */
} Duplicate;

struct Trial {
    oklc_device *device;
    size_t count, duplicate_count;
    oklc_arg *args;
    Duplicate *duplicates;
    void *windows;         /* host memory through which results are compared */
    oklc_kernel *comparer; /* spares a GPU the copies when results are equal */
};

static Duplicate *duplicate_holding(const Trial *trial, const void *pointer)
{
    for (size_t i = 0; i < trial->duplicate_count; ++i)
        if ((uintptr_t)pointer - (uintptr_t)trial->duplicates[i].original <
            trial->duplicates[i].size)
            return &trial->duplicates[i];
    return NULL;
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const Duplicate *)left)->original,
              b = (uintptr_t)((const Duplicate *)right)->original;
    return (a > b) - (a < b);
}

/* Arguments that overlap share one copy, so that they still do. */
static void plan_duplicates(Trial *trial, const ModuleKernel *plan, const oklc_arg *sized)
{
    Duplicate *all = trial->duplicates;
    size_t count = 0, merged = 0;
    EACH (parameter, plan->parameters)
        if (parameter.kind == PARAMETER_POINTER && sized[parameter_at].size)
            all[count++] = (Duplicate){.original = sized[parameter_at].value.pointer,
                                       .size = sized[parameter_at].size,
                                       .kind = parameter.scalar,
                                       .is_written = !parameter.is_const};
    qsort(all, count, sizeof *all, by_address);
    for (size_t i = 0; i < count; ++i) {
        Duplicate *last = merged ? &all[merged - 1] : NULL;
        size_t offset = last ? (uintptr_t)all[i].original - (uintptr_t)last->original : 0;
        if (!last || offset >= last->size) {
            all[merged++] = all[i];
            continue;
        }
        last->size = offset + all[i].size > last->size ? offset + all[i].size : last->size;
        last->is_written |= all[i].is_written;
    }
    for (size_t i = 0; i < merged; ++i)
        if (all[i].is_written)
            all[trial->duplicate_count++] = all[i];
}

static oklc_status restore(const Trial *trial)
{
    for (const Duplicate *data = trial->duplicates;
         data < trial->duplicates + trial->duplicate_count; ++data)
        TRY(oklc_copy_async(trial->device, NULL, data->working, data->original, data->size));
    return OKLC_OK;
}

static oklc_status prepare(Trial *trial, oklc_kernel *reference, const oklc_arg *sized)
{
    trial->args = calloc(trial->count + 1, sizeof *trial->args);
    trial->duplicates = calloc(trial->count + 1, sizeof *trial->duplicates);
    if (!trial->args || !trial->duplicates)
        return out_of_memory();
    TRY(kernel_unsize_args(reference, sized, trial->count, trial->args));
    TRY(oklc_alloc_pinned(trial->device, 2 * WINDOW_BYTES, &trial->windows));
    plan_duplicates(trial, reference->plan, sized);
    Duplicate *end = trial->duplicates + trial->duplicate_count;
    for (Duplicate *data = trial->duplicates; data < end; ++data) {
        size_t room = (data->size / ALIGNMENT + 2) * ALIGNMENT;
        TRY(oklc_alloc(trial->device, 2 * room, &data->allocation));
        data->working = (char *)data->allocation + (uintptr_t)data->original % ALIGNMENT;
        data->expected = data->working + room;
    }
    oklc_source comparer = {
        .text = "@kernel void compare(long n, const char *a, const char *b, int *differs) {"
                "  for (long i = 0; i < n; ++i; @tile(256, @outer, @inner) @reduce(|: differs[0]))"
                "    differs[0] |= a[i] ^ b[i];"
                "}"};
    if (trial->device->backend->target == TARGET_CUDA)
        TRY(oklc_build(trial->device, &comparer, &trial->comparer));
    for (oklc_arg *arg = trial->args; arg < trial->args + trial->count; ++arg) {
        const Duplicate *data =
            arg->kind == OKLC_ARG_POINTER ? duplicate_holding(trial, arg->value.pointer) : NULL;
        if (data)
            arg->value.pointer =
                data->working + ((const char *)arg->value.pointer - data->original);
    }
    TRY(restore(trial));
    TRY(oklc_launch_args(reference, NULL, trial->args, trial->count));
    for (Duplicate *data = trial->duplicates; data < end; ++data)
        TRY(oklc_copy(trial->device, data->expected, data->working, data->size));
    return OKLC_OK;
}

oklc_status trial_begin(oklc_kernel *reference, const oklc_arg *sized, size_t count, Trial **trial)
{
    if (!(*trial = calloc(1, sizeof **trial)))
        return out_of_memory();
    **trial = (Trial){.device = reference->device, .count = count};
    oklc_status status = prepare(*trial, reference, sized);
    if (status != OKLC_OK) {
        trial_end(*trial);
        *trial = NULL;
    }
    return status;
}

void trial_end(Trial *trial)
{
    if (!trial)
        return;
    for (size_t i = 0; i < trial->duplicate_count; ++i)
        oklc_free(trial->device, trial->duplicates[i].allocation);
    oklc_kernel_free(trial->comparer);
    oklc_free(trial->device, trial->windows);
    free(trial->duplicates);
    free(trial->args);
    free(trial);
}

static double real_at(ScalarKind kind, const void *data, size_t index)
{
    return kind == SCALAR_F32   ? ((const float *)data)[index]
           : kind == SCALAR_F64 ? ((const double *)data)[index]
                                : scalar_load(kind, (const uint16_t *)data + index).value.f;
}

static double error_among(ScalarKind kind, const char *expected, const char *found, size_t count)
{
    double wanted[NEIGHBOURS], mean = 0, worst = 0;
    for (size_t i = 0; i < count; ++i) {
        wanted[i] = real_at(kind, expected, i);
        mean += isfinite(wanted[i]) ? fabs(wanted[i]) : 0;
    }
    mean /= (double)count;
    for (size_t i = 0; i < count; ++i) {
        double value = real_at(kind, found, i);
        if (value == wanted[i] || (isnan(value) && isnan(wanted[i])))
            continue;
        double error = fabs(value - wanted[i]) / (fabs(wanted[i]) + mean);
        worst = isnan(error) ? INFINITY : error > worst ? error : worst;
    }
    return kind == SCALAR_F64 ? worst * DOUBLE_STRICTNESS : worst;
}

static double error_in_window(ScalarKind kind, const char *expected, const char *found,
                              size_t bytes)
{
    if (memcmp(expected, found, bytes) == 0)
        return 0;
    if (kind == SCALAR_NONE || !scalar_is_float(kind))
        return INFINITY;
    double worst = 0;
    size_t size = scalar_size(kind), count = bytes / size;
    for (size_t at = 0; at < count; at += NEIGHBOURS)
        worst = fmax(worst, error_among(kind, expected + at * size, found + at * size,
                                        count - at < NEIGHBOURS ? count - at : NEIGHBOURS));
    return worst;
}

static oklc_status compare_data(const Trial *trial, const Duplicate *data, double *error)
{
    char *expected = trial->windows, *found = expected + WINDOW_BYTES;
    if (trial->comparer) {
        int *differs = trial->windows;
        *differs = 0;
        TRY(oklc_launch(trial->comparer, data->size, data->expected, data->working, differs));
        TRY(oklc_stream_wait(trial->device, NULL));
        if (!*differs)
            return OKLC_OK;
    }
    for (size_t at = 0; at < data->size; at += WINDOW_BYTES) {
        size_t bytes = data->size - at < WINDOW_BYTES ? data->size - at : WINDOW_BYTES;
        TRY(oklc_copy_async(trial->device, NULL, expected, data->expected + at, bytes));
        TRY(oklc_copy(trial->device, found, data->working + at, bytes));
        *error = fmax(*error, error_in_window(data->kind, expected, found, bytes));
    }
    return OKLC_OK;
}

oklc_status trial_compare_work(Trial *trial,
                               oklc_status (*work)(void *context, const oklc_arg *args,
                                                   size_t count),
                               void *context, double *error)
{
    *error = 0;
    TRY(restore(trial));
    TRY(work(context, trial->args, trial->count));
    for (size_t i = 0; i < trial->duplicate_count; ++i)
        TRY(compare_data(trial, &trial->duplicates[i], error));
    return OKLC_OK;
}

static oklc_status launch_kernel(void *kernel, const oklc_arg *args, size_t count)
{
    return oklc_launch_args(kernel, NULL, args, count);
}

oklc_status trial_compare(Trial *trial, oklc_kernel *kernel, double *error)
{
    return trial_compare_work(trial, launch_kernel, kernel, error);
}

oklc_status trial_time(Trial *trial, oklc_kernel *kernel, double *microseconds)
{
    TRY(restore(trial));
    return oklc_time(kernel, trial->args, trial->count, microseconds);
}
