/* info.c: the commands that describe this machine: info and cache. */
#include "cli/commands.h"
#include "devices/backend.h"

#include <stdio.h>

static void print_device(const char *name)
{
    oklc_device *device;
    if (oklc_device_open(name, &device) == OKLC_OK)
        printf("%-8s %s, %s\n", name, oklc_device_description(device),
               oklc_device_architecture(device));
    else
        printf("%-8s %s\n", name, oklc_last_error());
    oklc_device_close(device);
}

static void print_toolchain(const char *label, const Toolchain *toolchain)
{
    const char *identity;
    printf("%-8s %s\n", label,
           toolchain->identify(&identity) == OKLC_OK ? identity : oklc_last_error());
}

static oklc_status print_cache(void)
{
    oklc_cache_usage usage;
    TRY(oklc_cache_measure(&usage));
    printf("%-8s %s\n%-8s %zu entries, %zu tunings, %.1f of %g MB\n", "cache",
           *usage.folder ? usage.folder : "none; set OKLC_CACHE_DIR", "", usage.entries,
           usage.tunings, (double)usage.bytes / (1 << 20), (double)usage.limit / (1 << 20));
    return OKLC_OK;
}

oklc_status command_info(const Options *options)
{
    printf("%-8s %s\n", "oklc", oklc_version());
    if (!oklc_gpu_count())
        print_device("cuda");
    for (int i = 0; i < oklc_gpu_count(); ++i)
        print_device(arena_printf(options->arena, "cuda:%d", i));
    print_device("cpu");
    print_device("sim");
    print_toolchain("nvrtc", &nvrtc_toolchain);
    print_toolchain("c++", &host_toolchain);
    return print_cache();
}

oklc_status command_cache(const Options *options)
{
    if (options->tunings && !options->file)
        exit_with_usage_error("--tunings goes with 'oklc cache clear'");
    if (options->file)
        TRY(oklc_cache_clear(options->tunings != NULL));
    return print_cache();
}
