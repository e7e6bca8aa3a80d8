#include "tree/polynomial.h"

#include "support/numbers.h"
#include "tree/walk.h"

static const Polynomial unknown = {.is_unknown = true};

static bool is_huge(int64_t value)
{
    return value > INT64_MAX / 4 || value < -INT64_MAX / 4;
}

bool terms_are_alike(const Term *a, const Term *b)
{
    unsigned matched = 0;
    for (int i = 0; i < a->count && a->count == b->count; ++i) {
        int j = 0;
        while (j < b->count && ((matched >> j & 1) || !expr_equal(a->factors[i], b->factors[j])))
            ++j;
        if (j == b->count)
            return false;
        matched |= 1U << j;
    }
    return a->count == b->count;
}

void polynomial_add_term(Polynomial *sum, Term term)
{
    if (!term.count) {
        sum->constant = saturating_add(sum->constant, term.coefficient);
        sum->is_unknown |= is_huge(sum->constant);
        return;
    }
    EACH_REF (old, sum->terms) {
        if (!terms_are_alike(old, &term))
            continue;
        term.coefficient = saturating_add(term.coefficient, old->coefficient);
        *old = sum->terms.items[--sum->terms.count];
        break;
    }
    sum->is_unknown |= is_huge(term.coefficient) || sum->terms.count == MAX_TERMS;
    if (term.coefficient && !sum->is_unknown)
        sum->terms.items[sum->terms.count++] = term;
}

static void add_product(Polynomial *sum, Term multiplier, Polynomial multiplicand)
{
    sum->is_unknown |= multiplicand.is_unknown;
    for (int i = -1; i < multiplicand.terms.count && !sum->is_unknown; ++i) {
        Term term =
            i < 0 ? (Term){.coefficient = multiplicand.constant} : multiplicand.terms.items[i];
        term.coefficient = saturating_multiply(term.coefficient, multiplier.coefficient);
        sum->is_unknown |= term.count + multiplier.count > MAX_FACTORS;
        for (int j = 0; j < multiplier.count && !sum->is_unknown; ++j)
            term.factors[term.count++] = multiplier.factors[j];
        polynomial_add_term(sum, term);
    }
}

/* Results are worked out in room for MAX_TERMS on the stack, and then take only what they need. */
static Polynomial kept(Unit *unit, Polynomial result)
{
    result.terms.capacity = result.terms.count;
    result.terms.items =
        arena_copy(unit->scratch, result.terms.items, sizeof(Term) * (size_t)result.terms.count);
    return result;
}

Polynomial polynomial_add(Unit *unit, Polynomial a, int64_t scale, Polynomial b)
{
    Term room[MAX_TERMS];
    Polynomial sum = {.terms = {room, 0, MAX_TERMS}};
    add_product(&sum, (Term){.coefficient = 1}, a);
    add_product(&sum, (Term){.coefficient = scale}, b);
    return kept(unit, sum);
}

Polynomial polynomial_multiply(Unit *unit, Polynomial a, Polynomial b)
{
    Term room[MAX_TERMS];
    Polynomial product = {.terms = {room, 0, MAX_TERMS}, .is_unknown = a.is_unknown};
    add_product(&product, (Term){.coefficient = a.constant}, b);
    EACH (term, a.terms)
        add_product(&product, term, b);
    return kept(unit, product);
}

Polynomial polynomial_factor(Unit *unit, const Expr *factor)
{
    return kept(unit, (Polynomial){.terms = {&(Term){1, 1, {factor}}, 1, 1}});
}

static bool takes_apart(const Expr *expr, bool allows_wrapping)
{
    ScalarKind kind = expr->type->scalar;
    if (kind != SCALAR_I32 && kind != SCALAR_I64 &&
        !(allows_wrapping && (kind == SCALAR_U32 || kind == SCALAR_U64)))
        return false;
    if (expr->kind == EXPR_CAST)
        return expr->operand->type->scalar <= kind;
    if (expr->kind == EXPR_UNARY)
        return expr->op == OP_PLUS || expr->op == OP_NEGATE;
    if (expr->kind != EXPR_BINARY || !type_is_integer(expr->left->type))
        return false;
    return expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL ||
           (expr->op == OP_SHL && expr->right->is_constant && expr->right->value.value.u < 31);
}

bool is_polynomial_operation(const Expr *expr)
{
    return takes_apart(expr, false);
}

Polynomial polynomial_of(Unit *unit, const Expr *expr, Resolver *resolver)
{
    Polynomial value = {0};
    if (expr_is_int(expr, &value.constant))
        return is_huge(value.constant) ? unknown : value;
    if (expr->kind == EXPR_NAME && resolver && resolver->resolve &&
        resolver->resolve(resolver, expr->symbol, &value))
        return value;
    if (!takes_apart(expr, resolver && resolver->allows_wrapping))
        return expr->holds & HAS_WRITE ? unknown : polynomial_factor(unit, expr);
    Polynomial left = polynomial_of(unit, expr->left, resolver);
    if (left.is_unknown || expr->count == 1)
        return expr->op == OP_NEGATE ? polynomial_add(unit, (Polynomial){0}, -1, left) : left;
    if (expr->op == OP_SHL)
        return polynomial_add(unit, (Polynomial){0}, (int64_t)1 << expr->right->value.value.i,
                              left);
    Polynomial right = polynomial_of(unit, expr->right, resolver);
    return expr->op == OP_MUL ? polynomial_multiply(unit, left, right)
                              : polynomial_add(unit, left, expr->op == OP_ADD ? 1 : -1, right);
}

Polynomial polynomial_slope(Unit *unit, Polynomial polynomial, const Symbol *symbol)
{
    Term room[MAX_TERMS];
    Polynomial slope = {.terms = {room, 0, MAX_TERMS}, .is_unknown = polynomial.is_unknown};
    EACH (term, polynomial.terms) {
        Term rest = {.coefficient = term.coefficient};
        for (int i = 0; i < term.count; ++i) {
            if (expr_is_name(term.factors[i], symbol))
                continue;
            slope.is_unknown |= expr_mentions(term.factors[i], symbol);
            rest.factors[rest.count++] = term.factors[i];
        }
        slope.is_unknown |= rest.count < term.count - 1;
        if (rest.count < term.count)
            polynomial_add_term(&slope, rest);
    }
    return kept(unit, slope);
}

bool polynomial_is_constant(Polynomial polynomial, int64_t *value)
{
    if (polynomial.is_unknown || polynomial.terms.count)
        return false;
    *value = polynomial.constant;
    return true;
}

bool polynomial_is_zero(Polynomial polynomial)
{
    int64_t value = 0;
    return polynomial_is_constant(polynomial, &value) && !value;
}
