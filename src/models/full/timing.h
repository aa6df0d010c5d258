/* Whether a run's tasks differ in when and how fast things happen, and simulators of such tasks. */
#ifndef BANP_MODELS_FULL_TIMING_H
#define BANP_MODELS_FULL_TIMING_H

#include "models/full/invariant_sampler.h"

/* Fits the shape-invariant model to a sample of the tasks. Gives a chain to free, or NULL if the table is not
 * of curves along one input, or if a model that is linear in its effects would miss less than the noise. */
banp_status banp_timing_find(const banp_run *run, banp_chain **chain, banp_error *error);

/* Fills simulators[count], each from the tasks that its fit does not hold out. */
banp_status banp_timing_simulators(const banp_run *run, const banp_chain *chain, const banp_fit *fits,
                                   int count, banp_invariant *simulators, banp_error *error);

#endif
