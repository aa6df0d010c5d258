/* Scratch memory, handed out from one block. A function that takes an arena by value gives back all that it
 * took by returning; one that takes a pointer leaves results there for its caller.
 *
 * Nobody adds up sizes. A block on the heap measures what is taken from it and grows (base/workspace.h), and
 * a fixed block is as large as a trial on such a block found it must be. */
#ifndef BANP_BASE_ARENA_H
#define BANP_BASE_ARENA_H

#include "base/numbers.h"

#include <stdint.h>
#include <string.h>

/* An export sets a smaller one, having no vectors to align. */
#ifndef BANP_ALIGNMENT
#define BANP_ALIGNMENT 64
#endif

/* Under AddressSanitizer, a poisoned gap follows each array. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BANP_POISONS
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define BANP_POISONS
#endif
#if defined(BANP_POISONS) && !defined(BANP_INFERENCE_ONLY)
#include <sanitizer/asan_interface.h>
#define BANP_GAP BANP_ALIGNMENT
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#define BANP_GAP 0
#endif

typedef struct banp_block {
    char *memory; /* aligned to BANP_ALIGNMENT */
    size_t size;
    /* Stands in for bytes first .. end − 1, which do not fit. NULL for a fixed block, where running out is a
     * bug and fails at once. */
    void *(*overflow)(struct banp_block *block, size_t first, size_t end);
} banp_block;

typedef struct banp_arena {
    banp_block *block;
    size_t used;
} banp_arena;

#define BANP_TAKE(arena, type, count) ((type *)banp_arena_take(arena, sizeof(type) * (size_t)(count)))
#define BANP_TAKE_ZEROED(arena, type, count)                                                                 \
    ((type *)banp_arena_take_zeroed(arena, sizeof(type) * (size_t)(count)))

static inline size_t banp_aligned(size_t bytes) {
    return banp_round_up(bytes, BANP_ALIGNMENT);
}

static inline banp_arena banp_arena_of(banp_block *block) {
    banp_arena arena = {block, 0};
    return arena;
}

/* The array is padded to the alignment, so that vector kernels may run past its end. */
static inline void *banp_arena_take(banp_arena *arena, size_t bytes) {
    banp_block *block = arena->block;
    size_t first = arena->used;
    arena->used += banp_aligned(bytes) + BANP_GAP;
    char *taken = arena->used > block->size ? (char *)block->overflow(block, first, arena->used)
                                            : block->memory + first;
    ASAN_UNPOISON_MEMORY_REGION(taken, banp_aligned(bytes));
    ASAN_POISON_MEMORY_REGION(taken + banp_aligned(bytes), BANP_GAP);
    return taken;
}

static inline void *banp_arena_take_zeroed(banp_arena *arena, size_t bytes) {
    return memset(banp_arena_take(arena, bytes), 0, banp_aligned(bytes));
}

#endif
