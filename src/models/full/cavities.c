/* Judging each buffered reading against the others.
 *
 * Where the posterior of f at a reading has the variance s, and the reading the variance V, its leverage is
 * l = s / V. Without it, f has the variance s / (1 − l), and its error is larger by the same factor. */
#include "models/full/inference.h"

/* Sweeps of expectation propagation end when no mean would move by this many of its stds. */
#define CONVERGED 0.003
enum { MOST_SWEEPS = 40, UNDAMPED_SWEEPS = 3 };
/* Log odds that count as none. */
#define RULED_OUT (-9.0)

void banp_full_project(banp_full_inference *work, int first, int count) {
    const banp_full_shape *shape = &work->shape;
    for (int i = 0; i < count; i++)
        banp_full_widen_h(shape, banp_full_buffered(&work->stats, first + i), work->h + i * shape->order);
    for (int b = 0; b < shape->vecs; b++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, work->factored, b);
        work->member->kernels->linalg->project(factor->numbers + shape->order, factor->numbers, shape->order,
                                               work->h, count, work->shared, work->dots + b * BANP_TILE,
                                               work->squares + b * BANP_TILE);
    }
}

/* One component's view of the reading in place `slot` of the last projection. */
typedef struct view {
    const banp_full_factor *factor;
    int lane;
    double error, square; /* of the reading's site from the fit, and the variance of the fit */
} view;

static view view_of(const banp_full_inference *work, int index, int slot, int component) {
    int b = component / BANP_VEC, k = component % BANP_VEC;
    double residual = work->findings[index].site.mean - banp_full_buffered(&work->stats, index)->mean;
    view seen = {banp_full_factor_at(&work->shape, work->factored, b), k,
                 residual - work->dots[b * BANP_TILE + slot].lane[k],
                 work->squares[b * BANP_TILE + slot].lane[k]};
    return seen;
}

/* Fits a site to its cavity, with the components taken as one Gaussian. Returns the log density that the
 * cavity gives the reading, and raises *movement to the stds by which the mean of f is still off. */
static double refit_site(banp_full_inference *work, int index, int slot, bool held, double damping,
                         double *movement) {
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    banp_site *site = &work->findings[index].site;
    double precision = held ? reading->weight / site->variance : 0, noise = 0;
    banp_cavity_sums sums = {0};
    for (int k = 0; k < work->shape.components; k++) {
        view seen = view_of(work, index, slot, k);
        double weight = seen.factor->weight.lane[seen.lane],
               growth = 1 / fmax(1 - seen.square * precision, 1e-12);
        banp_cavity_add(&sums, weight, seen.error * growth, seen.square * growth);
        noise += weight * seen.factor->noise.lane[seen.lane];
    }
    banp_moments cavity = banp_cavity_of(&sums, *site);
    double mean = cavity.mean, variance = cavity.std * cavity.std;
    banp_observation observed = banp_full_observation(work->member, reading);
    banp_site fitted = banp_site_fit(&observed, mean, variance,
                                     (banp_noise_scales(observed.column) ? noise : 1) * reading->noise);
    double log_density =
        fitted.log_scale + banp_normal_log_density(fitted.mean - mean, variance + fitted.variance);
    if (held)
        *movement = fmax(*movement, banp_site_damp(site, fitted, mean, variance, damping));
    else
        *site = fitted;
    return log_density;
}

/* Whether no component that the reading leaves standing finds it far out. */
static bool is_unremarkable(const banp_full_inference *work, int index, int slot) {
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    for (int k = 0; k < work->shape.components; k++) {
        view seen = view_of(work, index, slot, k);
        const banp_full_factor *factor = seen.factor;
        double own = factor->noise.lane[seen.lane] * reading->noise / reading->weight;
        double square = seen.error * seen.error / fmax(own - seen.square, 1e-12 * own);
        double scale = banp_student_scale(work->dof, factor->count.lane[seen.lane] - reading->weight,
                                          factor->mahalanobis.lane[seen.lane] - square);
        if (factor->log_weight.lane[seen.lane] + square / (2 * scale * reading->weight) > 1)
            return false;
    }
    return true;
}

/* The log evidence with a plain reading taken out (`sign` −1) or put in (1), under the likelier prior of the
 * scale. */
static double evidence_after(const banp_full_inference *work, int index, int slot, double sign) {
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    double count =
        fmax(0, banp_full_factor_at(&work->shape, work->factored, 0)->count.lane[0] + sign * reading->weight);
    double totals[2] = {-INFINITY, -INFINITY}, dofs[2] = {work->dof, 1};
    for (int k = 0; k < work->shape.components; k++) {
        view seen = view_of(work, index, slot, k);
        double noise = seen.factor->noise.lane[seen.lane] * reading->noise, own = noise / reading->weight;
        double ratio = fmax(1 + sign * seen.square / own, 1e-12),
               before = seen.factor->mahalanobis.lane[seen.lane];
        double distance = fmax(before + sign * seen.error * seen.error / (own * ratio), 1e-9 * before);
        double base = work->log_base[k / BANP_VEC].lane[k % BANP_VEC] +
                      sign * reading->weight * banp_normal_log_density(0, noise) - log(ratio) / 2;
        for (int s = 0; s < 1 + (work->scales && distance > count); s++)
            totals[s] = banp_log_add_exp(totals[s], base + banp_student_kernel(dofs[s], count, distance));
    }
    return fmax(totals[0] + banp_student_constant(work->dof, count),
                totals[1] + banp_student_constant(1, count) + log(BANP_STRANGE_CHANCE));
}

static void judge(banp_full_inference *work, const banp_full_account *account, double evidence, int index,
                  int slot, double damping, double *movement) {
    banp_full_finding *finding = &work->findings[index];
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    bool held = !banp_has_bit(account->aside, index);
    double sign = held ? -1 : 1;
    if (banp_has_bit(work->sited, index)) {
        finding->change = sign * reading->weight * refit_site(work, index, slot, held, damping, movement);
    } else if (held && !account->scaled && is_unremarkable(work, index, slot)) {
        finding->change = RULED_OUT * reading->weight;
        return;
    } else {
        finding->change = evidence_after(work, index, slot, sign) - evidence;
        finding->residual = 0;
        for (int k = 0; !held && k < work->shape.components; k++) {
            view seen = view_of(work, index, slot, k);
            finding->residual += (float)(seen.factor->weight.lane[seen.lane] * seen.error);
        }
    }
    finding->change += banp_full_outlier_score(work, account->aside ^ (uint64_t)1 << index) -
                       banp_full_outlier_score(work, account->aside);
}

/* Leaves the factors with the likelier prior of the scale, and returns the log evidence under each. */
static double choose_scale(banp_full_inference *work, bool *scaled, double *other) {
    const banp_full_shape *shape = &work->shape;
    double ordinary = banp_full_weigh(work, work->dof), excess = 0, strange = -INFINITY;
    for (int k = 0; k < shape->components; k++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, work->factored, k / BANP_VEC);
        excess += factor->weight.lane[k % BANP_VEC] *
                  (factor->mahalanobis.lane[k % BANP_VEC] - factor->count.lane[0]);
    }
    if (work->scales && excess > 0)
        strange = banp_full_weigh(work, 1) + log(BANP_STRANGE_CHANCE);
    *scaled = strange > ordinary;
    if (!*scaled && strange > -INFINITY)
        banp_full_weigh(work, work->dof);
    *other = fmin(ordinary, strange);
    return fmax(ordinary, strange);
}

/* An offset's variance that is fitted to the readings stands for a Cauchy prior. */
static double shift_score(const banp_full_inference *work) {
    double score = log(BANP_STRANGE_CHANCE);
    for (int j = 0; j < work->shape.outputs; j++)
        score -= log1p(work->shifts[j]) / 2;
    return score;
}

bool banp_full_examine(banp_full_inference *work, banp_full_account *account, double *other_score) {
    int size = work->stats.buffer->size;
    double evidence = 0, movement = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && movement > CONVERGED; sweep++) {
        if (!banp_full_condition(work, account->aside, account->shifted ? UINT64_MAX : 0))
            return false;
        evidence = choose_scale(work, &account->scaled, other_score);
        movement = 0;
        for (int i = 0; i < size; i++) {
            if (i % BANP_TILE == 0)
                banp_full_project(work, i, BANP_MIN(BANP_TILE, size - i));
            judge(work, account, evidence, i, i % BANP_TILE, sweep < UNDAMPED_SWEEPS ? 1 : 0.6, &movement);
        }
    }
    double prior = banp_full_outlier_score(work, account->aside) + (account->shifted ? shift_score(work) : 0);
    account->score = evidence + prior;
    *other_score += prior;
    return !isnan(account->score);
}
