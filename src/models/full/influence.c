/* How much each row counts in a full-covariance belief that holds it. docs/full.md derives the formulas. */
#include "models/full/entries.h"

#include <string.h>

/* A row's readings that the belief follows, as cells first .. first + count − 1 of a pass. */
typedef struct held_row {
    int first, count;
    int readings; /* followed or not */
    bool plain;   /* the belief without the row has the same prior, and so a closed form */
} held_row;

typedef struct weighing {
    const banp_member *member;
    banp_full_shape shape;
    const double *state;
    const void *belief;
    banp_full_gate gate;
    banp_full_trace trace;
    banp_cells some;
    double *residuals; /* [capacity] */
    double *counts;    /* [bands, outputs] */
    /* [rows of a pass, banks]: each component's log weight without the row, up to a constant, and its
     * divergence. */
    banp_bank *log_weights, *divergences;
} weighing;

size_t banp_full_weigh_room(const banp_network *network, int rows) {
    banp_full_shape shape = banp_full_shape_of(network);
    int capacity = banp_cells_capacity(&shape, rows);
    return banp_full_add_room(network, rows) + banp_cells_room(&shape, capacity) +
           BANP_ROOM(double, capacity) + BANP_ROOM(double, BANP_BANDS *shape.outputs) +
           2 * BANP_ROOM(banp_bank, BANP_TILE * shape.banks) + BANP_ROOM(double, shape.banks) +
           banp_cells_spread_room(&shape);
}

static held_row take_row(weighing *work, const float *y, int row) {
    const banp_full_shape *shape = &work->shape;
    banp_full_sums at = banp_full_sums_of(shape);
    banp_cells *some = &work->some;
    int outputs = shape->outputs, bands = banp_full_bank_at(shape, work->belief, 0)->bands;
    for (int band = 0; band < BANP_BANDS; band++)
        memcpy(work->counts + band * outputs, work->state + band * at.size + at.counts,
               outputs * sizeof(double));
    held_row held = {.first = some->count};
    for (int j = 0; j < outputs; j++) {
        if (isnan(y[row * outputs + j]))
            continue;
        int i = some->count;
        banp_cells_append(shape, &work->trace, row * outputs + j, some);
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

/* For one bank, with the row's cells scaled by 1 / √(c v): tr W Wᵀ, |r|², and with G = I − W Wᵀ, rᵀ G⁻¹ r and
 * log det G. */
typedef struct row_fit {
    banp_bank leverage, square, distance, log_det;
} row_fit;

/* Only the first two, unless `whole`. A G that rounding has made singular leaves NaNs. */
static row_fit fit_row(const weighing *work, const banp_full_bank *bank, held_row held, bool whole,
                       banp_arena arena) {
    const banp_cells *some = &work->some;
    row_fit fit = {0};
    for (int i = held.first; i < held.first + held.count; i++) {
        for (int k = 0; k < BANP_BANK; k++) {
            double noise = bank->noise.lane[k] * some->readings[i].noise,
                   error = work->residuals[i] - some->dots[i].lane[k];
            fit.leverage.lane[k] += some->squares[i].lane[k] / noise;
            fit.square.lane[k] += error * error / noise;
            fit.log_det.lane[k] -= whole && held.count > 1 ? log(noise) : 0;
        }
    }
    banp_bank log_root;
    if (whole && held.count <= 1) {
        for (int k = 0; k < BANP_BANK; k++) {
            fit.distance.lane[k] = fit.square.lane[k] / (1 - fit.leverage.lane[k]);
            fit.log_det.lane[k] = log(1 - fit.leverage.lane[k]);
        }
    } else if (whole) {
        bool factored = banp_cells_spread(work->member, &work->shape, bank, some, work->residuals, -1,
                                          &fit.distance, &log_root, arena);
        for (int k = 0; k < BANP_BANK; k++)
            fit.log_det.lane[k] += factored ? 2 * log_root.lane[k] : NAN;
    }
    return fit;
}

static void leave_out(const weighing *work, const banp_full_bank *bank, held_row held, const row_fit *fit,
                      banp_bank *log_weight, banp_bank *divergence) {
    double others = banp_full_count(&work->shape, work->state) - held.count, order = work->shape.order;
    for (int k = 0; k < BANP_BANK; k++) {
        double distance = fit->distance.lane[k], log_det = fit->log_det.lane[k];
        double widening = banp_full_widening(bank->misfit.lane[k] - distance, others),
               ratio = bank->widening.lane[k] / widening;
        log_weight->lane[k] = (distance + held.count * log(bank->noise.lane[k]) - log_det) / 2;
        divergence->lane[k] = (ratio * (order - fit->leverage.lane[k]) - order * (1 + log(ratio)) +
                               (distance - fit->square.lane[k]) / widening - log_det) /
                              2;
    }
}

/* Over the component and z together: Σ w (divergence + log w − log w without the row). */
static double sum_information(const weighing *work, const banp_bank *log_weights,
                              const banp_bank *divergences, banp_arena arena) {
    double *totals = BANP_TAKE(&arena, double, work->shape.banks), sum = 0;
    for (int b = 0; b < work->shape.banks; b++) {
        const banp_full_bank *bank = banp_full_bank_at(&work->shape, work->belief, b);
        banp_bank without = bank->log_weight;
        for (int k = 0; k < BANP_BANK; k++) {
            without.lane[k] += log_weights[b].lane[k];
            sum += bank->weight.lane[k] * (divergences[b].lane[k] - log_weights[b].lane[k]);
        }
        totals[b] = banp_log_sum_exp(without.lane, BANP_BANK);
    }
    sum += banp_log_sum_exp(totals, work->shape.banks);
    return isfinite(sum) ? fmax(sum, 0) : NAN;
}

/* A reading's leverage, hᵀ Σ h / (c v), is its share in the fit at its own point. */
static void weigh_pass(const weighing *work, const held_row *held, int rows, double *weight,
                       double *information, banp_arena arena) {
    int banks = work->shape.banks;
    memset(weight, 0, (size_t)rows * sizeof *weight);
    for (int b = 0; b < banks; b++) {
        const banp_full_bank *bank = banp_full_bank_at(&work->shape, work->belief, b);
        banp_cells_project(work->member, &work->shape, bank, &work->some);
        for (int i = 0; i < rows; i++) {
            bool whole = information && held[i].plain;
            row_fit fit = fit_row(work, bank, held[i], whole, arena);
            for (int k = 0; k < BANP_BANK; k++)
                weight[i] += bank->weight.lane[k] * fit.leverage.lane[k] / BANP_MAX(held[i].readings, 1);
            if (whole)
                leave_out(work, bank, held[i], &fit, work->log_weights + i * banks + b,
                          work->divergences + i * banks + b);
        }
    }
    for (int i = 0; i < rows; i++) {
        weight[i] = BANP_MIN(weight[i], 1);
        if (information)
            information[i] = !held[i].plain       ? NAN
                             : held[i].count == 0 ? 0
                                                  : sum_information(work, work->log_weights + i * banks,
                                                                    work->divergences + i * banks, arena);
    }
}

void banp_full_weigh(const banp_member *member, const double *state, const void *belief, banp_points points,
                     double *weight, double *information, banp_arena arena) {
    weighing work = {
        .member = member, .shape = banp_full_shape_of(member->network), .state = state, .belief = belief};
    const banp_full_shape *shape = &work.shape;
    int capacity = banp_cells_capacity(shape, points.count), pass = shape->outputs > 1 ? 1 : capacity;
    work.gate = banp_full_gate_of(member, shape, &arena);
    work.trace = banp_full_forward(member, shape, points.x, points.count, &arena);
    work.some = banp_cells_take(shape, capacity, &arena);
    work.residuals = BANP_TAKE(&arena, double, capacity);
    work.counts = BANP_TAKE(&arena, double, BANP_BANDS * shape->outputs);
    work.log_weights = BANP_TAKE(&arena, banp_bank, BANP_TILE * shape->banks);
    work.divergences = BANP_TAKE(&arena, banp_bank, BANP_TILE * shape->banks);
    for (int first = 0; first < points.count; first += pass) {
        held_row held[BANP_TILE];
        int rows = BANP_MIN(pass, points.count - first);
        work.some.count = 0;
        for (int i = 0; i < rows; i++)
            held[i] = take_row(&work, points.y, first + i);
        weigh_pass(&work, held, rows, weight + first, information ? information + first : NULL, arena);
    }
}
