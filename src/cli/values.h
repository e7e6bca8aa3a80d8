/* values.h: a kernel's arguments, from the NAME=VALUE words of a command line. */
#ifndef OKLC_CLI_VALUES_H
#define OKLC_CLI_VALUES_H
#include "cli/npy.h"
#include "plan/module.h"
#include "status.h"

typedef struct {
    const Parameter *parameter;
    const char *text; /* NULL if none was given */
    NpyArray array;   /* for a pointer or a struct */
    size_t bytes;
    void *memory; /* the array on a device */
} Argument;

typedef struct {
    size_t count;
    Argument *items;
    oklc_arg *args;  /* for a launch */
    oklc_arg *sized; /* for oklc_tune and oklc_check */
} Arguments;

/* Pairs the words with the parameters, and reads the scalars. Arrays are null so far. */
oklc_status arguments_match(Arena *arena, const ModuleKernel *kernel, StringList words,
                            Arguments *arguments);
/* Also needs every parameter, and makes the arrays on the device, which owns them. */
oklc_status arguments_make(Arena *arena, oklc_kernel *kernel, StringList words,
                           Arguments *arguments);
/* The array with this name, which ends at a NUL or an '='. */
oklc_status arguments_find_array(const Arguments *arguments, const char *name, Argument **found);
/* Appends "name = 1 2 3". Each number has the fewest digits that read back as the same value. */
oklc_status argument_print(oklc_device *device, const Argument *argument, Text *out);

#endif
