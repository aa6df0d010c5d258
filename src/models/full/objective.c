/* The loss of a full-covariance model: minus the exact log marginal likelihood of an episode's rows.
 *
 * By the chain rule that is the sum of the losses of predicting each row from those before it, so it trains
 * every context size at once and needs no split into context and targets. */
#include "models/full/backward.h"

#include <string.h>

/* Long episodes dwell on large contexts, so this share of them is cut into short pieces. */
#define SHORT_SHARE 0.5
#define SHORT_ROWS 6
/* A vec with less of the posterior than this is left out of the backward pass. */
#define NEGLIGIBLE_WEIGHT 1e-5

typedef struct workspace {
    const banp_pass *pass;
    banp_full_shape shape;
    double weight;
    banp_full_prior *priors, *prior_deltas; /* [vecs]; a delta's weight is the gradient in log π */
    banp_full_gate gate;
} workspace;

/* The readings of some rows, with room for whole tiles. */
typedef struct readings {
    int count;
    int *cells, *bands;
    double *h, *e, *v;
} readings;

static void take_priors(workspace *work, banp_arena *arena) {
    const banp_full_shape *shape = &work->shape;
    work->priors = BANP_TAKE(arena, banp_full_prior, 2 * shape->vecs);
    work->prior_deltas = work->priors + shape->vecs;
    work->gate = banp_full_gate_start(shape, arena);
    for (int b = 0; b < 2 * shape->vecs; b++) {
        banp_vec *moments = BANP_TAKE(arena, banp_vec, 2 * shape->order);
        memset(moments, 0, 2 * (size_t)shape->order * sizeof *moments);
        work->priors[b] = (banp_full_prior){.mean = moments, .variance = moments + shape->order};
    }
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_prior_fill(&work->pass->member, shape, b, &work->priors[b], *arena);
        banp_full_gate_add(shape, &work->priors[b], &work->gate);
    }
}

/* Keeps the readings in the first `bands` bands, and zeros the rest of the last tile. */
static void keep_bands(readings *some, int order, int bands) {
    int kept = 0;
    for (int i = 0; i < some->count; i++) {
        if (some->bands[i] >= bands)
            continue;
        if (kept < i)
            memcpy(some->h + kept * order, some->h + i * order, (size_t)order * sizeof(double));
        some->cells[kept] = some->cells[i];
        some->e[kept] = some->e[i];
        some->v[kept++] = some->v[i];
    }
    some->count = kept;
    memset(some->h + kept * order, 0, (size_t)(banp_tiled(kept) - kept) * order * sizeof(double));
}

/* The readings of rows first .. end − 1 that a posterior would follow, absurd ones apart: a task in other
 * units must not set the scale of the prior. */
static readings take_readings(const workspace *work, const banp_full_trace *trace, const float *y, int first,
                              int end, banp_arena *arena) {
    const banp_full_shape *shape = &work->shape;
    int outputs = shape->outputs, most = banp_tiled((end - first) * outputs);
    readings some = {0};
    some.cells = BANP_TAKE(arena, int, most);
    some.bands = BANP_TAKE(arena, int, most);
    some.h = BANP_TAKE(arena, double, most *(shape->order + 2));
    some.e = some.h + most * shape->order;
    some.v = some.e + most;
    double *counts = BANP_TAKE(arena, double, BANP_BANDS *outputs);
    memset(counts, 0, (size_t)outputs * BANP_BANDS * sizeof *counts);
    for (int row = first; row < end; row++) {
        for (int j = 0, cell = row * outputs; j < outputs; j++, cell++) {
            if (isnan(y[cell]))
                continue;
            int i = some.count++;
            double *h = some.h + i * shape->order;
            banp_reading reading = banp_full_read(shape, trace, row, j, h);
            some.cells[i] = cell;
            some.e[i] = y[cell] - reading.mean;
            some.v[i] = reading.noise;
            some.bands[i] = banp_full_band(shape, &work->gate, h, some.e[i], reading.noise);
            counts[some.bands[i] * outputs + j]++;
        }
    }
    int followed = banp_full_bands_followed(counts, (size_t)outputs, outputs);
    keep_bands(&some, shape->order, BANP_MIN(followed, BANP_BANDS - 1));
    return some;
}

/* Fills each vec's evidence and log π p(readings | component). Returns the log of their sum, or NaN. */
static double component_evidence(const workspace *work, const readings *some, banp_evidence *evidences,
                                 banp_vec *terms, banp_arena *arena) {
    const banp_full_shape *shape = &work->shape;
    int order = banp_tiled(some->count);
    double total[2] = {-INFINITY};
    for (int b = 0; b < shape->vecs; b++) {
        const banp_full_prior *prior = &work->priors[b];
        banp_vec *numbers = BANP_TAKE(arena, banp_vec, banp_packed_row(order) + (size_t)order);
        evidences[b] = (banp_evidence){.count = some->count,
                                       .width = shape->order,
                                       .h = some->h,
                                       .e = some->e,
                                       .v = some->v,
                                       .mean = prior->mean,
                                       .variance = prior->variance,
                                       .noise = &prior->noise,
                                       .factor = numbers + order,
                                       .whitened = numbers};
        banp_arena scratch = *arena;
        if (!work->pass->member.kernels->linalg->evidence(
                &evidences[b], BANP_TAKE(&scratch, banp_vec, BANP_TILE * shape->order)))
            return NAN;
        for (int k = 0; k < BANP_VEC; k++)
            terms[b].lane[k] = log(prior->weight.lane[k]) + evidences[b].log_density.lane[k];
        total[1] = banp_log_sum_exp(terms[b].lane, BANP_VEC);
        total[0] = b ? banp_log_sum_exp(total, 2) : total[1];
    }
    return total[0];
}

/* Each component's gradient counts by its share of the posterior. */
static void vec_backward(const workspace *work, int vec, const banp_evidence *evidence, banp_vec terms,
                         double total, banp_evidence_deltas deltas, banp_arena arena) {
    banp_full_prior *prior_deltas = &work->prior_deltas[vec];
    int order = banp_tiled(evidence->count);
    double share = 0;
    for (int k = 0; k < BANP_VEC; k++) {
        double posterior = exp(terms.lane[k] - total);
        share += posterior;
        terms.lane[k] = work->weight * posterior;
        prior_deltas->weight.lane[k] += work->weight * (work->priors[vec].weight.lane[k] - posterior);
    }
    if (share < NEGLIGIBLE_WEIGHT)
        return;
    deltas.mean = prior_deltas->mean;
    deltas.variance = prior_deltas->variance;
    deltas.noise = &prior_deltas->noise;
    work->pass->member.kernels->linalg->evidence_backward(
        evidence, &terms, &deltas, BANP_TAKE(&arena, banp_vec, order * (2 * order + 1)));
}

static double piece_loss(const workspace *work, const banp_full_trace *trace, const float *y, int first,
                         int end, const banp_full_deltas *out, banp_arena arena) {
    const banp_full_shape *shape = &work->shape;
    readings some = take_readings(work, trace, y, first, end, &arena);
    if (some.count == 0)
        return 0;
    banp_evidence *evidences = BANP_TAKE(&arena, banp_evidence, shape->vecs);
    banp_vec *terms = BANP_TAKE(&arena, banp_vec, shape->vecs);
    double total = component_evidence(work, &some, evidences, terms, &arena);
    if (!isfinite(total))
        return -total;
    size_t most = (size_t)banp_tiled(some.count), order = (size_t)shape->order;
    banp_evidence_deltas deltas = {.h = BANP_TAKE(&arena, double, most *(order + 2))};
    memset(deltas.h, 0, most * (order + 2) * sizeof(double));
    deltas.e = deltas.h + most * order;
    deltas.v = deltas.e + most;
    for (int b = 0; b < shape->vecs; b++)
        vec_backward(work, b, &evidences[b], terms[b], total, deltas, arena);
    for (int i = 0; i < some.count; i++) {
        banp_reading reading_deltas = {-deltas.e[i], deltas.v[i]};
        banp_full_read_backward(shape, trace, some.cells[i], some.h + i * order, deltas.h + i * order,
                                reading_deltas, out);
    }
    return -total;
}

static double episode_loss(const workspace *work, const banp_episode *episode, banp_arena arena) {
    int rows = episode->context_count + episode->target_count;
    banp_random random = banp_random_stream(episode->seed, 0);
    int piece = banp_random_uniform(&random) < SHORT_SHARE ? SHORT_ROWS : rows;
    banp_full_trace trace = banp_full_forward(&work->pass->member, &work->shape, episode->x, rows, &arena);
    banp_full_deltas deltas = banp_full_deltas_start(&work->shape, rows, &arena);
    double loss = 0;
    for (int first = 0; first < rows; first += piece)
        loss += piece_loss(work, &trace, episode->y, first, BANP_MIN(rows, first + piece), &deltas, arena);
    banp_full_backward(work->pass, &work->shape, &trace, &deltas, arena);
    return loss;
}

static double shard_loss(const banp_pass *pass, const banp_shard *shard, banp_arena arena) {
    workspace work = {
        .pass = pass, .shape = banp_full_shape_of(pass->member.network), .weight = shard->weight};
    take_priors(&work, &arena);
    double loss = 0, rows = 0;
    for (const banp_episode *episode = shard->episodes; episode < shard->episodes + shard->count; episode++) {
        loss += episode_loss(&work, episode, arena);
        rows += episode->context_count + episode->target_count;
    }
    for (int b = 0; b < work.shape.vecs; b++)
        banp_full_prior_backward(pass, &work.shape, b, &work.priors[b], &work.prior_deltas[b]);
    return shard->weight * loss * shard->count / BANP_MAX(rows, 1);
}

const banp_objective banp_objective_full = {.loss = shard_loss};
