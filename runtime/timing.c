#include "timing.h"

#include "kernel.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLES = 9,
    FEWEST_SAMPLES = 3,
    SAMPLE_MICROSECONDS = 2000,
    SLOW_MICROSECONDS = 20000,
    MAX_BATCH = 500
};

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

typedef struct {
    oklc_status (*enqueue)(void *context);
    void *context;
    oklc_event *start, *end;
} Stopwatch;

static oklc_status time_batch(const Stopwatch *watch, int calls, double *each)
{
    TRY(oklc_event_record(watch->start, NULL));
    for (int call = 0; call < calls; ++call)
        TRY(watch->enqueue(watch->context));
    TRY(oklc_event_record(watch->end, NULL));
    TRY(oklc_event_elapsed(watch->start, watch->end, each));
    *each /= calls;
    return OKLC_OK;
}

static oklc_status take_samples(oklc_device *device, Stopwatch *watch, double *microseconds)
{
    double estimate, samples[SAMPLES];
    TRY(oklc_event_create(device, &watch->start));
    TRY(oklc_event_create(device, &watch->end));
    TRY(watch->enqueue(watch->context));
    TRY(time_batch(watch, 1, &estimate));
    int calls = (int)fmin(MAX_BATCH, ceil(SAMPLE_MICROSECONDS / fmax(estimate, 1)));
    int count = estimate > SLOW_MICROSECONDS ? FEWEST_SAMPLES : SAMPLES;
    for (int i = 0; i < count; ++i) {
        /* An untimed call keeps the device busy while the first timed one is issued. */
        if (estimate <= SLOW_MICROSECONDS)
            TRY(watch->enqueue(watch->context));
        TRY(time_batch(watch, calls, &samples[i]));
    }
    *microseconds = median(samples, count);
    return OKLC_OK;
}

oklc_status time_work(oklc_device *device, oklc_status (*enqueue)(void *context), void *context,
                      double *microseconds)
{
    Stopwatch watch = {.enqueue = enqueue, .context = context};
    oklc_status status = take_samples(device, &watch, microseconds);
    oklc_event_free(watch.start);
    oklc_event_free(watch.end);
    return status;
}

typedef struct {
    oklc_kernel *kernel;
    const oklc_arg *args;
    size_t count;
} Repeated;

static oklc_status launch_again(void *context)
{
    const Repeated *launch = context;
    return oklc_launch_args(launch->kernel, NULL, launch->args, launch->count);
}

oklc_status oklc_time(oklc_kernel *kernel, const oklc_arg *args, size_t count, double *microseconds)
{
    REQUIRE(kernel);
    REQUIRE(microseconds);
    return time_work(kernel->device, launch_again, &(Repeated){kernel, args, count}, microseconds);
}
