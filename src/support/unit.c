#include "support/unit.h"

#include "support/hash.h"

#include <string.h>

Unit *unit_new(Arena *arena)
{
    Unit *unit = ARENA_NEW(arena, Unit);
    unit->arena = unit->diagnostics.arena = arena;
    unit->scratch = arena_scratch(arena);
    return unit;
}

static Name **bucket_of(const Unit *unit, const char *bytes, size_t length)
{
    /* Most tokens are one character. */
    uint64_t hash = length == 1 ? (unsigned char)*bytes : hash_of(bytes, length).low;
    return &unit->names.buckets[hash & (unit->names.capacity - 1)];
}

static void link_name(Unit *unit, Name *name)
{
    Name **bucket = bucket_of(unit, name->text, (size_t)name->length);
    name->next = *bucket;
    *bucket = name;
}

static void grow_names(Unit *unit)
{
    Name **old = unit->names.buckets;
    size_t old_capacity = unit->names.capacity;
    unit->names.capacity = old_capacity ? 4 * old_capacity : 1024;
    unit->names.buckets = ARENA_ARRAY(unit->arena, Name *, unit->names.capacity);
    for (size_t i = 0; i < old_capacity; ++i) {
        for (Name *name = old[i], *next; name; name = next) {
            next = name->next;
            link_name(unit, name);
        }
    }
}

Name *intern_bytes(Unit *unit, const char *bytes, size_t length)
{
    if (unit->names.count == unit->names.capacity)
        grow_names(unit);
    for (Name *name = *bucket_of(unit, bytes, length); name; name = name->next)
        if ((size_t)name->length == length &&
            (length == 1 ? *name->text == *bytes : memcmp(name->text, bytes, length) == 0))
            return name;
    Name *name = arena_alloc(unit->arena, sizeof *name + length + 1);
    name->text = memcpy(name + 1, bytes, length);
    name->length = (int)length;
    link_name(unit, name);
    ++unit->names.count;
    return name;
}

Name *intern(Unit *unit, const char *string)
{
    return intern_bytes(unit, string, strlen(string));
}
