#include "devices/cuda/scratch.h"

#include <stdlib.h>

/* Owners other than a stream's id. */
#define NOBODY (~0ULL)
#define A_GRAPH (~1ULL)
#define ONLY_A_GRAPH (~2ULL) /* which has outlived the pool */

typedef struct Scratch {
    struct Scratch *next;
    CUdeviceptr memory;
    size_t bytes;
    atomic_ullong owner;
} Scratch;

/* Zeroes on a stream of its own, and lifts the ban on allocating during a capture, so that this
 * neither joins nor spoils a graph that is being recorded. */
static CUresult allocate_zeroed(CUdeviceptr *memory, size_t bytes)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUstream own = NULL;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    CUresult result = driver.cuMemAlloc(memory, bytes);
    result = result ? result : driver.cuStreamCreate(&own, CU_STREAM_NON_BLOCKING);
    result = result ? result : driver.cuMemsetD8Async(*memory, 0, bytes, own);
    result = result ? result : driver.cuStreamSynchronize(own);
    if (own)
        driver.cuStreamDestroy(own);
    if (result && *memory)
        driver.cuMemFree(*memory);
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return result;
}

static CUresult claim(ScratchPool *pool, unsigned long long owner, size_t bytes, Scratch **claimed)
{
    for (*claimed = pool->first; *claimed; *claimed = (*claimed)->next)
        if ((*claimed)->bytes >= bytes &&
            atomic_compare_exchange_strong(&(*claimed)->owner, &(unsigned long long){NOBODY},
                                           owner))
            return CUDA_SUCCESS;
    Scratch *made = calloc(1, sizeof *made);
    CUresult result = made ? allocate_zeroed(&made->memory, bytes) : CUDA_ERROR_OUT_OF_MEMORY;
    if (result) {
        free(made);
        return result;
    }
    made->bytes = bytes;
    made->owner = owner;
    made->next = pool->first;
    while (!atomic_compare_exchange_weak(&pool->first, &made->next, made)) {
    }
    *claimed = made;
    return CUDA_SUCCESS;
}

/* The driver calls this when the graph and all that was made from it are gone. It may not call
 * back. */
static void leave_graph(void *pointer)
{
    Scratch *scratch = pointer;
    if (atomic_exchange(&scratch->owner, NOBODY) == ONLY_A_GRAPH)
        free(scratch);
}

static CUresult claim_for_graph(ScratchPool *pool, CUgraph graph, size_t bytes, Scratch **claimed)
{
    CUuserObject lease;
    CUresult result = claim(pool, A_GRAPH, bytes, claimed);
    result = result ? result
                    : driver.cuUserObjectCreate(&lease, *claimed, leave_graph, 1,
                                                CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    return result ? result
                  : driver.cuGraphRetainUserObject(graph, lease, 1, CU_GRAPH_USER_OBJECT_MOVE);
}

static CUresult claim_for_stream(ScratchPool *pool, CUstream stream, size_t bytes,
                                 Scratch **claimed)
{
    unsigned long long id;
    CUresult result = driver.cuStreamGetId(stream, &id);
    if (result)
        return result;
    for (*claimed = pool->first; *claimed; *claimed = (*claimed)->next)
        if ((*claimed)->owner == id && (*claimed)->bytes >= bytes)
            return CUDA_SUCCESS;
    return claim(pool, id, bytes, claimed);
}

CUresult scratch_for(ScratchPool *pool, CUstream stream, size_t bytes, CUdeviceptr *memory)
{
    CUstreamCaptureStatus capture;
    CUgraph graph;
    Scratch *scratch;
    CUresult result = driver.cuStreamGetCaptureInfo(stream, &capture, NULL, &graph, NULL, NULL);
    if (result)
        return result;
    result = capture == CU_STREAM_CAPTURE_STATUS_ACTIVE
                 ? claim_for_graph(pool, graph, bytes, &scratch)
                 : claim_for_stream(pool, stream, bytes, &scratch);
    if (!result)
        *memory = scratch->memory;
    return result;
}

void scratch_forget_stream(ScratchPool *pool, CUstream stream)
{
    unsigned long long id;
    if (driver.cuStreamGetId(stream, &id) != CUDA_SUCCESS)
        return;
    for (Scratch *scratch = pool->first; scratch; scratch = scratch->next)
        if (scratch->owner == id && driver.cuStreamSynchronize(stream) == CUDA_SUCCESS)
            scratch->owner = NOBODY;
}

void scratch_free(ScratchPool *pool)
{
    for (Scratch *scratch = pool->first, *next; scratch; scratch = next) {
        next = scratch->next;
        driver.cuMemFree(scratch->memory);
        if (atomic_exchange(&scratch->owner, ONLY_A_GRAPH) != A_GRAPH)
            free(scratch);
    }
}
