#include "analyse/axis.h"

#include "analyse/memory.h"
#include "support/numbers.h"
#include "tree/walk.h"

static const AxisInfo nothing = {1, 1, 1};

static int64_t times(int64_t a, int64_t b)
{
    return min64(UNBOUNDED, a * b);
}
static int64_t largest_divisor(int64_t value)
{
    return value ? min64(UNBOUNDED, (int64_t)((uint64_t)value & -(uint64_t)value & INT64_MAX) |
                                        (value == INT64_MIN))
                 : UNBOUNDED;
}

/* The divisibility at the starts of groups of `length`, where neighbours differ by `step`. */
static int64_t at_groups(AxisInfo info, int64_t length, int64_t step)
{
    return length >= info.contiguity ? info.divisibility
                                     : min64(info.divisibility, times(length, step));
}

static int64_t of_each(AxisInfo info)
{
    return at_groups(info, 1, 1);
}

static AxisInfo sum(AxisInfo a, AxisInfo b, bool subtracts, int64_t step)
{
    int64_t length =
        max64(min64(a.contiguity, b.constancy), subtracts ? 1 : min64(a.constancy, b.contiguity));
    return (AxisInfo){length, min64(at_groups(a, length, step), at_groups(b, length, step)),
                      min64(a.constancy, b.constancy)};
}

/* Arithmetic that wraps can do so inside a group, unless the group is aligned. */
static AxisInfo wrapped(AxisInfo info, const Type *type)
{
    int64_t values = type_size(type) < 4 ? (int64_t)1 << (8 * type_size(type) - 1) : UNBOUNDED;
    int64_t length = min64(min64(info.contiguity, info.divisibility), values);
    return (AxisInfo){length, min64(at_groups(info, length, 1), values), info.constancy};
}

static AxisInfo converted(AxisStudy *study, const Expr *operand, const Type *type)
{
    AxisInfo info = axis_of(study, operand);
    const Type *from = operand->type;
    if (type->kind == TYPE_POINTER && type_is_address(from)) {
        int64_t size = type_size(from->target);
        return size == type_size(type->target)
                   ? info
                   : (AxisInfo){1, at_groups(info, 1, largest_divisor(max64(size, 1))),
                                info.constancy};
    }
    if (!type_is_integer(type) || !type_is_integer(from) || type->scalar == SCALAR_BOOL)
        return (AxisInfo){1, 1, info.constancy};
    Range range = range_of(study->facts, operand), limits = range_of_type(type);
    bool keeps_value =
        from->scalar == type->scalar ||
        (range.low >= (type->scalar == SCALAR_U64 ? 0 : limits.low) && range.high <= limits.high);
    return keeps_value ? info : wrapped(info, type);
}

static AxisInfo scaled(AxisInfo a, AxisInfo b)
{
    return (AxisInfo){1, times(of_each(a), of_each(b)), min64(a.constancy, b.constancy)};
}

static AxisInfo displaced(AxisStudy *study, const Expr *pointer, const Expr *index, bool subtracts)
{
    int64_t size = largest_divisor(
        type_is_address(pointer->type) ? max64(type_size(pointer->type->target), 1) : 1);
    AxisInfo offset = axis_of(study, index);
    offset.divisibility = times(offset.divisibility, size);
    return sum(axis_of(study, pointer), offset, subtracts, size);
}

/* The length of the groups in which contiguous `a` stays between two multiples of `b`. */
static int64_t between_multiples(AxisInfo a, AxisInfo b)
{
    return min64(min64(a.contiguity, a.divisibility), min64(b.constancy, of_each(b)));
}

static AxisInfo of_arithmetic(AxisStudy *study, const Expr *expr, AxisInfo a, AxisInfo b)
{
    int64_t both = min64(a.constancy, b.constancy), constant = 0;
    bool is_constant = expr_is_int(expr->right, &constant);
    Operator op = expr->op;
    if ((op == OP_SHL || op == OP_SHR) && is_constant && constant >= 0 && constant < 30) {
        constant = (int64_t)1 << constant;
        b = (AxisInfo){1, constant, UNBOUNDED};
        op = op == OP_SHL ? OP_MUL : OP_DIV;
    } else if (op == OP_BIT_AND && is_constant && constant < INT32_MAX &&
               is_power_of_two(constant + 1)) {
        b = (AxisInfo){1, largest_divisor(constant + 1), UNBOUNDED};
        op = OP_MOD;
    }
    bool rounds_down = (op == OP_DIV || op == OP_MOD) &&
                       (op != expr->op || scalar_is_unsigned(expr->type->scalar) ||
                        range_of(study->facts, expr->left).low >= 0);
    int64_t group = rounds_down ? between_multiples(a, b) : 1;
    if ((op == OP_MUL || op == OP_DIV) && constant == 1)
        return a;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return sum(a, b, op == OP_SUB, 1);
    case OP_MUL:
        return expr_is(expr->left, 1) ? b : scaled(a, b);
    case OP_DIV:
        return (AxisInfo){1, is_power_of_two(constant) ? max64(1, of_each(a) / constant) : 1,
                          max64(both, group)};
    case OP_MOD:
        return (AxisInfo){group, min64(at_groups(a, group, 1), of_each(b)), both};
    case OP_LT:
    case OP_GE:
        return (AxisInfo){1, 1, max64(both, between_multiples(a, b))};
    case OP_GT:
    case OP_LE:
        return (AxisInfo){1, 1, max64(both, between_multiples(b, a))};
    default:
        return (AxisInfo){1, 1, both};
    }
}

static AxisInfo of_binary(AxisStudy *study, const Expr *expr)
{
    if (expr->type->kind == TYPE_POINTER && expr->op != OP_COMMA)
        return type_is_address(expr->left->type)
                   ? displaced(study, expr->left, expr->right, expr->op == OP_SUB)
                   : displaced(study, expr->right, expr->left, false);
    const Type *type = type_scalar(scalar_common(
        expr->left->type->scalar,
        expr->op == OP_SHL || expr->op == OP_SHR ? SCALAR_I32 : expr->right->type->scalar));
    AxisInfo info = of_arithmetic(study, expr, converted(study, expr->left, type),
                                  converted(study, expr->right, type));
    if (!type_is_integer(expr->type))
        return (AxisInfo){1, 1, info.constancy};
    return scalar_is_unsigned(expr->type->scalar) ? wrapped(info, expr->type) : info;
}

static AxisInfo of_counter(AxisStudy *study, const Symbol *counter, const Fact *fact)
{
    const Expr *start = fact->parallel ? fact->parallel->start : fact->counting->start,
               *stride = fact->parallel ? fact->parallel->stride : fact->counting->stride;
    if (!stride || !type_is_integer(stride->type) ||
        (!fact->parallel &&
         (!is_stable_expr(study->facts, stride) || expr_mentions(stride, counter))))
        return nothing;
    bool is_axis = fact->parallel && parallel_axis(fact->parallel) == study->axis;
    AxisInfo number = is_axis ? (AxisInfo){UNBOUNDED, UNBOUNDED, 1} : (AxisInfo){1, 1, UNBOUNDED};
    AxisInfo info =
        sum(converted(study, start, counter->type),
            expr_is(stride, 1) ? number : scaled(number, axis_of(study, stride)), false, 1);
    return counter->type->scalar == SCALAR_I32 || counter->type->scalar == SCALAR_I64
               ? info
               : wrapped(info, counter->type);
}

static AxisInfo with_hints(const AxisStudy *study, const Symbol *symbol, AxisInfo info)
{
    const Hints *hints = symbol->hints;
    int dim = study->source_dim;
    if (!hints || (dim < 0 && fact_of(study->facts, symbol)->is_declared))
        return info;
    int64_t length = dim < 0 ? 0 : hints->contiguous[dim],
            step = symbol->type->target ? largest_divisor(max64(type_size(symbol->type->target), 1))
                                        : 1;
    int64_t multiple = dim < 0 ? 0 : hints->multiple_of[dim];
    /* With no run along x, a promise about the first of each run is about every value. */
    if (!hints->contiguous[0] && !fact_of(study->facts, symbol)->is_declared)
        multiple = max64(multiple, hints->multiple_of[0]);
    if (length && length != info.contiguity &&
        (length > info.contiguity || multiple > at_groups(info, length, step))) {
        info.divisibility = at_groups(info, length, step);
        info.contiguity = length;
    }
    info.divisibility = max64(info.divisibility, multiple);
    info.constancy = max64(info.constancy, dim < 0 ? 1 : hints->constancy[dim]);
    return info;
}

static AxisInfo of_variable(AxisStudy *study, const Symbol *symbol)
{
    const Fact *fact = fact_of(study->facts, symbol);
    AxisInfo info = nothing;
    if (symbol->axes == study->axis && symbol->storage != STORAGE_PARTIAL)
        info = (AxisInfo){UNBOUNDED, UNBOUNDED, 1};
    else if (fact->definition)
        info = converted(study, fact->definition, symbol->type);
    else if (fact->parallel || fact->counting)
        info = of_counter(study, symbol, fact);
    if (!is_stable(study->facts, symbol))
        return info;
    EACH (assumption, study->assumptions)
        if (assumption.symbol == symbol)
            info.divisibility = assumption.multiple;
    return with_hints(study, symbol, info);
}

static AxisInfo of_name(AxisStudy *study, const Symbol *symbol)
{
    AxisInfo *info = map_get(&study->known, symbol);
    if (!info) {
        info = ARENA_CLONE(study->facts->unit->scratch, &nothing);
        map_put(study->facts->unit->scratch, &study->known, symbol, info);
        *info = of_variable(study, symbol);
    }
    AxisInfo result = *info;
    if (!(fact_of(study->facts, symbol)->varies & study->axis) && result.contiguity == 1)
        result.constancy = UNBOUNDED;
    return result;
}

static AxisInfo of_conditional(AxisStudy *study, const Expr *expr)
{
    AxisInfo a = converted(study, expr->then, expr->type),
             b = converted(study, expr->otherwise, expr->type);
    int64_t choice = axis_of(study, expr->test).constancy,
            length = min64(min64(a.contiguity, b.contiguity), choice);
    return (AxisInfo){length, min64(at_groups(a, length, 1), at_groups(b, length, 1)),
                      min64(min64(a.constancy, b.constancy), choice)};
}

AxisInfo axis_of(AxisStudy *study, const Expr *expr)
{
    int64_t value;
    if (expr->is_constant)
        return (AxisInfo){1, expr_is_int(expr, &value) ? largest_divisor(value) : 1, UNBOUNDED};
    if (expr->holds & (HAS_WRITE | HAS_CALL))
        return (AxisInfo){
            1, 1, variation_of(study->facts, expr, study->axis) & study->axis ? 1 : UNBOUNDED};
    if (expr->type->kind == TYPE_ARRAY) {
        AxisInfo row = axis_of_address(study, expr);
        return (AxisInfo){1, at_groups(row, 1, largest_divisor(max64(type_size(expr->type), 1))),
                          row.constancy};
    }
    switch (expr->kind) {
    case EXPR_NAME:
        return of_name(study, expr->symbol);
    case EXPR_BINARY:
        return of_binary(study, expr);
    case EXPR_CAST:
        return converted(study, expr->operand, expr->type);
    case EXPR_CONDITIONAL:
        return of_conditional(study, expr);
    case EXPR_ADDRESS:
        return axis_of_address(study, expr->operand);
    case EXPR_INDEX:
    case EXPR_DEREFERENCE:
        if (region_of_place(study->facts, expr).spaces & SPACE_PRIVATE)
            return (AxisInfo){
                1, 1, variation_of(study->facts, expr, study->axis) & study->axis ? 1 : UNBOUNDED};
        return (AxisInfo){1, 1, axis_of_address(study, expr).constancy};
    default:
        break;
    }
    AxisInfo info = {1, 1, UNBOUNDED};
    EACH (operand, expr_operands(expr))
        info.constancy = min64(info.constancy, axis_of(study, operand).constancy);
    return info;
}

AxisInfo axis_of_address(AxisStudy *study, const Expr *place)
{
    if (place->kind == EXPR_INDEX)
        return displaced(study, place->base, place->index, false);
    if (place->kind == EXPR_DEREFERENCE)
        return axis_of(study, place->operand);
    if (place->kind == EXPR_MEMBER)
        return (AxisInfo){1, 1, axis_of_address(study, place->operand).constancy};
    if (place->kind != EXPR_NAME)
        return nothing;
    return (AxisInfo){1, max64(place->symbol->alignment, 1),
                      fact_of(study->facts, place->symbol)->varies & study->axis ? 1 : UNBOUNDED};
}

int access_width(AxisStudy *study, const Expr *place, int run)
{
    int64_t size = type_size(place->type);
    if (place->type->kind != TYPE_SCALAR || (place->type->qualifiers & QUALIFIER_VOLATILE) ||
        (place->holds & (HAS_WRITE | HAS_CALL)))
        return 1;
    Region region = region_of_place(study->facts, place);
    if (!region.spaces || (region.spaces & SPACE_PRIVATE))
        return 1;
    AxisInfo address = axis_of_address(study, place);
    return (int)max64(1, min64(min64(address.contiguity, address.divisibility / size),
                               min64(largest_divisor(run), WIDEST_ACCESS / size)));
}
