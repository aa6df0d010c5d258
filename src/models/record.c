#include "models/record.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "posterior/measure.h"
#include "table/schema.h"

#include <stdlib.h>

static banp_status furnish(banp_model *model, const banp_schema *schema, const banp_settings *settings,
                           banp_error *error) {
    banp_record *record = model->record = calloc(1, sizeof *record);
    if (!record)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(banp_schema_copy(schema, &record->schema, error));
    const banp_architecture *architecture = &settings->architecture;
    int features = record->schema->feature_count;
    BANP_TRY(banp_architecture_check(architecture, features, schema->output_count, error));
    banp_layout layout = {.tensors = record->tensors, .lanes = BANP_LANES};
    banp_network_build(&model->network, banp_kind_of(architecture)->method, architecture, features,
                       schema->output_count, &layout);
    record->settings = *settings;
    record->held_out_score = record->held_out_coverage = record->previous_score = NAN;
    record->tensor_count = layout.count;
    record->weights = banp_allocate((size_t)architecture->members * layout.size, sizeof(float));
    model->schema = record->schema;
    model->weights = record->weights;
    model->kernels = banp_kernels_best();
    model->attachments = record->attachments;
    if (!record->weights)
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i < BANP_BATCH_SIZES; i++)
        BANP_TRY(banp_posterior_measure(model, banp_batch_size(i), true, &model->scratch_sizes[i], error));
    return BANP_OK;
}

banp_status banp_model_create(const banp_schema *schema, const banp_settings *settings, banp_model **model,
                              banp_error *error) {
    *model = calloc(1, sizeof **model);
    return banp_model_keep(model,
                           *model ? furnish(*model, schema, settings, error) : BANP_FAIL_MEMORY(error));
}

banp_status banp_model_keep(banp_model **model, banp_status status) {
    if (status != BANP_OK) {
        banp_model_free(*model);
        *model = NULL;
    }
    return status;
}

banp_status banp_model_attach(banp_model *model, const char *name, const double *values, size_t rows,
                              size_t columns, banp_error *error) {
    const banp_attachment *old = banp_model_find_attachment(model, name);
    ptrdiff_t index = old ? old - model->attachments : model->attachment_count;
    if (index == BANP_MAX_ATTACHMENTS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a model holds at most %d attachments",
                         BANP_MAX_ATTACHMENTS);
    size_t size = rows * columns * sizeof *values, length = strlen(name) + 1;
    char *block = malloc(size + length);
    if (!block)
        return BANP_FAIL_MEMORY(error);
    if (size)
        memcpy(block, values, size);
    memcpy(block + size, name, length);
    free(model->record->attachment_blocks[index]);
    model->record->attachment_blocks[index] = block;
    model->record->attachments[index] = (banp_attachment){block + size, rows, columns, (const double *)block};
    model->attachment_count += !old;
    return BANP_OK;
}

size_t banp_model_row_offset(const banp_model *model, const banp_tensor *tensor, size_t row) {
    size_t rows = (size_t)tensor->rows;
    return row / rows * model->network.weight_count + tensor->offset + row % rows * tensor->stride;
}

int banp_model_tensor_count(const banp_model *model, int format) {
    int count = model->record->tensor_count;
    while (format == 1 && model->record->tensors[count - 1].since_format_2)
        count--;
    return count;
}

/* Also clears the padding, so that a model equals the one loaded from its file. */
void banp_model_seal(banp_model *model) {
    const banp_record *record = model->record;
    const banp_architecture *architecture = &model->network.architecture;
    int choices[] = {(int)architecture->aggregator, (int)architecture->loss, (int)architecture->activation};
    uint64_t hash = banp_hash(banp_schema_hash(model->schema), choices, sizeof choices);
    for (const banp_tensor *tensor = record->tensors; tensor < record->tensors + record->tensor_count;
         tensor++) {
        size_t columns = (size_t)tensor->columns;
        for (size_t row = 0; row < (size_t)architecture->members * (size_t)tensor->rows; row++) {
            float *values = record->weights + banp_model_row_offset(model, tensor, row);
            memset(values + columns, 0, (tensor->stride - columns) * sizeof *values);
            hash = tensor->since_format_2 ? hash : banp_hash(hash, values, columns * sizeof *values);
        }
    }
    model->identity = hash;
}

void banp_model_free(banp_model *model) {
    if (!model)
        return;
    if (model->record) {
        for (int i = 0; i < model->attachment_count; i++)
            free(model->record->attachment_blocks[i]);
        free(model->record->schema);
        free(model->record->weights);
    }
    free(model->record);
    free(model);
}

const banp_schema *banp_model_schema(const banp_model *model) {
    return model->schema;
}

const banp_settings *banp_model_settings(const banp_model *model) {
    return &model->record->settings;
}

banp_model_facts banp_model_get_facts(const banp_model *model) {
    const banp_record *record = model->record;
    const banp_network *network = &model->network;
    banp_model_facts facts = {.glitch_rate = NAN,
                              .tail_weight = NAN,
                              .scale_dof = NAN,
                              .family = record->family,
                              .parameter_count = banp_architecture_size(
                                  &network->architecture, network->input_size, network->output_size),
                              .task_count = record->task_count,
                              .row_count = record->row_count,
                              .steps_done = record->steps_done,
                              .recoveries = record->recoveries,
                              .held_out_score = record->held_out_score,
                              .held_out_coverage = record->held_out_coverage,
                              .previous_score = record->previous_score,
                              .identity = model->identity};
    if (banp_kind_of(&network->architecture)->describe)
        banp_kind_of(&network->architecture)->describe(model, &facts);
    return facts;
}

const double *banp_model_attachment(const banp_model *model, const char *name, size_t *rows,
                                    size_t *columns) {
    const banp_attachment *attachment = banp_model_find_attachment(model, name);
    *rows = attachment ? attachment->rows : 0;
    *columns = attachment ? attachment->columns : 0;
    return attachment ? attachment->values : NULL;
}
