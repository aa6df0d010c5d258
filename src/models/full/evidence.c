#include "models/full/evidence.h"

#include "models/points.h"
#include "models/record.h"

/* Expectation propagation stops sooner than in a prediction, since a gradient is noisy anyway. */
#define CONVERGED 0.15
enum { MOST_SWEEPS = 5 };
/* A reading is judged as if its task's scale were at most this, so that glitches cannot mask each other. */
#define GREATEST_SCALE 9.0
/* Readings are left out one by one only if some component's log weight, plus half a squared error, passes
 * this. */
#define SURPRISING 4.0

/* What leaving each reading out gives: [vecs, banp_tiled(count)] each. */
typedef struct left_out {
    banp_vec *alpha, *diagonal;
    int stride;
} left_out;

static void set_site(banp_full_piece *piece, int i) {
    piece->e[i] = piece->readings[i].site.mean - piece->readings[i].read.mean;
    piece->v[i] = piece->readings[i].site.variance;
}

static void clear_padding(banp_full_piece *piece) {
    int order = piece->shape->order;
    memset(piece->h + piece->count * order, 0,
           (size_t)(banp_tiled(piece->count) - piece->count) * order * sizeof(double));
}

static void take_readings(banp_full_piece *piece, const banp_full_trace *trace, banp_points points, int first,
                          int end, banp_arena *arena) {
    const banp_full_shape *shape = piece->shape;
    int entries = (end - first) * shape->outputs, most = 0;
    for (int i = 0; i < entries; i++)
        most += !isnan(points.y[first * shape->outputs + i]);
    most = banp_tiled(most);
    piece->readings = BANP_TAKE(arena, banp_piece_reading, most);
    piece->fixed = BANP_TAKE(arena, bool, most);
    piece->h = BANP_TAKE(arena, double, most * shape->order);
    piece->e = BANP_TAKE(arena, double, most);
    piece->v = BANP_TAKE(arena, double, most);
    for (int entry = first * shape->outputs; entry < end * shape->outputs; entry++) {
        if (isnan(points.y[entry]))
            continue;
        int i = piece->count++;
        banp_piece_reading *reading = &piece->readings[i];
        reading->entry = entry;
        reading->seen = banp_points_observation(piece->member->schema, points, entry);
        reading->read = banp_full_read(shape, trace, entry / shape->outputs, entry % shape->outputs,
                                       piece->h + i * shape->order);
        piece->sites += piece->fixed[i] = !banp_is_plain(&reading->seen);
        reading->site = piece->fixed[i] ? banp_site_fit(&reading->seen, reading->read.mean, BANP_FIRST_CAVITY,
                                                        reading->read.noise)
                                        : (banp_site){reading->seen.y, reading->read.noise, 0};
        set_site(piece, i);
    }
    clear_padding(piece);
}

/* Fills the evidences and the log weights, and returns the log evidence of the readings that count. */
static double weigh_components(banp_full_piece *piece, banp_arena arena) {
    const banp_full_shape *shape = piece->shape;
    double total = -INFINITY,
           constant = banp_student_constant(piece->dof, piece->count) - piece->count * BANP_HALF_LOG_2PI;
    for (int i = 0; piece->sites && i < piece->count; i++)
        constant += piece->readings[i].site.log_scale;
    banp_vec *work = BANP_TAKE(&arena, banp_vec, BANP_TILE * shape->order);
    for (int b = 0; b < shape->vecs; b++) {
        banp_evidence *evidence = &piece->evidences[b];
        evidence->count = piece->count;
        if (!piece->member->kernels->linalg->evidence(evidence, work))
            return NAN;
        for (int k = 0; k < BANP_VEC; k++)
            piece->log_weights[b].lane[k] =
                log(piece->priors[b].weight.lane[k]) - evidence->log_root.lane[k] +
                banp_student_kernel(piece->dof, piece->count, evidence->mahalanobis.lane[k]);
        total = banp_log_add_exp(total, banp_log_sum_exp(piece->log_weights[b].lane, BANP_VEC));
    }
    for (int b = 0; b < shape->vecs; b++)
        for (int k = 0; k < BANP_VEC; k++)
            piece->log_weights[b].lane[k] -= total;
    return total + constant;
}

/* The scale by which a component judges a reading with this squared error. */
static double judging_scale(const banp_full_piece *piece, int b, int k, double square) {
    return fmin(
        banp_student_scale(piece->dof, piece->count - 1, piece->evidences[b].mahalanobis.lane[k] - square),
        GREATEST_SCALE);
}

/* Whether any reading is far from what those before it foretold. */
static bool has_surprise(const banp_full_piece *piece) {
    for (int b = 0; b < piece->shape->vecs; b++) {
        banp_vec largest = {{0}};
        for (int i = 0; i < piece->count; i++)
            for (int k = 0; k < BANP_VEC; k++)
                largest.lane[k] = BANP_MAX(largest.lane[k], fabs(piece->evidences[b].whitened[i].lane[k]));
        for (int k = 0; k < BANP_VEC; k++) {
            double square = largest.lane[k] * largest.lane[k];
            if (piece->log_weights[b].lane[k] + square / (2 * judging_scale(piece, b, k, square)) >
                SURPRISING)
                return true;
        }
    }
    return false;
}

static left_out leave_each_out(const banp_full_piece *piece, banp_arena *arena) {
    int order = banp_tiled(piece->count), vecs = piece->shape->vecs;
    left_out found = {BANP_TAKE(arena, banp_vec, vecs * order), NULL, order};
    found.diagonal = BANP_TAKE(arena, banp_vec, vecs * order);
    banp_arena scratch = *arena;
    banp_vec *work = BANP_TAKE(&scratch, banp_vec, order * order);
    for (int b = 0; b < vecs; b++)
        piece->member->kernels->linalg->leave_one_out(&piece->evidences[b], found.alpha + b * order,
                                                      found.diagonal + b * order, work);
    return found;
}

/* One sweep, with the components taken as one Gaussian. Returns the stds by which the means were off. */
static double refit_sites(banp_full_piece *piece, left_out without, double damping) {
    double movement = 0, weights[BANP_MAX_COMPONENTS], noise = 0;
    for (int k = 0; k < piece->shape->components; k++) {
        weights[k] = exp(piece->log_weights[k / BANP_VEC].lane[k % BANP_VEC]);
        noise += weights[k] * piece->priors[k / BANP_VEC].noise.lane[k % BANP_VEC];
    }
    for (int i = 0; i < piece->count; i++) {
        banp_piece_reading *reading = &piece->readings[i];
        if (!piece->fixed[i])
            continue;
        banp_cavity_sums sums = {0};
        for (int k = 0; k < piece->shape->components; k++) {
            int at = k / BANP_VEC * without.stride + i;
            double total = 1 / without.diagonal[at].lane[k % BANP_VEC];
            banp_cavity_add(&sums, weights[k], without.alpha[at].lane[k % BANP_VEC] * total,
                            total - piece->v[i]);
        }
        banp_moments cavity = banp_cavity_of(&sums, reading->site);
        reading->cavity_mean = cavity.mean;
        reading->cavity_variance = cavity.std * cavity.std;
        reading->cavity_noise = (banp_noise_scales(reading->seen.column) ? noise : 1) * reading->read.noise;
        banp_site fitted =
            banp_site_fit(&reading->seen, cavity.mean, reading->cavity_variance, reading->cavity_noise);
        reading->log_density =
            fitted.log_scale +
            banp_normal_log_density(fitted.mean - cavity.mean, reading->cavity_variance + fitted.variance);
        movement = fmax(
            movement, banp_site_damp(&reading->site, fitted, cavity.mean, reading->cavity_variance, damping));
        set_site(piece, i);
    }
    return movement;
}

/* log p(a plain reading | the others) = −log Σ_k weight_k / p_k; infinite if it is plainly no glitch. */
static double log_density_without(const banp_full_piece *piece, left_out without, int i) {
    double inverse = -INFINITY, dof = piece->dof + piece->count - 1;
    for (int k = 0; k < piece->shape->components; k++) {
        int b = k / BANP_VEC, lane = k % BANP_VEC;
        double precision = without.diagonal[b * without.stride + i].lane[lane],
               square = pow(without.alpha[b * without.stride + i].lane[lane], 2) / precision;
        double scale = judging_scale(piece, b, lane, square), log_weight = piece->log_weights[b].lane[lane];
        if (log_weight + square / (2 * scale) > 2)
            inverse = banp_log_add_exp(inverse, log_weight - banp_normal_log_density(0, scale / precision) -
                                                    banp_student_kernel(dof, 1, square / scale));
    }
    return -inverse;
}

static double glitch_density(const banp_full_piece *piece, int i) {
    const banp_piece_reading *reading = &piece->readings[i];
    return log(piece->glitch_rate) +
           banp_likelihood_of(reading->seen.column)->log_glitch(&reading->seen, reading->read.mean);
}

/* The reading that is likeliest a glitch, if that is more likely than not; or −1. */
static int find_glitch(const banp_full_piece *piece, left_out without) {
    int worst = -1;
    double worst_odds = 0;
    for (int i = 0; i < piece->count; i++) {
        double own =
            piece->fixed[i] ? piece->readings[i].log_density : log_density_without(piece, without, i);
        double odds =
            own < INFINITY && fabs(piece->e[i]) >= piece->least_glitch ? glitch_density(piece, i) - own : 0;
        worst = odds > worst_odds ? i : worst;
        worst_odds = fmax(odds, worst_odds);
    }
    return worst;
}

static void set_aside(banp_full_piece *piece, int i) {
    int last = --piece->count, order = piece->shape->order;
    piece->log_evidence += glitch_density(piece, i);
    piece->glitches++;
    piece->sites -= piece->fixed[i];
    piece->readings[i] = piece->readings[last];
    piece->fixed[i] = piece->fixed[last];
    memmove(piece->h + i * order, piece->h + last * order, (size_t)order * sizeof(double));
    set_site(piece, i);
    clear_padding(piece);
}

static void start_evidences(banp_full_piece *piece, banp_arena *arena) {
    int order = banp_tiled(piece->count);
    piece->evidences = BANP_TAKE(arena, banp_evidence, piece->shape->vecs);
    piece->log_weights = BANP_TAKE(arena, banp_vec, piece->shape->vecs);
    for (int b = 0; b < piece->shape->vecs; b++) {
        const banp_full_prior *prior = &piece->priors[b];
        banp_vec *numbers = BANP_TAKE(arena, banp_vec, banp_packed_row(order) + (size_t)order);
        piece->evidences[b] = (banp_evidence){.width = piece->shape->order,
                                              .h = piece->h,
                                              .e = piece->e,
                                              .v = piece->v,
                                              .fixed = piece->fixed,
                                              .mean = prior->mean,
                                              .variance = prior->variance,
                                              .noise = &prior->noise,
                                              .factor = numbers + order,
                                              .whitened = numbers};
    }
}

void banp_full_piece_fit(banp_full_piece *piece, const banp_full_trace *trace, banp_points points, int first,
                         int end, banp_arena *arena) {
    take_readings(piece, trace, points, first, end, arena);
    start_evidences(piece, arena);
    piece->dof = piece->sites ? BANP_GAUSSIAN_DOF : piece->dof;
    int most_glitches = piece->count / 3 + 1, sweeps = 0;
    bool settled = false;
    while (piece->count > 0 && piece->glitches <= most_glitches) {
        banp_arena scratch = *arena;
        double held = weigh_components(piece, scratch);
        if (settled || !isfinite(held) || (!piece->sites && !has_surprise(piece))) {
            piece->log_evidence += held;
            return;
        }
        left_out without = leave_each_out(piece, &scratch);
        if (piece->sites && refit_sites(piece, without, sweeps < 3 ? 1 : 0.6) > CONVERGED &&
            ++sweeps < MOST_SWEEPS)
            continue;
        int glitch = find_glitch(piece, without);
        if (glitch < 0 && !piece->sites) {
            piece->log_evidence += held;
            return;
        }
        if (glitch >= 0)
            set_aside(piece, glitch);
        settled = glitch < 0;
    }
    piece->count = 0;
}
