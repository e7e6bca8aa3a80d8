/* npy.h: NumPy's file format, versions 1 to 3. */
#ifndef OKLC_CLI_NPY_H
#define OKLC_CLI_NPY_H
#include "support/scalar.h"
#include "support/text.h"

enum { NPY_MAX_RANK = 64 };

typedef struct {
    ScalarKind kind;
    int rank;
    size_t shape[NPY_MAX_RANK], count;
    void *data; /* in C order, and this machine's byte order */
} NpyArray;

/* NULL, or what is wrong. The array may use `bytes`, and change them. */
const char *npy_decode(Arena *arena, char *bytes, size_t size, NpyArray *array);
/* What goes before the data. */
Text npy_header(Arena *arena, const NpyArray *array);
/* Such as "float32"; NULL if NumPy has no such type. */
const char *npy_type_name(ScalarKind kind);

#endif
