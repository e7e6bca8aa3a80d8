#include "devices/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

Driver driver;
static int version;
static const char *missing; /* why the driver is of no use */

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        missing = "NVIDIA's driver, libcuda.so.1, is not installed";
        return;
    }
    PFN_cuDriverGetVersion_v2020 get_version =
        (PFN_cuDriverGetVersion_v2020)dlsym(library, "cuDriverGetVersion");
    PFN_cuGetProcAddress_v12000 find =
        (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    bool is_whole = get_version && find && get_version(&version) == CUDA_SUCCESS;
#define FIND(name, since)                                                                          \
    is_whole = is_whole &&                                                                         \
               find(#name, (void **)&driver.name, since, CU_GET_PROC_ADDRESS_LEGACY_STREAM,        \
                    NULL) == CUDA_SUCCESS &&                                                       \
               driver.name;
    DRIVER_FUNCTIONS(FIND)
    if (!is_whole)
        missing = "libcuda.so.1 is a stub, or a driver older than CUDA 12";
}

int driver_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return missing ? 0 : version;
}

oklc_status driver_start(void)
{
    if (!driver_version())
        return fail(OKLC_UNAVAILABLE, "there is no GPU: %s", missing);
    return driver_status(driver.cuInit(0), "starting the driver") == OKLC_OK ? OKLC_OK
                                                                             : OKLC_UNAVAILABLE;
}

oklc_status driver_status(CUresult result, const char *doing)
{
    if (result == CUDA_SUCCESS)
        return OKLC_OK;
    const char *name = NULL, *meaning = NULL;
    driver.cuGetErrorName(result, &name);
    driver.cuGetErrorString(result, &meaning);
    return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? OKLC_OUT_OF_MEMORY : OKLC_FAILED,
                "%s: %s (%s)%s", doing, meaning ? meaning : "unknown error",
                name ? name : "no name",
                result == CUDA_ERROR_NOT_INITIALIZED
                    ? "; a process that is forked after CUDA has started cannot use it"
                    : "");
}
