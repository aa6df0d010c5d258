/* Log-likelihoods of whole rows. An ensemble is an equal mixture of its members. */
#include "models/points.h"
#include "posterior/posterior.h"

#include <string.h>

typedef struct scoring {
    double *target_stats; /* [members, target_stats_size], or NULL without a joint score */
    double *marginals;    /* [members, batch] */
    double *terms;        /* [members] */
} scoring;

/* What takes a row's log-density from standardised units to the user's. */
static double row_log_jacobian(const banp_schema *schema, const double *y) {
    double sum = 0;
    for (int j = 0; j < schema->output_count; j++)
        if (!isnan(y[j]) && schema->outputs[j].likelihood == BANP_CONTINUOUS && !banp_censoring(y[j], NULL))
            sum += banp_column_log_jacobian(&schema->outputs[j], y[j]);
    return sum;
}

static double log_mean_exp(const double *terms, int count) {
    return count == 1 ? terms[0] : banp_log_sum_exp(terms, count) - log(count);
}

/* Returns the sum of the rows' log-Jacobians. */
static double score_batch(const banp_posterior *posterior, const scoring *work, const double *x,
                          const double *y, int rows, double *marginal, banp_arena arena) {
    const banp_model *model = posterior->model;
    int members = banp_member_count(model);
    banp_points points = banp_points_encode(model->schema, x, y, rows, &arena);
    for (int m = 0; m < members; m++) {
        banp_member member = banp_model_member(model, m);
        double *target_stats =
            work->target_stats ? work->target_stats + (size_t)m * model->network.target_stats_size : NULL;
        model->network.method->score(&member, banp_posterior_factored(posterior, m), points,
                                     work->marginals + (size_t)m * (size_t)rows, target_stats, arena);
    }
    double sum = 0;
    for (int i = 0; i < rows; i++, y += model->schema->output_count) {
        double jacobian = row_log_jacobian(model->schema, y);
        sum += jacobian;
        for (int m = 0; m < members; m++)
            work->terms[m] = work->marginals[m * rows + i];
        if (marginal)
            marginal[i] = log_mean_exp(work->terms, members) + jacobian;
    }
    return sum;
}

static double joint_of_targets(const banp_posterior *posterior, const scoring *work, banp_arena arena) {
    const banp_model *model = posterior->model;
    for (int m = 0; m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        work->terms[m] = model->network.method->joint(
            &member, banp_posterior_stats(posterior, m), banp_posterior_factored(posterior, m),
            work->target_stats + (size_t)m * model->network.target_stats_size, arena);
    }
    return log_mean_exp(work->terms, banp_member_count(model));
}

banp_status banp_posterior_score(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                                 double *marginal, double *joint, banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    if (joint && !posterior->model->network.method->joint)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "an export of this model has no joint score");
    banp_status status = banp_model_check_points(posterior->model, x, y, rows, true, error);
    status = status ? status : banp_posterior_factorise(posterior, error);
    if (status)
        return status;
    size_t members = (size_t)banp_member_count(posterior->model), batch = (size_t)posterior->batch;
    size_t tallied = members * posterior->model->network.target_stats_size;
    banp_arena arena = posterior->scratch;
    scoring work = {NULL, NULL, NULL};
    work.marginals = BANP_TAKE(&arena, double, members *batch);
    work.terms = BANP_TAKE(&arena, double, members);
    /* One row's joint density is its marginal one. */
    if (joint && rows == 1)
        marginal = marginal ? marginal : joint;
    else if (joint)
        work.target_stats = memset(BANP_TAKE(&arena, double, tallied), 0, tallied * sizeof(double));
    double jacobian = 0;
    for (size_t first = 0; first < rows; first += batch)
        jacobian += score_batch(posterior, &work, x + first * (size_t)schema->input_count,
                                y + first * (size_t)schema->output_count, (int)BANP_MIN(rows - first, batch),
                                marginal ? marginal + first : NULL, arena);
    if (joint)
        *joint = rows == 1 ? *marginal : joint_of_targets(posterior, &work, arena) + jacobian;
    return BANP_OK;
}
