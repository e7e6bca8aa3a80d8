/* memory.c: copies, and who frees what. */
#include "suites/suites.h"

START_TEST(pitched_copies_move_only_their_box)
{
    oklc_device *device = open_device(devices.items[_i]);
    char cube[2][3][4] = {{"abc", "def", "ghi"}, {"jkl", "mno", "pqr"}}, *pinned;
    void *memory;
    size_t pitch;
    ASSERT_OK(oklc_alloc_pitched(device, 3, 4, &pitch, &memory));
    ASSERT_OK(oklc_alloc_pinned(device, 13, (void **)&pinned));
    ck_assert_uint_eq(pitch % 16, 0);
    pinned[12] = '\0';
    ASSERT_OK(oklc_fill_async(device, NULL, memory, '.', 4 * pitch));
    ASSERT_OK(oklc_copy_3d_async(device, NULL, (oklc_pitched){memory, pitch, 2},
                                 (oklc_pitched){&cube[0][1][1], 4, 3}, 2, 2, 2));
    ASSERT_OK(oklc_copy_2d_async(device, NULL, pinned, 3, memory, pitch, 3, 4));
    ASSERT_OK(oklc_stream_wait(device, NULL));
    ck_assert_str_eq(pinned, "ef.hi.no.qr.");
    ASSERT_FAILS(oklc_copy_2d_async(device, NULL, pinned, 2, memory, pitch, 3, 4),
                 OKLC_BAD_ARGUMENT, "pitch");
}
END_TEST

START_TEST(a_device_frees_only_its_own)
{
    oklc_device *device = open_device(devices.items[_i]), *other;
    void *memory, *theirs;
    int value = 7, back = 0;
    ASSERT_OK(oklc_device_open(devices.items[_i], &other));
    ASSERT_OK(oklc_alloc(device, sizeof value, &memory));
    ASSERT_OK(oklc_alloc(other, sizeof value, &theirs));
    ASSERT_OK(oklc_copy(other, memory, &value, sizeof value));
    ASSERT_FAILS(oklc_free(other, memory), OKLC_BAD_ARGUMENT, "not allocated through this device");
    oklc_device_close(other);
    ASSERT_OK(oklc_copy(device, &back, memory, sizeof value));
    ck_assert_int_eq(back, value);
    ASSERT_OK(oklc_free(device, memory));
    ASSERT_FAILS(oklc_free(device, memory), OKLC_BAD_ARGUMENT, "already free");
    ASSERT_FAILS(oklc_alloc(device, SIZE_MAX, &memory), OKLC_OUT_OF_MEMORY, "allocate");
    ck_assert_ptr_null(memory);
}
END_TEST

START_TEST(events_order_streams_and_measure_time)
{
    oklc_device *device = open_device(devices.items[_i]);
    oklc_kernel *scale = build_text(device, scale_kernel);
    oklc_stream first, second;
    oklc_event *start, *end;
    float *x;
    double microseconds;
    ASSERT_OK(oklc_alloc_pinned(device, sizeof *x, (void **)&x));
    *x = 1;
    ASSERT_OK(oklc_stream_create(device, &first) || oklc_stream_create(device, &second));
    ASSERT_OK(oklc_event_create(device, &start) || oklc_event_create(device, &end));
    ASSERT_OK(oklc_launch_on(first, scale, 1, 1, x) || oklc_event_record(start, first));
    ASSERT_OK(oklc_stream_wait_for_event(second, start) || oklc_launch_on(second, scale, 1, 5, x));
    ASSERT_OK(oklc_event_record(end, second) || oklc_event_elapsed(start, end, &microseconds));
    ck_assert_float_eq(*x, 11);
    ck_assert_double_gt(microseconds, 0);
}
END_TEST

START_TEST(unknown_devices_are_refused)
{
    oklc_device *device;
    ASSERT_FAILS(oklc_device_open("gpu", &device), OKLC_BAD_ARGUMENT, "there are cuda");
    ASSERT_FAILS(oklc_device_open("cpu:reverse", &device), OKLC_BAD_ARGUMENT, "no variant");
    ASSERT_FAILS(oklc_device_open("cuda:4096", &device), OKLC_UNAVAILABLE, "no GPU");
    ck_assert_ptr_null(device);
}
END_TEST

void add_memory_tests(TCase *tests)
{
    ADD_FOR_DEVICES(tests, pitched_copies_move_only_their_box);
    ADD_FOR_DEVICES(tests, a_device_frees_only_its_own);
    ADD_FOR_DEVICES(tests, events_order_streams_and_measure_time);
    tcase_add_test(tests, unknown_devices_are_refused);
}
