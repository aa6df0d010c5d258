/* Continuous readings: limits, standard errors, sites and transforms. */
#include "likelihood/censoring.h"
#include "likelihood/likelihood.h"
#include "support/check.h"

#include <float.h>

enum { SLICES = 40000 };

static const banp_column columns[] = {
    {.center = 3, .scale = 2},
    {.center = 1, .scale = 1.5, .transform = BANP_ASINH, .margin = 0.2, .ceiling = 40},
    {.scale = 2, .transform = BANP_POSITIVE, .ceiling = 3, .margin = 0.01},
    {.center = 1, .scale = 2, .transform = BANP_BOUNDED, .ceiling = 1, .margin = 0.01}};

/* f ~ N(0, variance) given f + ε > limit, from the moments of the excess of f + ε over the limit. */
static banp_tilted reference_above(double limit, double variance, double noise) {
    double total = variance + noise, z = limit / sqrt(total), sums[3] = {0};
    double step = (z > 3 ? 30 / z : 10 + fmax(-z, 0)) / SLICES, top = z > 0 ? z * z / 2 : 0;
    for (int slice = 0; slice < SLICES; slice++)
        for (int power = 0; power < 3; power++) {
            double excess = (slice + 0.5) * step;
            sums[power] += step * exp(top - (z + excess) * (z + excess) / 2) * pow(excess, power);
        }
    double shift = sums[1] / sums[0], share = variance / total;
    return (banp_tilted){log(sums[0]) - top - BANP_HALF_LOG_2PI, share * sqrt(total) * (z + shift),
                         share * (noise + variance * (sums[2] / sums[0] - shift * shift))};
}

static void test_a_limit_tilts_as_a_truncation(void **state) {
    (void)state;
    const double distances[] = {-30, -2, 0, 1, 6, 19.9, 20.1, 50, 1e4}, noises[] = {1e-8, 0.1, 30};
    for (size_t i = 0; i < BANP_COUNT(distances) * BANP_COUNT(noises); i++)
        for (int side = -1; side <= 1; side += 2) {
            double noise = noises[i % 3], limit = distances[i / 3] * sqrt(2 + noise);
            banp_observation reading = {columns, 5 + side * limit, NAN, side};
            banp_tilted found = banp_gaussian.tilt(&reading, 5, 2, noise),
                        expected = reference_above(limit, 2, noise);
            assert_close(found.log_evidence, expected.log_evidence, 1e-5);
            assert_close(found.mean, 5 + side * expected.mean, 1e-5);
            assert_close(found.variance / expected.variance, 1, 1e-3);
        }
}

static void test_a_site_gives_the_tilted_moments(void **state) {
    (void)state;
    const banp_column counts = {.scale = 1, .likelihood = BANP_COUNTS};
    const banp_observation readings[] = {{columns, 0.3, NAN, -1}, {columns, 4, NAN, 1}, {&counts, 7, NAN, 0}};
    for (size_t i = 0; i < BANP_COUNT(readings); i++) {
        banp_tilted tilted = banp_likelihood_of(readings[i].column)->tilt(&readings[i], 1, 2, 0.1);
        banp_site site = banp_site_fit(&readings[i], 1, 2, 0.1);
        double variance = 1 / (0.5 + 1 / site.variance);
        assert_close(variance, tilted.variance, 1e-9);
        assert_close(variance * (0.5 + site.mean / site.variance), tilted.mean, 1e-9);
        assert_close(site.log_scale + banp_normal_log_density(site.mean - 1, 2 + site.variance),
                     tilted.log_evidence, 1e-9);
    }
}

static void test_a_standard_error_adds_to_the_noise(void **state) {
    (void)state;
    for (size_t c = 0; c < BANP_COUNT(columns); c++) {
        double z = banp_column_standardise(&columns[c], 0.4),
               std = banp_column_standardise(&columns[c], 0.4005) -
                     banp_column_standardise(&columns[c], 0.3995);
        banp_site site = banp_site_fit(&(banp_observation){&columns[c], z, 0.001, 0}, 0, 1, 1e-6);
        assert_close(site.mean, z, 1e-9);
        assert_close(site.variance / (1e-6 + std * std), 1, 1e-4);
        assert_close(banp_known_variance(&columns[c], NAN, z), 0, 0);
    }
}

static void test_transforms_invert_and_have_their_jacobians(void **state) {
    (void)state;
    const double values[] = {-1e5, -40.5, -3, 0, 0.003, 0.2, 0.9, 39.9, 40, 41, 1e4};
    for (size_t c = 0; c < BANP_COUNT(columns); c++)
        for (size_t i = 0; i < BANP_COUNT(values); i++) {
            const banp_column *column = &columns[c];
            double y = values[i], z = banp_column_standardise(column, y), step = 1e-7 * (0.1 + fabs(y));
            assert_true(banp_column_admits_output(column, y) || banp_column_has_floor(column));
            if (!banp_column_admits_output(column, y))
                continue;
            assert_close(banp_column_restore(column, z), y, 1e-12);
            assert_close(banp_column_log_jacobian(column, y),
                         log((banp_column_standardise(column, y + step) - z) / step), 1e-5);
        }
}

static void test_a_censored_reading_scores_the_chance_of_its_side(void **state) {
    (void)state;
    const float weights[] = {0.7F, 0.3F}, means[] = {-0.5F, 0.4F}, variances[] = {0.2F, 1};
    for (size_t c = 0; c < BANP_COUNT(columns); c++) {
        banp_predictive predictive = {.mixture = {weights, means, variances, NULL, 2}, .column = &columns[c]};
        double between = 0, step = 0.6 / SLICES;
        for (int slice = 0; slice < SLICES; slice++)
            between += step * exp(banp_predictive_log_density(&predictive, 0.1 + (slice + 0.5) * step));
        double below = exp(banp_predictive_log_density(&predictive, banp_below(0.1))),
               above = exp(banp_predictive_log_density(&predictive, banp_above(0.7)));
        assert_close(below + between + above, 1, 1e-6);
        assert_close(below, banp_predictive_below(&predictive, 0.1), 1e-9);
        assert_close(banp_predictive_nearer_tail(&predictive, banp_below(0.1)), -fmin(below, 0.5), 1e-9);
        assert_close(banp_predictive_nearer_tail(&predictive, banp_above(0.7)), fmin(above, 0.5), 1e-9);
    }
}

static void test_limits_survive_both_packings(void **state) {
    (void)state;
    const double sizes[] = {0, 1e-300, 1e-9, 0.1, 1, 40, 123456.789, BANP_STANDARD_LIMIT, 1e300};
    for (size_t i = 0; i < 2 * BANP_COUNT(sizes); i++)
        for (int side = -1; side <= 1; side++) {
            double value = (i % 2 ? -1 : 1) * sizes[i / 2], found;
            double coded = side < 0 ? banp_below(value) : side > 0 ? banp_above(value) : value;
            assert_int_equal(banp_censoring(coded, &found), side);
            assert_true(isfinite(coded) && fabs(found - value) <= 1e-13 * fabs(value));
            if (fabs(value) > BANP_STANDARD_LIMIT)
                continue;
            assert_int_equal(banp_unpack_reading(banp_pack_reading((float)value, side), &found), side);
            assert_close(found, value, 1e-6);
        }
    const double plain[] = {NAN, INFINITY, -INFINITY, DBL_MAX};
    for (size_t i = 0; i < BANP_COUNT(plain); i++)
        assert_int_equal(banp_censoring(plain[i], NULL), 0);
    assert_true(isnan(banp_below(NAN)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_limit_tilts_as_a_truncation),
        cmocka_unit_test(test_a_site_gives_the_tilted_moments),
        cmocka_unit_test(test_a_standard_error_adds_to_the_noise),
        cmocka_unit_test(test_transforms_invert_and_have_their_jacobians),
        cmocka_unit_test(test_a_censored_reading_scores_the_chance_of_its_side),
        cmocka_unit_test(test_limits_survive_both_packings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
