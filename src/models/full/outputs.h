/* Choosing each output's likelihood and transform. */
#ifndef BANP_MODELS_FULL_OUTPUTS_H
#define BANP_MODELS_FULL_OUTPUTS_H

#include "models/full/invariant_sampler.h"

/* An output of 0 and 1 is binary. Where a transform or counts could make a difference, small models try each
 * and are scored on tasks that they did not see. The run then has the best for its schema. */
banp_status banp_outputs_choose(banp_run *run, const banp_chain *timing, banp_error *error);

#endif
