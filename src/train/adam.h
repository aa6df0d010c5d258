/* Adam's schedule. The update itself is a kernel. */
#ifndef BANP_TRAIN_ADAM_H
#define BANP_TRAIN_ADAM_H

#include "kernels/kernels.h"

typedef struct banp_adam {
    double rate, beta2;
    double
        warm_up; /* steps over which the rate rises, before a cosine takes it to 0; 0 for a constant rate */
} banp_adam;

/* Step `step` of `steps`, counted from 0. `updates` counts from 1 since the moments were zero. The bias of
 * the moments is corrected through the rate and epsilon. */
static inline banp_adam_step banp_adam_plan(banp_adam adam, int step, int steps, int updates) {
    const double beta1 = 0.9, epsilon = 1e-8;
    double rate = adam.rate, correction = sqrt(1 - pow(adam.beta2, updates));
    if (adam.warm_up > 0)
        rate = rate * fmin(1, (step + 1) / adam.warm_up) * 0.5 * (1 + cos(BANP_PI * step / steps));
    return (banp_adam_step){.gradient_scale = 1,
                            .beta1 = (float)beta1,
                            .beta2 = (float)adam.beta2,
                            .rate = (float)(rate * correction / (1 - pow(beta1, updates))),
                            .epsilon = (float)(epsilon * correction),
                            .mean_bias = (float)(1 - pow(beta1, updates))};
}

#endif
