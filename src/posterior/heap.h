/* Posteriors on the heap. */
#ifndef BANP_POSTERIOR_HEAP_H
#define BANP_POSTERIOR_HEAP_H

#include "base/parallel.h"
#include "posterior/posterior.h"

/* banp_posterior_create with a batch of one's own choice. */
banp_status banp_posterior_allocate(const banp_model *model, int batch, banp_posterior **posterior,
                                    banp_error *error);

/* The worker's own posterior, which it keeps from one job to the next. Unless NULL, *kept becomes `size` more
 * bytes that it keeps, zeros at first. */
banp_posterior *banp_worker_posterior(banp_worker *worker, const banp_model *model, size_t size, void **kept);

#endif
