#include "analyse/excerpt.h"

void select_variable(Selection *selection, Symbol *variable, const void *value)
{
    Arena *scratch = selection->facts->unit->scratch;
    map_put(scratch, &selection->values, variable, value);
    if (fact_of(selection->facts, variable)->escapes)
        PUSH(scratch, selection->escaping, variable);
}

enum { AMONG_ITEMS = -1 };

/* A statement on the way down from the root. */
typedef struct Step {
    struct Step *holder;
    int part; /* of the holder, or AMONG_ITEMS */
    const Stmt *stmt;
    Map copies; /* in each variable's excerpt */
} Step;

typedef struct {
    const Selection *selection;
    Arena *scratch;
    AccessList accesses;
    ExcerptList excerpts;
} Cutting;

static Stmt *copy_for(Cutting *cutting, Step *step, Symbol *variable)
{
    static const Stmt nothing = {.kind = STMT_BLOCK};
    Stmt *copy = map_get(&step->copies, variable);
    if (copy)
        return copy;
    copy = ARENA_CLONE(cutting->scratch, step->stmt);
    copy->items = (StmtList){0};
    for (int i = 0; i < COUNT_OF(copy->parts); ++i)
        copy->parts[i] = copy->parts[i] ? &nothing : NULL;
    map_put(cutting->scratch, &step->copies, variable, copy);
    Stmt *holder = step->holder ? copy_for(cutting, step->holder, variable) : NULL;
    if (!holder)
        PUSH(cutting->scratch, cutting->excerpts, (Excerpt){variable, copy});
    else if (step->part == AMONG_ITEMS)
        PUSH(cutting->scratch, holder->items, copy);
    else
        holder->parts[step->part] = copy;
    return copy;
}

static void cut(Cutting *cutting, Step *holder, int part, const Stmt *stmt)
{
    const Selection *selection = cutting->selection;
    Step step = {holder, part, stmt, {0}};
    replace_accesses(selection->facts, stmt, &cutting->accesses);
    EACH (access, cutting->accesses) {
        if (!(access.region.spaces & SPACE_PRIVATE))
            continue;
        if (!access.region.base)
            EACH (variable, selection->escaping)
                copy_for(cutting, &step, variable);
        else if (map_get(&selection->values, access.region.base))
            copy_for(cutting, &step, access.region.base);
    }
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        if (stmt->parts[i])
            cut(cutting, &step, i, stmt->parts[i]);
    EACH (item, stmt->items)
        cut(cutting, &step, AMONG_ITEMS, item);
}

ExcerptList excerpts_of(const Selection *selection, const Stmt *code)
{
    Cutting cutting = {.selection = selection, .scratch = selection->facts->unit->scratch};
    if (selection->values.count)
        cut(&cutting, NULL, AMONG_ITEMS, code);
    return cutting.excerpts;
}
