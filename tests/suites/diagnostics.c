#include "suites/suites.h"

#define KERNEL(body) "@kernel void k(int n, int *x, float *y) {\n" body "\n}"
#define OUTER(body) KERNEL("for (int b = 0; b < n; ++b; @outer) {\n" body "\n}")
#define INNER(body) OUTER("for (int i = 0; i < 8; ++i; @inner) {\n" body "\n}")

static const struct {
    const char *source;
    int line;
    const char *words;
} errors[] = {
    {INNER("x[i] = 1"), 4, "expected ';'"},
    {INNER("int count = 1; x[i] = cuont;"), 4, "did you mean 'count'"},
    {OUTER("for (int i = 0; i < 8; ++i; @iner) x[i] = 0;"), 3, "did you mean '@inner'"},
    {"#define AT(i) z[i]\n" INNER("AT(i) = 1;"), 5, "expanded from macro 'AT'"},
    {KERNEL("for (int i = 0; i < 8; ++i; @inner) x[i] = 0;"), 2, "needs an @outer"},
    {KERNEL("x[0] = 1;\nfor (int i = 0; i < 8; ++i; @tile(4, @outer, @inner)) x[i] = 0;"), 2,
     "host"},
    {OUTER("for (int j = 0; j < 2; ++j; @inner(0))\nfor (int i = 0; i < 2; ++i; @inner(0)) x[i] = "
           "0;"),
     4, "@inner(0) already"},
    {INNER("for (int j = 0; j < 2; ++j; @inner) for (int l = 0; l < 2; ++l; @inner) for (int m = "
           "0; m < 2; ++m; @inner) x[i] = 0;"),
     4, "three"},
    {INNER("if (i == 3) break;"), 4, "break"},
    {INNER("i += 2;"), 4, "counter"},
    {OUTER("int sum = 0;\nfor (int i = 0; i < 8; ++i; @inner) sum += x[i];\nx[b] = sum;"), 4,
     "@reduce"},
    {OUTER("@shared int s[n];\nfor (int i = 0; i < 8; ++i; @inner) s[i] = 0;"), 3, "constant"},
    {OUTER("@shared double s[40000];\nfor (int i = 0; i < 8; ++i; @inner) x[i] = s[i] = 0;"), 3,
     "shared"},
    {OUTER("int s = 0;\nfor (int i = 0; i < 8; ++i; @inner @reduce(+: s))\ns *= x[i];\nx[b] = s;"),
     5, "@reduce"},
    {OUTER("int s = 0;\nfor (int i = 0; i < 8; ++i; @inner @reduce(+: s)) {\ns += 1; x[i] = s; }"),
     5, "@reduce"},
    {OUTER("for (int i = 0; i < 8; ++i; @inner @reduce(+: x[i])) x[i] += 1;"), 3, "one place"},
    {OUTER("@shared float t[8];\nokl_load_tile(t, y, 32, 1, 8, 0);\nfor (int i = 0; i < 8; ++i; "
           "@inner) x[i] = t[i];"),
     4, "@shared"},
    {INNER("@multiple_of(3) const int j = x[i]; y[j] = 0;"), 4, "power"},
    {"template <class T> T f(T a) { return a; }", 1, "template"},
    {"class A {};", 1, "class"},
    {"#include \"absent.h\"", 1, "cannot find 'absent.h'"},
    {"\n#if 1\nint a;", 2, "#endif"},
    {"\n/* open", 2, "comment"},
    {"#error not ready", 1, "not ready"},
};

START_TEST(is_located_and_says_why)
{
    oklc_source source = {
        .path = "bad.okl", .text = errors[_i].source, .warnings_are_errors = true};
    ck_assert_msg(!translation_of(source, NULL), "accepted: %s", source.text);
    ck_assert_msg(starts_with(oklc_last_error(), FORMAT("bad.okl:%d:", errors[_i].line)), "%s",
                  oklc_last_error());
    assert_contains(oklc_last_error(), errors[_i].words);
}
END_TEST

START_TEST(several_come_in_one_run)
{
    ck_assert(!translation_of(
        (oklc_source){.path = "bad.okl", .text = INNER("x[i] = ;\ny[i] = );")}, NULL));
    assert_contains(oklc_last_error(), "bad.okl:4:8: error: ");
    assert_contains(oklc_last_error(), "    5 | y[i] = );\n      |        ^");
}
END_TEST

START_TEST(an_undeclared_name_translates_but_does_not_build)
{
    const char *warnings;
    oklc_kernel *kernel;
    oklc_source source = {.text = INNER("x[i] = LATER;")};
    assert_contains(translation_of(source, &warnings), "= (LATER);");
    assert_contains(warnings, "warning: ");
    ASSERT_FAILS(oklc_build(open_device("sim"), &source, &kernel), OKLC_BAD_SOURCE, "'LATER'");
}
END_TEST

START_TEST(a_size_with_an_undeclared_name_needs_no_other)
{
    oklc_source source = {.text =
                              "@kernel void k(int *x) { const int rows = 3;\n"
                              "for (int b = 0; b < 2; ++b; @outer) { @shared int s[rows * LATER];\n"
                              "for (int i = 0; i < 2; ++i; @inner) s[i] = x[i]; }}"};
    assert_contains(translation_of(source, NULL), "s[3 * (LATER)];");
}
END_TEST

START_TEST(later_compilers_point_at_okl_lines)
{
    oklc_source source = {.path = "a \"b\" */$.okl", .text = INNER("x[i] = no_such_function(i);")};
    oklc_kernel *kernel;
    void *bundle;
    size_t size;
    ASSERT_FAILS(oklc_bundle_compile("sm_90", &source, &bundle, &size), OKLC_BAD_SOURCE,
                 "a \"b\" */$.okl:4: error");
    ASSERT_FAILS(oklc_build(open_device("cpu"), &source, &kernel), OKLC_BAD_SOURCE,
                 "a \"b\" */$.okl:4:");
}
END_TEST

void add_diagnostics_tests(TCase *tests)
{
    ADD_TABLE(tests, is_located_and_says_why, errors);
    tcase_add_test(tests, several_come_in_one_run);
    tcase_add_test(tests, an_undeclared_name_translates_but_does_not_build);
    tcase_add_test(tests, a_size_with_an_undeclared_name_needs_no_other);
    tcase_add_test(tests, later_compilers_point_at_okl_lines);
}
