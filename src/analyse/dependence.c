#include "analyse/dependence.h"

#include "support/numbers.h"
#include "tree/walk.h"

#include <stdlib.h>

static bool resolve_position(Resolver *resolver, const Symbol *symbol, Polynomial *value)
{
    Dependences *dependences = (Dependences *)resolver;
    Facts *facts = dependences->facts;
    Unit *unit = facts->unit;
    const Fact *fact = fact_of(facts, symbol);
    const Stmt *loop = fact->parallel;
    Polynomial *known = map_get(&dependences->resolved, symbol);
    bool is_position = loop && loop->parallel.level == LEVEL_INNER &&
                       is_stable_expr(facts, loop->start) && is_stable_expr(facts, loop->stride);
    if (!known && !is_position && !facts->resolver.resolve(&facts->resolver, symbol, value))
        return false;
    if (!known) {
        known = ARENA_NEW(unit->scratch, Polynomial);
        *known = polynomial_of(unit, is_position ? loop->start : fact->definition, resolver);
        if (is_position)
            *known = polynomial_add(
                unit, *known, 1,
                polynomial_multiply(
                    unit, polynomial_of(unit, loop->stride, resolver),
                    polynomial_factor(unit, dependences->positions[loop->parallel.dim])));
        map_put(unit->scratch, &dependences->resolved, symbol, known);
    }
    *value = *known;
    return true;
}

Dependences *dependences_new(Facts *facts, const int64_t extents[DIMENSIONS])
{
    Unit *unit = facts->unit;
    Dependences *dependences = ARENA_NEW(unit->scratch, Dependences);
    *dependences = (Dependences){.resolver.resolve = resolve_position, .facts = facts};
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        Symbol *position = symbol_local(unit, TYPE_INT, "position");
        position->axes = AXIS_INNER(dim);
        position->extent = extents[dim] ? extents[dim] : INT32_MAX;
        dependences->positions[dim] = expr_name(unit, position);
    }
    return dependences;
}

Touch touch_of(Dependences *dependences, Access access, Axes axes, bool by_all)
{
    Touch touch = {.access = access, .offset.is_unknown = true, .axes = axes, .by_all = by_all};
    if (access.place && access.region.base && type_size(access.place->type) > 0)
        touch.offset = offset_of_place(dependences->facts, access.place, &dependences->resolver);
    return touch;
}

/* The question is put as: can the sum of coefficient * unknown fall within `wanted`? */
typedef struct {
    int64_t coefficient;
    Range range;
} Unknown;

typedef struct {
    Unknown unknowns[2 * MAX_TERMS + DIMENSIONS];
    int count, budget;
} Equation;

static int larger_first(const void *a, const void *b)
{
    int64_t x = ((const Unknown *)a)->coefficient, y = ((const Unknown *)b)->coefficient;
    return (x < y) - (x > y);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}
static int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static bool may_solve(Equation *equation, int first, Range wanted)
{
    if (first == equation->count)
        return wanted.low <= 0 && wanted.high >= 0;
    Unknown unknown = equation->unknowns[first];
    int64_t divisor = unknown.coefficient;
    Range rest = {0, 0};
    for (int i = first + 1; i < equation->count; ++i) {
        Unknown other = equation->unknowns[i];
        divisor = common_divisor(divisor, other.coefficient);
        rest.low =
            saturating_add(rest.low, saturating_multiply(other.coefficient, other.range.low));
        rest.high =
            saturating_add(rest.high, saturating_multiply(other.coefficient, other.range.high));
    }
    if (divide_down(wanted.high, divisor) < divide_up(wanted.low, divisor))
        return false;
    int64_t least = max64(unknown.range.low,
                          divide_up(saturating_add(wanted.low, -rest.high), unknown.coefficient));
    int64_t most = min64(unknown.range.high,
                         divide_down(saturating_add(wanted.high, -rest.low), unknown.coefficient));
    for (int64_t value = least; value <= most; ++value) {
        int64_t taken = saturating_multiply(value, unknown.coefficient);
        if (--equation->budget < 0 || llabs(taken) > INT64_MAX / 4 ||
            may_solve(equation, first + 1, (Range){wanted.low - taken, wanted.high - taken}))
            return true;
    }
    return false;
}

static void add_unknown(Equation *equation, int64_t coefficient, Range range)
{
    if (coefficient)
        equation->unknowns[equation->count++] =
            coefficient > 0 ? (Unknown){coefficient, range}
                            : (Unknown){-coefficient, {-range.high, -range.low}};
}

static bool has_solution(Equation *equation, Range wanted)
{
    enum { MOST_STEPS = 200 };
    equation->budget = MOST_STEPS;
    qsort(equation->unknowns, (size_t)equation->count, sizeof(Unknown), larger_first);
    return may_solve(equation, 0, wanted);
}

/* The same for every thread, and from one statement to the next. */
static bool is_invariant(Facts *facts, const Term *term)
{
    for (int i = 0; i < term->count; ++i) {
        if (!is_stable_expr(facts, term->factors[i]))
            return false;
        EACH_SUBEXPR (part, facts->unit, term->factors[i]) {
            const Fact *fact =
                part->kind == EXPR_NAME && !part->is_constant ? fact_of(facts, part->symbol) : NULL;
            if (fact && ((fact->varies & AXES_INNER) || fact->is_in_serial_loop ||
                         (fact->scope & AXES_INNER)))
                return false;
        }
    }
    return true;
}

static void add_terms(Facts *facts, Equation *equation, Polynomial polynomial, int64_t sign)
{
    EACH (term, polynomial.terms)
        add_unknown(equation, sign * term.coefficient,
                    term.count == 1 ? range_of(facts, term.factors[0]) : range_of_type(TYPE_WIDE));
}

/* A copy in `room`, which holds MAX_TERMS. */
static Polynomial copied_into(Term *room, Polynomial polynomial)
{
    EACH (term, polynomial.terms)
        room[term_at] = term;
    polynomial.terms.items = room;
    polynomial.terms.capacity = MAX_TERMS;
    return polynomial;
}

static void take_from_both(Polynomial *first, Polynomial *second, Term term)
{
    term.coefficient = -term.coefficient;
    polynomial_add_term(first, term);
    polynomial_add_term(second, term);
}

static int64_t coefficient_of(Polynomial polynomial, const Term *like)
{
    EACH_REF (term, polynomial.terms)
        if (terms_are_alike(term, like))
            return term->coefficient;
    return 0;
}

static bool offsets_may_meet(Dependences *dependences, const Touch *a, const Touch *b, Axes axes)
{
    Facts *facts = dependences->facts;
    Term room[2][MAX_TERMS];
    Polynomial first = copied_into(room[0], a->offset), second = copied_into(room[1], b->offset);
    EACH (term, a->offset.terms)
        if (coefficient_of(second, &term) && is_invariant(facts, &term))
            take_from_both(&first, &second, term);
    /* Where both move alike along a dimension, only the difference of their positions matters. */
    int64_t slopes[DIMENSIONS] = {0};
    bool may_differ_unseen = false;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        Term position = {0, 1, {dependences->positions[dim]}};
        position.coefficient = coefficient_of(first, &position);
        if (position.coefficient && position.coefficient == coefficient_of(second, &position)) {
            slopes[dim] = position.coefficient;
            take_from_both(&first, &second, position);
        } else if ((axes & AXIS_INNER(dim)) && position.factors[0]->symbol->extent > 1) {
            may_differ_unseen |= a->by_all || b->by_all || ((a->axes | b->axes) & AXIS_INNER(dim));
        }
    }
    if (first.is_unknown || second.is_unknown)
        return true;
    int64_t gap = second.constant - first.constant;
    Range wanted = {gap - type_size(a->access.place->type) + 1,
                    gap + type_size(b->access.place->type) - 1};
    /* Case by case: the first dimension in which the positions differ, and in which direction. */
    for (int choice = 0; choice < (may_differ_unseen ? 1 : 2 * DIMENSIONS); ++choice) {
        int differing = may_differ_unseen ? -1 : choice / 2;
        if (differing >= 0 && !slopes[differing])
            continue;
        Equation equation;
        equation.count = 0;
        add_terms(facts, &equation, first, 1);
        add_terms(facts, &equation, second, -1);
        for (int dim = (int)max64(differing, 0); dim < DIMENSIONS; ++dim) {
            int64_t reach = dependences->positions[dim]->symbol->extent - 1;
            add_unknown(&equation, slopes[dim],
                        dim != differing ? (Range){-reach, reach}
                        : choice % 2     ? (Range){-reach, -1}
                                         : (Range){1, reach});
        }
        if (has_solution(&equation, wanted))
            return true;
    }
    return false;
}

bool touches_are_alike(const Touch *a, const Touch *b)
{
    const Access *one = &a->access, *other = &b->access;
    if (one->region.base != other->region.base || one->region.spaces != other->region.spaces ||
        one->region.is_pointee != other->region.is_pointee || one->writes != other->writes ||
        one->update != other->update || a->axes != b->axes || a->by_all != b->by_all)
        return false;
    if (a->offset.is_unknown || b->offset.is_unknown)
        return a->offset.is_unknown && b->offset.is_unknown;
    bool are_alike = a->offset.constant == b->offset.constant &&
                     a->offset.terms.count == b->offset.terms.count &&
                     type_size(one->place->type) == type_size(other->place->type);
    EACH_REF (term, a->offset.terms)
        are_alike = are_alike && coefficient_of(b->offset, term) == term->coefficient;
    return are_alike;
}

static bool updates_commute(const Access *a, const Access *b)
{
    return a->update != OP_NONE &&
           (a->update == OP_SUB ? OP_ADD : a->update) ==
               (b->update == OP_SUB ? OP_ADD : b->update) &&
           a->update <= OP_MUL && a->update != OP_SHL && a->update != OP_SHR;
}

bool touches_conflict(Dependences *dependences, const Touch *a, const Touch *b, Axes axes)
{
    Region one = a->access.region, other = b->access.region;
    one.spaces &= ~(unsigned)SPACE_PRIVATE;
    if ((!a->access.writes && !b->access.writes) || !regions_may_overlap(one, other) ||
        updates_commute(&a->access, &b->access))
        return false;
    if (!a->axes && !b->axes && !a->by_all && !b->by_all)
        return false;
    return one.base != other.base || a->offset.is_unknown || b->offset.is_unknown ||
           offsets_may_meet(dependences, a, b, axes);
}
