/* Adam on the means and the spreads of Gaussian weights, and the draw of the next weights. */
#include "kernels/simd/vecs.h"

/* Updates Adam's moments. Returns the mean gradient, and in `scale` the reciprocal of its typical size. */
INLINE vector update_moments(const banp_variational_step *step, vector gradient, float *means, float *squares,
                             vector *scale) {
    vector mean = gradient + step->beta1 * (load(means) - gradient);
    vector square = gradient * gradient + step->beta2 * (load(squares) - gradient * gradient);
    store(means, mean);
    store(squares, square);
    *scale = 1 / square_root(square * step->unbias2 + 1e-16F);
    return mean * step->unbias1;
}

void BANP_KERNEL(banp_variational)(const banp_variational_step *step, size_t count) {
    const banp_variational_step s = *step;
    for (size_t i = 0; i < count; i += LANES) {
        vector gradient = load(s.gradient + i) * s.gradient_scale, scale;
        vector share = load(s.share + i) * s.kl_weight, precision = load(s.precision + i);
        vector slope = update_moments(&s, gradient, s.offset_mean + i, s.offset_square + i, &scale);
        vector length = s.rate * load(s.rate_scale + i) * scale;
        vector offset = (load(s.offset + i) - length * slope) / (1 + length * share * precision);
        vector spread = load(s.spread + i);
        vector widening = gradient * load(s.noise + i) * spread + share * (spread * spread * precision - 1);
        slope = update_moments(&s, widening, s.spread_mean + i, s.spread_square + i, &scale);
        spread -= spread * s.spread_rate * slope * scale;
        store(s.offset + i, offset);
        store(s.spread + i, spread);
        store(s.weights + i, load(s.prior_mean + i) + offset + s.jitter * spread * load(s.next_noise + i));
    }
}
