/* lifetime.h: how inner loops use a local that is declared outside them. The statements that these
 * functions take may be excerpts for that local. */
#ifndef OKLC_SCHEDULE_LIFETIME_H
#define OKLC_SCHEDULE_LIFETIME_H
#include "analyse/excerpt.h"

typedef struct {
    Facts *facts;
    Symbol *local;
    bool is_needed_later; /* than the iteration that writes it */
} Lifetime;

typedef struct {
    bool reads, writes;
    bool is_plain, is_atomic; /* whether some access is */
} Use;

Lifetime lifetime_of(Facts *facts, Excerpt scope);
Use use_in(const Lifetime *lifetime, const Stmt *stmt);
/* Reports iterations that fight over it. True if one may read a value that it did not write. */
bool check_writing_loop(Lifetime *lifetime, const Stmt *loop);

#endif
