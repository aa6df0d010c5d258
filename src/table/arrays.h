/* Heap arrays that may hold millions of rows. */
#ifndef BANP_TABLE_ARRAYS_H
#define BANP_TABLE_ARRAYS_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* reallocarray, which never takes a count of 0 to mean free(). It asks for huge pages for a large array,
 * since faulting in small ones costs a quarter of the time that reading a table takes. */
void *banp_array_resize(void *items, size_t count, size_t size);

/* Makes room for `count` items in the array that `pointer` addresses. */
static inline bool banp_array_reserve(void *pointer, size_t *room, size_t count, size_t size) {
    if (count <= *room)
        return true;
    void *items;
    memcpy(&items, pointer, sizeof items);
    size_t new_room = BANP_MAX(count, 2 * *room);
    items = banp_array_resize(items, new_room, size);
    if (!items)
        return false;
    memcpy(pointer, &items, sizeof items);
    *room = new_room;
    return true;
}

#endif
