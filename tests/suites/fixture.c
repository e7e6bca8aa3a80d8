/* fixture.c: the helpers of suites.h, and the program that runs the suites. */
#include "suites/suites.h"

#include "kernel.h"
#include "support/file.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

Arena arena;
StringList devices;
const char *folder;
static LIST(oklc_device *) opened;

const char scale_kernel[] = "#ifndef FACTOR\n#define FACTOR 2\n#endif\n"
                            "@kernel void scale(int n, float a, float *x) {\n"
                            "  for (int i = 0; i < n; ++i; @tile(64, @outer, @inner))\n"
                            "    x[i] = FACTOR * x[i] + a;\n"
                            "}\n";

void assert_contains(const char *text, const char *words)
{
    ck_assert_msg(text && strstr(text, words), "wanted '%s' in: %.1500s", words,
                  text ? text : oklc_last_error());
}

StringList words_of(const char *text)
{
    StringList words = {0};
    split_words(&arena, text, &words);
    return words;
}

StringList files_matching(const char *pattern)
{
    StringList paths = {0};
    glob_t found;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; ++i)
        PUSH(&arena, paths, FORMAT("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = FORMAT("%s/%s", folder, name);
    ck_assert(file_replace(path, bytes, size, 0600));
    return path;
}

const char *write_file(const char *name, const char *text)
{
    return write_bytes(name, text, strlen(text));
}

Text read_file(const char *path)
{
    Text contents = {.arena = &arena};
    text_add(&contents, "");
    ck_assert_msg(file_read(path, INT32_MAX, &contents), "cannot read %s", path);
    return contents;
}

oklc_device *open_device(const char *name)
{
    oklc_device *device;
    ASSERT_OK(oklc_device_open(name, &device));
    PUSH(&arena, opened, device);
    return device;
}

oklc_kernel *build_text(oklc_device *device, const char *text)
{
    oklc_kernel *kernel;
    ASSERT_OK(oklc_build(device, &(oklc_source){.text = text}, &kernel));
    return kernel;
}

Arguments launch_with(oklc_kernel *kernel, StringList values)
{
    Arguments arguments;
    ASSERT_OK(arguments_make(&arena, kernel, values, &arguments));
    ASSERT_OK(oklc_launch_args(kernel, NULL, arguments.args, arguments.count));
    ASSERT_OK(oklc_device_wait(kernel->device));
    return arguments;
}

const char *array_text(oklc_kernel *kernel, const Arguments *arguments, const char *name)
{
    Argument *array;
    Text text = {.arena = &arena};
    ASSERT_OK(arguments_find_array(arguments, name, &array));
    ASSERT_OK(argument_print(kernel->device, array, &text));
    return text.bytes;
}

const char *result_of(oklc_device *device, oklc_source source, const char *values, const char *name)
{
    oklc_kernel *kernel;
    ASSERT_OK(oklc_build(device, &source, &kernel));
    Arguments arguments = launch_with(kernel, words_of(values));
    return array_text(kernel, &arguments, name);
}

static oklc_status translate(OpenSource *open, void *context)
{
    const char **results = context;
    open->options.is_translation = true;
    Compiled compiled = compile(open->unit, open->tokens, &open->options);
    const char *text =
        print_source(open->unit, compiled.kernels, (PrintOptions){.adds_launchers = true});
    if (open->unit->errors)
        arena_abandon(open->unit->arena);
    results[0] = FORMAT("%s", text);
    results[1] = FORMAT("%s", text_string(&open->unit->diagnostics));
    return OKLC_OK;
}

const char *translation_of(oklc_source source, const char **warnings)
{
    const char *results[2] = {NULL, ""};
    with_source(&source, translate, results);
    if (warnings)
        *warnings = results[1];
    return results[0];
}

/* The space in the name is on purpose. */
static void make_folder(void)
{
    folder = mkdtemp((char *)FORMAT("%s/oklc test XXXXXX", P_tmpdir));
    ck_assert_ptr_nonnull(folder);
    setenv("OKLC_CACHE_DIR", FORMAT("%s/cache", folder), 1);
}

static int remove_file(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                       UNUSED struct FTW *place)
{
    return remove(path);
}

static void clean_up(void)
{
    while (opened.count)
        oklc_device_close(opened.items[--opened.count]);
    nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

#define SUITE_ROW(name) {#name, add_##name##_tests},
static const struct {
    const char *name;
    void (*add_tests)(TCase *tests);
} suites[] = {SUITES(SUITE_ROW)};

/* Runs the suites that are named, or all. */
int main(int argc, char **argv)
{
    enum { SECONDS_UNTIL_HUNG = 600 };
    const char *named = getenv("OKLC_TEST_DEVICES");
    devices = words_of(named ? named : "cpu sim");
    /* Starting a GPU for each test would take longer than the tests. */
    oklc_device *kept_open = NULL;
    if (named && strstr(named, "cuda")) {
        setenv("CK_FORK", "no", 1);
        oklc_device_open("cuda", &kept_open);
    }
    Suite *suite = suite_create(argc == 2 ? argv[1] : "oklc");
    for (int i = 0; i < COUNT_OF(suites); ++i) {
        bool is_wanted = argc == 1;
        for (int word = 1; word < argc; ++word)
            is_wanted |= strcmp(argv[word], suites[i].name) == 0;
        if (!is_wanted)
            continue;
        TCase *tests = tcase_create(suites[i].name);
        tcase_add_checked_fixture(tests, make_folder, clean_up);
        tcase_set_timeout(tests, SECONDS_UNTIL_HUNG);
        suites[i].add_tests(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool has_passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    oklc_device_close(kept_open);
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
