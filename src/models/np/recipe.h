/* Training the paper's six models. */
#ifndef BANP_MODELS_NP_RECIPE_H
#define BANP_MODELS_NP_RECIPE_H

#include "train/fit.h"

/* The PB, VI and MC losses, with either of the paper's aggregators. */
extern const banp_objective banp_objective_np;

banp_status banp_np_train(banp_run *run, banp_model **model, banp_error *error);

#endif
