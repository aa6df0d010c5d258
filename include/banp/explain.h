/* How much each point of a context counted. */
#ifndef BANP_EXPLAIN_H
#define BANP_EXPLAIN_H

#include "banp/predict.h"

/* Fills arrays with one entry for each row of `contexts`, under `model`; either may be NULL. A row with no
 * reading gets 0.
 *
 * weight: the row's share of what the model believes of its task, from 0 to 1. Mean aggregation gives all
 * rows the same.
 * information: KL(q(z | C) ‖ q(z | C without the row)) in nats, which does not depend on the rows' order. NaN
 * for mean aggregation with the PB loss, which has no distribution over z.
 *
 * `threads` is 0 for all usable cores. */
BANP_API banp_status banp_explain(const banp_model *model, const banp_contexts *contexts, int threads,
                                  double *weight, double *information, banp_error *error);

#endif
