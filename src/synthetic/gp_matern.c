/* The Matérn-5/2 kernel, in its exact state-space form. */
#include "synthetic/family_random.h"
#include "synthetic/gp.h"

#include <string.h>

#define RATE (2.23606797749978969641 / 0.25) /* a = RATE · distance */
#define FAR 10.0                             /* a distance over which nothing is remembered */

double banp_matern_covariance(double distance) {
    double a = RATE * fabs(distance);
    return (1 + a + a * a / 3) * exp(-a);
}

/* The stationary covariance of two linear functions of the state (f, f′, f″). */
static double stationary(const double u[3], const double v[3]) {
    return u[0] * v[0] + u[2] * v[2] + (u[1] * v[1] - u[0] * v[2] - u[2] * v[0]) / 3;
}

/* Between close points a pivot is the rounding error of a difference, and counts as 0. */
static double inverse_root(double pivot) {
    return pivot > 1e-14 ? 1 / sqrt(pivot) : 0;
}

/* The noise keeps the covariance P stationary, so its own is Q = P − A P Aᵀ. That is factored from f″ down to
 * f, the order of falling variance. */
banp_transition banp_matern_transition(double distance) {
    double a = RATE * distance, h = a * a / 2, e = exp(-a);
    double f[3] = {e * (1 + a + h), e * (a + 2 * h), e * h};
    double g[3] = {-e * h, e * (1 + a - 2 * h), e * (a - h)};
    double k[3] = {e * (h - a), e * (2 * h - 3 * a), e * (1 - 2 * a + h)};
    double kk = 1 - stationary(k, k), first = inverse_root(kk);
    double gk = -stationary(g, k) * first, fk = (-1.0 / 3 - stationary(f, k)) * first;
    double gg = 1.0 / 3 - stationary(g, g) - gk * gk, second = inverse_root(gg);
    double fg = (-stationary(f, g) - fk * gk) * second;
    double ff = 1 - stationary(f, f) - fk * fk - fg * fg;
    banp_transition transition = {
        .decay = {{f[0], f[1], f[2]}, {g[0], g[1], g[2]}, {k[0], k[1], k[2]}},
        .factor = {{sqrt(BANP_MAX(ff, 0)), fg, fk}, {0, gg * second, gk}, {0, 0, kk * first}}};
    return transition;
}

static void advance(double state[3], double distance, banp_dice *dice) {
    banp_transition transition = banp_matern_transition(distance);
    double next[3] = {0};
    for (int j = 0; j < 3; j++) {
        double normal = banp_dice_normal(dice);
        for (int i = 0; i < 3; i++)
            next[i] += transition.decay[i][j] * state[j] + transition.factor[i][j] * normal;
    }
    memcpy(state, next, sizeof next);
}

/* Sorted uniform points are the partial sums of exponential gaps, over the sum of them all. */
static void draw_sorted(banp_dice *dice, int points, double *x) {
    double sum = 0;
    for (int i = 0; i < points; i++)
        x[i] = sum -= log(banp_dice_uniform(dice, 0, 1));
    sum -= log(banp_dice_uniform(dice, 0, 1));
    for (int i = 0; i < points; i++)
        x[i] = -2 + x[i] * (4 / sum);
}

bool banp_matern_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_dice dice = banp_dice_start(seed);
    draw_sorted(&dice, points, x);
    double state[3] = {0}, last = -2 - FAR;
    for (int i = 0; i < points; i++) {
        advance(state, x[i] - last, &dice);
        last = x[i];
        y[i] = state[0] + sqrt(BANP_GP_JITTER) * banp_dice_normal(&dice);
        /* The new point takes a random place among the earlier ones, which shuffles them. */
        size_t place = banp_random_below(&dice.random, (size_t)i + 1);
        double value = y[i];
        x[i] = x[place];
        y[i] = y[place];
        x[place] = last;
        y[place] = value;
    }
    return true;
}
