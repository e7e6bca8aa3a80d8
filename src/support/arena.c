#include "support/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = _Alignof(max_align_t), FIRST_CHUNK = 64 << 10, LARGEST_CHUNK = 8 << 20 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    max_align_t bytes[];
} ArenaChunk;

ArenaOutcome arena_run(Arena *arena, void (*job)(void *context), void *context)
{
    jmp_buf escape;
    jmp_buf *enclosing = arena->escape;
    volatile ArenaOutcome outcome = ARENA_FINISHED;
    arena->escape = &escape;
    switch (setjmp(escape)) {
    case ARENA_FINISHED:
        job(context);
        break;
    case ARENA_ABANDONED:
        outcome = ARENA_ABANDONED;
        break;
    default:
        outcome = ARENA_EXHAUSTED;
    }
    arena->escape = enclosing;
    return outcome;
}

void arena_abandon(Arena *arena)
{
    longjmp(*arena->escape, ARENA_ABANDONED);
}

void arena_free(Arena *arena)
{
    while (arena->chunks) {
        ArenaChunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (Arena){0};
}

void ask_for_large_pages(void *memory, size_t size)
{
    enum { LARGE_PAGE = 2 << 20 };
    size_t before_first = -(uintptr_t)memory % LARGE_PAGE;
    if (size >= before_first + LARGE_PAGE)
        madvise((char *)memory + before_first, (size - before_first) / LARGE_PAGE * LARGE_PAGE,
                MADV_HUGEPAGE);
}

static void add_chunk(Arena *arena, size_t needed)
{
    size_t size = arena->reserved < LARGEST_CHUNK ? arena->reserved + FIRST_CHUNK : LARGEST_CHUNK;
    if (size < needed)
        size = needed;
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        longjmp(*arena->escape, ARENA_EXHAUSTED);
    if (needed < LARGEST_CHUNK)
        ask_for_large_pages(chunk, size);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->next = (char *)chunk->bytes;
    arena->end = arena->next + size;
    arena->reserved += size;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->chunks || size > (size_t)(arena->end - arena->next))
        add_chunk(arena, size);
    void *bytes = arena->next;
    arena->next += size;
    return bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, void *items, int *capacity, size_t item_size)
{
    size_t used = (size_t)*capacity * item_size;
    *capacity = *capacity ? 2 * *capacity : 4;
    void *grown = arena_alloc(arena, (size_t)*capacity * item_size);
    return used ? memcpy(grown, items, used) : grown;
}
