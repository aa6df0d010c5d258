/* Measuring the doubt of a trained model where training had no data (edges.h). */
#ifndef BANP_MODELS_FULL_DOUBTS_H
#define BANP_MODELS_FULL_DOUBTS_H

#include "models/full/basis_fit.h"

/* Sets the doubt of every member, once its edges are chosen. */
banp_status banp_doubts_calibrate(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                                  banp_error *error);

#endif
