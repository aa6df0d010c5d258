/* The paper's losses written again, naively and in double, from the equations. It shares only the tensors'
 * names and the draws' noise with the library. */
#ifndef BANP_TESTS_REFERENCE_LOSS_H
#define BANP_TESTS_REFERENCE_LOSS_H

#include "train/objective.h"

typedef struct reference_model {
    const banp_network *network;
    const banp_layout *layout;
    const double *weights;
} reference_model;

double reference_loss(const reference_model *model, const banp_shard *shard);

#endif
