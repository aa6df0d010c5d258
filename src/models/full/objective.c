/* The loss of a full-covariance model: minus the log marginal likelihood of an episode's rows.
 *
 * By the chain rule that is the sum of the losses of predicting each row from those before it, so it trains
 * every context size at once and needs no split into context and targets. */
#include "models/full/backward.h"
#include "models/full/evidence.h"

#include <string.h>

/* Long episodes dwell on large contexts, so this share of them is cut into short pieces. */
#define SHORT_SHARE 0.5
#define SHORT_ROWS 6
/* A vec with less of the posterior than this is left out of the backward pass. */
#define NEGLIGIBLE_WEIGHT 1e-5
/* In the data's stds from the prior mean. At first few readings count as glitches, so that a rare spike which
 * all tasks share is learned before it can be set aside. */
#define FIRST_GLITCH 30.0
#define GROSS_GLITCH 5.0

typedef struct workspace {
    const banp_pass *pass;
    banp_full_shape shape;
    double weight;
    banp_full_prior *priors, *prior_deltas; /* [vecs]; a delta's weight is the gradient in log π */
    double glitch_rate, dof, least_glitch;
} workspace;

static void take_priors(workspace *work, banp_arena *arena) {
    const banp_full_shape *shape = &work->shape;
    work->priors = BANP_TAKE(arena, banp_full_prior, 2 * shape->vecs);
    work->prior_deltas = work->priors + shape->vecs;
    float *row = BANP_TAKE(arena, float, banp_padded((size_t)shape->latent));
    for (int b = 0; b < 2 * shape->vecs; b++) {
        banp_vec *moments = BANP_TAKE(arena, banp_vec, 2 * shape->order);
        memset(moments, 0, 2 * (size_t)shape->order * sizeof *moments);
        work->priors[b] = (banp_full_prior){.mean = moments, .variance = moments + shape->order};
    }
    for (int b = 0; b < shape->vecs; b++) {
        banp_full_prior_fill(&work->pass->member, shape, b, &work->priors[b], row);
    }
}

/* Each component's gradient counts by its share of the posterior. Returns the gradient in ν. */
static double vec_backward(const workspace *work, const banp_full_piece *piece, int vec,
                           banp_evidence_deltas deltas, banp_arena arena) {
    banp_full_prior *prior_deltas = &work->prior_deltas[vec];
    const banp_evidence *evidence = &piece->evidences[vec];
    int order = banp_tiled(piece->count);
    double share = 0, by_dof = 0;
    banp_vec weights, precisions;
    for (int k = 0; k < BANP_VEC; k++) {
        double posterior = exp(piece->log_weights[vec].lane[k]), distance = evidence->mahalanobis.lane[k];
        share += posterior;
        weights.lane[k] = work->weight * posterior;
        precisions.lane[k] = 1 / banp_student_scale(piece->dof, piece->count, distance);
        prior_deltas->weight.lane[k] += work->weight * (work->priors[vec].weight.lane[k] - posterior);
        by_dof +=
            posterior > NEGLIGIBLE_WEIGHT
                ? posterior * (log1p(distance / piece->dof) - precisions.lane[k] * distance / piece->dof) / 2
                : 0;
    }
    if (share < NEGLIGIBLE_WEIGHT)
        return 0;
    deltas.mean = prior_deltas->mean;
    deltas.variance = prior_deltas->variance;
    deltas.noise = &prior_deltas->noise;
    work->pass->member.kernels->linalg->evidence_backward(
        evidence, &weights, &precisions, &deltas, BANP_TAKE(&arena, banp_vec, order * (2 * order + 1)));
    return by_dof;
}

/* `by_dof` lacks the part of the Student t's constant. */
static void tails_backward(const workspace *work, const banp_full_piece *piece, double by_dof) {
    float *gradient = work->pass->gradient + work->pass->member.network->slots[BANP_FULL_TAILS];
    double rate = work->glitch_rate, share = (rate - BANP_LEAST_GLITCH_RATE) / BANP_GLITCH_RANGE,
           dof = piece->dof, step = 1e-3 * dof;
    gradient[BANP_TAILS_GLITCH] += (float)(work->weight * BANP_GLITCH_RANGE * share * (1 - share) *
                                           (piece->count / (1 - rate) - piece->glitches / rate));
    if (dof + step >= BANP_GAUSSIAN_DOF)
        return;
    by_dof -=
        (banp_student_constant(dof + step, piece->count) - banp_student_constant(dof - step, piece->count)) /
        (2 * step);
    gradient[BANP_TAILS_DOF] += (float)(work->weight * by_dof * (dof - BANP_LEAST_DOF));
}

/* At the fixed point of expectation propagation the sites may be held still, so only its own evidence ties a
 * reading to v. */
static double site_noise_gradient(const banp_piece_reading *reading) {
    const double step = 0.02;
    banp_tilted wider = banp_likelihood_of(reading->seen.column)
                            ->tilt(&reading->seen, reading->cavity_mean, reading->cavity_variance,
                                   reading->cavity_noise * (1 + step));
    return (reading->log_density - wider.log_evidence) / (step * reading->read.noise);
}

static double piece_loss(const workspace *work, const banp_full_trace *trace, banp_points points, int first,
                         int end, const banp_full_deltas *out, banp_arena arena) {
    const banp_full_shape *shape = &work->shape;
    banp_full_piece piece = {.member = &work->pass->member,
                             .shape = shape,
                             .priors = work->priors,
                             .glitch_rate = work->glitch_rate,
                             .dof = work->dof,
                             .least_glitch = work->least_glitch};
    banp_full_piece_fit(&piece, trace, points, first, end, &arena);
    double loss = -piece.log_evidence - piece.count * log1p(-work->glitch_rate), by_dof = 0;
    if (piece.count == 0 || !isfinite(loss))
        return loss;
    size_t most = (size_t)banp_tiled(piece.count), order = (size_t)shape->order;
    banp_evidence_deltas deltas = {.h = BANP_TAKE_ZEROED(&arena, double, most *(order + 2))};
    deltas.e = deltas.h + most * order;
    deltas.v = deltas.e + most;
    for (int b = 0; b < shape->vecs; b++)
        by_dof += vec_backward(work, &piece, b, deltas, arena);
    tails_backward(work, &piece, by_dof);
    for (int i = 0; i < piece.count; i++) {
        banp_reading reading_deltas = {
            -deltas.e[i],
            piece.fixed[i] ? work->weight * site_noise_gradient(&piece.readings[i]) : deltas.v[i], 0};
        banp_full_read_backward(shape, trace, piece.readings[i].entry, piece.h + i * order,
                                deltas.h + i * order, reading_deltas, out);
    }
    return loss;
}

static double episode_loss(const workspace *work, const banp_episode *episode, banp_arena arena) {
    int rows = episode->context_count + episode->target_count;
    banp_random random = banp_random_stream(episode->seed, 0);
    int piece = banp_random_uniform(&random) < SHORT_SHARE ? SHORT_ROWS : rows;
    banp_full_trace trace = banp_full_forward(&work->pass->member, &work->shape, episode->x, rows, &arena);
    banp_full_deltas deltas = banp_full_deltas_start(&work->shape, rows, &arena);
    double loss = 0;
    for (int first = 0; first < rows; first += piece)
        loss += piece_loss(work, &trace, (banp_points){episode->x, episode->y, rows}, first,
                           BANP_MIN(rows, first + piece), &deltas, arena);
    banp_full_backward(work->pass, &work->shape, &trace, &deltas, arena);
    return loss;
}

static double shard_loss(const banp_pass *pass, const banp_shard *shard, double least_glitch,
                         banp_arena arena) {
    workspace work = {.pass = pass,
                      .shape = banp_full_shape_of(pass->member.network),
                      .weight = shard->weight,
                      .least_glitch = fmax(least_glitch, FIRST_GLITCH * pow(shard->warm_up, 2))};
    work.glitch_rate = banp_full_glitch_rate(&pass->member);
    work.dof = banp_full_dof(&pass->member);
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

static double sceptical_loss(const banp_pass *pass, const banp_shard *shard, banp_arena arena) {
    return shard_loss(pass, shard, 0, arena);
}

static double credulous_loss(const banp_pass *pass, const banp_shard *shard, banp_arena arena) {
    return shard_loss(pass, shard, GROSS_GLITCH, arena);
}

const banp_objective banp_objective_full = {sceptical_loss}, banp_objective_credulous = {credulous_loss};
