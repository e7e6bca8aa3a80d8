/* writer.h: seeded kernels that are valid and free of races by construction. All values are small
 * whole numbers, so every order of a sum gives the same bits.
 *
 * Each kernel takes (int nx, int ny, int nz, int pitch, int shift, then the arrays below). */
#ifndef OKLC_TESTS_GENERATE_WRITER_H
#define OKLC_TESTS_GENERATE_WRITER_H
#include "support/scalar.h"
#include "support/text.h"

enum {
    INPUTS = 3,
    OUTPUTS = 2,
    TOTALS = 2,
    ARRAYS = INPUTS + OUTPUTS + TOTALS,
    ARRAY_LENGTH = 1 << 17,
    LARGEST_VALUE = 63
};

typedef struct {
    const char *text;
    int sizes[3], pitch, shift;
    ScalarKind types[ARRAYS];
} GeneratedKernel;

typedef struct {
    uint64_t state;
} Dice;

/* From 0 to sides - 1. */
int roll(Dice *dice, int sides);
GeneratedKernel generate_kernel(Arena *arena, Dice *dice);

/* What follows is shared by the generator's own files. */
typedef struct {
    const char *place;
    ScalarKind type;
} Destination;

typedef struct {
    StringList values;         /* unsigned expressions that may be read here */
    StringList positions;      /* in range for any input, and small enough to be added to */
    LIST(Destination) targets; /* that only this iteration touches */
    const char *tile;          /* a shared array that may be read anywhere */
    int tile_length;
    bool may_continue;
    int depth;
} Scope;

typedef struct {
    Arena *arena;
    Dice *dice;
    Text out;
    GeneratedKernel kernel;
    const char *total_operators[TOTALS]; /* NULL where a @reduce has the array */
    int names, indent;
} Writer;

#define FORMAT(writer, ...) arena_printf((writer)->arena, __VA_ARGS__)
#define PICK(writer, Type, ...)                                                                    \
    ((Type[]){__VA_ARGS__})[roll((writer)->dice, COUNT_OF(((Type[]){__VA_ARGS__})))]
#define PICK_TEXT(writer, ...) PICK(writer, const char *, __VA_ARGS__)

/* statements.c */
bool one_in(Writer *writer, int sides);
/* Indents by the braces at its ends. */
PRINTF_LIKE(2) void write_line(Writer *writer, const char *format, ...);
const char *new_name(Writer *writer, const char *stem);
/* A copy that can grow without disturbing the original. */
Scope scope_within(Scope scope);
const char *small_value(Writer *writer, const Scope *scope);
const char *condition(Writer *writer, const Scope *scope);
void write_statements(Writer *writer, Scope scope);
/* `target` is of a kind that the operator suits. */
void write_reduction_update(Writer *writer, const Scope *scope, const char *op, const char *target,
                            ScalarKind type);
const char *reduction_operator(Writer *writer, ScalarKind type);

/* tiled.c and phased.c: the two kinds of nest. */
void write_tiled_nest(Writer *writer);
void write_phased_nest(Writer *writer);

#endif
