/* barriers.c: puts a barrier between any two accesses, one a write, that different threads may
 * make to one place. Each goes as late as it can, so that it also serves what came before. */
#include "analyse/dependence.h"
#include "analyse/shape.h"
#include "schedule/schedule.h"
#include "support/source.h"

/* Comparing every pair of accesses would take quadratic time, so each access earns a few
 * comparisons. Where they run out, a barrier settles the matter. */
enum { FIRST_COMPARISONS = 1 << 14, COMPARISONS_EARNED = 32 };

typedef LIST(const Touch *) TouchList;

/* What has happened since the last barrier. */
typedef struct {
    TouchList touches;
    bool reaches_loop_top; /* there is a way back to the top of the loop with no barrier on it */
} Pending;

typedef struct {
    Unit *unit;
    Dependences *dependences;
    Axes scope, inner_axes;
    int64_t *comparisons_left;
    AccessList accesses; /* of one statement at a time */
    TouchList *loop_top; /* what the loop does before its first barrier */
    const Pending *at_switch;
} Placement;

/* Leaves out one that repeats a recent one. */
static void add_touch(Placement *placement, TouchList *list, const Touch *touch)
{
    enum { RECENT = 16 };
    for (int i = list->count; i-- && i >= list->count - RECENT;)
        if (touches_are_alike(list->items[i], touch))
            return;
    PUSH(placement->unit->scratch, *list, touch);
}

static void gather(Placement *placement, const Stmt *stmt, Axes axes, bool by_all, bool is_deep,
                   TouchList *touches)
{
    if (!stmt)
        return;

    replace_accesses(placement->dependences->facts, stmt, &placement->accesses);
    EACH (access, placement->accesses) {
        if (access.region.spaces == SPACE_PRIVATE)
            continue;
        Touch touch = touch_of(placement->dependences, access, axes, by_all);
        add_touch(placement, touches, ARENA_CLONE(placement->unit->scratch, &touch));
        *placement->comparisons_left += COMPARISONS_EARNED;
    }
    gather(placement, stmt->init, axes, by_all, true, touches);
    if (!is_deep)
        return;
    axes |= stmt_is_level(stmt, LEVEL_INNER) ? parallel_axis(stmt) : 0;
    by_all &= stmt->kind != STMT_ONCE;
    gather(placement, stmt->body, axes, by_all, true, touches);
    gather(placement, stmt->otherwise, axes, by_all, true, touches);
    EACH (item, stmt->items)
        gather(placement, item, axes, by_all, true, touches);
}

static TouchList touches_of(Placement *placement, const Stmt *stmt, bool is_deep)
{
    TouchList touches = {0};
    gather(placement, stmt, placement->scope, true, is_deep, &touches);
    return touches;
}

static const char *describe(Unit *unit, const Access *access)
{
    return arena_printf(unit->arena, "%s %s at line %d",
                        access->region.base ? access->region.base->name->text : "memory",
                        access->writes ? "written" : "read", place_of(unit, access->span).line);
}

/* Why a barrier must stand between the two, or NULL. */
static const char *conflict_between(Placement *placement, TouchList earlier, TouchList later)
{
    int64_t pairs = (int64_t)earlier.count * later.count;
    if (pairs > *placement->comparisons_left)
        return "too many accesses to tell apart";
    *placement->comparisons_left -= pairs;
    EACH (second, later)
        EACH (first, earlier)
            if (touches_conflict(placement->dependences, first, second, placement->inner_axes))
                return arena_printf(placement->unit->arena, "%s, then %s",
                                    describe(placement->unit, &first->access),
                                    describe(placement->unit, &second->access));
    return NULL;
}

static void add_barrier(Placement *placement, const char *cause, Pending *pending, StmtList *out)
{
    stmt_append(placement->unit, out, STMT(placement->unit, STMT_BARRIER, .barrier.cause = cause));
    *pending = (Pending){0};
}

static void add_touches(Placement *placement, TouchList *list, TouchList touches)
{
    EACH (touch, touches)
        add_touch(placement, list, touch);
}

static void perform(Placement *placement, TouchList touches, Pending *pending, StmtList *out)
{
    const char *cause = conflict_between(placement, pending->touches, touches);
    if (cause)
        add_barrier(placement, cause, pending, out);
    if (pending->reaches_loop_top)
        add_touches(placement, placement->loop_top, touches);
    add_touches(placement, &pending->touches, touches);
}

/* A copy that can grow without disturbing the original. */
static Pending forked(Pending pending)
{
    pending.touches.capacity = pending.touches.count;
    return pending;
}

static void merge(Placement *placement, Pending *into, Pending other)
{
    into->reaches_loop_top |= other.reaches_loop_top;
    /* Of two lists in one place, the shorter is the start of the longer. */
    bool are_in_one_place = into->touches.items == other.touches.items;
    if (are_in_one_place && other.touches.count > into->touches.count)
        into->touches = other.touches;
    *into = forked(*into);
    if (are_in_one_place)
        return;
    int same = 0;
    while (same < other.touches.count && same < into->touches.count &&
           other.touches.items[same] == into->touches.items[same])
        ++same;
    for (int i = same; i < other.touches.count; ++i)
        add_touch(placement, &into->touches, other.touches.items[i]);
}

static void place(Placement *placement, const Stmt *stmt, Pending *pending, StmtList *out);

static StmtList placed(Placement *placement, const Stmt *body, Pending *pending)
{
    StmtList out = {0}, items = stmt_items(placement->unit, body);
    EACH (item, items)
        place(placement, item, pending, &out);
    return out;
}

static const Stmt *place_in_loop(Placement *placement, const Stmt *loop, TouchList header,
                                 Pending *pending)
{
    TouchList top = {0};
    Placement inside = *placement;
    Pending at_end = forked(*pending);
    inside.loop_top = &top;
    at_end.reaches_loop_top = true;
    StmtList body = placed(&inside, loop->body, &at_end);
    perform(&inside, header, &at_end, &body);
    const Counting *counting = counting_of(placement->dependences->facts, loop);
    bool repeats = !(loop->expr && expr_is(loop->expr, 0)) && !(counting && counting->trips == 1);
    const char *cause = repeats ? conflict_between(placement, at_end.touches, top) : NULL;
    if (cause)
        add_barrier(placement, arena_printf(placement->unit->arena, "%s in the next trip", cause),
                    &at_end, &body);
    if (pending->reaches_loop_top)
        add_touches(placement, placement->loop_top, top);
    at_end.reaches_loop_top &= pending->reaches_loop_top;
    if (!(counting && counting->trips > 0) || (loop->body->contains & CONTAINS_ESCAPE))
        merge(placement, &at_end, *pending);
    *pending = at_end;
    return stmt_with_body(placement->unit, loop, stmt_block(placement->unit, body));
}

static const Stmt *place_in_branches(Placement *placement, const Stmt *stmt, Pending *pending)
{
    Unit *unit = placement->unit;
    Stmt copy = *stmt;
    Pending before = forked(*pending), other = before;
    Placement inside = *placement;
    if (stmt->kind == STMT_SWITCH)
        inside.at_switch = &before;
    *pending = before;
    copy.body = stmt_block(unit, placed(&inside, stmt->body, pending));
    if (stmt->otherwise)
        copy.otherwise = stmt_block(unit, placed(&inside, stmt->otherwise, &other));
    merge(placement, pending, other);
    return stmt_make(unit, copy);
}

static void place_around_inner(Placement *placement, const Stmt *loop, Pending *pending,
                               StmtList *out)
{
    Unit *unit = placement->unit;
    perform(placement, touches_of(placement, loop, true), pending, out);
    if (loop->parallel.has_no_barrier)
        pending->touches = (TouchList){0};
    Placement inside = *placement;
    inside.scope |= parallel_axis(loop);
    if (loop->body->contains & CONTAINS_INNER)
        loop = stmt_with_body(unit, loop,
                              stmt_block(unit, placed(&inside, loop->body, &(Pending){0})));
    stmt_append(unit, out, loop);
}

static void place(Placement *placement, const Stmt *stmt, Pending *pending, StmtList *out)
{
    Unit *unit = placement->unit;
    unit->span = stmt->span;
    if (stmt->kind == STMT_BARRIER) {
        if (!stmt->barrier.is_warp)
            *pending = (Pending){0};
        if (!out->count || LAST(*out)->kind != STMT_BARRIER || LAST(*out)->barrier.is_warp)
            stmt_append(unit, out, stmt);
    } else if (stmt_is_level(stmt, LEVEL_INNER)) {
        place_around_inner(placement, stmt, pending, out);
    } else if (stmt->kind == STMT_CASE && placement->at_switch) {
        merge(placement, pending, *placement->at_switch);
        stmt_append(unit, out, stmt);
    } else if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
        if (pending->touches.count)
            add_barrier(placement, "a jump past later barriers", pending, out);
        stmt_append(unit, out, stmt);
    } else if (!(stmt->contains & (CONTAINS_TEAMWORK | CONTAINS(STMT_ONCE) | ESCAPES_BY_BREAK |
                                   ESCAPES_BY_CONTINUE)) ||
               stmt->kind == STMT_ONCE || (!stmt->body && stmt->kind != STMT_BLOCK)) {
        perform(placement, touches_of(placement, stmt, true), pending, out);
        stmt_append(unit, out, stmt);
    } else if (stmt->kind == STMT_BLOCK) {
        stmt_append(unit, out, stmt_block(unit, placed(placement, stmt, pending)));
    } else {
        TouchList header = touches_of(placement, stmt, false);
        perform(placement, header, pending, out);
        stmt_append(unit, out,
                    stmt->kind == STMT_LOOP ? place_in_loop(placement, stmt, header, pending)
                                            : place_in_branches(placement, stmt, pending));
    }
}

const Stmt *place_barriers(Facts *facts)
{
    Unit *unit = facts->unit;
    const Stmt *nest = facts->code;
    Shape shape = shape_of(facts, nest);
    int64_t extents[] = {shape.inner[0].most, shape.inner[1].most, shape.inner[2].most};
    Placement placement = {.unit = unit,
                           .dependences = dependences_new(facts, extents),
                           .inner_axes = shape.axes & AXES_INNER,
                           .comparisons_left = &(int64_t){FIRST_COMPARISONS}};
    return stmt_sequence(
        unit, placed(&placement, stmt_block(unit, (StmtList){&nest, 1, 1}), &(Pending){0}));
}
