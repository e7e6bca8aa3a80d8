/* kernels.c: times kernel files at -O0 and -O2 beside a device copy, and checks that they agree.
 * Beyond the keys of support/header.h, a file may have:
 *
 *   // small: n=1 x=random:1    the arguments at about 1/1000 of the size
 *   // bytes: 4000              the fewest that the job must move, or
 *   // flops: 2000              the operations that it needs
 *   // tolerance: 1e-3          on the error of trial.h
 *   // layouts: direct ...      others to time as well */
#include "bench/measure.h"
#include "cli/values.h"
#include "kernel.h"
#include "support/header.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TOLERANCE 1e-5
enum { ROUNDS = 3, BEST_SHOWN = 5, MAX_FILES = 1024 };

typedef struct {
    const char *device_name;
    bool tunes;
    double bandwidth;
    int count, failures;
    double gains[2][MAX_FILES], build_times[MAX_FILES]; /* at full size, then small */
} Bench;

typedef struct {
    Arena arena;
    oklc_device *device;
    KernelFile file;
    oklc_kernel *direct, *tuned;
    Arguments arguments;
    Trial *trial;
    double tolerance, worst_error;
} Workload;

static void begin_trial(Workload *workload, const char *key)
{
    must(arguments_make(&workload->arena, workload->direct,
                        header_words(&workload->arena, &workload->file, key),
                        &workload->arguments));
    must(trial_begin(workload->direct, workload->arguments.sized, workload->arguments.count,
                     &workload->trial));
}

static void compare(Workload *workload, oklc_kernel *kernel)
{
    double error;
    must(trial_compare(workload->trial, kernel, &error));
    workload->worst_error = fmax(workload->worst_error, error);
}

/* Taking turns keeps a drifting clock rate out of the ratio. */
static void time_both(Workload *workload, double *direct, double *tuned)
{
    double times[2][ROUNDS];
    compare(workload, workload->tuned);
    for (int round = 0; round < ROUNDS; ++round) {
        must(trial_time(workload->trial, workload->direct, &times[0][round]));
        must(trial_time(workload->trial, workload->tuned, &times[1][round]));
    }
    *direct = median(times[0], ROUNDS);
    *tuned = median(times[1], ROUNDS);
}

static void time_other_layouts(Workload *workload)
{
    StringList layouts = header_words(&workload->arena, &workload->file, "layouts");
    oklc_source *sources = ARENA_ARRAY(&workload->arena, oklc_source, layouts.count);
    BuildResult *results = ARENA_ARRAY(&workload->arena, BuildResult, layouts.count);
    EACH (layout, layouts) {
        sources[layout_at] = workload->file.source;
        sources[layout_at].layout = layout;
    }
    kernel_build_each(workload->device, sources, (size_t)layouts.count, results);
    EACH (layout, layouts) {
        double microseconds = NAN;
        if (results[layout_at].kernel) {
            compare(workload, results[layout_at].kernel);
            must(trial_time(workload->trial, results[layout_at].kernel, &microseconds));
        }
        printf("  %8.1f %s\n", microseconds, layout);
        free(results[layout_at].message);
    }
}

/* Fastest first; a time of 0 is an empty place. */
static void rank_layout(void *context, const oklc_tune_progress *progress)
{
    oklc_tuning *best = context;
    for (size_t place = 0; place < BEST_SHOWN && progress->microseconds > 0; ++place) {
        if (best[place].microseconds == 0 || progress->microseconds < best[place].microseconds) {
            memmove(best + place + 1, best + place, (BEST_SHOWN - 1 - place) * sizeof *best);
            snprintf(best[place].layout, sizeof best->layout, "%s", progress->layout);
            best[place].microseconds = progress->microseconds;
            return;
        }
    }
}

static void tune(Workload *workload)
{
    oklc_tuning ranking[BEST_SHOWN] = {0}, best;
    oklc_source source = workload->file.source;
    source.bypasses_cache = true;
    must(oklc_tune(workload->device, &source, workload->arguments.sized, workload->arguments.count,
                   rank_layout, ranking, &best));
    for (int place = 0; place < BEST_SHOWN && ranking[place].microseconds > 0; ++place)
        printf("  %8.1f %s (by tune)\n", ranking[place].microseconds, ranking[place].layout);
}

static void bench_file(Bench *bench, const char *path)
{
    Workload workload = {0};
    Arena *arena = &workload.arena;
    workload.file = kernel_file_read(arena, path);
    must(oklc_device_open(bench->device_name, &workload.device));
    oklc_source direct_source = workload.file.source;
    direct_source.is_direct = true;
    must(oklc_build(workload.device, &direct_source, &workload.direct));
    double build_time =
        time_cold_build(workload.device, workload.file.source, &workload.tuned) / 1e3;

    double direct, tuned, small_direct = 1, small_tuned = 1;
    if (header_lines(arena, &workload.file, "small").count) {
        begin_trial(&workload, "small");
        time_both(&workload, &small_direct, &small_tuned);
        trial_end(workload.trial);
    }
    begin_trial(&workload, "args");
    time_both(&workload, &direct, &tuned);
    double bytes = header_number(arena, &workload.file, "bytes"),
           flops = header_number(arena, &workload.file, "flops");
    printf("%-26.26s %8.1f %8.1f %6.2fx %7s %7.2f %7.2f %6.0f %8.1g\n", workload.file.name, direct,
           tuned, direct / tuned,
           bytes > 0   ? arena_printf(arena, "%.0f%%", 100 * bytes / tuned / bench->bandwidth)
           : flops > 0 ? arena_printf(arena, "%.1f TF", flops / tuned / 1e6)
                       : "-",
           small_direct, small_tuned, build_time, workload.worst_error);
    time_other_layouts(&workload);
    trial_end(workload.trial);
    if (bench->tunes)
        tune(&workload);
    if (workload.worst_error >
        fmax(DEFAULT_TOLERANCE, header_number(arena, &workload.file, "tolerance"))) {
        printf("  WRONG: the results differ from -O0's by %g\n", workload.worst_error);
        ++bench->failures;
    }
    bench->gains[0][bench->count] = direct / tuned;
    bench->gains[1][bench->count] = small_direct / small_tuned;
    bench->build_times[bench->count++] = build_time;
    oklc_device_close(workload.device);
    arena_free(arena);
}

static void print_gains(const char *label, const double *gains, int count)
{
    double sum_of_logs = 0, least = INFINITY;
    for (int i = 0; i < count; ++i) {
        sum_of_logs += log(gains[i]);
        least = fmin(least, gains[i]);
    }
    printf("%s: geometric mean %.2fx, least %.2fx; ", label, exp(sum_of_logs / count), least);
}

int main(int argc, char **argv)
{
    static Bench bench;
    int first = 1;
    for (; first + 1 < argc && is_one_of(argv[first], "--tune --device"); ++first) {
        if (strcmp(argv[first], "--tune") == 0)
            bench.tunes = true;
        else
            bench.device_name = argv[++first];
    }
    if (first == argc || argv[first][0] == '-' || argc > MAX_FILES)
        give_up("usage: kernels [--device NAME] [--tune] FILE.okl...");
    setvbuf(stdout, NULL, _IOLBF, 0);
    oklc_device *device;
    must(oklc_device_open(bench.device_name, &device));
    warm_up_compiler(device);
    bench.bandwidth = copy_bandwidth(device);
    printf("%s; a copy moves %.0f GB/s; times are in us, builds in ms\n",
           oklc_device_description(device), bench.bandwidth / 1e3);
    printf("%-26s %8s %8s %7s %7s %15s %6s %8s\n", "kernel", "-O0", "-O2", "gain", "of copy",
           "small -O0, -O2", "build", "error");
    for (int i = first; i < argc; ++i)
        bench_file(&bench, argv[i]);
    print_gains("full size", bench.gains[0], bench.count);
    print_gains("small", bench.gains[1], bench.count);
    printf("median build %.0f ms\n", median(bench.build_times, bench.count));
    oklc_device_close(device);
    return bench.failures > 0;
}
