/* Posteriors on the heap. */
#include "posterior/heap.h"

#include "base/error.h"

#include <stdlib.h>

/* The block is aligned, so the posterior is at its start. */
banp_status banp_posterior_allocate(const banp_model *model, int batch, banp_posterior **posterior,
                                    banp_error *error) {
    size_t size = banp_posterior_size(model, batch);
    void *memory = aligned_alloc(BANP_ALIGNMENT, banp_aligned(size));
    *posterior = NULL;
    return memory ? banp_posterior_init(model, batch, memory, size, posterior, error)
                  : BANP_FAIL_MEMORY(error);
}

banp_status banp_posterior_create(const banp_model *model, banp_posterior **posterior, banp_error *error) {
    return banp_posterior_allocate(model, BANP_BATCH, posterior, error);
}

void banp_posterior_free(banp_posterior *posterior) {
    free(posterior);
}

banp_posterior *banp_worker_posterior(banp_worker *worker, const banp_model *model, size_t size,
                                      void **kept) {
    size_t first = banp_aligned(size), bytes = banp_posterior_size(model, BANP_BATCH);
    char *memory = banp_worker_keep(worker, first + bytes);
    banp_posterior *posterior = (banp_posterior *)(memory + first);
    if (!posterior->model)
        (void)banp_posterior_init(model, BANP_BATCH, posterior, bytes, &posterior, NULL);
    if (kept)
        *kept = memory;
    return posterior;
}
