#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

#include "build.h"

#define DEFAULT_ARCHITECTURE "sm_90"

/* With a device at hand, its remembered tunings apply, so that a later run finds this in the cache.
 */
static oklc_status compile_for(const Options *options, BuildOptions target)
{
    oklc_source source = options_source(options);
    Module module;
    void *bytes;
    size_t size;
    TRY(build_module(&source, target, &bytes, &size));
    if (!options->no_warnings && !module_decode(options->arena, bytes, size, &module))
        fputs(module.warnings, stderr);
    oklc_status status =
        options->output ? write_output(options, options->output, bytes, size) : OKLC_OK;
    free(bytes);
    return status;
}

oklc_status command_compile(const Options *options)
{
    if (options->architecture && options->device)
        exit_with_usage_error("give --arch or --device, not both");
    if (options->architecture || (!options->device && !oklc_gpu_count()))
        return compile_for(options, (BuildOptions){.architecture = options->architecture
                                                                       ? options->architecture
                                                                       : DEFAULT_ARCHITECTURE});
    oklc_device *device;
    TRY(oklc_device_open(options->device, &device));
    oklc_status status =
        compile_for(options, (BuildOptions){.architecture = oklc_device_architecture(device),
                                            .device_description = oklc_device_description(device)});
    oklc_device_close(device);
    return status;
}
