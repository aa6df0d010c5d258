/* From a posterior's factored posteriors to the answers that a caller asks for. */
#include "kernels/mixture.h"
#include "likelihood/mixture.h"
#include "models/points.h"
#include "models/support.h"
#include "posterior/posterior.h"

/* Quantiles are solved this many levels at a time. A curved transform's CRPS is a sum over as many. */
enum { LEVEL_GROUP = 32 };

/* A batch of rows with its mixtures. */
typedef struct answering {
    const banp_model *model;
    const banp_prediction *out;
    banp_components components;
    const double *x;
    int rows;
    size_t first;
    const size_t *places;
    banp_predictive *predictive; /* of the entry in hand */
    float *scratch;              /* the mixture kernels' */
    float *solution;             /* [rows, LEVEL_GROUP] */
} answering;

static size_t entry_floats(const banp_model *model, int rows) {
    return (size_t)rows * (size_t)model->network.output_size * (size_t)banp_component_count(model);
}

/* A PB model has no z to tell them by. */
bool banp_model_splits_noise(const banp_model *model) {
    return model->network.draw_size > 0;
}

/* Far from the training data, a network's variance can leave the range of a float. */
static void keep_in_range(float *variances, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float above = variances[i] < 1e-30F ? 1e-30F : variances[i];
        variances[i] = above > 1e30F ? 1e30F : above;
    }
}

banp_components banp_posterior_components(const banp_posterior *posterior, const double *x, int rows,
                                          bool with_noise, banp_arena *arena) {
    const banp_model *model = posterior->model;
    int members = banp_member_count(model), count = banp_component_count(model);
    banp_points points = banp_points_encode(model->schema, x, NULL, rows, arena);
    for (int j = 0; j < model->schema->output_count; j++)
        with_noise = with_noise || banp_likelihood_of(&model->schema->outputs[j])->discrete;
    banp_components all = banp_components_take(count, rows * model->network.output_size, with_noise, arena);
    for (int m = 0; m < members; m++) {

        banp_member member = banp_model_member(model, m);
        banp_components own = banp_member_components(model, &all, m);
        model->network.method->predict(&member, banp_posterior_factored(posterior, m), points.x, rows, &own,
                                       *arena);
    }
    for (int k = 0; members > 1 && k < count; k++)
        all.weight[k] /= (float)members;
    size_t entries = entry_floats(model, rows);
    keep_in_range(all.variance, entries);
    keep_in_range(all.noise, with_noise ? entries : 0);
    return all;
}

static size_t place_of(const answering *batch, int row) {
    return batch->places ? batch->places[row] : batch->first + (size_t)row;
}

static size_t entry_of(const answering *batch, int row, int output) {
    return place_of(batch, row) * (size_t)batch->model->network.output_size + (size_t)output;
}

static banp_gaussians gaussians_of(const answering *batch, int output) {
    const banp_components *all = &batch->components;
    size_t at = (size_t)output * all->stride, step = (size_t)batch->model->network.output_size * all->stride;
    banp_gaussians gaussians = {all->weight,      all->mean + at, all->variance + at, step,
                                (int)all->stride, batch->rows,    batch->scratch};
    return gaussians;
}

static void answer_moments(const banp_prediction *out, size_t entry, banp_predictive *predictive) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    if (out->mean || out->std) {
        banp_moments moments = likelihood->moments(predictive, true);
        if (out->mean)
            out->mean[entry] = moments.mean;
        if (out->std)
            out->std[entry] = moments.std;
    }
    if (out->std_without_noise)
        out->std_without_noise[entry] =
            predictive->mixture.noise ? likelihood->moments(predictive, false).std : NAN;
}

/* The CDF at a censored reading is that at its limit. */
static void answer_reading(const banp_prediction *out, size_t entry, banp_predictive *predictive) {
    double y = out->y[entry], limit;
    (void)banp_censoring(y, &limit);
    if (out->log_density)
        out->log_density[entry] = banp_predictive_log_density(predictive, y);
    if (out->surprise)
        out->surprise[entry] = banp_surprise(banp_predictive_nearer_tail(predictive, y));
    if (out->cdf)
        out->cdf[entry] = banp_likelihood_of(predictive->column)->cdf(predictive, limit);
}

static void answer_discrete(const banp_prediction *out, size_t entry, banp_predictive *predictive) {
    for (int l = 0; out->quantiles && l < out->level_count; l++)
        out->quantiles[entry * (size_t)out->level_count + (size_t)l] =
            banp_discrete_quantile(predictive, out->levels[l]);
    if (out->crps)
        out->crps[entry] = banp_discrete_crps(predictive, out->y[entry]);
}

static void answer_entries(const answering *batch, int output) {
    const banp_prediction *out = batch->out;
    const banp_schema *schema = batch->model->schema;
    for (int i = 0; i < batch->rows; i++) {
        size_t entry = entry_of(batch, i, output);
        banp_predictive_at(schema, &batch->components, i, output, batch->x + i * schema->input_count,
                           batch->predictive);
        answer_moments(out, entry, batch->predictive);
        if (out->y)
            answer_reading(out, entry, batch->predictive);
        if (out->below)
            out->below[entry] = banp_predictive_below(batch->predictive, out->limits[output]);
        if (banp_likelihood_of(&schema->outputs[output])->discrete)
            answer_discrete(out, entry, batch->predictive);
    }
}

/* Solves the levels first .. first + count − 1. Rounding must not put close levels out of order. */
static void answer_quantiles(const answering *batch, int output, int first, int count) {
    const banp_prediction *out = batch->out;
    banp_level levels[LEVEL_GROUP];
    for (int l = 0; l < count; l++) {
        double level = out->levels[first + l];
        levels[l].z = (float)banp_normal_quantile(level);
        levels[l].tail = (float)BANP_MIN(level, 1 - level);
    }
    banp_gaussians gaussians = gaussians_of(batch, output);
    batch->model->kernels->mixture->quantiles(&gaussians, levels, count, batch->solution);
    for (int i = 0; i < batch->rows; i++) {
        double *quantiles = out->quantiles + entry_of(batch, i, output) * (size_t)out->level_count;
        for (int l = first; l < first + count; l++) {
            quantiles[l] = banp_column_restore(&batch->model->schema->outputs[output],
                                               batch->solution[i * count + l - first]);
            if (l > 0 && out->levels[l] >= out->levels[l - 1] && quantiles[l] < quantiles[l - 1])
                quantiles[l] = quantiles[l - 1];
        }
    }
}

/* A censored reading has no CRPS. */
static double exact_reading(const answering *batch, int row, int output) {
    double y = batch->out->y[entry_of(batch, row, output)];
    return banp_censoring(y, NULL) ? NAN : y;
}

static void answer_linear_crps(const answering *batch, int output) {
    const banp_column *column = &batch->model->schema->outputs[output];
    banp_gaussians gaussians = gaussians_of(batch, output);
    for (int i = 0; i < batch->rows; i++)
        batch->solution[i] = (float)banp_column_standardise(column, exact_reading(batch, i, output));
    batch->model->kernels->mixture->crps(&gaussians, batch->solution);
    for (int i = 0; i < batch->rows; i++)
        batch->out->crps[entry_of(batch, i, output)] = column->scale * batch->solution[i];
}

/* CRPS = 2 ∫ (1[y < q_p] − p)(q_p − y) dp, by the midpoint rule in z = Φ⁻¹(p) over ±3.6. */
static void answer_transformed_crps(const answering *batch, int output) {
    const banp_column *column = &batch->model->schema->outputs[output];
    const double step = 7.2 / LEVEL_GROUP;
    banp_level levels[LEVEL_GROUP];
    float weights[LEVEL_GROUP];
    for (int l = 0; l < LEVEL_GROUP; l++) {
        double z = step * (l - 0.5 * (LEVEL_GROUP - 1));
        levels[l].z = (float)z;
        levels[l].tail = (float)banp_normal_cdf(-fabs(z));
        weights[l] = (float)(2 * step * exp(-0.5 * z * z - BANP_HALF_LOG_2PI));
    }
    banp_gaussians gaussians = gaussians_of(batch, output);
    batch->model->kernels->mixture->quantiles(&gaussians, levels, LEVEL_GROUP, batch->solution);
    for (int i = 0; i < batch->rows; i++) {
        size_t entry = entry_of(batch, i, output);
        double sum = 0;
        for (int l = 0; l < LEVEL_GROUP; l++) {
            double gap = banp_column_restore(column, batch->solution[i * LEVEL_GROUP + l]) -
                         exact_reading(batch, i, output);
            double level = levels[l].z > 0 ? 1.0 - levels[l].tail : levels[l].tail;
            sum += weights[l] * ((gap > 0) - level) * gap;
        }
        batch->out->crps[entry] = sum;
    }
}

banp_components banp_posterior_answer(const banp_posterior *posterior, const double *x, int rows,
                                      size_t first, const size_t *places, const banp_prediction *prediction) {
    const banp_model *model = posterior->model;
    banp_arena arena = posterior->scratch;
    for (int i = 0; (prediction->gradient || prediction->std_gradient) && i < rows; i++)
        banp_posterior_slopes(posterior, x + (size_t)i * (size_t)model->schema->input_count,
                              places ? places[i] : first + (size_t)i, prediction, arena);
    bool with_noise = prediction->std_without_noise && banp_model_splits_noise(model);
    banp_components components = banp_posterior_components(posterior, x, rows, with_noise, &arena);
    answering batch = {model, prediction, components, x, rows, first, places, NULL, NULL, NULL};
    batch.predictive = BANP_TAKE(&arena, banp_predictive, 1);
    batch.scratch = BANP_TAKE(&arena, float, banp_gaussians_scratch((int)components.stride));
    batch.solution = BANP_TAKE(&arena, float, rows *LEVEL_GROUP);
    for (int j = 0; j < model->network.output_size; j++) {
        answer_entries(&batch, j);
        if (banp_likelihood_of(&model->schema->outputs[j])->discrete)
            continue;
        for (int l = 0; prediction->quantiles && l < prediction->level_count; l += LEVEL_GROUP)
            answer_quantiles(&batch, j, l, BANP_MIN(LEVEL_GROUP, prediction->level_count - l));
        if (prediction->crps && model->schema->outputs[j].transform == BANP_UNBOUNDED)
            answer_linear_crps(&batch, j);
        else if (prediction->crps)
            answer_transformed_crps(&batch, j);
    }
    for (int i = 0; prediction->far && i < rows; i++)
        prediction->far[place_of(&batch, i)] =
            banp_model_count_far(model, x + (size_t)i * (size_t)model->schema->input_count, 1);
    return components;
}

size_t banp_model_count_far(const banp_model *model, const double *x, size_t rows) {
    const banp_attachment *support = banp_model_find_attachment(model, BANP_SUPPORT);
    size_t count = 0;
    banp_member member = banp_model_member(model, 0);
    for (size_t row = 0; support && row < rows; row++, x += model->schema->input_count)
        count += banp_support_misses(support, x, model->schema->input_count) ||
                 (member.network->method->is_unseen && member.network->method->is_unseen(&member, x));
    return count;
}

static void blank(double *array, size_t row, int outputs, int depth) {
    size_t width = (size_t)outputs * (size_t)depth;
    for (size_t i = 0; array && i < width; i++)
        array[row * width + i] = NAN;
}

void banp_prediction_blank(const banp_prediction *prediction, size_t row, const banp_schema *schema) {
    double *arrays[] = {prediction->mean,  prediction->std,         prediction->std_without_noise,
                        prediction->below, prediction->log_density, prediction->cdf,
                        prediction->crps,  prediction->surprise};
    for (size_t a = 0; a < BANP_COUNT(arrays); a++)
        blank(arrays[a], row, schema->output_count, 1);
    blank(prediction->quantiles, row, schema->output_count, prediction->level_count);
    blank(prediction->gradient, row, schema->output_count, schema->input_count);
    blank(prediction->std_gradient, row, schema->output_count, schema->input_count);
    if (prediction->far)
        prediction->far[row] = false;
}

banp_status banp_prediction_check(const banp_prediction *prediction, banp_error *error) {
    if (!prediction)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "a prediction needs somewhere for its answers to go");
    if (prediction->quantiles &&
        (prediction->level_count < 0 || (prediction->level_count && !prediction->levels)))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "quantiles need their levels");
    for (int l = 0; prediction->quantiles && l < prediction->level_count; l++)
        if (!(prediction->levels[l] > 0 && prediction->levels[l] < 1))
            return BANP_REFUSE(error, BANP_BAD_ARGUMENT,
                               "a quantile's level must lie strictly between 0 and 1");
    if (prediction->below && !prediction->limits)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the chance of being below a limit needs the limits");
    if (!prediction->y &&
        (prediction->log_density || prediction->cdf || prediction->crps || prediction->surprise))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT,
                           "a density, CDF, CRPS or surprise needs readings to score");
    return BANP_OK;
}

banp_status banp_posterior_predict(banp_posterior *posterior, const double *x, size_t rows,
                                   const banp_prediction *prediction, banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    banp_status status = banp_prediction_check(prediction, error);
    status = status ? status
                    : banp_model_check_points(posterior->model, x, banp_prediction_readings(prediction), rows,
                                              false, error);
    status = status ? status : banp_posterior_factorise(posterior, error);
    for (size_t first = 0; !status && first < rows; first += (size_t)posterior->batch)
        banp_posterior_answer(posterior, x + first * (size_t)schema->input_count,
                              (int)BANP_MIN(rows - first, (size_t)posterior->batch), first, NULL, prediction);
    return status;
}
