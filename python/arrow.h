/* The structs of Arrow's C data and stream interfaces, whose layout its specification fixes, and the one step
 * of reading them that numpy cannot do. */
#ifndef BANP_PYTHON_ARROW_H
#define BANP_PYTHON_ARROW_H

#include "table/dictionary.h"

typedef struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
} ArrowSchema;

typedef struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
} ArrowArray;

typedef struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
} ArrowArrayStream;

/* Numbers the texts in slots first .. first + count − 1 of a string or binary `array` of some `format`, and
 * adds them to `levels`. A row whose code is negative is null, and is passed over. */
banp_status banp_arrow_factorize(const ArrowArray *array, const char *format, size_t first, size_t count,
                                 banp_dictionary *levels, int32_t *codes, banp_error *error);

#endif
