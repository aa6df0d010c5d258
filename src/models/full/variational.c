#include "models/full/variational.h"

#include "base/error.h"
#include "base/memory.h"
#include "kernels/linalg.h"
#include "train/adam.h"

#include <stdlib.h>

enum { NOISE_PLACES = 1 << 14, WARM_UP_STEPS = 20, STEPS_PER_SCALING = 8, NOISE_STREAM = 0x6e6f6973 };

#define BETA2 0.99
#define START_SPREAD 0.003F
#define SPREAD_RATE 0.05
/* The KL term grows over this share of the steps, so that nothing is pruned before it has been tried. */
#define KL_WARM_UP 0.2
/* Each τ² counts one more weight, of this share of its starting variance. */
#define SCALE_ANCHOR 0.01F
/* A gradient is cut to this many times the recent norm. */
#define CLIP 2.0F

/* The state is these arrays, one entry for each weight; then the recent norm, and two sums for each group. */
enum { OFFSET, OFFSET_MEAN, OFFSET_SQUARE, SPREAD, SPREAD_MEAN, SPREAD_SQUARE, PRECISION, ARRAYS };

static size_t state_size(size_t count, size_t groups) {
    return ARRAYS * count + 1 + 2 * groups;
}

banp_status banp_weight_prior_create(const banp_kernels *kernels, size_t count, size_t groups,
                                     banp_weight_prior *prior, banp_error *error) {
    *prior = (banp_weight_prior){.kernels = kernels,
                                 .count = count,
                                 .prior_mean = banp_allocate(4 * count + NOISE_PLACES, sizeof(float)),
                                 .group = banp_allocate(count, sizeof(int)),
                                 .groups = banp_allocate(groups + 1, sizeof(banp_weight_group)),
                                 .group_count = 1,
                                 .state = banp_allocate(state_size(count, groups + 1), sizeof(float))};
    if (!prior->prior_mean || !prior->group || !prior->groups || !prior->state)
        return BANP_FAIL_MEMORY(error);
    prior->rate_scale = prior->prior_mean + count;
    prior->share = prior->rate_scale + count;
    prior->noise = prior->share + count;
    prior->groups[0].variance = 1;
    return BANP_OK;
}

void banp_weight_prior_free(banp_weight_prior *prior) {
    free(prior->prior_mean);
    free(prior->group);
    free(prior->groups);
    free(prior->state);
}

/* Sets each τ² from its group's weights. */
static void rescale_groups(const banp_weight_prior *prior, float *state) {
    size_t count = prior->count;
    const float *offset = state + OFFSET * count, *spread = state + SPREAD * count;
    float *squares = state + ARRAYS * count + 1, *sizes = squares + prior->group_count;
    for (int g = 0; g < prior->group_count; g++) {
        squares[g] = SCALE_ANCHOR * prior->groups[g].variance + prior->groups[g].anchor;
        sizes[g] = 1;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        int group = prior->group[first];
        float sum = 0;
        for (; end < count && prior->group[end] == group; end++)
            sum += offset[end] * offset[end] + spread[end] * spread[end];
        squares[group] += sum;
        sizes[group] += (float)(end - first);
    }
    for (int g = 0; g < prior->group_count; g++)
        squares[g] = prior->groups[g].learned ? sizes[g] / squares[g] : 1 / prior->groups[g].variance;
    for (size_t i = 0; i < count; i++)
        state[PRECISION * count + i] = squares[prior->group[i]];
}

static const float *noise_at(const banp_fit *fit, const banp_weight_prior *prior, int step) {
    banp_random random = banp_random_stream(banp_seed_split(fit->seed, NOISE_STREAM), (uint64_t)step);
    return prior->noise + banp_random_below(&random, NOISE_PLACES);
}

static float clip(float norm, float *recent) {
    *recent = *recent > 0 ? *recent : norm;
    float scale = norm > CLIP * *recent ? CLIP * *recent / norm : 1;
    *recent += 0.05F * (scale * norm - *recent);
    return scale;
}

static void update(const banp_fit *fit, int step, float *gradient, float norm, float *state, float *weights) {
    const banp_weight_prior *prior = fit->optimizer.user;
    size_t count = prior->count;
    double done = (step + 0.5) / fit->steps;
    banp_adam steady = {SPREAD_RATE * fmax(1 - done, 0.1), BETA2, 0};
    banp_variational_step plan = {
        .adam = banp_adam_plan((banp_adam){fit->rate, BETA2, WARM_UP_STEPS}, step, fit->steps, step + 1),
        .spread_rate = banp_adam_plan(steady, step, fit->steps, step + 1).rate,
        .kl_weight = (float)fmin(1, done / KL_WARM_UP),
        .jitter = step + 1 < fit->steps,
        .gradient = gradient,
        .noise = noise_at(fit, prior, step),
        .next_noise = noise_at(fit, prior, step + 1),
        .prior_mean = prior->prior_mean,
        .rate_scale = prior->rate_scale,
        .share = prior->share,
        .precision = state + PRECISION * count,
        .offset = state + OFFSET * count,
        .offset_mean = state + OFFSET_MEAN * count,
        .offset_square = state + OFFSET_SQUARE * count,
        .spread = state + SPREAD * count,
        .spread_mean = state + SPREAD_MEAN * count,
        .spread_square = state + SPREAD_SQUARE * count,
        .weights = weights};
    plan.adam.gradient_scale = clip(norm, state + ARRAYS * count);
    prior->kernels->linalg->variational(&plan, count);
    if (done > KL_WARM_UP / 2 && step % STEPS_PER_SCALING == 0)
        rescale_groups(prior, state);
}

banp_own_optimizer banp_variational_start(const banp_weight_prior *prior, const float *weights,
                                          uint64_t seed) {
    size_t count = prior->count;
    banp_random random = banp_random_stream(seed, NOISE_STREAM);
    prior->kernels->normal(&random, prior->noise, count + NOISE_PLACES);
    for (size_t i = 0; i < count; i++) {
        prior->state[OFFSET * count + i] = weights[i] - prior->prior_mean[i];
        prior->state[SPREAD * count + i] = START_SPREAD * prior->rate_scale[i];
        prior->state[PRECISION * count + i] = 1 / prior->groups[prior->group[i]].variance;
    }
    return (banp_own_optimizer){update, prior->state, state_size(count, (size_t)prior->group_count), prior};
}
