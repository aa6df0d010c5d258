#include "eval/episodes.h"

#include "base/error.h"
#include "base/order.h"
#include "base/random.h"
#include "eval/measures.h"
#include "models/points.h"
#include "posterior/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct banp_scorer {
    const banp_plan *plan;
    banp_posterior *posterior;
    double *terms; /* banp_likelihood_terms */
    banp_sort_key *order;
    size_t rows; /* dealt so far */
    banp_answered task;
} banp_scorer;

static banp_scorer start_scorer(const banp_plan *plan, const banp_model *model, banp_worker *worker) {
    banp_scorer made = {.plan = plan,
                        .posterior = banp_worker_posterior(worker, model, 0, NULL),
                        .task = {.plan = plan,
                                 .schema = model->schema,
                                 .inputs = (size_t)model->schema->input_count,
                                 .outputs = (size_t)model->schema->output_count}};
    banp_answered *task = &made.task;
    double **arrays[] = {
        &task->y,           &task->prior_mean,  &task->targets.mean, &task->targets.log_density,
        &task->targets.cdf, &task->targets.crps};
    made.order = BANP_TAKE(&worker->arena, banp_sort_key, plan->longest + 1);
    made.terms = BANP_TAKE(&worker->arena, double, banp_likelihood_terms(model, plan->longest));
    task->x = BANP_TAKE(&worker->arena, double, plan->longest * task->inputs);
    for (size_t i = 0; i < BANP_COUNT(arrays); i++)
        *arrays[i] = BANP_TAKE(&worker->arena, double, plan->longest * task->outputs);
    return made;
}

/* Appends a task's usable rows: sorted along a forecast, in a random order given `random`, or as they are. */
static void deal(banp_scorer *scorer, banp_task task, banp_random *random) {
    size_t inputs = scorer->task.inputs, outputs = scorer->task.outputs, count = 0;
    bool forecast = scorer->plan->forecast >= 0;
    for (size_t i = 0; i < task.count; i++) {
        if (banp_row_is_incomplete(scorer->task.schema, task.x + i * inputs) ||
            (forecast && isnan(banp_along_forecast(&scorer->task, task.x, i))) ||
            banp_blank_count(task.y + i * outputs, (int)outputs) == (int)outputs)
            continue;
        size_t place = random ? banp_random_below(random, count + 1) : count;
        scorer->order[count++] = scorer->order[place];
        scorer->order[place] =
            (banp_sort_key){forecast ? banp_along_forecast(&scorer->task, task.x, i) : 0, i};
    }
    if (forecast)
        banp_sort_keys(scorer->order, count);
    for (size_t i = 0; i < count; i++, scorer->rows++) {
        size_t row = scorer->order[i].row;
        memcpy(scorer->task.x + scorer->rows * inputs, task.x + row * inputs, inputs * sizeof(double));
        memcpy(scorer->task.y + scorer->rows * outputs, task.y + row * outputs, outputs * sizeof(double));
    }
}

/* The posterior holds a beginning of the context, and takes the rest here. */
static banp_status run_episode(banp_scorer *scorer, banp_episode split, banp_error *error) {
    if (split.count == 0)
        return BANP_OK;
    size_t held = (size_t)banp_posterior_count(scorer->posterior);
    BANP_TRY(banp_posterior_add(scorer->posterior, scorer->task.x + held * scorer->task.inputs,
                                scorer->task.y + held * scorer->task.outputs, split.size - held, error));
    const double *x = scorer->task.x + split.first * scorer->task.inputs;
    scorer->task.targets.y = scorer->task.y + split.first * scorer->task.outputs;
    banp_likelihoods sums;
    if (scorer->plan->options.likelihood_only) {
        BANP_TRY(banp_score_rows(scorer->posterior, x, scorer->task.targets.y, split.count, scorer->terms,
                                 &sums, error));
    } else {
        BANP_TRY(banp_predict_and_score(scorer->posterior, x, split.count, &scorer->task.targets,
                                        scorer->terms, &sums, error));
        banp_record_targets(&scorer->task, split);
    }
    banp_record_likelihoods(&scorer->task, split, sums);
    return BANP_OK;
}

/* A forecast's targets lie strictly after its context. */
static banp_episode split_at(const banp_scorer *scorer, size_t size_index) {
    const banp_plan *plan = scorer->plan;
    size_t size = plan->sizes[size_index];
    size_t first =
        plan->protocol ? scorer->rows - (size_t)plan->protocol->targets : BANP_MIN(size, scorer->rows);
    while (plan->forecast >= 0 && size > 0 && first < scorer->rows &&
           banp_along_forecast(&scorer->task, scorer->task.x, first) ==
               banp_along_forecast(&scorer->task, scorer->task.x, size - 1))
        first++;
    return (banp_episode){size_index, size, first, BANP_MIN(scorer->rows - first, plan->most_targets)};
}

static banp_episode split_at_random(const banp_scorer *scorer, banp_random *random) {
    size_t size_index = banp_random_below(random, scorer->plan->size_count);
    size_t size = scorer->plan->sizes[size_index], least = (size_t)scorer->plan->protocol->context_min;
    return (banp_episode){size_index, size, size,
                          least + banp_random_below(random, scorer->rows - size - least + 1)};
}

static banp_status start_from_prior(banp_scorer *scorer, banp_error *error) {
    banp_posterior_reset(scorer->posterior);
    if ((scorer->plan->forecast < 0 && !scorer->plan->options.baselines) ||
        scorer->plan->options.likelihood_only)
        return BANP_OK;
    banp_prediction prediction = {.mean = scorer->task.prior_mean};
    return banp_posterior_predict(scorer->posterior, scorer->task.x, scorer->rows, &prediction, error);
}

static banp_status run_fixed(banp_scorer *scorer, size_t task, banp_outliers *outliers, banp_error *error) {
    banp_task context = banp_plan_context(scorer->plan, task);
    scorer->rows = 0;
    deal(scorer, context, NULL);
    banp_episode split = {.size = scorer->rows, .first = scorer->rows};
    deal(scorer, banp_data_task(scorer->plan->data, task), NULL);
    split.count = scorer->rows - split.first;
    while (scorer->plan->sizes[split.size_index] != context.count)
        split.size_index++;
    BANP_TRY(start_from_prior(scorer, error));
    BANP_TRY(run_episode(scorer, split, error));
    return split.count ? banp_outliers_find(scorer->posterior, context, outliers, error) : BANP_OK;
}

/* A uniform choice among the sizes that leave a target, in rising order. */
static banp_status run_sizes(banp_scorer *scorer, banp_random *random, banp_error *error) {
    size_t fitting = 0, wanted = scorer->plan->sizes_per_task;
    while (fitting < scorer->plan->size_count && split_at(scorer, fitting).count > 0)
        fitting++;
    for (size_t i = 0; i < fitting; i++) {
        if (wanted < fitting - i && banp_random_below(random, fitting - i) >= wanted)
            continue;
        wanted--;
        BANP_TRY(run_episode(scorer, split_at(scorer, i), error));
    }
    return BANP_OK;
}

banp_status banp_task_score(const banp_plan *plan, const banp_model *model, size_t task, banp_worker *worker,
                            banp_measure *measures, banp_outliers *outliers, banp_error *error) {
    banp_scorer own = start_scorer(plan, model, worker), *scorer = &own;
    banp_random random = banp_random_stream(plan->options.seed, task);
    scorer->task.random = banp_random_stream(random.counter, 0);
    scorer->task.measures = memset(measures, 0, banp_measure_count(plan) * sizeof *measures);
    if (plan->fixed)
        return run_fixed(scorer, task, outliers, error);
    for (int repeat = 0; repeat < plan->repeats; repeat++) {
        scorer->rows = 0;
        deal(scorer, banp_data_task(plan->data, task), plan->protocol ? NULL : &random);
        BANP_TRY(start_from_prior(scorer, error));
        if (plan->protocol && plan->protocol->targets == 0)
            return run_episode(scorer, split_at_random(scorer, &random), error);
        BANP_TRY(run_sizes(scorer, &random, error));
    }
    return BANP_OK;
}
