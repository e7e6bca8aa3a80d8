/* follow.h: runs a kernel's plan. It takes no lock and allocates nothing. */
#ifndef OKLC_PLAN_FOLLOW_H
#define OKLC_PLAN_FOLLOW_H
#include "plan/module.h"

typedef struct {
    int entry;
    int64_t grid[3], block[3];
    void **arguments; /* with room for one more */
} PlannedLaunch;

typedef enum { PLAN_FINISHED, PLAN_FAILED, PLAN_STOPPED } PlanOutcome;

/* `arguments` point to the values in the parameters' own types, each scalar with eight bytes of
 * room. `launch` is called for each launch that is not empty, and stops the plan by returning
 * false. When the plan itself fails, `*message` says why. */
PlanOutcome plan_follow(const ModuleKernel *kernel, void *const *arguments,
                        bool (*launch)(void *context, const PlannedLaunch *), void *context,
                        const char **message);

#endif
