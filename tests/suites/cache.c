#include "suites/suites.h"

#include "cache.h"
#include "kernel.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static StringList entries(void)
{
    return files_matching(FORMAT("%s/cache/*.module", folder));
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status;
}

static const char *scaled(oklc_source source)
{
    source.text = scale_kernel;
    return result_of(open_device("sim"), source, "n=1 a=0 x=1,", "x");
}

START_TEST(an_entry_is_private_and_used_again)
{
    ck_assert_str_eq(scaled((oklc_source){0}), "x = 2");
    struct stat first = status_of(entries().items[0]);
    ck_assert_str_eq(scaled((oklc_source){0}), "x = 2");
    ck_assert_str_eq(scaled((oklc_source){.kernel = "scale"}), "x = 2");
    ck_assert_int_eq(entries().count, 1);
    ck_assert_uint_eq(status_of(entries().items[0]).st_ino, first.st_ino);
    ck_assert_uint_eq((first.st_mode | status_of(FORMAT("%s/cache", folder)).st_mode) & 077, 0);
}
END_TEST

START_TEST(every_input_is_in_the_key)
{
    const char *header[] = {write_file("factor.h", "#define FACTOR 3"), NULL};
    ck_assert_str_eq(scaled((oklc_source){.includes = header}), "x = 3");
    write_file("factor.h", "#define FACTOR 4");
    ck_assert_str_eq(scaled((oklc_source){.includes = header}), "x = 4");
    ck_assert_str_eq(scaled((oklc_source){.defines = (const char *[]){"FACTOR=5", NULL}}), "x = 5");
    ck_assert_str_eq(scaled((oklc_source){.defines = (const char *[]){"FACTOR=6", NULL}}), "x = 6");
    for (int i = 0; i < 4; ++i) {
        void *bundle;
        size_t size;
        ASSERT_OK(oklc_bundle_compile(i % 2 ? "sm_80" : "sm_90",
                                      &(oklc_source){.text = scale_kernel, .is_direct = i / 2},
                                      &bundle, &size));
        free(bundle);
    }
    ck_assert_int_eq(entries().count, 8);
}
END_TEST

START_TEST(a_damaged_entry_is_built_again)
{
    scaled((oklc_source){.defines = (const char *[]){"FACTOR=9", NULL}});
    Text other = read_file(entries().items[0]);
    ASSERT_OK(oklc_cache_clear(false));
    scaled((oklc_source){0});
    const char *name = entries().items[0] + strlen(folder);
    Text whole = read_file(entries().items[0]), altered = read_file(entries().items[0]);
    altered.bytes[altered.length / 2] ^= 1;
    const Text damaged[] = {
        {.bytes = ""}, {.bytes = whole.bytes, .length = whole.length / 2}, altered, other};
    write_bytes(name, damaged[_i].bytes, damaged[_i].length);
    ck_assert_str_eq(scaled((oklc_source){0}), "x = 2");
    Text mended = read_file(entries().items[0]);
    ck_assert(mended.length == whole.length &&
              memcmp(mended.bytes, whole.bytes, whole.length) == 0);
}
END_TEST

START_TEST(builds_go_on_where_nothing_can_be_written)
{
    struct rlimit tiny = {100, RLIM_INFINITY}, usual;
    void *bundle;
    size_t size;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    tiny.rlim_max = usual.rlim_max;
    setrlimit(RLIMIT_FSIZE, &tiny);
    oklc_status status =
        oklc_bundle_compile("sm_90", &(oklc_source){.text = scale_kernel}, &bundle, &size);
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_OK(status);
    free(bundle);
    ck_assert_int_eq(files_matching(FORMAT("%s/cache/*", folder)).count, 0);
    setenv("OKLC_CACHE_DIR", FORMAT("%s/cache", write_file("not a folder", "")), 1);
    ck_assert_str_eq(scaled((oklc_source){0}), "x = 2");
}
END_TEST

START_TEST(it_stays_within_its_limit_and_keeps_what_is_not_its_own)
{
    static const char contents[20000];
    oklc_cache_usage usage;
    setenv("OKLC_CACHE_MB", "1", 1);
    ck_assert(cache_write(&arena, CACHE_TUNING, (Hash){0}, "direct", 6));
    const char *foreign = write_file("cache/notes.module", "kept");
    for (int i = 0; i < 200; ++i)
        ck_assert(
            cache_write(&arena, CACHE_MODULE, hash_of(&i, sizeof i), contents, sizeof contents));
    ASSERT_OK(oklc_cache_measure(&usage));
    ck_assert(usage.bytes > usage.limit / 2 && usage.bytes <= usage.limit);
    ASSERT_OK(oklc_cache_clear(false) || oklc_cache_measure(&usage));
    ck_assert(usage.entries == 0 && usage.tunings == 1);
    ASSERT_OK(oklc_cache_clear(true) || oklc_cache_measure(&usage));
    ck_assert(usage.tunings == 0);
    ck_assert_str_eq(read_file(foreign).bytes, "kept");
    unsetenv("OKLC_CACHE_MB");
}
END_TEST

static bool builds_rightly(int factor)
{
    oklc_device *device;
    oklc_kernel *kernel;
    float x = 1;
    oklc_source source = {.text = scale_kernel,
                          .defines = (const char *[]){FORMAT("FACTOR=%d", factor), NULL},
                          .is_direct = true};
    return !oklc_device_open("sim", &device) && !oklc_build(device, &source, &kernel) &&
           !oklc_launch(kernel, 1, 0, &x) && x == (float)factor;
}

START_TEST(many_writers_survive_each_others_deaths)
{
    enum { PROCESSES = 64, KERNELS = 3 };
    pid_t children[PROCESSES];
    unsigned seed = 1;
    for (int i = 0; i < PROCESSES; ++i) {
        if ((children[i] = fork()))
            continue;
        for (int kernel = 0; kernel < KERNELS; ++kernel)
            if (!builds_rightly(2 + (i + kernel) % KERNELS))
                _exit(1);
        _exit(0);
    }
    for (int i = 0; i < PROCESSES; i += 3) {
        usleep((unsigned)rand_r(&seed) % 200000);
        kill(children[i], SIGKILL);
    }
    for (int i = 0; i < PROCESSES; ++i) {
        int ending;
        ck_assert_int_eq(waitpid(children[i], &ending, 0), children[i]);
        ck_assert(ending == 0 ||
                  (i % 3 == 0 && WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL));
    }
    ck_assert_int_eq(entries().count, KERNELS);
}
END_TEST

START_TEST(a_remembered_tuning_is_used_by_later_builds)
{
    oklc_device *device = open_device("sim");
    oklc_source source = {.text = scale_kernel};
    float x[3000] = {1};
    oklc_arg args[] = {oklc_signed(COUNT_OF(x)), oklc_signed(1), oklc_bytes(x, sizeof x)};
    oklc_tuning best;
    ASSERT_OK(oklc_tune(device, &source, args, COUNT_OF(args), NULL, NULL, &best));
    ck_assert_float_eq(x[0], 1);
    ck_assert_double_le(best.microseconds, best.default_microseconds);
    const ModuleKernel *plan = build_text(device, scale_kernel)->plan;
    bool is_used = strcmp(best.layout, "auto") == 0;
    EACH (entry, plan->entries)
        is_used |= strcmp(entry.layout, best.layout) == 0;
    ck_assert_msg(is_used, "%s", best.layout);
}
END_TEST

void add_cache_tests(TCase *tests)
{
    tcase_add_test(tests, an_entry_is_private_and_used_again);
    tcase_add_test(tests, every_input_is_in_the_key);
    tcase_add_loop_test(tests, a_damaged_entry_is_built_again, 0, 4);
    tcase_add_test(tests, builds_go_on_where_nothing_can_be_written);
    tcase_add_test(tests, it_stays_within_its_limit_and_keeps_what_is_not_its_own);
    tcase_add_test(tests, many_writers_survive_each_others_deaths);
    tcase_add_test(tests, a_remembered_tuning_is_used_by_later_builds);
}
