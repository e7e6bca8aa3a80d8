#include "support/thread.h"

#include <locale.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STACK_BYTES = 32 << 20 };

bool start_deep_thread(pthread_t *thread, void *(*run)(void *context), void *context)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool has_started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

typedef struct {
    Arena *arena;
    void (*job)(void *context);
    void *context;
    ArenaOutcome outcome;
} Task;

static void *run_task(void *pointer)
{
    Task *task = pointer;
    /* Numbers in source have a point, whatever the application's locale writes. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    uselocale(plain);
    task->outcome = arena_run(task->arena, task->job, task->context);
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(plain);
    return NULL;
}

ArenaOutcome run_on_deep_stack(Arena *arena, void (*job)(void *context), void *context)
{
    Task task = {arena, job, context, ARENA_EXHAUSTED};
    pthread_t thread;
    if (start_deep_thread(&thread, run_task, &task))
        pthread_join(thread, NULL);
    return task.outcome;
}

ArenaOutcome run_on_main_stack(Arena *arena, void (*job)(void *context), void *context)
{
    struct rlimit limit;
    bool is_deep = getrlimit(RLIMIT_STACK, &limit) == 0 &&
                   (limit.rlim_cur >= STACK_BYTES ||
                    setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_BYTES, limit.rlim_max}) == 0);
    return (is_deep ? arena_run : run_on_deep_stack)(arena, job, context);
}

int processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
