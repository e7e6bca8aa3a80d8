/* arena.h: memory that lives as long as one job, and the growable lists kept in it.
 * Allocation never fails: exhaustion unwinds to the `arena_run` that owns the job. */
#ifndef OKLC_SUPPORT_ARENA_H
#define OKLC_SUPPORT_ARENA_H
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum { ARENA_FINISHED, ARENA_ABANDONED, ARENA_EXHAUSTED } ArenaOutcome;

/* A zeroed Arena is empty and ready. */
typedef struct Arena {
    struct ArenaChunk *first, *current;
    char *next, *end;
    size_t reserved;
    jmp_buf *escape;
    struct Arena *owner; /* that its chunks come from, if any */
} Arena;

ArenaOutcome arena_run(Arena *arena, void (*job)(void *context), void *context);
__attribute__((noreturn)) void arena_abandon(Arena *arena);
void arena_free(Arena *arena);

/* A second arena, for what is soon done with. It lives in `owner`, and needs no freeing. */
Arena *arena_scratch(Arena *owner);

typedef struct {
    Arena *arena;
    struct ArenaChunk *chunk;
    char *next;
} ArenaMark;

ArenaMark arena_mark(Arena *arena);
void arena_rewind(ArenaMark mark);

/* What the statement after it takes from `scratch` is used again later, while still in the cache.
 * So that statement must not grow an older list or map that lives there. */
#define BORROWING(scratch)                                                                         \
    for (ArenaMark mark_ = arena_mark(scratch); mark_.arena;                                       \
         arena_rewind(mark_), mark_.arena = NULL)

/* Zeroed, aligned for any type, never NULL. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
void *arena_grow(Arena *arena, void *items, int *capacity, size_t item_size);

/* For any memory that will all be used: spares it most of its page faults. */
void ask_for_large_pages(void *memory, size_t size);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))
#define ARENA_CLONE(arena, pointer) arena_copy(arena, pointer, sizeof *(pointer))

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

/* `value` is computed first, so computing it may push to the same list. */
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                           \
        if ((list).count == (list).capacity)                                                       \
            (list).items = arena_grow(arena, (list).items, &(list).capacity, sizeof pushed_);      \
        (list).items[(list).count++] = pushed_;                                                    \
    } while (0)

#define LAST(list) ((list).items[(list).count - 1])

/* EACH binds each item's value, EACH_REF its address. Items pushed meanwhile are visited too. */
#define EACH_AS_(name, list, take)                                                                 \
    for (int name##_at = 0, name##_more = 1; name##_more && name##_at < (list).count; ++name##_at) \
        for (__typeof__(take(list).items[0]) name =                                                \
                 (name##_more = 0, take(list).items[name##_at]);                                   \
             !name##_more; name##_more = 1)
#define EACH(name, list) EACH_AS_(name, list, )
#define EACH_REF(name, list) EACH_AS_(name, list, &)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef LIST(const char *) StringList;

#endif
