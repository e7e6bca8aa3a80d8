/* range.c: interval arithmetic on integer expressions. */
#include "analyse/facts.h"
#include "support/numbers.h"

static const Range everything = {-INT64_MAX, INT64_MAX};

Range range_of_type(const Type *type)
{
    if (!type_is_integer(type) || type_size(type) == 8)
        return everything;
    int64_t count = type->scalar == SCALAR_BOOL ? 2 : (int64_t)1 << 8 * type_size(type);
    return scalar_is_unsigned(type->scalar) ? (Range){0, count - 1}
                                            : (Range){-count / 2, count / 2 - 1};
}

static Range hull(Range a, Range b)
{
    return (Range){min64(a.low, b.low), max64(a.high, b.high)};
}
static Range negated(Range a)
{
    return (Range){-a.high, -a.low};
}

static Range sum(Range a, Range b)
{
    return (Range){
        a.low == -INT64_MAX || b.low == -INT64_MAX ? -INT64_MAX : saturating_add(a.low, b.low),
        a.high == INT64_MAX || b.high == INT64_MAX ? INT64_MAX : saturating_add(a.high, b.high)};
}

static Range scaled(Range a, int64_t factor)
{
    int64_t one = saturating_multiply(a.low, factor), other = saturating_multiply(a.high, factor);
    return (Range){min64(one, other), max64(one, other)};
}

static Range product(Range a, Range b)
{
    return hull(scaled(a, b.low), scaled(a, b.high));
}

static Range of_binary(Operator op, Range a, Range b, bool is_unsigned)
{
    /* Converted to unsigned, what was negative is huge. */
    bool is_exact = !is_unsigned || a.low >= 0;
    switch (op) {
    case OP_ADD:
        return sum(a, b);
    case OP_SUB:
        return sum(a, negated(b));
    case OP_MUL:
        return product(a, b);
    case OP_DIV:
        return b.low > 0 && is_exact ? hull((Range){a.low / b.low, a.high / b.low},
                                            (Range){a.low / b.high, a.high / b.high})
                                     : everything;
    case OP_MOD:
        return b.low > 0 ? (Range){a.low >= 0 || is_unsigned ? 0 : 1 - b.high, b.high - 1}
                         : everything;
    case OP_SHR:
        return b.low >= 0 && b.high < 63 && is_exact
                   ? hull((Range){a.low >> b.low, a.high >> b.low},
                          (Range){a.low >> b.high, a.high >> b.high})
                   : everything;
    case OP_SHL:
        return a.low >= 0 && b.low >= 0 && b.high < 31 && a.high < 1 << (30 - b.high)
                   ? (Range){a.low << b.low, a.high << b.high}
                   : everything;
    case OP_BIT_AND:
        return a.low >= 0 || b.low >= 0 ? (Range){0, min64(a.low >= 0 ? a.high : INT64_MAX,
                                                           b.low >= 0 ? b.high : INT64_MAX)}
                                        : everything;
    case OP_MIN:
        return is_exact && (!is_unsigned || b.low >= 0)
                   ? (Range){min64(a.low, b.low), min64(a.high, b.high)}
                   : everything;
    case OP_MAX:
        return is_exact && (!is_unsigned || b.low >= 0)
                   ? (Range){max64(a.low, b.low), max64(a.high, b.high)}
                   : everything;
    default:
        return everything;
    }
}

static Range unconverted(Facts *facts, const Expr *expr)
{
    bool is_min = expr_calls(expr, "min okl_min"),
         is_extreme = expr->count == 2 && (is_min || expr_calls(expr, "max okl_max"));
    if (expr->kind == EXPR_NAME)
        return fact_of(facts, expr->symbol)->range;
    if (expr->kind == EXPR_CAST)
        return range_of(facts, expr->operand);
    if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE)
        return negated(range_of(facts, expr->operand));
    if (expr->kind == EXPR_CONDITIONAL)
        return hull(range_of(facts, expr->then), range_of(facts, expr->otherwise));
    if (expr->kind != EXPR_BINARY && !is_extreme)
        return everything;
    return of_binary(is_extreme ? (is_min ? OP_MIN : OP_MAX) : expr->op,
                     range_of(facts, expr->left), range_of(facts, expr->right),
                     scalar_is_unsigned(expr->type->scalar));
}

Range range_of(Facts *facts, const Expr *expr)
{
    int64_t value;
    if (expr_is_int(expr, &value))
        return (Range){value, value};
    Range limits = range_of_type(expr->type),
          range = type_is_integer(expr->type) ? unconverted(facts, expr) : limits;
    if (expr->type->scalar == SCALAR_U64)
        return range.low >= 0 && range.high < INT64_MAX ? range : everything;
    if (range.low >= limits.low && range.high <= limits.high)
        return range;
    bool wraps = scalar_is_unsigned(expr->type->scalar) || expr->kind != EXPR_BINARY ||
                 range.low > limits.high || range.high < limits.low;
    return wraps ? limits : (Range){max64(range.low, limits.low), min64(range.high, limits.high)};
}

/* Runs a loop whose header is all constants, as in `for (n = 128; n > 0; n /= 2)`. */
static bool simulate(const Stmt *loop, Counting *counting, Range *range)
{
    enum { MOST_TRIPS = 128 };
    const Expr *test = loop->expr, *step = loop->step;
    const Symbol *counter = loop->init->symbol;
    if (!counting->start->is_constant || test->kind != EXPR_BINARY ||
        !expr_is_name(test->left, counter) || !test->right->is_constant || step->op == OP_NONE ||
        (step->kind == EXPR_ASSIGN && !step->right->is_constant))
        return false;
    Scalar value = scalar_convert(counting->start->value, counter->type->scalar), passes;
    *range = (Range){value.value.i, value.value.i};
    for (int trips = 0; trips <= MOST_TRIPS && value.value.i != INT64_MIN &&
                        scalar_apply(test->op, value, test->right->value, &passes);
         ++trips) {
        if (!scalar_is_true(passes)) {
            counting->trips = trips;
            return true;
        }
        *range = hull(*range, (Range){value.value.i, value.value.i});
        if (!scalar_apply(step->op, value,
                          step->kind == EXPR_STEP ? scalar_int(1) : step->right->value, &value))
            return false;
        value = scalar_convert(value, counter->type->scalar);
    }
    return false;
}

/* The values seen in the loop's body. */
Range range_of_counter(Facts *facts, const Stmt *loop, Counting *counting)
{
    const Symbol *counter = counting ? loop->init->symbol : loop->symbol;
    Range limits = range_of_type(counter->type), range = limits,
          start = range_of(facts, counting ? counting->start : loop->start);
    if (start.low < limits.low || start.high > limits.high)
        start = limits;
    if (!counting) {
        range = sum(start, product(range_of(facts, loop->stride),
                                   (Range){0, max64(range_of(facts, loop->trips).high, 1) - 1}));
        return (Range){max64(range.low, limits.low), min64(range.high, limits.high)};
    }
    counting->trips = -1;
    if (simulate(loop, counting, &range))
        return range;
    const Expr *test = loop->expr;
    bool is_signed = counter->type->scalar == SCALAR_I32 || counter->type->scalar == SCALAR_I64;
    if (!is_signed || !counting->stride || counting->is_subtracted ||
        range_of(facts, counting->stride).low < 0)
        return limits;
    bool is_bounded = test->kind == EXPR_BINARY && (test->op == OP_LT || test->op == OP_LE) &&
                      expr_is_name(test->left, counter) &&
                      !scalar_is_unsigned(test->right->type->scalar);
    return (Range){start.low,
                   is_bounded
                       ? max64(start.low, min64(limits.high, range_of(facts, test->right).high -
                                                                 (test->op == OP_LT)))
                       : limits.high};
}
