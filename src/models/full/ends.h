/* Calibrating what a trained model does where training had no data (edges.h). */
#ifndef BANP_MODELS_FULL_ENDS_H
#define BANP_MODELS_FULL_ENDS_H

#include "models/full/basis_fit.h"

/* Sets the edges and the doubt of every member. */
banp_status banp_ends_calibrate(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                                banp_error *error);

#endif
