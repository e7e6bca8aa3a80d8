/* kernels.c: times kernel files at -O0 and -O2 beside a device copy, and checks that they agree. */
#include "dataset.h"
#include "measure.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LAYOUTS = 64, MAX_FILES = 1024, ROUNDS = 3, BEST_SHOWN = 5 };

static const char usage[] =
    "usage: kernels [OPTION]... FILE.okl...\n"
    "  --device NAME   cuda, cuda:N, cpu or sim; by default the GPU if there is one\n"
    "  --shrink 1000   use each file's `// small:` arguments\n"
    "  --layout L      time this layout too; may be repeated\n"
    "  --tune          search for layouts and list the five best; later builds use the best\n";

typedef struct {
    const char *device_name, *layouts[MAX_LAYOUTS];
    int layout_count;
    bool is_small, tunes;
} Options;

typedef struct {
    Options options;
    oklc_device *device;
    double bandwidth;
    GeometricMean speed_up;
    double least_speed_up, build_times[MAX_FILES];
    int failures;
} Bench;

static double time_kernel(const Dataset *data, oklc_kernel *kernel)
{
    double microseconds;
    must(oklc_time(kernel, data->args, data->count, &microseconds));
    return microseconds;
}

static void print_rate(const Bench *bench, const Workload *workload, double microseconds)
{
    if (workload->bytes > 0)
        printf(" %6.1f%%", 100 * workload->bytes / microseconds / bench->bandwidth);
    else if (workload->flops > 0)
        printf(" %5.1fTF", workload->flops / microseconds / 1e6);
    else
        printf(" %7s", "-");
}

static void print_verdict(Bench *bench, double error)
{
    if (error <= 1) {
        puts(error == 0 ? "  equal" : "  close");
    } else {
        printf("  WRONG by %.2g tolerances\n", error);
        ++bench->failures;
    }
}

static void time_layout(Bench *bench, const Workload *workload, const Dataset *data,
                        const char *layout, double direct_time)
{
    oklc_source source = workload->source;
    source.layout = layout;
    oklc_kernel *kernel;
    if (oklc_build(bench->device, &source, &kernel) != OKLC_OK) {
        const char *message = oklc_last_error();
        printf("  %s: %.*s\n", layout, (int)strcspn(message, "\n"), message);
        return;
    }
    if (dataset_run(data, kernel)) {
        double error = dataset_error(data), microseconds = time_kernel(data, kernel);
        printf("  %-44s %8.1f %6.2fx", layout, microseconds, direct_time / microseconds);
        print_rate(bench, workload, microseconds);
        print_verdict(bench, error);
    } else {
        ++bench->failures;
    }
    oklc_kernel_free(kernel);
}

/* Fastest first; a time of 0 is an empty place. */
typedef struct {
    oklc_tuning best[BEST_SHOWN];
    size_t tried, declined;
} Ranking;

static void rank_layout(void *context, const oklc_tune_progress *progress)
{
    Ranking *ranking = context;
    ++ranking->tried;
    if (progress->microseconds == 0) {
        ++ranking->declined;
        return;
    }
    for (size_t place = 0; place < BEST_SHOWN; ++place) {
        oklc_tuning *entry = &ranking->best[place];
        if (entry->microseconds == 0 || progress->microseconds < entry->microseconds) {
            memmove(entry + 1, entry, (BEST_SHOWN - 1 - place) * sizeof *entry);
            snprintf(entry->layout, sizeof entry->layout, "%s", progress->layout);
            entry->microseconds = progress->microseconds;
            return;
        }
    }
}

static void tune(Bench *bench, const Workload *workload, const Dataset *data, double direct_time)
{
    Ranking ranking = {0};
    oklc_tuning best;
    dataset_reset(data);
    double start = now_microseconds();
    if (oklc_tune(bench->device, &workload->source, data->sized_args, data->count, rank_layout,
                  &ranking, &best) != OKLC_OK) {
        fprintf(stderr, "%s\n", oklc_last_error());
        ++bench->failures;
        return;
    }
    printf("  tuned in %.1f s: %zu layouts, %zu declined\n", (now_microseconds() - start) / 1e6,
           ranking.tried, ranking.declined);
    for (int place = 0; place < BEST_SHOWN && ranking.best[place].microseconds > 0; ++place) {
        const oklc_tuning *entry = &ranking.best[place];
        printf("  %-44s %8.1f %6.2fx\n", entry->layout, entry->microseconds,
               direct_time / entry->microseconds);
    }
}

typedef struct {
    oklc_kernel *kernel;
    double build_time, times[ROUNDS];
} Level;

static bool compare_levels(Bench *bench, const Workload *workload, const Dataset *data,
                           Level *direct, Level *tuned)
{
    if (!dataset_run(data, direct->kernel))
        return false;
    dataset_expect(data);
    if (!dataset_run(data, tuned->kernel))
        return false;
    double error = dataset_error(data);

    /* Taking turns keeps a drifting clock rate out of the ratio. */
    for (int round = 0; round < ROUNDS; ++round) {
        direct->times[round] = time_kernel(data, direct->kernel);
        tuned->times[round] = time_kernel(data, tuned->kernel);
    }
    double direct_time = median(direct->times, ROUNDS), tuned_time = median(tuned->times, ROUNDS);
    double speed_up = direct_time / tuned_time;
    bench->build_times[bench->speed_up.count] = tuned->build_time;
    bench->least_speed_up = fmin(bench->least_speed_up, speed_up);
    mean_add(&bench->speed_up, speed_up);

    int decimals = bench->options.is_small ? 2 : 1;
    printf("%-26.26s %8.*f %8.*f %6.2fx", workload->name, decimals, direct_time, decimals,
           tuned_time, speed_up);
    print_rate(bench, workload, tuned_time);
    printf(" %4.0f %4.0f", direct->build_time / 1e3, tuned->build_time / 1e3);
    print_verdict(bench, error);

    for (int i = 0; i < bench->options.layout_count; ++i)
        time_layout(bench, workload, data, bench->options.layouts[i], direct_time);
    if (bench->options.tunes)
        tune(bench, workload, data, direct_time);
    return true;
}

static void bench_file(Bench *bench, const char *path)
{
    Workload workload = workload_read(path, bench->options.is_small);
    oklc_source direct_source = workload.source;
    direct_source.is_direct = 1;
    Level direct, tuned;
    direct.build_time = time_cold_build(bench->device, direct_source, &direct.kernel);
    tuned.build_time = time_cold_build(bench->device, workload.source, &tuned.kernel);

    bool ran = false;
    if (direct.kernel && tuned.kernel) {
        Dataset data = dataset_make(bench->device, &workload, direct.kernel);
        ran = compare_levels(bench, &workload, &data, &direct, &tuned);
        dataset_free(&data);
    }
    if (!ran) {
        printf("%-26.26s FAILED\n", workload.name);
        ++bench->failures;
    }
    oklc_kernel_free(direct.kernel);
    oklc_kernel_free(tuned.kernel);
    workload_free(&workload);
}

static bool read_options(int argc, char **argv, Options *options)
{
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"shrink", required_argument, NULL, 's'},
                                          {"layout", required_argument, NULL, 'l'},
                                          {"tune", no_argument, NULL, 't'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'd')
            options->device_name = optarg;
        else if (option == 's' && strcmp(optarg, "1000") == 0)
            options->is_small = true;
        else if (option == 'l' && options->layout_count < MAX_LAYOUTS)
            options->layouts[options->layout_count++] = optarg;
        else if (option == 't')
            options->tunes = true;
        else
            return false;
    }
    return optind < argc && argc - optind <= MAX_FILES;
}

int main(int argc, char **argv)
{
    Bench bench = {.least_speed_up = INFINITY};
    if (!read_options(argc, argv, &bench.options)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    must(oklc_device_open(bench.options.device_name, &bench.device));
    warm_up_compiler(bench.device);

    printf("%s", oklc_device_description(bench.device));
    if (!bench.options.is_small) {
        bench.bandwidth = copy_bandwidth(bench.device);
        printf("; a copy moves %.0f GB/s", bench.bandwidth / 1e3);
    }
    printf("\nclose: within %g (float) or %g (double), or the file's own tolerance\n",
           FLOAT_TOLERANCE, DOUBLE_TOLERANCE);
    printf("%-26s %8s %8s %7s %7s %9s  %s\n", "kernel", "-O0 us", "-O2 us", "gain", "of copy",
           "build ms", "results");
    for (int i = optind; i < argc; ++i)
        bench_file(&bench, argv[i]);

    if (bench.speed_up.count > 0)
        printf("geometric mean of %d: %.2fx; least %.2fx; median cold build at -O2 %.0f ms\n",
               bench.speed_up.count, mean_value(&bench.speed_up), bench.least_speed_up,
               median(bench.build_times, bench.speed_up.count) / 1e3);
    oklc_device_close(bench.device);
    return bench.failures > 0;
}
