/* What inference needs of a model. An export holds this as constants. */
#ifndef BANP_MODELS_MODEL_H
#define BANP_MODELS_MODEL_H

#include "likelihood/transform.h"
#include "models/network.h"

#include <string.h>

/* A named table of numbers that travels with the weights, such as the training curve. */
typedef struct banp_attachment {
    const char *name;
    size_t rows, columns;
    const double *values;
} banp_attachment;

/* The numbers of rows that a posterior may work on at a time: 1, 16 and BANP_BATCH. */
enum { BANP_BATCH_SIZES = 3 };

static inline int banp_batch_size(int index) {
    return index == 0 ? 1 : 4 << 2 * index;
}

struct banp_model {
    const banp_schema *schema;
    banp_network network;
    const float *weights; /* [network.architecture.members, network.weight_count] */
    const banp_kernels *kernels;
    uint64_t identity; /* a hash of the weights and the schema, by which a posterior knows its model */
    size_t scratch_sizes[BANP_BATCH_SIZES]; /* of a posterior, as banp_posterior_measure found them */
    const banp_attachment *attachments;
    int attachment_count;
    struct banp_record *record; /* its tensor table and how it was trained; NULL in an export */
};

static inline banp_member banp_model_member(const banp_model *model, int index) {
    banp_member member = {&model->network, model->weights + (size_t)index * model->network.weight_count,
                          model->kernels, model->schema};
    return member;
}

/* The attachment called `name`, or NULL. */
static inline const banp_attachment *banp_model_find_attachment(const banp_model *model, const char *name) {
    for (int i = 0; i < model->attachment_count; i++)
        if (strcmp(model->attachments[i].name, name) == 0)
            return &model->attachments[i];
    return NULL;
}

#endif
