/* threads.c: follows which iteration each thread is in, and checks barriers and hints, which
 * concern neighbouring threads. */
#include "check/checker.h"

#include <string.h>

const Iteration *iteration_within(const Iteration *iteration, Axes scope)
{
    while (iteration->site && iteration->axis < DIMENSIONS &&
           !(scope & AXIS_INNER(iteration->axis)))
        iteration = iteration->parent;
    return iteration;
}

/* An axis of -1 starts a nest of inner loops. */
static void enter_iteration(struct okl_watcher *watcher, int axis, long long value,
                            const char *site)
{
    Checker *checker = (Checker *)watcher;
    WatchedThread *thread = running_thread(checker);
    if (axis < 0) {
        thread->iteration = iteration_within(thread->iteration, 0);
        ++thread->inner_nests;
        thread->block_waits = thread->warp_waits = 0;
        return;
    }
    const Iteration *parent = thread->iteration, **latest = &checker->latest[axis];
    for (const Iteration *open = parent; open->site; open = open->parent)
        if (open->axis == axis)
            parent = open->parent;
    if (!*latest || (*latest)->parent != parent || (*latest)->site != site ||
        (*latest)->value != value)
        *latest =
            arena_copy(&checker->arena, &(Iteration){parent, site, value, axis, parent->depth + 1},
                       sizeof(Iteration));
    thread->iteration = *latest;
}

static void check_hint(struct okl_watcher *watcher, long long value, int dim, int step,
                       int multiple, int contiguous, int constancy, const char *site)
{
    Checker *checker = (Checker *)watcher;
    const struct okl_context *context = checker->observer.context;
    WatchedThread *thread = running_thread(checker);
    const unsigned positions[] = {context->thread.x, context->thread.y, context->thread.z};
    const unsigned strides[] = {1, context->block_size.x,
                                context->block_size.x * context->block_size.y};
    int position = (int)positions[dim], turn = thread->hinted.count;
    PUSH(&checker->arena, thread->hinted, (HintedValue){site, value, dim});
    if (position % contiguous == 0 && value % multiple)
        report(checker, site, thread->iteration, "@multiple_of(%d) is false: '%.*s' is %lld",
               multiple, NAME_IN(site), value);
    /* Threads run in order, so the neighbour has been here if it comes at all. */
    const WatchedThread *neighbour = position ? thread - strides[dim] : NULL;
    const HintedValue *before =
        neighbour && turn < neighbour->hinted.count ? &neighbour->hinted.items[turn] : NULL;
    if (!before || before->site != site || before->dim != dim)
        return;
    if (position % contiguous &&
        (unsigned long long)value - (unsigned long long)before->value != (unsigned)step)
        report(checker, site, thread->iteration,
               "@max_contiguous(%d) is false: after %lld, '%.*s' is %lld", contiguous,
               before->value, NAME_IN(site), value);
    if (position % constancy && value != before->value)
        report(checker, site, thread->iteration,
               "@max_constancy(%d) is false: after %lld, '%.*s' is %lld", constancy, before->value,
               NAME_IN(site), value);
}

static void reach_barrier(struct okl_watcher *watcher, const char *site)
{
    WatchedThread *thread = running_thread((Checker *)watcher);
    thread->barrier = site;
    thread->barrier_iteration = thread->iteration;
}

static void begin_launch(Observer *observer)
{
    Checker *checker = (Checker *)observer;
    struct okl_index size = observer->context->block_size;
    checker->launch = ARENA_NEW(&checker->arena, Iteration);
    checker->thread_count = (int)(size.x * size.y * size.z);
}

static void begin_block(Observer *observer)
{
    Checker *checker = (Checker *)observer;
    for (WatchedThread *thread = checker->threads;
         thread < checker->threads + checker->thread_count; ++thread) {
        thread->iteration = checker->launch;
        thread->inner_nests = thread->block_waits = thread->warp_waits = 0;
        EACH (exclusive, thread->exclusives)
            exclusive->start = UINTPTR_MAX - exclusive->size; /* its stack is another's now */
    }
}

static void count_wait(Observer *observer, bool is_for_block)
{
    WatchedThread *thread = running_thread((Checker *)observer);
    settle_pending_write((Checker *)observer);
    thread->block_waits += is_for_block;
    thread->warp_waits = is_for_block ? 0 : thread->warp_waits + 1;
}

/* A thread that has no iteration of the barrier's loop is not expected there. */
static bool misses_barrier(const WatchedThread *thread, const WatchedThread *arrived)
{
    if (thread->barrier == arrived->barrier || thread->inner_nests != arrived->inner_nests)
        return false;
    for (const Iteration *open = thread->iteration; open->site; open = open->parent)
        if (open->site == arrived->barrier_iteration->site)
            return open->axis < DIMENSIONS;
    return false;
}

static void check_barrier(Observer *observer)
{
    Checker *checker = (Checker *)observer;
    WatchedThread *first = checker->threads, *end = first + checker->thread_count, *arrived = first;
    settle_pending_write(checker);
    while (arrived < end && !arrived->barrier)
        ++arrived;
    for (const WatchedThread *thread = first; thread < end && arrived < end; ++thread)
        if (misses_barrier(thread, arrived))
            report(checker, arrived->barrier, thread->iteration,
                   "only some threads reach this barrier; it is missed");
    for (WatchedThread *thread = first; thread < end; ++thread) {
        thread->barrier = NULL;
        thread->hinted.count = 0;
    }
}

void watch_threads(Checker *checker)
{
    Observer *observer = &checker->observer;
    observer->watcher.iteration = enter_iteration;
    observer->watcher.hint = check_hint;
    observer->watcher.barrier = reach_barrier;
    observer->launch_begins = begin_launch;
    observer->block_begins = begin_block;
    observer->thread_waits = count_wait;
    observer->block_goes_on = check_barrier;
}
