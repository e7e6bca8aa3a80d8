/* cache.h: files that outlive the process, each named by a hash of all that went into it. Writers
 * never wait for each other. A file that cannot be read is absent; one that cannot be written is
 * only lost time. */
#ifndef OKLC_RUNTIME_CACHE_H
#define OKLC_RUNTIME_CACHE_H
#include "support/hash.h"
#include "support/text.h"

typedef enum { CACHE_MODULE, CACHE_TUNING } CacheKind;

/* False unless the entry is there and whole. */
bool cache_read(CacheKind kind, Hash key, Text *contents);
/* Leaves errno set on failure. */
bool cache_write(Arena *arena, CacheKind kind, Hash key, const void *bytes, size_t size);

#endif
