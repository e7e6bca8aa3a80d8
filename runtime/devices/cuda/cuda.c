/* cuda.c: the cuda device. It works in the primary context, which the CUDA runtime shares, and
 * leaves each thread's current context as it found it. */
#include "devices/backend.h"
#include "devices/cuda/scratch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_ARCHITECTURE_TO_START_EARLY = 90,
    FIRST_DRIVER_TO_CAPTURE_EARLY_STARTS = 12030,
    MOST_BLOCKS_TO_START_EARLY = 8192, /* a longer launch has too little to gain */
};

typedef struct {
    CUdevice device;
    CUcontext context;
    char name[256], architecture[16];
    int shared_limit;
    ScratchPool scratch;
} Gpu;

/* An image is loaded when one of its entries is first launched, as the driver's own lazy loading
 * does. */
typedef struct {
    const Module *module;
    const ModuleKernel *kernel;
    bool may_start_early;
    _Atomic(CUfunction) *functions; /* for each entry */
    _Atomic(CUmodule) images[];
} Code;

/* True if the context had to be pushed. */
static bool enter(const Gpu *gpu)
{
    CUcontext current = NULL;
    driver.cuCtxGetCurrent(&current);
    return current != gpu->context && driver.cuCtxPushCurrent(gpu->context) == CUDA_SUCCESS;
}

static CUresult leave(bool was_pushed, CUresult result)
{
    if (was_pushed)
        driver.cuCtxPopCurrent(&(CUcontext){0});
    return result;
}

/* The CUresult of `call`, made with the GPU's context current. */
#define IN_CONTEXT(gpu, call)                                                                      \
    __extension__({                                                                                \
        bool was_pushed_ = enter(gpu);                                                             \
        leave(was_pushed_, call);                                                                  \
    })

int oklc_gpu_count(void)
{
    int count;
    return driver_start() == OKLC_OK && driver.cuDeviceGetCount(&count) == CUDA_SUCCESS ? count : 0;
}

static int attribute(const Gpu *gpu, CUdevice_attribute which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, gpu->device);
    return value;
}

static oklc_status cuda_open(const char *variant, void **state, const char **description,
                             const char **architecture)
{
    char *end;
    long number = strtol(variant, &end, 10);
    if (*end || number < 0)
        return fail(OKLC_BAD_ARGUMENT, "'%s' is not the number of a GPU", variant);
    TRY(driver_start());
    if (number >= oklc_gpu_count())
        return fail(OKLC_UNAVAILABLE, "there is no GPU %ld; the driver sees %d", number,
                    oklc_gpu_count());
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return out_of_memory();
    CUresult result = driver.cuDeviceGet(&gpu->device, (int)number);
    result = result ? result : driver.cuDeviceGetName(gpu->name, sizeof gpu->name, gpu->device);
    result = result ? result : driver.cuDevicePrimaryCtxRetain(&gpu->context, gpu->device);
    if (result) {
        free(gpu);
        return driver_status(result, "opening the GPU");
    }
    snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%d",
             10 * attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    gpu->shared_limit = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    *state = gpu;
    *description = gpu->name;
    *architecture = gpu->architecture;
    return OKLC_OK;
}

static void cuda_close(void *state)
{
    Gpu *gpu = state;
    IN_CONTEXT(gpu, (scratch_free(&gpu->scratch), CUDA_SUCCESS));
    driver.cuDevicePrimaryCtxRelease(gpu->device);
    free(gpu);
}

static oklc_status cuda_wait(void *gpu)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuCtxSynchronize()), "waiting for the GPU");
}

static oklc_status cuda_alloc(void *gpu, size_t bytes, bool is_pinned, void **memory)
{
    CUdeviceptr address = 0;
    CUresult result =
        IN_CONTEXT(gpu, is_pinned ? driver.cuMemHostAlloc(memory, bytes, CU_MEMHOSTALLOC_PORTABLE)
                                  : driver.cuMemAlloc(&address, bytes));
    if (!is_pinned)
        *memory = (void *)address;
    return driver_status(result, "allocating");
}

static void cuda_free(void *gpu, void *memory, bool is_pinned)
{
    IN_CONTEXT(gpu,
               is_pinned ? driver.cuMemFreeHost(memory) : driver.cuMemFree((CUdeviceptr)memory));
}

static oklc_status cuda_copy(void *gpu, oklc_stream stream, const Copy *copy)
{
    CUDA_MEMCPY3D box = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcDevice = (CUdeviceptr)copy->from.start,
                         .srcPitch = copy->from.pitch,
                         .srcHeight = copy->from.rows_per_plane,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstDevice = (CUdeviceptr)copy->to.start,
                         .dstPitch = copy->to.pitch,
                         .dstHeight = copy->to.rows_per_plane,
                         .WidthInBytes = copy->row_bytes,
                         .Height = copy->rows,
                         .Depth = copy->planes};
    bool is_one_row = copy->rows == 1 && copy->planes == 1;
    return driver_status(IN_CONTEXT(gpu, is_one_row
                                             ? driver.cuMemcpyAsync(box.dstDevice, box.srcDevice,
                                                                    copy->row_bytes, stream)
                                             : driver.cuMemcpy3DAsync(&box, stream)),
                         "copying");
}

static oklc_status cuda_fill(void *gpu, oklc_stream stream, void *to, unsigned char byte,
                             size_t bytes)
{
    return driver_status(
        IN_CONTEXT(gpu, driver.cuMemsetD8Async((CUdeviceptr)to, byte, bytes, stream)), "filling");
}

/* Ordered with the default stream, as CUDA's are unless asked otherwise, so oklc_copy follows its
 * work. */
static oklc_status cuda_stream_create(void *gpu, oklc_stream *stream)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuStreamCreate(stream, CU_STREAM_DEFAULT)),
                         "making a stream");
}

static oklc_status cuda_stream_wait(void *gpu, oklc_stream stream)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuStreamSynchronize(stream)),
                         "waiting for a stream");
}

static oklc_status cuda_stream_wait_for_event(void *gpu, oklc_stream stream, void *event)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuStreamWaitEvent(stream, event, 0)),
                         "ordering streams");
}

static void cuda_stream_free(void *state, oklc_stream stream)
{
    Gpu *gpu = state;
    IN_CONTEXT(gpu, (scratch_forget_stream(&gpu->scratch, stream), driver.cuStreamDestroy(stream)));
}

static oklc_status cuda_event_create(void *gpu, void **event)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuEventCreate((CUevent *)event, CU_EVENT_DEFAULT)),
                         "making an event");
}

static oklc_status cuda_event_record(void *gpu, void *event, oklc_stream stream)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuEventRecord(event, stream)),
                         "recording an event");
}

static oklc_status cuda_event_elapsed(void *gpu, void *start, void *end, double *microseconds)
{
    float milliseconds = 0;
    TRY(driver_status(IN_CONTEXT(gpu, driver.cuEventSynchronize(end)), "waiting for an event"));
    TRY(driver_status(IN_CONTEXT(gpu, driver.cuEventElapsedTime(&milliseconds, start, end)),
                      "timing"));
    *microseconds = 1e3 * milliseconds;
    return OKLC_OK;
}

static void cuda_event_free(void *gpu, void *event)
{
    IN_CONTEXT(gpu, driver.cuEventDestroy(event));
}

static CUresult load_entry(Code *code, int index)
{
    const ModuleEntry *entry = &code->kernel->entries.items[index];
    CUmodule image = code->images[entry->image], rival = NULL;
    CUfunction function = NULL;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    CUresult result =
        image ? CUDA_SUCCESS
              : driver.cuModuleLoadData(&image, code->module->images.items[entry->image].bytes);
    if (!result && !atomic_compare_exchange_strong(&code->images[entry->image], &rival, image) &&
        rival != image) {
        driver.cuModuleUnload(image);
        image = rival;
    }
    result = result ? result : driver.cuModuleGetFunction(&function, image, entry->symbol);
    if (!result && entry->dynamic_shared_bytes)
        result = driver.cuFuncSetAttribute(
            function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, entry->dynamic_shared_bytes);
    if (!result)
        code->functions[index] = function;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return result;
}

static void cuda_unload(void *gpu, void *pointer)
{
    Code *code = pointer;
    for (int i = 0; i < code->module->images.count; ++i)
        if (code->images[i])
            IN_CONTEXT(gpu, driver.cuModuleUnload(code->images[i]));
    free(code);
}

static oklc_status cuda_load(void *state, const Module *module, const ModuleKernel *kernel,
                             void **loaded)
{
    Gpu *gpu = state;
    EACH (entry, kernel->entries)
        if (entry.dynamic_shared_bytes > gpu->shared_limit)
            return fail(OKLC_UNAVAILABLE, "%s needs %d bytes of shared memory, and the %s has %d",
                        kernel->name, entry.dynamic_shared_bytes, gpu->name, gpu->shared_limit);
    Code *code = calloc(1, sizeof *code + (size_t)module->images.count * sizeof *code->images +
                               (size_t)kernel->entries.count * sizeof *code->functions);
    if (!code)
        return out_of_memory();
    code->module = module;
    code->kernel = kernel;
    code->functions = (void *)&code->images[module->images.count];
    /* Code for an older architecture has no instruction that waits for the earlier launch. */
    code->may_start_early =
        starts_with(module->architecture, "sm_") &&
        strtol(module->architecture + 3, NULL, 10) >= FIRST_ARCHITECTURE_TO_START_EARLY &&
        driver_version() >= FIRST_DRIVER_TO_CAPTURE_EARLY_STARTS;
    /* Loading one now shows whether the code suits the GPU. */
    CUresult result = kernel->entries.count
                          ? IN_CONTEXT(gpu, load_entry(code, kernel->entries.count - 1))
                          : CUDA_SUCCESS;
    if (result == CUDA_SUCCESS) {
        *loaded = code;
        return OKLC_OK;
    }
    cuda_unload(gpu, code);
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU)
        return fail(OKLC_BAD_BUNDLE, "%s was compiled for %s, and the GPU is %s", kernel->name,
                    module->architecture, gpu->architecture);
    return driver_status(result, "loading the kernel");
}

static CUresult launch_entry(Gpu *gpu, Code *code, CUstream stream, const PlannedLaunch *launch)
{
    const ModuleEntry *entry = &code->kernel->entries.items[launch->entry];
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {(unsigned)launch->grid[0],
                             (unsigned)launch->grid[1],
                             (unsigned)launch->grid[2],
                             (unsigned)launch->block[0],
                             (unsigned)launch->block[1],
                             (unsigned)launch->block[2],
                             (unsigned)entry->dynamic_shared_bytes,
                             stream,
                             &early,
                             code->may_start_early && entry->follows_early &&
                                 launch->grid[0] * launch->grid[1] * launch->grid[2] <=
                                     MOST_BLOCKS_TO_START_EARLY};
    void **last = &launch->arguments[entry->parameter_count], *displaced = *last;
    CUdeviceptr scratch = 0;
    CUresult result = entry->scratch_bytes ? scratch_for(&gpu->scratch, stream,
                                                         (size_t)entry->scratch_bytes, &scratch)
                                           : CUDA_SUCCESS;
    if (!result && !code->functions[launch->entry])
        result = load_entry(code, launch->entry);
    *last = &scratch;
    result = result ? result
                    : driver.cuLaunchKernelEx(&config, code->functions[launch->entry],
                                              launch->arguments, NULL);
    *last = displaced;
    return result;
}

static oklc_status cuda_launch(void *gpu, void *code, oklc_stream stream,
                               const PlannedLaunch *launch)
{
    return driver_status(IN_CONTEXT(gpu, launch_entry(gpu, code, stream, launch)), "launching");
}

static bool cuda_is_recording(void *gpu, oklc_stream stream)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    IN_CONTEXT(gpu, driver.cuStreamGetCaptureInfo(stream, &capture, NULL, NULL, NULL, NULL));
    return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Relaxed, so that the application's other threads may go on allocating. */
static oklc_status cuda_graph_begin(void *gpu, oklc_stream stream)
{
    return driver_status(
        IN_CONTEXT(gpu, driver.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED)),
        "starting to record");
}

static oklc_status cuda_graph_end(void *gpu, oklc_stream stream, void **graph)
{
    CUgraph recorded;
    TRY(driver_status(IN_CONTEXT(gpu, driver.cuStreamEndCapture(stream, &recorded)), "recording"));
    CUresult result =
        IN_CONTEXT(gpu, driver.cuGraphInstantiateWithFlags((CUgraphExec *)graph, recorded, 0));
    IN_CONTEXT(gpu, driver.cuGraphDestroy(recorded));
    return driver_status(result, "preparing the graph");
}

static oklc_status cuda_graph_launch(void *gpu, void *graph, oklc_stream stream)
{
    return driver_status(IN_CONTEXT(gpu, driver.cuGraphLaunch(graph, stream)),
                         "launching the graph");
}

static void cuda_graph_free(void *gpu, void *graph)
{
    IN_CONTEXT(gpu, driver.cuGraphExecDestroy(graph));
}

const Backend cuda_backend = {"cuda", TARGET_CUDA, BACKEND_FUNCTIONS(cuda, cuda_open)};
