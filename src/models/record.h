/* A model on the heap: making one, and the record that it keeps beside what inference needs. */
#ifndef BANP_MODELS_RECORD_H
#define BANP_MODELS_RECORD_H

#include "banp/model.h"
#include "models/kind.h"
#include "models/model.h"

enum {
    BANP_MAX_PARAMETERS = 1 << 27, /* of all members */
    BANP_MAX_FULL_LATENT = 1024,
    BANP_MAX_COMPONENTS = 64,
    BANP_MAX_ATTACHMENTS = 16
};

typedef struct banp_record {
    banp_settings settings; /* with every choice made */
    char family[32];        /* the generator's name, or "" */
    size_t task_count, row_count;
    int steps_done;
    int recoveries;           /* steps skipped because their loss or gradient was not finite */
    double held_out_score;    /* marginal log-likelihood per point in the user's units, or NaN */
    double held_out_coverage; /* of the 90% intervals, or NaN */
    double previous_score;    /* the same score of the model that it continued from, or NaN */
    banp_tensor tensors[BANP_MAX_TENSORS];
    int tensor_count;
    float *weights; /* the model's, writable while it is being made */
    banp_schema *schema;
    banp_attachment attachments[BANP_MAX_ATTACHMENTS];
    void *attachment_blocks[BANP_MAX_ATTACHMENTS]; /* each holds the values, then the name */
} banp_record;

/* A model with zero weights and a copy of the schema. Fill record->weights, then seal it. */
banp_status banp_model_create(const banp_schema *schema, const banp_settings *settings, banp_model **model,
                              banp_error *error);

/* Copies values[rows, columns] into the model, in place of any attachment of that name. */
banp_status banp_model_attach(banp_model *model, const char *name, const double *values, size_t rows,
                              size_t columns, banp_error *error);

/* How many of its tensors, from the first, a file of that format has. */
int banp_model_tensor_count(const banp_model *model, int format);

/* Works out the model's identity. */
void banp_model_seal(banp_model *model);

/* Returns `status`, and frees *model unless that is BANP_OK. */
banp_status banp_model_keep(banp_model **model, banp_status status);

/* Where a tensor's row lies in the weights, counting rows on from one member to the next. */
size_t banp_model_row_offset(const banp_model *model, const banp_tensor *tensor, size_t row);

#endif
