/* The scores of the exact Gaussian process, which no model of its family can beat in expectation. */
#ifndef BANP_EVAL_CEILING_H
#define BANP_EVAL_CEILING_H

#include "banp/evaluate.h"

/* Sets the evaluation's two ceilings, from tasks drawn by the family's protocol. */
banp_status banp_gp_ceiling(const banp_family *family, const banp_data *data, int threads,
                            banp_evaluation *evaluation, banp_error *error);

#endif
