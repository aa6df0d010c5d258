/* A full-covariance network with random weights, and its likelihood written again, naively and in double. The
 * two share only the layout and the sparse basis, which has no trained weights. */
#ifndef BANP_TESTS_REFERENCE_FULL_H
#define BANP_TESTS_REFERENCE_FULL_H

#include "models/full/noise.h"

enum { FULL_INPUTS = 3, FULL_ROWS = 14, FULL_MAX_OUTPUTS = 5, FULL_MAX_WEIGHTS = 16384 };

/* Inputs 0 and 2 are the axes. With several outputs, every third reading is blank. */
typedef struct full_trial {
    banp_network network;
    banp_tensor tensors[BANP_MAX_TENSORS];
    banp_layout layout;
    float weights[FULL_MAX_WEIGHTS], mirrors[FULL_MAX_WEIGHTS];
    double exact_weights[FULL_MAX_WEIGHTS];
    float x[FULL_ROWS * FULL_INPUTS], y[FULL_ROWS * FULL_MAX_OUTPUTS];
    banp_column columns[FULL_MAX_OUTPUTS];
    banp_schema schema;
} full_trial;

void full_trial_set_up(full_trial *trial, int outputs, int axes, int components);

/* log p(rows first .. end − 1) at the exact weights */
double full_reference_evidence(const full_trial *trial, int first, int end);

#endif
