/* Heap memory for vector kernels. */
#ifndef BANP_BASE_MEMORY_H
#define BANP_BASE_MEMORY_H

#include <stddef.h>

/* `count` zeroed items of `size` bytes, aligned to BANP_ALIGNMENT, or NULL. Release them with free(). */
void *banp_allocate(size_t count, size_t size);

#endif
