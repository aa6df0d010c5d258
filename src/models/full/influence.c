/* How much each row counts in a full-covariance factored posterior that holds it. docs/full.md derives the
 * formulas. */
#include "models/full/entries.h"

#include <string.h>

/* A row's readings that the factored posterior follows, as cells first .. first + count − 1 of a pass. */
typedef struct held_row {
    int first, count;
    int readings; /* followed or not */
    bool plain;   /* the factored posterior without the row has the same prior, and so a closed form */
} held_row;

typedef struct influence_pass {
    const banp_member *member;
    banp_full_shape shape;
    const double *stats;
    const void *factored;
    banp_full_gate gate;
    banp_full_trace trace;
    banp_entries some;
    double *residuals; /* [capacity] */
    double *counts;    /* [bands, outputs] */
    /* [rows of a pass, vecs]: each component's log weight without the row, up to a constant, and its
     * divergence. */
    banp_vec *log_weights, *divergences;
} influence_pass;

static held_row take_row(influence_pass *work, const float *y, int row) {
    const banp_full_shape *shape = &work->shape;
    banp_full_sums at = banp_full_sums_of(shape);
    banp_entries *some = &work->some;
    int outputs = shape->outputs, bands = banp_full_factor_at(shape, work->factored, 0)->bands;
    for (int band = 0; band < BANP_BANDS; band++)
        memcpy(work->counts + band * outputs, work->stats + band * at.size + at.counts,
               outputs * sizeof(double));
    held_row held = {.first = some->count};
    for (int j = 0; j < outputs; j++) {
        if (isnan(y[row * outputs + j]))
            continue;
        int i = some->count;
        banp_entries_append(shape, &work->trace, row * outputs + j, some);
        work->residuals[i] = y[row * outputs + j] - some->readings[i].mean;
        int band = banp_full_band(shape, &work->gate, some->h + i * shape->order, work->residuals[i],
                                  some->readings[i].noise);
        work->counts[band * outputs + j]--;
        some->count -= band >= bands;
        held.readings++;
    }
    held.count = some->count - held.first;
    held.plain = bands == 1 && banp_full_bands_followed(work->counts, (size_t)outputs, outputs) == 1;
    return held;
}

/* For one vec, with the row's cells scaled by 1 / √(c v): tr W Wᵀ, |r|², and with G = I − W Wᵀ, rᵀ G⁻¹ r and
 * log det G. */
typedef struct row_fit {
    banp_vec leverage, square, distance, log_det;
} row_fit;

/* Only the first two, unless `whole`. A G that rounding has made singular leaves NaNs. */
static row_fit fit_row(const influence_pass *work, const banp_full_factor *vec, held_row held, bool whole,
                       banp_arena arena) {
    const banp_entries *some = &work->some;
    row_fit fit = {0};
    for (int i = held.first; i < held.first + held.count; i++) {
        for (int k = 0; k < BANP_VEC; k++) {
            double noise = vec->noise.lane[k] * some->readings[i].noise,
                   error = work->residuals[i] - some->dots[i].lane[k];
            fit.leverage.lane[k] += some->squares[i].lane[k] / noise;
            fit.square.lane[k] += error * error / noise;
            fit.log_det.lane[k] -= whole && held.count > 1 ? log(noise) : 0;
        }
    }
    banp_vec log_root;
    if (whole && held.count <= 1) {
        for (int k = 0; k < BANP_VEC; k++) {
            fit.distance.lane[k] = fit.square.lane[k] / (1 - fit.leverage.lane[k]);
            fit.log_det.lane[k] = log(1 - fit.leverage.lane[k]);
        }
    } else if (whole) {
        bool factored = banp_entries_spread(work->member, &work->shape, vec, some, work->residuals, -1,
                                            &fit.distance, &log_root, arena);
        for (int k = 0; k < BANP_VEC; k++)
            fit.log_det.lane[k] += factored ? 2 * log_root.lane[k] : NAN;
    }
    return fit;
}

static void leave_out(const influence_pass *work, const banp_full_factor *vec, held_row held,
                      const row_fit *fit, banp_vec *log_weight, banp_vec *divergence) {
    double others = banp_full_count(&work->shape, work->stats) - held.count, order = work->shape.order;
    for (int k = 0; k < BANP_VEC; k++) {
        double distance = fit->distance.lane[k], log_det = fit->log_det.lane[k];
        double widening = banp_full_widening(vec->mahalanobis.lane[k] - distance, others),
               ratio = vec->widening.lane[k] / widening;
        log_weight->lane[k] = (distance + held.count * log(vec->noise.lane[k]) - log_det) / 2;
        divergence->lane[k] = (ratio * (order - fit->leverage.lane[k]) - order * (1 + log(ratio)) +
                               (distance - fit->square.lane[k]) / widening - log_det) /
                              2;
    }
}

/* Over the component and z together: Σ w (divergence + log w − log w without the row). */
static double sum_information(const influence_pass *work, const banp_vec *log_weights,
                              const banp_vec *divergences, banp_arena arena) {
    double *totals = BANP_TAKE(&arena, double, work->shape.vecs), sum = 0;
    for (int b = 0; b < work->shape.vecs; b++) {
        const banp_full_factor *vec = banp_full_factor_at(&work->shape, work->factored, b);
        banp_vec without = vec->log_weight;
        for (int k = 0; k < BANP_VEC; k++) {
            without.lane[k] += log_weights[b].lane[k];
            sum += vec->weight.lane[k] * (divergences[b].lane[k] - log_weights[b].lane[k]);
        }
        totals[b] = banp_log_sum_exp(without.lane, BANP_VEC);
    }
    sum += banp_log_sum_exp(totals, work->shape.vecs);
    return isfinite(sum) ? fmax(sum, 0) : NAN;
}

/* A reading's leverage, hᵀ Σ h / (c v), is its share in the fit at its own point. */
static void measure_pass(const influence_pass *work, const held_row *held, int rows, double *weight,
                         double *information, banp_arena arena) {
    int vecs = work->shape.vecs;
    memset(weight, 0, (size_t)rows * sizeof *weight);
    for (int b = 0; b < vecs; b++) {
        const banp_full_factor *vec = banp_full_factor_at(&work->shape, work->factored, b);
        banp_entries_project(work->member, &work->shape, vec, &work->some);
        for (int i = 0; i < rows; i++) {
            bool whole = information && held[i].plain;
            row_fit fit = fit_row(work, vec, held[i], whole, arena);
            for (int k = 0; k < BANP_VEC; k++)
                weight[i] += vec->weight.lane[k] * fit.leverage.lane[k] / BANP_MAX(held[i].readings, 1);
            if (whole)
                leave_out(work, vec, held[i], &fit, work->log_weights + i * vecs + b,
                          work->divergences + i * vecs + b);
        }
    }
    for (int i = 0; i < rows; i++) {
        weight[i] = BANP_MIN(weight[i], 1);
        if (information)
            information[i] = !held[i].plain       ? NAN
                             : held[i].count == 0 ? 0
                                                  : sum_information(work, work->log_weights + i * vecs,
                                                                    work->divergences + i * vecs, arena);
    }
}

void banp_full_influence(const banp_member *member, const double *stats, const void *factored,
                         banp_points points, double *weight, double *information, banp_arena arena) {
    influence_pass work = {
        .member = member, .shape = banp_full_shape_of(member->network), .stats = stats, .factored = factored};
    const banp_full_shape *shape = &work.shape;
    int capacity = banp_entries_capacity(shape, points.count), pass = shape->outputs > 1 ? 1 : capacity;
    work.gate = banp_full_gate_of(member, shape, &arena);
    work.trace = banp_full_forward(member, shape, points.x, points.count, &arena);
    work.some = banp_entries_take(shape, capacity, &arena);
    work.residuals = BANP_TAKE(&arena, double, capacity);
    work.counts = BANP_TAKE(&arena, double, BANP_BANDS * shape->outputs);
    work.log_weights = BANP_TAKE(&arena, banp_vec, BANP_TILE * shape->vecs);
    work.divergences = BANP_TAKE(&arena, banp_vec, BANP_TILE * shape->vecs);
    for (int first = 0; first < points.count; first += pass) {
        held_row held[BANP_TILE];
        int rows = BANP_MIN(pass, points.count - first);
        work.some.count = 0;
        for (int i = 0; i < rows; i++)
            held[i] = take_row(&work, points.y, first + i);
        measure_pass(&work, held, rows, weight + first, information ? information + first : NULL, arena);
    }
}
