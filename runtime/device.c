#include "device.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *handle;
    oklc_device *device;
    Release *release;
} Owned;

static int compare_owned(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const Owned *)left)->handle,
              b = (uintptr_t)((const Owned *)right)->handle;
    return (a > b) - (a < b);
}

static void release_owned(void *pointer)
{
    Owned *owned = pointer;
    owned->release(owned->device, owned->handle);
    free(owned);
}

oklc_status device_adopt(oklc_device *device, void *handle, Release *release)
{
    Owned *owned = malloc(sizeof *owned), **node = NULL;
    if (owned) {
        *owned = (Owned){handle, device, release};
        pthread_mutex_lock(&device->lock);
        node = tsearch(owned, &device->owned, compare_owned);
        /* The address is in use again if the application freed the old one by its own means. */
        if (node && *node != owned) {
            free(*node);
            *node = owned;
        }
        pthread_mutex_unlock(&device->lock);
    }
    if (node)
        return OKLC_OK;
    free(owned);
    release(device, handle);
    return out_of_memory();
}

bool device_release(oklc_device *device, void *handle)
{
    Owned key = {.handle = handle};
    pthread_mutex_lock(&device->lock);
    Owned **node = tfind(&key, &device->owned, compare_owned), *owned = node ? *node : NULL;
    tdelete(&key, &device->owned, compare_owned);
    pthread_mutex_unlock(&device->lock);
    if (node)
        release_owned(owned);
    return node != NULL;
}

static const Backend *backend_named(const char *name, size_t length)
{
    static const Backend *const backends[] = {&cuda_backend, &cpu_backend, &sim_backend};
    for (int i = 0; i < COUNT_OF(backends); ++i)
        if (strlen(backends[i]->kind) == length && strncmp(name, backends[i]->kind, length) == 0)
            return backends[i];
    return NULL;
}

oklc_status oklc_device_open(const char *name, oklc_device **device)
{
    REQUIRE(device);
    *device = NULL;
    if (!name)
        name = oklc_gpu_count() ? "cuda" : "cpu";
    size_t length = strcspn(name, ":");
    const Backend *backend = backend_named(name, length);
    if (!backend)
        return fail(OKLC_BAD_ARGUMENT,
                    "there is no device '%s'; there are cuda, cuda:N, cpu, sim and sim:reverse",
                    name);
    oklc_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return out_of_memory();
    oklc_status status = backend->open(name + length + (name[length] == ':'), &opened->state,
                                       &opened->description, &opened->architecture);
    if (status != OKLC_OK) {
        free(opened);
        return status;
    }
    const char *debug = getenv("OKLC_DEBUG");
    opened->backend = backend;
    opened->is_debugging = debug && *debug && strcmp(debug, "0") != 0;
    pthread_mutex_init(&opened->lock, NULL);
    *device = opened;
    return OKLC_OK;
}

void oklc_device_close(oklc_device *device)
{
    if (!device)
        return;
    device->backend->wait(device->state);
    tdestroy(device->owned, release_owned);
    device->backend->close(device->state);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const char *oklc_device_kind(const oklc_device *device)
{
    return device->backend->kind;
}

const char *oklc_device_description(const oklc_device *device)
{
    return device->description;
}

const char *oklc_device_architecture(const oklc_device *device)
{
    return device->architecture;
}

void oklc_device_set_debug(oklc_device *device, int is_on)
{
    device->is_debugging = is_on != 0;
}

oklc_status oklc_device_wait(oklc_device *device)
{
    REQUIRE(device);
    return device->backend->wait(device->state);
}
