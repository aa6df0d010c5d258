/* What a full-covariance model takes from the data before any training: ranges, knots, cycles and rounding.
 */
#ifndef BANP_MODELS_FULL_BASIS_FIT_H
#define BANP_MODELS_FULL_BASIS_FIT_H

#include "models/full/full.h"
#include "train/fit.h"

typedef struct banp_axis_fit {
    int column, knot_count;
    float cycles[BANP_CYCLE_COUNT];
    float knots[BANP_MAX_FULL_LATENT];
} banp_axis_fit;

typedef struct banp_basis_fit {
    float (*inputs)[BANP_INPUT_FIELDS]; /* [features] */
    float *rounding;                    /* [outputs] */
    banp_axis_fit *axes;
    int axis_count, most_knots;
} banp_basis_fit;

/* Keeps to the settings' number of axes and knots, unless they are 0. A run that continues from a model keeps
 * that model's scaling, axes and cycles, and adds to its ranges and knots. Free the survey even if this
 * fails. */
banp_status banp_basis_fit_create(const banp_run *run, banp_basis_fit *basis, banp_error *error);
void banp_basis_fit_free(banp_basis_fit *basis);

/* Writes it into the weights of a member of that shape. */
void banp_basis_fit_write(const banp_basis_fit *basis, const banp_schema *schema, const banp_network *network,
                          float *weights);

/* The cycles along an axis: the calendar's for a date, or else the strongest in the pooled outputs, if any.
 */
banp_status banp_cycles_find(const banp_run *run, const float *fields, banp_axis_fit *axis,
                             banp_error *error);

#endif
