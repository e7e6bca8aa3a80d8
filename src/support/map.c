#include "support/map.h"

#include <stdint.h>

typedef struct MapSlot {
    const void *key, *value;
} MapSlot;

static MapSlot *find_slot(const Map *map, const void *key)
{
    size_t at = (size_t)(((uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15U) >> 32);
    for (;; ++at) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

void *map_get(const Map *map, const void *key)
{
    return map->count ? (void *)find_slot(map, key)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value)
{
    if (2 * map->count >= map->capacity) {
        Map old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : 8;
        map->slots = ARENA_ARRAY(arena, MapSlot, map->capacity);
        for (size_t i = 0; i < old.capacity; ++i)
            if (old.slots[i].key)
                *find_slot(map, old.slots[i].key) = old.slots[i];
    }
    MapSlot *slot = find_slot(map, key);
    map->count += !slot->key;
    *slot = (MapSlot){key, value};
}

bool set_add(Arena *arena, Map *set, const void *key)
{
    if (map_get(set, key))
        return false;
    map_put(arena, set, key, key);
    return true;
}
