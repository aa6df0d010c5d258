/* Measuring how alike the tasks of a group are (levels.h). */
#ifndef BANP_MODELS_FULL_LEVELS_FIT_H
#define BANP_MODELS_FULL_LEVELS_FIT_H

#include "models/full/basis_fit.h"

/* Sets BANP_FULL_LEVELS of every member, if the tasks have groups. */
banp_status banp_levels_calibrate(const banp_run *run, banp_model *model, banp_error *error);

#endif
