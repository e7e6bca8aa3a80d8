#include "layout/padding.h"

#include "analyse/axis.h"
#include "analyse/shape.h"
#include "support/numbers.h"
#include "tree/walk.h"

enum { BANK_BYTES = 4, SWEEP_BYTES = 32 * BANK_BYTES };

typedef struct {
    Symbol *array;
    int mentions, whole_subscripts; /* equal if nothing depends on where its rows lie */
    Axes rows_vary;
} Usage;

typedef struct {
    Facts *facts;
    Map by_array;
    LIST(Usage *) usages;
} Survey;

static const Type *row_of(const Type *array)
{
    while (array->target->kind == TYPE_ARRAY)
        array = array->target;
    return array;
}

static Usage *usage_of(Survey *survey, const Expr *place)
{
    while (place->kind == EXPR_INDEX)
        place = place->base;
    return place->kind == EXPR_NAME ? map_get(&survey->by_array, place->symbol) : NULL;
}

static void note_use(Survey *survey, const Expr *expr)
{
    Usage *usage = usage_of(survey, expr->kind == EXPR_ADDRESS ? expr->operand : expr);
    if (!usage)
        return;
    usage->mentions += expr->kind == EXPR_NAME || expr->kind == EXPR_ADDRESS;
    if (expr->kind != EXPR_INDEX || expr->type->kind != TYPE_SCALAR)
        return;
    Range column = range_of(survey->facts, expr->index);
    usage->whole_subscripts += column.low >= 0 && column.high < expr->base->type->length;
    usage->rows_vary |= variation_of(survey->facts, expr->base->index, AXES_INNER) &
                        ~variation_of(survey->facts, expr->index, AXES_INNER);
}

static const Type *lengthened(Unit *unit, const Type *array, int64_t extra)
{
    return array->target->kind == TYPE_ARRAY
               ? type_array(unit, lengthened(unit, array->target, extra), array->length)
               : type_array(unit, array->target, array->length + extra);
}

Map padded_arrays(Facts *facts, const Stmt *nest, const int threads[2])
{
    Unit *unit = facts->unit;
    Survey survey = {.facts = facts};
    Map padded = {0};
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS(STMT_DECLARATION)) {
        const Type *type = stmt->kind == STMT_DECLARATION && stmt->symbol->storage == STORAGE_SHARED
                               ? stmt->symbol->type
                               : NULL;
        if (!type || type->kind != TYPE_ARRAY || row_of(type) == type ||
            row_of(type)->target->kind != TYPE_SCALAR || type_size(row_of(type)) % SWEEP_BYTES)
            continue;
        PUSH(unit->arena, survey.usages, ARENA_CLONE(unit->arena, &(Usage){.array = stmt->symbol}));
        map_put(unit->arena, &survey.by_array, stmt->symbol, LAST(survey.usages));
    }
    if (survey.usages.count)
        EACH_EXPR (expr, unit, nest)
            note_use(&survey, expr);
    EACH (usage, survey.usages) {
        int64_t element = type_size(row_of(usage->array->type)->target);
        /* A warp that spans only a few rows can keep them aligned for wide accesses. */
        int64_t bytes = (usage->rows_vary & AXIS_INNER(0)) && threads[0] > 1
                            ? max64(element, BANK_BYTES)
                        : (usage->rows_vary & AXIS_INNER(1)) && threads[0] < WARP && threads[1] > 1
                            ? WIDEST_ACCESS
                            : 0;
        if (bytes && usage->mentions == usage->whole_subscripts)
            map_put(unit->arena, &padded, usage->array,
                    lengthened(unit, usage->array->type, bytes / element));
    }
    return padded;
}
