#include "layout/gather.h"

#include "analyse/host.h"
#include "analyse/memory.h"
#include "analyse/update.h"
#include "parse/quote.h"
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

typedef struct {
    Rewriter rewriter;
    Facts *facts;
    const Stmt *update, *replacement;
} Reducer;

/* A test that lets few iterations through, such as `t == 0`, leaves nothing to combine. */
static const Stmt *find_common_update(Facts *facts, Facts *own, const Stmt *stmt)
{
    if (!stmt || !(stmt->contains & CONTAINS(STMT_UPDATE)))
        return NULL;
    if (stmt->kind == STMT_UPDATE) {
        EACH_SUBEXPR (part, facts->unit, stmt->target) {
            bool is_index = part != stmt->target && part->type->kind != TYPE_ARRAY;
            if (is_index && (!is_stable_expr(facts, part) ||
                             (part->kind == EXPR_NAME && fact_of(own, part->symbol)->is_declared)))
                return NULL;
        }
        return gathering_operator(stmt) != OP_NONE && !(stmt->target->holds & HAS_DIVISION) ? stmt
                                                                                            : NULL;
    }
    if (stmt->kind == STMT_IF) {
        EACH_SUBEXPR (test, facts->unit, stmt->expr) {
            bool is_selective =
                test->op == OP_EQ || (test->op == OP_LT && test->right->is_constant &&
                                      range_of(facts, test->right).high <= 4);
            if (test->kind == EXPR_BINARY && is_selective && !(test->holds & HAS_LOAD))
                return NULL;
        }
    }
    const Stmt *found = find_common_update(facts, own, stmt->body);
    EACH (item, stmt->items)
        found = found ? found : find_common_update(facts, own, item);
    return found;
}

static const Stmt *replace_update(Rewriter *rewriter, const Stmt *stmt)
{
    const Reducer *reducer = (Reducer *)rewriter;
    return stmt == reducer->update ? reducer->replacement : NULL;
}

static const Stmt *reduce_updates(Rewriter *rewriter, const Stmt *loop)
{
    Reducer reducer = *(Reducer *)rewriter;
    Unit *unit = rewriter->unit;
    if (!stmt_is_level(loop, LEVEL_INNER) ||
        (loop->contains & (CONTAINS_SYNC | CONTAINS(STMT_SCAN))))
        return NULL;
    const Stmt *update = reducer.update =
        find_common_update(reducer.facts, facts_of(unit, loop), loop);
    if (!update)
        return NULL;
    Region region = region_of_place(reducer.facts, update->target);
    AccessList accesses = accesses_of_stmt(reducer.facts, loop);
    Operator op = gathering_operator(update);
    EACH (access, accesses) {
        bool is_same_array =
            (access.region.spaces & region.spaces) &&
            (!region.base || !access.region.base || access.region.base == region.base);
        if (is_same_array && (access.update == OP_SUB ? OP_ADD : access.update) != op)
            return NULL;
    }
    Symbol *total = symbol_local(unit, type_of_value(unit, update->target->type), "%s_updates",
                                 region.base ? region.base->name->text : "all");
    const Expr *name = expr_name(unit, total), *identity = identity_of(unit, op, total->type);
    reducer.rewriter.stmt = replace_update;
    reducer.replacement = stmt_update(unit, name, update->op, update->value);
    const Stmt *reduction =
        STMT(unit, STMT_REDUCE, .op = op, .target = name,
             .body = rewrite_stmt(rewriter, rewrite_stmt(&reducer.rewriter, loop)));
    return QUOTE_STMT(unit, "{ $1 $2 if ($3 != $4) $5 }", stmt_declare(unit, total, identity),
                      reduction, name, identity,
                      STMT(unit, STMT_UPDATE, .target = update->target, .op = op, .value = name));
}

const Stmt *with_updates_reduced(Unit *unit, const Stmt *nest)
{
    enum { MOST_STATEMENTS = 200 };
    if (!(nest->contains & CONTAINS(STMT_UPDATE)) || nest->size > MOST_STATEMENTS)
        return nest;
    Reducer reducer = {.rewriter = {unit, NULL, reduce_updates, CONTAINS(STMT_UPDATE)},
                       .facts = facts_of(unit, nest)};
    return rewrite_stmt(&reducer.rewriter, nest);
}

GatheringList find_gatherings(Facts *facts, const Stmt *nest)
{
    Unit *unit = facts->unit;
    GatheringList candidates = {0}, found = {0};
    if (!(nest->contains & CONTAINS(STMT_UPDATE)))
        return found;
    EACH_STMT_CONTAINING (stmt, unit, nest, CONTAINS(STMT_UPDATE)) {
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
