/* Scratch memory, handed out from one block. A function that takes an arena by value gives back all that it
 * took by returning; one that takes a pointer leaves results there for its caller. */
#ifndef BANP_BASE_ARENA_H
#define BANP_BASE_ARENA_H

#include "base/numbers.h"

#include <stdint.h>
#include <string.h>

/* An export sets a smaller one, having no vectors to align. */
#ifndef BANP_ALIGNMENT
#define BANP_ALIGNMENT 64
#endif

typedef struct banp_arena {
    char *next; /* aligned to BANP_ALIGNMENT */
    char *end;
} banp_arena;

/* The bytes that taking `count` items of `type` uses up. */
#define BANP_ROOM(type, count) banp_round_up(sizeof(type) * (size_t)(count), BANP_ALIGNMENT)
#define BANP_TAKE(arena, type, count) ((type *)banp_arena_take(arena, BANP_ROOM(type, count)))
#define BANP_TAKE_ZEROED(arena, type, count) ((type *)banp_arena_take_zeroed(arena, BANP_ROOM(type, count)))

static inline banp_arena banp_arena_over(void *memory, size_t size) {
    banp_arena arena = {(char *)memory, (char *)memory + size};
    return arena;
}

/* Sizes are worked out before a call, so running out is a bug: NULL makes it fail at once. */
static inline void *banp_arena_take(banp_arena *arena, size_t bytes) {
    char *taken = arena->next;
#ifndef __clang_analyzer__ /* which cannot see that they were */
    if (bytes > (size_t)(arena->end - taken))
        return NULL;
#endif
    arena->next += bytes;
    return taken;
}

static inline void *banp_arena_take_zeroed(banp_arena *arena, size_t bytes) {
    return memset(banp_arena_take(arena, bytes), 0, bytes);
}

#endif
