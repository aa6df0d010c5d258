/* The starting weights of the paper's six models. */
#ifndef BANP_MODELS_NP_INITIALISE_H
#define BANP_MODELS_NP_INITIALISE_H

#include "models/model.h"

/* Fills one member's weights as the model's recipe asks, with the fixed draws' noise for VI and MC. */
void banp_np_initialise(const banp_model *model, uint64_t seed, float *weights);

#endif
