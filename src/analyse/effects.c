/* effects.c: what calling each function may do. */
#include "analyse/host.h"
#include "analyse/memory.h"
#include "support/diag.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "tree/builtin.h"
#include "tree/walk.h"

#include <string.h>

enum { ANY_MEMORY = EFFECT_READS | EFFECT_WRITES | EFFECT_READS_ANYWHERE | EFFECT_WRITES_ANYWHERE };

unsigned effects_of(const Symbol *callee)
{
    if (callee->builtin)
        return callee->builtin->effects;
    if (callee->function && callee->function->body)
        return callee->function->is_summarised ? callee->function->effects
                                               : ANY_MEMORY | EFFECT_DEVICE;
    return EFFECT_READS | EFFECT_WRITES | EFFECT_UNKNOWN | EFFECT_DEVICE |
           (strstr(callee->name->text, "_sync") ? EFFECT_THREADS : 0);
}

unsigned effects_of_calls(Unit *unit, const Stmt *stmt)
{
    unsigned effects = stmt->contains & CONTAINS(STMT_ASM) ? EFFECT_OUTSIDE | EFFECT_THREADS : 0;
    if (stmt->holds & HAS_EXTERNAL)
        effects |= EFFECT_UNKNOWN;
    EACH_EXPR_HOLDING (expr, unit, stmt, HAS_CALLEE)
        if (expr->kind == EXPR_CALL || (expr->kind == EXPR_NAME && expr->symbol->builtin))
            effects |= effects_of(expr->symbol);
    return effects;
}

static void note_access(Function *function, Access access)
{
    Symbol *base = access.region.base;
    if (base && !access.region.is_pointee && access.region.spaces == SPACE_PRIVATE)
        return;
    bool is_argument = base && access.region.is_pointee;
    if (access.reads)
        function->effects |= EFFECT_READS | (is_argument ? 0 : EFFECT_READS_ANYWHERE);
    if (access.writes)
        function->effects |= EFFECT_WRITES | (is_argument ? 0 : EFFECT_WRITES_ANYWHERE);
    EACH (parameter, function->parameters)
        if (access.writes && (!is_argument || parameter == base))
            function->written_parameters |= (uint64_t)1 << min64(parameter_at, 63);
}

static void summarise(Unit *unit, Symbol *symbol, int depth)
{
    Function *function = symbol->function;
    function->is_recursive |= function->is_being_visited;
    if (!function->body || function->is_summarised || function->is_being_visited)
        return;
    function->is_being_visited = true;
    function->written_parameters = UINT64_MAX;
    function->size = function->body->size;
    EACH_EXPR_HOLDING (expr, unit, function->body, HAS_CALLEE) {
        if (expr->kind != EXPR_CALL || !expr->symbol->function)
            continue;
        if (depth <= MAX_CALL_DEPTH)
            summarise(unit, expr->symbol, depth + 1);
        function->depth = max64(function->depth, expr->symbol->function->depth + 1);
        function->size = saturating_add(function->size, expr->symbol->function->size);
        if (max64(depth, function->depth) > MAX_CALL_DEPTH)
            diag_fatal(unit, expr->span, "calls nest deeper than the limit of %d", MAX_CALL_DEPTH);
    }
    BORROWING (unit->scratch) {
        AccessList accesses =
            function->is_kernel ? (AccessList){0}
                                : accesses_of_stmt(facts_of(unit, function->body), function->body);
        function->written_parameters = 0;
        EACH (access, accesses)
            note_access(function, access);
    }
    function->effects |= effects_of_calls(unit, function->body) & ~(unsigned)ANY_MEMORY;

    EACH_STMT_CONTAINING (stmt, unit, function->body, CONTAINS(STMT_DECLARATION))
        if (stmt->kind == STMT_DECLARATION && stmt->symbol->storage != STORAGE_LOCAL)
            function->effects |= EFFECT_NESTED;
    if (function->body->contains & (CONTAINS(STMT_PARALLEL) | CONTAINS(STMT_BARRIER)))
        function->effects |= EFFECT_NESTED;
    if (function->is_kernel || host_obstacle(unit, function->body).reason)
        function->effects |= EFFECT_DEVICE;
    EACH (parameter, function->parameters)
        if (parameter->type->qualifiers & QUALIFIER_RESTRICT)
            function->effects |= EFFECT_READ_ONLY_PATH;
    function->is_being_visited = false;
    function->is_summarised = true;
}

void summarise_function(Unit *unit, Symbol *function)
{
    summarise(unit, function, 0);
}
