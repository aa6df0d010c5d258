/* Small dense systems in double. A matrix is `order` rows of `order` entries, of which only the lower
 * triangle is used, and of that only the `band` entries left of the diagonal. */
#ifndef BANP_BASE_CHOLESKY_H
#define BANP_BASE_CHOLESKY_H

#include "base/random.h"

typedef struct banp_triangle {
    double *entries;
    int order, band;
} banp_triangle;

static inline double *banp_triangle_row(banp_triangle matrix, int row) {
    return matrix.entries + (size_t)row * (size_t)matrix.order;
}

/* A becomes L, where A = L Lᵀ. A pivot that rounding has lost becomes a tiny one. */
static inline void banp_triangle_factorise(banp_triangle a) {
    for (int i = 0; i < a.order; i++) {
        double *row = banp_triangle_row(a, i);
        for (int first = BANP_MAX(0, i - a.band), j = first; j <= i; j++) {
            const double *above = banp_triangle_row(a, j);
            double sum = row[j];
            for (int k = first; k < j; k++)
                sum -= row[k] * above[k];
            row[j] = j < i ? sum / above[j] : sqrt(BANP_MAX(sum, 1e-14 * row[i] + 1e-300));
        }
    }
}

/* x becomes L⁻¹ x. */
static inline void banp_triangle_solve(banp_triangle l, double *x) {
    for (int i = 0; i < l.order; i++) {
        const double *row = banp_triangle_row(l, i);
        for (int k = BANP_MAX(0, i - l.band); k < i; k++)
            x[i] -= row[k] * x[k];
        x[i] /= row[i];
    }
}

/* x becomes L⁻ᵀ x. */
static inline void banp_triangle_solve_transposed(banp_triangle l, double *x) {
    for (int i = l.order - 1; i >= 0; i--) {
        const double *row = banp_triangle_row(l, i);
        x[i] /= row[i];
        for (int k = BANP_MAX(0, i - l.band); k < i; k++)
            x[k] -= row[k] * x[i];
    }
}

/* u becomes L⁻ᵀ(u + ε): a draw from the Gaussian with the precision L Lᵀ and the mean L⁻ᵀ u. */
static inline void banp_triangle_draw(banp_triangle l, banp_random *random, double *u) {
    for (int i = 0; i < l.order; i++)
        u[i] += banp_random_normal(random);
    banp_triangle_solve_transposed(l, u);
}

#endif
