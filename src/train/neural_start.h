/* The starting weights of the paper's six models. */
#ifndef BANP_TRAIN_NEURAL_START_H
#define BANP_TRAIN_NEURAL_START_H

#include "model/model.h"

/* Fills one member's weights as the model's recipe asks, with the fixed draws' noise for VI and MC. */
void banp_neural_start(const banp_model *model, uint64_t seed, float *weights);

#endif
