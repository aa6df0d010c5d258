#include "train/validation.h"

#include "likelihood/mixture.h"

#define MERIT_FLOOR (-20.0) /* nats per output: a reading some six stds out */
#define VALIDATION_STREAM 0x76616c6964

static size_t cells_of(const banp_network *network, int rows) {
    return (size_t)rows * (size_t)network->output_size;
}

double banp_points_log_jacobian(const banp_schema *schema, banp_points points) {
    double sum = 0;
    for (int row = 0; row < points.count; row++)
        for (const banp_column *column = schema->outputs; column < schema->outputs + schema->output_count;
             column++, points.y++)
            if (!isnan(*points.y))
                sum += banp_column_log_jacobian(column, banp_column_restore(column, *points.y));
    return sum;
}

static double coverage_of(const banp_member *member, const void *factored, banp_points targets,
                          banp_arena arena) {
    const banp_network *network = member->network;
    size_t cells = cells_of(network, targets.count), present = 0, covered = 0;
    banp_components components = {.stride = (size_t)network->component_count};
    components.weight = BANP_TAKE(&arena, float, components.stride);
    components.mean = BANP_TAKE(&arena, float, cells *components.stride);
    components.variance = BANP_TAKE(&arena, float, cells *components.stride);
    network->method->predict(member, factored, targets.x, targets.count, &components, arena);
    for (size_t cell = 0; cell < cells; cell++) {
        if (isnan(targets.y[cell]))
            continue;
        banp_mixture mixture = banp_mixture_at(&components, network->component_count, cell);
        present++;
        covered += fabs(banp_mixture_cdf(&mixture, targets.y[cell]) - 0.5) <= 0.45;
    }
    return (double)covered / (double)present;
}

static banp_verdict judge(const banp_run *run, const banp_member *member, const void *factored,
                          banp_points targets, banp_arena arena) {
    double *marginal = BANP_TAKE(&arena, double, targets.count),
           floor = MERIT_FLOOR * member->network->output_size;
    member->network->method->score(member, factored, targets, marginal, NULL, arena);
    banp_verdict verdict = {banp_points_log_jacobian(run->schema, targets) / targets.count, 0, NAN};
    for (int row = 0; row < targets.count; row++) {
        verdict.score += marginal[row] / targets.count;
        verdict.merit += fmax(marginal[row], floor) / targets.count;
    }
    return verdict;
}

void banp_validation_run(const banp_run *run, const banp_trainer *trainer, int episode, bool with_coverage,
                         banp_arena arena) {
    const banp_fit *fit = trainer->fit;
    const banp_network *network = fit->network;
    banp_member member = banp_trainer_member(run, trainer);
    banp_standard_task task =
        banp_tasks_get(network, &run->tasks, fit->validation.tasks[(size_t)episode % fit->validation.count]);
    uint64_t seed = banp_seed_split(banp_seed_split(fit->seed, VALIDATION_STREAM), (uint64_t)episode);
    banp_episode drawn = banp_episode_draw(network, &fit->validation_rule, task, seed, seed, &arena);
    double *stats = BANP_TAKE_ZEROED(&arena, double, network->stats_size);
    void *factored = banp_arena_take(&arena, network->factored_size);
    network->method->add(&member, (banp_points){drawn.x, drawn.y, drawn.context_count}, 1, stats, NULL,
                         arena);
    banp_verdict *verdict = &trainer->verdicts[episode];
    if (!network->method->factorise(&member, stats, factored, arena)) {
        *verdict = (banp_verdict){NAN, MERIT_FLOOR * network->output_size, NAN};
        return;
    }
    banp_points targets = banp_episode_targets(network, &drawn);
    *verdict = judge(run, &member, factored, targets, arena);
    if (with_coverage)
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
