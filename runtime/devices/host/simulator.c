#include "devices/host/simulator.h"

#include "expand/expand.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    GUARD_BYTES = 64 << 10,
    STACK_BYTES = GUARD_BYTES + (576 << 10), /* a GPU thread may have 512 KB of locals */
};

/* Sanitizers keep their own record of the stack, which a switch would confuse. */
#ifdef __clang__
#define SWITCHES                                                                                   \
    __attribute__((noinline, disable_sanitizer_instrumentation, no_sanitize("address", "thread")))
#else
#define SWITCHES __attribute__((noipa, no_sanitize("address", "thread")))
#endif

/* The compiler's own jump buffer: swapcontext makes a system call at each switch. */
typedef struct {
    void *words[5];
} Resumption;

typedef struct Fiber {
    Resumption resumption;
    char *stack;
    struct Fiber *next_idle;
} Fiber;

typedef enum { READY, WAITING_FOR_WARP, WAITING_FOR_BLOCK, FINISHED } ThreadState;

typedef struct {
    ThreadState state;
    Fiber *fiber; /* NULL until it starts */
    struct okl_index index;
    unsigned lanes;
    int vote; /* its own while it waits, then the count */
} Thread;

struct Simulator {
    struct okl_context context;
    EntryPoint *entry;
    void **arguments;
    Observer *observer;
    bool is_reversed;
    enum okl_fault fault;
    int thread_count, fiber_count;
    Resumption scheduler;
    Fiber *idle, fibers[MAX_BLOCK_THREADS];
    Thread threads[MAX_BLOCK_THREADS];
    _Alignas(16) char shared[MAX_SHARED];
};

SWITCHES static void jump(Resumption *to)
{
    __builtin_longjmp(to->words, 1);
}

SWITCHES static void switch_to(Resumption *from, Resumption *to)
{
    if (!__builtin_setjmp(from->words))
        jump(to);
}

/* A fiber runs one thread after another, so a kernel that never waits needs only one. */
SWITCHES static void run_fiber(unsigned high, unsigned low)
{
    Simulator *simulator = (Simulator *)((uintptr_t)high << 32 | low);
    for (;;) {
        Thread *thread = &simulator->threads[simulator->context.rank];
        Fiber *fiber = thread->fiber;
        simulator->entry(&simulator->context, simulator->arguments);
        thread->state = FINISHED;
        fiber->next_idle = simulator->idle;
        simulator->idle = fiber;
        switch_to(&fiber->resumption, &simulator->scheduler);
    }
}

SWITCHES static void start_fiber(Simulator *simulator, Fiber *fiber)
{
    enum { STAGGER = 320 }; /* keeps the stacks' tops in different sets of the cache */
    ucontext_t start;
    getcontext(&start);
    start.uc_stack =
        (stack_t){.ss_sp = fiber->stack,
                  .ss_size = STACK_BYTES - (size_t)simulator->fiber_count % 64 * STAGGER};
    start.uc_link = NULL;
    makecontext(&start, (void (*)(void))run_fiber, 2, (unsigned)((uintptr_t)simulator >> 32),
                (unsigned)(uintptr_t)simulator);
    if (!__builtin_setjmp(simulator->scheduler.words))
        setcontext(&start);
}

SWITCHES static int wait_for_others(struct okl_context *context, unsigned lanes, int vote)
{
    Simulator *simulator = (Simulator *)context;
    Thread *thread = &simulator->threads[context->rank];
    if (simulator->observer)
        simulator->observer->thread_waits(simulator->observer, !lanes);
    thread->state = lanes ? WAITING_FOR_WARP : WAITING_FOR_BLOCK;
    thread->lanes = lanes;
    thread->vote = vote;
    switch_to(&thread->fiber->resumption, &simulator->scheduler);
    return thread->vote;
}

SWITCHES static void stop_at_fault(struct okl_context *context, enum okl_fault fault)
{
    Simulator *simulator = (Simulator *)context;
    simulator->fault = fault;
    jump(&simulator->scheduler);
}

static void resume(Simulator *simulator, int rank)
{
    Thread *thread = &simulator->threads[rank];
    simulator->context.rank = rank;
    simulator->context.thread = thread->index;
    if (!thread->fiber && simulator->idle) {
        thread->fiber = simulator->idle;
        simulator->idle = thread->fiber->next_idle;
    }
    if (thread->fiber) {
        switch_to(&simulator->scheduler, &thread->fiber->resumption);
        return;
    }
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        simulator->fault = OKL_NO_STACK;
        return;
    }
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    thread->fiber = &simulator->fibers[simulator->fiber_count++];
    thread->fiber->stack = stack;
    start_fiber(simulator, thread->fiber);
}

/* Lets the threads go on if all that are named, and have not finished, wait in the same way. */
static bool release(Thread *threads, int count, ThreadState state, unsigned lanes)
{
    int votes = 0, waiting = 0;
    for (int i = 0; i < count; ++i) {
        if (threads[i].state == FINISHED || (lanes && !(lanes >> i & 1)))
            continue;
        if (threads[i].state != state || threads[i].lanes != lanes)
            return false;
        votes += threads[i].vote;
        ++waiting;
    }
    for (int i = 0; i < count; ++i) {
        if (threads[i].state == state && (!lanes || lanes >> i & 1)) {
            threads[i].state = READY;
            threads[i].vote = votes;
        }
    }
    return waiting > 0;
}

static int in_order(const Simulator *simulator, int step, int count)
{
    return simulator->is_reversed ? count - 1 - step : step;
}

static void run_warp(Simulator *simulator, int first)
{
    Thread *lanes = &simulator->threads[first];
    int count = (int)min64(WARP, simulator->thread_count - first);
    for (bool can_go_on = true; can_go_on && !simulator->fault;) {
        for (int step = 0; step < count && !simulator->fault; ++step)
            if (lanes[in_order(simulator, step, count)].state == READY)
                resume(simulator, first + in_order(simulator, step, count));
        can_go_on = false;
        for (int lane = 0; lane < count; ++lane)
            if (lanes[lane].state == WAITING_FOR_WARP)
                can_go_on |= release(lanes, count, WAITING_FOR_WARP, lanes[lane].lanes);
    }
}

static void run_block(Simulator *simulator)
{
    Observer *observer = simulator->observer;
    int warps = (int)divide_up(simulator->thread_count, WARP);
    for (int rank = 0; rank < simulator->thread_count; ++rank) {
        simulator->threads[rank].state = READY;
        simulator->threads[rank].fiber = NULL;
    }
    if (observer)
        observer->block_begins(observer);
    do {
        for (int step = 0; step < warps; ++step)
            run_warp(simulator, WARP * in_order(simulator, step, warps));
        if (observer)
            observer->block_goes_on(observer);
    } while (!simulator->fault &&
             release(simulator->threads, simulator->thread_count, WAITING_FOR_BLOCK, 0));
    for (int rank = 0; rank < simulator->thread_count && !simulator->fault; ++rank)
        if (simulator->threads[rank].state != FINISHED)
            simulator->fault = OKL_DEADLOCKED;
}

static struct okl_index index_at(int64_t rank, const int64_t *sizes)
{
    return (struct okl_index){(unsigned)(rank % sizes[0]), (unsigned)(rank / sizes[0] % sizes[1]),
                              (unsigned)(rank / sizes[0] / sizes[1])};
}

static struct okl_index index_of(const int64_t *sizes)
{
    return (struct okl_index){(unsigned)sizes[0], (unsigned)sizes[1], (unsigned)sizes[2]};
}

enum okl_fault simulator_run(Simulator *simulator, EntryPoint *entry, const PlannedLaunch *launch,
                             bool is_reversed, Observer *observer)
{
    struct okl_context *context = &simulator->context;
    int64_t blocks = launch->grid[0] * launch->grid[1] * launch->grid[2];
    simulator->entry = entry;
    simulator->arguments = launch->arguments;
    simulator->observer = observer;
    simulator->is_reversed = is_reversed;
    simulator->thread_count = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    context->grid_size = index_of(launch->grid);
    context->block_size = index_of(launch->block);
    for (int rank = 0; rank < simulator->thread_count; ++rank)
        simulator->threads[rank].index = index_at(rank, launch->block);
    if (observer) {
        context->watcher = &observer->watcher;
        observer->context = context;
        observer->launch_begins(observer);
    }
    for (int64_t step = 0; step < blocks && !simulator->fault; ++step) {
        context->block = index_at(is_reversed ? blocks - 1 - step : step, launch->grid);
        run_block(simulator);
    }
    return simulator->fault;
}

bool simulator_is_private(const struct okl_context *context, const void *address)
{
    const Simulator *simulator = (const Simulator *)context;
    return (uintptr_t)address - (uintptr_t)simulator->threads[context->rank].fiber->stack <
           STACK_BYTES;
}

Simulator *simulator_new(void)
{
    Simulator *simulator = calloc(1, sizeof *simulator);
    if (simulator) {
        simulator->context.shared = simulator->shared;
        simulator->context.wait = wait_for_others;
        simulator->context.fail = stop_at_fault;
    }
    return simulator;
}

void simulator_free(Simulator *simulator)
{
    for (int i = 0; simulator && i < simulator->fiber_count; ++i)
        munmap(simulator->fibers[i].stack, STACK_BYTES);
    free(simulator);
}
