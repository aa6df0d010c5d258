#include "train/weights.h"

#include "models/record.h"

void banp_weights_initialize(const banp_tensor *tensors, int tensor_count, uint64_t seed, float *weights) {
    for (int index = 0; index < tensor_count; index++) {
        const banp_tensor *tensor = &tensors[index];
        banp_random random = banp_random_stream(seed, (uint64_t)index);
        for (int i = 0; i < tensor->rows; i++)
            for (int j = 0; j < tensor->columns; j++)
                weights[tensor->offset + i * tensor->stride + j] =
                    tensor->spread * (float)(2 * banp_random_uniform(&random) - 1);
    }
}

typedef struct sources {
    int first, count;
} sources;

/* The old positions behind position `index` of an axis that grew from `old_size` to `size`. */
static sources sources_of(const banp_schema *old, const banp_schema *schema, int old_size, int size,
                          int index) {
    if (size == old_size)
        return (sources){index, 1};
    for (int input = 0; input < schema->input_count; input++) {
        const banp_column *before = &old->inputs[input], *column = &schema->inputs[input];
        int within = index - column->feature, known = BANP_MAX(before->category_count, 1);
        if (within < BANP_MAX(column->category_count, 1))
            return within < known ? (sources){before->feature + within, 1}
                                  : (sources){before->feature, known};
    }
    return (sources){index - (size - old_size), 1};
}

static float block_mean(const banp_tensor *tensor, const float *weights, sources rows, sources columns) {
    double sum = 0;
    for (int i = rows.first; i < rows.first + rows.count; i++)
        for (int j = columns.first; j < columns.first + columns.count; j++)
            sum += weights[tensor->offset + i * tensor->stride + j];
    return (float)(sum / (rows.count * columns.count));
}

static void inherit_tensor(const banp_model *old, banp_model *model, int member, int index) {
    const banp_tensor *from = &old->record->tensors[index], *to = &model->record->tensors[index];
    float *weights = model->record->weights + (size_t)member * model->network.weight_count;
    for (int i = 0; i < to->rows; i++) {
        sources rows = sources_of(old->schema, model->schema, from->rows, to->rows, i);
        for (int j = 0; j < to->columns; j++) {
            sources columns = sources_of(old->schema, model->schema, from->columns, to->columns, j);
            weights[to->offset + i * to->stride + j] =
                block_mean(from, banp_model_member(old, member).weights, rows, columns);
        }
    }
}

void banp_weights_inherit(const banp_model *old, banp_model *model) {
    for (int member = 0; member < model->network.architecture.members; member++)
        for (int index = 0; index < model->record->tensor_count; index++)
            inherit_tensor(old, model, member, index);
}
