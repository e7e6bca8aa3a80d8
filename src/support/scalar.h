/* scalar.h: C's arithmetic on single values, for #if, constant folding and host code alike. */
#ifndef OKLC_SUPPORT_SCALAR_H
#define OKLC_SUPPORT_SCALAR_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Name, spelling, size and whether it is unsigned, in order of rank. Bundles store these numbers.
 */
// clang-format off
#define SCALAR_KINDS(X) \
    X(SCALAR_BOOL, "bool", 1, true) \
    X(SCALAR_I8, "signed char", 1, false) \
    X(SCALAR_U8, "unsigned char", 1, true) \
    X(SCALAR_I16, "short", 2, false) \
    X(SCALAR_U16, "unsigned short", 2, true) \
    X(SCALAR_I32, "int", 4, false) \
    X(SCALAR_U32, "unsigned int", 4, true) \
    X(SCALAR_I64, "long long", 8, false) \
    X(SCALAR_U64, "unsigned long long", 8, true) \
    X(SCALAR_F16, "okl_half", 2, false) \
    X(SCALAR_BF16, "okl_bfloat16", 2, false) \
    X(SCALAR_F32, "float", 4, false) \
    X(SCALAR_F64, "double", 8, false)
// clang-format on

#define SCALAR_NAME(name, spelling, size, is_unsigned) name,
typedef enum { SCALAR_KINDS(SCALAR_NAME) SCALAR_NONE } ScalarKind;

/* Integers are extended to 64 bits; every floating kind is held, already rounded, as a double. */
typedef union {
    int64_t i;
    uint64_t u;
    double f;
} Value;

typedef struct {
    ScalarKind kind;
    Value value;
} Scalar;

/* Name, spelling, and how tightly it binds. Bundles store these numbers. */
// clang-format off
#define OPERATORS(X) \
    X(OP_NONE, "", 0) \
    X(OP_COMMA, ",", 1) \
    X(OP_OR, "||", 4) \
    X(OP_AND, "&&", 5) \
    X(OP_BIT_OR, "|", 6) \
    X(OP_BIT_XOR, "^", 7) \
    X(OP_BIT_AND, "&", 8) \
    X(OP_EQ, "==", 9) \
    X(OP_NE, "!=", 9) \
    X(OP_LT, "<", 10) \
    X(OP_LE, "<=", 10) \
    X(OP_GT, ">", 10) \
    X(OP_GE, ">=", 10) \
    X(OP_SHL, "<<", 11) \
    X(OP_SHR, ">>", 11) \
    X(OP_ADD, "+", 12) \
    X(OP_SUB, "-", 12) \
    X(OP_MUL, "*", 13) \
    X(OP_DIV, "/", 13) \
    X(OP_MOD, "%", 13) \
    X(OP_PLUS, "+", 14) \
    X(OP_NEGATE, "-", 14) \
    X(OP_NOT, "!", 14) \
    X(OP_COMPLEMENT, "~", 14) \
    X(OP_MIN, "min", 15) \
    X(OP_MAX, "max", 15)
// clang-format on

#define OPERATOR_NAME(name, spelling, precedence) name,
typedef enum { OPERATORS(OPERATOR_NAME) OPERATOR_COUNT } Operator;

enum {
    PRECEDENCE_ASSIGN = 2,
    PRECEDENCE_CONDITIONAL = 3,
    PRECEDENCE_UNARY = 14,
    PRECEDENCE_POSTFIX = 15
};

const char *operator_spelling(Operator op);
int operator_precedence(Operator op);
bool operator_compares(Operator op);
/* The comparison that holds with its operands swapped. */
Operator operator_mirrored(Operator op);

const char *scalar_name(ScalarKind kind);
size_t scalar_size(ScalarKind kind);
bool scalar_is_float(ScalarKind kind);
bool scalar_is_unsigned(ScalarKind kind);
/* The kind in which C computes `a op b`. */
ScalarKind scalar_common(ScalarKind a, ScalarKind b);

Scalar scalar_int(int64_t value);
bool scalar_is_true(Scalar scalar);
Scalar scalar_convert(Scalar scalar, ScalarKind kind);
/* Whether converting keeps the value, allowing for rounding into a floating kind. */
bool scalar_fits(Scalar scalar, ScalarKind kind);
/* Unary operators ignore `b`. False when C gives no result, as on division by zero. */
bool scalar_apply(Operator op, Scalar a, Scalar b, Scalar *result);

/* To and from the kind's own layout in memory. */
Scalar scalar_load(ScalarKind kind, const void *bytes);
void scalar_store(Scalar scalar, void *bytes);

#endif
