/* How much scratch memory a model's posteriors need. */
#ifndef BANP_POSTERIOR_MEASURE_H
#define BANP_POSTERIOR_MEASURE_H

#include "models/model.h"

/* Finds *size, the scratch bytes of a posterior that works on `batch` rows, by making each call on one whose
 * arena measures itself. A device, which does not score, needs less. */
banp_status banp_posterior_measure(const banp_model *model, int batch, bool scores, size_t *size,
                                   banp_error *error);

#endif
