/* check_collectives.c: the target of @reduce or @scan may be used only as its operator allows. */
#include "analyse/update.h"
#include "normalise/passes.h"

typedef struct {
    Unit *unit;
    const Stmt *collective;
    const char *name;
    int updates;
} Check;

static bool fits_operator(const Stmt *collective, Update update)
{
    return update.op == collective->op || (update.op == OP_SUB && collective->op == OP_ADD);
}

static void check_uses(Check *check, const Stmt *stmt)
{
    if (!stmt)
        return;
    Unit *unit = check->unit;
    const Expr *target = check->collective->target;
    const char *op = operator_spelling(check->collective->op);
    Update update;
    if (stmt->kind != STMT_BLOCK && update_of(unit, stmt, &update) &&
        expr_equal(update.target, target) && fits_operator(check->collective, update)) {
        bool truncates = type_is_integer(target->type) &&
                         scalar_is_float(update.value->type->scalar) &&
                         (update.op == OP_ADD || update.op == OP_SUB || update.op == OP_MUL);
        if (truncates)
            diag_error(
                unit, stmt->span,
                "this rounds the integer target of @%s at each step; cast the value to an integer",
                check->name);
        ++check->updates;
        return;
    }
    bool is_nested =
        (stmt->kind == STMT_REDUCE || stmt->kind == STMT_SCAN) && expr_equal(stmt->target, target);
    if (is_nested && (stmt->kind != check->collective->kind || stmt->op != check->collective->op))
        diag_error(unit, stmt->span,
                   "a loop around this one already combines this target in another way");
    EACH_OWN_EXPR (root, stmt) {
        EACH_SUBEXPR (expr, unit, root) {
            bool changes =
                (expr_target(expr) || expr->kind == EXPR_ADDRESS) && expr_equal(expr->left, target);
            if (changes)
                diag_error(unit, expr->span,
                           "the target of @%s(%s) can be changed only by a statement that applies "
                           "'%s' to it",
                           check->name, op, op);
            else if (!is_nested && check->collective->kind == STMT_REDUCE &&
                     expr_equal(expr, target))
                diag_error(unit, expr->span,
                           "the target of @reduce cannot be read before the loop ends; for a "
                           "running value use @scan");
            if (changes)
                break;
        }
    }
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        check_uses(check, stmt->parts[i]);
    EACH (item, stmt->items)
        check_uses(check, item);
}

static void check_collective(Unit *unit, const Stmt *stmt)
{
    Check check = {unit, stmt, stmt->kind == STMT_SCAN ? "scan" : "reduce", 0};
    const Expr *target = stmt->target;
    Facts *facts = facts_of(unit, stmt->body);
    bool is_bitwise = stmt->op >= OP_BIT_OR && stmt->op <= OP_BIT_AND;
    if (!expr_is_place(target) || target->type->kind != TYPE_SCALAR ||
        (is_bitwise && !type_is_integer(target->type)) ||
        (target->holds & (HAS_WRITE | HAS_CALL))) {
        diag_error(unit, target->span,
                   "the target of @%s must be a variable or an element that holds %s", check.name,
                   is_bitwise ? "an integer" : "a number");
        return;
    }
    EACH_SUBEXPR (part, unit, target) {
        const Fact *fact = part->kind == EXPR_NAME ? fact_of(facts, part->symbol) : NULL;
        if (fact && (fact->is_declared || (fact->writes && part->symbol != expr_variable(target))))
            diag_error(
                unit, part->span,
                "the target of @%s must be one place throughout the loop, but '%s' changes in it",
                check.name, part->symbol->name->text);
    }
    const Symbol *variable = expr_variable(target);
    if (stmt->kind == STMT_SCAN && (stmt->contains & CONTAINS_OUTER))
        diag_error(unit, stmt->span, "@scan belongs on an @inner loop");
    else if ((stmt->contains & CONTAINS_OUTER) && variable && symbol_is_private(variable))
        diag_error(unit, target->span,
                   "a @reduce over @outer loops needs a target in memory, such as total[0]");
    int errors = unit->errors;
    check_uses(&check, stmt->body);
    if (!check.updates && errors == unit->errors)
        diag_error(unit, target->span,
                   "this loop never updates the target of its @%s, written as it is here",
                   check.name);
}

void check_collectives(Unit *unit, const Stmt *nest)
{
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS(STMT_REDUCE) | CONTAINS(STMT_SCAN))
        if (stmt->kind == STMT_REDUCE || stmt->kind == STMT_SCAN)
            check_collective(unit, stmt);
}
