/* An ensemble over folds: each member leaves out other tasks, which then calibrate its variances. */
#ifndef BANP_MODELS_FULL_CALIBRATION_H
#define BANP_MODELS_FULL_CALIBRATION_H

#include "train/fit.h"

/* Scales the noise, the factors and the Fourier features of all the members alike, to suit the tasks that
 * they left out. Then scores each fit again. */
banp_status banp_ensemble_calibrate(const banp_run *run, banp_fit *fits, int count, banp_error *error);

#endif
