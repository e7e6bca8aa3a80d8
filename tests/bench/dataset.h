/* dataset.h: a workload's arguments on a device, made once, and the results that runs must match.
 * Any failure here ends the program. */
#ifndef OKLC_TESTS_BENCH_DATASET_H
#define OKLC_TESTS_BENCH_DATASET_H
#include "workload.h"

#define FLOAT_TOLERANCE 1e-5
#define DOUBLE_TOLERANCE 1e-12

typedef struct {
    oklc_parameter parameter;
    size_t bytes;
    void *memory;             /* what the kernel is given; NULL for a scalar */
    void *initial, *expected; /* NULL unless the kernel may write it */
} Operand;

typedef struct {
    oklc_device *device;
    double tolerance;
    size_t count;
    Operand *operands;
    oklc_arg *args;       /* for a launch */
    oklc_arg *sized_args; /* for oklc_tune */
    void *windows;        /* host memory through which results are compared */
} Dataset;

/* `kernel` gives the types, and must outlive the dataset. */
Dataset dataset_make(oklc_device *device, const Workload *workload, const oklc_kernel *kernel);
void dataset_free(Dataset *data);

/* Undoes what earlier runs wrote. */
void dataset_reset(const Dataset *data);
/* Resets, launches and waits. Prints why if that fails. */
bool dataset_run(const Dataset *data, oklc_kernel *kernel);
/* Takes what the last run left as the right answer. */
void dataset_expect(const Dataset *data);
/* The largest difference from that answer, as a multiple of what is allowed, so above 1 is wrong.
 * Integers must be equal. A real may differ by the tolerance times its own size plus the mean size
 * of its neighbours, which allows for cancellation. */
double dataset_error(const Dataset *data);

#endif
