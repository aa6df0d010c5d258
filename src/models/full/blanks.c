#include "models/full/blanks.h"

#include "base/parallel.h"
#include "models/full/edges.h"

#include <string.h>

enum { GUESS_ROWS = 2048, MOST_PAIRS = 256, LEAST_PAIRS = 8, PAIRS_OF_ALL_INPUTS = 4096 };

static float *variances_of(const banp_network *network, const banp_column *input, float *weights) {
    return weights + network->slots[BANP_FULL_BLANKS] +
           banp_matrix_size(input->feature, 2 * network->output_size);
}

static const float *features_at(const banp_run *run, size_t row) {
    return run->tasks.x + row * (size_t)run->schema->feature_count;
}

static bool has_blanks(const banp_run *run, const banp_column *input) {
    for (size_t row = 0; input->may_be_blank && row < run->tasks.offsets[run->tasks.count]; row++)
        if (banp_feature_is_blank(input, features_at(run, row)))
            return true;
    return false;
}

/* cov(x, y)² / var(x) */
static float explained(const banp_run *run, const banp_column *input, int output) {
    size_t rows = run->tasks.offsets[run->tasks.count];
    double count = 0, x_mean = 0, y_mean = 0, squares = 1e-9, products = 0;
    for (size_t row = 0; row < rows; row += rows / GUESS_ROWS + 1) {
        double x = features_at(run, row)[input->feature], y = banp_rough_latent(run, row, output);
        if (banp_feature_is_blank(input, features_at(run, row)) || !(fabs(x) < 6 && fabs(y) < 6))
            continue;
        double step = x - x_mean;
        x_mean += step / ++count;
        y_mean += (y - y_mean) / count;
        squares += step * (x - x_mean);
        products += step * (y - y_mean);
    }
    return (float)(products * products / squares / fmax(count, 1));
}

/* Inputs that go together each seem to explain all that they do, so the guesses are scaled to a sum of at
 * most 1. */
void banp_blanks_guess(const banp_run *run, const banp_network *network, float *weights) {
    const banp_column *inputs = run->schema->inputs, *end = inputs + run->schema->input_count;
    float totals[BANP_MAX_OUTPUTS] = {0};
    for (const banp_column *input = inputs; input < end; input++) {
        float *variances =
            variances_of(network, input, weights) + (input->per_task ? 0 : network->output_size);
        bool needed = input->kind != BANP_CATEGORY && has_blanks(run, input);
        for (int j = 0; needed && j < network->output_size; j++)
            totals[j] += variances[j] = explained(run, input, j);
    }
    for (const banp_column *input = inputs; input < end; input++)
        for (int i = 0; i < 2 * network->output_size; i++)
            variances_of(network, input, weights)[i] /= fmaxf(1, totals[i % network->output_size]);
}

typedef struct measuring {
    const banp_run *run;
    banp_model *model;
} measuring;

/* Of x[4, features], the last two rows are the first two with the input hidden. Adds the product of their two
 * changes, and the mean square. */
static void add_pair(const banp_member *member, const float *x, double *sums, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, 4, &arena);
    double *h = BANP_TAKE(&arena, double, shape.order);
    for (int j = 0; j < shape.outputs; j++) {
        double changes[2];
        for (int i = 0; i < 2; i++)
            changes[i] = banp_full_read(&shape, &trace, i, j, h).mean -
                         banp_full_read(&shape, &trace, 2 + i, j, h).mean;
        sums[j] += changes[0] * changes[1];
        sums[shape.outputs + j] += (changes[0] * changes[0] + changes[1] * changes[1]) / 2;
    }
}

/* Two rows of a task into x[4, features]. False if either lacks the input. */
static bool draw_pair(const banp_run *run, const banp_column *input, size_t task, banp_random *random,
                      float *x) {
    size_t first = run->tasks.offsets[task], rows = run->tasks.offsets[task + 1] - first,
           width = (size_t)run->schema->feature_count, row = banp_random_below(random, rows);
    for (size_t i = 0; i < 2;
         i++, row = (row + 1 + banp_random_below(random, BANP_MAX(rows - 1, 1))) % rows) {
        const float *features = features_at(run, first + row);
        if (banp_feature_is_blank(input, features))
            return false;
        memcpy(x + i * width, features, width * sizeof *x);
        float *hidden = (float *)memcpy(x + (2 + i) * width, features, width * sizeof *x) + input->feature;
        *hidden = -0.0F;
        for (int k = 0; k < input->category_count; k++)
            hidden[k] = 1 / (float)input->category_count;
    }
    return true;
}

/* A new level differs from the mean of K known ones by (K + 1) / (K − 1) times their own mean square. */
static banp_status measure_member(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const measuring *all = user;
    const banp_run *run = all->run;
    const banp_network *network = &all->model->network;
    int inputs = run->schema->input_count, outputs = network->output_size, count = 0;
    banp_member member = banp_model_member(all->model, (int)index);
    double *sums = BANP_TAKE(&worker->arena, double, 2 * outputs);
    float *x = BANP_TAKE(&worker->arena, float, 4 * network->input_size);
    size_t pairs = BANP_MAX(LEAST_PAIRS, BANP_MIN(MOST_PAIRS, PAIRS_OF_ALL_INPUTS / inputs));
    for (const banp_column *input = run->schema->inputs; input < run->schema->inputs + inputs;
         input++, count = 0) {
        banp_random random = banp_random_stream(index, (uint64_t)input->feature);
        memset(sums, 0, 2 * (size_t)outputs * sizeof *sums);
        for (size_t i = 0; input->may_be_blank && i < pairs; i++) {
            if (!draw_pair(run, input, i * run->tasks.count / pairs, &random, x))
                continue;
            add_pair(&member, x, sums, worker->arena);
            count++;
        }
        double levels = input->category_count, scale = levels > 1 ? (levels + 1) / (levels - 1) : 1;
        float *variances =
            variances_of(network, input, all->model->record->weights + index * network->weight_count);
        for (int j = 0; count > 0 && j < outputs; j++) {
            variances[j] = (float)(scale * fmax(sums[j], 0) / count);
            variances[outputs + j] = (float)(scale * sums[outputs + j] / count) - variances[j];
        }
    }
    return BANP_OK;
}

banp_status banp_blanks_calibrate(const banp_run *run, banp_model *model, banp_error *error) {
    const banp_schema *schema = run->schema;
    if (schema->input_count == 0 || (schema->input_count == 1 && schema->inputs[0].kind != BANP_CATEGORY))
        return BANP_OK;
    return banp_parallel_for(run->options->threads, measure_member, &(measuring){run, model},
                             (size_t)model->network.architecture.members, error);
}
