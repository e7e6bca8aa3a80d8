/* files.c: a source as people really save it gives what the clean one gives. */
#include "suites/suites.h"

static const char clean[] =
    "// note\n#define TWICE(a) \\\n  (2 * (a))\n"
    "@kernel void k(int *x) {\n  for (int i = 0; i < 4; ++i; @tile(4, @outer, @inner)) {\n    x[i] "
    "= TWICE(i) + __LINE__; /* note */\n  }\n}\n";

static const struct {
    const char *from, *to;
} changes[] = {
    {"\n", "\r\n"},      {"// note", "\xEF\xBB\xBF// note"},
    {"  ", "\t"},        {"note", "caf\xC3\xA9 \xE2\x88\x91"},
    {"note", "caf\xE9"}, {"  }\n}\n", "  }\n}"},
    {"\\\n", "\\ \n"},
};

START_TEST(translates_the_same)
{
    Text changed = {.arena = &arena};
    const char *rest = clean;
    for (const char *at; (at = strstr(rest, changes[_i].from));
         rest = at + strlen(changes[_i].from))
        text_printf(&changed, "%.*s%s", (int)(at - rest), rest, changes[_i].to);
    text_add(&changed, rest);
    const char *expected = translation_of((oklc_source){.text = clean}, NULL);
    assert_contains(
        translation_of((oklc_source){.path = write_file("as saved.okl", changed.bytes)}, NULL),
        expected);
}
END_TEST

START_TEST(utf16_is_named)
{
    static const char *const starts[] = {"\xFF\xFE/\0/\0", "\xFE\xFF\0/\0/", "/\0/\0 \0"};
    ck_assert(!translation_of((oklc_source){.path = write_bytes("wide.okl", starts[_i], 6)}, NULL));
    assert_contains(oklc_last_error(), "UTF-16");
}
END_TEST

START_TEST(odd_paths_stay_text)
{
    oklc_source source = {.path = write_file("a \"b\" 'c' $(d) \\ *\n#error.okl", scale_kernel),
                          .defines = (const char *[]){"FACTOR=(3 /* \" $ */)", NULL}};
    ck_assert_str_eq(result_of(open_device(devices.items[_i]), source, "n=2 a=1 x=1,2", "x"),
                     "x = 4 7");
}
END_TEST

void add_files_tests(TCase *tests)
{
    ADD_TABLE(tests, translates_the_same, changes);
    tcase_add_loop_test(tests, utf16_is_named, 0, 3);
    ADD_FOR_DEVICES(tests, odd_paths_stay_text);
}
