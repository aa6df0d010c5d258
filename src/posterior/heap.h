/* Posteriors on the heap. */
#ifndef BANP_POSTERIOR_HEAP_H
#define BANP_POSTERIOR_HEAP_H

#include "banp/posterior.h"

/* banp_posterior_create with a batch of one's own choice. */
banp_status banp_posterior_allocate(const banp_model *model, int batch, banp_posterior **posterior,
                                    banp_error *error);

#endif
