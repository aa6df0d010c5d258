/* Bayesian aggregation. Point n observes z as r_n ~ N(z, v_n), under the prior N(0, 1), in each dimension:
 *     var_z = 1 / (1 + Σ 1/v_n)        mu_z = var_z Σ r_n/v_n */
#ifndef BANP_MODELS_NP_BA_H
#define BANP_MODELS_NP_BA_H

#include "models/np/aggregator.h"

/* The terms: 1/v and r/v. */
enum { BANP_BA_PRECISION, BANP_BA_WEIGHTED };

/* A cap on log 1/v. Once var_z is tiny, only the points' ratios matter, and training lets their level drift
 * until a float overflows. */
#define BANP_BA_MOST_LOG_PRECISION 50.0F

/* What a PB model's std decoder reads is log(var_z + this). */
static inline float banp_ba_variance_floor(const banp_network *network) {
    return network->architecture.loss == BANP_LOSS_PB ? 1e-8F : 0;
}

#endif
