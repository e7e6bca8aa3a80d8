#include "plan/follow.h"

#include "support/mathematics.h"

#include <string.h>

/* Nearly every step of a plan is on signed integers that do not overflow. */
static bool apply_quickly(Operator op, Scalar a, Scalar b, Scalar *result)
{
    if ((a.kind != SCALAR_I32 && a.kind != SCALAR_I64) ||
        (b.kind != SCALAR_I32 && b.kind != SCALAR_I64))
        return false;
    int64_t x = a.value.i, y = b.value.i, value;
    switch (op) {
    case OP_ADD:
        value = (int64_t)(a.value.u + b.value.u);
        break;
    case OP_SUB:
        value = (int64_t)(a.value.u - b.value.u);
        break;
    case OP_MUL:
        value = (int64_t)(a.value.u * b.value.u);
        break;
    case OP_BIT_AND:
        value = x & y;
        break;
    case OP_BIT_OR:
        value = x | y;
        break;
    case OP_MIN:
        value = x < y ? x : y;
        break;
    case OP_MAX:
        value = x > y ? x : y;
        break;
    case OP_DIV:
        if (y <= 0)
            return false;
        value = y & (y - 1) || x < 0 ? x / y : x >> __builtin_ctzll((uint64_t)y);
        break;
    case OP_GE:
    case OP_LE:
        *result = (Scalar){SCALAR_I32, {.i = op == OP_GE ? x >= y : x <= y}};
        return true;
    default:
        return false;
    }
    *result = a.kind == SCALAR_I64 || b.kind == SCALAR_I64
                  ? (Scalar){SCALAR_I64, {.i = value}}
                  : (Scalar){SCALAR_I32, {.i = (int32_t)value}};
    return true;
}

static inline Scalar converted(Scalar scalar, ScalarKind kind)
{
    if (scalar.kind > SCALAR_U64 || (kind != SCALAR_I64 && kind != SCALAR_BOOL))
        return scalar_convert(scalar, kind);
    return (Scalar){kind, {.i = kind == SCALAR_BOOL ? scalar.value.i != 0 : scalar.value.i}};
}

static inline Scalar argument_at(ScalarKind kind, const char *bytes)
{
    int32_t narrow;
    if (kind != SCALAR_I32)
        return scalar_load(kind, bytes);
    memcpy(&narrow, bytes, sizeof narrow);
    return (Scalar){kind, {.i = narrow}};
}

static bool is_empty(const PlannedLaunch *launch)
{
    return launch->grid[0] < 1 || launch->grid[1] < 1 || launch->grid[2] < 1;
}

PlanOutcome plan_follow(const ModuleKernel *kernel, void *const *arguments,
                        bool (*launch)(void *context, const PlannedLaunch *), void *context,
                        const char **message)
{
    Scalar slots[kernel->slot_count];
    Value passed[kernel->argument_count + 1];
    void *pointers[kernel->argument_count + 1];
    memset(slots, 0, sizeof slots);
    for (int i = 0; i <= kernel->argument_count; ++i)
        pointers[i] = i < kernel->parameters.count ? arguments[i] : &passed[i];
    for (int next = 0; next < kernel->steps.count;) {
        const Step *step = &kernel->steps.items[next++];
        Scalar *slot = &slots[step->slot];
        switch ((StepKind)step->step) {
        case STEP_CONSTANT:
            *slot =
                (Scalar){step->kind, {.u = (uint32_t)step->a | (uint64_t)(uint32_t)step->b << 32}};
            break;
        case STEP_ARGUMENT:
            *slot = argument_at(step->kind, (const char *)arguments[step->a] + step->b);
            break;
        case STEP_CONVERT:
            *slot = converted(slots[step->a], step->kind);
            break;
        case STEP_CALL:
            *slot = host_function_apply(step->kind, slots[step->a], slots[step->b]);
            break;
        case STEP_APPLY:
            if (apply_quickly(step->kind, slots[step->a], slots[step->b], slot) ||
                scalar_apply(step->kind, slots[step->a], slots[step->b], slot))
                break;
            *message = "its host code or a loop's step divides by zero, or shifts too far";
            return PLAN_FAILED;
        case STEP_JUMP:
            next = step->a;
            break;
        case STEP_BRANCH:
            next = converted(*slot, SCALAR_BOOL).value.i ? next : step->a;
            break;
        case STEP_REQUIRE:
            if (scalar_is_true(*slot))
                break;
            *message = kernel->messages.items[step->a];
            return PLAN_FAILED;
        case STEP_PASS:
            scalar_store(*slot, pointers[step->a] = &passed[step->a]);
            break;
        case STEP_LAUNCH: {
            PlannedLaunch planned = {step->a,
                                     {slot[0].value.i, slot[1].value.i, slot[2].value.i},
                                     {slot[3].value.i, slot[4].value.i, slot[5].value.i},
                                     pointers};
            if (!is_empty(&planned) && !launch(context, &planned))
                return PLAN_STOPPED;
            break;
        }
        case STEP_COUNT:
            break;
        }
    }
    return PLAN_FINISHED;
}
