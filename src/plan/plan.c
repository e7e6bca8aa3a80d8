/* plan.c: each value lives in a slot. Variables keep theirs for their scope, and what is above is
 * free for the next statement. Pointers are unsigned numbers. Calls are inlined. */
#include "plan/plan.h"

#include "support/diag.h"
#include "support/limits.h"
#include "support/mathematics.h"
#include "support/numbers.h"
#include "support/source.h"
#include "tree/walk.h"

#include <string.h>

typedef LIST(int) Jumps;

typedef struct {
    Unit *unit;
    ModuleKernel *kernel;
    Map slots, positions, entries; /* each to an int */
    int top;
    Jumps *breaks, *continues, *returns;
    Map *cases; /* to the step that jumps there */
    int result;
    ScalarKind result_kind;
} Planner;

static void remember(Planner *planner, Map *map, const void *key, int value)
{
    map_put(planner->unit->arena, map, key, ARENA_CLONE(planner->unit->arena, &value));
}

static int new_slot(Planner *planner)
{
    if (planner->top == MAX_HOST_SLOTS)
        diag_fatal(planner->unit, planner->unit->span,
                   "the host code needs more than the limit of %d values at once", MAX_HOST_SLOTS);
    planner->kernel->slot_count = (int)max64(planner->kernel->slot_count, planner->top + 1);
    return planner->top++;
}

static int emit(Planner *planner, Step step)
{
    if (planner->kernel->steps.count == MAX_HOST_INSTRUCTIONS)
        diag_fatal(planner->unit, planner->unit->span,
                   "the host code exceeds the limit of %d steps", MAX_HOST_INSTRUCTIONS);
    PUSH(planner->unit->arena, planner->kernel->steps, step);
    return planner->kernel->steps.count - 1;
}

/* The operands' slots above `base` are free once the result is made. */
static int produce(Planner *planner, int base, StepKind step, int kind, int a, int b)
{
    planner->top = base;
    int slot = new_slot(planner);
    emit(planner, (Step){step, kind, slot, a, b});
    return slot;
}

static int constant(Planner *planner, Scalar value)
{
    return produce(planner, planner->top, STEP_CONSTANT, value.kind, (int)(uint32_t)value.value.u,
                   (int)(uint32_t)(value.value.u >> 32));
}

static void land(Planner *planner, int jump)
{
    planner->kernel->steps.items[jump].a = planner->kernel->steps.count;
}
static void land_all(Planner *planner, Jumps jumps)
{
    EACH (jump, jumps)
        land(planner, jump);
}
static int jump_unless(Planner *planner, int slot)
{
    return emit(planner, (Step){.step = STEP_BRANCH, .slot = slot});
}
static int jump(Planner *planner)
{
    return emit(planner, (Step){.step = STEP_JUMP});
}
static ScalarKind kind_of(const Type *type)
{
    return type->kind == TYPE_SCALAR ? type->scalar : SCALAR_U64;
}
static void store(Planner *planner, int slot, ScalarKind kind, int value)
{
    emit(planner, (Step){STEP_CONVERT, kind, slot, value, 0});
}

static int message_at(Planner *planner, Span span, const char *message)
{
    Place place = place_of(planner->unit, span);
    Arena *arena = planner->unit->arena;
    PUSH(arena, planner->kernel->messages,
         arena_printf(arena, "%s:%d:%d: error: %s", place.path ? place.path : "oklc", place.line,
                      place.column, message));
    return planner->kernel->messages.count - 1;
}

static int plan_expr(Planner *planner, const Expr *expr);
static void plan_stmt(Planner *planner, const Stmt *stmt);

static int plan_argument(Planner *planner, const Expr *expr)
{
    int offset = 0;
    const Expr *whole = expr;
    for (; whole->kind == EXPR_MEMBER; whole = whole->operand)
        offset += (int)record_find(whole->operand->type->record, whole->member)->offset;
    const int *position =
        whole->kind == EXPR_NAME ? map_get(&planner->positions, whole->symbol) : NULL;
    if (!position)
        diag_fatal(planner->unit, expr->span, "the host does not know this value");
    return produce(planner, planner->top, STEP_ARGUMENT, kind_of(expr->type), *position, offset);
}

static int plan_arithmetic(Planner *planner, int base, Operator op, const Type *left_type, int left,
                           const Type *right_type, int right)
{
    bool scales = (op == OP_ADD || op == OP_SUB) && (left_type->target || right_type->target);
    if (!scales)
        return produce(planner, base, STEP_APPLY, op, left, right);
    int size = constant(
        planner, (Scalar){SCALAR_I64,
                          {.i = max64(1, type_size(left_type->target ? left_type->target
                                                                     : right_type->target))}});
    if (!left_type->target || !right_type->target) {
        int bytes = produce(planner, planner->top, STEP_APPLY, OP_MUL,
                            left_type->target ? right : left, size);
        return produce(planner, base, STEP_APPLY, op, left_type->target ? left : right, bytes);
    }
    int distance = produce(planner, planner->top, STEP_APPLY, OP_SUB, left, right);
    store(planner, distance, SCALAR_I64, distance);
    return produce(planner, base, STEP_APPLY, OP_DIV, distance, size);
}

static int plan_choice(Planner *planner, ScalarKind kind, const Expr *test, const Expr *then,
                       const Expr *otherwise)
{
    int result = new_slot(planner), to_otherwise = jump_unless(planner, plan_expr(planner, test));
    store(planner, result, kind, plan_expr(planner, then));
    int to_end = jump(planner);
    land(planner, to_otherwise);
    store(planner, result, kind, plan_expr(planner, otherwise));
    land(planner, to_end);
    planner->top = result + 1;
    return result;
}

static int plan_assignment(Planner *planner, const Expr *expr)
{
    const int *variable = map_get(&planner->slots, expr->left->symbol);
    if (!variable)
        diag_fatal(planner->unit, expr->span, "the host cannot change this");
    int old = produce(planner, planner->top, STEP_CONVERT, kind_of(expr->type), *variable, 0);
    const Expr *amount = expr->kind == EXPR_STEP ? expr_int(planner->unit, 1) : expr->right;
    int value = plan_expr(planner, amount);
    if (expr->op != OP_NONE)
        value = plan_arithmetic(planner, planner->top, expr->op, expr->type, *variable,
                                amount->type, value);
    store(planner, *variable, kind_of(expr->type), value);
    return expr->is_postfix ? old : *variable;
}

static int plan_call(Planner *planner, const Expr *call)
{
    const Function *function = call->symbol->function;
    int base = planner->top;
    if (!function) {
        int a = plan_expr(planner, call->left),
            b = call->count > 1 ? plan_expr(planner, call->right) : a,
            number = host_function_find(call->symbol->name->text, call->count);
        int value = number >= 0 ? produce(planner, base, STEP_CALL, number, a, b)
                                : produce(planner, base, STEP_APPLY,
                                          expr_calls(call, "min okl_min") ? OP_MIN : OP_MAX, a, b);
        return number >= 0 ? produce(planner, base, STEP_CONVERT, kind_of(call->type), value, 0)
                           : value;
    }
    Planner inside = *planner;
    Jumps returns = {0};
    inside.result = new_slot(planner);
    inside.slots = (Map){0};
    EACH (parameter, function->parameters) {
        int slot = new_slot(planner);
        store(planner, slot, kind_of(parameter->type),
              plan_expr(planner, call->operands[parameter_at]));
        remember(planner, &inside.slots, parameter, slot);
    }
    inside.top = planner->top;
    inside.returns = &returns;
    inside.result_kind = kind_of(call->type);
    plan_stmt(&inside, function->body);
    land_all(planner, returns);
    planner->top = base + 1;
    return base;
}

static int plan_expr(Planner *planner, const Expr *expr)
{
    Unit *unit = planner->unit;
    int base = planner->top;
    if (expr->is_constant || expr->kind == EXPR_NUMBER)
        return constant(planner, expr->is_constant ? expr->value : (Scalar){.kind = SCALAR_U64});
    const int *slot = expr->kind == EXPR_NAME ? map_get(&planner->slots, expr->symbol) : NULL;
    if (slot)
        return *slot;
    switch (expr->kind) {
    case EXPR_ASSIGN:
    case EXPR_STEP:
        return plan_assignment(planner, expr);
    case EXPR_CALL:
        return plan_call(planner, expr);
    case EXPR_CONDITIONAL:
        return plan_choice(planner, kind_of(expr->type), expr->test, expr->then, expr->otherwise);
    case EXPR_ADDRESS:
        return plan_expr(planner,
                         expr_binary(unit, OP_ADD, expr->operand->base, expr->operand->index));
    case EXPR_CAST:
    case EXPR_UNARY: {
        int operand = plan_expr(planner, expr->operand);
        return expr->kind == EXPR_CAST
                   ? produce(planner, base, STEP_CONVERT, kind_of(expr->type), operand, 0)
                   : produce(planner, base, STEP_APPLY, expr->op, operand, operand);
    }
    case EXPR_BINARY: {
        if (expr->op == OP_AND)
            return plan_choice(planner, SCALAR_BOOL, expr->left, expr->right,
                               expr_bool(unit, false));
        if (expr->op == OP_OR)
            return plan_choice(planner, SCALAR_BOOL, expr->left, expr_bool(unit, true),
                               expr->right);
        int left = plan_expr(planner, expr->left), right = plan_expr(planner, expr->right);
        return expr->op == OP_COMMA ? right
                                    : plan_arithmetic(planner, base, expr->op, expr->left->type,
                                                      left, expr->right->type, right);
    }
    default:
        return plan_argument(planner, expr);
    }
}

static void plan_loop(Planner *planner, const Stmt *loop)
{
    Planner inside = *planner;
    Jumps breaks = {0}, continues = {0};
    inside.breaks = &breaks;
    inside.continues = &continues;
    plan_stmt(&inside, loop->init);
    int skip_test = loop->form == LOOP_DO ? jump(&inside) : -1, top = planner->kernel->steps.count;
    if (loop->expr)
        PUSH(planner->unit->arena, breaks, jump_unless(&inside, plan_expr(&inside, loop->expr)));
    if (skip_test >= 0)
        land(&inside, skip_test);
    plan_stmt(&inside, loop->body);
    land_all(&inside, continues);
    if (loop->step)
        plan_expr(&inside, loop->step);
    emit(&inside, (Step){.step = STEP_JUMP, .a = top});
    land_all(&inside, breaks);
    planner->slots = inside.slots;
}

static void find_cases(Planner *planner, const Stmt *stmt, StmtList *cases)
{
    if (!stmt || stmt->kind == STMT_SWITCH)
        return;
    if (stmt->kind == STMT_CASE)
        PUSH(planner->unit->arena, *cases, stmt);
    find_cases(planner, stmt->body, cases);
    find_cases(planner, stmt->otherwise, cases);
    EACH (item, stmt->items)
        find_cases(planner, item, cases);
}

static void plan_switch(Planner *planner, const Stmt *stmt)
{
    Planner inside = *planner;
    Jumps breaks = {0};
    StmtList cases = {0};
    const Stmt *fallback = NULL;
    inside.breaks = &breaks;
    inside.cases = &(Map){0};
    int value = plan_expr(&inside, stmt->expr), base = inside.top;
    find_cases(planner, stmt->body, &cases);
    EACH (label, cases) {
        if (!label->expr)
            fallback = label;
        else
            remember(&inside, inside.cases, label,
                     jump_unless(&inside, produce(&inside, base, STEP_APPLY, OP_NE, value,
                                                  plan_expr(&inside, label->expr))));
    }
    if (fallback)
        remember(&inside, inside.cases, fallback, jump(&inside));
    else
        PUSH(planner->unit->arena, breaks, jump(&inside));
    plan_stmt(&inside, stmt->body);
    land_all(&inside, breaks);
    planner->slots = inside.slots;
}

static void plan_launch(Planner *planner, const Launch *launch)
{
    int first = planner->top;
    for (int i = 0; i < 2 * DIMENSIONS; ++i) {
        int value =
            plan_expr(planner, i < DIMENSIONS ? launch->grid[i] : launch->block[i - DIMENSIONS]);
        if (value != first + i)
            produce(planner, first + i, STEP_CONVERT, SCALAR_I64, value, 0);
        planner->top = first + i + 1;
    }
    EACH (parameter, launch->entry->nest->parameters) {
        const int *slot = map_get(&planner->slots, parameter);
        if (slot)
            emit(planner, (Step){.step = STEP_PASS, .slot = *slot, .a = parameter_at});
    }
    emit(planner, (Step){.step = STEP_LAUNCH,
                         .slot = first,
                         .a = *(int *)map_get(&planner->entries, launch->entry)});
}

static void plan_stmt(Planner *planner, const Stmt *stmt)
{
    if (!stmt)
        return;
    Arena *arena = planner->unit->arena;
    int base = planner->top;
    planner->unit->span = stmt->span;
    switch (stmt->kind) {
    case STMT_DECLARATION:
        remember(planner, &planner->slots, stmt->symbol, new_slot(planner));
        store(planner, base, kind_of(stmt->symbol->type),
              stmt->expr ? plan_expr(planner, stmt->expr) : constant(planner, scalar_int(0)));
        ++base;
        break;
    case STMT_EXPR:
        plan_expr(planner, stmt->expr);
        break;
    case STMT_IF: {
        int to_otherwise = jump_unless(planner, plan_expr(planner, stmt->expr));
        plan_stmt(planner, stmt->body);
        int to_end = stmt->otherwise ? jump(planner) : -1;
        land(planner, to_otherwise);
        plan_stmt(planner, stmt->otherwise);
        if (to_end >= 0)
            land(planner, to_end);
        break;
    }
    case STMT_LOOP:
        plan_loop(planner, stmt);
        break;
    case STMT_SWITCH:
        plan_switch(planner, stmt);
        break;
    case STMT_CASE:
        if (!planner->cases || !map_get(planner->cases, stmt))
            diag_fatal(planner->unit, stmt->span, "there is no switch around this case");
        land(planner, *(int *)map_get(planner->cases, stmt));
        break;
    case STMT_BREAK:
    case STMT_CONTINUE: {
        Jumps *jumps = stmt->kind == STMT_BREAK ? planner->breaks : planner->continues;
        if (!jumps)
            diag_fatal(planner->unit, stmt->span, "there is no loop around this jump");
        PUSH(arena, *jumps, jump(planner));
        break;
    }
    case STMT_RETURN:
        if (stmt->expr)
            store(planner, planner->result, planner->result_kind, plan_expr(planner, stmt->expr));
        PUSH(arena, *planner->returns, jump(planner));
        break;
    case STMT_REQUIRE: {
        int holds = plan_expr(planner, stmt->expr);
        emit(planner, (Step){.step = STEP_REQUIRE,
                             .slot = holds,
                             .a = message_at(planner, stmt->span, stmt->message)});
        break;
    }
    case STMT_LAUNCH:
        plan_launch(planner, stmt->launch);
        break;
    default:
        EACH (item, stmt->items)
            plan_stmt(planner, item);
    }
    planner->top = base;
}

static Parameter describe_parameter(const Symbol *parameter)
{
    const Type *type = parameter->type, *data = type->target ? type_element(type->target) : type;
    ParameterKind kind = type->kind == TYPE_POINTER  ? PARAMETER_POINTER
                         : type->kind == TYPE_SCALAR ? PARAMETER_SCALAR
                                                     : PARAMETER_STRUCT;
    const Type *element = kind == PARAMETER_POINTER && data->record && data->record->is_built_in
                              ? data->record->members.items[0].type
                              : data;
    return (Parameter){parameter->name->text, kind, element->scalar,
                       (int)max64(0, type_size(element)),
                       (data->qualifiers & QUALIFIER_CONST) != 0};
}

ModuleKernel plan_kernel(Unit *unit, const Lowered *lowered)
{
    ModuleKernel kernel = {.name = lowered->symbol->name->text};
    Jumps returns = {0};
    Planner planner = {.unit = unit, .kernel = &kernel, .returns = &returns};
    Facts *facts = facts_of(unit, lowered->host);
    planner.result = new_slot(&planner);
    EACH (entry, lowered->entries) {
        remember(&planner, &planner.entries, entry, entry_at);
        PUSH(unit->arena, kernel.entries,
             (ModuleEntry){entry->symbol, layout_text(unit->arena, &entry->requested), 0,
                           entry->nest->parameters.count, (int)entry->dynamic_shared_bytes,
                           (int)entry->scratch_bytes, entry->follows_early, entry->is_serial});
        kernel.argument_count = (int)max64(kernel.argument_count, entry->nest->parameters.count);
    }
    if (kernel.argument_count > MAX_ARGUMENTS)
        diag_fatal(unit, lowered->symbol->span,
                   "this kernel takes more than the limit of %d arguments", MAX_ARGUMENTS);
    EACH (parameter, lowered->symbol->function->parameters) {
        PUSH(unit->arena, kernel.parameters, describe_parameter(parameter));
        remember(&planner, &planner.positions, parameter, parameter_at);
        if (fact_of(facts, parameter)->writes)
            remember(&planner, &planner.slots, parameter,
                     plan_argument(&planner, expr_name(unit, parameter)));
    }
    plan_stmt(&planner, lowered->host);
    land_all(&planner, returns);
    return kernel;
}
