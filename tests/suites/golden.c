/* golden.c: translations that must not change unnoticed. `make golden` refreshes them. */
#include "suites/suites.h"

#include "devices/backend.h"

static StringList sources;

static void assert_compiles(const char *cuda, const char *architecture, Module *module)
{
    *module = (Module){.architecture = architecture};
    ASSERT_OK(nvrtc_toolchain.build(unit_new(&arena), (StringList){&cuda, 1, 1}, module));
}

START_TEST(matches_and_compiles)
{
    const char *path = sources.items[_i / 2];
    const char *golden =
        FORMAT("%.*s.O%d.cu", (int)(strlen(path) - strlen(".okl")), path, _i % 2 * 2);
    const char *cuda = translation_of((oklc_source){.path = path, .is_direct = _i % 2 == 0}, NULL);
    Module module;
    ck_assert_msg(cuda, "%s", oklc_last_error());
    ck_assert_msg(strcmp(cuda, read_file(golden).bytes) == 0,
                  "%s has changed; see `make golden` and its diff", golden);
    assert_compiles(FORMAT("#define X 64\n#define Y 64\n%s", cuda), "sm_90", &module);
}
END_TEST

/* An architecture that NVRTC does not know yet gives PTX. */
static int wide_loads_in(const char *okl)
{
    Module module;
    int count = 0;
    assert_compiles(translation_of((oklc_source){.text = okl}, NULL), "sm_9990", &module);
    for (const char *at = module.images.items[0].bytes; (at = strstr(at, "ld.global")); ++at)
        count += starts_with(at + strlen("ld.global"), ".v4") ||
                 starts_with(at + strlen("ld.global"), ".v2.b64");
    return count;
}

START_TEST(hints_widen_indexed_loads)
{
    static const char kernel[] = "@kernel void k(const char *index, const float *in, float *out) {"
                                 "  for (int i = 0; i < 1 << 24; ++i; @tile(256, @outer, @inner)) {"
                                 "    %s const int j = index[i];"
                                 "    out[i] = in[j];"
                                 "}}";
    ck_assert_int_eq(wide_loads_in(FORMAT(kernel, "")), 0);
    ck_assert_int_gt(wide_loads_in(FORMAT(kernel, "@max_contiguous(4) @multiple_of(4)")), 0);
}
END_TEST

void add_golden_tests(TCase *tests)
{
    sources = files_matching("tests/golden/*.okl");
    tcase_add_loop_test(tests, matches_and_compiles, 0, 2 * sources.count);
    tcase_add_test(tests, hints_widen_indexed_loads);
}
