/* How much each row counts in a full-covariance factored posterior that holds it. docs/model.md derives the
 * formulas. */
#include "models/full/entries.h"
#include "models/points.h"

#include <string.h>

/* A row's readings that the factored posterior follows, as entries first .. first + count − 1 of a pass. */
typedef struct held_row {
    int first, count;
    int readings; /* followed or not */
    int in_runs;  /* those that are the whole fit at their own points */
    bool plain;   /* the factored posterior without the row has the same prior, and so a closed form */
} held_row;

typedef struct influence_pass {
    const banp_member *member;
    banp_full_shape shape;
    banp_full_stats stats;
    const void *factored;
    banp_points points;
    banp_full_reading *reading; /* the one in hand */
    double *h;
    banp_full_trace trace;
    banp_entries some;
    double *residuals; /* [capacity] */
    /* [rows of a pass, vecs]: each component's log weight without the row, up to a constant, and its
     * divergence. */
    banp_vec *log_weights, *divergences;
} influence_pass;

/* Whether a reading of the context is left out. `glitches` are the buffered ones that count as that. */
static bool is_left_out(influence_pass *work, int entry, uint64_t glitches) {
    const banp_full_verdict *verdict = work->factored;
    banp_full_reading_at(work->member, &work->shape, &work->trace, work->points, entry, work->reading,
                         work->h);
    if (!(verdict->outliers > 0 || verdict->in_runs))
        return false;
    int index = banp_full_find(&work->stats, banp_full_key(work->member, work->points, entry));
    return index >= 0 ? glitches >> index & 1
                      : banp_full_was_dropped(work->member, &work->shape, &work->stats, work->reading);
}

/* A reading that is not plain has about the site that it would get as a new one. */
static double site_variance(influence_pass *work) {
    banp_entries one = work->some;
    one.h = work->h;
    one.count = 1;
    const banp_full_factor *factor = banp_full_factor_at(&work->shape, work->factored, 0);
    banp_entries_project(work->member, &work->shape, factor, &one);
    int best = 0;
    for (int k = 1; k < BANP_VEC; k++)
        best = factor->weight.lane[k] > factor->weight.lane[best] ? k : best;
    banp_observation seen = banp_full_observation(work->member, work->reading);
    banp_site site = banp_site_fit(&seen, work->reading->mean + one.dots->lane[best], one.squares->lane[best],
                                   work->reading->noise);
    return site.variance / banp_full_noise_scale(&work->shape, work->factored);
}

static held_row take_row(influence_pass *work, int row) {
    const banp_full_verdict *verdict = work->factored;
    banp_entries *some = &work->some;
    held_row held = {.first = some->count, .plain = verdict->simple && !verdict->in_runs};
    for (int entry = row * work->shape.outputs; entry < (row + 1) * work->shape.outputs; entry++) {
        if (isnan(work->points.y[entry]))
            continue;
        held.readings++;
        if (is_left_out(work, entry, verdict->glitches | verdict->in_runs)) {
            held.in_runs += !is_left_out(work, entry, verdict->glitches);
            continue;
        }
        double noise =
            banp_full_is_plain(work->member, work->reading) ? work->reading->noise : site_variance(work);
        work->residuals[some->count] = work->reading->y - work->reading->mean;
        banp_entries_append(&work->shape, &work->trace, entry, some)->noise = noise;
    }
    held.count = some->count - held.first;
    return held;
}

/* For one vec, with the row's entries scaled by 1 / √(c v): tr W Wᵀ, |r|², and with G = I − W Wᵀ, rᵀ G⁻¹ r
 * and log det G. */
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
    double order = work->shape.order;
    for (int k = 0; k < BANP_VEC; k++) {
        double distance = fit->distance.lane[k], log_det = fit->log_det.lane[k];
        double dof = vec->dof.lane[k], count = vec->count.lane[k], all = vec->mahalanobis.lane[k];
        double widening = banp_student_widening(dof, count - held.count, all - distance),
               ratio = vec->widening.lane[k] / widening;
        log_weight->lane[k] = banp_student_kernel(dof, count - held.count, all - distance) -
                              banp_student_kernel(dof, count, all) +
                              (held.count * log(vec->noise.lane[k]) - log_det) / 2;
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
        weight[i] = BANP_MIN(weight[i] + (double)held[i].in_runs / BANP_MAX(held[i].readings, 1), 1);
        if (information)
            information[i] = !held[i].plain       ? NAN
                             : held[i].count == 0 ? 0
                                                  : sum_information(work, work->log_weights + i * vecs,
                                                                    work->divergences + i * vecs, arena);
    }
}

static influence_pass start_pass(const banp_member *member, const double *stats, const void *factored,
                                 banp_points points, banp_arena *arena) {
    influence_pass work = {.member = member,
                           .shape = banp_full_shape_of(member->network),
                           .factored = factored,
                           .points = points};
    work.stats = banp_full_stats_of(&work.shape, stats);
    work.trace = banp_full_forward(member, &work.shape, points.x, points.count, arena);
    work.reading = (banp_full_reading *)BANP_TAKE(arena, double, work.stats.stride);
    work.h = BANP_TAKE(arena, double, work.shape.order);
    return work;
}

/* A dropped reading inside a run was only thinned out. */
void banp_full_mark_outliers(const banp_member *member, const double *stats, const void *factored,
                             banp_points points, int *votes, banp_arena arena) {
    influence_pass work = start_pass(member, stats, factored, points, &arena);
    for (int entry = 0; entry < points.count * work.shape.outputs; entry++) {
        if (isnan(points.y[entry]) ||
            !is_left_out(&work, entry, ((const banp_full_verdict *)factored)->glitches))
            continue;
        banp_moments run = banp_full_run_effect(factored, work.reading->output, work.reading->position);
        votes[entry] += !(fabs(run.mean) > run.std);
    }
}

void banp_full_influence(const banp_member *member, const double *stats, const void *factored,
                         banp_points points, double *weight, double *information, banp_arena arena) {
    influence_pass work = start_pass(member, stats, factored, points, &arena);
    const banp_full_shape *shape = &work.shape;
    int capacity = banp_entries_capacity(shape, points.count), pass = shape->outputs > 1 ? 1 : capacity;
    work.some = banp_entries_take(shape, capacity, &arena);
    work.residuals = BANP_TAKE(&arena, double, capacity);
    work.log_weights = BANP_TAKE(&arena, banp_vec, BANP_TILE * shape->vecs);
    work.divergences = BANP_TAKE(&arena, banp_vec, BANP_TILE * shape->vecs);
    for (int first = 0; first < points.count; first += pass) {
        held_row held[BANP_TILE];
        int rows = BANP_MIN(pass, points.count - first);
        work.some.count = 0;
        for (int i = 0; i < rows; i++)
            held[i] = take_row(&work, first + i);
        measure_pass(&work, held, rows, weight + first, information ? information + first : NULL, arena);
    }
}
