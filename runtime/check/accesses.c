/* accesses.c: finds races, accesses out of bounds, and reads of what was never written. */
#include "check/checker.h"

#include <dlfcn.h>
#include <string.h>

static Memory *new_memory(Checker *checker, MemoryList *list, Memory model)
{
    model.histories = ARENA_ARRAY(&checker->arena, History, model.size / model.grain + 1);
    PUSH(&checker->arena, *list, ARENA_CLONE(&checker->arena, &model));
    return LAST(*list);
}

void add_argument(Checker *checker, const char *name, const void *start, size_t size, size_t grain)
{
    new_memory(checker, &checker->memories,
               (Memory){.name = name, .start = (uintptr_t)start, .size = size, .grain = grain});
}

static Memory *find_in(MemoryList list, uintptr_t address, size_t slack)
{
    EACH (memory, list)
        if (address - memory->start < memory->size + slack)
            return memory;
    return NULL;
}

/* With a slack of 1, a pointer just past the end belongs to the array too. */
static Memory *memory_at(Checker *checker, const void *address, size_t slack)
{
    Memory *memory = find_in(checker->memories, (uintptr_t)address, slack);
    return memory ? memory
                  : find_in(running_thread(checker)->exclusives, (uintptr_t)address, slack);
}

static void declare_array(struct okl_watcher *watcher, const void *start, int size, int grain,
                          int is_shared, const char *site)
{
    Checker *checker = (Checker *)watcher;
    WatchedThread *thread = running_thread(checker);
    MemoryList *list = is_shared ? &checker->memories : &thread->exclusives;
    const Iteration *owner = iteration_within(thread->iteration, 0);
    Memory *memory = NULL;
    EACH (known, *list)
        if (known->name == site)
            memory = known;
    if (!memory)
        memory = new_memory(checker, list,
                            (Memory){.name = site,
                                     .size = (size_t)size,
                                     .grain = (size_t)grain,
                                     .kind = is_shared ? MEMORY_SHARED : MEMORY_EXCLUSIVE});
    memory->start = (uintptr_t)start;
    /* Each thread of a block declares the same shared variable. */
    if (is_shared && memory->owner && memory->owner->value == owner->value &&
        memory->owner->parent == owner->parent)
        return;
    memset(memory->histories, 0, memory->size / memory->grain * sizeof(History));
    memory->is_lent = false;
    memory->owner = owner;
}

static void lend(struct okl_watcher *watcher, const void *address)
{
    Memory *memory = memory_at((Checker *)watcher, address, 0);
    if (memory)
        memory->is_lent = true;
}

typedef enum { ORDERED, ACROSS_INNER, ACROSS_OUTER } Relation;

/* Whether the visits are in different iterations of one run of a parallel loop. */
static Relation relation_of(const Visit *a, const Visit *b)
{
    const Iteration *x = a->iteration, *y = b->iteration, *split = NULL;
    if (!x || !y)
        return ORDERED;
    while (x->depth > y->depth)
        x = x->parent;
    while (y->depth > x->depth)
        y = y->parent;
    for (; x != y; x = x->parent, y = y->parent) {
        if (!x->site)
            return ORDERED;
        if (x->site != y->site || x->value != y->value)
            split = x->site == y->site ? x : NULL;
    }
    return !split                      ? ORDERED
           : split->axis >= DIMENSIONS ? ACROSS_OUTER
           : a->epoch == b->epoch      ? ACROSS_INNER
                                       : ORDERED;
}

static bool conflict(const Visit *a, const Visit *b)
{
    return !(a->is_atomic && b->is_atomic) && relation_of(a, b) != ORDERED;
}

static long long element_at(const Memory *memory, const void *address)
{
    return (long long)((uintptr_t)address - memory->start) / (long long)memory->grain;
}

static void report_race(Checker *checker, const Memory *memory, const void *address, Visit later,
                        const char *later_verb, Visit earlier, const char *earlier_verb)
{
    if (report(checker, later.site, later.iteration,
               "two iterations conflict: element %lld of '%.*s' is %s", element_at(memory, address),
               NAME_IN(memory->name), later_verb))
        report_note(checker, earlier.site, earlier.iteration, "it is also %s here,", earlier_verb);
}

void settle_pending_write(Checker *checker)
{
    PendingWrite *pending = &checker->pending;
    if (pending->address && (pending->size > sizeof pending->before ||
                             memcmp(pending->address, pending->before, pending->size) != 0))
        report_race(checker, pending->memory, pending->address, pending->later, "written",
                    pending->earlier, "written");
    pending->address = NULL;
}

/* Of all reads, the latest and one that is as far from it as possible show any conflict. */
static void remember_read(History *history, Visit visit)
{
    if (relation_of(&history->reads[0], &visit) >= relation_of(&history->reads[1], &visit))
        history->reads[1] = history->reads[0];
    history->reads[0] = visit;
}

static void visit_grain(Checker *checker, Memory *memory, const char *address, size_t size,
                        unsigned mode, Visit visit)
{
    History *history = &memory->histories[((uintptr_t)address - memory->start) / memory->grain];
    bool reads = mode & OKL_WATCH_READ, writes = mode & OKL_WATCH_WRITE;
    const char *verb = !writes ? "read" : reads ? "updated" : "written";
    if (reads && !history->write.iteration && memory->kind != MEMORY_ARGUMENT && !memory->is_lent)
        report(checker, visit.site, visit.iteration,
               "element %lld of '%.*s' was never written, and is %s", element_at(memory, address),
               NAME_IN(memory->name), verb);
    if (memory->kind != MEMORY_EXCLUSIVE && conflict(&history->write, &visit)) {
        if (reads) {
            report_race(checker, memory, address, visit, verb, history->write, "written");
        } else if (!checker->pending.address) {
            checker->pending = (PendingWrite){.address = address,
                                              .size = size,
                                              .memory = memory,
                                              .earlier = history->write,
                                              .later = visit};
            memcpy(checker->pending.before, address,
                   (size_t)min64((int64_t)size, sizeof checker->pending.before));
        }
    }
    for (int i = 0; i < COUNT_OF(history->reads) && writes && memory->kind != MEMORY_EXCLUSIVE; ++i)
        if (conflict(&history->reads[i], &visit))
            report_race(checker, memory, address, visit, verb, history->reads[i], "read");
    if (writes)
        history->write = visit;
    else
        remember_read(history, visit);
}

/* A local, or a table at file scope. */
static bool is_kernels_own(const Checker *checker, const void *address)
{
    Dl_info place;
    return simulator_is_private(checker->observer.context, address) || dladdr(address, &place);
}

static void *access_memory(struct okl_watcher *watcher, const void *address, const void *array,
                           int size, unsigned mode, const char *site)
{
    enum { NEVER_MAPPED = 1 << 16 };
    Checker *checker = (Checker *)watcher;
    const WatchedThread *thread = running_thread(checker);
    Visit visit = {iteration_within(thread->iteration, mode >> OKL_WATCH_SCOPE_SHIFT), site,
                   thread->inner_nests << 20 ^ thread->block_waits << 10 ^ thread->warp_waits,
                   mode & OKL_WATCH_ATOMIC};
    const char *verb = mode & OKL_WATCH_WRITE ? "written" : "read";
    void *instead = size <= LARGEST_DIVERTED_ACCESS ? checker->diversion : (void *)address;
    settle_pending_write(checker);
    Memory *memory = memory_at(checker, array, 0);
    if (!memory)
        memory = memory_at(checker, address, 0);
    if (!memory && ((uintptr_t)address >= NEVER_MAPPED &&
                    (!checker->knows_all_memory || is_kernels_own(checker, address))))
        return (void *)address;
    if (!memory && !(memory = memory_at(checker, array, 1))) {
        report(checker, site, visit.iteration, "'%.*s' leads outside every array, and is %s",
               NAME_IN(site), verb);
        return instead;
    }
    size_t offset = (uintptr_t)address - memory->start;
    if (offset > memory->size || (size_t)size > memory->size - offset) {
        report(checker, site, visit.iteration, "'%.*s' has %zu elements, and element %lld is %s",
               NAME_IN(memory->name), memory->size / memory->grain, element_at(memory, address),
               verb);
        return instead;
    }
    for (size_t at = 0; at < (size_t)size; at += memory->grain) {
        /* Parts of a grain may belong to different iterations, so their order is not judged. */
        if ((size_t)size < memory->grain)
            memory->is_lent |= (mode & OKL_WATCH_WRITE) != 0;
        else
            visit_grain(checker, memory, (const char *)address + at, (size_t)size - at, mode,
                        visit);
    }
    return (void *)address;
}

static void refuse_subscript(struct okl_watcher *watcher, long long index, long long length,
                             const char *site)
{
    Checker *checker = (Checker *)watcher;
    report(checker, site, running_thread(checker)->iteration,
           "'%.*s' has %lld elements along this dimension, and the subscript is %lld",
           NAME_IN(site), length, index);
}

void watch_memory(Checker *checker)
{
    struct okl_watcher *watcher = &checker->observer.watcher;
    watcher->access = access_memory;
    watcher->subscript = refuse_subscript;
    watcher->array = declare_array;
    watcher->lent = lend;
}
