/* Predictions and scores from a full-covariance belief. */
#include "model/full_belief.h"

#include <string.h>

/* A few cells (an output at a point) that one pass over a factor serves. */
typedef struct cells {
    int count;
    double *h;              /* [count, order] */
    banp_reading *readings; /* [count] */
    /* For one bank: L⁻¹ h, and the mean and the variance of hᵀ z before any widening. */
    banp_bank *rows, *dots, *squares;
} cells;

static int cell_capacity(const banp_full_shape *shape, int rows) {
    return shape->outputs > 1 ? banp_tiled(shape->outputs) : BANP_MIN(rows, BANP_TILE);
}

static size_t cells_room(const banp_full_shape *shape, int capacity) {
    return BANP_ROOM(double, capacity * shape->order) + BANP_ROOM(banp_reading, capacity) +
           BANP_ROOM(banp_bank, capacity * (shape->order + 2));
}

static cells take_cells(const banp_full_shape *shape, int capacity, banp_arena *arena) {
    cells made = {0};
    made.h = BANP_TAKE(arena, double, capacity * shape->order);
    made.readings = BANP_TAKE(arena, banp_reading, capacity);
    made.dots = BANP_TAKE(arena, banp_bank, capacity * (shape->order + 2));
    made.squares = made.dots + capacity;
    made.rows = made.squares + capacity;
    return made;
}

static void append_cell(const banp_full_shape *shape, const banp_full_trace *trace, int cell, cells *some) {
    double *h = some->h + some->count * shape->order;
    some->readings[some->count++] =
        banp_full_read(shape, trace, cell / shape->outputs, cell % shape->outputs, h);
}

static void project(const banp_member *member, const banp_full_shape *shape, const banp_full_bank *bank,
                    const cells *some) {
    member->kernels->linalg->project(bank->numbers + shape->order, bank->numbers, shape->order, some->h,
                                     some->count, some->rows, some->dots, some->squares);
}

size_t banp_full_predict_room(const banp_network *network, int rows) {
    banp_full_shape shape = banp_full_shape_of(network);
    int capacity = cell_capacity(&shape, rows), order = banp_tiled(shape.outputs);
    size_t scoring = BANP_ROOM(double, capacity) + BANP_ROOM(double, capacity *shape.banks) +
                     BANP_ROOM(banp_bank, banp_packed_row(order) + 2 * (size_t)order);
    return banp_full_add_room(network, rows) + cells_room(&shape, capacity) + scoring;
}

static void write_components(const banp_full_bank *bank, const cells *some, int lanes, size_t at,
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
    int capacity = cell_capacity(&shape, rows), total = rows * shape.outputs;
    cells some = take_cells(&shape, capacity, &arena);
    for (int k = 0; k < shape.components; k++)
        out->weight[k] = (float)banp_full_bank_at(&shape, belief, k / BANP_BANK)->weight.lane[k % BANP_BANK];
    for (int first = 0; first < total; first += capacity) {
        for (some.count = 0; some.count < BANP_MIN(capacity, total - first);)
            append_cell(&shape, &trace, first + some.count, &some);
        for (int k = 0; k < shape.components; k += BANP_BANK) {
            const banp_full_bank *bank = banp_full_bank_at(&shape, belief, k / BANP_BANK);
            project(member, &shape, bank, &some);
            write_components(bank, &some, BANP_MIN(BANP_BANK, shape.components - k),
                             (size_t)first * out->stride + k, out);
        }
    }
}

/* log Σ_k w_k p_k(residual of cell i), over one bank */
static double score_cell(const banp_full_bank *bank, const cells *some, int i, double residual) {
    banp_bank terms = bank->log_weight;
    for (int k = 0; k < BANP_BANK; k++) {
        double error = residual - some->dots[i].lane[k];
        double variance = bank->widening.lane[k] *
                          (bank->noise.lane[k] * some->readings[i].noise + some->squares[i].lane[k]);
        terms.lane[k] -= (error * error / variance + log(variance)) / 2 + BANP_HALF_LOG_2PI;
    }
    return banp_log_sum_exp(terms.lane, BANP_BANK);
}

/* The same for all the cells together, whose covariance is W Wᵀ + c V with the rows W = L⁻¹ h. */
static double score_together(const banp_member *member, const banp_full_shape *shape,
                             const banp_full_bank *bank, const cells *some, const double *residuals,
                             banp_arena arena) {
    const banp_linalg *linalg = member->kernels->linalg;
    int count = some->count, order = banp_tiled(count);
    banp_bank *errors = BANP_TAKE(&arena, banp_bank, banp_packed_row(order) + 2 * (size_t)order);
    banp_bank *noises = errors + order, *factor = noises + order, terms = bank->log_weight, log_root;
    memset(some->rows + count * shape->order, 0, (size_t)(order - count) * shape->order * sizeof(banp_bank));
    for (int i = 0; i < order; i++) {
        for (int k = 0; k < BANP_BANK; k++) {
            errors[i].lane[k] = i < count ? residuals[i] - some->dots[i].lane[k] : 0;
            noises[i].lane[k] = i < count ? bank->noise.lane[k] * some->readings[i].noise : 1;
        }
    }
    if (!linalg->factor_gram(some->rows, shape->order, noises, order, factor, &log_root))
        return -INFINITY;
    linalg->solve(factor, order, errors, 1, 0);
    for (int k = 0; k < BANP_BANK; k++) {
        double widening = bank->widening.lane[k];
        terms.lane[k] -= log_root.lane[k] + count * (log(widening) / 2 + BANP_HALF_LOG_2PI);
        for (int i = 0; i < count; i++)
            terms.lane[k] -= errors[i].lane[k] * errors[i].lane[k] / (2 * widening);
    }
    return banp_log_sum_exp(terms.lane, BANP_BANK);
}

/* Takes the cells of first .. end − 1 that are not blank, with their residuals, and sums them into the tally.
 */
static void take_readings(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_trace *trace, const float *y, int first, int end, cells *some,
                          double *residuals, double *tally) {
    some->count = 0;
    for (int cell = first; cell < end; cell++) {
        if (isnan(y[cell]))
            continue;
        int i = some->count;
        append_cell(shape, trace, cell, some);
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
    int capacity = cell_capacity(&shape, points.count), outputs = shape.outputs,
        pass = outputs > 1 ? 1 : capacity;
    cells some = take_cells(&shape, capacity, &arena);
    double *residuals = BANP_TAKE(&arena, double, capacity),
           *totals = BANP_TAKE(&arena, double, capacity *shape.banks);
    for (int first = 0; first < points.count; first += pass) {
        int end = BANP_MIN(points.count, first + pass);
        take_readings(member, &shape, &trace, points.y, first * outputs, end * outputs, &some, residuals,
                      tally);
        for (int b = 0; b < shape.banks; b++) {
            const banp_full_bank *bank = banp_full_bank_at(&shape, belief, b);
            project(member, &shape, bank, &some);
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

/* A reading's leverage, hᵀ Σ h / (c v), is its share in the fit at its own point. */
static double leverage(const banp_member *member, const banp_full_shape *shape, const void *belief,
                       const cells *one) {
    double sum = 0;
    for (int b = 0; b < shape->banks; b++) {
        const banp_full_bank *bank = banp_full_bank_at(shape, belief, b);
        project(member, shape, bank, one);
        for (int k = 0; k < BANP_BANK; k++)
            sum +=
                bank->weight.lane[k] * one->squares->lane[k] / (bank->noise.lane[k] * one->readings->noise);
    }
    return BANP_MIN(sum, 1);
}

void banp_full_weigh(const banp_member *member, const void *belief, banp_points points, double *weight,
                     banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_gate gate = banp_full_gate_of(member, &shape, &arena);
    banp_full_trace trace = banp_full_forward(member, &shape, points.x, points.count, &arena);
    cells one = take_cells(&shape, 1, &arena);
    int bands = banp_full_bank_at(&shape, belief, 0)->bands;
    for (int row = 0; row < points.count; row++) {
        double sum = 0, readings = 0;
        for (int cell = row * shape.outputs; cell < (row + 1) * shape.outputs; cell++) {
            if (isnan(points.y[cell]))
                continue;
            one.count = 0;
            append_cell(&shape, &trace, cell, &one);
            readings++;
            if (banp_full_band(&shape, &gate, one.h, points.y[cell] - one.readings->mean,
                               one.readings->noise) < bands)
                sum += leverage(member, &shape, belief, &one);
        }
        weight[row] = sum / BANP_MAX(readings, 1);
    }
}
