#include "measure.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 9, SAMPLE_MICROSECONDS = 3000, MAX_BATCH = 500, COPY_BYTES = 400 << 20 };

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void must(oklc_status status)
{
    if (status != OKLC_OK)
        give_up("%s", oklc_last_error());
}

double now_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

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

void mean_add(GeometricMean *mean, double value)
{
    mean->sum_of_logs += log(value);
    ++mean->count;
}

double mean_value(const GeometricMean *mean)
{
    return mean->count ? exp(mean->sum_of_logs / mean->count) : NAN;
}

static double time_batch(oklc_device *device, void (*enqueue)(void *), void *context, int calls)
{
    oklc_event *start, *end;
    must(oklc_event_create(device, &start));
    must(oklc_event_create(device, &end));
    enqueue(context); /* keeps the device busy while the first timed call is issued */
    must(oklc_event_record(start, NULL));
    for (int call = 0; call < calls; ++call)
        enqueue(context);
    must(oklc_event_record(end, NULL));
    double microseconds;
    must(oklc_event_elapsed(start, end, &microseconds));
    oklc_event_free(start);
    oklc_event_free(end);
    return microseconds / calls;
}

double time_work(oklc_device *device, void (*enqueue)(void *context), void *context)
{
    double estimate = time_batch(device, enqueue, context, 1);
    int calls = (int)fmin(MAX_BATCH, ceil(SAMPLE_MICROSECONDS / fmax(estimate, 1)));
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; ++i)
        samples[i] = time_batch(device, enqueue, context, calls);
    return median(samples, SAMPLES);
}

typedef struct {
    oklc_device *device;
    void *to, *from;
} Copy;

static void enqueue_copy(void *context)
{
    const Copy *copy = context;
    must(oklc_copy_async(copy->device, NULL, copy->to, copy->from, COPY_BYTES));
}

double copy_bandwidth(oklc_device *device)
{
    Copy copy = {.device = device};
    must(oklc_alloc(device, COPY_BYTES, &copy.to));
    must(oklc_alloc(device, COPY_BYTES, &copy.from));
    must(oklc_fill_async(device, NULL, copy.from, 0x5a, COPY_BYTES));
    double microseconds = time_work(device, enqueue_copy, &copy);
    must(oklc_free(device, copy.to));
    must(oklc_free(device, copy.from));
    return 2.0 * COPY_BYTES / microseconds;
}

double time_cold_build(oklc_device *device, oklc_source source, oklc_kernel **kernel)
{
    source.bypasses_cache = 1;
    double start = now_microseconds();
    if (oklc_build(device, &source, kernel) != OKLC_OK)
        fprintf(stderr, "%s\n", oklc_last_error());
    return now_microseconds() - start;
}

void warm_up_compiler(oklc_device *device)
{
    oklc_source source = {.path = "warm-up.okl",
                          .text = "@kernel void clear(float *x) {"
                                  "  for (int i = 0; i < 64; ++i; @tile(32, @outer, @inner))"
                                  "    x[i] = sqrtf(x[i]);"
                                  "}",
                          .bypasses_cache = 1};
    oklc_kernel *kernel;
    must(oklc_build(device, &source, &kernel));
    oklc_kernel_free(kernel);
}
