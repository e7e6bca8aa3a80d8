/* limits.c: input past a limit is refused, and input near one is taken. */
#include "suites/suites.h"

#include <pthread.h>
#include <stdlib.h>

static const char *repeated(const char *piece, int count)
{
    Text text = {.arena = &arena};
    for (int i = 0; i < count; ++i)
        text_printf(&text, piece, i + 1, i, i);
    return text_string(&text);
}

static const char *in_kernel(const char *before, const char *body)
{
    return FORMAT("%s@kernel void k(int *x) { for (int i = 0; i < 4; ++i; @tile(4, @outer, "
                  "@inner)) {\n%s\n}}",
                  before, body);
}

static const struct {
    const char *open, *core, *close;
} nestings[] = {
    {"(", "x[i]", ")"},    {"{", "x[i] = 1;", "}"}, {"if (i) ", "x[i] = 1;", ""},
    {"-(", "i", ")"},      {"i + ", "i", ""},       {"x[", "i", "]"},
    {"i ? 1 : ", "i", ""}, {"F(", "i", ")"},        {"if (i) ; else ", "", ""},
};

static const char *nested(int which, int depth)
{
    return in_kernel("#define F(a) a\n",
                     FORMAT("%s%s%s;", repeated(nestings[which].open, depth), nestings[which].core,
                            repeated(nestings[which].close, depth)));
}

static void assert_refused(const char *text, const char *words)
{
    ck_assert(!translation_of((oklc_source){.path = "big.okl", .text = text}, NULL));
    assert_contains(oklc_last_error(), words);
    assert_contains(oklc_last_error(), ": error: ");
}

START_TEST(deep_nesting_is_refused)
{
    assert_refused(nested(_i, 100000), "big.okl:3:");
    ck_assert_msg(translation_of((oklc_source){.text = nested(_i, 200)}, NULL), "%.300s",
                  oklc_last_error());
}
END_TEST

START_TEST(bombs_are_refused)
{
    assert_refused(
        in_kernel(FORMAT("#define M0 i +\n%s", repeated("#define M%d M%d M%d\n", 60)), "M60 1;"),
        "limit");
    assert_refused(
        in_kernel(FORMAT("#define M0\n%s", repeated("#define M%d M%d M%d\n", 60)), "M60;"),
        "limit");
    assert_refused(
        in_kernel("#define D(a) a a\n", FORMAT("%s;%s", repeated("D(", 60), repeated(")", 60))),
        "limit");
    assert_refused(in_kernel("#define P(a) a##a\n#define D(a) P(a)\n",
                             FORMAT("%sx%s;", repeated("D(", 60), repeated(")", 60))),
                   "limit");
    assert_refused(FORMAT("void f0(int *x) { for (int i = 0; i < 4; ++i; @inner) x[i] += 1; }\n%s"
                          "@kernel void k(int *x) { for (int b = 0; b < 1; ++b; @outer) f60(x); }",
                          repeated("void f%d(int *x) { f%d(x); f%d(x); }\n", 60)),
                   "limit");
    assert_refused(FORMAT("#include \"%s\"",
                          write_file("cycle.h", "#include \"cycle.h\"\n#include \"cycle.h\"\n")),
                   "include itself");
}
END_TEST

static const char *result_of_outer_body(const char *device, const char *body, const char *values)
{
    const char *text = FORMAT(
        "@kernel void k(int *x, int *sum) { for (int b = 0; b < 1; ++b; @outer) {\n%s\n}}", body);
    return result_of(open_device(device), (oklc_source){.text = text}, values, "sum");
}

START_TEST(each_iteration_has_its_own_copy_of_many_locals)
{
    const char *body =
        FORMAT("int v0; %s for (int i = 0; i < 2; ++i; @inner) { v0 = x[i]; %s sum[i] = v1000; }",
               repeated("int v%d;", 1000), repeated("v%d = v%d + 1;", 1000));
    ck_assert_str_eq(result_of_outer_body(devices.items[_i], body, "x=5,7 sum=zeros:2"),
                     "sum = 1005 1007");
}
END_TEST

START_TEST(barriers_stand_where_accesses_are_too_many_to_compare)
{
    const char *body =
        FORMAT("%s for (int i = 0; i < 2; ++i; @inner) sum[i] = x[3 - i] + x[1001 - i];",
               repeated("for (int i = 0; i < 2; ++i; @inner) x[2 * %d + i] = %d + i;", 500));
    ck_assert_str_eq(result_of_outer_body(devices.items[_i], body, "x=zeros:1002 sum=zeros:2"),
                     "sum = 501 499");
}
END_TEST

START_TEST(sharing_spreads_along_a_chain_of_locals)
{
    const char *body = FORMAT(
        "int v0 = 0; %s v0 = x[0]++; %s for (int i = 0; i < 2; ++i; @inner) sum[i] = v199 + v200;",
        repeated("int v%d = 0;", 200), repeated("v%d = v%d++;", 200));
    ck_assert_str_eq(result_of_outer_body(devices.items[_i], body, "x=5, sum=zeros:2"),
                     "sum = 11 11");
    assert_refused(FORMAT("@kernel void k(int *x) { for (int b = 0; b < 1; ++b; @outer) {\n"
                          "int v0 = 0; %s %s v200 = x[0]++;\n"
                          "for (int i = 0; i < 2; ++i; @inner) x[i] = v0; }}",
                          repeated("int v%d = 0;", 200), repeated("v%d = v%d++;", 200)),
                   "limit of 64");
}
END_TEST

START_TEST(a_macro_may_have_many_parameters)
{
    const char *text = in_kernel(FORMAT("#define M(%s...) a1 + a3000\n", repeated("a%d,", 3000)),
                                 FORMAT("x[i] = M(%s);", repeated("%d,", 3000)));
    ck_assert_str_eq(result_of(open_device("cpu"), (oklc_source){.text = text}, "x=zeros:4", "x"),
                     "x = 3001 3001 3001 3001");
}
END_TEST

START_TEST(a_split_nest_declares_only_what_it_needs)
{
    const char *text = translation_of(
        (oklc_source){
            .text = FORMAT(
                "@kernel void k(int *x) { for (int c = 0; c < 2; ++c; @outer) { const int first = "
                "2 * c; %s }}",
                repeated("const int d%1$d = first + %1$d; for (int b = 0; b < 2; ++b; @outer)"
                         "for (int i = 0; i < 2; ++i; @inner) x[d%1$d + b] = i;",
                         3))},
        NULL);
    const char *last = strstr(text, "_occa_k_2");
    assert_contains(last, "const int first = 2 * c;");
    assert_contains(last, "const int d3 = first + 3;");
    ck_assert_ptr_null(strstr(last, "d2"));
}
END_TEST

static void *build_on_this_thread(void *text)
{
    void *bundle = NULL;
    size_t size;
    oklc_bundle_compile("sm_90", &(oklc_source){.text = text}, &bundle, &size);
    return bundle;
}

START_TEST(a_small_stack_is_enough)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *bundle;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    ck_assert_int_eq(
        pthread_create(&thread, &attributes, build_on_this_thread, (void *)nested(4, 2000)), 0);
    pthread_join(thread, &bundle);
    ck_assert_ptr_nonnull(bundle);
    free(bundle);
}
END_TEST

void add_limits_tests(TCase *tests)
{
    ADD_TABLE(tests, deep_nesting_is_refused, nestings);
    tcase_add_test(tests, bombs_are_refused);
    tcase_add_test(tests, a_macro_may_have_many_parameters);
    tcase_add_test(tests, a_split_nest_declares_only_what_it_needs);
    ADD_FOR_DEVICES(tests, sharing_spreads_along_a_chain_of_locals);
    ADD_FOR_DEVICES(tests, each_iteration_has_its_own_copy_of_many_locals);
    ADD_FOR_DEVICES(tests, barriers_stand_where_accesses_are_too_many_to_compare);
    tcase_add_test(tests, a_small_stack_is_enough);
}
