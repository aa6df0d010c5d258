/* log(G_a / G_b) − η has the cumulant function K(s) = log Γ(a + s) + log Γ(b − s) − mean · s + variance · s²
 * / 2, less a constant. Where K′(s) = 0, Barndorff-Nielsen's formula gives its tail as Φ(−w − log(u / w) /
 * w), with u = s √K″ and w = ±√(−2 K). Each log Γ(z) here is Stirling's series at z + 2, less log(z (z + 1)).
 */
#include "likelihood/saddlepoint.h"

#include "likelihood/mixture.h"

/* The formula is 0 / 0 at u = 0. */
#define LEAST_U 3e-4

static double digamma(double z) {
    double inverse = 1 / (z + 2);
    return log(z + 2) - inverse * (0.5 + inverse / 12) - 1 / z - 1 / (z + 1);
}

static double trigamma(double z) {
    double inverse = 1 / (z + 2);
    return inverse * (1 + inverse * (0.5 + inverse / 6)) + 1 / (z * z) + 1 / ((z + 1) * (z + 1));
}

/* s ψ(x + s) − log Γ(x + s) + log Γ(x), in a form that keeps its digits for a large x. */
static double divergence(double x, double s) {
    double z = x + s, top = z + 2;
    return s - (x + 1.5) * log1p(s / (x + 2)) - s / (2 * top) + s * s / (12 * (x + 2) * top * top) +
           log1p(s / x) - s / z + log1p(s / (x + 1)) - s / (z + 1);
}

double banp_gamma_ratio_tail(double a, double b, double mean, double variance) {
    double s = 0, curvature = trigamma(a) + trigamma(b) + variance, step = INFINITY;
    for (int i = 0; i < 100 && step * step * curvature > 1e-9; i++) { /* Newton's, kept short of the poles */
        step = (mean - variance * s - digamma(a + s) + digamma(b - s)) / curvature;
        s += step / (1 + fabs(step) / (step < 0 ? a + s : b - s));
        curvature = trigamma(a + s) + trigamma(b - s) + variance;
    }
    if (s * s * curvature < LEAST_U * LEAST_U)
        s = LEAST_U / sqrt(curvature);
    double u = s * sqrt(trigamma(a + s) + trigamma(b - s) + variance),
           w = copysign(sqrt(2 * (divergence(a, s) + divergence(b, -s)) + variance * s * s), s);
    return fabs(w) < 40 ? banp_normal_cdf(-w - log(u / w) / w) : s < 0;
}
