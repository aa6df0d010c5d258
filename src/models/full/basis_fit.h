/* What a full-covariance model takes from the data before any training: ranges, knots, cycles, seasons and
 * rounding.
 */
#ifndef BANP_MODELS_FULL_BASIS_FIT_H
#define BANP_MODELS_FULL_BASIS_FIT_H

#include "models/full/seasons.h"
#include "train/fit.h"

typedef struct banp_axis_fit {
    int column, knot_count;
    bool grid; /* training saw the knots, and nothing between them */
    float cycles[BANP_CYCLE_COUNT];
    float knots[BANP_MAX_FULL_LATENT];
} banp_axis_fit;

typedef struct banp_season_fit {
    float fields[BANP_SEASON_FIELDS];
    bool unseen[BANP_MAX_NODES];
} banp_season_fit;

typedef struct banp_basis_fit {
    float (*inputs)[BANP_INPUT_FIELDS]; /* [features] */
    float *relevance; /* [input_count]: from 1, for an input that may well matter, toward 0 */
    float *rounding;  /* [outputs] */
    banp_axis_fit *axes;
    int axis_count, most_knots, main_axis;
    banp_season_fit seasons[BANP_MAX_SEASONS];
    int season_count, season_rows, harmonics;
} banp_basis_fit;

/* Keeps to the settings' number of axes and knots, unless they are 0. A run that continues from a model keeps
 * that model's scaling, axes and cycles, and adds to its ranges and knots. Free the fit even if this
 * fails. */
banp_status banp_basis_fit_create(const banp_run *run, banp_basis_fit *basis, banp_error *error);
void banp_basis_fit_free(banp_basis_fit *basis);

/* Writes it into the weights of a member of that shape. */
void banp_basis_fit_write(const banp_basis_fit *basis, const banp_schema *schema, const banp_network *network,
                          float *weights);

/* Fills relevance[input_count], and strengths[input_count] with the order in which the inputs explain the
 * outputs: the highest first. */
banp_status banp_inputs_screen(const banp_run *run, float *relevance, double *strengths, banp_error *error);

/* The cycles along an axis: the calendar's for a date, or else the strongest in the pooled outputs, if any.
 */
banp_status banp_cycles_find(const banp_run *run, const float *fields, banp_axis_fit *axis,
                             banp_error *error);

/* Adds the seasons of an axis whose cycles are known. */
banp_status banp_seasons_find(const banp_run *run, banp_axis_fit *axis, banp_basis_fit *basis,
                              banp_error *error);

/* Those of the model that the run continues from. A node stays unseen only if this run does not see it
 * either. */
void banp_seasons_inherit(const banp_run *run, banp_basis_fit *basis);

/* Roughly what a reading of the run says that f is; NaN for a blank. */
double banp_rough_latent(const banp_run *run, size_t row, int output);

#endif
