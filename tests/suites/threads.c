/* threads.c: many threads, and many rounds. The sanitizers add the search for races and leaks. */
#include "suites/suites.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, LENGTH = 200 };

typedef struct {
    oklc_device *device;
    oklc_kernel *shared;
    int factor, rounds;
    float result;
} Worker;

static oklc_status one_round(Worker *worker)
{
    char define[32];
    snprintf(define, sizeof define, "FACTOR=%d", worker->factor);
    oklc_source source = {.text = scale_kernel, .defines = (const char *[]){define, NULL}};
    oklc_device *device = worker->device;
    oklc_kernel *own;
    oklc_stream stream;
    float *x;
    TRY(oklc_build(device, &source, &own));
    TRY(oklc_stream_create(device, &stream));
    TRY(oklc_alloc(device, (LENGTH + 1) * sizeof *x, (void **)&x));
    TRY(oklc_fill_async(device, stream, x, 0, (LENGTH + 1) * sizeof *x));
    TRY(oklc_launch_on(stream, own, LENGTH, 1, x));
    TRY(oklc_launch_on(stream, own, LENGTH, 0, x));
    TRY(oklc_launch_on(stream, worker->shared, LENGTH, x, x + LENGTH));
    TRY(oklc_copy_async(device, stream, &worker->result, x + LENGTH, sizeof *x));
    TRY(oklc_stream_wait(device, stream));
    oklc_stream_free(device, stream);
    oklc_kernel_free(own);
    return oklc_free(device, x);
}

static void *work(void *context)
{
    Worker *worker = context;
    while (worker->rounds && one_round(worker) == OKLC_OK &&
           worker->result == (float)(LENGTH * worker->factor))
        --worker->rounds;
    return NULL;
}

static const char sum_kernel[] =
    "@kernel void sum(int n, const float *x, float *sum) {"
    "  for (int i = 0; i < n; ++i; @tile(32, @outer, @inner) @reduce(+: sum[0])) sum[0] += x[i]; }";

START_TEST(eight_threads_build_and_launch)
{
    oklc_device *device = open_device(devices.items[_i]);
    oklc_kernel *shared = build_text(device, sum_kernel);
    Worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i) {
        workers[i] = (Worker){device, shared, 2 + i / 2, 10, 0};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; ++i)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; ++i)
        ck_assert_int_eq(workers[i].rounds, 0);
}
END_TEST

static int mapping_count(void)
{
    int lines = 0;
    for (const char *at = read_file("/proc/self/maps").bytes; (at = strstr(at, "memfd:oklc")); ++at)
        ++lines;
    return lines;
}

START_TEST(a_thousand_rounds_leave_no_code_loaded)
{
    oklc_device *device = open_device(devices.items[_i]);
    Worker worker = {device, build_text(device, sum_kernel), 3, 1000, 0};
    int before = mapping_count();
    work(&worker);
    ck_assert_msg(worker.rounds == 0, "%s", oklc_last_error());
    ck_assert_int_eq(mapping_count(), before);
}
END_TEST

void add_threads_tests(TCase *tests)
{
    ADD_FOR_DEVICES(tests, eight_threads_build_and_launch);
    ADD_FOR_DEVICES(tests, a_thousand_rounds_leave_no_code_loaded);
}
