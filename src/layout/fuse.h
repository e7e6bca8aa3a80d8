/* fuse.h: perfect nests, whose outer and inner loops together just tile ranges. */
#ifndef OKLC_LAYOUT_FUSE_H
#define OKLC_LAYOUT_FUSE_H
#include "layout/layout.h"

typedef struct {
    const Stmt *outer; /* NULL if the inner loop has no partner, and then it stays as it is */
    const Stmt *inner;
    const Expr *start, *stride, *count; /* of the one range, for the host */
    const Expr *limit;                  /* the counter stays below it, if known */
    bool is_guarded;                    /* by the body itself */
} Pair;

typedef struct {
    const char *obstacle;                /* NULL if the nest can be fused */
    Pair pairs[DIMENSIONS];              /* by inner dimension */
    StmtList outers, inners, reductions; /* outermost first */
    const Stmt *body;
} Fusion;

Fusion fusion_of(Unit *unit, const Stmt *nest);
/* The nest again, with `spans[dim]` iterations in each fused inner loop. */
const Stmt *fused_nest(Unit *unit, const Fusion *fusion, const int64_t spans[DIMENSIONS]);
/* Dimension `dim` of the inner loops trades places with x; that of the outer loops too, if it is
 * given. */
const Stmt *with_x_from(Unit *unit, const Stmt *nest, int dim, bool moves_outer);

#endif
