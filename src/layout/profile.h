/* profile.h: the features of a nest that decide which layout suits it. */
#ifndef OKLC_LAYOUT_PROFILE_H
#define OKLC_LAYOUT_PROFILE_H
#include "layout/fuse.h"

/* A load or store of global memory inside the inner loops. */
typedef struct {
    const Expr *place;
    Symbol *array;
    bool writes;
    Axes varies;
    Axes contiguous;  /* the inner dimensions along which neighbours use neighbouring elements */
    int64_t repeats;  /* in each iteration, by the plain loops around it */
    bool is_indirect; /* its address comes from a load */
} Stream;

typedef struct {
    Facts *facts;
    Shape shape;
    Fusion fusion;
    AssumptionList alignments; /* every pointer and integer from the host, at its best */
    LIST(Stream) streams;
    int64_t work;           /* operations in one inner iteration, roughly */
    int64_t private_bytes;  /* in arrays and @exclusive variables */
    int64_t streamed_bytes; /* that one iteration moves, and no other */
    int64_t loaded_bytes;   /* those of them that it is sure to read between barriers */
    int64_t shared_loads;
    int64_t table_loads;     /* that every outer iteration repeats */
    Axes shared_reuse;       /* along which a plain loop reads the same shared elements */
    Axes table_reuse;        /* or the same elements of a table */
    int statements, phases;  /* phases are inner nests, counting the trips of loops around them */
    bool has_uneven_loop;    /* its trips differ between inner iterations */
    bool has_uneven_outer;   /* the control around inner loops differs between outer iterations */
    bool reduces_atomics;    /* an inner loop's updates of one place can be combined first */
    bool has_bank_conflicts; /* that padding cures */
    bool gathers_atomics, reduces_grid, is_numbered;
} Profile;

Profile profile_of(Unit *unit, const Nest *nest);
AxisStudy profile_study(const Profile *profile, int dim, AssumptionList assumptions);
/* The weakest assumptions that give the streams their widest accesses under `layout`.
 * False if none is wider than one element. */
bool needed_alignments(const Profile *profile, const Layout *layout, AssumptionList *needed);

#endif
