#include "models/full/invariant_sampler.h"

#include "likelihood/discrete.h"

#include <string.h>

enum { TERMS = BANP_SHAPE_TERMS, EFFECTS = BANP_SHAPE_EFFECTS, NODES = BANP_SHAPE_NODES, CURVE_TERM = 4 };
enum { WARP_PROPOSALS = 3, MERIT_STEPS = 10, SETTLING_STEPS = 150, WIDE_STEPS = 23 };

#define NOISE_DOF 8.0
#define BEND_DOF 3.0
/* In standardised units: the precision of a node about 0, and that of the scale of an effect's half t. */
#define NODE_PRECISION 0.02
#define SCALE_PRECISION 4.0

/* A task's linear effects given its warp: they are their means plus L⁻ᵀ(u + ε). */
typedef struct conditional {
    double warp[2], log_density;
    double u[EFFECTS], root[EFFECTS * EFFECTS];
} conditional;

static banp_triangle triangle_of(double *entries, int order) {
    return (banp_triangle){entries, order, order};
}

static double draw_gamma(banp_chain *chain, double shape, double rate) {
    return banp_draw_gamma(&chain->random, shape) / rate;
}

/* Fills in the rest of a conditional whose warp is set. `precision` is that of the effects, in full. */
static void condition(const banp_chain *chain, const banp_chain_task *task, const double *precision,
                      const double *expected, conditional *given) {
    int all = chain->design.effects, n = all - 2;
    double shift = given->warp[0] - expected[n], stretch = given->warp[1] - expected[n + 1];
    const double *by_shift = precision + n * all, *by_stretch = by_shift + all;
    double squares =
        shift * (by_shift[n] * shift + 2 * by_stretch[n] * stretch) + by_stretch[n + 1] * stretch * stretch;
    for (int i = 0; i < n; i++) {
        given->u[i] = -by_shift[i] * shift - by_stretch[i] * stretch;
        memcpy(given->root + i * n, precision + i * all, (size_t)n * sizeof(double));
    }
    for (const banp_chain_reading *reading = task->readings; reading < task->readings + task->count;
         reading++) {
        int first = reading->output * TERMS;
        double h[TERMS];
        banp_shape_terms(chain->shape.curves[reading->output], given->warp, reading->x, h);
        double error = reading->y - h[CURVE_TERM];
        for (int i = 0; i < TERMS; i++)
            error -= h[i] * expected[first + i];
        squares += reading->precision * error * error;
        for (int i = 0; i < TERMS; i++) {
            double weighted = reading->precision * h[i], *row = given->root + (first + i) * n + first;
            given->u[first + i] += weighted * error;
            for (int k = 0; k < TERMS; k++)
                row[k] += weighted * h[k];
        }
    }
    banp_triangle_factorise(triangle_of(given->root, n));
    banp_triangle_solve(triangle_of(given->root, n), given->u);
    double determinant = 1;
    for (int i = 0; i < n; i++) {
        squares -= given->u[i] * given->u[i];
        determinant *= given->root[i * n + i];
    }
    given->log_density = -squares / 2 - log(determinant);
}

/* A step has the shape of the warps' prior. The first is as long too, so that it can reach another mode. */
static void propose(banp_chain *chain, int attempt, const double from[2], double to[2]) {
    int all = chain->design.effects;
    const double *last = chain->shape.root + (all - 1) * (all + 1);
    double length = attempt ? exp(-4 * banp_random_uniform(&chain->random)) : 1.2;
    double stretch = length * banp_random_normal(&chain->random) / last[0];
    to[0] = from[0] + (length * banp_random_normal(&chain->random) - last[-1] * stretch) / last[-all - 1];
    to[1] = from[1] + stretch;
}

/* Returns about the log density of the task's readings given its warp. */
static double draw_effects(banp_chain *chain, const double *precision, banp_chain_task *task) {
    int n = chain->design.effects - 2, now = 0;
    double expected[EFFECTS];
    conditional both[2];
    banp_shape_expect(&chain->design, &chain->shape, task->covariates, expected);
    memcpy(both[now].warp, task->effects + n, sizeof both->warp);
    condition(chain, task, precision, expected, &both[now]);
    for (int attempt = 0; attempt < WARP_PROPOSALS; attempt++) {
        propose(chain, attempt, both[now].warp, both[!now].warp);
        condition(chain, task, precision, expected, &both[!now]);
        now ^= log(banp_random_uniform(&chain->random)) < both[!now].log_density - both[now].log_density;
    }
    banp_triangle_draw(triangle_of(both[now].root, n), &chain->random, both[now].u);
    for (int i = 0; i < n; i++)
        task->effects[i] = expected[i] + both[now].u[i];
    memcpy(task->effects + n, both[now].warp, sizeof both->warp);
    return both[now].log_density;
}

/* product = F Fᵀ, in full. */
static void square(const double *factor, int order, bool lower, double *product) {
    for (int i = 0; i < order; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = 0; k < (lower ? j + 1 : order); k++)
                sum += factor[i * order + k] * factor[j * order + k];
            product[i * order + j] = product[j * order + i] = sum;
        }
}

/* The effects' means are a matrix normal, with the effects' own covariance along its rows. */
static void draw_means(banp_chain *chain) {
    int count = chain->design.covariates, all = chain->design.effects;
    double gram[BANP_SHAPE_COVARIATES * BANP_SHAPE_COVARIATES] = {0},
                                        noise[BANP_SHAPE_COVARIATES][EFFECTS] = {{0}};
    for (int c = 0; c < count; c++) {
        gram[c * count + c] = chain->relevance[c];
        for (int t = 0; t < chain->count; t++)
            for (int d = 0; d <= c; d++)
                gram[c * count + d] += chain->tasks[t].covariates[c] * chain->tasks[t].covariates[d];
        banp_triangle_draw(banp_shape_root(&chain->design, &chain->shape), &chain->random, noise[c]);
    }
    banp_triangle_factorise(triangle_of(gram, count));
    for (int k = 0; k < all; k++) {
        double column[BANP_SHAPE_COVARIATES] = {0};
        for (int t = 0; t < chain->count; t++)
            for (int c = 0; c < count; c++)
                column[c] += chain->tasks[t].covariates[c] * chain->tasks[t].effects[k];
        banp_triangle_solve(triangle_of(gram, count), column);
        for (int c = 0; c < count; c++)
            column[c] += noise[c][k];
        banp_triangle_solve_transposed(triangle_of(gram, count), column);
        for (int c = 0; c < count; c++)
            chain->shape.means[c][k] = column[c];
    }
}

static void add_outer(const double *vector, double weight, int order, double *matrix) {
    for (int i = 0; i < order; i++)
        for (int j = 0; j <= i; j++)
            matrix[i * order + j] += weight * vector[i] * vector[j];
}

/* An input is taken to act on one effect. Spread over all of them, its size would be shrunk away. */
static void draw_relevance(banp_chain *chain, const double *precision) {
    int all = chain->design.effects;
    for (int c = 1; c < chain->design.covariates; c++) {
        double squares = 0;
        for (int i = 0; i < all * all; i++)
            squares += precision[i] * chain->shape.means[c][i / all] * chain->shape.means[c][i % all];
        chain->relevance[c] = draw_gamma(chain, 1, (0.05 + squares) / 2);
    }
}

/* Huang and Wand's (2013) prior: each std is a half t, which lets an effect that is not needed vanish, and
 * each correlation is uniform. The precision is then a Wishart, which is drawn by Bartlett's decomposition.
 */
static void draw_precision(banp_chain *chain, const double *precision) {
    int all = chain->design.effects;
    double scatter[EFFECTS * EFFECTS] = {0}, factor[EFFECTS * EFFECTS], deviation[EFFECTS];
    for (const banp_chain_task *task = chain->tasks; task < chain->tasks + chain->count; task++) {
        banp_shape_expect(&chain->design, &chain->shape, task->covariates, deviation);
        for (int k = 0; k < all; k++)
            deviation[k] -= task->effects[k];
        add_outer(deviation, 1, all, scatter);
    }
    for (int c = 0; c < chain->design.covariates; c++)
        add_outer(chain->shape.means[c], chain->relevance[c], all, scatter);
    for (int k = 0; k < all; k++)
        scatter[k * all + k] +=
            1e-8 + 4 * draw_gamma(chain, 1 + all / 2.0, 2 * precision[k * all + k] + SCALE_PRECISION);
    banp_triangle_factorise(triangle_of(scatter, all));
    for (int k = 0; k < all; k++) {
        double column[EFFECTS] = {0}, dof = 1 + all + chain->count + chain->design.covariates - k;
        for (int i = k; i < all; i++)
            column[i] = i > k ? banp_random_normal(&chain->random) : sqrt(draw_gamma(chain, dof / 2, 0.5));
        banp_triangle_solve_transposed(triangle_of(scatter, all), column);
        for (int i = 0; i < all; i++)
            factor[i * all + k] = column[i];
    }
    square(factor, all, false, chain->shape.root);
    banp_triangle_factorise(banp_shape_root(&chain->design, &chain->shape));
}

static const double second_difference[4] = {1, -2, 1, 0};

static void add_band(banp_triangle matrix, int node, const double weights[4], double precision) {
    for (int i = 0; i < 4; i++)
        for (int k = 0; k <= i; k++)
            banp_triangle_row(matrix, node + i)[node + k] += precision * weights[i] * weights[k];
}

/* Given the effects, a reading is linear in the curve's nodes. */
static void draw_curve(banp_chain *chain, int output) {
    double entries[NODES * NODES], *curve = memset(chain->shape.curves[output], 0, NODES * sizeof(double));
    banp_triangle gram = {entries, NODES, 3};
    for (int node = 0; node < NODES; node++)
        for (int k = BANP_MAX(0, node - gram.band); k <= node; k++)
            entries[node * NODES + k] = k == node ? NODE_PRECISION : 0;
    for (int node = 0; node + 4 <= NODES; node++)
        add_band(gram, node, second_difference, chain->bends[output][node]);
    entries[NODES * NODES - 1] += 1;
    for (const banp_chain_task *task = chain->tasks; task < chain->tasks + chain->count; task++) {
        const double *theta = task->effects + output * TERMS,
                     *warp = task->effects + chain->design.effects - 2;
        for (const banp_chain_reading *reading = task->readings; reading < task->readings + task->count;
             reading++) {
            if (reading->output != output)
                continue;
            double h[TERMS], weights[4], rest = reading->y,
                                         gain = 1 + theta[CURVE_TERM] + theta[CURVE_TERM + 1] * reading->x;
            banp_shape_terms(curve, warp, reading->x, h);
            for (int i = 0; i < CURVE_TERM; i++)
                rest -= theta[i] * h[i];
            int node = banp_shape_splines(warp, reading->x, weights);
            add_band(gram, node, weights, reading->precision * gain * gain);
            for (int i = 0; i < 4; i++)
                curve[node + i] += reading->precision * gain * weights[i] * rest;
        }
    }
    banp_triangle_factorise(gram);
    banp_triangle_solve(gram, curve);
    banp_triangle_draw(gram, &chain->random, curve);
}

/* The differences are Student t, so a curve can be straight in one place and sharp in another. */
static void draw_bends(banp_chain *chain, int output) {
    const double *curve = chain->shape.curves[output];
    double total = 0;
    for (int node = 0; node + 4 <= NODES; node++) {
        double bend = 0;
        for (int i = 0; i < 4; i++)
            bend += second_difference[i] * curve[node + i];
        total += chain->bends[output][node] =
            draw_gamma(chain, (BEND_DOF + 1) / 2, (BEND_DOF * chain->roughness[output] + bend * bend) / 2);
    }
    chain->roughness[output] = 1e-9 + draw_gamma(chain, BEND_DOF * (NODES - 3) / 2, BEND_DOF * total / 2);
}

/* One step of Fisher scoring for the log variance, and then the readings' new precisions. */
static void fit_noise(banp_chain *chain, int output, double least) {
    enum { N = BANP_SHAPE_NOISE_TERMS };
    double gram[N * N] = {1, 0, 0, 0, 4, 0, 0, 0, 4}, *terms = chain->shape.noise[output],
                    score[N] = {0, -4 * terms[1], -4 * terms[2]};
    for (banp_chain_task *task = chain->tasks; task < chain->tasks + chain->count; task++)
        for (banp_chain_reading *reading = task->readings; reading < task->readings + task->count;
             reading++) {
            if (reading->output != output)
                continue;
            reading->mean = banp_shape_mean(&chain->design, &chain->shape, task->effects, output, reading->x);
            reading->noise = banp_shape_noise(&chain->shape, output, reading->mean, reading->x);
            double h[N], error = reading->y - reading->mean, square = error * error / reading->noise;
            reading->precision =
                draw_gamma(chain, (NOISE_DOF + 1) / 2, (NOISE_DOF + square) / 2) / (reading->noise + least);
            banp_shape_noise_terms(reading->mean, reading->x, h);
            add_outer(h, 0.5, N, gram);
            for (int k = 0; k < N; k++)
                score[k] += h[k] * ((NOISE_DOF + 1) * square / (NOISE_DOF + square) - 1) / 2;
        }
    banp_triangle_factorise(triangle_of(gram, N));
    banp_triangle_solve(triangle_of(gram, N), score);
    banp_triangle_solve_transposed(triangle_of(gram, N), score);
    for (int k = 0; k < N; k++)
        terms[k] = fmax(terms[k] + score[k] / (1 + fabs(score[k])), -16);
}

/* What the conditionals' log densities leave out. */
static double log_scale(const banp_chain *chain) {
    double sum = 0;
    for (int k = 0; k < chain->design.effects - 2; k++)
        sum += chain->count * log(chain->shape.root[k * (chain->design.effects + 1)]);
    for (const banp_chain_task *task = chain->tasks; task < chain->tasks + chain->count; task++) {
        double product = 1;
        for (int i = 0; i < task->count; i++)
            product *= task->readings[i].precision;
        sum += log(product) / 2;
    }
    return sum;
}

/* While the noise is held up, only the curves' broad features align the tasks, and the prior stays wide. */
static void step(banp_chain *chain, double least_noise, bool learns_prior) {
    double precision[EFFECTS * EFFECTS] = {0};
    square(chain->shape.root, chain->design.effects, true, precision);
    for (int j = 0; j < chain->design.outputs; j++) {
        draw_curve(chain, j);
        draw_bends(chain, j);
    }
    double merit = 0;
    for (int t = 0; t < chain->count; t++)
        merit += draw_effects(chain, precision, &chain->tasks[t]);
    chain->merit += (merit + log_scale(chain) - chain->merit) / MERIT_STEPS;
    for (int j = 0; j < chain->design.outputs; j++)
        fit_noise(chain, j, least_noise);
    if (!learns_prior)
        return;
    draw_means(chain);
    draw_relevance(chain, precision);
    draw_precision(chain, precision);
}

void banp_chain_step(banp_chain *chain) {
    step(chain, 0, true);
}

/* At first nearly all that sets the tasks apart is their timing. */
void banp_chain_start(banp_chain *chain, bool from_origin) {
    const double stds[TERMS] = {0.1, 0.03, 0.01, 0.01, 0.1, 0.03};
    int all = chain->design.effects;
    for (int k = 0; k < all; k++)
        chain->shape.root[k * all + k] = 1 / (k < all - 2 ? stds[k % TERMS] : k == all - 2 ? 0.2 : 0.15);
    if (from_origin) { /* u − x = stretch · (x + 1), nearly */
        chain->shape.root[(all - 2) * (all + 1)] = 1 / 0.05;
        chain->shape.root[all * all - 2] = -1 / 0.05;
    }
    for (int c = 0; c < chain->design.covariates; c++)
        chain->relevance[c] = 1;
    for (int j = 0; j < chain->design.outputs; j++) {
        chain->roughness[j] = 1e-3;
        draw_bends(chain, j);
    }
    for (banp_chain_task *task = chain->tasks; task < chain->tasks + chain->count; task++)
        for (int i = 0; i < task->count; i++)
            task->readings[i].precision = 1;
    for (int i = 0; i < SETTLING_STEPS; i++)
        step(chain, 0.3 * exp(-0.1 * i), i >= WIDE_STEPS);
}
