/* measure.h: clocks and statistics for the benchmarks. Any failure here ends the program. */
#ifndef OKLC_TESTS_BENCH_MEASURE_H
#define OKLC_TESTS_BENCH_MEASURE_H
#include "oklc.h"

/* Prints the library's last error and exits unless `status` is OKLC_OK. */
void must(oklc_status status);
__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);

double now_microseconds(void);
/* Sorts `values`. */
double median(double *values, int count);

/* Start one zeroed. */
typedef struct {
    double sum_of_logs;
    int count;
} GeometricMean;
void mean_add(GeometricMean *mean, double value);
double mean_value(const GeometricMean *mean);

/* The median time of `enqueue`, which puts its work on the default stream. Calls are issued back to
 * back, so for small work this is the rate at which the host and the device get through them. */
double time_work(oklc_device *device, void (*enqueue)(void *context), void *context);

/* Bytes read and written in a microsecond by a large copy within the device. */
double copy_bandwidth(oklc_device *device);

/* Builds with no cache, and gives the time taken. */
double time_cold_build(oklc_device *device, oklc_source source, oklc_kernel **kernel);
/* Loads the compiler, so that the first timed build does not pay for that. */
void warm_up_compiler(oklc_device *device);

#endif
