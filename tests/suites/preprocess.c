#include "suites/suites.h"

#include "build.h"

static const struct {
    const char *input, *tokens;
} expansions[] = {
    {"#define A A + 1\nA", "A + 1"},
    {"#define f(x) x f\nf(1)(2)", "1 f ( 2 )"},
    {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
    {"#define S(x) #x\nS( a  \"b\\n\" )", "\"a \\\"b\\\\n\\\"\""},
    {"#define J(a, b) a ## b\nJ(x, 1) J(, y) J(<, <=) J(,)", "x1 y <<="},
    {"#define N 4\n#define J(a, b) a ## b\n#define E(a, b) J(a, b)\nJ(v, N) E(v, N)", "vN v4"},
    {"#define V(f, ...) f(0, ## __VA_ARGS__)\nV(g) V(g, 1, (2, 3))",
     "g ( 0 ) g ( 0 , 1 , ( 2 , 3 ) )"},
    {"#define f(x) [x]\nf\n(\n1\n) f", "[ 1 ] f"},
    {"#if 0\n#if ?\n#else\na\n#endif\n#elif 2 > 1\nb\n#else\nc\n#endif", "b"},
    {"#if -1 < 0u\na\n#elif defined X || !defined(Y) && 'a' == 97\nb\n#endif", "b"},
    {"#if 1 || 1 / 0\na\n#endif", "a"},
    {"#define A 1\n#undef A\n#ifndef A\nA\n#endif", "A"},
    {"a\\\nb /* \n */ __LINE__ // c \\\n d\ne", "ab 4 e"},
    {"#line 40\n__LINE__ __COUNTER__ __COUNTER__", "40 0 1"},
    {"@directive(\"#define N 3\")\nN", "3"},
    {"#include <math.h>\nx", "x"},
};

static oklc_status spell(OpenSource *open, void *text)
{
    for (int i = 0; i + 1 < open->tokens.count; ++i)
        text_printf(text, "%s%s", i ? " " : "", open->tokens.items[i].name->text);
    return OKLC_OK;
}

START_TEST(expands_as_c_does)
{
    Text all = {.arena = &arena};
    ASSERT_OK(with_source(&(oklc_source){.text = FORMAT("start_here\n%s", expansions[_i].input)},
                          spell, &all));
    ck_assert_str_eq(strstr(all.bytes, "start_here ") + strlen("start_here "),
                     expansions[_i].tokens);
}
END_TEST

void add_preprocess_tests(TCase *tests)
{
    ADD_TABLE(tests, expands_as_c_does, expansions);
}
