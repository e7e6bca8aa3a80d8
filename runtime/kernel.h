/* kernel.h: a kernel that is loaded on a device. */
#ifndef OKLC_RUNTIME_KERNEL_H
#define OKLC_RUNTIME_KERNEL_H
#include "build.h"
#include "device.h"

struct oklc_kernel {
    oklc_device *device;
    Arena arena; /* holds the module */
    Module module;
    const ModuleKernel *plan;
    void *code;
};

/* The device fills in the rest of `options`. */
oklc_status kernel_build(oklc_device *device, const oklc_source *source, BuildOptions options,
                         oklc_kernel **kernel);

typedef struct {
    oklc_kernel *kernel;
    oklc_status status;
    char *message; /* on failure; the caller frees it */
} BuildResult;

/* Builds on as many threads as there are processors. One failure does not stop the rest. */
void kernel_build_each(oklc_device *device, const oklc_source *sources, size_t count,
                       BuildResult *results);

/* Of an argument that is a number. */
static inline Scalar number_of(oklc_arg arg)
{
    return (Scalar){arg.kind == OKLC_ARG_SIGNED     ? SCALAR_I64
                    : arg.kind == OKLC_ARG_UNSIGNED ? SCALAR_U64
                                                    : SCALAR_F64,
                    {.u = arg.value.natural}};
}

/* oklc_check, of a watched direct kernel on a sim device that nobody else uses. */
oklc_status check_kernel(oklc_kernel *kernel, const oklc_arg *sized, size_t count);

/* For the calls that take each pointer with its size: the same arguments, as a launch takes them.
 */
oklc_status kernel_unsize_args(const oklc_kernel *kernel, const oklc_arg *sized, size_t count,
                               oklc_arg *plain);

#endif
