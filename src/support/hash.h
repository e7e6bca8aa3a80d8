/* hash.h: 128-bit hashes, for checksums and cache keys. They guard against accident, not attack. */
#ifndef OKLC_SUPPORT_HASH_H
#define OKLC_SUPPORT_HASH_H
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_of(const void *bytes, size_t size);
/* Covers `hash` and then these bytes; where one piece ends matters. */
Hash hash_more(Hash hash, const void *bytes, size_t size);
Hash hash_string(Hash hash, const char *string);

#endif
