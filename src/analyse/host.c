#include "analyse/host.h"

#include "analyse/memory.h"
#include "support/mathematics.h"
#include "tree/builtin.h"
#include "tree/walk.h"

static bool is_host_type(const Type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_UNKNOWN || type->kind == TYPE_VOID ||
           (type->kind == TYPE_SCALAR && type->scalar != SCALAR_F16 && type->scalar != SCALAR_BF16);
}

static bool is_argument_member(const Expr *expr)
{
    for (; expr->kind == EXPR_MEMBER; expr = expr->operand) {
        const Member *member = expr->operand->type->record
                                   ? record_find(expr->operand->type->record, expr->member)
                                   : NULL;
        if (!member || member->bits)
            return false;
    }
    return expr->kind == EXPR_NAME && expr->symbol->storage == STORAGE_PARAMETER;
}

static bool is_host_callee(const Expr *call)
{
    if (call->symbol->function)
        return !(effects_of(call->symbol) & EFFECT_DEVICE);
    if (expr_calls(call, "min max okl_min okl_max"))
        return call->count == 2;
    return call->symbol->builtin && host_function_find(call->symbol->name->text, call->count) >= 0;
}

static Obstacle obstacle_in(const Expr *expr)
{
    if (expr->is_constant)
        return (Obstacle){0};
    if (expr->kind == EXPR_MEMBER && is_argument_member(expr) && is_host_type(expr->type))
        return (Obstacle){0};
    bool is_offset = expr->kind == EXPR_ADDRESS && expr->operand->kind == EXPR_INDEX;
    const char *reason = NULL;
    if (is_offset)
        expr = expr->operand;
    else if (expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE ||
             (expr->kind == EXPR_NAME && expr->holds & HAS_LOAD))
        reason = "read or write the device's memory";
    else if (expr->kind == EXPR_CALL && !is_host_callee(expr))
        reason = "call this function";
    else if (expr->kind == EXPR_ADDRESS || (expr_target(expr) && expr->left->kind != EXPR_NAME))
        reason = "take the address of a variable or change a part of one";
    else if (!is_host_type(expr->type) || expr->kind == EXPR_STRING || expr->kind == EXPR_MEMBER ||
             expr->kind == EXPR_LIST)
        reason = "use anything but numbers and pointers";
    for (int i = 0; i < expr->count && !reason; ++i) {
        Obstacle obstacle = obstacle_in(expr->operands[i]);
        if (obstacle.reason)
            return obstacle;
    }
    return (Obstacle){reason, expr->span};
}

static const char *statement_obstacle(const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARATION:
        if (stmt->symbol->storage != STORAGE_LOCAL)
            return "declare @shared or @exclusive variables";
        return is_host_type(stmt->symbol->type) ? NULL
                                                : "declare anything but numbers and pointers";
    case STMT_EXPR:
    case STMT_BLOCK:
    case STMT_IF:
    case STMT_LOOP:
    case STMT_SWITCH:
    case STMT_CASE:
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
    case STMT_LAUNCH:
    case STMT_REQUIRE:
        return NULL;
    default:
        return "hold this statement";
    }
}

Obstacle host_obstacle(Unit *unit, const Stmt *code)
{
    EACH_STMT (stmt, unit, code) {
        Obstacle obstacle = {statement_obstacle(stmt), stmt->span};
        EACH_OWN_EXPR (expr, stmt)
            obstacle = obstacle.reason ? obstacle : obstacle_in(expr);
        if (obstacle.reason)
            return obstacle;
    }
    return (Obstacle){0};
}

typedef struct {
    Rewriter rewriter;
    Facts *facts;
    int budget;
} Hoisting;

static const Expr *write_out(Rewriter *rewriter, const Expr *expr)
{
    Hoisting *hoisting = (Hoisting *)rewriter;
    if (expr->is_constant)
        return expr->kind == EXPR_NUMBER ? expr : expr_number(rewriter->unit, expr->value, NULL);
    if (expr->kind != EXPR_NAME)
        return NULL;
    const Fact *fact = fact_of(hoisting->facts, expr->symbol);
    if (!fact->is_declared && !fact->writes && !fact->varies)
        return expr;
    if (!fact->definition || --hoisting->budget < 0) {
        hoisting->budget = -1;
        return expr;
    }
    return expr_converted(rewriter->unit, expr->type, rewrite_expr(rewriter, fact->definition));
}

const Expr *host_version(Facts *facts, const Expr *expr)
{
    enum { MOST_DEFINITIONS = 32 };
    Hoisting hoisting = {{facts->unit, write_out, NULL, 0}, facts, MOST_DEFINITIONS};
    expr = rewrite_expr(&hoisting.rewriter, expr);
    return hoisting.budget < 0 || (expr->holds & HAS_WRITE) || obstacle_in(expr).reason ? NULL
                                                                                        : expr;
}
