/* A posterior's saved bytes as a file. */
#include "base/error.h"
#include "base/file.h"
#include "posterior/posterior.h"

#include <stdlib.h>

/* Above the posterior of any model in use, so that a file of another model is named as that. */
#define LARGEST_FILE ((size_t)1 << 28)

banp_status banp_posterior_write(const banp_posterior *posterior, const char *path, banp_error *error) {
    size_t size = banp_posterior_saved_size(posterior->model);
    void *bytes = malloc(size);
    if (!bytes)
        return BANP_FAIL_MEMORY(error);
    banp_status status = banp_posterior_save(posterior, bytes, size, error);
    status = status ? status : banp_file_save(path, bytes, size, error);
    free(bytes);
    return status;
}

banp_status banp_posterior_read(banp_posterior *posterior, const char *path, banp_error *error) {
    void *bytes = NULL;
    size_t size = 0, own_size = banp_posterior_largest_file(posterior->model);
    BANP_TRY(banp_file_load(path, BANP_MAX(own_size, LARGEST_FILE), &bytes, &size, error));
    banp_error cause;
    banp_status status = banp_posterior_load(posterior, bytes, size, &cause);
    free(bytes);
    return status ? BANP_FAIL(error, status, "%s: %s", path, cause.message) : BANP_OK;
}
