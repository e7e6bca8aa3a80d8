#include "support/scalar.h"

#include <math.h>
#include <string.h>

#define OPERATOR_ROW(name, spelling, precedence) {spelling, precedence},
static const struct {
    const char *spelling;
    int precedence;
} operators[] = {OPERATORS(OPERATOR_ROW)};

#define SCALAR_ROW(name, spelling, size, is_unsigned) {spelling, size, is_unsigned},
static const struct {
    const char *name;
    size_t size;
    bool is_unsigned;
} kinds[] = {SCALAR_KINDS(SCALAR_ROW){"void", 1, false}};

const char *operator_spelling(Operator op)
{
    return operators[op].spelling;
}
int operator_precedence(Operator op)
{
    return operators[op].precedence;
}
bool operator_compares(Operator op)
{
    return op >= OP_EQ && op <= OP_GE;
}

Operator operator_mirrored(Operator op)
{
    return op == OP_LT   ? OP_GT
           : op == OP_GT ? OP_LT
           : op == OP_LE ? OP_GE
           : op == OP_GE ? OP_LE
                         : op;
}

const char *scalar_name(ScalarKind kind)
{
    return kinds[kind].name;
}
size_t scalar_size(ScalarKind kind)
{
    return kinds[kind].size;
}
bool scalar_is_float(ScalarKind kind)
{
    return kind >= SCALAR_F16 && kind <= SCALAR_F64;
}
bool scalar_is_unsigned(ScalarKind kind)
{
    return kinds[kind].is_unsigned;
}

ScalarKind scalar_common(ScalarKind a, ScalarKind b)
{
    ScalarKind wider = a > b ? a : b;
    if (a != b && (wider == SCALAR_F16 || wider == SCALAR_BF16))
        return SCALAR_F32;
    return wider < SCALAR_I32 ? SCALAR_I32 : wider;
}

Scalar scalar_int(int64_t value)
{
    return (Scalar){value == (int32_t)value ? SCALAR_I32 : SCALAR_I64, {.i = value}};
}

bool scalar_is_true(Scalar scalar)
{
    return scalar_is_float(scalar.kind) ? scalar.value.f != 0 : scalar.value.i != 0;
}

/* The two 16-bit formats differ only in where the exponent ends. */
static int fraction_bits(ScalarKind kind)
{
    return kind == SCALAR_F16 ? 10 : 7;
}

static uint16_t encode_short_float(ScalarKind kind, double value)
{
    int fraction = fraction_bits(kind), least_exponent = 2 - (1 << (14 - fraction));
    unsigned infinity = 0x7FFFU >> fraction << fraction, sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return (uint16_t)(isnan(value) ? 0x7FFF : sign | infinity);
    int exponent = value != 0 && ilogb(value) > least_exponent ? ilogb(value) : least_exponent;
    unsigned bits = (unsigned)((exponent - least_exponent) << fraction) +
                    (unsigned)rint(ldexp(fabs(value), fraction - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

static double decode_short_float(ScalarKind kind, unsigned bits)
{
    int fraction = fraction_bits(kind), least_exponent = 2 - (1 << (14 - fraction));
    unsigned field = (bits & 0x7FFF) >> fraction, digits = bits & ((1U << fraction) - 1);
    double size = field == 0x7FFFU >> fraction ? (digits ? NAN : INFINITY)
                  : field
                      ? ldexp(digits | 1U << fraction, least_exponent + (int)field - 1 - fraction)
                      : ldexp(digits, least_exponent - fraction);
    return bits & 0x8000 ? -size : size;
}

static double to_float(Scalar from, ScalarKind kind)
{
    bool is_float = scalar_is_float(from.kind), is_wide = from.kind == SCALAR_U64;
    if (kind == SCALAR_F32)
        return is_float ? (float)from.value.f : is_wide ? (float)from.value.u : (float)from.value.i;
    double value = is_float ? from.value.f : is_wide ? (double)from.value.u : (double)from.value.i;
    return kind == SCALAR_F64 ? value : decode_short_float(kind, encode_short_float(kind, value));
}

/* Out of range, C promises nothing. */
static uint64_t truncate_float(double value)
{
    if (value >= 0)
        return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
    return value >= -0x1p63 ? (uint64_t)(int64_t)value : (uint64_t)INT64_MIN;
}

Scalar scalar_convert(Scalar scalar, ScalarKind kind)
{
    if (scalar_is_float(kind))
        return (Scalar){kind, {.f = to_float(scalar, kind)}};
    if (kind == SCALAR_BOOL)
        return (Scalar){kind, {.i = scalar_is_true(scalar)}};
    size_t spare = 64 - 8 * scalar_size(kind);
    uint64_t top = (scalar_is_float(scalar.kind) ? truncate_float(scalar.value.f) : scalar.value.u)
                   << spare;
    return (Scalar){
        kind, {.i = scalar_is_unsigned(kind) ? (int64_t)(top >> spare) : (int64_t)top >> spare}};
}

bool scalar_fits(Scalar scalar, ScalarKind kind)
{
    if (scalar_is_float(kind))
        return true;
    Scalar converted = scalar_convert(scalar, kind);
    return to_float(converted, SCALAR_F64) == to_float(scalar, SCALAR_F64) &&
           (scalar_is_float(scalar.kind) || converted.value.u == scalar.value.u);
}

static bool compare(Operator op, ScalarKind kind, Value a, Value b)
{
    bool is_float = scalar_is_float(kind);
    bool less = is_float ? a.f < b.f : kind == SCALAR_U64 ? a.u < b.u : a.i < b.i;
    bool equal = is_float ? a.f == b.f : a.u == b.u;
    switch (op) {
    case OP_LT:
        return less;
    case OP_LE:
        return less || equal;
    case OP_EQ:
        return equal;
    case OP_NE:
        return !equal;
    default:
        return compare(operator_mirrored(op), kind, b, a);
    }
}

static bool apply_float(Operator op, double a, double b, double *result)
{
    switch (op) {
    case OP_ADD:
        *result = a + b;
        return true;
    case OP_SUB:
        *result = a - b;
        return true;
    case OP_MUL:
        *result = a * b;
        return true;
    case OP_DIV:
        *result = a / b;
        return true;
    case OP_PLUS:
        *result = a;
        return true;
    case OP_NEGATE:
        *result = -a;
        return true;
    case OP_MIN:
        *result = fmin(a, b);
        return true;
    case OP_MAX:
        *result = fmax(a, b);
        return true;
    default:
        return false;
    }
}

static bool apply_integer(Operator op, ScalarKind kind, Value a, Value b, uint64_t *result)
{
    bool is_unsigned = scalar_is_unsigned(kind);
    if ((op == OP_DIV || op == OP_MOD) && (!b.i || (!is_unsigned && a.i == INT64_MIN && b.i == -1)))
        return false;
    if ((op == OP_SHL || op == OP_SHR) && b.u >= 8 * scalar_size(kind))
        return false;
    switch (op) {
    case OP_ADD:
        *result = a.u + b.u;
        return true;
    case OP_SUB:
        *result = a.u - b.u;
        return true;
    case OP_MUL:
        *result = a.u * b.u;
        return true;
    case OP_DIV:
        *result = is_unsigned ? a.u / b.u : (uint64_t)(a.i / b.i);
        return true;
    case OP_MOD:
        *result = is_unsigned ? a.u % b.u : (uint64_t)(a.i % b.i);
        return true;
    case OP_SHL:
        *result = a.u << b.u;
        return true;
    case OP_SHR:
        *result = is_unsigned ? a.u >> b.u : (uint64_t)(a.i >> b.u);
        return true;
    case OP_BIT_AND:
        *result = a.u & b.u;
        return true;
    case OP_BIT_OR:
        *result = a.u | b.u;
        return true;
    case OP_BIT_XOR:
        *result = a.u ^ b.u;
        return true;
    case OP_PLUS:
        *result = a.u;
        return true;
    case OP_NEGATE:
        *result = -a.u;
        return true;
    case OP_COMPLEMENT:
        *result = ~a.u;
        return true;
    case OP_MIN:
    case OP_MAX:
        *result = compare(op == OP_MIN ? OP_LT : OP_GT, kind, a, b) ? a.u : b.u;
        return true;
    default:
        return false;
    }
}

bool scalar_apply(Operator op, Scalar a, Scalar b, Scalar *result)
{
    if (op == OP_AND || op == OP_OR || op == OP_NOT) {
        bool left = scalar_is_true(a), right = scalar_is_true(b);
        *result = scalar_int(op == OP_NOT ? !left : op == OP_AND ? left && right : left || right);
        return true;
    }
    bool left_decides = op == OP_SHL || op == OP_SHR || operator_precedence(op) == PRECEDENCE_UNARY;
    ScalarKind kind = scalar_common(a.kind, left_decides ? a.kind : b.kind);
    Value left = a.kind == kind ? a.value : scalar_convert(a, kind).value;
    Value right = b.kind == kind || left_decides ? b.value : scalar_convert(b, kind).value;
    if (operator_compares(op)) {
        *result = scalar_int(compare(op, kind, left, right));
        return true;
    }
    Scalar exact = {.kind = scalar_is_float(kind) ? SCALAR_F64 : SCALAR_U64};
    bool defined = scalar_is_float(kind) ? apply_float(op, left.f, right.f, &exact.value.f)
                                         : apply_integer(op, kind, left, right, &exact.value.u);
    *result = scalar_convert(exact, kind);
    return defined;
}

/* Like every CUDA host, this takes the low bytes of a number to come first. */
Scalar scalar_load(ScalarKind kind, const void *bytes)
{
    union {
        Value value;
        float single;
    } raw = {.value.u = 0};
    memcpy(&raw, bytes, scalar_size(kind));
    if (!scalar_is_float(kind))
        return scalar_convert((Scalar){SCALAR_U64, raw.value}, kind);
    if (kind != SCALAR_F64)
        raw.value.f =
            kind == SCALAR_F32 ? raw.single : decode_short_float(kind, (unsigned)raw.value.u);
    return (Scalar){kind, raw.value};
}

void scalar_store(Scalar scalar, void *bytes)
{
    union {
        Value value;
        float single;
    } raw = {.value = scalar.value};
    if (scalar.kind == SCALAR_F32)
        raw.single = (float)scalar.value.f;
    else if (scalar.kind == SCALAR_F16 || scalar.kind == SCALAR_BF16)
        raw.value.u = encode_short_float(scalar.kind, scalar.value.f);
    memcpy(bytes, &raw, scalar_size(scalar.kind));
}
