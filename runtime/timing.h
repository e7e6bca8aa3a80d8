/* timing.h: how long work takes on a device. */
#ifndef OKLC_RUNTIME_TIMING_H
#define OKLC_RUNTIME_TIMING_H
#include "status.h"

/* The median time of `enqueue`, which puts its work on the default stream. Calls are issued back to
 * back, so for small work this is the rate at which the host and the device get through them. */
oklc_status time_work(oklc_device *device, oklc_status (*enqueue)(void *context), void *context,
                      double *microseconds);
/* Sorts `values`. */
double median(double *values, int count);

#endif
