/* without_cuda.c: stands in for the cuda folder in a build that has no CUDA headers. */
#include "devices/backend.h"

static oklc_status identify(const char **identity)
{
    *identity = "";
    return fail(OKLC_UNAVAILABLE,
                "this oklc was built without the CUDA headers, so it has no cuda device");
}

static oklc_status cuda_open(const char *variant, void **state, const char **description,
                             const char **architecture)
{
    *state = NULL;
    *architecture = variant;
    return identify(description);
}

int oklc_gpu_count(void)
{
    return 0;
}

const Backend cuda_backend = {.kind = "cuda", .target = TARGET_CUDA, .open = cuda_open};
const Toolchain nvrtc_toolchain = {.identify = identify};
