/* Conditioning the prior on sums, or a factored posterior on one more reading. */
#include "models/full/inference.h"

/* The relative error that removals may leave in a count or a Mahalanobis distance. */
#define ROUNDING 1e-6
/* The variance of a reading that a component leaves out. */
#define UNSEEN 1e30

static size_t sums_bytes(const banp_full_shape *shape) {
    return banp_aligned(banp_full_sums_size(shape) * sizeof(double));
}

/* The shared scratch holds a vec of the prior's variances and two sums, or the rows of a projection. */
banp_full_inference *banp_full_inference_start(const banp_member *member, const double *stats, void *factored,
                                               banp_arena *arena) {
    banp_full_inference *work = BANP_TAKE(arena, banp_full_inference, 1);
    const banp_full_shape *shape = &work->shape;
    work->member = member;
    work->shape = banp_full_shape_of(member->network);
    work->stats = banp_full_stats_of(shape, stats);
    work->verdict = work->factored = factored;
    work->h = BANP_TAKE(arena, double, BANP_TILE * shape->order);
    work->shifts = BANP_TAKE(arena, double, shape->outputs);
    work->log_base = BANP_TAKE(arena, banp_vec, shape->vecs);
    work->rivals = BANP_TAKE(arena, banp_vec, BANP_RIVALS * shape->vecs);
    work->dots = BANP_TAKE(arena, banp_vec, BANP_TILE * shape->vecs);
    work->squares = BANP_TAKE(arena, banp_vec, BANP_TILE * shape->vecs);
    work->prior_row = BANP_TAKE(arena, float, banp_padded((size_t)shape->latent));
    size_t row = (size_t)shape->order * sizeof(banp_vec);
    work->shared = banp_arena_take(arena, BANP_MAX(row + 2 * sums_bytes(shape), BANP_TILE * row));
    return work;
}

/* The folded sums of one sort with the buffered readings among `which`, in `room` if there are any. */
static const banp_full_sums *sum_buffer(banp_full_inference *work, const banp_full_sums *folded,
                                        uint64_t which, void *room) {
    if (!which)
        return folded;
    banp_full_sums *sums = memcpy(room, folded, banp_full_sums_size(&work->shape) * sizeof(double));
    for (int i = 0; i < work->stats.buffer->size; i++) {
        const banp_full_reading *reading = banp_full_buffered(&work->stats, i);
        if (banp_has_bit(which, i))
            banp_full_sums_add(work->member, &work->shape, reading, work->findings[i].site, reading->weight,
                               sums, work->h);
    }
    return sums;
}

/* Conditions a prior whose mean lies in factor->numbers, and leaves 1 / s in its variance. With the sums A,
 * b, q of plain readings over c, plus those of sites: P = S⁻¹ + A, u = L⁻¹(b + S⁻¹ μ) and Q = q + μᵀ S⁻¹ μ −
 * |u|². */
static bool condition(const banp_full_inference *work, const banp_full_sums *plain,
                      const banp_full_sums *sites, banp_full_prior *prior, banp_full_factor *factor) {
    const banp_linalg *linalg = work->member->kernels->linalg;
    int order = work->shape.order;
    banp_vec *u = factor->numbers, scale, total;
    for (int k = 0; k < BANP_VEC; k++) {
        scale.lane[k] = 1 / prior->noise.lane[k];
        total.lane[k] = plain->square * scale.lane[k] + sites->square;
        factor->count.lane[k] = fmax(plain->count, 0);
    }
    for (int d = 0; d < order; d++) {
        for (int k = 0; k < BANP_VEC; k++) {
            double precision = prior->variance[d].lane[k] = 1 / prior->variance[d].lane[k],
                   mean = u[d].lane[k];
            total.lane[k] += mean * mean * precision;
            u[d].lane[k] = plain->cross[d] * scale.lane[k] + sites->cross[d] + mean * precision;
        }
    }
    if (!linalg->condition(plain->cross + order, &scale, sites->count != 0 ? sites->cross + order : NULL,
                           prior->variance, order, u + order, &factor->log_root))
        return false;
    linalg->solve(u + order, order, u, 1, 0);
    factor->noise = prior->noise;
    factor->mahalanobis = total;
    for (int d = 0; d < order; d++)
        for (int k = 0; k < BANP_VEC; k++)
            factor->mahalanobis.lane[k] -= u[d].lane[k] * u[d].lane[k];
    for (int k = 0; sites->count == 0 && k < BANP_VEC; k++)
        if (!(factor->mahalanobis.lane[k] > -ROUNDING * total.lane[k] - 1))
            return false;
    return true;
}

/* log π − ½ (n log c + log det S) − log det L + the readings' constant */
static banp_vec log_base_of(const banp_full_shape *shape, const banp_full_prior *conditioned,
                            const banp_full_factor *factor, double constant) {
    enum { TERMS_PER_LOG = 16 };
    banp_vec base;
    for (int k = 0; k < BANP_VEC; k++) {
        double twice = -factor->count.lane[k] * log(factor->noise.lane[k]),
               product = pow(conditioned->weight.lane[k], 2);
        for (int d = shape->order - 1; d >= 0; d--) {
            product *= conditioned->variance[d].lane[k];
            if (d % TERMS_PER_LOG == 0) {
                twice += log(product);
                product = 1;
            }
        }
        base.lane[k] = twice / 2 - factor->log_root.lane[k] + constant;
    }
    return base;
}

bool banp_full_condition(banp_full_inference *work, uint64_t aside, uint64_t shifted) {
    const banp_full_shape *shape = &work->shape;
    if (!(work->stats.plain->count > -ROUNDING && work->stats.sites->count > -ROUNDING))
        return false;
    banp_full_prior prior = {.variance = work->shared};
    char *room = (char *)(prior.variance + shape->order);
    uint64_t held = ~aside & (((uint64_t)1 << work->stats.buffer->size) - 1);
    const banp_full_sums *plain = sum_buffer(work, work->stats.plain, held & ~work->sited, room);
    const banp_full_sums *sites =
        sum_buffer(work, work->stats.sites, held & work->sited, room + sums_bytes(shape));
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *factor = banp_full_factor_at(shape, work->factored, b);
        prior.mean = factor->numbers;
        banp_full_prior_fill(work->member, shape, b, &prior, work->prior_row);
        for (int k = 0; k < BANP_VEC; k++)
            for (int j = 0; banp_has_bit(shifted, b * BANP_VEC + k) && j < shape->outputs; j++)
                prior.variance[j].lane[k] += work->shifts[j];
        if (!condition(work, plain, sites, &prior, factor))
            return false;
        work->log_base[b] = log_base_of(shape, &prior, factor, plain->log_scale + sites->log_scale);
    }
    return true;
}

double banp_full_normalise(banp_full_inference *work) {
    const banp_full_shape *shape = &work->shape;
    double top = -INFINITY, sum = 0;
    for (int b = 0; b < shape->vecs; b++)
        for (int k = 0; k < BANP_VEC; k++)
            top = BANP_MAX(top, banp_full_factor_at(shape, work->factored, b)->log_weight.lane[k]);
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *factor = banp_full_factor_at(shape, work->factored, b);
        for (int k = 0; k < BANP_VEC; k++)
            sum += factor->weight.lane[k] = exp(factor->log_weight.lane[k] - top);
    }
    double total = top + log(sum);
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *factor = banp_full_factor_at(shape, work->factored, b);
        for (int k = 0; k < BANP_VEC; k++) {
            factor->weight.lane[k] /= sum;
            factor->log_weight.lane[k] -= total;
            factor->widening.lane[k] = banp_student_widening(factor->dof.lane[k], factor->count.lane[k],
                                                             factor->mahalanobis.lane[k]);
        }
    }
    return total;
}

double banp_full_weigh(banp_full_inference *work, double dof) {
    double count = banp_full_factor_at(&work->shape, work->factored, 0)->count.lane[0],
           constant = banp_student_constant(dof, count);
    for (int b = 0; b < work->shape.vecs; b++) {
        banp_full_factor *factor = banp_full_factor_at(&work->shape, work->factored, b);
        for (int k = 0; k < BANP_VEC; k++) {
            factor->dof.lane[k] = dof;
            factor->log_weight.lane[k] = work->log_base[b].lane[k] + constant +
                                         banp_student_kernel(dof, count, factor->mahalanobis.lane[k]);
        }
    }
    return banp_full_normalise(work);
}

/* log p(a reading | the others) of a Student t with `count` readings, apart from the reading's own variance
 */
static double student_step(double dof, double count, double mahalanobis, double weight, double square) {
    if (dof >= BANP_GAUSSIAN_DOF)
        return -square / 2;
    double spread = dof + BANP_MAX(mahalanobis, 0);
    return -(dof + count + weight) / 2 * log1p(square / spread) - weight / 2 * log(spread / 2);
}

double banp_full_update(banp_full_inference *work, const banp_full_reading *reading, banp_site site,
                        uint64_t which, double *leverage) {
    const banp_full_shape *shape = &work->shape;
    bool plain = banp_full_is_plain(work->member, reading);
    double surprise = 0, weight = plain ? reading->weight : 0, half = 0, gammas = 0;
    banp_full_widen_h(shape, reading, work->h);
    *leverage = 0;
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_factor *factor = banp_full_factor_at(shape, work->factored, b);
        banp_vec error, noise, variance;
        for (int k = 0; k < BANP_VEC; k++) {
            error.lane[k] = site.mean - reading->mean;
            noise.lane[k] = !banp_has_bit(which, b * BANP_VEC + k)
                                ? UNSEEN
                                : (plain ? factor->noise.lane[k] : 1) * site.variance / reading->weight;
        }
        variance = noise;
        work->member->kernels->linalg->update(factor->numbers + shape->order, factor->numbers, shape->order,
                                              work->h, &error, &variance, work->shared);
        for (int k = 0; k < BANP_VEC; k++) {
            if (!banp_has_bit(which, b * BANP_VEC + k))
                continue;
            double square = error.lane[k] * error.lane[k] / variance.lane[k], dof = factor->dof.lane[k],
                   count = factor->count.lane[k];
            if (half != (dof + count) / 2) {
                half = (dof + count) / 2;
                gammas =
                    dof >= BANP_GAUSSIAN_DOF ? 0 : banp_log_gamma(half + weight / 2) - banp_log_gamma(half);
            }
            surprise += factor->weight.lane[k] * square / factor->widening.lane[k];
            *leverage += factor->weight.lane[k] * (1 - noise.lane[k] / variance.lane[k]);
            factor->log_weight.lane[k] +=
                gammas + student_step(dof, count, factor->mahalanobis.lane[k], weight, square) +
                banp_normal_log_density(0, variance.lane[k]);
            factor->log_root.lane[k] += log(variance.lane[k] / noise.lane[k]) / 2;
            factor->mahalanobis.lane[k] += square;
            factor->count.lane[k] += weight;
        }
    }
    return surprise;
}

static bool touches_run(const banp_full_verdict *verdict, const banp_full_reading *reading) {
    for (const banp_full_run *run = verdict->runs; run < verdict->runs + verdict->run_count; run++)
        if (run->output == reading->output && reading->position > run->low && reading->position < run->high)
            return true;
    return false;
}

/* A surprising reading may be an outlier, or may show that an earlier one was: by at most half its squared
 * error in the log odds, and by less the better it was known beforehand. */
bool banp_full_follow(banp_full_inference *work, const banp_full_reading *reading) {
    banp_full_verdict *verdict = work->verdict;
    if (!verdict->follows || !banp_full_is_plain(work->member, reading) || touches_run(verdict, reading))
        return false;
    double leverage,
        surprise = banp_full_update(work, reading, banp_full_plain_site(reading), UINT64_MAX, &leverage);
    double log_density = banp_full_normalise(work);
    verdict->log_evidence += log_density;
    verdict->suspicion += fmax(surprise - 1, 0) / 2 * fmin(1, 4 * leverage);
    verdict->suspicion = fmax(verdict->suspicion, banp_full_glitch_cost(work->member, reading) - log_density);
    return verdict->suspicion < BANP_RIVAL_ODDS - 0.5 && isfinite(log_density);
}

void banp_full_back_substitute(const banp_full_shape *shape, const banp_full_factor *factor, int lane,
                               double *z) {
    for (int i = shape->order - 1; i >= 0; i--) {
        z[i] /= banp_full_factor_entry(shape, factor, i, i, lane);
        for (int j = 0; j < i; j++)
            z[j] -= banp_full_factor_entry(shape, factor, i, j, lane) * z[i];
    }
}
