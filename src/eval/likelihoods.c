#include "eval/likelihoods.h"

#include "base/error.h"

#include <string.h>

banp_status banp_score_rows(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                            double *terms, banp_likelihoods *sums, banp_error *error) {
    BANP_TRY(banp_posterior_score(posterior, x, y, rows, terms, &sums->joint, error));
    sums->marginal = 0;
    for (size_t i = 0; i < rows; i++)
        sums->marginal += terms[i];
    return BANP_OK;
}

/* densities[k] = log p(y | component k), in the user's units, for row `row` of a batch. */
static void score_components(const banp_schema *schema, const banp_components *components, size_t row,
                             const double *y, double *densities) {
    memset(densities, 0, components->stride * sizeof *densities);
    for (int j = 0; j < schema->output_count; j++) {
        if (isnan(y[j]))
            continue;
        double z = banp_column_standardise(&schema->outputs[j], y[j]);
        double constant = banp_column_log_jacobian(&schema->outputs[j], y[j]) - BANP_HALF_LOG_2PI;
        size_t at = (row * (size_t)schema->output_count + (size_t)j) * components->stride;
        for (size_t k = 0; k < components->stride; k++) {
            double gap = z - components->mean[at + k], variance = components->variance[at + k];
            densities[k] += constant - (log(variance) + gap * gap / variance) / 2;
        }
    }
}

/* For a method whose readings are independent given a component, one pass serves for both. */
static void predict_and_sum(const banp_posterior *posterior, const double *x, size_t rows,
                            const banp_prediction *prediction, double *terms, banp_likelihoods *sums) {
    const banp_schema *schema = posterior->model->schema;
    int count = banp_component_count(posterior->model);
    double *tallies = memset(terms + count, 0, (size_t)count * sizeof *terms), log_count = log(count);
    sums->marginal = 0;
    for (size_t first = 0; first < rows; first += (size_t)posterior->batch) {
        size_t batch = BANP_MIN(rows - first, (size_t)posterior->batch);
        banp_components components = banp_posterior_answer(posterior, x + first * (size_t)schema->input_count,
                                                           (int)batch, first, NULL, prediction);
        for (size_t i = 0; i < batch; i++) {
            score_components(schema, &components, i,
                             prediction->y + (first + i) * (size_t)schema->output_count, terms);
            sums->marginal += count == 1 ? terms[0] : banp_log_sum_exp(terms, count) - log_count;
            for (int k = 0; k < count; k++)
                tallies[k] += terms[k];
        }
    }
    sums->joint = banp_log_sum_exp(tallies, count) - log_count;
}

banp_status banp_predict_and_score(banp_posterior *posterior, const double *x, size_t rows,
                                   const banp_prediction *prediction, double *terms, banp_likelihoods *sums,
                                   banp_error *error) {
    if (!posterior->model->network.method->independent) {
        BANP_TRY(banp_posterior_predict(posterior, x, rows, prediction, error));
        return banp_score_rows(posterior, x, prediction->y, rows, terms, sums, error);
    }
    BANP_TRY(banp_model_check_points(posterior->model, x, prediction->y, rows, true, error));
    BANP_TRY(banp_posterior_factorise(posterior, error));
    predict_and_sum(posterior, x, rows, prediction, terms, sums);
    return BANP_OK;
}
