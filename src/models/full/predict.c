/* Predictions and scores from a full-covariance factored posterior. */
#include "models/full/entries.h"

static void write_components(const banp_full_factor *vec, const banp_entries *some, int lanes, size_t at,
                             const banp_components *out) {
    for (int i = 0; i < some->count; i++, at += out->stride) {
        for (int k = 0; k < lanes; k++) {
            double noise = vec->noise.lane[k] * some->readings[i].noise, widening = vec->widening.lane[k];
            out->mean[at + k] = (float)(some->readings[i].mean + some->dots[i].lane[k]);
            out->variance[at + k] = (float)(widening * (noise + some->squares[i].lane[k]));
            if (out->noise)
                out->noise[at + k] = (float)(widening * noise);
        }
    }
}

void banp_full_predict(const banp_member *member, const void *factored, const float *x, int rows,
                       const banp_components *out, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, rows, &arena);
    int capacity = banp_entries_capacity(&shape, rows), total = rows * shape.outputs;
    banp_entries some = banp_entries_take(&shape, capacity, &arena);
    for (int k = 0; k < shape.components; k++)
        out->weight[k] =
            (float)banp_full_factor_at(&shape, factored, k / BANP_VEC)->weight.lane[k % BANP_VEC];
    for (int first = 0; first < total; first += capacity) {
        for (some.count = 0; some.count < BANP_MIN(capacity, total - first);)
            banp_entries_append(&shape, &trace, first + some.count, &some);
        for (int k = 0; k < shape.components; k += BANP_VEC) {
            const banp_full_factor *vec = banp_full_factor_at(&shape, factored, k / BANP_VEC);
            banp_entries_project(member, &shape, vec, &some);
            write_components(vec, &some, BANP_MIN(BANP_VEC, shape.components - k),
                             (size_t)first * out->stride + k, out);
        }
    }
}

/* log Σ_k w_k p_k(residual of cell i), over one vec */
static double score_cell(const banp_full_factor *vec, const banp_entries *some, int i, double residual) {
    banp_vec terms = vec->log_weight;
    for (int k = 0; k < BANP_VEC; k++) {
        double error = residual - some->dots[i].lane[k];
        double variance =
            vec->widening.lane[k] * (vec->noise.lane[k] * some->readings[i].noise + some->squares[i].lane[k]);
        terms.lane[k] -= (error * error / variance + log(variance)) / 2 + BANP_HALF_LOG_2PI;
    }
    return banp_log_sum_exp(terms.lane, BANP_VEC);
}

/* The same for all the cells together. */
static double score_together(const banp_member *member, const banp_full_shape *shape,
                             const banp_full_factor *vec, const banp_entries *some, const double *residuals,
                             banp_arena arena) {
    banp_vec terms = vec->log_weight, distance, log_root;
    if (!banp_entries_spread(member, shape, vec, some, residuals, 1, &distance, &log_root, arena))
        return -INFINITY;
    for (int k = 0; k < BANP_VEC; k++) {
        double widening = vec->widening.lane[k];
        terms.lane[k] -= log_root.lane[k] + some->count * (log(widening) / 2 + BANP_HALF_LOG_2PI) +
                         distance.lane[k] / (2 * widening);
    }
    return banp_log_sum_exp(terms.lane, BANP_VEC);
}

/* Takes the cells of first .. end − 1 that are not blank, with their residuals, and sums them into the
 * targets' statistics.
 */
static void take_readings(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_trace *trace, const float *y, int first, int end,
                          banp_entries *some, double *residuals, double *target_stats) {
    some->count = 0;
    for (int cell = first; cell < end; cell++) {
        if (isnan(y[cell]))
            continue;
        int i = some->count;
        banp_entries_append(shape, trace, cell, some);
        residuals[i] = y[cell] - some->readings[i].mean;
        if (!target_stats)
            continue;
        banp_full_sum_reading(member, shape, some->h + i * shape->order, cell % shape->outputs, residuals[i],
                              some->readings[i].noise, 1, target_stats);
        target_stats[banp_full_sums_of(shape).size] += log(some->readings[i].noise);
    }
}

/* A pass takes several rows of one output, or one row of several. */
void banp_full_score(const banp_member *member, const void *factored, banp_points points, double *marginal,
                     double *target_stats, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, points.x, points.count, &arena);
    int capacity = banp_entries_capacity(&shape, points.count), outputs = shape.outputs,
        pass = outputs > 1 ? 1 : capacity;
    banp_entries some = banp_entries_take(&shape, capacity, &arena);
    double *residuals = BANP_TAKE(&arena, double, capacity),
           *totals = BANP_TAKE(&arena, double, capacity *shape.vecs);
    for (int first = 0; first < points.count; first += pass) {
        int end = BANP_MIN(points.count, first + pass);
        take_readings(member, &shape, &trace, points.y, first * outputs, end * outputs, &some, residuals,
                      target_stats);
        for (int b = 0; b < shape.vecs; b++) {
            const banp_full_factor *vec = banp_full_factor_at(&shape, factored, b);
            banp_entries_project(member, &shape, vec, &some);
            if (outputs > 1)
                totals[b] = some.count ? score_together(member, &shape, vec, &some, residuals, arena) : 0;
            for (int i = 0; outputs == 1 && i < some.count; i++)
                totals[i * shape.vecs + b] = score_cell(vec, &some, i, residuals[i]);
        }
        for (int row = first, i = 0; row < end; row++) {
            bool blank = outputs > 1 ? some.count == 0 : isnan(points.y[row]);
            marginal[row] = blank ? 0 : banp_log_sum_exp(totals + i++ * shape.vecs, shape.vecs);
        }
    }
}
