/* What a model's alarms need to know of its training data. Both are attached to the model. */
#ifndef BANP_TRAIN_ALARMS_H
#define BANP_TRAIN_ALARMS_H

#include "train/fit.h"

/* The stretches that the inputs of `data` cover. With `from`, those of that model count too. */
banp_status banp_support_attach(banp_model *model, const banp_data *data, const banp_model *from,
                                banp_error *error);

/* Calibrates the novelty score on the tasks that members held out or, if those are very few, on all. */
banp_status banp_novelty_attach(banp_model *model, const banp_run *run, banp_error *error);

#endif
