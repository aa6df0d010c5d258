/* Training the default model. */
#ifndef BANP_MODELS_FULL_RECIPE_H
#define BANP_MODELS_FULL_RECIPE_H

#include "train/fit.h"

banp_status banp_full_train(banp_run *run, banp_model **model, banp_error *error);

#endif
