/* Adam on the means and the spreads of Gaussian weights, and the draw of the next weights.
 *
 * A weight's KL term is share · (½ precision · (offset² + spread²) − log spread). The offset takes its part
 * by a proximal step, which is stable at any precision, and the spread moves in its logarithm. */
#include "kernels/simd/adam.h"
#include "kernels/simd/vecs.h"

void BANP_KERNEL(banp_variational)(const banp_variational_step *step, size_t count) {
    const banp_variational_step s = *step;
    for (size_t i = 0; i < count; i += LANES) {
        vector gradient = load(s.gradient + i) * s.adam.gradient_scale, size;
        vector share = load(s.share + i) * s.kl_weight, precision = load(s.precision + i);
        vector slope = adam_moments(&s.adam, gradient, s.offset_mean + i, s.offset_square + i, &size);
        vector rate = s.adam.rate * load(s.rate_scale + i);
        vector offset =
            (load(s.offset + i) * size - rate * slope) / (size + rate * s.adam.mean_bias * share * precision);
        vector spread = load(s.spread + i);
        vector widening = gradient * load(s.noise + i) * spread + share * (spread * spread * precision - 1);
        slope = adam_moments(&s.adam, widening, s.spread_mean + i, s.spread_square + i, &size);
        spread -= spread * s.spread_rate * slope / size;
        store(s.offset + i, offset);
        store(s.spread + i, spread);
        store(s.weights + i, load(s.prior_mean + i) + offset + s.jitter * spread * load(s.next_noise + i));
    }
}
