/* map.h: a hash table from addresses to addresses. A zeroed Map is empty.
 * It cannot be iterated, so no output can come to depend on where things lie in memory. */
#ifndef OKLC_SUPPORT_MAP_H
#define OKLC_SUPPORT_MAP_H
#include "support/arena.h"

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* NULL when absent. */
void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, const void *value);
/* Treats the map as a set. True if `key` is new. */
bool set_add(Arena *arena, Map *set, const void *key);

#endif
