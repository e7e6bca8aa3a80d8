#include "cli/npy.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_LENGTH = 6, HEADER_ALIGNMENT = 64 };

static const struct {
    const char *code, *name;
} types[SCALAR_NONE + 1] = {
    [SCALAR_BOOL] = {"b1", "bool"},   [SCALAR_I8] = {"i1", "int8"},
    [SCALAR_U8] = {"u1", "uint8"},    [SCALAR_I16] = {"i2", "int16"},
    [SCALAR_U16] = {"u2", "uint16"},  [SCALAR_I32] = {"i4", "int32"},
    [SCALAR_U32] = {"u4", "uint32"},  [SCALAR_I64] = {"i8", "int64"},
    [SCALAR_U64] = {"u8", "uint64"},  [SCALAR_F16] = {"f2", "float16"},
    [SCALAR_F32] = {"f4", "float32"}, [SCALAR_F64] = {"f8", "float64"},
};

const char *npy_type_name(ScalarKind kind)
{
    return types[kind].name;
}

/* What follows the key in the header, which is a Python dictionary; "" if it is absent. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_shape(const char *text, NpyArray *array)
{
    if (*text++ != '(')
        return false;
    for (array->count = 1; *(text += strspn(text, "L, ")) != ')'; ++array->rank) {
        char *end;
        if (array->rank == NPY_MAX_RANK || *text < '0' || *text > '9')
            return false;
        array->shape[array->rank] = strtoull(text, &end, 10);
        if (__builtin_mul_overflow(array->count, array->shape[array->rank], &array->count))
            return false;
        text = end;
    }
    return true;
}

static void reverse_bytes(char *data, size_t count, size_t size)
{
    for (char *item = data; item < data + count * size; item += size) {
        for (size_t i = 0; i < size / 2; ++i) {
            char kept = item[i];
            item[i] = item[size - 1 - i];
            item[size - 1 - i] = kept;
        }
    }
}

static void *in_c_order(Arena *arena, const NpyArray *array, size_t size)
{
    char *ordered = arena_alloc(arena, array->count * size);
    size_t position[NPY_MAX_RANK] = {0}, strides[NPY_MAX_RANK], from = 0;
    for (int dim = 0; dim < array->rank; ++dim)
        strides[dim] = dim ? strides[dim - 1] * array->shape[dim - 1] : size;
    for (size_t i = 0; i < array->count; ++i) {
        memcpy(ordered + i * size, (const char *)array->data + from, size);
        for (int dim = array->rank; dim--; position[dim] = 0) {
            from += strides[dim];
            if (++position[dim] < array->shape[dim])
                break;
            from -= strides[dim] * array->shape[dim];
        }
    }
    return ordered;
}

const char *npy_decode(Arena *arena, char *bytes, size_t size, NpyArray *array)
{
    *array = (NpyArray){.kind = SCALAR_NONE};
    if (size < MAGIC_LENGTH + 6 || memcmp(bytes, MAGIC, MAGIC_LENGTH) != 0)
        return "it is not a .npy file";
    int version = (unsigned char)bytes[MAGIC_LENGTH];
    if (version < 1 || version > 3)
        return arena_printf(arena, "it has format version %d, and only 1 to 3 are known", version);
    uint32_t header_length = 0;
    size_t length_size = version == 1 ? 2 : 4, header_at = MAGIC_LENGTH + 2 + length_size;
    memcpy(&header_length, bytes + MAGIC_LENGTH + 2, length_size);
    if (header_length > size - header_at || header_length > INT32_MAX)
        return "its header is cut short";
    const char *header = arena_printf(arena, "%.*s", (int)header_length, bytes + header_at),
               *type = value_of(header, "descr");
    if (!*type || !read_shape(value_of(header, "shape"), array))
        return "its header makes no sense";
    for (ScalarKind kind = 0; kind < SCALAR_NONE; ++kind)
        if (types[kind].code && strchr("<>|=", type[0]) &&
            starts_with(type + 1, types[kind].code) && (type[3] == '\'' || type[3] == '"'))
            array->kind = kind;
    if (array->kind == SCALAR_NONE)
        return "its elements are not booleans, integers or reals of at most 64 bits";
    size_t element = scalar_size(array->kind);
    if (array->count > (size - header_at - header_length) / element)
        return "its data is cut short";
    array->data = bytes + header_at + header_length;
    if (type[0] == '>')
        reverse_bytes(array->data, array->count, element);
    if (starts_with(value_of(header, "fortran_order"), "True"))
        array->data = in_c_order(arena, array, element);
    return NULL;
}

Text npy_header(Arena *arena, const NpyArray *array)
{
    Text header = {.arena = arena};
    text_add_bytes(&header, MAGIC "\1\0\0\0", MAGIC_LENGTH + 4);
    text_printf(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                scalar_size(array->kind) == 1 ? '|' : '<', types[array->kind].code);
    for (int dim = 0; dim < array->rank; ++dim)
        text_printf(&header, "%zu, ", array->shape[dim]);
    text_add(&header, "), }");
    text_printf(&header, "%*s", (int)(HEADER_ALIGNMENT - header.length % HEADER_ALIGNMENT), "\n");
    uint16_t length = (uint16_t)(header.length - MAGIC_LENGTH - 4);
    memcpy(header.bytes + MAGIC_LENGTH + 2, &length, sizeof length);
    return header;
}
