/* simulator.h: runs CUDA's threads as fibers, a block at a time. Each warp goes as far as it can
 * before the next one starts, so a missing barrier shows. */
#ifndef OKLC_RUNTIME_DEVICES_HOST_SIMULATOR_H
#define OKLC_RUNTIME_DEVICES_HOST_SIMULATOR_H
#include "helpers/context.h"
#include "plan/follow.h"

typedef int EntryPoint(struct okl_context *context, void **arguments);
typedef struct Simulator Simulator;

/* Is told of everything that a watched kernel does. */
typedef struct Observer {
    struct okl_watcher watcher;
    const struct okl_context *context; /* set by the simulator */
    void (*launch_begins)(struct Observer *);
    void (*block_begins)(struct Observer *);
    void (*thread_waits)(struct Observer *, bool is_for_block);
    void (*block_goes_on)(struct Observer *); /* from a barrier, or to its end */
} Observer;

/* NULL when out of memory. One simulator runs one launch at a time. */
Simulator *simulator_new(void);
void simulator_free(Simulator *simulator);
/* After a fault the simulator can only be freed. `observer` may be NULL. */
enum okl_fault simulator_run(Simulator *simulator, EntryPoint *entry, const PlannedLaunch *launch,
                             bool is_reversed, Observer *observer);
/* Whether the address is on the running thread's stack. */
bool simulator_is_private(const struct okl_context *context, const void *address);

#endif
