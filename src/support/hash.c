#include "support/hash.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Hash){hash.low64, hash.high64};
}

Hash hash_more(Hash hash, const void *bytes, size_t size)
{
    Hash pair[] = {hash, hash_of(bytes, size)};
    return hash_of(pair, sizeof pair);
}

Hash hash_string(Hash hash, const char *string)
{
    return string ? hash_more(hash, string, strlen(string) + 1) : hash_more(hash, "", 0);
}
