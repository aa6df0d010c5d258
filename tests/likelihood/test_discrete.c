/* The likelihoods of whole numbers against sums over a fine grid of the link. */
#include "likelihood/likelihood.h"
#include "query/acquisition.h"
#include "support/check.h"

enum { SLICES = 1500, DRAWS = 20000 };

/* A prediction whose link is one Gaussian. The column's center and scale are awkward on purpose. */
typedef struct example {
    banp_likelihood_kind kind;
    double companion, mean, variance, noise; /* on the link's scale */
} example;

typedef struct prediction {
    banp_column column;
    float weight, mean, variance, noise;
    banp_predictive predictive;
} prediction;

static banp_predictive *predict(example given, prediction *made) {
    *made = (prediction){.column = {.center = -0.5, .scale = 2, .likelihood = given.kind},
                         .weight = 1,
                         .mean = (float)((given.mean + 0.5) / 2),
                         .variance = (float)((given.variance + given.noise) / 4),
                         .noise = (float)(given.noise / 4)};
    made->predictive.mixture = (banp_mixture){&made->weight, &made->mean, &made->variance, &made->noise, 1};
    made->predictive.column = &made->column;
    made->predictive.companion = given.companion;
    return &made->predictive;
}

/* The variance of what the reading depends on: a count has its noise in the dispersion. */
static double link_variance(example given) {
    return given.variance + (given.kind == BANP_COUNTS ? 0 : given.noise);
}

static double rate_of(example given, double link) {
    return (isnan(given.companion) ? 1 : given.companion) * exp(link);
}

static double log_chance(example given, double y, double link) {
    double n = given.companion, shape = 1 / (given.noise + 1e-7), rate = rate_of(given, link);
    if (given.kind == BANP_BINARY)
        return log(erfc((y > 0 ? -link : link) / sqrt(2)) / 2);
    if (given.kind == BANP_BINOMIAL)
        return lgamma(n + 1) - lgamma(y + 1) - lgamma(n - y + 1) - y * log1p(exp(-link)) -
               (n - y) * log1p(exp(link));
    return lgamma(y + shape) - lgamma(shape) - lgamma(y + 1) - shape * log1p(rate / shape) -
           y * log1p(shape / rate);
}

static double log_joint(example given, double y, double link) {
    return log_chance(given, y, link) + banp_normal_log_density(link - given.mean, link_variance(given));
}

/* The link given y. Its density is log-concave, so the mode and both ends can be searched for. */
static banp_tilted reference_tilt(example given, double y) {
    double low = -35, high = 35, ends[2], sums[3] = {0};
    for (int i = 0; i < 80; i++) {
        double third = (high - low) / 3;
        if (log_joint(given, y, low + third) < log_joint(given, y, high - third))
            low += third;
        else
            high -= third;
    }
    double top = log_joint(given, y, low);
    for (int side = 0; side < 2; side++)
        for (ends[side] = side ? 1e-5 : -1e-5; log_joint(given, y, low + ends[side]) > top - 20;)
            ends[side] *= 1.5;
    double step = (ends[1] - ends[0]) / SLICES;
    for (int slice = 0; slice < SLICES; slice++) {
        double gap = ends[0] + slice * step, mass = exp(log_joint(given, y, low + gap) - top) * step;
        for (int power = 0; power < 3; power++)
            sums[power] += mass * pow(gap, power);
    }
    double shift = sums[1] / sums[0];
    return (banp_tilted){top + log(sums[0]), low + shift, sums[2] / sums[0] - shift * shift};
}

/* P(reading ≤ k) falls with the link at the rate c · P(reading = k | link), so by parts it is the integral of
 * that rate times the Gaussian's CDF. */
static double reference_cdf(example given, double k) {
    if (given.kind == BANP_BINARY)
        return k >= 1 ? 1 : banp_normal_cdf(-given.mean / sqrt(1 + link_variance(given)));
    if (given.kind == BANP_BINOMIAL && k >= given.companion)
        return 1;
    bool counts = given.kind == BANP_COUNTS;
    double b = counts ? 1 / (given.noise + 1e-7) : given.companion - k,
           offset = counts ? log(b / rate_of(given, 0)) : 0, std = sqrt(link_variance(given));
    double center = offset + log((k + 1) / b), below = 8 / sqrt(fmin(k + 1, b)) + 8 / (k + 1),
           above = 8 / sqrt(fmin(k + 1, b)) + 12 / b;
    int slices = (int)fmax(SLICES, 2 * (below + above) / std);
    double step = (below + above) / slices, sum = 0;
    for (int slice = 0; slice < slices; slice++) {
        double link = center - below + slice * step;
        sum += exp(log_chance(given, k, link)) * (counts ? k + b : b) / (1 + exp(offset - link)) *
               banp_normal_cdf((link - given.mean) / std);
    }
    return sum * step;
}

static void for_each_example(void (*check)(example)) {
    const double variances[] = {1e-3, 0.05, 0.5, 2, 8}, trials[] = {1, 2, 7, 20, 60, 1000, 1e5},
                 logits[] = {-9, -3, 0.3, 2, 6}, log_rates[] = {-8, -2, 0.5, 2.7, 4, 7, 13.8},
                 dispersions[] = {1e-5, 0.1, 1, 6};
    for (size_t v = 0; v < BANP_COUNT(variances); v++) {
        for (size_t m = 0; m < BANP_COUNT(logits); m++) {
            check((example){BANP_BINARY, NAN, logits[m] / 2, variances[v], 0.3});
            for (size_t n = 0; n < BANP_COUNT(trials); n++)
                check((example){BANP_BINOMIAL, trials[n], logits[m], variances[v], variances[v] / 2});
        }
        for (size_t m = 0; m < BANP_COUNT(log_rates); m++)
            for (size_t d = 0; d < BANP_COUNT(dispersions); d++)
                check((example){BANP_COUNTS, d % 2 ? NAN : 0.4, log_rates[m], variances[v], dispersions[d]});
    }
}

static void check_near(example given, const char *what, double y, double actual, double expected,
                       double tolerance) {
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%s at %g is %g, not %g: kind %d, companion %g, link %g ± √%g, noise %g", what, y, actual,
                 expected, (int)given.kind, given.companion, given.mean, given.variance, given.noise);
}

static double most_of(example given) {
    return given.kind == BANP_BINARY ? 1 : given.kind == BANP_BINOMIAL ? given.companion : 0x1p24;
}

/* For a CDF, and twice this for a log probability. Much noise makes a reading very skewed. */
static double tolerance_of(example given) {
    return given.noise < 1 ? 0.005 : 0.012;
}

/* Readings from both far tails and the middle. */
static const double levels[] = {1e-12, 0.001, 0.05, 0.3, 0.5, 0.7, 0.95, 0.999, 1 - 1e-12};

static double reading_at(example given, size_t level) {
    prediction made;
    return fmin(banp_discrete_quantile(predict(given, &made), levels[level]), most_of(given));
}

static void check_tilt(example given) {
    prediction made;
    predict(given, &made);
    double share = given.variance / link_variance(given), tolerance = link_variance(given) < 1 ? 0.003 : 0.02;
    for (size_t l = 0; l < BANP_COUNT(levels); l++) {
        banp_observation reading = {&made.column, reading_at(given, l), given.companion, 0};
        banp_tilted link = reference_tilt(given, reading.y),
                    found = banp_likelihood_of(&made.column)
                                ->tilt(&reading, (given.mean + 0.5) / 2, given.variance / 4, given.noise / 4);
        double variance = given.variance * (1 - share) + share * share * link.variance;
        check_near(given, "evidence", reading.y, found.log_evidence, link.log_evidence, tolerance);
        check_near(given, "mean", reading.y, 2 * found.mean - 0.5,
                   given.mean + share * (link.mean - given.mean), 2 * tolerance * sqrt(variance));
        check_near(given, "variance", reading.y, 4 * found.variance, variance, 5 * tolerance * variance);
    }
}

static void test_tilted_moments(void **state) {
    (void)state;
    for_each_example(check_tilt);
}

static void check_probabilities(example given) {
    prediction made;
    banp_predictive *predictive = predict(given, &made);
    const banp_likelihood *likelihood = banp_likelihood_of(&made.column);
    for (size_t l = 0; l < BANP_COUNT(levels); l++) {
        double y = reading_at(given, l), cdf = likelihood->cdf(predictive, y);
        double expected = reference_tilt(given, y).log_evidence;
        check_near(given, "log probability", y, likelihood->log_density(predictive, y), expected,
                   2 * tolerance_of(given));
        check_near(given, "CDF", y, cdf, reference_cdf(given, y), tolerance_of(given));
        assert_true(cdf >= levels[l] || y == most_of(given));
        assert_true(likelihood->cdf(predictive, y - 1) < levels[l]);
        assert_close(likelihood->cdf(predictive, y + 0.5), cdf, 0);
        assert_close(banp_predictive_below(predictive, y + 1), cdf, 0);
    }
}

static void test_probabilities_cdfs_and_quantiles(void **state) {
    (void)state;
    for_each_example(check_probabilities);
}

static void check_steps(example given) {
    prediction made;
    banp_predictive *predictive = predict(given, &made);
    const banp_likelihood *likelihood = banp_likelihood_of(&made.column);
    double sum = 0, before = 0, median = reading_at(given, 4);
    for (int k = 0; k <= fmin(most_of(given), 4 * BANP_SMALL_COUNTS); k++) {
        double cdf = likelihood->cdf(predictive, k);
        check_near(given, "sum", k, sum += exp(likelihood->log_density(predictive, k)), cdf,
                   tolerance_of(given));
        assert_true(cdf >= before && cdf <= 1);
        before = cdf;
    }
    for (int k = -50; k < 50 && median < most_of(given); k++)
        assert_true(likelihood->cdf(predictive, median + k) <=
                    likelihood->cdf(predictive, median + k + 1) + 1e-7);
}

static void test_the_cdf_rises_by_the_probabilities(void **state) {
    (void)state;
    for_each_example(check_steps);
}

/* A tail is at least its first term, and in these two it is little more. */
static void test_surprise_counts_the_reading_in_its_tail(void **state) {
    (void)state;
    prediction made;
    example rare = {BANP_COUNTS, NAN, -4, 0.1, 1e-5}, sure = {BANP_BINOMIAL, 100, 7, 0.1, 0.1};
    const double readings[] = {1, 2, 5, 30};
    assert_close(banp_surprise(banp_predictive_nearer_tail(predict(rare, &made), 0)), 0, 0);
    for (size_t i = 0; i < BANP_COUNT(readings); i++) {
        double y = readings[i];
        assert_close(log(banp_predictive_nearer_tail(predict(rare, &made), y)) -
                         reference_tilt(rare, y).log_evidence,
                     0.2, 0.3);
        assert_close(log(-banp_predictive_nearer_tail(predict(sure, &made), 100 - y)) -
                         reference_tilt(sure, 100 - y).log_evidence,
                     0.2, 0.3);
    }
}

static const example ordinary[] = {
    {BANP_BINARY, NAN, 0.7, 1.5, 0.3}, {BANP_BINOMIAL, 1, -1, 1, 0.5},     {BANP_BINOMIAL, 12, 1, 2, 0.2},
    {BANP_BINOMIAL, 900, -6, 0.3, 1},  {BANP_BINOMIAL, 5000, 0, 0.1, 0.1}, {BANP_COUNTS, NAN, -3, 0.5, 1},
    {BANP_COUNTS, 2.5, 1, 0.2, 0.3},   {BANP_COUNTS, NAN, 3, 1e-3, 1e-5},  {BANP_COUNTS, 10, 4, 0.1, 0.05}};

static void test_moments_and_crps_are_sums_over_the_readings(void **state) {
    (void)state;
    for (size_t e = 0; e < BANP_COUNT(ordinary); e++) {
        prediction made;
        banp_predictive *predictive = predict(ordinary[e], &made);
        const banp_likelihood *likelihood = banp_likelihood_of(&made.column);
        double sums[3] = {0}, crps[3] = {0}, end = reading_at(ordinary[e], 8),
               readings[3] = {0, reading_at(ordinary[e], 5), end};
        for (int k = 0; k <= end; k++) {
            double chance = exp(likelihood->log_density(predictive, k));
            for (int i = 0; i < 3; i++) {
                sums[i] += chance * pow(k, i);
                crps[i] += pow(sums[0] - (readings[i] <= k), 2);
            }
        }
        banp_moments moments = likelihood->moments(predictive, true);
        assert_close(sums[0], 1, 1e-3);
        assert_close(moments.mean / sums[1], 1, 0.002);
        assert_close(moments.std / sqrt(sums[2] - sums[1] * sums[1]), 1, 0.01);
        for (int i = 0; i < 3; i++)
            assert_close(banp_discrete_crps(predictive, readings[i]) / crps[i], 1, 0.01);
    }
}

static void test_draws_follow_the_cdf_and_the_moments(void **state) {
    (void)state;
    for (size_t e = 0; e < BANP_COUNT(ordinary); e++) {
        example given = ordinary[e];
        prediction made;
        banp_predictive *predictive = predict(given, &made);
        const banp_likelihood *likelihood = banp_likelihood_of(&made.column);
        banp_random random = banp_random_stream(e, 0);
        double readings[BANP_COUNT(levels)], shares[BANP_COUNT(levels)] = {0}, first = 0, second = 0;
        for (size_t l = 0; l < BANP_COUNT(levels); l++)
            readings[l] = reading_at(given, l);
        for (int i = 0; i < DRAWS; i++) {
            double f = made.mean + sqrt(given.variance / 4) * banp_normal_quantile((i + 0.5) / DRAWS);
            double y = likelihood->draw(&made.column, given.companion, f, sqrt(given.noise / 4), &random),
                   expected = likelihood->draw(&made.column, given.companion, f, sqrt(given.noise / 4), NULL);
            assert_true(banp_is_count(y) && y <= most_of(given));
            first += expected / DRAWS;
            second += expected * expected / DRAWS;
            for (size_t l = 0; l < BANP_COUNT(levels); l++)
                shares[l] += (double)(y <= readings[l]) / DRAWS;
        }
        for (size_t l = 0; l < BANP_COUNT(levels); l++)
            check_near(given, "share", readings[l], shares[l], likelihood->cdf(predictive, readings[l]),
                       0.012);
        double mean = likelihood->moments(predictive, true).mean;
        check_near(given, "expected reading", NAN, first, mean, 0.003 * mean);
        double std = sqrt(second - first * first);
        check_near(given, "its std", NAN, likelihood->moments(predictive, false).std, std, 0.02 * std);
    }
}

static void test_what_a_search_asks_of_a_rate(void **state) {
    (void)state;
    for (size_t e = 0; e < BANP_COUNT(ordinary); e++) {
        example given = ordinary[e];
        prediction made;
        banp_predictive *predictive = predict(given, &made);
        double best = banp_rate_quantile(predictive, 0.7), below = 0, mean = 0, gain = 0, loss = 0,
               entropy = 0;
        for (int i = 0; i < DRAWS; i++) {
            double f = made.mean + sqrt(given.variance / 4) * banp_normal_quantile((i + 0.5) / DRAWS);
            double rate =
                banp_likelihood_of(&made.column)->draw(&made.column, 1, f, sqrt(given.noise / 4), NULL);
            below += (double)(rate < best) / DRAWS;
            mean += rate / DRAWS;
            gain += fmax(rate - best, 0) / DRAWS;
            loss += fmax(best - rate, 0) / DRAWS;
            entropy -= (rate * log(rate) + (1 - rate) * log1p(-rate)) / DRAWS;
        }
        assert_close(below, 0.7, 1e-3);
        assert_close(banp_rate_mean(predictive) / mean, 1, 2e-3);
        assert_close(banp_rate_improvement(predictive, best, 1) / gain, 1, 0.015);
        assert_close(banp_rate_improvement(predictive, best, -1) / loss, 1, 0.015);
        assert_close(banp_rate_improvement(predictive, 1e6, 1), mean - 1e6, 1e-6);
        if (given.kind == BANP_BINARY)
            assert_close(banp_discrete_information(predictive),
                         -mean * log(mean) - (1 - mean) * log1p(-mean) - entropy, 1e-3);
    }
    /* Many trials at a chance near ½ read the link with a variance of 4 / n. */
    prediction made;
    assert_close(banp_discrete_information(predict((example){BANP_BINOMIAL, 4000, 0, 0.01, 0.002}, &made)),
                 log(1 + 0.01 / 0.003) / 2, 0.005);
}

/* Members that disagree a little, each with a rare wide component. */
static void test_a_mixture_is_close_to_the_sum_of_its_components(void **state) {
    (void)state;
    const float weights[] = {0.31F, 0.02F, 0.32F, 0.01F, 0.3F, 0.04F},
                means[] = {0.6F, 0.7F, 0.75F, 0.9F, 0.68F, 0.5F},
                variances[] = {0.06F, 0.5F, 0.07F, 0.6F, 0.08F, 0.45F},
                noises[] = {0.02F, 0.02F, 0.025F, 0.025F, 0.03F, 0.03F};
    for (int kind = BANP_BINARY; kind <= BANP_COUNTS; kind++) {
        example part = {(banp_likelihood_kind)kind, kind == BANP_BINARY ? NAN : 30, 0, 0, 0};
        prediction made;
        banp_predictive *predictive = predict(part, &made);
        predictive->mixture = (banp_mixture){weights, means, variances, noises, BANP_COUNT(weights)};
        for (size_t l = 2; l + 2 < BANP_COUNT(levels); l++) {
            double y = banp_discrete_quantile(predictive, levels[l]), cdf = 0, chance = 0;
            for (size_t k = 0; k < BANP_COUNT(weights); k++) {
                part = (example){part.kind, part.companion, 2 * means[k] - 0.5,
                                 4 * (variances[k] - noises[k]), 4 * noises[k]};
                cdf += weights[k] * reference_cdf(part, y);
                chance += weights[k] * exp(reference_tilt(part, y).log_evidence);
            }
            check_near(part, "CDF", y, banp_likelihood_at(kind)->cdf(predictive, y), cdf, 0.005);
            check_near(part, "log probability", y, banp_predictive_log_density(predictive, y), log(chance),
                       0.03);
        }
    }
}

static void test_absurd_predictions_stay_finite(void **state) {
    (void)state;
    const double means[] = {-1e6, -50, 0, 50, 1e6}, variances[] = {1e-30, 300, 1e30};
    for (int kind = BANP_BINARY; kind <= BANP_COUNTS; kind++)
        for (int i = 0; i < 5 * 3 * 3 * 2; i++) {
            example given = {(banp_likelihood_kind)kind, i / 45 ? 0 : 1e6, means[i % 5], variances[i / 5 % 3],
                             variances[i / 15 % 3]};
            prediction made;
            banp_predictive *predictive = predict(given, &made);
            banp_moments moments = banp_likelihood_at(kind)->moments(predictive, true);
            double cdf = banp_likelihood_at(kind)->cdf(predictive, 20);
            check_near(given, "CDF", 20, cdf, 0.5, 0.5);
            check_near(given, "a summary", 0,
                       moments.mean + moments.std + banp_predictive_log_density(predictive, 0) +
                           banp_discrete_crps(predictive, 0) + banp_discrete_quantile(predictive, 0.9),
                       0, 1e300);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tilted_moments),
        cmocka_unit_test(test_probabilities_cdfs_and_quantiles),
        cmocka_unit_test(test_the_cdf_rises_by_the_probabilities),
        cmocka_unit_test(test_surprise_counts_the_reading_in_its_tail),
        cmocka_unit_test(test_moments_and_crps_are_sums_over_the_readings),
        cmocka_unit_test(test_draws_follow_the_cdf_and_the_moments),
        cmocka_unit_test(test_what_a_search_asks_of_a_rate),
        cmocka_unit_test(test_a_mixture_is_close_to_the_sum_of_its_components),
        cmocka_unit_test(test_absurd_predictions_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
