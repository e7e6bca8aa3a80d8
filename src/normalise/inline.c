/* inline.c: a helper that holds @inner loops or barriers becomes part of the nest that calls it. */
#include "normalise/passes.h"
#include "support/limits.h"
#include "tree/jumps.h"

typedef struct {
    Rewriter rewriter;
    int64_t copied;
} Inliner;

static bool must_inline(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->symbol->function &&
           (effects_of(expr->symbol) & EFFECT_NESTED);
}

static const Stmt *inlined_call(Inliner *inliner, const Expr *call, const Expr *result)
{
    Unit *unit = inliner->rewriter.unit;
    const Function *function = call->symbol->function;
    const char *name = call->symbol->name->text;
    inliner->copied += function->body->size;
    if (function->is_recursive)
        diag_fatal(unit, call->span,
                   "'%s' holds parallel loops or barriers, so it cannot call itself", name);
    if (inliner->copied > MAX_INLINED_NODES)
        diag_fatal(unit, call->span, "inlining '%s' exceeds the limit of %d statements", name,
                   MAX_INLINED_NODES);
    StmtList items = {0};
    Map copies = {0};
    EACH (parameter, function->parameters) {
        Symbol *local = symbol_copy(unit, parameter);
        local->storage = STORAGE_LOCAL;
        local->type = type_without(unit, local->type, QUALIFIER_RESTRICT);
        const Expr *argument = call->operands[parameter_at];
        if (argument->is_constant && (local->type->qualifiers & QUALIFIER_CONST))
            local->value = argument;
        map_put(unit->arena, &copies, parameter, expr_name(unit, local));
        stmt_append(unit, &items, stmt_declare(unit, local, argument));
    }
    const Stmt *body = without_return(unit, stmt_duplicate(unit, function->body, &copies), result);
    if (!body)
        diag_fatal(unit, call->span,
                   "'%s' holds parallel loops or barriers, so it cannot return from inside a loop",
                   name);
    stmt_append(unit, &items, body);
    return rewrite_stmt(&inliner->rewriter, stmt_block(unit, items));
}

/* Moves each such call that always runs out in front of its statement. */
typedef struct {
    Rewriter rewriter;
    Inliner *inliner;
    StmtList before;
    bool is_conditional;
} Hoisting;

static const Expr *hoist_call(Rewriter *rewriter, const Expr *expr)
{
    Hoisting *hoisting = (Hoisting *)rewriter;
    Unit *unit = rewriter->unit;
    if (!(expr->holds & HAS_CALL))
        return expr;
    bool was_conditional = hoisting->is_conditional;
    hoisting->is_conditional |=
        expr->kind == EXPR_CONDITIONAL || (expr->kind == EXPR_BINARY && expr->op <= OP_AND);
    const Expr *call = rewrite_operands(rewriter, expr);
    hoisting->is_conditional = was_conditional;
    if (!must_inline(call))
        return call;
    if (was_conditional)
        diag_fatal(unit, call->span,
                   "'%s' holds parallel loops or barriers, so call it in a statement of its own",
                   call->symbol->name->text);
    Symbol *result = call->type->kind == TYPE_VOID
                         ? NULL
                         : symbol_local(unit, type_of_value(unit, call->type), "%s_result",
                                        call->symbol->name->text);
    if (result)
        stmt_append(unit, &hoisting->before, stmt_declare(unit, result, NULL));
    stmt_append(unit, &hoisting->before,
                inlined_call(hoisting->inliner, call, result ? expr_name(unit, result) : NULL));
    return result ? expr_name(unit, result) : expr_int(unit, 0);
}

static const Stmt *inline_calls(Rewriter *rewriter, const Stmt *stmt)
{
    Unit *unit = rewriter->unit;
    if (!(stmt->holds & HAS_CALL))
        return stmt;
    Hoisting hoisting = {{unit, hoist_call, NULL, 0},
                         (Inliner *)rewriter,
                         {0},
                         stmt->kind == STMT_LOOP || stmt->kind == STMT_PARALLEL};
    Stmt copy = *stmt;
    for (int i = 0; i < COUNT_OF(copy.exprs); ++i)
        copy.exprs[i] = rewrite_expr(&hoisting.rewriter, stmt->exprs[i]);
    if (!hoisting.before.count)
        return NULL;
    if (stmt->kind != STMT_EXPR || !must_inline(stmt->expr))
        stmt_append(unit, &hoisting.before, rewrite_parts(rewriter, stmt_make(unit, copy)));
    return stmt_sequence(unit, hoisting.before);
}

const Stmt *inline_nested_helpers(Unit *unit, const Stmt *body)
{
    Inliner inliner = {{unit, NULL, inline_calls, 0}, 0};
    return rewrite_stmt(&inliner.rewriter, body);
}
