/* Conditioning the prior on statistics, or a factored posterior on one more reading. */
#include "models/full/conditioning.h"

#include <string.h>

/* A task's Mahalanobis distance is χ² with a degree of freedom for each reading. Past so many of its stds,
 * and as many units, the excess widens the prediction. */
#define MAHALANOBIS_STDS 4.0
/* The relative error that removals may leave in a count or a Mahalanobis distance. */
#define ROUNDING 1e-6

/* One block with the sums of the first `bands` bands. */
static double *sum_bands(const banp_full_shape *shape, const double *stats, int bands, banp_arena *arena) {
    size_t size = banp_full_sums_of(shape).size;
    double *block = BANP_TAKE(arena, double, size);
    memcpy(block, stats, size * sizeof *block);
    for (int band = 1; band < bands; band++)
        for (size_t i = 0; i < size; i++)
            block[i] += stats[(size_t)band * size + i];
    return block;
}

double banp_full_count(const banp_full_shape *shape, const double *block) {
    double count = 0;
    for (int j = 0; j < shape->outputs; j++)
        count += block[banp_full_sums_of(shape).counts + j];
    return count;
}

/* Readings that strayed and are followed may be a shifted task or a magnified one. So each output's offset
 * gets a prior as wide as they are far, the components grow by a ladder of shares of that, and the evidence
 * decides. */
static void loosen_prior(const banp_full_shape *shape, const double *block, banp_full_prior *prior) {
    static const banp_vec shares = {{1, 0, 10, 1e-2, 0, 1e-1, 1e-3, 0}};
    banp_full_sums at = banp_full_sums_of(shape);
    double farthest = 0;
    for (int j = 0; j < shape->outputs; j++) {
        double square = fmax(0, block[at.strayed + j]) / fmax(block[at.counts + j], ROUNDING);
        farthest = fmax(farthest, square);
        for (int k = 0; k < BANP_VEC; k++)
            prior->variance[j].lane[k] += square;
    }
    for (int k = 0; farthest > 0 && k < BANP_VEC; k++) {
        double growth = 1 + shares.lane[k] * farthest;
        prior->noise.lane[k] *= growth;
        for (int d = shape->first_factor; d < shape->latent; d++)
            prior->variance[d].lane[k] *= growth;
    }
}

/* Conditions a prior whose mean lies in vec->numbers, and leaves 1 / s in its variance. With P = S⁻¹ + A / c
 * and u = L⁻¹(b / c + S⁻¹ μ), the Mahalanobis distance is q / c + μᵀ S⁻¹ μ − |u|². */
static bool condition(const banp_member *member, const banp_full_shape *shape, const double *block,
                      banp_full_prior *prior, banp_full_factor *vec) {
    const banp_linalg *linalg = member->kernels->linalg;
    banp_full_sums at = banp_full_sums_of(shape);
    banp_vec *u = vec->numbers, *factor = u + shape->order, scale, mahalanobis;
    for (int k = 0; k < BANP_VEC; k++) {
        scale.lane[k] = 1 / prior->noise.lane[k];
        mahalanobis.lane[k] = block[at.square] * scale.lane[k];
    }
    for (int d = 0; d < shape->order; d++) {
        for (int k = 0; k < BANP_VEC; k++) {
            double precision = prior->variance[d].lane[k] = 1 / prior->variance[d].lane[k],
                   mean = u[d].lane[k];
            mahalanobis.lane[k] += mean * mean * precision;
            u[d].lane[k] = block[at.cross + d] * scale.lane[k] + mean * precision;
        }
    }
    if (!linalg->condition(block, &scale, prior->variance, shape->order, factor, &vec->log_root))
        return false;
    linalg->solve(factor, shape->order, u, 1, 0);
    vec->noise = prior->noise;
    vec->mahalanobis = mahalanobis;
    for (int d = 0; d < shape->order; d++)
        for (int k = 0; k < BANP_VEC; k++)
            vec->mahalanobis.lane[k] -= u[d].lane[k] * u[d].lane[k];
    for (int k = 0; k < BANP_VEC; k++)
        if (!(vec->mahalanobis.lane[k] > -ROUNDING * mahalanobis.lane[k] - 1))
            return false;
    return true;
}

double banp_full_widening(double mahalanobis, double count) {
    double allowed = count + MAHALANOBIS_STDS * (sqrt(2 * count) + 1);
    return 1 + BANP_MAX(0, mahalanobis - allowed) / BANP_MAX(count, 1);
}

/* log π + the log evidence, less what the components share: −½ (Mahalanobis distance + n log c + log det S) −
 * log det L */
static void weigh_components(const banp_full_shape *shape, const banp_full_prior *conditioned, double count,
                             banp_full_factor *vec) {
    enum { TERMS_PER_LOG = 16 };
    for (int k = 0; k < BANP_VEC; k++) {
        double twice = -vec->mahalanobis.lane[k] - count * log(vec->noise.lane[k]), product = 1;
        for (int d = shape->order - 1; d >= 0; d--) {
            product *= conditioned->variance[d].lane[k];
            if (d % TERMS_PER_LOG == 0) {
                twice += log(product);
                product = 1;
            }
        }
        vec->log_weight.lane[k] = log(conditioned->weight.lane[k]) + twice / 2 - vec->log_root.lane[k];
        vec->widening.lane[k] = banp_full_widening(vec->mahalanobis.lane[k], count);
    }
}

static banp_full_factor *factor_in(const banp_full_shape *shape, void *factored, int vec) {
    return (banp_full_factor *)((char *)factored + (size_t)vec * banp_full_factor_size(shape));
}

static void normalise_weights(const banp_full_shape *shape, void *factored, banp_arena arena) {
    double *totals = BANP_TAKE(&arena, double, shape->vecs);
    for (int b = 0; b < shape->vecs; b++)
        totals[b] = banp_log_sum_exp(factor_in(shape, factored, b)->log_weight.lane, BANP_VEC);
    double total = banp_log_sum_exp(totals, shape->vecs);
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *vec = factor_in(shape, factored, b);
        for (int k = 0; k < BANP_VEC; k++)
            vec->weight.lane[k] = exp(vec->log_weight.lane[k] -= total);
    }
}

static bool counts_are_possible(const banp_full_shape *shape, const double *stats) {
    banp_full_sums at = banp_full_sums_of(shape);
    for (size_t band = 0; band < BANP_BANDS; band++)
        for (int j = 0; j < shape->outputs; j++)
            if (!(stats[band * at.size + at.counts + j] > -ROUNDING))
                return false;
    return true;
}

bool banp_full_factorise(const banp_member *member, const double *stats, void *factored, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_sums at = banp_full_sums_of(&shape);
    if (!counts_are_possible(&shape, stats))
        return false;
    int bands = banp_full_bands_followed(stats + at.counts, at.size, shape.outputs);
    const double *block = bands == 1 ? stats : sum_bands(&shape, stats, bands, &arena);
    double count = fmax(0, banp_full_count(&shape, block));
    banp_full_prior prior = {.variance = BANP_TAKE(&arena, banp_vec, shape.order)};
    for (int b = 0; b < shape.vecs; b++) {
        banp_full_factor *vec = factor_in(&shape, factored, b);
        prior.mean = vec->numbers;
        banp_full_prior_fill(member, &shape, b, &prior, arena);
        loosen_prior(&shape, block, &prior);
        if (!condition(member, &shape, block, &prior, vec))
            return false;
        weigh_components(&shape, &prior, count, vec);
        vec->bands = bands;
    }
    normalise_weights(&shape, factored, arena);
    return true;
}

/* Each component's weight is multiplied by the density that it gave the reading. */
void banp_full_update(const banp_member *member, const banp_full_shape *shape, const double *h,
                      double residual, double noise, double count, void *factored, banp_arena arena) {
    banp_vec *work = BANP_TAKE(&arena, banp_vec, 3 * shape->order);
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *vec = factor_in(shape, factored, b);
        banp_vec error, variance;
        for (int k = 0; k < BANP_VEC; k++) {
            error.lane[k] = residual;
            variance.lane[k] = vec->noise.lane[k] * noise;
        }
        member->kernels->linalg->update(vec->numbers + shape->order, vec->numbers, shape->order, h, &error,
                                        &variance, work);
        for (int k = 0; k < BANP_VEC; k++) {
            double mahalanobis = error.lane[k] * error.lane[k] / variance.lane[k];
            vec->mahalanobis.lane[k] += mahalanobis;
            vec->log_root.lane[k] += log(variance.lane[k] / (vec->noise.lane[k] * noise)) / 2;
            vec->log_weight.lane[k] -= (mahalanobis + log(variance.lane[k])) / 2;
            vec->widening.lane[k] = banp_full_widening(vec->mahalanobis.lane[k], count);
        }
    }
    normalise_weights(shape, factored, arena);
}

/* The ratio of the evidence with the targets' statistics to that without, under the factored posterior's own
 * prior and widening. */
double banp_full_joint(const banp_member *member, const double *stats, const void *factored,
                       const double *target_stats, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    size_t size = banp_full_sums_of(&shape).size;
    const double *block = sum_bands(&shape, stats, banp_full_factor_at(&shape, factored, 0)->bands, &arena);
    double *both = BANP_TAKE(&arena, double, size), *totals = BANP_TAKE(&arena, double, shape.vecs);
    double count = banp_full_count(&shape, target_stats);
    for (size_t i = 0; i < size; i++)
        both[i] = block[i] + target_stats[i];
    banp_full_factor *after = banp_arena_take(&arena, banp_full_factor_size(&shape));
    banp_full_prior prior = {.mean = after->numbers, .variance = BANP_TAKE(&arena, banp_vec, shape.order)};
    for (int b = 0; b < shape.vecs; b++) {
        const banp_full_factor *before = banp_full_factor_at(&shape, factored, b);
        banp_full_prior_fill(member, &shape, b, &prior, arena);
        loosen_prior(&shape, block, &prior);
        if (!condition(member, &shape, both, &prior, after))
            return -INFINITY;
        banp_vec terms = before->log_weight;
        for (int k = 0; k < BANP_VEC; k++) {
            double widening = before->widening.lane[k];
            terms.lane[k] -= (after->mahalanobis.lane[k] - before->mahalanobis.lane[k]) / (2 * widening) +
                             after->log_root.lane[k] - before->log_root.lane[k] +
                             count / 2 * log(widening * before->noise.lane[k]);
        }
        totals[b] = banp_log_sum_exp(terms.lane, BANP_VEC);
    }
    return banp_log_sum_exp(totals, shape.vecs) - target_stats[size] / 2 - count * BANP_HALF_LOG_2PI;
}
