/* The summaries of a mixture against numerical integrals, and each variant of the kernels against them. */
#include "kernels/mixture.h"
#include "likelihood/mixture.h"
#include "query/acquisition.h"
#include "support/check.h"

enum { MOST = 40, MIXTURES = 19, SLICES = 20000 };

typedef struct mixtures {
    int count;
    float weight[MOST], mean[MIXTURES][MOST], variance[MIXTURES][MOST];
    float scratch[MOST * (3 * BANP_LANES + 1)];
} mixtures;

/* `variety` is the spread of the components' log-deviations and log-weights. */
static void draw_mixtures(uint64_t seed, int count, double variety, mixtures *set) {
    banp_random random = banp_random_stream(seed, 0);
    float total = 0;
    set->count = count;
    for (int k = 0; k < count; k++) {
        total += set->weight[k] = (float)exp(2 * variety * banp_random_normal(&random));
        for (int i = 0; i < MIXTURES; i++) {
            set->mean[i][k] = (float)banp_random_normal(&random);
            set->variance[i][k] = (float)exp(2 * variety * banp_random_normal(&random) - 2);
        }
    }
    for (int k = 0; k < count; k++)
        set->weight[k] /= total;
}

static banp_mixture mixture_of(const mixtures *set, int index) {
    return (banp_mixture){set->weight, set->mean[index], set->variance[index], NULL, set->count};
}

static banp_gaussians gaussians_of(mixtures *set) {
    return (banp_gaussians){set->weight, set->mean[0], set->variance[0], MOST,
                            set->count,  MIXTURES,     set->scratch};
}

static void test_normal_quantile_inverts_the_cdf(void **state) {
    (void)state;
    for (int i = 0; i <= 3700; i++)
        assert_close(banp_normal_quantile(banp_normal_cdf(-0.01 * i)), -0.01 * i, 1e-11);
    assert_close(banp_normal_quantile(0.975), 1.959963984540054, 1e-12);
}

static void check_quantiles(const banp_kernels *kernels, mixtures *set) {
    const double wanted[] = {1e-9, 0.001, 0.05, 0.1, 0.15, 0.3, 0.5, 0.55, 0.7, 0.95, 0.2, 1 - 1e-9};
    enum { LEVELS = BANP_COUNT(wanted) };
    banp_level levels[LEVELS];
    for (int l = 0; l < LEVELS; l++)
        levels[l] =
            (banp_level){(float)banp_normal_quantile(wanted[l]), (float)fmin(wanted[l], 1 - wanted[l])};
    float found[MIXTURES][LEVELS];
    banp_gaussians gaussians = gaussians_of(set);
    kernels->mixture->quantiles(&gaussians, levels, LEVELS, found[0]);
    for (int i = 0; i < MIXTURES; i++)
        for (int l = 0; l < LEVELS; l++) {
            banp_mixture mixture = mixture_of(set, i);
            double rounding = 1e-6 * (1 + fabsf(found[i][l])), slack = 1e-4 * levels[l].tail;
            assert_true(banp_mixture_cdf(&mixture, found[i][l] - rounding) <= wanted[l] + slack);
            assert_true(banp_mixture_cdf(&mixture, found[i][l] + rounding) >= wanted[l] - slack);
        }
}

static void test_quantiles_invert_the_cdf(void **state) {
    (void)state;
    const int counts[] = {1, 2, 3, 12, MOST};
    static mixtures set;
    for (int variant = 0; banp_kernels_supported(variant); variant++)
        for (int seed = 0; seed < 40; seed++) {
            draw_mixtures((uint64_t)seed, counts[seed % 5], 0.1 * seed, &set);
            check_quantiles(banp_kernels_supported(variant), &set);
        }
}

static void test_crps_is_the_integral_of_the_squared_cdf_error(void **state) {
    (void)state;
    static mixtures set;
    draw_mixtures(1, 5, 0.3, &set);
    banp_mixture last = mixture_of(&set, MIXTURES - 1);
    double integral = 0, step = 20.0 / SLICES;
    for (int slice = 0; slice < SLICES; slice++) {
        double z = -10 + (slice + 0.5) * step, miss = banp_mixture_cdf(&last, z) - (z > 0.5);
        integral += miss * miss * step;
    }
    for (int variant = 0; banp_kernels_supported(variant); variant++) {
        float values[MIXTURES] = {NAN, [MIXTURES - 1] = 0.5F};
        banp_gaussians gaussians = gaussians_of(&set);
        banp_kernels_supported(variant)->mixture->crps(&gaussians, values);
        assert_close(values[MIXTURES - 1], integral, 1e-5);
        assert_true(isnan(values[0]));
    }
}

static void check_integrals(const banp_column *column, double tolerance) {
    static mixtures set;
    draw_mixtures(2, 4, 0.3, &set);
    banp_mixture mixture = mixture_of(&set, 0);
    double mass = 0, first = 0, second = 0, gain = 0, loss = 0, step = 20.0 / SLICES;
    double best = banp_column_restore(column, 0.3);
    for (int slice = 0; slice < SLICES; slice++) {
        double z = -10 + (slice + 0.5) * step, value = banp_column_restore(column, z);
        double share = exp(banp_mixture_log_density(&mixture, z)) * step;
        mass += share;
        first += share * value;
        second += share * value * value;
        gain += share * fmax(value - best, 0);
        loss += share * fmax(best - value, 0);
    }
    banp_moments moments = banp_mixture_moments(&mixture, column, true);
    assert_close(mass, 1, 1e-6);
    assert_close(moments.mean, first, tolerance);
    assert_close(moments.std, sqrt(second - first * first), tolerance);
    assert_close(banp_mixture_improvement(&mixture, column, best, NAN, 1) / gain, 1, 10 * tolerance);
    assert_close(banp_mixture_improvement(&mixture, column, best, NAN, -1) / loss, 1, 10 * tolerance);
}

static void test_moments_and_improvement_are_integrals_in_the_users_units(void **state) {
    (void)state;
    check_integrals(&(banp_column){.center = 3, .scale = 2}, 1e-5);
    check_integrals(&(banp_column){.scale = 2, .transform = BANP_POSITIVE, .ceiling = 3, .margin = 0.01},
                    1e-3);
    check_integrals(
        &(banp_column){.center = 1, .scale = 2, .transform = BANP_BOUNDED, .ceiling = 1, .margin = 0.01},
        1e-3);
}

static void test_far_tails_keep_their_digits(void **state) {
    (void)state;
    const float one = 1, zero = 0;
    banp_mixture standard = {&one, &zero, &one, NULL, 1};
    assert_close(banp_mixture_nearer_tail(&standard, 20) / banp_normal_cdf(-20), 1, 1e-12);
    assert_close(banp_mixture_nearer_tail(&standard, -20) / banp_normal_cdf(-20), -1, 1e-12);
    assert_close(banp_surprise(banp_mixture_nearer_tail(&standard, 2.5758293035489)), 2, 1e-9);
    assert_close(banp_mixture_log_density(&standard, 1e6), -5e11, 1e-9);
    assert_true(isfinite(banp_surprise(banp_mixture_nearer_tail(&standard, 1e9))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_normal_quantile_inverts_the_cdf),
        cmocka_unit_test(test_quantiles_invert_the_cdf),
        cmocka_unit_test(test_crps_is_the_integral_of_the_squared_cdf_error),
        cmocka_unit_test(test_moments_and_improvement_are_integrals_in_the_users_units),
        cmocka_unit_test(test_far_tails_keep_their_digits),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
