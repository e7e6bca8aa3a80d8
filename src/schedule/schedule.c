#include "schedule/schedule.h"

const Stmt *schedule_nest(Unit *unit, const Stmt *nest, bool adds_barriers)
{
    static const Stmt *(*const passes[])(Unit *, const Stmt *) = {lower_collectives, place_locals,
                                                                  mark_once, place_barriers};
    for (int i = 0; i < COUNT_OF(passes); ++i)
        if (adds_barriers || passes[i] != place_barriers)
            BORROWING (unit->scratch)
                nest = passes[i](unit, nest);
    return nest;
}
