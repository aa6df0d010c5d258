/* The tensor table: where each named array lies in a member's flat weights. Gradients and Adam's moments have
 * the same layout. Initialisation, the optimiser, model files and exports all walk this table. */
#ifndef BANP_MODELS_LAYOUT_H
#define BANP_MODELS_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

enum { BANP_MAX_TENSORS = 160 };

typedef struct banp_tensor {
    const char *group; /* its name in a file is group.layer.part, or group.part when layer < 0 */
    int layer;
    const char *part;
    int rows, columns;
    size_t offset, stride; /* element (i, j) is at offset + i · stride + j; the padding holds 0 */
    float spread;          /* it starts uniform on ±spread */
    float rate;            /* a factor on the learning rate; 0 for what training leaves alone */
    size_t mirror;         /* 1 + the offset of its transpose among the mirrors, or 0 if it needs none */
    /* Such tensors come last. No posterior's sums depend on them, so they are no part of a model's identity.
     */
    bool since_format_2;
} banp_tensor;

typedef struct banp_layout {
    banp_tensor *tensors; /* room for BANP_MAX_TENSORS, or NULL when only the offsets are wanted */
    int count;
    size_t lanes;       /* rows are padded to a multiple of this */
    size_t size;        /* floats in the weights */
    size_t late_size;   /* those of tensors since format 2 */
    size_t mirror_size; /* floats in the transposed copies that backward passes read */
} banp_layout;

/* Appends `tensor`, and returns it with offset, stride and (if it was not 0) mirror filled in. */
banp_tensor banp_layout_add(banp_layout *layout, banp_tensor tensor);

#endif
