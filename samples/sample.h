/* sample.h: what the samples share. They run from this folder, on the GPU if there is one, or on
 * the device that their first argument names. */
#ifndef OKLC_SAMPLES_SAMPLE_H
#define OKLC_SAMPLES_SAMPLE_H
#include <oklc.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(oklc_status status)
{
    if (status != OKLC_OK) {
        fprintf(stderr, "%s\n", oklc_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline oklc_kernel *build(oklc_device *device, const char *path, const char *name)
{
    static oklc_source source;
    oklc_kernel *kernel;
    source.path = path;
    source.kernel = name;
    must(oklc_build(device, &source, &kernel));
    return kernel;
}

/* Zeros if `values` is NULL. */
static inline void *upload(oklc_device *device, const void *values, size_t bytes)
{
    void *memory;
    must(oklc_alloc(device, bytes, &memory));
    must(values ? oklc_copy(device, memory, values, bytes)
                : oklc_fill_async(device, NULL, memory, 0, bytes));
    return memory;
}

/* Closes the device, and gives the exit status. */
static inline int conclude(oklc_device *device, const char *what, int is_right)
{
    printf("%s on %s (%s): %s\n", what, oklc_device_kind(device), oklc_device_description(device),
           is_right ? "right" : "WRONG");
    oklc_device_close(device);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
