#include "report/regression.h"

#include "base/cholesky.h"
#include "likelihood/mixture.h"

/* Keeps a term that the rows do not determine at 0, as a share of its own sum of squares. */
#define RIDGE 1e-9

static void solve(banp_triangle gram, double *x) {
    banp_triangle_solve(gram, x);
    banp_triangle_solve_transposed(gram, x);
}

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

static banp_triangle fit(const banp_regression *p, double *sizes, double *values, banp_arena *arena) {
    banp_triangle gram = {BANP_TAKE_ZEROED(arena, double, (size_t)p->terms *(size_t)p->terms), p->terms,
                          p->terms};
    for (size_t row = 0; row < p->rows; row++) {
        const double *z = p->z + row * (size_t)p->terms;
        for (int i = 0; i < p->terms; i++) {
            values[i] += z[i] * p->y[row];
            for (int k = 0; z[i] != 0 && k <= i; k++)
                banp_triangle_row(gram, i)[k] += z[i] * z[k];
        }
    }
    for (int i = 0; i < p->terms; i++) {
        sizes[i] = banp_triangle_row(gram, i)[i];
        banp_triangle_row(gram, i)[i] += RIDGE * sizes[i] + 1e-200;
    }
    banp_triangle_factorise(gram);
    solve(gram, values);
    return gram;
}

/* A coefficient is Σ w y, with w = (ZᵀZ)⁻¹ z. Each cluster's Σ w r is scaled up by what the fit took from it,
 * which is its share of the leverage. The degrees of freedom are the effective number of clusters, by their Σ
 * w², less one. */
void banp_regress(const banp_regression *p, banp_coefficient *found, banp_arena arena) {
    size_t terms = (size_t)p->terms, cells = terms * p->cluster_count;
    double *values = BANP_TAKE_ZEROED(&arena, double, 3 * terms + 3 * cells), *sizes = values + terms,
           *w = sizes + terms;
    double *sums = w + terms, *squares = sums + cells, *shares = squares + cells;
    banp_triangle gram = fit(p, sizes, values, &arena);
    for (size_t row = 0; row < p->rows; row++) {
        const double *z = p->z + row * terms;
        solve(gram, memcpy(w, z, terms * sizeof *w));
        double leverage = dot(w, z, p->terms), residual = p->y[row] -= dot(z, values, p->terms);
        for (size_t k = 0, cell = p->clusters[row] * terms; k < terms; k++, cell++) {
            sums[cell] += w[k] * residual;
            squares[cell] += w[k] * w[k];
            shares[cell] += w[k] * w[k] * leverage;
        }
    }
    for (size_t k = 0; k < terms; k++) {
        double total = 0, fourth = 0, variance = 0;
        for (size_t cell = k; cell < cells; cell += terms)
            total += squares[cell];
        for (size_t cell = k; cell < cells; cell += terms) {
            double kept = 1 - fmax(squares[cell] / total, shares[cell] / squares[cell]);
            variance +=
                squares[cell] > 1e-12 * total ? (kept > 1e-4 ? sums[cell] * sums[cell] / kept : NAN) : 0;
            fourth += squares[cell] * squares[cell];
        }
        memset(w, 0, terms * sizeof *w);
        w[k] = sizes[k];
        solve(gram, w); /* w[k] is the variance inflation factor */
        bool determined = sizes[k] > 0 && w[k] < 1e-3 / RIDGE;
        found[k] =
            (banp_coefficient){values[k], determined ? variance : NAN, fmax(total * total / fourth - 1, 1)};
    }
}

/* Cornish and Fisher's series, which is close from two degrees of freedom on; below that, toward the
 * Cauchy's. */
double banp_student_quantile(double level, double dof) {
    double z = banp_normal_quantile(level), s = z * z, n = fmax(dof, 2);
    double t = z * (1 + ((s + 1) / 4 + (((5 * s + 16) * s + 3) / 96 +
                                        ((((3 * s + 19) * s + 17) * s - 15) / 384 +
                                         ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160 / n) /
                                            n) /
                                           n) /
                            n);
    return t + (n - dof) * (tan(BANP_PI * (level - 0.5)) - t);
}
