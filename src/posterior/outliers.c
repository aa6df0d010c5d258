/* Which readings a posterior sets aside. */
#include "models/points.h"
#include "posterior/posterior.h"

double banp_posterior_outlier_count(const banp_posterior *posterior) {
    const banp_method *method = posterior->model->network.method;
    double most = 0;
    for (int m = 0; method->outlier_count && m < banp_member_count(posterior->model); m++)
        most = fmax(most, method->outlier_count(banp_posterior_factored(posterior, m)));
    return most;
}

static void mark_batch(const banp_posterior *posterior, const double *x, const double *y, int rows,
                       bool *set_aside) {
    const banp_model *model = posterior->model;
    banp_arena arena = posterior->scratch;
    int entries = rows * model->schema->output_count, *votes = BANP_TAKE_ZEROED(&arena, int, entries);
    banp_points points = banp_points_encode(model->schema, x, y, rows, &arena);
    for (int m = 0; model->network.method->mark_outliers && m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        model->network.method->mark_outliers(&member, banp_posterior_stats(posterior, m),
                                             banp_posterior_factored(posterior, m), points, votes, arena);
    }
    for (int entry = 0; entry < entries; entry++)
        set_aside[entry] = 2 * votes[entry] >= banp_member_count(model);
}

banp_status banp_posterior_outliers(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                                    bool *set_aside, banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count;
    if (rows > 0 && !set_aside)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "marking outliers needs room for the marks");
    banp_status status = banp_model_check_points(posterior->model, x, y, rows, true, error);
    status = status ? status : banp_posterior_factorise(posterior, error);
    for (size_t first = 0; !status && first < rows; first += (size_t)posterior->batch)
        mark_batch(posterior, x + first * inputs, y + first * outputs,
                   (int)BANP_MIN(rows - first, (size_t)posterior->batch), set_aside + first * outputs);
    return status;
}
