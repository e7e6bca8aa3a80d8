#include "tree/stmt.h"

#include "support/diag.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "tree/builtin.h"

static void absorb(Stmt *stmt, const Stmt *part)
{
    stmt->contains |= part->contains;
    stmt->holds |= part->holds;
    stmt->loop_axes |= part->loop_axes;
    stmt->size = (int)min64((int64_t)stmt->size + part->size, INT32_MAX);
    stmt->depth = (int)max64(stmt->depth, part->depth + 1);
}

static unsigned own_bits(const Stmt *stmt)
{
    unsigned bits = CONTAINS(stmt->kind);
    if (stmt->kind == STMT_BREAK)
        bits |= ESCAPES_BY_BREAK;
    if (stmt->kind == STMT_CONTINUE)
        bits |= ESCAPES_BY_CONTINUE;
    if (stmt_is_level(stmt, LEVEL_OUTER))
        bits |= CONTAINS_OUTER;
    if (stmt_is_level(stmt, LEVEL_INNER))
        bits |= CONTAINS_INNER;
    if (stmt->kind == STMT_EXPR && expr_calls(stmt->expr, "okl_load_tile okl_store_tile"))
        bits |= CONTAINS_GROUP_CALL;
    return bits;
}

const Stmt *stmt_make(Unit *unit, Stmt model)
{
    Stmt *stmt = ARENA_CLONE(unit->arena, &model);
    if (!stmt->span.offset)
        stmt->span = unit->span;
    stmt->contains = own_bits(stmt);
    stmt->holds = 0;
    stmt->loop_axes =
        stmt->kind == STMT_PARALLEL && stmt->parallel.dim >= 0 ? parallel_axis(stmt) : 0;
    stmt->depth = stmt->size = 1;
    for (int i = 0; i < COUNT_OF(stmt->exprs); ++i)
        stmt->holds |= stmt->exprs[i] ? stmt->exprs[i]->holds : 0;
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        if (stmt->parts[i])
            absorb(stmt, stmt->parts[i]);
    EACH (item, stmt->items)
        absorb(stmt, item);
    if (stmt->kind == STMT_SWITCH)
        stmt->contains &= ~CONTAINS(STMT_CASE);
    if (stmt->kind == STMT_LOOP)
        stmt->contains &= ~(unsigned)ESCAPES_BY_CONTINUE;
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH)
        stmt->contains &= ~(unsigned)ESCAPES_BY_BREAK;
    if (stmt->depth > MAX_STMT_DEPTH)
        diag_fatal(unit, stmt->span, "statements nest deeper than the limit of %d", MAX_STMT_DEPTH);
    return stmt;
}

const Stmt *stmt_expr(Unit *unit, const Expr *expr)
{
    return STMT(unit, STMT_EXPR, .expr = expr);
}

const Stmt *stmt_declare(Unit *unit, Symbol *symbol, const Expr *value)
{
    return STMT(unit, STMT_DECLARATION, .symbol = symbol, .expr = value);
}

const Stmt *stmt_assign(Unit *unit, const Expr *place, const Expr *value)
{
    return stmt_expr(unit, expr_assign(unit, OP_NONE, place, value));
}

const Stmt *stmt_if(Unit *unit, const Expr *test, const Stmt *body, const Stmt *otherwise)
{
    if (!test || (test->is_constant && scalar_is_true(test->value)))
        return body;
    return STMT(unit, STMT_IF, .expr = test, .body = body, .otherwise = otherwise);
}

void stmt_append(Unit *unit, StmtList *list, const Stmt *stmt)
{
    if (stmt && !stmt->is_open)
        PUSH(unit->arena, *list, stmt);
    else if (stmt)
        EACH (item, stmt->items)
            PUSH(unit->arena, *list, item);
}

const Stmt *stmt_block(Unit *unit, StmtList items)
{
    return STMT(unit, STMT_BLOCK, .items = items);
}

const Stmt *stmt_sequence(Unit *unit, StmtList items)
{
    return items.count == 1 ? items.items[0]
                            : STMT(unit, STMT_BLOCK, .items = items, .is_open = true);
}

const Stmt *stmt_pair(Unit *unit, const Stmt *first, const Stmt *second)
{
    StmtList items = {0};
    stmt_append(unit, &items, first);
    stmt_append(unit, &items, second);
    return stmt_sequence(unit, items);
}

const Stmt *stmt_with_body(Unit *unit, const Stmt *stmt, const Stmt *body)
{
    Stmt copy = *stmt;
    copy.body = body;
    return body == stmt->body ? stmt : stmt_make(unit, copy);
}

const Stmt *stmt_count(Unit *unit, Symbol *counter, const Expr *start, const Expr *end,
                       const Expr *step, const Expr *unroll, const Stmt *body)
{
    const Expr *name = expr_name(unit, counter);
    return STMT(unit, STMT_LOOP, .init = stmt_declare(unit, counter, start),
                .expr = expr_binary(unit, OP_LT, name, end),
                .step = expr_is(step, 1) ? expr_step(unit, OP_ADD, name, false)
                                         : expr_assign(unit, OP_ADD, name, step),
                .unroll = unroll, .body = body);
}

StmtList stmt_items(Unit *unit, const Stmt *stmt)
{
    StmtList items = {0};
    if (stmt->kind == STMT_BLOCK)
        return stmt_slice(stmt->items, 0, stmt->items.count);
    PUSH(unit->arena, items, stmt);
    return items;
}

StmtList stmt_slice(StmtList list, int from, int to)
{
    return to > from ? (StmtList){list.items + from, to - from, to - from} : (StmtList){0};
}

const Stmt *stmt_unwrapped(const Stmt *stmt)
{
    while (stmt->kind == STMT_BLOCK && stmt->items.count == 1)
        stmt = stmt->items.items[0];
    return stmt;
}

bool stmt_is_level(const Stmt *stmt, Level level)
{
    return stmt->kind == STMT_PARALLEL && stmt->parallel.level == level;
}

Axes parallel_axis(const Stmt *loop)
{
    if (loop->parallel.dim < 0)
        return loop->parallel.level == LEVEL_INNER ? AXES_INNER : AXES_OUTER;
    return loop->parallel.level == LEVEL_INNER ? AXIS_INNER(loop->parallel.dim)
                                               : AXIS_OUTER(loop->parallel.dim);
}

const Expr *parallel_value(Unit *unit, const Stmt *loop, const Expr *ordinal)
{
    int64_t stride = 0;
    bool counts_down = expr_is_int(loop->stride, &stride) && stride < 0;
    /* The distance covered can exceed an int when the loop starts below zero. */
    bool needs_width = type_size(loop->symbol->type) == 8 ||
                       (loop->start->is_constant && loop->start->value.value.i < INT32_MIN / 2);
    const Expr *steps = needs_width && stride != 1 && stride != -1
                            ? expr_converted(unit, TYPE_WIDE, ordinal)
                            : ordinal;
    const Expr *distance =
        expr_combine(unit, OP_MUL, counts_down ? expr_int(unit, -stride) : loop->stride, steps);
    const Expr *start = loop->start->is_constant && !needs_width
                            ? loop->start
                            : expr_converted(unit, loop->symbol->type, loop->start);
    return expr_is(start, 0) && !counts_down
               ? distance
               : expr_combine(unit, counts_down ? OP_SUB : OP_ADD, start, distance);
}

const Expr *parallel_ordinal(Unit *unit, const Stmt *loop)
{
    const Type *type =
        type_size(loop->symbol->type) == 8 || loop->symbol->type->scalar == SCALAR_U32 ? TYPE_WIDE
                                                                                       : TYPE_INT;
    const Expr *distance =
        expr_combine(unit, OP_SUB, expr_converted(unit, type, expr_name(unit, loop->symbol)),
                     expr_converted(unit, type, loop->start));
    return expr_combine(unit, OP_DIV, distance, expr_converted(unit, type, loop->stride));
}

const Stmt *parallel_as_serial(Unit *unit, const Stmt *loop)
{
    Span enclosing = unit->span;
    unit->span = loop->span;
    const Expr *zero = expr_int(unit, 0), *one = expr_int(unit, 1);
    Symbol *ordinal =
        symbol_local(unit, loop->trips->type->scalar <= SCALAR_I32 ? TYPE_INT : TYPE_WIDE,
                     "%s_number", loop->symbol->name->text);
    const Stmt *counter =
        stmt_declare(unit, loop->symbol, parallel_value(unit, loop, expr_name(unit, ordinal)));
    const Stmt *body = stmt_pair(unit, counter, stmt_sequence(unit, stmt_items(unit, loop->body)));
    const Stmt *serial = stmt_count(unit, ordinal, zero, loop->trips, one, NULL, body);
    unit->span = enclosing;
    return serial;
}
