/* Where a model's weights start. */
#ifndef BANP_TRAIN_WEIGHTS_H
#define BANP_TRAIN_WEIGHTS_H

#include "models/model.h"

/* Sets weights to uniform draws of each tensor's spread. */
void banp_weights_initialize(const banp_tensor *tensors, int tensor_count, uint64_t seed, float *weights);

/* Copies every member's weights from `old`, which has the same architecture and may have fewer categories.
 * Along an axis that starts with the features, a new category takes the mean of its column's old ones. */
void banp_weights_inherit(const banp_model *old, banp_model *model);

#endif
