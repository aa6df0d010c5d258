/* A posterior as bytes: a header of 64-bit words, the sums, and a checksum of both. */
#include "base/hash.h"
#include "models/points.h"
#include "posterior/posterior.h"

#include <string.h>

/* "banpost" and the format's version, read on a little-endian machine. */
#define SAVED_MARK UINT64_C(0x0174736f706e6162)

typedef struct saved_header {
    uint64_t mark, identity;
    double count;
} saved_header;

size_t banp_posterior_saved_size(const banp_model *model) {
    return sizeof(saved_header) + banp_sum_count(model) * sizeof(double) + sizeof(uint64_t);
}

banp_status banp_posterior_save(const banp_posterior *posterior, void *bytes, size_t size,
                                banp_error *error) {
    size_t body = banp_posterior_saved_size(posterior->model) - sizeof(uint64_t);
    if (!bytes || size < body + sizeof(uint64_t))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the buffer is smaller than banp_posterior_saved_size");
    saved_header header = {SAVED_MARK, posterior->model->identity, posterior->count};
    memcpy(bytes, &header, sizeof header);
    memcpy((char *)bytes + sizeof header, posterior->stats, body - sizeof header);
    uint64_t checksum = banp_hash(0, bytes, body);
    memcpy((char *)bytes + body, &checksum, sizeof checksum);
    return BANP_OK;
}

/* What is wrong with saved bytes, or NULL. */
static const char *saved_fault(const banp_model *model, const char *bytes, size_t size,
                               saved_header *header) {
    uint64_t checksum;
    if (!bytes || size < sizeof *header + sizeof checksum)
        return "this is too short to be a saved posterior";
    memcpy(header, bytes, sizeof *header);
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    if (header->mark != SAVED_MARK)
        return "this is not a saved posterior";
    if (checksum != banp_hash(0, bytes, size - sizeof checksum))
        return "the saved posterior is cut short or altered";
    if (header->identity != model->identity || size != banp_posterior_saved_size(model))
        return "the saved posterior belongs to another model";
    bool finite = isfinite(header->count) && header->count >= 0;
    for (size_t i = 0; i < banp_sum_count(model); i++) {
        double sum;
        memcpy(&sum, bytes + sizeof *header + i * sizeof sum, sizeof sum);
        finite = finite && isfinite(sum);
    }
    return finite ? NULL : "the saved posterior holds numbers that no points could have given";
}

banp_status banp_posterior_load(banp_posterior *posterior, const void *bytes, size_t size,
                                banp_error *error) {
    saved_header header;
    const char *fault = saved_fault(posterior->model, bytes, size, &header);
    if (fault)
        return BANP_REFUSE(error, BANP_BAD_DATA, fault);
    banp_posterior_reset(posterior);
    banp_posterior_absorb(posterior, (const char *)bytes + sizeof header, header.count);
    return BANP_OK;
}
