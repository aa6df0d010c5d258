/* The prior means of a full-covariance member's weights: the model that it is when the data say nothing. */
#include "models/full/noise.h"
#include "models/full/shrinkage.h"

enum { FORECAST_PAIRS = 3 };

typedef struct prior_mean {
    const banp_run *run;
    const banp_basis_fit *basis;
    const banp_network *network;
    banp_full_shape shape;
    float *weights;
} prior_mean;

static float *row_of(const prior_mean *to, int tensor, int row, int width) {
    return to->weights + to->network->slots[tensor] + banp_matrix_size(row, width);
}

static float *loadings_of(const prior_mean *to, int basis_row, int output) {
    return row_of(to, BANP_FULL_TO_HEAD, basis_row, to->shape.head) + to->shape.loading_at +
           output * to->shape.loadings;
}

/* The first factor is m plus its loading, so the loading that undoes the centring makes it a multiple of the
 * curve. */
static void set_constants(const prior_mean *to) {
    const banp_full_shape *shape = &to->shape;
    float *head = row_of(to, BANP_FULL_TO_HEAD, shape->inputs, shape->head);
    for (int j = 0; j < shape->outputs; j++) {
        const banp_column *column = &to->run->schema->outputs[j];
        float *loadings = loadings_of(to, shape->inputs, j);
        head[j] = -3;
        head[shape->gain_at + j] = -0.5F;
        if (column->low >= 0 && column->likelihood == BANP_CONTINUOUS && column->transform != BANP_ASINH)
            loadings[0] = (float)fmax(0, fmin(column->center / column->scale, 3));
        if (shape->factors > 1)
            loadings[1 + j % (shape->factors - 1)] = 1;
        loadings[shape->factors + j % shape->blocks] = 1;
    }
}

/* An axis sets its own position, and the loadings of a factor for a random slope. */
static void set_axis(const prior_mean *to, int a) {
    const banp_full_shape *shape = &to->shape;
    int row = to->run->schema->inputs[to->basis->axes[a].column].feature, slope = 1 + shape->outputs + a;
    row_of(to, BANP_FULL_TO_HEAD, row, shape->head)[shape->warp_at + a] = 1;
    for (int j = 0; slope < shape->factors && j < shape->outputs; j++)
        loadings_of(to, row, j)[slope] = 0.5F;
}

/* A forecast's axis has this many of every four Fourier features to itself. */
static bool is_forecast_pair(const prior_mean *to, int pair) {
    return to->basis->axes[to->basis->main_axis].column == to->run->along && to->shape.axes > 1 &&
           pair % 4 < FORECAST_PAIRS;
}

/* Points a Fourier feature mostly along one axis, and returns its angular frequency. */
static double set_frequency(const prior_mean *to, int block, int pair, banp_random *random) {
    const banp_full_shape *shape = &to->shape;
    int axes = shape->axes, fourier = shape->blocks * shape->pairs, wave = block * shape->pairs + pair;
    if (is_forecast_pair(to, pair)) {
        int rung = pair / 4 * FORECAST_PAIRS + pair % 4;
        double angular = (rung + 0.5) * BANP_PI / banp_full_span(shape, true);
        row_of(to, BANP_FULL_FREQUENCY, to->basis->main_axis, fourier)[wave] =
            (float)(angular / (2 * BANP_PI));
        return angular;
    }
    pair = is_forecast_pair(to, 0) ? pair / 4 : pair;
    int turn = pair / axes;
    double squares = 0, angular = (turn + 0.5 + (double)(pair % axes) / axes * 0.6) * BANP_PI /
                                  banp_full_span(shape, false);
    for (int a = 0; a < axes; a++) {
        float *frequency = row_of(to, BANP_FULL_FREQUENCY, a, fourier) + wave;
        *frequency = a == (pair + block) % axes ? 1 : (float)(0.3 * banp_random_normal(random));
        squares += *frequency * *frequency;
    }
    for (int a = 0; a < axes; a++)
        row_of(to, BANP_FULL_FREQUENCY, a, fourier)[wave] *= (float)(angular / (2 * BANP_PI) / sqrt(squares));
    return angular;
}

/* The variances start as a Matérn spectrum, (1 + ω²/4)^(−3/2). */
static void set_spectrum(const prior_mean *to, banp_random *random) {
    const banp_full_shape *shape = &to->shape;
    float *spectrum = row_of(to, BANP_FULL_SPECTRUM, 0, 0),
          *log_frequency = row_of(to, BANP_FULL_LOG_FREQUENCY, 0, 0);
    for (int d = 0; d < shape->latent; d++)
        spectrum[d] = d < shape->outputs         ? -5
                      : d < shape->first_factor  ? 0
                      : d < shape->first_fourier ? -1
                                                 : -1.5F;
    spectrum[shape->first_factor] = -3;
    row_of(to, BANP_FULL_DECAY, 0, 0)[0] = -3;
    for (int block = 0; block < shape->blocks; block++) {
        float *cosines = log_frequency + shape->first_fourier + 2 * block * shape->pairs,
              *sines = cosines + shape->pairs;
        for (int pair = 0; pair < shape->pairs; pair++) {
            double angular = set_frequency(to, block, pair, random);
            cosines[pair] = sines[pair] = (float)(log1p(angular * angular / 4) / 2);
        }
    }
}

/* Amplitude and noise rise along the component scales, which gives heavy tails. The Fourier features' share
 * alternates.
 */
static void set_scales(const prior_mean *to) {
    int count = to->shape.components;
    for (int k = 0; count > 1 && k < count; k++) {
        float rung = 1.2F * (2 * (float)k / (float)(count - 1) - 1);
        row_of(to, BANP_FULL_SCALES, BANP_SCALE_FACTORS, count)[k] = rung / 2;
        row_of(to, BANP_FULL_SCALES, BANP_SCALE_FOURIER, count)[k] = rung + (k % 2 ? -0.5F : 0.5F);
        row_of(to, BANP_FULL_SCALES, BANP_SCALE_NOISE, count)[k] = rung;
    }
}

static void set_tails(const prior_mean *to) {
    float *tails = row_of(to, BANP_FULL_TAILS, 0, 0);
    tails[BANP_TAILS_AXIS] = (float)to->basis->main_axis;
    tails[BANP_TAILS_GLITCH] = -4;
    tails[BANP_TAILS_DOF] = 2.5F;
}

/* Higher harmonics are smaller, and so are the changes of a shape. Half of the components expect little of a
 * season. */
static void set_harmonics(const prior_mean *to) {
    const banp_full_shape *shape = &to->shape;
    for (int block = 0, d = shape->first_harmonic; block < shape->blocks; block++)
        for (int s = 0; s < shape->seasons; s++)
            for (int i = 0;
                 i < 4 * (int)to->basis->seasons[s].fields[BANP_SEASON_PAIRS] && d < shape->first_fourier;
                 i++, d++) {
                int harmonic = 1 + i / 4;
                row_of(to, BANP_FULL_SPECTRUM, 0, 0)[d] =
                    -4 - 1.5F * logf((float)harmonic) - (i % 4 > 1 ? 1.5F : 0);
                for (int k = 0; shape->components > 1 && k < shape->components; k++)
                    row_of(to, BANP_FULL_VARIANCE, k, shape->latent)[d] = (k + k / 2) % 2 ? -1 : 1;
            }
}

void banp_full_prior_mean(const banp_run *run, const banp_basis_fit *basis, const banp_network *network,
                          uint64_t seed, float *weights) {
    prior_mean to = {run, basis, network, banp_full_shape_of(network), weights};
    banp_random random = {seed};
    banp_basis_fit_write(basis, run->schema, network, weights);
    set_constants(&to);
    for (int a = 0; a < to.shape.axes; a++)
        set_axis(&to, a);
    set_spectrum(&to, &random);
    set_harmonics(&to);
    set_scales(&to);
    set_tails(&to);
}
