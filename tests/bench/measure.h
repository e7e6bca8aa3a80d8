/* measure.h: clocks and statistics for the benchmarks. Any failure here ends the program. */
#ifndef OKLC_TESTS_BENCH_MEASURE_H
#define OKLC_TESTS_BENCH_MEASURE_H
#include "support/must.h"
#include "timing.h"

double now_microseconds(void);
/* Of `time_work`. */
double time_of(oklc_device *device, oklc_status (*enqueue)(void *context), void *context);
/* Bytes read and written in a microsecond by a large copy within the device. */
double copy_bandwidth(oklc_device *device);
/* Builds with no cache, and gives the median time of three. */
double time_cold_build(oklc_device *device, oklc_source source, oklc_kernel **kernel);
/* Loads the compiler, so that the first timed build does not pay for that. */
void warm_up_compiler(oklc_device *device);

#endif
