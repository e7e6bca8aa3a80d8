/* checker.h: what the parts of oklc_check share while a watched kernel runs on the simulator. */
#ifndef OKLC_RUNTIME_CHECK_CHECKER_H
#define OKLC_RUNTIME_CHECK_CHECKER_H
#include "analyse/shape.h"
#include "devices/host/simulator.h"
#include "support/map.h"
#include "support/numbers.h"

/* A trip of a parallel loop. The root of each chain, with no site, stands for a launch. */
typedef struct Iteration {
    const struct Iteration *parent;
    const char *site;
    long long value;
    int axis, depth;
} Iteration;

/* A read or a write. Those of one block with different epochs have a barrier between them. */
typedef struct {
    const Iteration *iteration; /* NULL if there has been none */
    const char *site;
    uint32_t epoch;
    bool is_atomic;
} Visit;

typedef struct {
    Visit write, reads[2];
} History;

/* An argument, or a @shared or @exclusive variable. */
typedef struct {
    const char *name; /* ends at a newline or a NUL */
    uintptr_t start;
    size_t size, grain;
    enum { MEMORY_ARGUMENT, MEMORY_SHARED, MEMORY_EXCLUSIVE } kind;
    History *histories; /* one for each grain */
    bool is_lent;       /* to a built-in, which may have written it */
    const Iteration *owner;
} Memory;
typedef LIST(Memory *) MemoryList;

typedef struct {
    const char *site;
    long long value;
    int dim;
} HintedValue;

typedef struct {
    const Iteration *iteration;
    uint32_t inner_nests, block_waits, warp_waits;
    MemoryList exclusives;
    LIST(HintedValue) hinted;
    const char *barrier; /* the written one that it has reached */
    const Iteration *barrier_iteration;
} WatchedThread;

/* Two writes conflict only if they differ, which shows after the second has happened. */
typedef struct {
    const void *address; /* NULL if there is none */
    size_t size;
    char before[64];
    const Memory *memory;
    Visit earlier, later;
} PendingWrite;

enum { LARGEST_DIVERTED_ACCESS = 1 << 16 };

typedef struct {
    Observer observer;
    Arena arena;
    MemoryList memories;   /* arguments and shared variables */
    bool knows_all_memory; /* no argument can hold a pointer */
    const Iteration *launch, *latest[2 * DIMENSIONS];
    WatchedThread threads[MAX_BLOCK_THREADS];
    int thread_count;
    PendingWrite pending;
    Map reported;
    Text findings;
    int finding_count;
    _Alignas(64) char diversion[LARGEST_DIVERTED_ACCESS]; /* takes the place of bad addresses */
} Checker;

static inline WatchedThread *running_thread(Checker *checker)
{
    return &checker->threads[checker->observer.context->rank];
}

/* findings.c. A site is reported once; `report` is false if it was before. */
PRINTF_LIKE(4)
bool report(Checker *checker, const char *site, const Iteration *iteration, const char *format,
            ...);
PRINTF_LIKE(4)
void report_note(Checker *checker, const char *site, const Iteration *iteration, const char *format,
                 ...);
/* For "%.*s". */
#define NAME_IN(site) (int)strcspn(site, "\n"), (site)

/* accesses.c */
void watch_memory(Checker *checker);
void add_argument(Checker *checker, const char *name, const void *start, size_t size, size_t grain);
void settle_pending_write(Checker *checker);

/* threads.c */
void watch_threads(Checker *checker);
/* The innermost of the iteration and those around it that is outer, or inner and in `scope`. */
const Iteration *iteration_within(const Iteration *iteration, Axes scope);

#endif
