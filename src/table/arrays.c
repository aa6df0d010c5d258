#include "table/arrays.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef MADV_HUGEPAGE
#include <malloc.h>
#endif

void *banp_array_resize(void *items, size_t count, size_t size) {
    char *resized = reallocarray(items, count ? count : 1, size);
#ifdef MADV_HUGEPAGE
    if (resized && count * size >= 4 << 20) {
        /* All of the block's pages, or its mapping would be split and could no longer grow in place. */
        size_t lead = (uintptr_t)resized % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(resized - lead, lead + malloc_usable_size(resized), MADV_HUGEPAGE);
    }
#endif
    return resized;
}
