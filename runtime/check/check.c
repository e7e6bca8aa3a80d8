/* check.c: runs the direct lowering on the simulator, with every access reported. */
#include "check/checker.h"
#include "devices/host/code.h"
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Checker *checker;
    oklc_kernel *kernel;
    const oklc_arg *sized;
    size_t count;
    oklc_status status;
} Run;

static void launch_watched(void *context)
{
    Run *run = context;
    Checker *checker = run->checker;
    const ModuleKernel *plan = run->kernel->plan;
    oklc_arg *args = ARENA_ARRAY(&checker->arena, oklc_arg, plan->parameters.count);
    if ((run->status = kernel_unsize_args(run->kernel, run->sized, run->count, args)) != OKLC_OK)
        return;
    checker->knows_all_memory = true;
    EACH (parameter, plan->parameters) {
        const oklc_arg *arg = &run->sized[parameter_at];
        bool is_plain = parameter.scalar != SCALAR_NONE;
        checker->knows_all_memory &= is_plain;
        if (parameter.kind == PARAMETER_POINTER && arg->value.pointer)
            add_argument(checker, parameter.name, arg->value.pointer, arg->size,
                         is_plain ? (size_t)parameter.size : sizeof(int));
    }
    ((Host *)run->kernel->device->state)->observer = &checker->observer;
    run->status = oklc_launch_args(run->kernel, NULL, args, run->count);
    if (!checker->finding_count)
        return;
    if (run->status != OKLC_OK)
        text_printf(&checker->findings, "then %s\n", oklc_last_error());
    run->status = fail(OKLC_FAILED, "%s%d fault%s in %s", checker->findings.bytes,
                       checker->finding_count, checker->finding_count == 1 ? "" : "s", plan->name);
}

oklc_status check_kernel(oklc_kernel *kernel, const oklc_arg *sized, size_t count)
{
    Run run = {.kernel = kernel, .sized = sized, .count = count};
    Checker *checker = run.checker = aligned_alloc(_Alignof(Checker), sizeof *checker);
    if (!checker)
        return out_of_memory();
    memset(checker, 0, sizeof *checker);
    checker->findings.arena = &checker->arena;
    watch_memory(checker);
    watch_threads(checker);
    if (arena_run(&checker->arena, launch_watched, &run) != ARENA_FINISHED)
        run.status = out_of_memory();
    arena_free(&checker->arena);
    free(checker);
    return run.status;
}

oklc_status oklc_check(const oklc_source *source, const oklc_arg *args, size_t count)
{
    oklc_device *device;
    oklc_kernel *kernel;
    REQUIRE(source);
    oklc_source direct = *source;
    direct.is_direct = true;
    direct.layout = NULL;
    TRY(oklc_device_open("sim", &device));
    oklc_status status = kernel_build(device, &direct, (BuildOptions){.is_watched = true}, &kernel);
    status = status ? status : check_kernel(kernel, args, count);
    oklc_device_close(device);
    return status;
}
