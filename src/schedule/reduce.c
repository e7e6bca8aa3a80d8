/* reduce.c: each thread gathers its own updates, and the threads then combine them. */
#include "analyse/update.h"
#include "schedule/schedule.h"

const Type *partial_type(Unit *unit, const Expr *target, Operator op)
{
    ScalarKind kind = target->type->scalar;
    if (op == OP_AND || op == OP_OR)
        return TYPE_INT;
    return kind == SCALAR_F16 || kind == SCALAR_BF16 ? type_scalar(SCALAR_F32)
                                                     : type_of_value(unit, target->type);
}

typedef struct {
    Rewriter rewriter;
    const Expr *target, *partial;
} Redirection;

static const Expr *redirect_place(Rewriter *rewriter, const Expr *expr)
{
    const Redirection *redirection = (Redirection *)rewriter;
    return expr_equal(expr, redirection->target) ? redirection->partial : NULL;
}

/* A loop inside that names the same target again adds nothing. */
static const Stmt *drop_repetition(Rewriter *rewriter, const Stmt *stmt)
{
    bool repeats = (stmt->kind == STMT_REDUCE || stmt->kind == STMT_SCAN) &&
                   expr_equal(stmt->target, ((Redirection *)rewriter)->target);
    return repeats ? rewrite_stmt(rewriter, stmt->body) : NULL;
}

const Stmt *redirect_updates(Unit *unit, const Stmt *code, const Expr *target, const Expr *partial)
{
    Redirection redirection = {{unit, redirect_place, drop_repetition, 0}, target, partial};
    return rewrite_stmt(&redirection.rewriter, code);
}

typedef struct {
    Rewriter rewriter;
    Axes scope, inner_axes;
} Lowering;

static const char *name_of(const Expr *target)
{
    while (target->count)
        target = target->operands[0];
    return target->kind == EXPR_NAME ? target->symbol->name->text : "reduction";
}

static const Stmt *lower_reduce(Lowering *lowering, const Stmt *reduce)
{
    Unit *unit = lowering->rewriter.unit;
    const Type *type = partial_type(unit, reduce->target, reduce->op);
    Symbol *partial = symbol_local(unit, type, "%s_part", name_of(reduce->target)),
           *total = symbol_local(unit, type, "%s_total", name_of(reduce->target));
    partial->storage = STORAGE_PARTIAL;
    partial->axes = (lowering->inner_axes & ~lowering->scope) | (reduce->loop_axes & AXES_OUTER);
    const Stmt *loop =
        rewrite_stmt(&lowering->rewriter, redirect_updates(unit, reduce->body, reduce->target,
                                                           expr_name(unit, partial)));
    bool spans_blocks = partial->axes & AXES_OUTER;
    const Stmt *combine = STMT(
        unit, STMT_COMBINE, .symbol = total, .op = reduce->op, .value = expr_name(unit, partial),
        .target = spans_blocks ? reduce->target : NULL, .combine.axes = partial->axes);
    const Stmt *update =
        spans_blocks ? NULL : stmt_update(unit, reduce->target, reduce->op, expr_name(unit, total));
    return QUOTE_STMT(unit, "{ $1 $2 $3 $4 }",
                      stmt_declare(unit, partial, identity_of(unit, reduce->op, type)), loop,
                      combine, update);
}

static const Stmt *lower(Rewriter *rewriter, const Stmt *stmt)
{
    Lowering inside = *(Lowering *)rewriter;
    if (stmt->kind == STMT_REDUCE)
        return lower_reduce(&inside, stmt);
    if (stmt->kind == STMT_SCAN)
        return rewrite_stmt(rewriter, lower_scan(rewriter->unit, stmt));
    if (stmt->kind == STMT_PARALLEL)
        inside.scope |= parallel_axis(stmt);
    return rewrite_parts(&inside.rewriter, stmt);
}

const Stmt *lower_collectives(Unit *unit, const Stmt *nest)
{
    Lowering lowering = {{unit, NULL, lower, CONTAINS(STMT_REDUCE) | CONTAINS(STMT_SCAN)},
                         0,
                         nest->loop_axes & AXES_INNER};
    return rewrite_stmt(&lowering.rewriter, nest);
}
