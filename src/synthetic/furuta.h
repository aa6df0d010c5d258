/* The Furuta pendulum: an arm that turns in the horizontal plane, with a pendulum at its end. SI units. */
#ifndef BANP_SYNTHETIC_FURUTA_H
#define BANP_SYNTHETIC_FURUTA_H

#include "banp/common.h"

typedef struct banp_furuta {
    double arm_inertia;      /* J0 = m1 l1² + m2 L1² */
    double pendulum_inertia; /* J2 = m2 l2² */
    double coupling;         /* h = m2 L1 l2 */
    double weight;           /* m2 g l2 */
    double damping[2];
} banp_furuta;

/* Takes `steps` explicit Euler steps of the state (θ1, θ2, θ1′, θ2′). Step i has the torques
 * 0.5 J0 · kicks[2 i] and 0.5 J2 · kicks[2 i + 1]. */
void banp_furuta_advance(const banp_furuta *pendulum, double state[4], double step, int steps,
                         const float *kicks);

/* A task of more than 64 points is several episodes of one pendulum. */
bool banp_furuta_draw(const void *user, uint64_t seed, int points, double *x, double *y);

#endif
