/* scratch.h: zeroed device memory for reductions over a grid. Launches that may overlap never share
 * it: each stream has its own, and so does each captured launch. Kernels leave it fit for the next.
 * The device's context must be current. */
#ifndef OKLC_RUNTIME_DEVICES_CUDA_SCRATCH_H
#define OKLC_RUNTIME_DEVICES_CUDA_SCRATCH_H
#include "devices/cuda/driver.h"

#include <stdatomic.h>

/* Zeroed, it is empty. It only grows, so it is read without a lock. */
typedef struct {
    _Atomic(struct Scratch *) first;
} ScratchPool;

CUresult scratch_for(ScratchPool *pool, CUstream stream, size_t bytes, CUdeviceptr *memory);
/* Waits for the stream if it has any. */
void scratch_forget_stream(ScratchPool *pool, CUstream stream);
void scratch_free(ScratchPool *pool);

#endif
