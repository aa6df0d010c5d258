/* What a blank input costs: the variances of BANP_FULL_BLANKS (edges.h). */
#ifndef BANP_MODELS_FULL_BLANKS_H
#define BANP_MODELS_FULL_BLANKS_H

#include "models/full/basis_fit.h"

/* Before training, for the numbers that have blanks: what a line in each explains. */
void banp_blanks_guess(const banp_run *run, const banp_network *network, float *weights);

/* After, for every input: how far each member's mean moves when the input is hidden from it. */
banp_status banp_blanks_calibrate(const banp_run *run, banp_model *model, banp_error *error);

#endif
