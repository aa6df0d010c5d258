/* Posteriors on the heap. */
#include "posterior/heap.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>

/* The block is aligned, so the posterior is at its start. */
banp_status banp_posterior_allocate(const banp_model *model, int batch, banp_posterior **posterior,
                                    banp_error *error) {
    size_t size = banp_posterior_size(model, batch);
    void *memory = banp_allocate(size, 1);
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
