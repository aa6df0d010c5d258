/* Quantiles and CRPS of Gaussian mixtures. Each lane holds one mixture, and never affects another. */
#include "kernels/mixture.h"

#include "kernels/simd/elementary.h"

#include <stdbool.h>

#define INVERSE_SQRT_2PI 0.39894228F

/* The components that matter, of up to LANES mixtures: component k's lanes are at k · LANES. */
typedef struct lane_mixtures {
    float *weight, *mean, *std, *precision;
    int count;
} lane_mixtures;

INLINE vector magnitude_of(vector value) {
    return maximum(value, -value);
}

INLINE bool all_set(words mask) {
    return sum_lanes(blend(mask, splat(0), splat(1))) == 0;
}

/* φ(a) and Φ(−a) for a ≥ 0, the second to a relative 4e-7: Φ(−a)/φ(a) is a minimax polynomial in 1/(1 + a/4).
 */
INLINE vector normal_tail(vector a, vector *density) {
    a = minimum(splat(12), a);
    vector t = 1.0F / (1.0F + 0.25F * a), square = t * t;
    vector high = (-0.0680409524F * t + 0.0870347402F) * square + (0.240694238F * t - 0.0235120571F);
    vector low = (0.311865013F * t + 0.200033903F) * square + (0.255612119F * t + 0.249626682F);
    *density = INVERSE_SQRT_2PI * vector_exp(-0.5F * a * a);
    return *density * t * (high * square * square + low);
}

/* Spare lanes repeat the last mixture. */
static lane_mixtures pack_lanes(const banp_gaussians *gaussians, int first, float least_weight) {
    size_t block = (size_t)gaussians->component_count * LANES;
    float *scratch = gaussians->scratch;
    lane_mixtures packed = {scratch + 3 * block, scratch, scratch + block, scratch + 2 * block, 0};
    for (int k = 0; k < gaussians->component_count; k++) {
        if (gaussians->weight[k] < least_weight)
            continue;
        size_t to = (size_t)packed.count * LANES;
        packed.weight[packed.count++] = gaussians->weight[k];
        for (int lane = 0; lane < LANES; lane++) {
            size_t from = (size_t)BANP_MIN(first + lane, gaussians->count - 1) * gaussians->step + (size_t)k;
            packed.mean[to + (size_t)lane] = gaussians->mean[from];
            packed.std[to + (size_t)lane] = gaussians->variance[from];
        }
    }
    for (size_t at = 0; at < (size_t)packed.count * LANES; at += LANES) {
        vector std = square_root(maximum(splat(1e-30F), load(packed.std + at)));
        store(packed.std + at, std);
        store(packed.precision + at, 1.0F / std);
    }
    return packed;
}

/* What the search for one level leaves for the next, and the sizes that guide it. */
typedef struct quantile_search {
    vector mean, std, narrowest;
    vector last, last_slope; /* the last quantile, and its derivative by z */
    float last_z;
} quantile_search;

static quantile_search start_search(const lane_mixtures *mixtures) {
    quantile_search search = {splat(0), splat(0), splat(INFINITY), splat(0), splat(0), INFINITY};
    for (int k = 0; k < mixtures->count; k++)
        search.mean += mixtures->weight[k] * load(mixtures->mean + (size_t)k * LANES);
    for (int k = 0; k < mixtures->count; k++) {
        vector gap = load(mixtures->mean + (size_t)k * LANES) - search.mean;
        vector std = load(mixtures->std + (size_t)k * LANES);
        search.std += mixtures->weight[k] * (gap * gap + std * std);
        search.narrowest = minimum(search.narrowest, std);
    }
    search.std = square_root(search.std);
    return search;
}

/* Halley's step on log F(x) = log tail, where F is the mixture's CDF or, for a `side` of −1, its upper tail.
 */
typedef struct halley_step {
    vector miss; /* log F − log tail */
    vector step, density;
} halley_step;

INLINE halley_step step_towards(const lane_mixtures *mixtures, vector x, float side, float tail) {
    vector mass = splat(0), density = splat(0), bend = splat(0);
    for (int k = 0; k < mixtures->count; k++) {
        vector precision = load(mixtures->precision + (size_t)k * LANES), height;
        vector z = side * (x - load(mixtures->mean + (size_t)k * LANES)) * precision;
        vector beyond = normal_tail(magnitude_of(z), &height);
        mass += mixtures->weight[k] * blend(LESS(z, splat(0)), beyond, 1.0F - beyond);
        height *= mixtures->weight[k] * precision;
        density += height;
        bend -= height * z * precision;
    }
    halley_step found = {vector_log(maximum(splat(1e-37F), mass * (1 / tail))), splat(0), density};
    vector inverse = 1.0F / maximum(splat(1e-30F), density), newton = found.miss * mass * inverse;
    vector damping = 1.0F - 0.5F * (newton * bend * inverse - found.miss);
    found.step = -side * newton / minimum(splat(2), maximum(splat(0.5F), damping));
    return found;
}

/* The quantile lies between the least and the greatest of the components' own. A step that would leave those
 * bounds, which close in, halves them instead. */
static vector solve_level(const lane_mixtures *mixtures, banp_level level, quantile_search *search) {
    vector low = splat(INFINITY), high = splat(-INFINITY);
    for (size_t at = 0; at < (size_t)mixtures->count * LANES; at += LANES) {
        vector own = load(mixtures->mean + at) + level.z * load(mixtures->std + at);
        low = minimum(low, own);
        high = maximum(high, own);
    }
    if (mixtures->count == 1)
        return low;
    float side = level.z > 0 ? -1 : 1, tail = BANP_MAX(level.tail, 1e-25F), rise = level.z - search->last_z;
    vector x =
        fabsf(rise) < 0.7F ? search->last + rise * search->last_slope : search->mean + level.z * search->std;
    x = minimum(high, maximum(low, x));
    words done = LESS(splat(1), splat(0));
    vector density = splat(1);
    for (int round = 0; round < 80 && !all_set(done); round++) {
        halley_step found = step_towards(mixtures, x, side, tail);
        words short_of = LESS(side * found.miss, splat(0));
        low = blend(short_of, x, low);
        high = blend(short_of, high, x);
        vector next = x + found.step;
        words settled = LESS(magnitude_of(found.step), 0.04F * search->narrowest);
        words level_met = LESS(magnitude_of(found.miss), splat(2e-6F));
        words inside = round < 8 || round % 2 ? LESS(low, next) & LESS(next, high) : settled;
        next = blend(settled | inside, next, blend(level_met, x, 0.5F * (low + high)));
        x = blend(done | (level_met & ~settled), x, next);
        density = blend(done, density, found.density);
        done |= settled | level_met | ~LESS(2.4e-7F * magnitude_of(x), high - low);
    }
    search->last = x;
    search->last_slope = INVERSE_SQRT_2PI * expf(-0.5F * level.z * level.z) / maximum(splat(1e-30F), density);
    search->last_z = level.z;
    return x;
}

static void mixture_quantiles(const banp_gaussians *gaussians, const banp_level *levels, int level_count,
                              float *out) {
    float least_tail = 1, solved[LANES];
    for (int l = 0; l < level_count; l++)
        least_tail = BANP_MIN(least_tail, levels[l].tail);
    for (int first = 0; first < gaussians->count; first += LANES) {
        lane_mixtures mixtures = pack_lanes(gaussians, first, 1e-6F * least_tail);
        quantile_search search = start_search(&mixtures);
        for (int l = 0; l < level_count; l++) {
            store(solved, solve_level(&mixtures, levels[l], &search));
            for (int lane = 0; lane < LANES && first + lane < gaussians->count; lane++)
                out[(first + lane) * level_count + l] = solved[lane];
        }
    }
}

/* E|N(mean, std²)| */
INLINE vector expected_distance(vector mean, vector std) {
    vector distance = magnitude_of(mean), height;
    vector beyond = normal_tail(distance / std, &height);
    return distance + 2.0F * (std * height - distance * beyond);
}

static vector lanes_crps(const lane_mixtures *mixtures, vector values) {
    vector sum = splat(0);
    for (int k = 0; k < mixtures->count; k++) {
        vector mean = load(mixtures->mean + (size_t)k * LANES), std = load(mixtures->std + (size_t)k * LANES);
        vector pairs = 0.56418958F * mixtures->weight[k] * std; /* half of its pair with itself: σ/√π */
        for (int other = 0; other < k; other++) {
            vector other_std = load(mixtures->std + (size_t)other * LANES);
            pairs += mixtures->weight[other] *
                     expected_distance(mean - load(mixtures->mean + (size_t)other * LANES),
                                       square_root(std * std + other_std * other_std));
        }
        sum += mixtures->weight[k] * (expected_distance(mean - values, std) - pairs);
    }
    return sum;
}

static void mixture_crps(const banp_gaussians *gaussians, float *values) {
    for (int first = 0; first < gaussians->count; first += LANES) {
        float lanes[LANES] = {0};
        size_t bytes = (size_t)BANP_MIN(LANES, gaussians->count - first) * sizeof *lanes;
        lane_mixtures mixtures = pack_lanes(gaussians, first, 1e-8F);
        memcpy(lanes, values + first, bytes);
        store(lanes, lanes_crps(&mixtures, load(lanes)));
        memcpy(values + first, lanes, bytes);
    }
}

const banp_mixture_kernels BANP_KERNEL(banp_mixture_table) = {mixture_quantiles, mixture_crps};
