#include "tree/builtin.h"

#include "support/diag.h"
#include "tree/expr.h"

#include <math.h>
#include <string.h>

enum { UPDATES = EFFECT_READS | EFFECT_WRITES };

/* Each of these also exists with an f at the end, for float. */
static const char math_functions[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv "
    "erfcx erfinv exp exp10 exp2 expm1 "
    "fabs fdim floor fma fmax fmin fmod hypot j0 j1 lgamma log log10 log1p log2 logb nearbyint "
    "nextafter normcdf normcdfinv "
    "pow rcbrt remainder rhypot rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc y0 y1";

static const Builtin builtins[] = {
    {math_functions, RESULT_FLOATING, SCALAR_NONE, 0, NULL},
    {"", RESULT_FIXED, SCALAR_F32, 0, NULL},
    {"min max abs", RESULT_COMMON, SCALAR_NONE, 0, NULL},
    {"ldexp scalbn", RESULT_FIRST, SCALAR_NONE, 0, NULL},
    {"frexp modf", RESULT_FIRST, SCALAR_NONE, EFFECT_WRITES, NULL},
    {"frexpf modff", RESULT_FIXED, SCALAR_F32, EFFECT_WRITES, NULL},
    {"sincos sincosf sincospi sincospif __sincosf", RESULT_VOID, SCALAR_NONE, EFFECT_WRITES, NULL},
    {"ldexpf scalbnf fdividef __expf __exp10f __logf __log2f __log10f __sinf __cosf __tanf __powf "
     "__fdividef __saturatef "
     "__fadd_rn __fsub_rn __fmul_rn __fdiv_rn __fmaf_rn __frcp_rn __fsqrt_rn __frsqrt_rn "
     "__int_as_float __uint_as_float",
     RESULT_FIXED, SCALAR_F32, 0, NULL},
    {"__dadd_rn __dsub_rn __dmul_rn __ddiv_rn __fma_rn __drcp_rn __dsqrt_rn __longlong_as_double",
     RESULT_FIXED, SCALAR_F64, 0, NULL},
    {"isnan isinf isfinite signbit", RESULT_FIXED, SCALAR_BOOL, 0, NULL},
    {"ilogb ilogbf __popc __popcll __clz __clzll __ffs __ffsll __mul24 __mulhi __float_as_int "
     "__float2int_rn __float2int_rz __float2int_rd __float2int_ru",
     RESULT_FIXED, SCALAR_I32, 0, NULL},
    {"__brev __umul24 __umulhi __float_as_uint", RESULT_FIXED, SCALAR_U32, 0, NULL},
    {"labs llabs lrint lrintf llrint llrintf lround lroundf llround llroundf __double_as_longlong",
     RESULT_FIXED, SCALAR_I64, 0, NULL},
    {"__umul64hi", RESULT_FIXED, SCALAR_U64, 0, NULL},
    {"__ldg", RESULT_POINTEE, SCALAR_NONE, EFFECT_READS | EFFECT_READ_ONLY_PATH, NULL},
    {"memcpy memset", RESULT_FIRST, SCALAR_NONE, UPDATES, NULL},
    {"printf", RESULT_FIXED, SCALAR_I32, EFFECT_READS | EFFECT_OUTSIDE, NULL},
    {"assert __trap __threadfence __threadfence_block __threadfence_system", RESULT_VOID,
     SCALAR_NONE, EFFECT_OUTSIDE, NULL},
    {"atomicAdd atomicSub atomicExch atomicMin atomicMax atomicInc atomicDec atomicCAS atomicAnd "
     "atomicOr atomicXor",
     RESULT_POINTEE, SCALAR_NONE, UPDATES, NULL},
    {"__syncthreads __syncwarp", RESULT_VOID, SCALAR_NONE, EFFECT_THREADS, NULL},
    {"__syncthreads_or __syncthreads_and __syncthreads_count __any_sync __all_sync", RESULT_FIXED,
     SCALAR_I32, EFFECT_THREADS, NULL},
    {"__ballot_sync __activemask", RESULT_FIXED, SCALAR_U32, EFFECT_THREADS, NULL},
    {"__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync", RESULT_SECOND, SCALAR_NONE,
     EFFECT_THREADS, NULL},
    {"threadIdx blockIdx blockDim gridDim", RESULT_INDEX, SCALAR_NONE, EFFECT_THREADS, NULL},
    {"warpSize", RESULT_VALUE, SCALAR_I32, 0, NULL},
    {"okl_infinity okl_nan", RESULT_VALUE, SCALAR_F32, 0, "limits"},
    {"__hadd __hsub __hmul __hdiv __hfma __hneg __habs __hmin __hmax", RESULT_FIRST, SCALAR_NONE, 0,
     "half"},
    {"__float2half __float2half_rn __double2half __int2half_rn", RESULT_FIXED, SCALAR_F16, 0,
     "half"},
    {"__float2bfloat16 __float2bfloat16_rn __double2bfloat16", RESULT_FIXED, SCALAR_BF16, 0,
     "half"},
    {"__half2float __bfloat162float", RESULT_FIXED, SCALAR_F32, 0, "half"},
    {"okl_inner_rank okl_inner_count okl_inner_is_first okl_inner_is_last okl_outer_is_first "
     "okl_outer_is_last",
     RESULT_FIXED, SCALAR_I32, EFFECT_NESTED, NULL},
    {"okl_outer_rank okl_outer_count", RESULT_FIXED, SCALAR_I64, EFFECT_NESTED, NULL},
    {"okl_load_tile okl_store_tile", RESULT_VOID, SCALAR_NONE, UPDATES | EFFECT_NESTED, "tile"},

    /* Only generated code uses the rest. */
    {"okl_min okl_max", RESULT_COMMON, SCALAR_NONE, 0, "extremes"},
    {"okl_temporary", RESULT_FIRST, SCALAR_NONE, 0, "temporary"},

    {"okl_atomic", RESULT_VOID, SCALAR_NONE, UPDATES, "atomic"},
    {"okl_lock okl_unlock", RESULT_VOID, SCALAR_NONE, EFFECT_OUTSIDE, "lock"},
    {"okl_load_run okl_store_run", RESULT_VOID, SCALAR_NONE, UPDATES, "run"},
    {"okl_reduce okl_scan", RESULT_FIRST, SCALAR_NONE, UPDATES, "collective"},
    {"okl_grid_reduce", RESULT_FIXED, SCALAR_BOOL, UPDATES, "grid"},
    {"okl_too_many_iterations", RESULT_VOID, SCALAR_NONE, EFFECT_OUTSIDE, "trap"},
    {"okl_follow_earlier_launch", RESULT_VOID, SCALAR_NONE, EFFECT_OUTSIDE, "follow"},
    {"okl_dynamic_shared", RESULT_UNKNOWN, SCALAR_NONE, 0, "dynamic"},
    {"okl_watch okl_watch_subscript", RESULT_FIRST, SCALAR_NONE, EFFECT_OUTSIDE, "watch"},
    {"okl_watch_iteration okl_watch_array okl_watch_barrier okl_watch_hint okl_watch_lent",
     RESULT_VOID, SCALAR_NONE, EFFECT_OUTSIDE, "watch"},
};

static const Builtin *row_of(Unit *unit, const Name *name)
{
    static const Builtin vector_maker = {"", RESULT_VECTOR, SCALAR_NONE, 0, NULL};
    const char *stem = arena_printf(unit->arena, "%.*s", (int)strcspn(name->text, "<"), name->text);
    for (int i = 0; i < COUNT_OF(builtins); ++i)
        if (is_one_of(stem, builtins[i].names))
            return &builtins[i];
    if (name->text[name->length - 1] == 'f' &&
        is_one_of(arena_printf(unit->arena, "%.*s", name->length - 1, stem), math_functions))
        return &builtins[1];
    return starts_with(stem, "make_") && builtin_type(unit, intern(unit, stem + strlen("make_")))
               ? &vector_maker
               : NULL;
}

static const Type *vector_type(Unit *unit, Name *name, const Type *element, int length)
{
    Record *record = ARENA_NEW(unit->arena, Record);
    record->tag = symbol_new(unit, SYMBOL_TAG, name, NULL);
    record->is_built_in = record->is_complete = true;
    for (int i = 0; i < length; ++i)
        record_add(unit, record,
                   (Member){.name = intern_bytes(unit, &"xyzw"[i], 1), .type = element});
    if (length != 3)
        record->alignment = record->size < 16 ? record->size : 16;
    record->tag->type = type_record(unit, record);
    return record->tag->type;
}

static const Type *named_type(Unit *unit, Name *name)
{
    const struct {
        const char *names, *vector_stem;
        const Type *type;
    } rows[] = {
        {"int8_t", "char", type_scalar(SCALAR_I8)},
        {"uint8_t uchar", "uchar", type_scalar(SCALAR_U8)},
        {"int16_t", "short", type_scalar(SCALAR_I16)},
        {"uint16_t ushort char16_t", "ushort", type_scalar(SCALAR_U16)},
        {"int32_t wchar_t", "int", TYPE_INT},
        {"uint32_t uint char32_t", "uint", type_scalar(SCALAR_U32)},
        {"int64_t ptrdiff_t intptr_t intmax_t ssize_t", "long", &type_long},
        {"uint64_t size_t uintptr_t uintmax_t ulong", "ulong", &type_unsigned_long},
        {"", "longlong", TYPE_WIDE},
        {"", "ulonglong", type_scalar(SCALAR_U64)},
        {"float_t", "float", type_scalar(SCALAR_F32)},
        {"double_t", "double", type_scalar(SCALAR_F64)},
        {"__half half", NULL, type_scalar(SCALAR_F16)},
        {"__nv_bfloat16 nv_bfloat16 bfloat16", NULL, type_scalar(SCALAR_BF16)},
    };
    int length = name->text[name->length - 1] - '0';
    for (int i = 0; i < COUNT_OF(rows); ++i) {
        const char *stem = rows[i].vector_stem;
        if (is_one_of(name->text, rows[i].names))
            return rows[i].type;
        if (length >= 1 && length <= 4 && stem && starts_with(name->text, stem) &&
            (int)strlen(stem) + 1 == name->length)
            return vector_type(unit, name, rows[i].type, length);
    }
    return NULL;
}

const Type *builtin_type(Unit *unit, Name *name)
{
    const Type *type = name->builtin ? NULL : named_type(unit, name);
    if (type)
        name->builtin = symbol_new(unit, SYMBOL_TYPEDEF, name, type);
    return name->builtin && name->builtin->kind == SYMBOL_TYPEDEF ? name->builtin->type : NULL;
}

Symbol *builtin_find(Unit *unit, Name *name)
{
    const Builtin *row = name->builtin ? NULL : row_of(unit, name);
    if (row) {
        const Type *type = row->result == RESULT_INDEX ? builtin_type(unit, intern(unit, "uint3"))
                           : row->result == RESULT_VECTOR
                               ? builtin_type(unit, intern(unit, name->text + strlen("make_")))
                           : row->result == RESULT_VOID ? &type_void
                                                        : type_scalar(row->scalar);
        Symbol *symbol = name->builtin = symbol_new(unit, SYMBOL_BUILTIN, name, type);
        symbol->builtin = row;
        if (row->result == RESULT_VALUE) {
            double value = row->scalar == SCALAR_I32            ? 32
                           : strcmp(name->text, "okl_nan") == 0 ? NAN
                                                                : INFINITY;
            symbol->value = expr_number(
                unit, scalar_convert((Scalar){SCALAR_F64, {.f = value}}, row->scalar), NULL);
        }
    }
    return name->builtin && name->builtin->kind == SYMBOL_BUILTIN ? name->builtin : NULL;
}

Symbol *builtin_named(Unit *unit, const char *name)
{
    Symbol *symbol = builtin_find(unit, intern(unit, name));
    if (!symbol)
        diag_fatal(unit, unit->span, "internal error: no built-in is named '%s'", name);
    return symbol;
}

const char *operator_tag(Operator op)
{
    static const char *const tags[OPERATOR_COUNT] = {
        [OP_NONE] = "okl_set",       [OP_OR] = "okl_or",           [OP_AND] = "okl_and",
        [OP_BIT_OR] = "okl_bit_or",  [OP_BIT_XOR] = "okl_bit_xor", [OP_BIT_AND] = "okl_bit_and",
        [OP_SHL] = "okl_shift_left", [OP_SHR] = "okl_shift_right", [OP_ADD] = "okl_add",
        [OP_SUB] = "okl_subtract",   [OP_MUL] = "okl_multiply",    [OP_DIV] = "okl_divide",
        [OP_MOD] = "okl_remainder",  [OP_MIN] = "okl_least",       [OP_MAX] = "okl_greatest"};
    return tags[op];
}

bool builtin_is_function(const Symbol *symbol)
{
    return symbol->builtin->result != RESULT_VALUE && symbol->builtin->result != RESULT_INDEX;
}

void builtin_suggest(Unit *unit, Suggestion *suggestion)
{
    for (int i = 0; i < COUNT_OF(builtins); ++i) {
        for (const char *at = builtins[i].names; *at; at += *at == ' ') {
            size_t length = strcspn(at, " ");
            suggestion_offer(suggestion, intern_bytes(unit, at, length)->text);
            at += length;
        }
    }
}
