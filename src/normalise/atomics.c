/* atomics.c: an @atomic statement becomes single updates where it can, and takes a lock otherwise.
 */
#include "analyse/update.h"
#include "normalise/passes.h"

static bool fits_hardware(Update update)
{
    const Expr *target = update.target;
    const Member *member = target->kind == EXPR_MEMBER && target->operand->type->record
                               ? record_find(target->operand->type->record, target->member)
                               : NULL;
    return (target->type->kind == TYPE_SCALAR || target->type->kind == TYPE_UNKNOWN) &&
           !(member && member->bits);
}

static const Symbol *array_of(const Expr *place)
{
    while (place->count)
        place = place->operands[0];
    return place->kind == EXPR_NAME ? place->symbol : NULL;
}

/* Several updates may come apart only if no order among them could be seen. */
static StmtList updates_of(Unit *unit, const Stmt *atomic)
{
    StmtList updates = {0}, items = stmt_items(unit, stmt_unwrapped(atomic->body));
    EACH (item, items) {
        Update update;
        if (!update_of(unit, item, &update) || !fits_hardware(update) ||
            (update.value->holds & HAS_WRITE))
            return (StmtList){0};
        if (items.count > 1 && (update.op == OP_NONE || (update.value->holds & HAS_CALL)))
            return (StmtList){0};
        PUSH(unit->arena, updates,
             STMT(unit, STMT_UPDATE, .span = item->span, .target = update.target, .op = update.op,
                  .value = update.value));
    }
    EACH (update, updates) {
        const Symbol *array = array_of(update->target);
        EACH (other, updates) {
            bool is_mixed = array_of(other->target) == array && other->op != update->op;
            if (other != update &&
                (!array || is_mixed || expr_mentions(other->value, array) ||
                 (array_of(other->target) != array && expr_mentions(other->target, array))))
                return (StmtList){0};
        }
    }
    /* `mine = *counter` reads what others update. */
    EACH (update, updates)
        if (expr_variable(update->target) &&
            expr_variable(update->target)->storage == STORAGE_EXCLUSIVE)
            return (StmtList){0};
    return updates;
}

bool atomics_need_lock(Unit *unit, const Stmt *code)
{
    EACH_STMT_CONTAINING (stmt, unit, code, CONTAINS(STMT_ATOMIC))
        if (stmt->kind == STMT_ATOMIC && !updates_of(unit, stmt).count)
            return true;
    return false;
}

static const Stmt *split_atomic(Rewriter *rewriter, const Stmt *stmt)
{
    return stmt->kind == STMT_ATOMIC
               ? stmt_sequence(rewriter->unit, updates_of(rewriter->unit, stmt))
               : NULL;
}

const Stmt *split_atomics(Unit *unit, const Stmt *code)
{
    return rewrite_stmt(&(Rewriter){unit, NULL, split_atomic, CONTAINS(STMT_ATOMIC)}, code);
}
