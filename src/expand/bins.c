#include "expand/bins.h"

#include "analyse/update.h"
#include "parse/quote.h"

Bins bins_for(Unit *unit, const Gathering *gathering, Storage storage, const Expr *rank,
              const Expr *threads, Map *replacements)
{
    const Type *type = type_of_value(unit, gathering->array->type->target);
    int64_t low = gathering->elements.low, count = gathering->elements.high - low + 1;
    bool is_shared = storage == STORAGE_SHARED;
    Symbol *bins = symbol_local(unit, type_array(unit, type, count), "%s_in_%s",
                                gathering->array->name->text, is_shared ? "block" : "share");
    bins->storage = storage;
    EACH (update, gathering->updates) {
        const Expr *index =
            update->target->kind == EXPR_INDEX ? update->target->index : expr_int(unit, 0);
        const Expr *target = QUOTE_EXPR(unit, "$1[$2 - $3]", bins, index, low);
        map_put(unit->arena, replacements, update,
                is_shared ? STMT(unit, STMT_UPDATE, .target = target, .op = update->op,
                                 .value = update->value)
                          : stmt_update(unit, target, update->op, update->value));
    }
    Symbol *cleared = symbol_local(unit, TYPE_INT, "bin"), *handed = symbol_copy(unit, cleared);
    const Expr *end = expr_int(unit, count), *identity = identity_of(unit, gathering->op, type),
               *value = QUOTE_EXPR(unit, "$1[$2]", bins, handed);
    const Stmt *clearing = stmt_count(unit, cleared, rank, end, threads, NULL,
                                      QUOTE_STMT(unit, "$1[$2] = $3;", bins, cleared, identity));
    const Stmt *update = STMT(
        unit, STMT_UPDATE, .target = QUOTE_EXPR(unit, "$1[$2 + $3]", gathering->array, handed, low),
        .op = gathering->op, .value = value);
    /* Bins that stayed as they were are not written, as they may lie outside the array. */
    return (Bins){stmt_pair(unit, stmt_declare(unit, bins, NULL), clearing),
                  stmt_count(unit, handed, rank, end, threads, NULL,
                             QUOTE_STMT(unit, "if ($1 != $2) $3", value, identity, update))};
}
