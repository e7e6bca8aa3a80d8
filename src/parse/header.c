#include "parse/header.h"

#include "tree/polynomial.h"
#include "tree/walk.h"

bool header_counts_down(const Header *header)
{
    return header->comparison == OP_GT || header->comparison == OP_GE;
}

static bool refuse(Unit *unit, Span span, const char *message)
{
    diag_error(unit, span, "%s", message);
    return false;
}

static const Expr *stride_of(Unit *unit, const Expr *step, const Symbol *counter)
{
    if (!step || !expr_target(step) || !expr_is_name(step->left, counter))
        return NULL;
    Operator op = step->op;
    const Expr *amount = step->kind == EXPR_STEP ? expr_int(unit, 1) : step->right;
    if (op == OP_NONE && amount->kind == EXPR_BINARY) {
        op = amount->op;
        amount = expr_is_name(amount->left, counter)                    ? amount->right
                 : op == OP_ADD && expr_is_name(amount->right, counter) ? amount->left
                                                                        : NULL;
    }
    if (!amount || (op != OP_ADD && op != OP_SUB) ||
        (!type_is_integer(amount->type) && amount->type->kind != TYPE_UNKNOWN))
        return NULL;
    int64_t constant;
    if (expr_is_int(amount, &constant))
        return expr_int(unit, op == OP_ADD ? constant : -constant);
    if (scalar_is_unsigned(amount->type->scalar))
        amount = expr_converted(unit, TYPE_WIDE, amount);
    return op == OP_ADD ? amount : expr_unary(unit, OP_NEGATE, amount);
}

static bool read_test(const Expr *test, Header *header)
{
    if (!test || test->kind != EXPR_BINARY || test->op < OP_NE || test->op > OP_GE)
        return false;
    bool is_mirrored = expr_is_name(test->right, header->counter);
    header->bound = is_mirrored ? test->left : test->right;
    header->comparison = is_mirrored ? operator_mirrored(test->op) : test->op;
    if (test->op == OP_NE)
        header->comparison = expr_is(header->stride, 1)    ? OP_LT
                             : expr_is(header->stride, -1) ? OP_GT
                                                           : OP_NONE;
    return header->comparison != OP_NONE &&
           (is_mirrored || expr_is_name(test->left, header->counter)) &&
           (header->bound->type->kind == TYPE_SCALAR || header->bound->type->kind == TYPE_UNKNOWN);
}

bool header_read(Unit *unit, const Stmt *loop, Header *header)
{
    const Stmt *init = loop->init;
    if (loop->form != LOOP_FOR || !init || init->kind != STMT_DECLARATION || !init->expr)
        return refuse(unit, init ? init->span : unit->span,
                      "a parallel loop must declare one counter and give it a start, as in 'for "
                      "(int i = 0; ...'");
    *header = (Header){.counter = init->symbol,
                       .start = init->expr,
                       .stride = stride_of(unit, loop->step, init->symbol)};
    if (!type_is_integer(header->counter->type) || header->counter->type->scalar == SCALAR_BOOL ||
        header->counter->storage != STORAGE_LOCAL)
        return refuse(unit, init->span, "the counter of a parallel loop must be a plain integer");
    if (!header->stride)
        return refuse(unit, loop->step ? loop->step->span : unit->span,
                      "a parallel loop must step its counter with ++, --, += or -=");
    if (!read_test(loop->expr, header))
        return refuse(
            unit, loop->expr ? loop->expr->span : unit->span,
            "a parallel loop must compare its counter with a bound, using <, <=, > or >=");
    const Expr *parts[] = {header->start, header->bound, header->stride};
    for (int i = 0; i < COUNT_OF(parts); ++i)
        if (expr_mentions(parts[i], header->counter) || (parts[i]->holds & HAS_WRITE))
            return refuse(unit, parts[i]->span,
                          "the start, bound and step of a parallel loop cannot use its counter or "
                          "change anything");
    int64_t stride;
    if (expr_is_int(header->stride, &stride) &&
        (!stride || (stride < 0) != header_counts_down(header)))
        return refuse(unit, loop->step->span, "this step never brings the counter to its bound");
    EACH_EXPR_HOLDING (expr, unit, loop->body, HAS_VARIABLE_WRITE)
        if (expr_target(expr) && expr_is_name(expr->left, header->counter))
            return refuse(unit, expr->span,
                          "the counter of a parallel loop cannot be changed in its body");
    if (!header->counter->is_address_taken)
        header->counter->type = type_qualified(unit, header->counter->type, QUALIFIER_CONST);
    return true;
}

/* The first value past the range, less any 1 that an inclusive test adds, as C compares them. */
static const Expr *integer_bound(Unit *unit, const Header *header)
{
    ScalarKind kind = header->bound->type->scalar;
    if (kind == SCALAR_NONE)
        return header->bound;
    if (!scalar_is_float(kind))
        return expr_converted(unit, type_scalar(scalar_common(kind, header->counter->type->scalar)),
                              header->bound);
    bool rounds_up = header->comparison == OP_LT || header->comparison == OP_GE;
    return QUOTE_EXPR(unit, rounds_up ? "($1)ceil($2)" : "($1)floor($2)", TYPE_WIDE, header->bound);
}

static const Expr *distance_between(Unit *unit, const Expr *from, const Expr *to)
{
    int64_t constant;
    Resolver wrapping = {.allows_wrapping = true};
    if (!from->is_constant && from->type->scalar == to->type->scalar &&
        polynomial_is_constant(polynomial_add(unit, polynomial_of(unit, to, &wrapping), -1,
                                              polynomial_of(unit, from, &wrapping)),
                               &constant))
        return expr_int(unit, constant);
    if (from->kind == EXPR_NAME && to->kind == EXPR_BINARY && to->op == OP_ADD &&
        expr_equal(to->left, from))
        return distance_between(unit, expr_int(unit, 0), to->right);
    if (expr_is(from, 0) && to->type->scalar == SCALAR_I32)
        return to;
    return expr_is(from, 0) ? expr_converted(unit, TYPE_WIDE, to)
                            : QUOTE_EXPR(unit, "($1)$2 - ($1)$3", TYPE_WIDE, to, from);
}

const Expr *header_trips(Unit *unit, const Header *header)
{
    const Expr *bound = integer_bound(unit, header),
               *start = expr_converted(unit, header->counter->type, header->start);
    bool counts_down = header_counts_down(header),
         is_inclusive = header->comparison == OP_LE || header->comparison == OP_GE;
    const Expr *distance =
        counts_down ? distance_between(unit, bound, start) : distance_between(unit, start, bound);
    const Expr *step =
        counts_down ? expr_tidy(unit, expr_unary(unit, OP_NEGATE, header->stride)) : header->stride;
    const Expr *trips =
        expr_is(step, 1) && !is_inclusive
            ? distance
            : QUOTE_EXPR(unit, "(($1)$2 + $3 - $4) / $3", TYPE_WIDE, distance, step, !is_inclusive);
    int64_t count;
    return expr_is_int(trips, &count) ? expr_int(unit, count > 0 ? count : 0) : trips;
}

const Expr *header_limit(const Header *header)
{
    ScalarKind kind = scalar_common(header->counter->type->scalar, header->bound->type->scalar);
    return header->comparison == OP_LT && (kind == SCALAR_I32 || kind == SCALAR_I64) ? header->bound
                                                                                     : NULL;
}
