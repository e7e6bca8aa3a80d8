/* thread.h: threads whose stacks are deep enough for input at the stated limits. */
#ifndef OKLC_SUPPORT_THREAD_H
#define OKLC_SUPPORT_THREAD_H
#include "support/arena.h"

#include <pthread.h>

bool start_deep_thread(pthread_t *thread, void *(*run)(void *context), void *context);
/* `arena_run`, on such a thread and in the C locale. */
ArenaOutcome run_on_deep_stack(Arena *arena, void (*job)(void *context), void *context);
/* The same for a program's main thread, whose own stack can usually be made deep. */
ArenaOutcome run_on_main_stack(Arena *arena, void (*job)(void *context), void *context);
/* That this process may use. */
int processor_count(void);

#endif
