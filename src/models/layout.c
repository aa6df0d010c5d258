#include "models/layout.h"

#include "base/numbers.h"

banp_tensor banp_layout_add(banp_layout *layout, banp_tensor tensor) {
    tensor.offset = layout->size;
    tensor.stride = banp_round_up((size_t)tensor.columns, layout->lanes);
    layout->size += (size_t)tensor.rows * tensor.stride;
    layout->late_size += tensor.since_format_2 ? (size_t)tensor.rows * tensor.stride : 0;
    if (tensor.mirror) {
        tensor.mirror = 1 + layout->mirror_size;
        layout->mirror_size += (size_t)tensor.columns * banp_round_up((size_t)tensor.rows, layout->lanes);
    }
    if (layout->tensors)
        layout->tensors[layout->count] = tensor;
    layout->count++;
    return tensor;
}
