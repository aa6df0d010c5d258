/* Generated tasks have the distributions that define their families. */
#include "base/numbers.h"
#include "support/check.h"
#include "support/families.h"
#include "synthetic/furuta.h"
#include "synthetic/gp.h"

#include <stdlib.h>
#include <string.h>

static double series_covariance(const banp_series *series, double distance) {
    double sum = 0;
    for (int m = 0; m < series->count; m++)
        sum += series->std[m] * series->std[m] * cos(m * series->frequency * distance);
    return sum;
}

static void series_have_the_kernels_covariance(void **state) {
    (void)state;
    banp_series periodic = banp_periodic_series();
    for (int i = 0; i <= 400; i++) {
        double distance = i / 100.0;
        assert_close(series_covariance(&periodic, distance), banp_periodic_covariance(distance), 1e-8);
        for (int tenths = 1; tenths <= 10; tenths++) {
            banp_series rbf = banp_rbf_series(tenths / 10.0);
            assert_in_range(rbf.count, 1, BANP_SERIES_MAX_TERMS);
            assert_close(series_covariance(&rbf, distance), banp_rbf_covariance(distance * 10 / tenths),
                         1e-8);
        }
    }
}

static void matern_transitions_keep_the_stationary_covariance(void **state) {
    (void)state;
    const double p[3][3] = {{1, 0, -1.0 / 3}, {0, 1.0 / 3, 0}, {-1.0 / 3, 0, 1}};
    for (int step = 0; step < 300; step++) {
        double distance = step ? 10 * pow(0.9, step) : 0;
        banp_transition t = banp_matern_transition(distance);
        assert_close(t.decay[0][0] - t.decay[0][2] / 3, banp_matern_covariance(distance), 1e-12);
        for (int entry = 0; entry < 9; entry++) {
            int i = entry / 3, j = entry % 3;
            double next = 0;
            for (int k = 0; k < 3; k++) {
                next += t.factor[i][k] * t.factor[j][k];
                for (int l = 0; l < 3; l++)
                    next += t.decay[i][k] * p[k][l] * t.decay[j][l];
            }
            assert_close(next, p[i][j], 1e-10);
        }
    }
}

/* Whitening a draw by the Cholesky factor of its Gram matrix must give independent standard normals. The
 * factor's small pivots are the jitter, so this sees any error of that size. */
static double whitened_squares(const banp_family *family, const double *x, double *y, size_t n) {
    double *factor = calloc(n * n, sizeof *factor), sum = 0;
    assert_non_null(factor);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double value = family->covariance(x[i] - x[j]) + (i == j ? BANP_GP_JITTER : 0);
            for (size_t k = 0; k < j; k++)
                value -= factor[i * n + k] * factor[j * n + k];
            factor[i * n + j] = i == j ? sqrt(value) : value / factor[j * n + j];
            y[i] = i == j ? y[i] / factor[i * n + i] : y[i] - factor[i * n + j] * y[j];
        }
        sum += y[i] * y[i];
    }
    free(factor);
    return sum;
}

static void gp_draws_whiten_to_standard_normals(void **state) {
    (void)state;
    enum { TASKS = 300, POINTS = 70 };
    for (int f = 0; f < 3; f++) {
        const banp_family *family = banp_family_at(f);
        double x[POINTS], y[POINTS], squares = 0, first = 0, first_squares = 0;
        for (uint64_t task = 0; task < TASKS; task++) {
            assert_true(family->generator.draw(NULL, task, POINTS, x, y));
            squares += whitened_squares(family, x, y, POINTS);
            first += x[0];
            first_squares += x[0] * x[0];
        }
        assert_close(squares / (TASKS * POINTS), 1, 0.04);
        assert_close(first / TASKS, 0, 0.25);
        assert_close(first_squares / TASKS, 4.0 / 3, 0.2);
    }
}

static void rbf_scales_has_the_mean_variance_of_its_amplitudes(void **state) {
    (void)state;
    double x[4], y[4], sum = 0;
    for (uint64_t task = 0; task < 5000; task++) {
        assert_true(banp_rbf_scales_draw(NULL, task, 4, x, y));
        sum += y[0] * y[0] + y[3] * y[3];
    }
    assert_close(sum / 10000, 0.37 + 0.02 * 0.02, 0.03);
}

static void every_family_depends_on_the_seed_alone(void **state) {
    (void)state;
    enum { POINTS = 150, SIZE = POINTS * 4 };
    for (int f = 0; banp_family_at(f); f++) {
        const banp_generator *generator = &banp_family_at(f)->generator;
        double x[3][SIZE] = {{0}}, y[3][SIZE] = {{0}};
        for (int i = 0; i < 3; i++)
            assert_true(generator->draw(generator->user, (uint64_t)i / 2, POINTS, x[i], y[i]));
        assert_memory_equal(x[0], x[1], sizeof x[0]);
        assert_memory_equal(y[0], y[1], sizeof y[0]);
        for (int i = 0; i < POINTS * generator->output_count; i++)
            assert_true(isfinite(y[0][i]) && y[0][i] != y[2][i]);
    }
}

static void fork_tasks_agree_left_of_zero_only(void **state) {
    (void)state;
    const banp_generator *fork = &family_named("fork")->generator;
    double x[64], y[64], widest[2] = {0};
    for (uint64_t task = 0; task < 20; task++) {
        assert_true(fork->draw(fork->user, task, 64, x, y));
        for (int i = 0; i < 64; i++)
            widest[x[i] > 0] = fmax(widest[x[i] > 0], fabs(y[i] - 0.5 * sin(2 * x[i])));
    }
    assert_true(widest[0] < 0.25 && widest[1] > 1);
}

static double energy(const banp_furuta *p, const double state[4]) {
    double s = sin(state[1]), c = cos(state[1]);
    return (p->arm_inertia + p->pendulum_inertia * s * s) * state[2] * state[2] / 2 +
           p->coupling * c * state[2] * state[3] + p->pendulum_inertia * state[3] * state[3] / 2 +
           p->weight * (1 - c);
}

/* The relative change of energy over a second without torques. */
static double energy_drift(double damping, int steps) {
    const banp_furuta pendulum = {0.018, 0.003, 0.004, 0.15, {damping, damping}};
    static const float no_kicks[200];
    double state[4] = {0, 2.5, 3, -1}, before = energy(&pendulum, state);
    for (int done = 0; done < steps; done += 100)
        banp_furuta_advance(&pendulum, state, 1.0 / steps, 100, no_kicks);
    return energy(&pendulum, state) / before - 1;
}

static void furuta_conserves_energy_as_the_step_shrinks(void **state) {
    (void)state;
    assert_close(energy_drift(0, 10000) / energy_drift(0, 100000), 10, 0.05);
    assert_close(energy_drift(0, 1000000), 0, 1e-4);
    assert_true(energy_drift(1e-3, 100000) < -0.05);
}

/* One step at a time, the sine and cosine come from the C library. */
static void furuta_rotations_match_the_exact_sines(void **state) {
    (void)state;
    const banp_furuta pendulum = {0.018, 0.003, 0.004, 0.15, {2e-4, 5e-4}};
    float kicks[200];
    for (int i = 0; i < 200; i++)
        kicks[i] = (float)sin(i * i);
    for (int speed = 10; speed <= 100; speed += 45) {
        double together[4] = {0, 1, 2, speed}, singly[4] = {0, 1, 2, speed};
        banp_furuta_advance(&pendulum, together, 1e-3, 100, kicks);
        for (size_t i = 0; i < 100; i++)
            banp_furuta_advance(&pendulum, singly, 1e-3, 1, kicks + 2 * i);
        for (int j = 0; j < 4; j++)
            assert_close(together[j], singly[j], 1e-10);
    }
}

static void an_unknown_family_lists_the_known_ones(void **state) {
    (void)state;
    const banp_family *family;
    banp_error error;
    assert_int_equal(banp_family_find("rbg", &family, &error), BANP_BAD_ARGUMENT);
    assert_non_null(strstr(error.message, "'rbg'; choose from rbf, periodic, matern"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_have_the_kernels_covariance),
        cmocka_unit_test(matern_transitions_keep_the_stationary_covariance),
        cmocka_unit_test(gp_draws_whiten_to_standard_normals),
        cmocka_unit_test(rbf_scales_has_the_mean_variance_of_its_amplitudes),
        cmocka_unit_test(every_family_depends_on_the_seed_alone),
        cmocka_unit_test(fork_tasks_agree_left_of_zero_only),
        cmocka_unit_test(furuta_conserves_energy_as_the_step_shrinks),
        cmocka_unit_test(furuta_rotations_match_the_exact_sines),
        cmocka_unit_test(an_unknown_family_lists_the_known_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
