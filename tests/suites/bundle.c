#include "suites/suites.h"

#include "plan/follow.h"

#include <stdlib.h>

static Text bundle_for(const char *architecture)
{
    oklc_source source = {.text = FORMAT("%s@kernel void set(int *x) { for (int i = 0; i < 2; ++i; "
                                         "@tile(2, @outer, @inner)) x[i] = 8; }",
                                         scale_kernel)};
    Text copy = {.arena = &arena};
    void *bundle;
    size_t size;
    ASSERT_OK(oklc_bundle_compile(architecture, &source, &bundle, &size));
    text_add_bytes(&copy, bundle, size);
    free(bundle);
    return copy;
}

START_TEST(loads_from_memory_and_from_a_file)
{
    oklc_device *device = open_device(devices.items[_i]);
    Text bundle = bundle_for(oklc_device_architecture(device));
    oklc_kernel *scale, *set;
    ASSERT_FAILS(oklc_bundle_load(device, bundle.bytes, bundle.length, NULL, &scale),
                 OKLC_BAD_ARGUMENT, "scale, set");
    ASSERT_OK(oklc_bundle_load(device, bundle.bytes, bundle.length, "scale", &scale));
    ASSERT_OK(oklc_bundle_load_file(device, write_bytes("kernels", bundle.bytes, bundle.length),
                                    "set", &set));
    memset(bundle.bytes, 0, bundle.length);
    Arguments scaled = launch_with(scale, words_of("n=2 a=1 x=1,2")),
              filled = launch_with(set, words_of("x=0,0"));
    ck_assert_str_eq(array_text(scale, &scaled, "x"), "x = 3 5");
    ck_assert_str_eq(array_text(set, &filled, "x"), "x = 8 8");
}
END_TEST

START_TEST(a_wrong_or_damaged_one_is_refused)
{
    oklc_device *device = open_device(devices.items[_i]);
    Text bundle = bundle_for(oklc_device_architecture(device)), foreign = bundle_for("sm_75");
    oklc_kernel *kernel;
    ASSERT_FAILS(oklc_bundle_load(device, foreign.bytes, foreign.length, "set", &kernel),
                 OKLC_BAD_BUNDLE, "sm_75");
    ASSERT_FAILS(oklc_bundle_load(device, bundle.bytes, bundle.length - 1, "set", &kernel),
                 OKLC_BAD_BUNDLE, "cut short");
    ASSERT_FAILS(oklc_bundle_load(device, scale_kernel, 40, "set", &kernel), OKLC_BAD_BUNDLE,
                 "not an oklc bundle");
    bundle.bytes[bundle.length / 2] ^= 1;
    ASSERT_FAILS(oklc_bundle_load(device, bundle.bytes, bundle.length, "set", &kernel),
                 OKLC_BAD_BUNDLE, "damaged");
    bundle.bytes[4] = 99;
    ASSERT_FAILS(oklc_bundle_load(device, bundle.bytes, bundle.length, "set", &kernel),
                 OKLC_BAD_BUNDLE, "version 99");
    ck_assert_ptr_null(kernel);
}
END_TEST

static bool count_blocks(void *blocks, const PlannedLaunch *launch)
{
    *(int64_t *)blocks += launch->grid[0];
    return true;
}

/* Made from tests/golden/host-code.okl. Every later oklc must read it, so it is never refreshed. */
START_TEST(version_1_is_read)
{
    Text stored = read_file("tests/golden/version-1.bundle");
    Module module;
    Value n = {.i = 1024}, x = {0};
    int64_t blocks = 0;
    const char *message = module_decode(&arena, stored.bytes, stored.length, &module);
    ck_assert_msg(!message, "%s", message);
    ck_assert_int_eq(plan_follow(module_find(&module, "halve"), (void *[]){&n, &x}, count_blocks,
                                 &blocks, &message),
                     PLAN_FINISHED);
    ck_assert_int_eq(blocks, 4 + 2 + 8);
}
END_TEST

START_TEST(one_failure_among_many_builds_leaves_no_kernel)
{
    oklc_source sources[] = {{.text = scale_kernel},
                             {.path = "second.okl", .text = "@kernel void"},
                             {.text = scale_kernel, .is_direct = true}};
    oklc_kernel *kernels[COUNT_OF(sources)];
    ASSERT_FAILS(oklc_build_many(open_device("sim"), sources, COUNT_OF(sources), kernels),
                 OKLC_BAD_SOURCE, "second.okl:1:");
    ck_assert(!kernels[0] && !kernels[1] && !kernels[2]);
}
END_TEST

void add_bundle_tests(TCase *tests)
{
    ADD_FOR_DEVICES(tests, loads_from_memory_and_from_a_file);
    ADD_FOR_DEVICES(tests, a_wrong_or_damaged_one_is_refused);
    tcase_add_test(tests, version_1_is_read);
    tcase_add_test(tests, one_failure_among_many_builds_leaves_no_kernel);
}
