#include "schedule/schedule.h"

const Stmt *schedule_nest(Unit *unit, const Stmt *nest, bool adds_barriers)
{
    nest = mark_once(unit, place_locals(unit, lower_collectives(unit, nest)));
    return adds_barriers ? place_barriers(unit, nest) : nest;
}
