/* memory.c: allocation and copies. */
#include "device.h"

enum { PITCH_MULTIPLE = 128 }; /* a GPU's cache line */

static void release_memory(oklc_device *device, void *memory)
{
    device->backend->free(device->state, memory, false);
}

static void release_pinned(oklc_device *device, void *memory)
{
    device->backend->free(device->state, memory, true);
}

static oklc_status allocate(oklc_device *device, size_t bytes, bool is_pinned, void **memory)
{
    void *made;
    REQUIRE(memory);
    *memory = NULL;
    REQUIRE(device);
    if (bytes > PTRDIFF_MAX)
        return fail(OKLC_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
    TRY(device->backend->alloc(device->state, bytes ? bytes : 1, is_pinned, &made));
    TRY(device_adopt(device, made, is_pinned ? release_pinned : release_memory));
    *memory = made;
    return OKLC_OK;
}

oklc_status oklc_alloc(oklc_device *device, size_t bytes, void **memory)
{
    return allocate(device, bytes, false, memory);
}

oklc_status oklc_alloc_pinned(oklc_device *device, size_t bytes, void **memory)
{
    return allocate(device, bytes, true, memory);
}

oklc_status oklc_alloc_pitched(oklc_device *device, size_t row_bytes, size_t rows, size_t *pitch,
                               void **memory)
{
    size_t bytes;
    REQUIRE(pitch);
    *pitch = (row_bytes + PITCH_MULTIPLE - 1) / PITCH_MULTIPLE * PITCH_MULTIPLE;
    if (*pitch < row_bytes || __builtin_mul_overflow(*pitch, rows, &bytes))
        bytes = SIZE_MAX;
    return allocate(device, bytes, false, memory);
}

oklc_status oklc_free(oklc_device *device, void *memory)
{
    REQUIRE(device);
    if (memory && !device_release(device, memory))
        return fail(OKLC_BAD_ARGUMENT,
                    "%p was not allocated through this device, or is already free", memory);
    return OKLC_OK;
}

oklc_status oklc_copy_3d_async(oklc_device *device, oklc_stream stream, oklc_pitched to,
                               oklc_pitched from, size_t row_bytes, size_t rows, size_t planes)
{
    REQUIRE(device);
    if (!row_bytes || !rows || !planes)
        return OKLC_OK;
    REQUIRE(to.start);
    REQUIRE(from.start);
    if (row_bytes > to.pitch || row_bytes > from.pitch)
        return fail(OKLC_BAD_ARGUMENT, "rows of %zu bytes are longer than their pitch", row_bytes);
    if (rows > to.rows_per_plane || rows > from.rows_per_plane)
        return fail(OKLC_BAD_ARGUMENT, "%zu rows are more than a plane holds", rows);
    return device->backend->copy(device->state, stream, &(Copy){to, from, row_bytes, rows, planes});
}

oklc_status oklc_copy_2d_async(oklc_device *device, oklc_stream stream, void *to, size_t to_pitch,
                               const void *from, size_t from_pitch, size_t row_bytes, size_t rows)
{
    return oklc_copy_3d_async(device, stream, (oklc_pitched){to, to_pitch, rows},
                              (oklc_pitched){(void *)from, from_pitch, rows}, row_bytes, rows, 1);
}

oklc_status oklc_copy_async(oklc_device *device, oklc_stream stream, void *to, const void *from,
                            size_t bytes)
{
    return oklc_copy_2d_async(device, stream, to, bytes, from, bytes, bytes, 1);
}

oklc_status oklc_copy(oklc_device *device, void *to, const void *from, size_t bytes)
{
    TRY(oklc_copy_async(device, NULL, to, from, bytes));
    return oklc_stream_wait(device, NULL);
}

oklc_status oklc_fill_async(oklc_device *device, oklc_stream stream, void *to, unsigned char byte,
                            size_t bytes)
{
    REQUIRE(device);
    if (!bytes)
        return OKLC_OK;
    REQUIRE(to);
    return device->backend->fill(device->state, stream, to, byte, bytes);
}
