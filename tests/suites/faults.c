/* faults.c: planted faults that oklc_check must find. The faulty line starts with a bang. */
#include "suites/suites.h"

#define I "for (int i = 0; i < 8; ++i; @inner)"
#define J "for (int j = 0; j < 2; ++j; @inner)"
#define OWN "x[8 * b + i]"

static const struct {
    const char *body, *words;
} faults[] = {
    {I "\n!x[0] = i;", "element 0 of 'x' is written in the iteration b = 0, i = 1"},
    {I "\n!x[i] = b;", "it is also written here, in the iteration b = 0, i = 0"},
    {I "\n!x[b] += 1;", "element 0 of 'x' is updated"},
    {I "\n!" OWN " = x[8 * b + (i + 1) % 8];", "it is also read here"},
    {I " { " OWN " = i;\n!y[8 * b + i] = x[8 * b + i / 2]; }", "element 0 of 'x' is read"},
    {I "\n!x[index[i] + 8 * b] = i;", "two iterations conflict"},
    {I " { @atomic x[0] += 1;\n!y[8 * b + i] = x[0]; }", "two iterations conflict"},
    {"!x[0] = b;\n" I " y[8 * b + i] = 0;", "in the iteration b = 1"},
    {"@shared int s[8];" I "\n!s[i / 2] = i;", "element 0 of 's'"},
    {"@shared int s[8];" I " s[i] = i;" I "\n!s[i] += s[7 - i];", "of 's'"},
    {J I "\n!" OWN " = j;", "j = 1, i = 0"},
    {I " add_to(x, i);", "element 0 of 'x'"},
    {I "\n!x[8 * b + i + 17] = 0;", "'x' has 32 elements, and element 32 is written"},
    {I "\n!" OWN " = index[i - 1];", "element -1 is read"},
    {I " { const int *p = index + 4;\n!" OWN " = p[i]; }", "'index' has 8 elements"},
    {I "\n!" OWN " = y[1000000000L * i];", "element 1000000000 is read"},
    {I "\n!" OWN " = nothing[i];", "'nothing' leads outside every array"},
    {"@shared int s[8];" I "\n!s[i + 1] = i;", "the subscript is 8"},
    {"@shared int s[4][4];" I "\n!s[0][i] = i;", "has 4 elements along this dimension"},
    {"@exclusive int e[2];" I "\n!e[i % 3] = i;", "the subscript is 2"},
    {"@shared int s[8];" I " if (i < 7) s[i] = i;" I "\n!" OWN " = s[7 - i];",
     "element 7 of 's' was never written"},
    {"@shared int s[8];" I " if (b == 0) s[i] = i;" I "\n!" OWN " = s[i];",
     "never written, and is read in the iteration b = 1"},
    {"@exclusive int e;" I " if (i) e = i;" I "\n!" OWN " = e;", "'e' was never written"},
    {"@exclusive int e[2];" I " e[0] = i;" I "\n!e[1] += e[0];",
     "element 1 of 'e' was never written"},
    {I " {\n!@multiple_of(2) const int at = index[i]; " OWN " = at; }",
     "@multiple_of(2) is false: 'at' is 1"},
    {I " {\n!@max_contiguous(4) const int at = index[i]; " OWN " = at; }",
     "@max_contiguous(4) is false: after 2, 'at' is 2"},
    {I " {\n!@max_constancy(2) const int at = index[i]; " OWN " = at; }",
     "@max_constancy(2) is false"},
    {"@shared int s[8];" I " { s[i] = i; if (i < 4) {\n!@barrier;\n} " OWN " = s[7 - i]; }",
     "only some threads reach this barrier"},
    {"@shared int s[8];" I " { s[i] = i; for (int t = 0; t < i; ++t) {\n!__syncthreads();\n} " OWN
     " = s[0]; }",
     "only some threads reach this barrier"},
};

static const char *const harmless[] = {
    I " x[0] = 1;",
    I " { @atomic x[i % 2] += i; }",
    I " " OWN " = i;" I " y[8 * b + i] = x[8 * b + 7 - i];",
    "@shared int s[8];" I " { s[i] = i; @barrier; " OWN " = s[7 - i]; }",
    "int t[2] = {1, 2};" I " { int own[2] = {i, i}; const int *p = i % 2 ? own : t; " OWN
    " = p[1]; }",
};

static oklc_status check(const char *body, int *line)
{
    int x[32] = {0}, y[32] = {0}, index[8] = {0, 1, 2, 2, 4, 5, 6, 7};
    char *text =
        (char *)FORMAT("void add_to(int *to, int amount) { *to += amount; }\n"
                       "@kernel void k(int *x, int *y, const int *index, const int *nothing) {\n"
                       "for (int b = 0; b < 2; ++b; @outer) {\n%s\n}}",
                       body);
    char *bang = strstr(text, "\n!");
    *line = 1;
    for (const char *at = text; bang && at <= bang; ++at)
        *line += *at == '\n';
    if (bang)
        bang[1] = ' ';
    oklc_arg args[] = {oklc_bytes(x, sizeof x), oklc_bytes(y, sizeof y),
                       oklc_bytes(index, sizeof index), oklc_pointer(NULL)};
    return oklc_check(&(oklc_source){.path = "planted.okl", .text = text}, args, COUNT_OF(args));
}

START_TEST(is_found_at_its_line)
{
    int line;
    ASSERT_FAILS(check(faults[_i].body, &line), OKLC_FAILED, faults[_i].words);
    assert_contains(oklc_last_error(), FORMAT("planted.okl:%d:", line));
}
END_TEST

START_TEST(right_code_passes)
{
    int line;
    ASSERT_OK(check(harmless[_i], &line));
}
END_TEST

void add_faults_tests(TCase *tests)
{
    ADD_TABLE(tests, is_found_at_its_line, faults);
    ADD_TABLE(tests, right_code_passes, harmless);
}
