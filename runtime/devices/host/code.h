/* code.h: compiled kernels that are loaded into this process, and running them. */
#ifndef OKLC_RUNTIME_DEVICES_HOST_CODE_H
#define OKLC_RUNTIME_DEVICES_HOST_CODE_H
#include "devices/host/simulator.h"
#include "status.h"

#include <stdatomic.h>

/* What the launches of one device share. */
typedef struct {
    bool is_reversed;
    Observer *observer;
    _Atomic(Simulator *) spare; /* kept, since its stacks are slow to make */
} Host;

typedef struct {
    const ModuleKernel *kernel;
    void *library;
    EntryPoint *entries[];
} HostCode;

oklc_status host_load(void *host, const Module *module, const ModuleKernel *kernel, void **code);
void host_unload(void *host, void *code);
oklc_status host_run(Host *host, const HostCode *code, const PlannedLaunch *launch);

#endif
