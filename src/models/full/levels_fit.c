#include "models/full/levels_fit.h"

#include "base/parallel.h"
#include "models/full/conditioning.h"
#include "models/full/levels.h"

#include <string.h>

enum { MEAN_ROWS = 256, TASK_ROWS = 64, MOST_TASKS = 2000, SHARES = 32 };

typedef struct measuring {
    const banp_run *run;
    banp_model *model;
} measuring;

/* One member's work. */
typedef struct survey {
    const banp_run *run;
    banp_member member;
    banp_full_shape shape;
    float *weights;
    double *stats;
    void *factored;
    size_t count;
    banp_sort_key *tasks; /* [count], by group */
    banp_site *sites;     /* [count, outputs] */
} survey;

static float *level_of(const survey *s, int output) {
    return s->weights + banp_full_level_row(s->member.network, &s->shape, output);
}

static banp_points row_at(const survey *s, size_t row) {
    return (banp_points){s->run->tasks.x + row * (size_t)s->shape.inputs,
                         s->run->tasks.y + row * (size_t)s->shape.outputs, 1};
}

/* A blank's drift is no part of the level. */
static void add_to_mean_h(const survey *s, size_t row, banp_arena arena) {
    banp_full_trace trace = banp_full_forward(&s->member, &s->shape, row_at(s, row).x, 1, &arena);
    double *h = BANP_TAKE(&arena, double, s->shape.order);
    trace.doubtful[0] = false;
    for (int j = 0; j < s->shape.outputs; j++) {
        banp_full_read(&s->shape, &trace, 0, j, h);
        for (int d = 0; d < s->shape.latent; d++)
            level_of(s, j)[BANP_LEVEL_H + d] += (float)(h[d] / MEAN_ROWS);
    }
}

/* Conditions on some of the rows from `first` on. */
static bool condition(const survey *s, size_t first, size_t rows, banp_arena arena) {
    memset(s->stats, 0, s->member.network->stats_size * sizeof *s->stats);
    for (size_t i = 0, count = BANP_MIN(rows, TASK_ROWS); i < count; i++)
        banp_full_add(&s->member, row_at(s, first + i * rows / count), 1, s->stats, s->factored, false,
                      arena);
    return banp_full_factorise(&s->member, s->stats, s->factored, arena);
}

static void set_priors(const survey *s, banp_arena arena) {
    banp_random random = {1};
    for (int j = 0; j < s->shape.outputs; j++)
        memset(level_of(s, j), 0, (size_t)(BANP_LEVEL_H + s->shape.latent) * sizeof(float));
    for (int i = 0; i < MEAN_ROWS; i++)
        add_to_mean_h(s, banp_random_below(&random, s->run->tasks.offsets[s->run->tasks.count]), arena);
    condition(s, 0, 0, arena);
    for (int j = 0; j < s->shape.outputs; j++) {
        banp_site prior = banp_full_level(&s->member, s->factored, j, arena);
        level_of(s, j)[BANP_LEVEL_MEAN] = (float)prior.mean;
        level_of(s, j)[BANP_LEVEL_VARIANCE] = (float)prior.variance;
        level_of(s, j)[BANP_LEVEL_NOISE] = (float)banp_full_noise_scale(&s->shape, s->factored);
    }
}

/* Of the tasks' sites, where each group has the variance `shared` and each task `own` beside it. */
static double log_evidence(const survey *s, int output, double shared, double own) {
    double sum = 0, mean = 0, variance = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (i == 0 || s->tasks[i].value != s->tasks[i - 1].value)
            mean = 0, variance = shared;
        banp_site site = s->sites[i * (size_t)s->shape.outputs + (size_t)output];
        double spread = variance + own + site.variance;
        sum += isinf(spread) ? 0 : banp_normal_log_density(site.mean - mean, spread);
        mean += variance / spread * (site.mean - mean);
        variance *= 1 - variance / spread;
    }
    return sum;
}

/* The posterior mean of ρ, over a range of sizes of the whole variance. Half of its prior is at 0, and the
 * rest is flat. */
static float share_of(const survey *s, int output) {
    double best = -INFINITY, total = 0, weighted = 0, none = 0;
    for (int i = 0; i < SHARES * SHARES; i++) {
        double share = (double)(i % SHARES) / SHARES, size = 6.0 * (i - i % SHARES) / (SHARES * SHARES) - 3;
        double variance = level_of(s, output)[BANP_LEVEL_VARIANCE] * exp(size);
        double score = log_evidence(s, output, share * variance, (1 - share) * variance) - size * size / 2;
        double kept = exp(fmin(best - score, 0)), weight = exp(fmin(score - best, 0));
        total = kept * total + weight;
        weighted = kept * weighted + weight * share;
        none = kept * none + (share == 0 ? weight * SHARES : 0);
        best = fmax(best, score);
    }
    return (float)(weighted / (total + none));
}

static banp_status measure_member(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const measuring *all = user;
    const banp_tasks *tasks = &all->run->tasks;
    const banp_network *network = &all->model->network;
    survey s = {.run = all->run,
                .member = banp_model_member(all->model, (int)index),
                .shape = banp_full_shape_of(network),
                .weights = all->model->record->weights + index * network->weight_count,
                .count = BANP_MIN(tasks->count, MOST_TASKS)};
    s.stats = BANP_TAKE(&worker->arena, double, network->stats_size);
    s.factored = BANP_TAKE(&worker->arena, char, network->factored_size);
    s.tasks = BANP_TAKE(&worker->arena, banp_sort_key, tasks->count);
    s.sites = BANP_TAKE(&worker->arena, banp_site, s.count * (size_t)s.shape.outputs);
    set_priors(&s, worker->arena);
    for (size_t t = 0; t < tasks->count; t++)
        s.tasks[t] = (banp_sort_key){(double)all->run->data->groups[tasks->origins[t]], t};
    banp_sort_keys(s.tasks, tasks->count);
    for (size_t i = 0; i < s.count; i++) {
        const size_t *offsets = tasks->offsets + s.tasks[i].row;
        bool sound = condition(&s, offsets[0], offsets[1] - offsets[0], worker->arena);
        for (int j = 0; j < s.shape.outputs; j++)
            s.sites[i * (size_t)s.shape.outputs + (size_t)j] =
                sound ? banp_full_level_site(&s.member, s.factored, j, worker->arena)
                      : (banp_site){0, INFINITY, 0};
    }
    for (int j = 0; j < s.shape.outputs; j++)
        level_of(&s, j)[BANP_LEVEL_SHARE] = share_of(&s, j);
    return BANP_OK;
}

banp_status banp_levels_calibrate(const banp_run *run, banp_model *model, banp_error *error) {
    if (!run->data->groups || run->data->group_count == run->data->task_count)
        return BANP_OK;
    return banp_parallel_for(run->options->threads, measure_member, &(measuring){run, model},
                             (size_t)model->network.architecture.members, error);
}
