/* The smooth kernels, as short Fourier series. */
#include "synthetic/family_random.h"
#include "synthetic/gp.h"

#define WIDTH 4.0 /* of the range of x */
#define REACH 6.3 /* exp(−REACH²/2) is 2e-9: where a Gaussian counts as 0 */
enum { BLOCK = 64 };

double banp_rbf_covariance(double distance) {
    return exp(-distance * distance / 2);
}

double banp_periodic_covariance(double distance) {
    double sine = sin(distance / 2);
    return exp(-2 * sine * sine - distance * distance / 8);
}

/* The Fourier transform of exp(−d²/2l²). */
static double rbf_spectrum(double length, double frequency) {
    double scaled = length * frequency;
    return fabs(scaled) > REACH ? 0 : sqrt(2 * BANP_PI) * length * exp(-scaled * scaled / 2);
}

/* A series whose period keeps the kernel's repeats away from the range of x. */
static banp_series series_for(double length, double highest_frequency) {
    banp_series series = {.frequency = 2 * BANP_PI / (WIDTH + REACH * length)};
    series.count = 1 + (int)(highest_frequency / series.frequency);
    return series;
}

/* By Poisson's summation, term m has the variance S(m ω) / period, once for m and once for −m. */
static void set_term(banp_series *series, int m, double spectrum) {
    series->std[m] = sqrt((m == 0 ? 1 : 2) * spectrum * series->frequency / (2 * BANP_PI));
}

banp_series banp_rbf_series(double length) {
    banp_series series = series_for(length, REACH / length);
    for (int m = 0; m < series.count; m++)
        set_term(&series, m, rbf_spectrum(length, m * series.frequency));
    return series;
}

/* exp(−2 sin²(d/2)) = Σ_n I_n(1)/e · cos(n d) over all integers, so the spectrum is a sum of shifted copies
 * of that of the other factor, whose length is 2. */
banp_series banp_periodic_series(void) {
    static const double bessel[] = {
        4.6575960759364e-1, 2.0791041534971e-1, 4.9938776894224e-2, 8.1553077728143e-3, 1.0069302573378e-3,
        9.9865714112087e-5, 8.2731162169068e-6, 5.8831950920540e-7, 3.6643088031128e-8, 2.0301e-9};
    enum { LAST = BANP_COUNT(bessel) - 1 };
    banp_series series = series_for(2, LAST + 1);
    for (int m = 0; m < series.count; m++) {
        double spectrum = 0;
        for (int n = -LAST; n <= LAST; n++)
            spectrum += bessel[n < 0 ? -n : n] * rbf_spectrum(2, m * series.frequency - n);
        set_term(&series, m, spectrum);
    }
    return series;
}

/* y[i] = Σ_m cosines[m] cos(m ω x[i]) + sines[m] sin(m ω x[i]), by Clenshaw's recurrence. */
static void sum_block(const banp_series *series, const double *cosines, const double *sines, const double *x,
                      int points, double *y) {
    double cosine[BLOCK], even[2][BLOCK] = {{0}}, odd[2][BLOCK] = {{0}};
    for (int i = 0; i < points; i++) {
        cosine[i] = cos(series->frequency * x[i]);
        y[i] = sin(series->frequency * x[i]);
    }
    for (int m = series->count - 1; m > 0; m--)
        for (int i = 0; i < points; i++) {
            even[m % 2][i] = cosines[m] + 2 * cosine[i] * even[1 - m % 2][i] - even[m % 2][i];
            odd[m % 2][i] = sines[m] + 2 * cosine[i] * odd[1 - m % 2][i] - odd[m % 2][i];
        }
    for (int i = 0; i < points; i++)
        y[i] = cosines[0] + cosine[i] * even[1][i] - even[0][i] + y[i] * odd[1][i];
}

static void draw_series(const banp_series *series, double scale, double noise, banp_dice *dice, int points,
                        double *x, double *y) {
    double cosines[BANP_SERIES_MAX_TERMS] = {0}, sines[BANP_SERIES_MAX_TERMS] = {0};
    for (int m = 0; m < series->count; m++) {
        cosines[m] = scale * series->std[m] * banp_dice_normal(dice);
        sines[m] = scale * series->std[m] * banp_dice_normal(dice);
    }
    for (int i = 0; i < points; i++)
        x[i] = banp_dice_uniform(dice, -WIDTH / 2, WIDTH / 2);
    for (int left = points; left > 0; left -= BLOCK)
        sum_block(series, cosines, sines, x + (points - left), BANP_MIN(BLOCK, left), y + (points - left));
    for (int i = 0; i < points; i++)
        y[i] += noise * banp_dice_normal(dice);
}

bool banp_rbf_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_dice dice = banp_dice_start(seed);
    banp_series series = banp_rbf_series(1);
    draw_series(&series, 1, sqrt(BANP_GP_JITTER), &dice, points, x, y);
    return true;
}

bool banp_periodic_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_dice dice = banp_dice_start(seed);
    banp_series series = banp_periodic_series();
    draw_series(&series, 1, sqrt(BANP_GP_JITTER), &dice, points, x, y);
    return true;
}

bool banp_rbf_scales_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_dice dice = banp_dice_start(seed);
    banp_series series = banp_rbf_series(banp_dice_uniform(&dice, 0.1, 0.6));
    draw_series(&series, banp_dice_uniform(&dice, 0.1, 1), 0.02, &dice, points, x, y);
    return true;
}
