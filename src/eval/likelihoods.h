/* The two log-likelihoods of an episode's targets. */
#ifndef BANP_EVAL_LIKELIHOODS_H
#define BANP_EVAL_LIKELIHOODS_H

#include "posterior/posterior.h"

/* Of all the rows together. */
typedef struct banp_likelihoods {
    double marginal, joint;
} banp_likelihoods;

/* The doubles of scratch space, `terms`, that up to `rows` rows need. */
static inline size_t banp_likelihood_terms(const banp_model *model, size_t rows) {
    return rows + 2 * (size_t)banp_component_count(model);
}

banp_status banp_score_rows(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                            double *terms, banp_likelihoods *sums, banp_error *error);

/* Also answers `prediction`, whose readings are the ones scored, and where it can from the same pass through
 * the networks. */
banp_status banp_predict_and_score(banp_posterior *posterior, const double *x, size_t rows,
                                   const banp_prediction *prediction, double *terms, banp_likelihoods *sums,
                                   banp_error *error);

#endif
