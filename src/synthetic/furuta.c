#include "synthetic/furuta.h"

#include "synthetic/family_random.h"

#include <string.h>

enum { EPISODE = 64, STEPS = 100, STATE = 4 };

/* Turns (sine, cosine) by a small angle; past 0.06 the short Taylor series would no longer be exact. */
static inline void rotate(double *sine, double *cosine, double angle) {
    double square = angle * angle, fourth = square * square;
    double s = angle + angle * square * (-1.0 / 6 + square * (1.0 / 120) - fourth * (1.0 / 5040));
    double c = 1 - square / 2 + fourth * (1.0 / 24 - square * (1.0 / 720));
    if (fabs(angle) > 0.06) {
        s = sin(angle);
        c = cos(angle);
    }
    double turned = *sine * c + *cosine * s;
    *cosine = *cosine * c - *sine * s;
    *sine = turned;
}

/*  (J0 + J2 s²) θ1″ + h c θ2″ = τ1 − b1 θ1′ + h s θ2′² − 2 J2 s c θ1′ θ2′
 *  h c θ1″ + J2 θ2″           = τ2 − b2 θ2′ + J2 s c θ1′² − m2 g l2 s        with s = sin θ2, c = cos θ2 */
void banp_furuta_advance(const banp_furuta *pendulum, double state[4], double step, int steps,
                         const float *kicks) {
    double j0 = pendulum->arm_inertia, j2 = pendulum->pendulum_inertia, h = pendulum->coupling;
    double arm = state[0], swing = state[1], arm_speed = state[2], swing_speed = state[3];
    double s = sin(swing), c = cos(swing);
    for (int i = 0; i < steps; i++, kicks += 2) {
        double inertia = j0 + j2 * (s * s), cross = h * c, spin = j2 * s * c;
        double gain = step / (j0 * j2 - h * h + (j2 * j2 + h * h) * (s * s));
        double on_arm = (0.5 * j0 * kicks[0] - pendulum->damping[0] * arm_speed) +
                        (h * s * swing_speed - 2 * spin * arm_speed) * swing_speed;
        double on_swing = (0.5 * j2 * kicks[1] - pendulum->weight * s) +
                          (spin * arm_speed * arm_speed - pendulum->damping[1] * swing_speed);
        arm += step * arm_speed;
        swing += step * swing_speed;
        rotate(&s, &c, step * swing_speed);
        arm_speed += gain * (j2 * on_arm - cross * on_swing);
        swing_speed += gain * (inertia * on_swing - cross * on_arm);
    }
    memcpy(state, (double[]){arm, swing, arm_speed, swing_speed}, STATE * sizeof(double));
}

static banp_furuta draw_pendulum(banp_dice *dice) {
    double arm_mass = banp_dice_uniform(dice, 0.15, 0.6);
    double arm_length = banp_dice_uniform(dice, 0.139, 0.556);
    double arm_center = banp_dice_uniform(dice, 0.1, 0.3);
    double mass = banp_dice_uniform(dice, 0.0375, 0.15);
    double center = banp_dice_uniform(dice, 0.1, 0.296);
    banp_furuta pendulum = {.arm_inertia =
                                arm_mass * arm_center * arm_center + mass * arm_length * arm_length,
                            .pendulum_inertia = mass * center * center,
                            .coupling = mass * arm_length * center,
                            .weight = mass * 9.81 * center};
    pendulum.damping[0] = banp_dice_uniform(dice, 1e-4, 4e-4);
    pendulum.damping[1] = banp_dice_uniform(dice, 2.8e-4, 1.12e-3);
    return pendulum;
}

/* `points` of one episode's transitions, in random order. */
static void draw_episode(const banp_furuta *pendulum, banp_dice *dice, size_t points, double *x, double *y) {
    static const double units[STATE] = {0.39981845, 3.297136, 1.4318603, 7.853314};
    double stats[EPISODE + 1][STATE] = {{0, BANP_PI, 0, 0}};
    size_t order[EPISODE];
    for (size_t t = 0; t < EPISODE; t++) {
        float kicks[2 * STEPS + BANP_LANES];
        dice->kernels->normal(&dice->random, kicks, (size_t)2 * STEPS);
        memcpy(stats[t + 1], stats[t], sizeof stats[t]);
        banp_furuta_advance(pendulum, stats[t + 1], 1e-3, STEPS, kicks);
        order[t] = t;
    }
    banp_random_choose(&dice->random, order, EPISODE, points);
    for (size_t i = 0; i < points; i++)
        for (size_t j = 0; j < STATE; j++) {
            x[i * STATE + j] = stats[order[i]][j] / units[j];
            y[i * STATE + j] = (stats[order[i] + 1][j] - stats[order[i]][j]) / units[j];
        }
}

bool banp_furuta_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_dice dice = banp_dice_start(seed);
    banp_furuta pendulum = draw_pendulum(&dice);
    for (size_t done = 0; done < (size_t)points; done += EPISODE)
        draw_episode(&pendulum, &dice, BANP_MIN(EPISODE, (size_t)points - done), x + done * STATE,
                     y + done * STATE);
    return true;
}
