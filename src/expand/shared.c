/* shared.c: declarations can hold 48 KB of shared memory. Past that, the launch provides it. */
#include "expand/state.h"

enum { HELPERS_SHARED = 10 << 10 };

typedef struct {
    Rewriter rewriter;
    Map pointers;
    int64_t used;
} Allocation;

static bool is_shared(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARATION && stmt->symbol->storage == STORAGE_SHARED;
}

static int64_t place_after(int64_t used, const Symbol *variable)
{
    return round_up(used, max64(variable->alignment, type_alignment(variable->type)));
}

static const Stmt *point_into_dynamic(Rewriter *rewriter, const Stmt *stmt)
{
    Allocation *allocation = (Allocation *)rewriter;
    Unit *unit = rewriter->unit;
    if (!is_shared(stmt))
        return NULL;
    const Symbol *variable = stmt->symbol;
    const Type *type = type_pointer(unit, variable->type);
    Symbol *pointer =
        symbol_local(unit, type_qualified(unit, type, QUALIFIER_CONST), "%s", variable->name->text);
    int64_t offset = place_after(allocation->used, variable);
    allocation->used = offset + type_size(variable->type);
    map_put(unit->arena, &allocation->pointers, variable,
            expr_dereference(unit, expr_name(unit, pointer)));
    return stmt_declare(unit, pointer,
                        QUOTE_EXPR(unit, "($1)okl_dynamic_shared($2)", type, offset));
}

static const Expr *through_pointer(Rewriter *rewriter, const Expr *expr)
{
    return expr->kind == EXPR_NAME ? map_get(&((Allocation *)rewriter)->pointers, expr->symbol)
                                   : NULL;
}

const Stmt *allocate_shared(Expander *expander, const Stmt *code, bool has_collectives)
{
    Unit *unit = expander->unit;
    Entry *entry = expander->result.entry;
    int64_t reserved = has_collectives ? HELPERS_SHARED : 0;
    EACH_STMT_CONTAINING (stmt, unit, code, CONTAINS(STMT_DECLARATION)) {
        if (!is_shared(stmt))
            continue;
        entry->shared_bytes = place_after(entry->shared_bytes, stmt->symbol) +
                              max64(0, type_size(stmt->symbol->type));
        if (entry->shared_bytes + reserved > MAX_SHARED)
            decline(expander, stmt->symbol->span,
                    arena_printf(unit->arena,
                                 "its shared memory reaches %lld bytes here, and no GPU gives a "
                                 "block more than %d",
                                 (long long)entry->shared_bytes, MAX_SHARED));
    }
    if (entry->shared_bytes + reserved <= MAX_STATIC_SHARED)
        return code;
    Allocation allocation = {.rewriter = {unit, through_pointer, point_into_dynamic, 0}};
    code = rewrite_stmt(&allocation.rewriter, code);
    entry->dynamic_shared_bytes = allocation.used;
    return code;
}
