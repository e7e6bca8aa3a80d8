/* trial.h: runs kernels on copies of the same data, and compares what they leave. */
#ifndef OKLC_RUNTIME_TRIAL_H
#define OKLC_RUNTIME_TRIAL_H
#include "status.h"

typedef struct Trial Trial;

/* Runs `reference` for the right answer. Pointers come with their sizes, as for oklc_tune, and
 * their data is never changed. */
oklc_status trial_begin(oklc_kernel *reference, const oklc_arg *sized, size_t count, Trial **trial);
void trial_end(Trial *trial);

/* Runs `kernel` on fresh copies. `*error` is its largest difference from the answer: infinite for
 * integers, and for reals relative to the element's size plus the mean size of its neighbours,
 * which allows for cancellation. A double's counts DOUBLE_STRICTNESS times. */
oklc_status trial_compare(Trial *trial, oklc_kernel *kernel, double *error);
#define DOUBLE_STRICTNESS 1e7
/* The same for other work with the same arguments. */
oklc_status trial_compare_work(Trial *trial,
                               oklc_status (*work)(void *context, const oklc_arg *args,
                                                   size_t count),
                               void *context, double *error);
oklc_status trial_time(Trial *trial, oklc_kernel *kernel, double *microseconds);

#endif
