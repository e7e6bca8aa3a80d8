#include "layout/gather.h"

#include "analyse/host.h"
#include "analyse/memory.h"
#include "support/numbers.h"
#include "tree/walk.h"

enum { MOST_BIN_BYTES = 16 << 10, MOST_FIXED_TARGETS = 16 };

static Operator gathering_operator(const Stmt *update)
{
    Operator op = update->op == OP_SUB ? OP_ADD : update->op;
    const Type *type = update->target->type;
    bool is_associative =
        op == OP_ADD || op == OP_MIN || op == OP_MAX || (op >= OP_BIT_OR && op <= OP_BIT_AND);
    bool is_exact = type_size(type) >= 4 && update->value->type->kind == TYPE_SCALAR &&
                    (scalar_is_float(type->scalar) || type_is_integer(update->value->type));
    bool compares_alike = (op != OP_MIN && op != OP_MAX) ||
                          scalar_common(type->scalar, update->value->type->scalar) == type->scalar;
    return is_associative && is_exact && compares_alike ? op : OP_NONE;
}

static void add_update(Facts *facts, Gathering *gathering, const Stmt *update)
{
    const Expr *target = update->target,
               *index = target->kind == EXPR_INDEX ? target->index : expr_int(facts->unit, 0);
    Range range = range_of(facts, index);
    if (!gathering->updates.count)
        *gathering = (Gathering){gathering->array, gathering_operator(update), {0}, true, range};
    if (gathering->op != gathering_operator(update) || target->kind == EXPR_MEMBER ||
        !expr_is_name(target->base, gathering->array))
        gathering->op = OP_NONE;
    gathering->has_fixed_targets &=
        index->is_constant ||
        (host_version(facts, index) && expr_equal(host_version(facts, index), index));
    gathering->elements = (Range){min64(gathering->elements.low, range.low),
                                  max64(gathering->elements.high, range.high)};
    PUSH(facts->unit->arena, gathering->updates, update);
}

GatheringList find_gatherings(Facts *facts, const Stmt *nest)
{
    Unit *unit = facts->unit;
    GatheringList candidates = {0}, found = {0};
    if (!(nest->contains & CONTAINS(STMT_UPDATE)))
        return found;
    EACH_STMT (stmt, unit, nest) {
        Region region =
            stmt->kind == STMT_UPDATE ? region_of_place(facts, stmt->target) : (Region){0};
        if (!region.is_pointee || candidates.count > MOST_FIXED_TARGETS)
            continue;
        int at = 0;
        while (at < candidates.count && candidates.items[at].array != region.base)
            ++at;
        if (at == candidates.count)
            PUSH(unit->arena, candidates, (Gathering){.array = region.base});
        add_update(facts, &candidates.items[at], stmt);
    }
    AccessList accesses = accesses_of_stmt(facts, nest);
    int64_t room = MOST_BIN_BYTES;
    EACH (gathering, candidates) {
        int uses = 0;
        EACH (access, accesses)
            uses += (access.region.spaces & SPACE_GLOBAL) &&
                    (!access.region.base || access.region.base == gathering.array);
        gathering.has_fixed_targets &= gathering.updates.count <= MOST_FIXED_TARGETS;
        int64_t bytes =
            gathering.has_fixed_targets
                ? 0
                : saturating_multiply(saturating_add(saturating_add(gathering.elements.high, 1),
                                                     -gathering.elements.low),
                                      max64(1, type_size(gathering.array->type->target)));
        if (gathering.op == OP_NONE || uses != gathering.updates.count || bytes > room)
            continue;
        room -= bytes;
        PUSH(unit->arena, found, gathering);
    }
    return found;
}
