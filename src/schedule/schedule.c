#include "schedule/schedule.h"

const Stmt *schedule_nest(Unit *unit, const Stmt *nest, bool adds_barriers)
{
    BORROWING (unit->scratch) {
        Facts *facts = mark_once(place_locals(facts_of(unit, lower_collectives(unit, nest))));
        nest = adds_barriers ? place_barriers(facts) : facts->code;
    }
    return nest;
}
