/* Draws from Gaussian processes on (−2, 2), in time linear in the number of points. */
#ifndef BANP_SYNTHETIC_GP_H
#define BANP_SYNTHETIC_GP_H

#include "banp/family.h"

enum { BANP_SERIES_MAX_TERMS = 64 };

/* f(x) = Σ_m std[m] (a_m cos(m ω x) + b_m sin(m ω x)) with standard normal a and b. Its covariance is the
 * kernel's, repeated with the period 2π/ω, to within 1e-8 on the range of x. */
typedef struct banp_series {
    double frequency; /* ω */
    int count;
    double std[BANP_SERIES_MAX_TERMS];
} banp_series;

/* Of the kernel exp(−d²/2l²), for a length l of at least 0.1. */
banp_series banp_rbf_series(double length);
banp_series banp_periodic_series(void);

/* A Matérn-5/2 process is Markov in (f, f′, f″): the next state is `decay` times this one, plus `factor`
 * times three standard normals. Derivatives are taken in a = √5 x / 0.25. */
typedef struct banp_transition {
    double decay[3][3];
    double factor[3][3];
} banp_transition;

banp_transition banp_matern_transition(double distance);

double banp_rbf_covariance(double distance);
double banp_periodic_covariance(double distance);
double banp_matern_covariance(double distance);

/* The `draw` of each family's generator. */
bool banp_rbf_draw(const void *user, uint64_t seed, int points, double *x, double *y);
bool banp_periodic_draw(const void *user, uint64_t seed, int points, double *x, double *y);
bool banp_matern_draw(const void *user, uint64_t seed, int points, double *x, double *y);
bool banp_rbf_scales_draw(const void *user, uint64_t seed, int points, double *x, double *y);

#endif
