/* Conditioning the prior on a state, or a belief on one more reading. */
#include "models/full/conditioning.h"

#include <string.h>

/* A task's misfit is χ² with a degree of freedom for each reading. Past so many of its stds, and as many
 * units, the excess widens the prediction. */
#define MISFIT_STDS 4.0
/* The relative error that removals may leave in a count or a misfit. */
#define ROUNDING 1e-6

/* One block with the sums of the first `bands` bands. */
static double *sum_bands(const banp_full_shape *shape, const double *state, int bands, banp_arena *arena) {
    size_t size = banp_full_sums_of(shape).size;
    double *block = BANP_TAKE(arena, double, size);
    memcpy(block, state, size * sizeof *block);
    for (int band = 1; band < bands; band++)
        for (size_t i = 0; i < size; i++)
            block[i] += state[(size_t)band * size + i];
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
    static const banp_bank shares = {{1, 0, 10, 1e-2, 0, 1e-1, 1e-3, 0}};
    banp_full_sums at = banp_full_sums_of(shape);
    double farthest = 0;
    for (int j = 0; j < shape->outputs; j++) {
        double square = fmax(0, block[at.strayed + j]) / fmax(block[at.counts + j], ROUNDING);
        farthest = fmax(farthest, square);
        for (int k = 0; k < BANP_BANK; k++)
            prior->variance[j].lane[k] += square;
    }
    for (int k = 0; farthest > 0 && k < BANP_BANK; k++) {
        double growth = 1 + shares.lane[k] * farthest;
        prior->noise.lane[k] *= growth;
        for (int d = shape->first_factor; d < shape->latent; d++)
            prior->variance[d].lane[k] *= growth;
    }
}

/* Conditions a prior whose mean lies in bank->numbers, and leaves 1 / s in its variance. With P = S⁻¹ + A / c
 * and u = L⁻¹(b / c + S⁻¹ μ), the misfit is q / c + μᵀ S⁻¹ μ − |u|². */
static bool condition(const banp_member *member, const banp_full_shape *shape, const double *block,
                      banp_full_prior *prior, banp_full_bank *bank) {
    const banp_linalg *linalg = member->kernels->linalg;
    banp_full_sums at = banp_full_sums_of(shape);
    banp_bank *u = bank->numbers, *factor = u + shape->order, scale, misfit;
    for (int k = 0; k < BANP_BANK; k++) {
        scale.lane[k] = 1 / prior->noise.lane[k];
        misfit.lane[k] = block[at.square] * scale.lane[k];
    }
    for (int d = 0; d < shape->order; d++) {
        for (int k = 0; k < BANP_BANK; k++) {
            double precision = prior->variance[d].lane[k] = 1 / prior->variance[d].lane[k],
                   mean = u[d].lane[k];
            misfit.lane[k] += mean * mean * precision;
            u[d].lane[k] = block[at.cross + d] * scale.lane[k] + mean * precision;
        }
    }
    if (!linalg->condition(block, &scale, prior->variance, shape->order, factor, &bank->log_root))
        return false;
    linalg->solve(factor, shape->order, u, 1, 0);
    bank->noise = prior->noise;
    bank->misfit = misfit;
    for (int d = 0; d < shape->order; d++)
        for (int k = 0; k < BANP_BANK; k++)
            bank->misfit.lane[k] -= u[d].lane[k] * u[d].lane[k];
    for (int k = 0; k < BANP_BANK; k++)
        if (!(bank->misfit.lane[k] > -ROUNDING * misfit.lane[k] - 1))
            return false;
    return true;
}

double banp_full_widening(double misfit, double count) {
    double allowed = count + MISFIT_STDS * (sqrt(2 * count) + 1);
    return 1 + BANP_MAX(0, misfit - allowed) / BANP_MAX(count, 1);
}

/* log π + the log evidence, less what the components share: −½ (misfit + n log c + log det S) − log det L */
static void weigh_components(const banp_full_shape *shape, const banp_full_prior *conditioned, double count,
                             banp_full_bank *bank) {
    enum { TERMS_PER_LOG = 16 };
    for (int k = 0; k < BANP_BANK; k++) {
        double twice = -bank->misfit.lane[k] - count * log(bank->noise.lane[k]), product = 1;
        for (int d = shape->order - 1; d >= 0; d--) {
            product *= conditioned->variance[d].lane[k];
            if (d % TERMS_PER_LOG == 0) {
                twice += log(product);
                product = 1;
            }
        }
        bank->log_weight.lane[k] = log(conditioned->weight.lane[k]) + twice / 2 - bank->log_root.lane[k];
        bank->widening.lane[k] = banp_full_widening(bank->misfit.lane[k], count);
    }
}

static banp_full_bank *bank_in(const banp_full_shape *shape, void *belief, int bank) {
    return (banp_full_bank *)((char *)belief + (size_t)bank * banp_full_bank_size(shape));
}

static void normalise_weights(const banp_full_shape *shape, void *belief, banp_arena arena) {
    double *totals = BANP_TAKE(&arena, double, shape->banks);
    for (int b = 0; b < shape->banks; b++)
        totals[b] = banp_log_sum_exp(bank_in(shape, belief, b)->log_weight.lane, BANP_BANK);
    double total = banp_log_sum_exp(totals, shape->banks);
    for (int b = 0; b < shape->banks; b++) {
        banp_full_bank *bank = bank_in(shape, belief, b);
        for (int k = 0; k < BANP_BANK; k++)
            bank->weight.lane[k] = exp(bank->log_weight.lane[k] -= total);
    }
}

static bool counts_are_possible(const banp_full_shape *shape, const double *state) {
    banp_full_sums at = banp_full_sums_of(shape);
    for (size_t band = 0; band < BANP_BANDS; band++)
        for (int j = 0; j < shape->outputs; j++)
            if (!(state[band * at.size + at.counts + j] > -ROUNDING))
                return false;
    return true;
}

size_t banp_full_finish_room(const banp_full_shape *shape) {
    return BANP_ROOM(double, banp_full_sums_of(shape).size) + BANP_ROOM(banp_bank, shape->order) +
           banp_full_prior_room(shape) + BANP_ROOM(double, shape->banks);
}

bool banp_full_finish(const banp_member *member, const double *state, void *belief, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_sums at = banp_full_sums_of(&shape);
    if (!counts_are_possible(&shape, state))
        return false;
    int bands = banp_full_bands_followed(state + at.counts, at.size, shape.outputs);
    const double *block = bands == 1 ? state : sum_bands(&shape, state, bands, &arena);
    double count = fmax(0, banp_full_count(&shape, block));
    banp_full_prior prior = {.variance = BANP_TAKE(&arena, banp_bank, shape.order)};
    for (int b = 0; b < shape.banks; b++) {
        banp_full_bank *bank = bank_in(&shape, belief, b);
        prior.mean = bank->numbers;
        banp_full_prior_fill(member, &shape, b, &prior, arena);
        loosen_prior(&shape, block, &prior);
        if (!condition(member, &shape, block, &prior, bank))
            return false;
        weigh_components(&shape, &prior, count, bank);
        bank->bands = bands;
    }
    normalise_weights(&shape, belief, arena);
    return true;
}

size_t banp_full_update_room(const banp_full_shape *shape) {
    return BANP_ROOM(banp_bank, 3 * shape->order) + BANP_ROOM(double, shape->banks);
}

/* Each component's weight is multiplied by the density that it gave the reading. */
void banp_full_update(const banp_member *member, const banp_full_shape *shape, const double *h,
                      double residual, double noise, double count, void *belief, banp_arena arena) {
    banp_bank *work = BANP_TAKE(&arena, banp_bank, 3 * shape->order);
    for (int b = 0; b < shape->banks; b++) {
        banp_full_bank *bank = bank_in(shape, belief, b);
        banp_bank error, variance;
        for (int k = 0; k < BANP_BANK; k++) {
            error.lane[k] = residual;
            variance.lane[k] = bank->noise.lane[k] * noise;
        }
        member->kernels->linalg->update(bank->numbers + shape->order, bank->numbers, shape->order, h, &error,
                                        &variance, work);
        for (int k = 0; k < BANP_BANK; k++) {
            double misfit = error.lane[k] * error.lane[k] / variance.lane[k];
            bank->misfit.lane[k] += misfit;
            bank->log_root.lane[k] += log(variance.lane[k] / (bank->noise.lane[k] * noise)) / 2;
            bank->log_weight.lane[k] -= (misfit + log(variance.lane[k])) / 2;
            bank->widening.lane[k] = banp_full_widening(bank->misfit.lane[k], count);
        }
    }
    normalise_weights(shape, belief, arena);
}

size_t banp_full_joint_room(const banp_full_shape *shape) {
    return banp_full_finish_room(shape) + BANP_ROOM(double, banp_full_sums_of(shape).size) +
           BANP_ROOM(char, banp_full_bank_size(shape));
}

/* The ratio of the evidence with the tally to that without, under the belief's own prior and widening. */
double banp_full_joint(const banp_member *member, const double *state, const void *belief,
                       const double *tally, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    size_t size = banp_full_sums_of(&shape).size;
    const double *block = sum_bands(&shape, state, banp_full_bank_at(&shape, belief, 0)->bands, &arena);
    double *both = BANP_TAKE(&arena, double, size), *totals = BANP_TAKE(&arena, double, shape.banks);
    double count = banp_full_count(&shape, tally);
    for (size_t i = 0; i < size; i++)
        both[i] = block[i] + tally[i];
    banp_full_bank *after = banp_arena_take(&arena, BANP_ROOM(char, banp_full_bank_size(&shape)));
    banp_full_prior prior = {.mean = after->numbers, .variance = BANP_TAKE(&arena, banp_bank, shape.order)};
    for (int b = 0; b < shape.banks; b++) {
        const banp_full_bank *before = banp_full_bank_at(&shape, belief, b);
        banp_full_prior_fill(member, &shape, b, &prior, arena);
        loosen_prior(&shape, block, &prior);
        if (!condition(member, &shape, both, &prior, after))
            return -INFINITY;
        banp_bank terms = before->log_weight;
        for (int k = 0; k < BANP_BANK; k++) {
            double widening = before->widening.lane[k];
            terms.lane[k] -= (after->misfit.lane[k] - before->misfit.lane[k]) / (2 * widening) +
                             after->log_root.lane[k] - before->log_root.lane[k] +
                             count / 2 * log(widening * before->noise.lane[k]);
        }
        totals[b] = banp_log_sum_exp(terms.lane, BANP_BANK);
    }
    return banp_log_sum_exp(totals, shape.banks) - tally[size] / 2 - count * BANP_HALF_LOG_2PI;
}
