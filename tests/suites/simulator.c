/* simulator.c: `sim` must show the faults that a GPU would. */
#include "suites/suites.h"

START_TEST(a_missing_barrier_shows_in_both_orders)
{
    oklc_source source = {.text = "@kernel void k(int *x) {"
                                  "  for (int b = 0; b < 1; ++b; @outer) {"
                                  "    @shared int s[4];"
                                  "    for (int i = 0; i < 4; ++i; @inner) s[i] = x[i];"
                                  "    for (int i = 0; i < 4; ++i; @inner) x[i] = s[3 - i];"
                                  "}}"};
    oklc_device *device = open_device(_i ? "sim:reverse" : "sim");
    ck_assert_str_eq(result_of(device, source, "x=1,2,3,4", "x"), "x = 4 3 2 1");
    source.omits_barriers = true;
    ck_assert_str_eq(result_of(device, source, "x=1,2,3,4", "x"),
                     _i ? "x = 4 3 0 0" : "x = 0 0 2 1");
}
END_TEST

START_TEST(a_misaligned_vector_access_fails)
{
    oklc_source source = {.text = "@kernel void k(const int *start, const float *in, float *out) {"
                                  "  for (int i = 0; i < 8; ++i; @tile(8, @outer, @inner)) {"
                                  "    @multiple_of(4) const int first = start[0];"
                                  "    out[i] = in[first + i];"
                                  "}}",
                          .layout = "fused,threads=2,run=4"};
    oklc_device *device = open_device("sim");
    oklc_kernel *kernel;
    Arguments arguments;
    ASSERT_OK(oklc_build(device, &source, &kernel));
    ASSERT_OK(
        arguments_make(&arena, kernel, words_of("start=1, in=iota:12 out=zeros:8"), &arguments));
    ASSERT_FAILS(oklc_launch_args(kernel, NULL, arguments.args, arguments.count), OKLC_FAILED,
                 "misaligned");
    ck_assert_str_eq(result_of(device, source, "start=4, in=iota:12 out=zeros:8", "out"),
                     "out = 4 5 6 7 8 9 10 11");
}
END_TEST

START_TEST(a_failed_assertion_fails_the_launch)
{
    oklc_kernel *kernel = build_text(open_device(_i ? "cpu" : "sim"),
                                     "@kernel void k(int n) { for (int i = 0; i < n; ++i; @tile(4, "
                                     "@outer, @inner)) assert(i != 5); }");
    ASSERT_FAILS(oklc_launch(kernel, 8), OKLC_FAILED, "k: the kernel stopped");
    ASSERT_OK(oklc_launch(kernel, 5));
}
END_TEST

void add_simulator_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_missing_barrier_shows_in_both_orders, 0, 2);
    tcase_add_test(tests, a_misaligned_vector_access_fails);
    tcase_add_loop_test(tests, a_failed_assertion_fails_the_launch, 0, 2);
}
