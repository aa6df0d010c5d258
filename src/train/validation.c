#include "train/validation.h"

#include "likelihood/site.h"
#include "models/points.h"

#define MERIT_FLOOR (-20.0) /* nats per output: a reading some six stds out */
#define VALIDATION_STREAM 0x76616c6964

/* What turns the points' summed log-density from standardised units into the user's. */
static double log_jacobian_of(const banp_schema *schema, banp_points points) {
    double sum = 0;
    for (int entry = 0; entry < points.count * schema->output_count; entry++) {
        banp_observation seen = banp_points_observation(schema, points, entry);
        if (!isnan(seen.y) && !seen.side && seen.column->likelihood == BANP_CONTINUOUS)
            sum += banp_column_log_jacobian(seen.column, banp_observation_value(&seen));
    }
    return sum;
}

/* The share of a reading's levels that lie in the middle 90%. A whole number or a limit has a range of them.
 */
static double share_covered(banp_predictive *predictive, const banp_observation *seen) {
    const banp_likelihood *likelihood = banp_likelihood_of(seen->column);
    double high = likelihood->discrete ? likelihood->cdf(predictive, seen->y)
                                       : banp_mixture_cdf(&predictive->mixture, seen->y);
    double low = likelihood->discrete ? likelihood->cdf(predictive, seen->y - 1) : seen->side < 0 ? 0 : high;
    high = seen->side > 0 ? 1 : high;
    return high > low ? fmax(0, fmin(high, 0.95) - fmax(low, 0.05)) / (high - low) : fabs(high - 0.5) <= 0.45;
}

static banp_components predict(const banp_member *member, const void *factored, banp_points targets,
                               banp_arena *arena) {
    const banp_network *network = member->network;
    banp_components components =
        banp_components_take(network->component_count, targets.count * network->output_size, true, arena);
    network->method->predict(member, factored, targets.x, targets.count, &components, *arena);
    return components;
}

static double coverage_of(const banp_member *member, const void *factored, banp_points targets,
                          banp_arena arena) {
    banp_components components = predict(member, factored, targets, &arena);
    double present = 0, covered = 0;
    for (int entry = 0; entry < targets.count * member->network->output_size; entry++) {
        if (isnan(targets.y[entry]))
            continue;
        banp_observation seen = banp_points_observation(member->schema, targets, entry);
        banp_predictive predictive;
        banp_predictive_start(&predictive,
                              banp_mixture_at(&components, (int)components.stride, (size_t)entry),
                              seen.column, seen.companion);
        present++;
        covered += share_covered(&predictive, &seen);
    }
    return present > 0 ? covered / present : 0.9;
}

static banp_verdict judge(const banp_run *run, const banp_member *member, const void *factored,
                          banp_points targets, banp_arena arena) {
    double *marginal = BANP_TAKE(&arena, double, targets.count),
           floor = MERIT_FLOOR * member->network->output_size;
    member->network->method->score(member, factored, targets, marginal, NULL, arena);
    banp_verdict verdict = {log_jacobian_of(run->schema, targets) / targets.count, 0, NAN};
    for (int row = 0; row < targets.count; row++) {
        verdict.score += marginal[row] / targets.count;
        verdict.merit += fmax(marginal[row], floor) / targets.count;
    }
    return verdict;
}

/* The posterior given an episode's context, in the arena; or NULL. */
static const void *condition(const banp_run *run, const banp_trainer *trainer, int episode,
                             banp_points *targets, banp_arena *arena) {
    const banp_fit *fit = trainer->fit;
    const banp_network *network = fit->network;
    banp_member member = banp_trainer_member(run, trainer);
    banp_standard_task task =
        banp_tasks_get(network, &run->tasks, fit->validation.tasks[(size_t)episode % fit->validation.count]);
    uint64_t seed = banp_seed_split(banp_seed_split(fit->seed, VALIDATION_STREAM), (uint64_t)episode);
    banp_episode drawn = banp_episode_draw(network, &fit->validation_rule, task, seed, seed, arena);
    double *stats = BANP_TAKE_ZEROED(arena, double, network->stats_size);
    void *factored = banp_arena_take(arena, network->factored_size);
    network->method->add(&member, (banp_points){drawn.x, drawn.y, drawn.context_count}, 1, stats, factored,
                         false, *arena);
    *targets = banp_episode_targets(network, &drawn);
    return network->method->factorise(&member, stats, factored, *arena) ? factored : NULL;
}

bool banp_validation_predict(const banp_run *run, const banp_trainer *trainer, int episode,
                             banp_points *targets, banp_components *components, banp_arena *arena) {
    banp_member member = banp_trainer_member(run, trainer);
    const void *factored = condition(run, trainer, episode, targets, arena);
    if (factored)
        *components = predict(&member, factored, *targets, arena);
    return factored;
}

void banp_validation_run(const banp_run *run, const banp_trainer *trainer, int episode, bool with_coverage,
                         banp_arena arena) {
    banp_member member = banp_trainer_member(run, trainer);
    banp_points targets;
    const void *factored = condition(run, trainer, episode, &targets, &arena);
    banp_verdict *verdict = &trainer->verdicts[episode];
    *verdict = factored ? judge(run, &member, factored, targets, arena)
                        : (banp_verdict){NAN, MERIT_FLOOR * member.network->output_size, NAN};
    if (factored && with_coverage)
        verdict->coverage = coverage_of(&member, factored, targets, arena);
}

banp_verdict banp_validation_verdict(const banp_trainer *trainer) {
    int count = trainer->fit->validation_episodes;
    banp_verdict mean = {0, 0, 0};
    for (const banp_verdict *verdict = trainer->verdicts; verdict < trainer->verdicts + count; verdict++) {
        mean.score += verdict->score / count;
        mean.merit += verdict->merit / count;
        mean.coverage += verdict->coverage / count;
    }
    return mean;
}
