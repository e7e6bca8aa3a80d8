/* scan.c: an iteration first works out only what it adds to the running value. The threads scan
 * those parts, and the iteration then runs in full, starting from what came before it. */
#include "analyse/update.h"
#include "schedule/schedule.h"

typedef struct {
    Rewriter rewriter;
    Symbol *running;
    Operator op;
    Facts *facts;
    Map needed; /* the variables that the updates depend on */
    const Expr *part;
    int updates;
    bool is_in_loop, has_grown;
} Slice;

static bool is_update(Slice *slice, const Stmt *stmt, Update *update)
{
    return stmt->kind != STMT_BLOCK && update_of(slice->rewriter.unit, stmt, update) &&
           expr_is_name(update->target, slice->running);
}

static void need(Slice *slice, const Expr *root)
{
    Unit *unit = slice->rewriter.unit;
    EACH_SUBEXPR (expr, unit, root)
        if (expr->kind == EXPR_NAME)
            slice->has_grown |= set_add(unit->arena, &slice->needed, expr->symbol);
}

static bool changes_needed(Slice *slice, const Stmt *stmt)
{
    AccessList accesses = {0};
    accesses_of_own(slice->facts, stmt, &accesses);
    EACH (access, accesses)
        if (access.writes && (access.region.spaces & SPACE_PRIVATE) &&
            (!access.region.base || map_get(&slice->needed, access.region.base)))
            return true;
    return stmt->kind == STMT_DECLARATION && map_get(&slice->needed, stmt->symbol);
}

static const Stmt *keep_if_needed(Rewriter *rewriter, const Stmt *stmt)
{
    Slice *slice = (Slice *)rewriter;
    Unit *unit = rewriter->unit;
    Update update;
    if (is_update(slice, stmt, &update)) {
        slice->updates += 1 + slice->is_in_loop;
        need(slice, update.value);
        return stmt_update(unit, slice->part, update.op, update.value);
    }
    int earlier = slice->updates;
    bool was_in_loop = slice->is_in_loop;
    slice->is_in_loop |= stmt->kind == STMT_LOOP;
    const Stmt *kept = rewrite_parts(rewriter, stmt);
    slice->is_in_loop = was_in_loop;
    bool is_needed =
        slice->updates > earlier || changes_needed(slice, stmt) || (stmt->contains & CONTAINS_JUMP);
    EACH_STMT (part, unit, kept)
        is_needed |= part != kept && part->kind != STMT_BLOCK;
    if (!is_needed)
        return stmt_sequence(unit, (StmtList){0});
    EACH_OWN_EXPR (expr, stmt)
        need(slice, expr);
    return kept;
}

/* The slice runs ahead of the iteration's stores, and a second time after them. */
static void check_slice(Slice *slice, const Stmt *sliced, const Stmt *whole, Span span)
{
    Unit *unit = slice->rewriter.unit;
    AccessList early = accesses_of_stmt(slice->facts, sliced);
    bool is_unsafe = effects_of_calls(unit, sliced) & EFFECT_OUTSIDE;
    EACH (access, early)
        is_unsafe |= access.writes && access.region.spaces != SPACE_PRIVATE;
    int updates_left = slice->updates;
    EACH_STMT (stmt, unit, whole) {
        Update update;
        AccessList own = {0};
        updates_left -= is_update(slice, stmt, &update);
        if (updates_left <= 0)
            break;
        accesses_of_own(slice->facts, stmt, &own);
        EACH (store, own) {
            if (!store.writes || store.region.spaces == SPACE_PRIVATE)
                continue;
            EACH (load, early)
                is_unsafe |= regions_may_overlap(store.region, load.region) &&
                             (store.region.base == load.region.base ||
                              !stmt_mentions(unit, stmt, slice->running));
        }
    }
    if (map_get(&slice->needed, slice->running))
        diag_error(unit, span,
                   "what an iteration adds to a @scan cannot depend on the running value");
    else if (is_unsafe)
        diag_error(unit, span,
                   "what an iteration adds to this @scan may depend on its own stores; work it out "
                   "into a local before they happen");
}

static const Stmt *use_part(Rewriter *rewriter, const Stmt *stmt)
{
    Slice *slice = (Slice *)rewriter;
    Update update;
    return is_update(slice, stmt, &update)
               ? stmt_update(rewriter->unit, update.target, slice->op, slice->part)
               : NULL;
}

/* The slice works on copies of what was set before it. */
static const Stmt *with_own_variables(Slice *slice, const Stmt *sliced, const Symbol *part)
{
    Unit *unit = slice->rewriter.unit;
    Facts *facts = facts_of(unit, sliced);
    AccessList accesses = accesses_of_stmt(facts, sliced);
    StmtList items = {0};
    Map copies = {0};
    EACH (access, accesses) {
        Symbol *variable = access.region.base;
        if (!access.writes || !variable || variable == part ||
            fact_of(facts, variable)->is_declared || map_get(&copies, variable))
            continue;
        Symbol *copy = symbol_local(unit, variable->type, "%s_ahead", variable->name->text);
        map_put(unit->arena, &copies, variable, expr_name(unit, copy));
        stmt_append(unit, &items,
                    QUOTE_STMT(unit, "$1 memcpy(&$2, &$3, $4);", stmt_declare(unit, copy, NULL),
                               copy, variable, type_size(copy->type)));
    }
    stmt_append(unit, &items, stmt_duplicate(unit, sliced, &copies));
    return stmt_block(unit, items);
}

typedef struct {
    Rewriter rewriter;
    const Stmt *scan;
    Symbol *carry;
    Combine combine;
    int depth;
} Scanning;

static const Stmt *scan_leaf(const Scanning *scanning, const Stmt *loop)
{
    Unit *unit = scanning->rewriter.unit;
    Symbol *carry = scanning->carry,
           *part = symbol_local(unit, carry->type, "%s_part", carry->name->text),
           *mine = symbol_local(unit, carry->type, "%s_here", carry->name->text);
    Operator op = scanning->scan->op;
    StmtList items = stmt_items(unit, loop->body);
    int first = 0;
    while (first < items.count && !stmt_mentions(unit, items.items[first], carry))
        ++first;
    if (first == items.count)
        return loop;
    const Stmt *rest = stmt_sequence(unit, stmt_slice(items, first, items.count)), *sliced = NULL;
    Slice slice = {.rewriter = {unit, NULL, keep_if_needed, 0},
                   .running = carry,
                   .op = op,
                   .facts = facts_of(unit, loop),
                   .part = expr_name(unit, part),
                   .has_grown = true};
    while (slice.has_grown) {
        slice.has_grown = false;
        slice.updates = 0;
        sliced = rewrite_stmt(&slice.rewriter, rest);
    }
    check_slice(&slice, sliced, rest, scanning->scan->span);
    slice.rewriter.stmt = use_part;
    if (slice.updates == 1)
        rest = rewrite_stmt(&slice.rewriter, rest);
    const Stmt *combine = STMT(unit, STMT_COMBINE, .op = op, .value = expr_name(unit, mine),
                               .target = expr_name(unit, carry), .combine = scanning->combine);
    return stmt_with_body(
        unit, loop,
        QUOTE_STMT(unit, "{ $1 $2 $3 $4 $5 $6 }", stmt_sequence(unit, stmt_slice(items, 0, first)),
                   stmt_declare(unit, part, identity_of(unit, op, part->type)),
                   with_own_variables(&slice, sliced, part), stmt_declare(unit, mine, slice.part),
                   combine, substitute_one(unit, rest, carry, expr_name(unit, mine))));
}

static const Stmt *scan_loop(Rewriter *rewriter, const Stmt *stmt)
{
    Scanning inside = *(Scanning *)rewriter;
    Unit *unit = rewriter->unit;
    int holders = 0;
    bool mentions = false;
    EACH (item, stmt->items) {
        holders += (item->contains & CONTAINS_INNER) && stmt_mentions(unit, item, inside.carry);
        mentions |= !(item->contains & CONTAINS_INNER) && stmt_mentions(unit, item, inside.carry);
    }
    if (inside.depth && (holders > 1 || mentions || stmt->kind == STMT_LOOP))
        diag_error(
            unit, inside.scan->span,
            "a @scan over nested @inner loops can use its variable in one innermost loop only");
    if (!stmt_is_level(stmt, LEVEL_INNER))
        return NULL;
    for (int i = inside.depth++; i; --i)
        inside.combine.order[i] = inside.combine.order[i - 1];
    inside.combine.order[0] = stmt->parallel.dim;
    inside.combine.axes |= parallel_axis(stmt);
    return stmt->body->contains & CONTAINS_INNER ? rewrite_parts(&inside.rewriter, stmt)
                                                 : scan_leaf(&inside, stmt);
}

const Stmt *lower_scan(Unit *unit, const Stmt *scan)
{
    const Symbol *variable = expr_variable(scan->target);
    Symbol *carry = symbol_local(unit, partial_type(unit, scan->target, scan->op), "%s",
                                 variable ? variable->name->text : "running");
    Scanning scanning = {
        {unit, NULL, scan_loop, CONTAINS_INNER}, scan, carry, {.is_scan = true}, 0};
    const Stmt *loop =
        rewrite_stmt(&scanning.rewriter,
                     redirect_updates(unit, scan->body, scan->target, expr_name(unit, carry)));
    return QUOTE_STMT(unit, "{ $1 $2 $3 = $4; }", stmt_declare(unit, carry, scan->target), loop,
                      scan->target, carry);
}
