/* Heap arrays that may hold millions of rows. */
#ifndef BANP_DATA_ARRAYS_H
#define BANP_DATA_ARRAYS_H

#include <stddef.h>

/* reallocarray, which never takes a count of 0 to mean free(). It asks for huge pages for a large array,
 * since faulting in small ones costs a quarter of the time that reading a table takes. */
void *banp_array_resize(void *items, size_t count, size_t size);

#endif
