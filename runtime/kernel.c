/* kernel.c: loading kernels, from source or from a bundle. */
#include "kernel.h"

#include "support/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    oklc_kernel *kernel;
    const void *bytes; /* NULL: read `path` */
    size_t size;
    const char *path, *name;
    oklc_status status;
} Loading;

static oklc_status decode(const Loading *loading)
{
    oklc_kernel *kernel = loading->kernel;
    const oklc_device *device = kernel->device;
    Text encoded = {.arena = &kernel->arena};
    if (loading->bytes)
        text_add_bytes(&encoded, loading->bytes, loading->size);
    else if (!file_read(loading->path, INT32_MAX, &encoded))
        return fail(OKLC_FAILED, "cannot read '%s': %m", loading->path);
    const char *problem =
        module_decode(&kernel->arena, encoded.bytes, encoded.length, &kernel->module);
    /* The driver knows which other architectures a GPU can run. */
    if (!problem && (kernel->module.target != (int)device->backend->target ||
                     (kernel->module.target != TARGET_CUDA &&
                      strcmp(kernel->module.architecture, device->architecture) != 0)))
        problem = arena_printf(&kernel->arena, "it is for %s, and the device is %s",
                               kernel->module.architecture, device->architecture);
    if (problem)
        return fail(OKLC_BAD_BUNDLE, "cannot load %s: %s",
                    loading->path ? loading->path : "the bundle", problem);
    if (!(kernel->plan = module_find(&kernel->module, loading->name)))
        return fail(OKLC_BAD_ARGUMENT, "name one of the bundle's kernels: %s",
                    module_kernel_names(&kernel->arena, &kernel->module));
    return OKLC_OK;
}

static void run_decode(void *context)
{
    Loading *loading = context;
    loading->status = decode(loading);
}

static void release_kernel(oklc_device *device, void *handle)
{
    oklc_kernel *kernel = handle;
    if (kernel->code)
        device->backend->unload(device->state, kernel->code);
    arena_free(&kernel->arena);
    free(kernel);
}

static oklc_status load(oklc_device *device, Loading loading, oklc_kernel **kernel)
{
    REQUIRE(kernel);
    *kernel = NULL;
    REQUIRE(device);
    if (!loading.bytes && !loading.path)
        return fail(OKLC_BAD_ARGUMENT, "the bundle is NULL");
    oklc_kernel *made = loading.kernel = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory();
    made->device = device;
    if (arena_run(&made->arena, run_decode, &loading) != ARENA_FINISHED)
        loading.status = out_of_memory();
    if (loading.status == OKLC_OK)
        loading.status =
            device->backend->load(device->state, &made->module, made->plan, &made->code);
    if (loading.status != OKLC_OK) {
        release_kernel(device, made);
        return loading.status;
    }
    TRY(device_adopt(device, made, release_kernel));
    *kernel = made;
    return OKLC_OK;
}

oklc_status oklc_bundle_load(oklc_device *device, const void *bundle, size_t size,
                             const char *kernel_name, oklc_kernel **kernel)
{
    return load(device, (Loading){.bytes = bundle, .size = size, .name = kernel_name}, kernel);
}

oklc_status oklc_bundle_load_file(oklc_device *device, const char *path, const char *kernel_name,
                                  oklc_kernel **kernel)
{
    return load(device, (Loading){.path = path, .name = kernel_name}, kernel);
}

oklc_status oklc_bundle_compile(const char *architecture, const oklc_source *source, void **bundle,
                                size_t *size)
{
    REQUIRE(bundle);
    *bundle = NULL;
    REQUIRE(size);
    REQUIRE(architecture);
    return build_module(source, (BuildOptions){.architecture = architecture}, bundle, size);
}

oklc_status kernel_build(oklc_device *device, const oklc_source *source, BuildOptions options,
                         oklc_kernel **kernel)
{
    void *bytes;
    size_t size;
    REQUIRE(kernel);
    *kernel = NULL;
    REQUIRE(device);
    options.architecture = device->architecture;
    options.device_description = device->description;
    options.needs_one_kernel = true;
    TRY(build_module(source, options, &bytes, &size));
    oklc_status status = oklc_bundle_load(device, bytes, size, source->kernel, kernel);
    free(bytes);
    return status;
}

oklc_status oklc_build(oklc_device *device, const oklc_source *source, oklc_kernel **kernel)
{
    return kernel_build(device, source, (BuildOptions){0}, kernel);
}

typedef struct {
    oklc_device *device;
    const oklc_source *sources;
    BuildResult *results;
    size_t count;
    int threads_each;
    atomic_size_t next;
} Queue;

static void *build_from_queue(void *context)
{
    Queue *queue = context;
    for (size_t i; (i = queue->next++) < queue->count;) {
        BuildResult *result = &queue->results[i];
        result->status =
            kernel_build(queue->device, &queue->sources[i],
                         (BuildOptions){.threads = queue->threads_each}, &result->kernel);
        result->message = result->status == OKLC_OK ? NULL : strdup(oklc_last_error());
    }
    return NULL;
}

void kernel_build_each(oklc_device *device, const oklc_source *sources, size_t count,
                       BuildResult *results)
{
    enum { MAX_THREADS = 64 };
    size_t processors = (size_t)processor_count(), started = 0;
    Queue queue = {device,
                   sources,
                   results,
                   count,
                   count && count < processors ? (int)(processors / count) : 1,
                   0};
    pthread_t threads[MAX_THREADS];
    while (started + 1 < count && started + 1 < processors && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, build_from_queue, &queue) == 0)
        ++started;
    build_from_queue(&queue);
    while (started)
        pthread_join(threads[--started], NULL);
}

oklc_status oklc_build_many(oklc_device *device, const oklc_source *sources, size_t count,
                            oklc_kernel **kernels)
{
    if (!count)
        return OKLC_OK;
    REQUIRE(kernels);
    memset(kernels, 0, count * sizeof *kernels);
    REQUIRE(sources);
    BuildResult *results = calloc(count, sizeof *results);
    if (!results)
        return out_of_memory();
    kernel_build_each(device, sources, count, results);
    oklc_status status = OKLC_OK;
    for (size_t i = 0; i < count && status == OKLC_OK; ++i)
        if (results[i].status != OKLC_OK)
            status = results[i].message ? fail(results[i].status, "%s", results[i].message)
                                        : out_of_memory();
    for (size_t i = 0; i < count; ++i) {
        if (status == OKLC_OK)
            kernels[i] = results[i].kernel;
        else
            oklc_kernel_free(results[i].kernel);
        free(results[i].message);
    }
    free(results);
    return status;
}

void oklc_kernel_free(oklc_kernel *kernel)
{
    if (kernel)
        device_release(kernel->device, kernel);
}

const char *oklc_kernel_name(const oklc_kernel *kernel)
{
    return kernel->plan->name;
}

const char *oklc_kernel_warnings(const oklc_kernel *kernel)
{
    return kernel->module.warnings;
}

size_t oklc_kernel_parameter_count(const oklc_kernel *kernel)
{
    return (size_t)kernel->plan->parameters.count;
}

_Static_assert((int)OKLC_OTHER == SCALAR_NONE && (int)OKLC_HALF == SCALAR_F16,
               "the two enums are in one order");

oklc_parameter oklc_kernel_parameter(const oklc_kernel *kernel, size_t index)
{
    if (index >= oklc_kernel_parameter_count(kernel))
        return (oklc_parameter){.type = OKLC_OTHER};
    Parameter parameter = kernel->plan->parameters.items[index];
    return (oklc_parameter){parameter.name, (oklc_type)parameter.scalar, (size_t)parameter.size,
                            parameter.kind == PARAMETER_POINTER, parameter.is_const};
}
