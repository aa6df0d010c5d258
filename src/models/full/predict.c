/* Predictions and scores from a full-covariance belief. */
#include "models/full/entries.h"

size_t banp_full_predict_room(const banp_network *network, int rows) {
    banp_full_shape shape = banp_full_shape_of(network);
    int capacity = banp_cells_capacity(&shape, rows);
    size_t scoring = BANP_ROOM(double, capacity) + BANP_ROOM(double, capacity *shape.banks) +
                     banp_cells_spread_room(&shape);
    return banp_full_add_room(network, rows) + banp_cells_room(&shape, capacity) + scoring;
}

static void write_components(const banp_full_bank *bank, const banp_cells *some, int lanes, size_t at,
                             const banp_components *out) {
    for (int i = 0; i < some->count; i++, at += out->stride) {
        for (int k = 0; k < lanes; k++) {
            double noise = bank->noise.lane[k] * some->readings[i].noise, widening = bank->widening.lane[k];
            out->mean[at + k] = (float)(some->readings[i].mean + some->dots[i].lane[k]);
            out->variance[at + k] = (float)(widening * (noise + some->squares[i].lane[k]));
            if (out->noise)
                out->noise[at + k] = (float)(widening * noise);
        }
    }
}

void banp_full_predict(const banp_member *member, const void *belief, const float *x, int rows,
                       const banp_components *out, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, rows, &arena);
    int capacity = banp_cells_capacity(&shape, rows), total = rows * shape.outputs;
    banp_cells some = banp_cells_take(&shape, capacity, &arena);
    for (int k = 0; k < shape.components; k++)
        out->weight[k] = (float)banp_full_bank_at(&shape, belief, k / BANP_BANK)->weight.lane[k % BANP_BANK];
    for (int first = 0; first < total; first += capacity) {
        for (some.count = 0; some.count < BANP_MIN(capacity, total - first);)
            banp_cells_append(&shape, &trace, first + some.count, &some);
        for (int k = 0; k < shape.components; k += BANP_BANK) {
            const banp_full_bank *bank = banp_full_bank_at(&shape, belief, k / BANP_BANK);
            banp_cells_project(member, &shape, bank, &some);
            write_components(bank, &some, BANP_MIN(BANP_BANK, shape.components - k),
                             (size_t)first * out->stride + k, out);
        }
    }
}

/* log Σ_k w_k p_k(residual of cell i), over one bank */
static double score_cell(const banp_full_bank *bank, const banp_cells *some, int i, double residual) {
    banp_bank terms = bank->log_weight;
    for (int k = 0; k < BANP_BANK; k++) {
        double error = residual - some->dots[i].lane[k];
        double variance = bank->widening.lane[k] *
                          (bank->noise.lane[k] * some->readings[i].noise + some->squares[i].lane[k]);
        terms.lane[k] -= (error * error / variance + log(variance)) / 2 + BANP_HALF_LOG_2PI;
    }
    return banp_log_sum_exp(terms.lane, BANP_BANK);
}

/* The same for all the cells together. */
static double score_together(const banp_member *member, const banp_full_shape *shape,
                             const banp_full_bank *bank, const banp_cells *some, const double *residuals,
                             banp_arena arena) {
    banp_bank terms = bank->log_weight, distance, log_root;
    if (!banp_cells_spread(member, shape, bank, some, residuals, 1, &distance, &log_root, arena))
        return -INFINITY;
    for (int k = 0; k < BANP_BANK; k++) {
        double widening = bank->widening.lane[k];
        terms.lane[k] -= log_root.lane[k] + some->count * (log(widening) / 2 + BANP_HALF_LOG_2PI) +
                         distance.lane[k] / (2 * widening);
    }
    return banp_log_sum_exp(terms.lane, BANP_BANK);
}

/* Takes the cells of first .. end − 1 that are not blank, with their residuals, and sums them into the tally.
 */
static void take_readings(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_trace *trace, const float *y, int first, int end, banp_cells *some,
                          double *residuals, double *tally) {
    some->count = 0;
    for (int cell = first; cell < end; cell++) {
        if (isnan(y[cell]))
            continue;
        int i = some->count;
        banp_cells_append(shape, trace, cell, some);
        residuals[i] = y[cell] - some->readings[i].mean;
        if (!tally)
            continue;
        banp_full_sum_reading(member, shape, some->h + i * shape->order, cell % shape->outputs, residuals[i],
                              some->readings[i].noise, 1, tally);
        tally[banp_full_sums_of(shape).size] += log(some->readings[i].noise);
    }
}

/* A pass takes several rows of one output, or one row of several. */
void banp_full_score(const banp_member *member, const void *belief, banp_points points, double *marginal,
                     double *tally, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, points.x, points.count, &arena);
    int capacity = banp_cells_capacity(&shape, points.count), outputs = shape.outputs,
        pass = outputs > 1 ? 1 : capacity;
    banp_cells some = banp_cells_take(&shape, capacity, &arena);
    double *residuals = BANP_TAKE(&arena, double, capacity),
           *totals = BANP_TAKE(&arena, double, capacity *shape.banks);
    for (int first = 0; first < points.count; first += pass) {
        int end = BANP_MIN(points.count, first + pass);
        take_readings(member, &shape, &trace, points.y, first * outputs, end * outputs, &some, residuals,
                      tally);
        for (int b = 0; b < shape.banks; b++) {
            const banp_full_bank *bank = banp_full_bank_at(&shape, belief, b);
            banp_cells_project(member, &shape, bank, &some);
            if (outputs > 1)
                totals[b] = some.count ? score_together(member, &shape, bank, &some, residuals, arena) : 0;
            for (int i = 0; outputs == 1 && i < some.count; i++)
                totals[i * shape.banks + b] = score_cell(bank, &some, i, residuals[i]);
        }
        for (int row = first, i = 0; row < end; row++) {
            bool blank = outputs > 1 ? some.count == 0 : isnan(points.y[row]);
            marginal[row] = blank ? 0 : banp_log_sum_exp(totals + i++ * shape.banks, shape.banks);
        }
    }
}
