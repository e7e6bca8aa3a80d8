#include "analyse/facts.h"

#include "analyse/memory.h"
#include "support/numbers.h"
#include "tree/builtin.h"
#include "tree/walk.h"

enum { DEEPEST_DEFINITION = 200 };

Fact *fact_of(Facts *facts, const Symbol *symbol)
{
    Fact *fact = map_get(&facts->by_symbol, symbol);
    if (fact)
        return fact;
    fact = ARENA_NEW(facts->unit->scratch, Fact);
    bool is_index = symbol->storage != STORAGE_PARTIAL;
    fact->varies = is_index ? symbol->axes : 0;
    fact->range = symbol->extent ? (Range){0, symbol->extent - 1} : range_of_type(symbol->type);
    if (symbol->builtin && symbol->builtin->result == RESULT_INDEX)
        fact->varies = symbol->name->text[0] == 't' ? AXES_INNER : AXES_OUTER;
    map_put(facts->unit->scratch, &facts->by_symbol, symbol, fact);
    return fact;
}

bool is_stable(Facts *facts, const Symbol *symbol)
{
    const Fact *fact = fact_of(facts, symbol);
    if (fact->counting || (symbol->type->qualifiers & QUALIFIER_CONST))
        return !(symbol->type->qualifiers & QUALIFIER_VOLATILE);
    return !fact->writes && !fact->escapes &&
           (symbol_is_private(symbol) || symbol->kind != SYMBOL_VARIABLE);
}

bool is_stable_expr(Facts *facts, const Expr *expr)
{
    if (expr->holds & (HAS_WRITE | HAS_CALL))
        return false;
    if (expr->is_constant)
        return true;
    if (expr->kind == EXPR_ADDRESS || expr->type->kind == TYPE_ARRAY) {
        const Expr *place = expr->kind == EXPR_ADDRESS ? expr->operand : expr;
        while (place->kind == EXPR_MEMBER)
            place = place->operand;
        expr = place;
        if (place->kind == EXPR_NAME)
            return true;
    } else if (expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE) {
        return false;
    }
    for (int i = 0; i < expr->count; ++i)
        if (!is_stable_expr(facts, expr->operands[i]))
            return false;
    return expr->kind != EXPR_NAME || is_stable(facts, expr->symbol);
}

Axes variation_of(Facts *facts, const Expr *expr, Axes scope)
{
    if (!expr || expr->is_constant)
        return 0;
    Axes axes = expr->kind == EXPR_NAME ? fact_of(facts, expr->symbol)->varies : 0;
    if (expr_target(expr) ||
        (expr->kind == EXPR_CALL &&
         (effects_of(expr->symbol) & ~(unsigned)(EFFECTS_OF_READING & ~EFFECT_READS_ANYWHERE))))
        axes = scope;
    /* A pointer read from memory may lead to anything of this thread's own. */
    if ((expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE) &&
        expr->base->type->kind == TYPE_POINTER &&
        (region_of_pointer(facts, expr->base).spaces & SPACE_PRIVATE))
        axes = scope;
    for (int i = 0; i < expr->count; ++i)
        axes |= variation_of(facts, expr->operands[i], scope);
    return axes;
}

const Counting *counting_of(Facts *facts, const Stmt *loop)
{
    return loop->init && loop->init->kind == STMT_DECLARATION
               ? fact_of(facts, loop->init->symbol)->counting
               : NULL;
}

Axes header_variation(Facts *facts, const Stmt *loop, Axes scope)
{
    if (!counting_of(facts, loop))
        return loop->init || loop->step ? scope : variation_of(facts, loop->expr, scope);
    const Expr *amount = loop->step->kind == EXPR_ASSIGN ? loop->step->right : NULL;
    return variation_of(facts, loop->init->expr, scope) | variation_of(facts, amount, scope) |
           variation_of(facts, loop->expr, scope);
}

static void note_write(Facts *facts, const Expr *place)
{
    const Symbol *variable = place ? expr_variable(place) : NULL;
    if (variable)
        ++fact_of(facts, variable)->writes;
}

/* Returns those that bind pointers. */
static PointerBindingList count_writes(Facts *facts)
{
    Arena *scratch = facts->unit->scratch;
    PointerBindingList bindings = {0};
    EACH_STMT (stmt, facts->unit, facts->code) {
        if (stmt->kind == STMT_DECLARATION && stmt->expr &&
            stmt->symbol->type->kind == TYPE_POINTER)
            PUSH(scratch, bindings, (PointerBinding){stmt->symbol, stmt->expr});
        if (stmt->symbol)
            fact_of(facts, stmt->symbol)->is_declared = true;
        if (stmt->kind == STMT_UPDATE || stmt->kind == STMT_COMBINE)
            note_write(facts, stmt->target);
        if (stmt->kind == STMT_COMBINE && stmt->combine.is_scan)
            note_write(facts, stmt->value);
        EACH_OWN_SUBEXPR_HOLDING (expr, facts->unit, stmt, HAS_VARIABLE_WRITE | HAS_LENDING) {
            note_write(facts, expr_target(expr));
            if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE && expr->left->kind == EXPR_NAME &&
                expr->type->kind == TYPE_POINTER)
                PUSH(scratch, bindings, (PointerBinding){expr->left->symbol, expr->right});
            bool lends = expr->kind == EXPR_ADDRESS ||
                         (expr->type->kind == TYPE_ARRAY && expr_is_place(expr));
            const Symbol *lent =
                lends ? expr_variable(expr->kind == EXPR_ADDRESS ? expr->operand : expr) : NULL;
            if (lent)
                fact_of(facts, lent)->escapes = true;
        }
    }
    return bindings;
}

static void define(Facts *facts, const Stmt *declaration, Fact *fact)
{
    const Expr *value = declaration->expr;
    const Symbol *symbol = declaration->symbol;
    fact->varies = fact->scope | (symbol->storage == STORAGE_EXCLUSIVE ? AXES_INNER : 0);
    if (symbol->axes && symbol->storage != STORAGE_PARTIAL)
        fact->varies = symbol->axes;
    if (!value || symbol->axes || !is_stable(facts, symbol) || symbol->type->kind == TYPE_ARRAY ||
        !symbol_is_private(symbol))
        return;
    fact->varies = variation_of(facts, value, fact->scope);
    EACH_SUBEXPR (part, facts->unit, value)
        if (part->kind == EXPR_NAME)
            fact->depth = (int)max64(fact->depth, part->symbol == symbol
                                                      ? DEEPEST_DEFINITION
                                                      : fact_of(facts, part->symbol)->depth);
    fact->depth += value->depth;
    if (fact->depth > DEEPEST_DEFINITION) {
        fact->depth = 0;
        return;
    }
    fact->definition = value;
    fact->definition_holds = is_stable_expr(facts, value);
    Range range = range_of(facts, value);
    if (range.low >= fact->range.low && range.high <= fact->range.high)
        fact->range = range;
}

static void count_plain_loop(Facts *facts, const Stmt *loop, Axes scope)
{
    const Stmt *init = loop->init;
    const Expr *step = loop->step;
    if (!init || init->kind != STMT_DECLARATION || !init->expr || !loop->expr || !step ||
        !expr_target(step) || !expr_is_name(step->left, init->symbol))
        return;
    Fact *fact = fact_of(facts, init->symbol);
    if (fact->writes != 1 || fact->escapes || !type_is_integer(init->symbol->type) ||
        !symbol_is_private(init->symbol))
        return;
    Counting *counting = ARENA_NEW(facts->unit->scratch, Counting);
    counting->start = init->expr;
    counting->is_subtracted = step->op == OP_SUB;
    if (step->op == OP_ADD || step->op == OP_SUB)
        counting->stride = step->kind == EXPR_STEP ? expr_int(facts->unit, 1) : step->right;
    fact->counting = counting;
    fact->varies = 0;
    fact->varies = header_variation(facts, loop, scope);
    fact->range = range_of_counter(facts, loop, counting);
}

static void study(Facts *facts, const Stmt *stmt, Axes scope, bool is_in_serial_loop)
{
    if (!stmt)
        return;
    Fact *fact = stmt->symbol ? fact_of(facts, stmt->symbol) : NULL;
    if (fact) {
        fact->scope = fact->varies = scope;
        fact->is_in_serial_loop = is_in_serial_loop;
    }
    if (fact && stmt->kind == STMT_DECLARATION)
        define(facts, stmt, fact);
    if (fact && stmt->kind == STMT_PARALLEL) {
        fact->parallel = stmt;
        fact->varies = parallel_axis(stmt) | variation_of(facts, stmt->start, scope) |
                       variation_of(facts, stmt->stride, scope);
        fact->range = range_of_counter(facts, stmt, NULL);
        fact->scope = scope |= parallel_axis(stmt);
    }
    if (stmt->kind == STMT_COPIES)
        scope |= stmt->axes;
    is_in_serial_loop |= stmt->kind == STMT_LOOP;
    study(facts, stmt->init, scope, is_in_serial_loop);
    if (stmt->kind == STMT_LOOP)
        count_plain_loop(facts, stmt, scope);
    study(facts, stmt->body, scope, is_in_serial_loop);
    study(facts, stmt->otherwise, scope, is_in_serial_loop);
    EACH (item, stmt->items)
        study(facts, item, scope, is_in_serial_loop);
}

static bool write_out(Resolver *resolver, const Symbol *symbol, Polynomial *value)
{
    Facts *facts = (Facts *)resolver;
    Fact *fact = fact_of(facts, symbol);
    ScalarKind kind = symbol->type->scalar;
    if (!fact->definition_holds || (kind != SCALAR_I32 && kind != SCALAR_I64) ||
        fact->definition->type->scalar > kind)
        return false;
    if (!fact->polynomial) {
        Polynomial polynomial = polynomial_of(facts->unit, fact->definition, resolver);
        fact->polynomial = ARENA_CLONE(facts->unit->scratch, &polynomial);
    }
    *value = *fact->polynomial;
    return true;
}

Facts *facts_of(Unit *unit, const Stmt *code)
{
    Facts *facts = ARENA_NEW(unit->scratch, Facts);
    *facts = (Facts){.resolver.resolve = write_out, .unit = unit, .code = code};
    trace_pointers(facts, count_writes(facts));
    study(facts, code, 0, code->contains & CONTAINS(STMT_GOTO));
    return facts;
}

Facts *facts_after(Facts *earlier, const Stmt *code)
{
    return earlier->code == code ? earlier : facts_of(earlier->unit, code);
}
