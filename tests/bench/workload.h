/* workload.h: a kernel file whose opening comments say how to run it.
 *
 *   // args: n=1000 x=random:1000    as for `oklc run`
 *   // small: n=1 x=random:1         the same at about 1/1000 of the size
 *   // flags: -DT=float -Iinclude    optional; folders are relative to the file
 *   // kernel: name                  if the file has several
 *   // bytes: 4000                   the fewest that the job must move, or
 *   // flops: 2000                   the operations that it needs
 *   // tolerance: 1e-3               optional; see `dataset_error` */
#ifndef OKLC_TESTS_BENCH_WORKLOAD_H
#define OKLC_TESTS_BENCH_WORKLOAD_H
#include "oklc.h"

#include <stdbool.h>

typedef struct {
    const char *name; /* the file's, with no folder or extension */
    oklc_source source;
    const char *const *values; /* NAME=VALUE, ending with NULL */
    double bytes, flops, tolerance;
    struct Arena *arena;
} Workload;

/* Ends the program if the file or its header is bad. */
Workload workload_read(const char *path, bool is_small);
void workload_free(Workload *workload);

#endif
