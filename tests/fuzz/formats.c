/* formats.c: any bytes through the readers of .npy files and of bundles. */
#include "cli/npy.h"
#include "plan/follow.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_AT = 8, BODY_AT = CHECKSUM_AT + sizeof(Hash), LARGEST_STRUCT = 4096 };

static bool accept_launch(UNUSED void *context, UNUSED const PlannedLaunch *launch)
{
    return true;
}

/* A plan that jumps back may run for ever, as the host code that it stands for may. */
static void follow_if_it_ends(Arena *arena, const ModuleKernel *kernel)
{
    void **arguments = ARENA_ARRAY(arena, void *, kernel->parameters.count);
    const char *message;
    EACH (step, kernel->steps)
        if ((step.step == STEP_JUMP || step.step == STEP_BRANCH) && step.a <= step_at)
            return;
    EACH (parameter, kernel->parameters) {
        if (parameter.size > LARGEST_STRUCT)
            return;
        arguments[parameter_at] = arena_alloc(arena, sizeof(Value) + (size_t)parameter.size);
    }
    plan_follow(kernel, arguments, accept_launch, NULL, &message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Arena arena = {0};
    NpyArray array;
    Module module;
    char *copy = malloc(size + !size);
    memcpy(copy, bytes, size);
    if (!npy_decode(&arena, copy, size, &array))
        hash_of(array.data, array.count * scalar_size(array.kind));
    /* With the checksum mended, changes reach the reader behind it. */
    if (size >= BODY_AT) {
        Hash checksum = hash_of(copy + BODY_AT, size - BODY_AT);
        memcpy(copy + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    if (!module_decode(&arena, copy, size, &module))
        EACH_REF (kernel, module.kernels)
            follow_if_it_ends(&arena, kernel);
    free(copy);
    arena_free(&arena);
    return 0;
}
