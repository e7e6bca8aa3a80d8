/* suites.h: what the Check suites share. They run from the top of the checkout. */
#ifndef OKLC_TESTS_SUITES_SUITES_H
#define OKLC_TESTS_SUITES_SUITES_H
#include "cli/values.h"
#include "support/header.h"

#include <check.h>
#include <string.h>

// clang-format off
#define SUITES(X) \
    X(preprocess) \
    X(diagnostics) \
    X(axis) \
    X(golden) \
    X(cases) \
    X(simulator) \
    X(faults) \
    X(limits) \
    X(files) \
    X(npy) \
    X(command) \
    X(launch) \
    X(memory) \
    X(cache) \
    X(bundle) \
    X(threads)
// clang-format on
#define DECLARE_SUITE(name) void add_##name##_tests(TCase *tests);
SUITES(DECLARE_SUITE)

#define ADD_TABLE(tests, test, table) tcase_add_loop_test(tests, test, 0, COUNT_OF(table))
#define ADD_FOR_DEVICES(tests, test) tcase_add_loop_test(tests, test, 0, devices.count)
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        oklc_status status_ = (call);                                                              \
        ck_assert_msg(status_ == OKLC_OK, "%.2000s", oklc_last_error());                           \
    } while (0)
#define ASSERT_FAILS(call, status, words)                                                          \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        assert_contains(oklc_last_error(), words);                                                 \
    } while (0)
#define FORMAT(...) arena_printf(&arena, __VA_ARGS__)

/* Lives as long as the program. */
extern Arena arena;
/* From OKLC_TEST_DEVICES. */
extern StringList devices;
/* Empty at the start of each test. It holds that test's cache too. */
extern const char *folder;

void assert_contains(const char *text, const char *words);
StringList files_matching(const char *pattern);
/* In the test's folder. Gives the path. */
const char *write_bytes(const char *name, const void *bytes, size_t size);
const char *write_file(const char *name, const char *text);
Text read_file(const char *path);

/* It is closed when the test ends. */
oklc_device *open_device(const char *name);
oklc_kernel *build_text(oklc_device *device, const char *text);
/* Launches once with values as for `oklc run`. */
Arguments launch_with(oklc_kernel *kernel, StringList values);
/* The named array, as `oklc run` prints it. */
const char *array_text(oklc_kernel *kernel, const Arguments *arguments, const char *name);
const char *result_of(oklc_device *device, oklc_source source, const char *values,
                      const char *name);
StringList words_of(const char *text);

/* The CUDA, or NULL with the diagnostics in oklc_last_error. */
const char *translation_of(oklc_source source, const char **warnings);

/* x[i] = FACTOR * x[i] + a for i < n, where FACTOR is 2 unless defined. */
extern const char scale_kernel[];

#endif
