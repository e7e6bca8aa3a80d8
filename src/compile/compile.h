/* compile.h: the whole way from tokens to lowered kernels. */
#ifndef OKLC_COMPILE_COMPILE_H
#define OKLC_COMPILE_COMPILE_H
#include "layout/choose.h"
#include "plan/plan.h"
#include "preprocess/preprocess.h"
#include "support/thread.h"

typedef struct {
    Target target;
    const char *kernel;  /* NULL for all */
    const char *layouts; /* NULL to choose; else one for each nest, separated by ';', the last for
                            all others */
    bool layouts_are_advice; /* one that does not suit is passed over, and small launches stay
                                direct */
    bool is_tuned;
    bool is_translation; /* undeclared names pass, and no launch starts early */
    bool omits_barriers, omits_openmp, is_watched;
    NormaliseOptions normalise;
} CompileOptions;

/* One of the ways in which a nest can be launched; the host takes the first that applies. */
typedef struct {
    Expanded expanded;
    const Expr *condition; /* NULL for the last */
} Variant;

typedef struct {
    const Nest *nest;
    Choice choice;
    LIST(Variant) variants;
} NestDecision;

typedef struct {
    LoweredList kernels;
    LIST(NestDecision) decisions; /* for every nest of those kernels, in order */
} Compiled;

/* Abandons the unit's arena on an error, which is then in its diagnostics. Needs a deep stack. */
Compiled compile(Unit *unit, TokenList tokens, const CompileOptions *options);

/* variants.c */
NestDecision decide_nest(Unit *unit, const Nest *nest, const CompileOptions *options);

#endif
