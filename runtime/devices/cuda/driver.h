/* driver.h: NVIDIA's driver, loaded when first needed. */
#ifndef OKLC_RUNTIME_DEVICES_CUDA_DRIVER_H
#define OKLC_RUNTIME_DEVICES_CUDA_DRIVER_H
#include "status.h"

#include <cudaTypedefs.h>

/* Each with the CUDA version whose prototype is used; all are in the drivers of 12.0 and later. */
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit, 2000) X(cuGetErrorName, 6000) X(cuGetErrorString, 6000) \
    X(cuDeviceGetCount, 2000) X(cuDeviceGet, 2000) X(cuDeviceGetName, 2000) \
    X(cuDeviceGetAttribute, 2000) X(cuDevicePrimaryCtxRetain, 7000) \
    X(cuDevicePrimaryCtxRelease, 11000) X(cuCtxGetCurrent, 4000) X(cuCtxPushCurrent, 4000) \
    X(cuCtxPopCurrent, 4000) X(cuCtxSynchronize, 2000) \
    X(cuMemAlloc, 3020) X(cuMemFree, 3020) X(cuMemHostAlloc, 2020) X(cuMemFreeHost, 2000) \
    X(cuMemGetInfo, 3020) X(cuMemcpyAsync, 4000) X(cuMemcpy3DAsync, 3020) X(cuMemsetD8Async, 3020) \
    X(cuStreamCreate, 2000) X(cuStreamDestroy, 4000) X(cuStreamSynchronize, 2000) \
    X(cuStreamWaitEvent, 3020) X(cuStreamGetId, 12000) X(cuStreamGetCaptureInfo, 11030) \
    X(cuStreamBeginCapture, 10010) X(cuStreamEndCapture, 10000) \
    X(cuThreadExchangeStreamCaptureMode, 10010) \
    X(cuEventCreate, 2000) X(cuEventDestroy, 4000) X(cuEventRecord, 2000) \
    X(cuEventSynchronize, 2000) X(cuEventElapsedTime, 2000) \
    X(cuModuleLoadData, 2000) X(cuModuleUnload, 2000) X(cuModuleGetFunction, 2000) \
    X(cuFuncSetAttribute, 9000) X(cuLaunchKernelEx, 11060) \
    X(cuGraphInstantiateWithFlags, 11040) X(cuGraphLaunch, 10000) X(cuGraphDestroy, 10000) \
    X(cuGraphExecDestroy, 10000) X(cuUserObjectCreate, 11030) X(cuGraphRetainUserObject, 11030)
// clang-format on

#define DRIVER_MEMBER(name, version) PFN_##name##_v##version name;
typedef struct {
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
} Driver;

/* Filled by `driver_start`. */
extern Driver driver;

/* Such as 12040, or 0 if there is no driver. This does not start it, so the process may still fork.
 */
int driver_version(void);
oklc_status driver_start(void);
/* `doing` is such as "copying". */
oklc_status driver_status(CUresult result, const char *doing);

#endif
