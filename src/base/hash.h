/* A 64-bit hash of bytes, for identities and look-ups. It is no defence against forgery. */
#ifndef BANP_BASE_HASH_H
#define BANP_BASE_HASH_H

#include "base/random.h"

#include <string.h>

/* Pass one call's result as the next one's `hash` to cover several pieces. */
static inline uint64_t banp_hash(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *next = (const unsigned char *)bytes;
    uint64_t word = 0, tail = 0;
    for (hash += size; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    for (size_t i = 0; i < size; i++)
        tail = tail << 8 | next[i]; /* NOLINT(clang-analyzer-core.*): it loses the bytes of doubles */
    return banp_seed_split(hash, tail);
}

#endif
