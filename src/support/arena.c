#include "support/arena.h"

#include "support/numbers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* To AddressSanitizer a chunk is one object, so it is told which bytes are in use. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define IS_SANITIZED
#endif
#endif
#if defined(IS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

enum {
    ALIGNMENT = _Alignof(max_align_t),
    FIRST_CHUNK = 64 << 10,
    /* Past this, clearing a large page costs less than the faults on small ones. */
    IN_SMALL_PAGES = 192 << 10,
    LARGE_PAGE = 2 << 20,
    LARGEST_CHUNK = 8 << 20,
    LARGEST_SCRATCH_CHUNK = 512 << 10,
};

/* The chunks after the current one are spare, and zeroed. */
typedef struct ArenaChunk {
    struct ArenaChunk *following;
    char *start, *used_end, *end;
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
    while (arena->first) {
        ArenaChunk *following = arena->first->following;
        free(arena->first);
        arena->first = following;
    }
    *arena = (Arena){0};
}

void ask_for_large_pages(void *memory, size_t size)
{
    size_t before_first = -(uintptr_t)memory % LARGE_PAGE;
    if (size >= before_first + LARGE_PAGE)
        madvise((char *)memory + before_first, (size - before_first) / LARGE_PAGE * LARGE_PAGE,
                MADV_HUGEPAGE);
}

static ArenaChunk *chunk_new(Arena *arena, size_t needed)
{
    size_t largest = arena->owner ? LARGEST_SCRATCH_CHUNK : LARGEST_CHUNK;
    size_t size = arena->reserved < largest ? arena->reserved + FIRST_CHUNK : largest;
    if (size < needed)
        size = needed;
    bool has_large_pages =
        !arena->owner && arena->reserved >= IN_SMALL_PAGES && needed < LARGEST_CHUNK;
    int alignment = has_large_pages ? LARGE_PAGE : ALIGNMENT;
    size = (size_t)round_up((int64_t)size, alignment);
    size_t whole = sizeof(ArenaChunk) + alignment + size;
    ArenaChunk *chunk = arena->owner ? arena_alloc(arena->owner, whole) : calloc(1, whole);
    if (!chunk)
        longjmp(*arena->escape, ARENA_EXHAUSTED);
    chunk->start = (char *)round_up((intptr_t)chunk->bytes, alignment);
    chunk->end = chunk->start + size;
    if (has_large_pages)
        ask_for_large_pages(chunk->start, size);
    ASAN_POISON_MEMORY_REGION(chunk->start, size);
    arena->reserved += size;
    return chunk;
}

static void move_to_next_chunk(Arena *arena, size_t needed)
{
    ArenaChunk **place = arena->current ? &arena->current->following : &arena->first;
    ArenaChunk **spare = place;
    while (*spare && (size_t)((*spare)->end - (*spare)->start) < needed)
        spare = &(*spare)->following;
    ArenaChunk *chunk = *spare ? *spare : chunk_new(arena, needed);
    *spare = chunk->following;
    chunk->following = *place;
    if (arena->current)
        arena->current->used_end = arena->next;
    *place = arena->current = chunk;
    arena->next = chunk->start;
    arena->end = chunk->end;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size_t taken = (size_t)round_up((int64_t)size, ALIGNMENT) + GUARD_BYTES;
    if (!arena->current || taken > (size_t)(arena->end - arena->next))
        move_to_next_chunk(arena, taken);
    void *bytes = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

Arena *arena_scratch(Arena *owner)
{
    return ARENA_CLONE(owner, &(Arena){.owner = owner});
}

ArenaMark arena_mark(Arena *arena)
{
    if (!arena->current)
        move_to_next_chunk(arena, 0);
    return (ArenaMark){arena, arena->current, arena->next};
}

void arena_rewind(ArenaMark mark)
{
    Arena *arena = mark.arena;
    arena->current->used_end = arena->next;
    for (ArenaChunk *chunk = mark.chunk; chunk != arena->current->following;
         chunk = chunk->following) {
        char *start = chunk == mark.chunk ? mark.next : chunk->start;
        size_t size = (size_t)(chunk->used_end - start);
        ASAN_UNPOISON_MEMORY_REGION(start, size);
        memset(start, 0, size);
        ASAN_POISON_MEMORY_REGION(start, size);
    }
    arena->current = mark.chunk;
    arena->next = mark.next;
    arena->end = mark.chunk->end;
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
