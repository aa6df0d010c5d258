/* Where a full-covariance member's weights start, and their prior. */
#ifndef BANP_MODELS_FULL_SHRINKAGE_H
#define BANP_MODELS_FULL_SHRINKAGE_H

#include "models/full/basis_fit.h"
#include "models/full/variational.h"

/* The share of a weight's KL term that one episode bears. A weight that describes whole tasks has only as
 * many observations as there are tasks; the others have rows.
 *
 * Independent posteriors overcharge weights that only work together, and prune what the data support. So
 * those of the factors and the frequencies bear less, and those of the hidden layers less still. The mean's
 * own weights bear it all, lest they fit noise. */
typedef struct banp_kl_shares {
    float of_tasks, of_rows, of_factors, of_hidden;
} banp_kl_shares;

/* The Fourier features of an axis that has them to itself are the odd harmonics of an interval this many
 * times its range, so that its two ends are free of each other. Many afford a tighter one, and reach higher.
 */
static inline double banp_full_span(const banp_full_shape *shape, bool forecast) {
    return forecast ? 1.5 : shape->axes > 1 ? 1 : 1.55 - 0.005 * BANP_MIN(shape->pairs, 50);
}

/* So many held-out episodes, or fewer if z is so long that they would outlast the training. */
static inline int banp_full_affordable(const banp_network *network, int episodes) {
    return (int)fmax(4, episodes * fmin(1, pow(128.0 / network->architecture.latent_size, 2)));
}

/* Writes the prior means: a plain Gaussian process with a random offset, slope and multiple of the mean, at a
 * ladder of amplitudes, length scales and noise levels. */
void banp_full_prior_mean(const banp_run *run, const banp_basis_fit *basis, const banp_network *network,
                          uint64_t seed, float *weights);

/* The prior means of every member are the functions of the model that the run continues from. */
banp_status banp_full_inherit(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                              banp_error *error);

/* Creates a prior around the prior means in `weights`. Unless they were inherited, it then moves them at
 * random to where training starts. Free the prior even if this fails. */
banp_status banp_full_weight_prior(const banp_run *run, const banp_basis_fit *basis,
                                   const banp_network *network, banp_kl_shares shares, uint64_t seed,
                                   float *weights, banp_weight_prior *prior, banp_error *error);

/* Moves a new member's weights from their prior mean toward the data. */
banp_status banp_full_warm_start(const banp_run *run, const banp_fit *fit, banp_error *error);

#endif
