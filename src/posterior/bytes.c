/* A posterior as bytes: a header of 64-bit words, the sums, any events, and a checksum of them all. */
#include "base/hash.h"
#include "models/points.h"
#include "posterior/posterior.h"

#include <string.h>

/* "banpost", read on a little-endian machine. The next byte is the format. */
#define SAVED_MARK UINT64_C(0x74736f706e6162)
enum { FORMAT = 2, FORMAT_SHIFT = 56 };

typedef struct saved_header {
    uint64_t mark, identity;
    double count;
} saved_header;

static size_t member_bytes(const banp_model *model, int format) {
    return model->network.method->saved_size(&model->network, format) * sizeof(double);
}

static size_t saved_size(const banp_model *model, int format) {
    return sizeof(saved_header) + (size_t)banp_member_count(model) * member_bytes(model, format) +
           banp_history_size(model) + sizeof(uint64_t);
}

size_t banp_posterior_saved_size(const banp_model *model) {
    return saved_size(model, FORMAT);
}

size_t banp_posterior_largest_file(const banp_model *model) {
    return BANP_MAX(saved_size(model, 1), saved_size(model, FORMAT));
}

banp_status banp_posterior_save(const banp_posterior *posterior, void *bytes, size_t size,
                                banp_error *error) {
    size_t body = banp_posterior_saved_size(posterior->model) - sizeof(uint64_t);
    if (!bytes || size < body + sizeof(uint64_t))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the buffer is smaller than banp_posterior_saved_size");
    saved_header header = {SAVED_MARK | (uint64_t)FORMAT << FORMAT_SHIFT, posterior->model->identity,
                           posterior->count};
    memcpy(bytes, &header, sizeof header);
    size_t history = body - banp_history_size(posterior->model);
    memcpy((char *)bytes + sizeof header, posterior->stats, history - sizeof header);
    if (posterior->history)
        memcpy((char *)bytes + history, posterior->history, sizeof *posterior->history);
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
    int format = (int)(header->mark >> FORMAT_SHIFT);
    if (header->mark << 8 != SAVED_MARK << 8)
        return "this is not a saved posterior";
    if (format < 1 || format > FORMAT)
        return "the saved posterior is of a later format than this banp reads";
    if (checksum != banp_hash(0, bytes, size - sizeof checksum))
        return "the saved posterior is cut short or altered";
    if (header->identity != model->identity || size != saved_size(model, format))
        return "the saved posterior belongs to another model";
    return NULL;
}

banp_status banp_posterior_load(banp_posterior *posterior, const void *bytes, size_t size,
                                banp_error *error) {
    const banp_model *model = posterior->model;
    saved_header header;
    const char *fault = saved_fault(model, bytes, size, &header);
    if (fault)
        return BANP_REFUSE(error, BANP_BAD_DATA, fault);
    banp_arena arena = posterior->scratch;
    double *stats = BANP_TAKE(&arena, double, banp_sum_count(model));
    int format = (int)(header.mark >> FORMAT_SHIFT);
    banp_history history = {0};
    memcpy(&history, (const char *)bytes + size - sizeof(uint64_t) - banp_history_size(model),
           banp_history_size(model));
    bool sound = isfinite(header.count) && header.count >= 0 && banp_history_is_sound(&history);
    for (int m = 0; sound && m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        sound = model->network.method->load(
            &member, format, (const char *)bytes + sizeof header + (size_t)m * member_bytes(model, format),
            stats + (size_t)m * model->network.stats_size);
    }
    if (!sound)
        return BANP_REFUSE(error, BANP_BAD_DATA,
                           "the saved posterior holds numbers that no points could have given");
    banp_posterior_restore(posterior, stats, header.count);
    if (posterior->history)
        *posterior->history = history;
    return BANP_OK;
}
