#include "suites/suites.h"

#define HEADER(type, order, shape)                                                                 \
    "{'descr': " type ", 'fortran_order': " order ", 'shape': " shape ", }\n"

/* The data is 12 bytes. `expected` is what an array of ints gets, or the words of an error. */
static const struct {
    int version;
    const char *header, *data, *expected;
} files[] = {
    {1, HEADER("'<i4'", "False", "(3,)"), "\1\0\0\0\2\0\0\0\xFF\xFF\xFF\xFF", "x = 1 2 -1"},
    {2, HEADER("'>i4'", "False", "(3L,)"), "\0\0\0\1\0\0\1\0\0\0\0\3", "x = 1 256 3"},
    {3, HEADER("'<i2'", "True", "(2, 3)"), "\1\0\4\0\2\0\5\0\3\0\6\0", "x = 1 2 3 4 5 6"},
    {1, HEADER("'|u1'", "True", "(2, 3, 2)"), "\0\6\2\10\4\12\1\7\3\11\5\13",
     "x = 0 1 2 3 4 5 6 7 8 9 10 11"},
    {1, HEADER("'<i4'", "False", "()"), "\7\0\0\0\0\0\0\0\0\0\0\0", "x = 7"},
    {1, HEADER("'<i4'", "False", "(0, 5)"), "\0\0\0\0\0\0\0\0\0\0\0\0", "x ="},
    {1, HEADER("'<f4'", "False", "(3,)"), "\0\0\0\0\0\0\0\0\0\0\0\0",
     "holds float32, which does not fit 'x'"},
    {1, HEADER("'<u4'", "False", "(3,)"), "\0\0\0\0\0\0\0\0\0\0\0\0", "holds uint32"},
    {1, HEADER("'<i4'", "False", "(4,)"), "\0\0\0\0\0\0\0\0\0\0\0\0", "cut short"},
    {1, HEADER("'<i4'", "False", "(4294967296, 4294967296)"), "\0\0\0\0\0\0\0\0\0\0\0\0",
     "makes no sense"},
    {1, HEADER("[('a', '<i4')]", "False", "(1,)"), "\0\0\0\0\0\0\0\0\0\0\0\0",
     "its elements are not"},
    {4, HEADER("'<i4'", "False", "(3,)"), "\0\0\0\0\0\0\0\0\0\0\0\0", "version 4"},
};

START_TEST(is_read_or_refused)
{
    Text file = {.arena = &arena};
    uint32_t length = (uint32_t)strlen(files[_i].header);
    text_printf(&file, "\x93NUMPY%c%c", files[_i].version, 0);
    text_add_bytes(&file, &length, files[_i].version == 1 ? 2 : 4);
    text_add(&file, files[_i].header);
    text_add_bytes(&file, files[_i].data, 12);
    const char *value = FORMAT("x=%s", write_bytes("in.npy", file.bytes, file.length));
    oklc_kernel *kernel =
        build_text(open_device("sim"), "@kernel void k(int *x) { for (int i = 0; i < 0; ++i; "
                                       "@tile(1, @outer, @inner)) x[i] = 0; }");
    Arguments arguments;
    oklc_status status = arguments_make(&arena, kernel, (StringList){&value, 1, 1}, &arguments);
    if (starts_with(files[_i].expected, "x =")) {
        ASSERT_OK(status);
        ck_assert_str_eq(array_text(kernel, &arguments, "x"), files[_i].expected);
    } else {
        ASSERT_FAILS(status, OKLC_BAD_ARGUMENT, files[_i].expected);
    }
}
END_TEST

void add_npy_tests(TCase *tests)
{
    ADD_TABLE(tests, is_read_or_refused, files);
}
