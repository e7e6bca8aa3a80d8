/* builtin.h: the names that CUDA and oklc's helpers provide. */
#ifndef OKLC_TREE_BUILTIN_H
#define OKLC_TREE_BUILTIN_H
#include "tree/symbol.h"

typedef enum {
    RESULT_FIXED, /* the kind in `scalar` */
    RESULT_VOID,
    RESULT_UNKNOWN,
    RESULT_FLOATING, /* that of the arguments, with integers counting as double */
    RESULT_COMMON,   /* that of the arguments */
    RESULT_FIRST,
    RESULT_SECOND,
    RESULT_POINTEE, /* what the first argument points to */
    RESULT_VECTOR,  /* make_float4 and its kin */
    RESULT_VALUE,   /* no function: a constant of the kind in `scalar` */
    RESULT_INDEX,   /* no function: threadIdx and its kin */
} ResultRule;

typedef struct Builtin {
    const char *names; /* separated by spaces */
    ResultRule result;
    ScalarKind scalar;
    unsigned effects;
    const char *helper; /* the file in runtime/helpers that defines it, less its ending */
} Builtin;

/* NULL when `name` is not built in. Template arguments, as in okl_load_run<4>, are ignored. */
Symbol *builtin_find(Unit *unit, Name *name);
/* For a name that generated code uses. */
Symbol *builtin_named(Unit *unit, const char *name);
/* How helpers name an operator, as a template argument. */
const char *operator_tag(Operator op);
bool builtin_is_function(const Symbol *symbol);
/* The type that stdint.h, stddef.h or CUDA gives this name, or NULL. */
const Type *builtin_type(Unit *unit, Name *name);
void builtin_suggest(Unit *unit, Suggestion *suggestion);

#endif
