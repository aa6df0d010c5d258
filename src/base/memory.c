#include "base/memory.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

void *banp_allocate(size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    size_t bytes = banp_round_up(BANP_MAX(count * size, 1), BANP_ALIGNMENT);
    void *memory = aligned_alloc(BANP_ALIGNMENT, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}
