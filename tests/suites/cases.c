/* cases.c: the kernels of tests/cases, which carry their own right answers.
 *
 *   // want: out = 0 2 4    every element of that array afterwards
 *   // reject: 7            the line of the error that translating it must give */
#include "suites/suites.h"

#include "kernel.h"

#include <math.h>
#include <stdlib.h>

static StringList running, rejected;

/* Whole numbers must be equal; others are compared to single precision. */
static void assert_same_values(const KernelFile *file, const char *where, const char *wanted,
                               const char *found)
{
    StringList want = words_of(wanted), got = words_of(found);
    bool is_same = want.count == got.count;
    for (int i = 0; i < want.count && is_same; ++i) {
        double a = strtod(want.items[i], NULL), b = strtod(got.items[i], NULL);
        bool is_real = strpbrk(want.items[i], ".e") || strpbrk(got.items[i], ".e");
        is_same = strcmp(want.items[i], got.items[i]) == 0 ||
                  (i > 1 && is_real && fabs(a - b) <= 1e-6 * fabs(a));
    }
    ck_assert_msg(is_same, "%s on %s:\nwanted %.500s\nfound  %.500s", file->name, where, wanted,
                  found);
}

static void run_case(const KernelFile *file, const char *device, bool is_direct)
{
    oklc_source source = file->source;
    oklc_kernel *kernel;
    source.is_direct = is_direct;
    ASSERT_OK(oklc_build(open_device(device), &source, &kernel));
    Arguments arguments = launch_with(kernel, header_words(&arena, file, "args"));
    StringList wants = header_lines(&arena, file, "want");
    ck_assert_msg(wants.count, "%s has neither a want nor a reject line", file->name);
    EACH (want, wants)
        assert_same_values(file, FORMAT("%s -O%d", device, is_direct ? 0 : 2), want,
                           array_text(kernel, &arguments, words_of(want).items[0]));
}

START_TEST(gives_the_wanted_values)
{
    KernelFile file = kernel_file_read(&arena, running.items[_i]);
    EACH (device, devices) {
        for (int is_direct = strcmp(device, "cpu") == 0; is_direct < 2; ++is_direct) {
            run_case(&file, device, is_direct);
            if (strcmp(device, "sim") == 0)
                run_case(&file, "sim:reverse", is_direct);
        }
    }
}
END_TEST

START_TEST(has_no_fault_and_compiles_for_a_gpu)
{
    KernelFile file = kernel_file_read(&arena, running.items[_i]);
    oklc_kernel *kernel;
    Arguments arguments;
    void *bundle;
    size_t size;
    ASSERT_OK(oklc_bundle_compile("sm_90", &file.source, &bundle, &size));
    free(bundle);
    file.source.is_direct = true;
    ASSERT_OK(kernel_build(open_device("sim"), &file.source, (BuildOptions){.is_watched = true},
                           &kernel));
    ASSERT_OK(arguments_make(&arena, kernel, header_words(&arena, &file, "args"), &arguments));
    ASSERT_OK(check_kernel(kernel, arguments.sized, arguments.count));
}
END_TEST

START_TEST(is_rejected_at_its_line)
{
    KernelFile file = kernel_file_read(&arena, rejected.items[_i]);
    ck_assert_msg(!translation_of(file.source, NULL), "%s was accepted", file.name);
    assert_contains(oklc_last_error(),
                    FORMAT("%s.okl:%d:", file.name, (int)header_number(&arena, &file, "reject")));
}
END_TEST

void add_cases_tests(TCase *tests)
{
    StringList paths = files_matching("tests/cases/*/*.okl");
    EACH (path, paths) {
        KernelFile file = kernel_file_read(&arena, path);
        StringList *list = header_number(&arena, &file, "reject") > 0 ? &rejected : &running;
        PUSH(&arena, *list, path);
    }
    tcase_add_loop_test(tests, gives_the_wanted_values, 0, running.count);
    tcase_add_loop_test(tests, is_rejected_at_its_line, 0, rejected.count);
    if (is_one_of("sim", devices.items[devices.count - 1]))
        tcase_add_loop_test(tests, has_no_fault_and_compiles_for_a_gpu, 0, running.count);
}
