/* launch.c: checks and converts arguments, and follows the kernel's plan. This is the hot path: it
 * takes no lock and allocates nothing. */
#include "kernel.h"

#include <string.h>

static oklc_status require_count(const ModuleKernel *plan, const oklc_arg *args, size_t count)
{
    if (count != (size_t)plan->parameters.count)
        return fail(OKLC_BAD_ARGUMENT, "%s takes %d arguments, not %zu", plan->name,
                    plan->parameters.count, count);
    if (count)
        REQUIRE(args);
    return OKLC_OK;
}

static oklc_status refuse(const ModuleKernel *plan, size_t index, const char *problem,
                          const char *detail)
{
    return fail(OKLC_BAD_ARGUMENT, "%s: argument %zu, '%s', %s%s", plan->name, index + 1,
                plan->parameters.items[index].name, problem, detail);
}

/* Nearly every number is one of these. */
static bool convert_quickly(ScalarKind kind, const oklc_arg *arg, Value *room)
{
    if (kind == SCALAR_I32 && arg->kind == OKLC_ARG_SIGNED &&
        arg->value.whole == (int32_t)arg->value.whole)
        memcpy(room, &(int32_t){(int32_t)arg->value.whole}, sizeof(int32_t));
    else if (kind == SCALAR_F32 && arg->kind == OKLC_ARG_REAL)
        memcpy(room, &(float){(float)arg->value.real}, sizeof(float));
    else if (kind == SCALAR_F64 && arg->kind == OKLC_ARG_REAL)
        room->f = arg->value.real;
    else
        return false;
    return true;
}

static oklc_status convert(const ModuleKernel *plan, size_t index, const oklc_arg *arg, Value *room,
                           void **value)
{
    const Parameter *parameter = &plan->parameters.items[index];
    *value = room;
    if (parameter->kind == PARAMETER_POINTER) {
        room->u = (uintptr_t)arg->value.pointer;
        return arg->kind == OKLC_ARG_POINTER ? OKLC_OK
                                             : refuse(plan, index, "must be a pointer", "");
    }
    if (parameter->kind == PARAMETER_STRUCT) {
        *value = (void *)arg->value.pointer;
        return arg->kind == OKLC_ARG_BYTES && arg->size == (size_t)parameter->size && *value
                   ? OKLC_OK
                   : fail(OKLC_BAD_ARGUMENT,
                          "%s: argument %zu, '%s', must be a struct of %d bytes, given with "
                          "oklc_bytes",
                          plan->name, index + 1, parameter->name, parameter->size);
    }
    if (convert_quickly(parameter->scalar, arg, room))
        return OKLC_OK;
    if (arg->kind != OKLC_ARG_SIGNED && arg->kind != OKLC_ARG_UNSIGNED &&
        arg->kind != OKLC_ARG_REAL)
        return refuse(plan, index, "must be a number", "");
    Scalar given = number_of(*arg);
    if (!scalar_fits(given, parameter->scalar))
        return refuse(plan, index, "has a value that does not fit its type, ",
                      scalar_name(parameter->scalar));
    scalar_store(scalar_convert(given, parameter->scalar), room);
    return OKLC_OK;
}

oklc_status kernel_unsize_args(const oklc_kernel *kernel, const oklc_arg *sized, size_t count,
                               oklc_arg *plain)
{
    TRY(require_count(kernel->plan, sized, count));
    for (size_t i = 0; i < count; ++i) {
        plain[i] = sized[i];
        if (kernel->plan->parameters.items[i].kind != PARAMETER_POINTER)
            continue;
        if (sized[i].kind != OKLC_ARG_BYTES &&
            (sized[i].kind != OKLC_ARG_POINTER || sized[i].value.pointer))
            return refuse(kernel->plan, i, "must be given with its size, through oklc_bytes", "");
        plain[i].kind = OKLC_ARG_POINTER;
    }
    return OKLC_OK;
}

static bool fits_a_gpu(const PlannedLaunch *launch)
{
    const int64_t *grid = launch->grid, *block = launch->block;
    return grid[0] <= INT32_MAX && grid[1] <= MAX_GRID_YZ && grid[2] <= MAX_GRID_YZ &&
           block[0] >= 1 && block[1] >= 1 && block[2] >= 1 && block[0] <= MAX_BLOCK_THREADS &&
           block[1] <= MAX_BLOCK_THREADS && block[2] <= MAX_BLOCK_Z &&
           block[0] * block[1] * block[2] <= MAX_BLOCK_THREADS;
}

typedef struct {
    oklc_kernel *kernel;
    oklc_stream stream;
    oklc_status status;
} Call;

static oklc_status start(const Call *call, const PlannedLaunch *launch)
{
    oklc_device *device = call->kernel->device;
    const Backend *backend = device->backend;
    if (!fits_a_gpu(launch))
        return fail(
            OKLC_BAD_ARGUMENT,
            "no GPU can launch a grid of %lld x %lld x %lld blocks of %lld x %lld x %lld threads",
            (long long)launch->grid[0], (long long)launch->grid[1], (long long)launch->grid[2],
            (long long)launch->block[0], (long long)launch->block[1], (long long)launch->block[2]);
    TRY(backend->launch(device->state, call->kernel->code, call->stream, launch));
    if (atomic_load_explicit(&device->is_debugging, memory_order_relaxed) &&
        !backend->is_recording(device->state, call->stream))
        return backend->stream_wait(device->state, call->stream);
    return OKLC_OK;
}

static bool launch_planned(void *context, const PlannedLaunch *launch)
{
    Call *call = context;
    call->status = start(call, launch);
    return call->status == OKLC_OK;
}

oklc_status oklc_launch_args(oklc_kernel *kernel, oklc_stream stream, const oklc_arg *args,
                             size_t count)
{
    REQUIRE(kernel);
    const ModuleKernel *plan = kernel->plan;
    TRY(require_count(plan, args, count));
    Value converted[count + 1];
    void *values[count + 1];
    for (size_t i = 0; i < count; ++i)
        TRY(convert(plan, i, &args[i], &converted[i], &values[i]));
    Call call = {kernel, stream, OKLC_OK};
    const char *message;
    switch (plan_follow(plan, values, launch_planned, &call, &message)) {
    case PLAN_FAILED:
        return fail(OKLC_BAD_ARGUMENT, "%s: %s", plan->name, message);
    case PLAN_STOPPED:
        return fail(call.status, "%s: %s", plan->name, oklc_last_error());
    case PLAN_FINISHED:
        break;
    }
    return OKLC_OK;
}
