/* Trained models: their files, and what they record of themselves. */
#ifndef BANP_MODEL_H
#define BANP_MODEL_H

#include "banp/schema.h"
#include "banp/train.h"

/* Writes `model` to `path` as one safetensors file, which is replaced whole or not at all. */
BANP_API banp_status banp_model_save(const banp_model *model, const char *path, banp_error *error);

/* Reads a *model from `path`. A file that was cut or altered is refused. */
BANP_API banp_status banp_model_load(const char *path, banp_model **model, banp_error *error);

/* The file of `model` in memory, as (*bytes)[*size]. Release *bytes with banp_free. */
BANP_API banp_status banp_model_to_bytes(const banp_model *model, void **bytes, size_t *size,
                                         banp_error *error);

/* Reads a *model from bytes[size], which are not needed afterwards. */
BANP_API banp_status banp_model_from_bytes(const void *bytes, size_t size, banp_model **model,
                                           banp_error *error);

/* Releases `model`, or NULL, once nothing that was made from it is in use. */
BANP_API void banp_model_free(banp_model *model);

typedef struct banp_model_facts {
    const char *family;     /* the generator that it trained on, or "" */
    size_t parameter_count; /* of all members */
    size_t task_count, row_count;
    int steps_done;
    int recoveries;           /* steps skipped because their loss or gradient was not finite */
    double held_out_score;    /* marginal log-likelihood per point in the user's units, or NaN */
    double held_out_coverage; /* of the 90% intervals, or NaN */
    double previous_score;    /* on the same tasks, the score of the model that it continued from; or NaN */
    uint64_t identity;        /* a hash of the weights and the schema */
    /* Its tails, or NaN for the paper's models. */
    double glitch_rate; /* the share of a task's readings that it expects to be outliers */
    double tail_weight; /* the chance that a prediction gives to a glitch */
    double scale_dof;   /* of the Student t by which tasks differ in scale; infinite if they do not */
    BANP_RESERVED(5);
} banp_model_facts;

/* The columns of `model`, which owns them. */
BANP_API const banp_schema *banp_model_schema(const banp_model *model);

/* The settings that `model` was trained with, with the choices filled in. It owns them. */
BANP_API const banp_settings *banp_model_settings(const banp_model *model);

/* What `model` records of its training. */
BANP_API banp_model_facts banp_model_get_facts(const banp_model *model);

/* The table [*rows, *columns] called `name` that travels with the weights of `model`, which owns it; or NULL.
 * "curve" has the step, the loss and the held-out score. A forecast's "back_test" has the origin, the number
 * of tasks, the RMSE, the CRPS and the coverage of 90% intervals. */
BANP_API const double *banp_model_attachment(const banp_model *model, const char *name, size_t *rows,
                                             size_t *columns);

/* The schema, settings and facts of `model` as text. Release *json with banp_free. */
BANP_API banp_status banp_model_describe(const banp_model *model, char **json, banp_error *error);

/* Releases `memory` that the library handed over as bytes, text or numbers; or NULL. */
BANP_API void banp_free(void *memory);

#endif
