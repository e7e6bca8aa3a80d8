/* host.h: what can be worked out before a launch, with no device. */
#ifndef OKLC_ANALYSE_HOST_H
#define OKLC_ANALYSE_HOST_H
#include "analyse/facts.h"

typedef struct {
    const char *reason; /* NULL if there is none; completes "host code cannot ..." */
    Span span;
} Obstacle;

Obstacle host_obstacle(Unit *unit, const Stmt *code);
/* The same value in terms of what the host knows, or NULL. `facts` are those of the nest. */
const Expr *host_version(Facts *facts, const Expr *expr);

#endif
