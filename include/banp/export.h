/* A model as C99 sources that need no heap, stdio or threads, for a microcontroller or another program. */
#ifndef BANP_EXPORT_H
#define BANP_EXPORT_H

#include "banp/common.h"

enum { BANP_MAX_EXPORT_NAME = 31 };

typedef struct banp_export_options {
    /* Begins every file name and identifier: a letter, then letters, digits and underscores. */
    const char *name;
    int members; /* keep the first so many of an ensemble; 0: all */
    BANP_RESERVED(8);
} banp_export_options;

/* Bytes. Code and stack are bounds for a Cortex-M4 with arm-none-eabi-gcc -Os, the maths library included. */
typedef struct banp_footprint {
    size_t constants; /* flash: the weights and the schema */
    size_t code;      /* flash */
    size_t posterior; /* RAM for each task that is followed */
    size_t stack;
    BANP_RESERVED(4);
} banp_footprint;

/* The name "model", and all members. */
BANP_API banp_export_options banp_export_defaults(void);

/* Writes `model`, as `options` say, to NAME.h, its sources and example.c in `folder`, which is made if need
 * be. It replaces only files that an export wrote. `footprint` may be NULL. */
BANP_API banp_status banp_export(const banp_model *model, const char *folder,
                                 const banp_export_options *options, banp_footprint *footprint,
                                 banp_error *error);

#endif
