#include "eval/episodes.h"

#include "base/error.h"
#include "base/order.h"
#include "base/random.h"
#include "eval/likelihoods.h"
#include "posterior/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct banp_scorer {
    const banp_plan *plan;
    banp_posterior *posterior;
    double *terms; /* banp_likelihood_terms */
    size_t inputs, outputs;
    banp_sort_key *order;
    size_t rows;             /* in the episode's order, the context first */
    double *x;               /* [rows, inputs] */
    double *y, *prior_mean;  /* [rows, outputs] */
    banp_prediction targets; /* their mean, log_density, cdf and crps */
    banp_measure *measures;
} banp_scorer;

/* The context is rows 0 .. size − 1, and the targets are `count` rows from `first`. */
typedef struct episode {
    size_t size_index, size, first, count;
} episode;

static banp_scorer start_scorer(const banp_plan *plan, const banp_model *model, banp_worker *worker) {
    banp_scorer made = {.plan = plan,
                        .posterior = banp_worker_posterior(worker, model, 0, NULL),
                        .inputs = (size_t)model->schema->input_count,
                        .outputs = (size_t)model->schema->output_count};
    double **arrays[] = {&made.y,           &made.prior_mean,  &made.targets.mean, &made.targets.log_density,
                         &made.targets.cdf, &made.targets.crps};
    made.order = BANP_TAKE(&worker->arena, banp_sort_key, plan->longest + 1);
    made.terms = BANP_TAKE(&worker->arena, double, banp_likelihood_terms(model, plan->longest));
    made.x = BANP_TAKE(&worker->arena, double, plan->longest *made.inputs);
    for (size_t i = 0; i < BANP_COUNT(arrays); i++)
        *arrays[i] = BANP_TAKE(&worker->arena, double, plan->longest *made.outputs);
    return made;
}

static size_t count_known(const double *values, size_t count) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += !isnan(values[i]);
    return known;
}

static double along_forecast(const banp_scorer *scorer, const double *x, size_t row) {
    return x[row * scorer->inputs + (size_t)scorer->plan->forecast];
}

/* Appends a task's usable rows: sorted along a forecast, in a random order given `random`, or as they are. */
static void deal(banp_scorer *scorer, banp_task task, banp_random *random) {
    size_t inputs = scorer->inputs, outputs = scorer->outputs, count = 0;
    bool forecast = scorer->plan->forecast >= 0;
    for (size_t i = 0; i < task.count; i++) {
        if (count_known(task.x + i * inputs, inputs) < inputs || !count_known(task.y + i * outputs, outputs))
            continue;
        size_t place = random ? banp_random_below(random, count + 1) : count;
        scorer->order[count++] = scorer->order[place];
        scorer->order[place] = (banp_sort_key){forecast ? along_forecast(scorer, task.x, i) : 0, i};
    }
    if (forecast)
        banp_sort_keys(scorer->order, count);
    for (size_t i = 0; i < count; i++, scorer->rows++) {
        size_t row = scorer->order[i].row;
        memcpy(scorer->x + scorer->rows * inputs, task.x + row * inputs, inputs * sizeof(double));
        memcpy(scorer->y + scorer->rows * outputs, task.y + row * outputs, outputs * sizeof(double));
    }
}

static void record(banp_measure *measure, double value, double weight) {
    measure->sum += weight * value;
    measure->weight += weight;
}

/* `entry` counts from the first target's first output. */
static void record_entry(const banp_scorer *scorer, size_t slot, size_t entry, double y, double weight) {
    banp_measure *measures = scorer->measures + slot;
    double miss = y - scorer->targets.mean[entry];
    record(&measures[BANP_METRIC_SQUARED_ERROR], miss * miss, weight);
    record(&measures[BANP_METRIC_CRPS], scorer->targets.crps[entry], weight);
    record(&measures[BANP_METRIC_COVERED], fabs(2 * scorer->targets.cdf[entry] - 1) <= 0.9, weight);
}

static void record_entries(const banp_scorer *scorer, episode split) {
    const double *y = scorer->y + split.first * scorer->outputs;
    size_t entries = split.count * scorer->outputs;
    double weight = 1.0 / (double)count_known(y, entries), first_inside[BANP_CALIBRATION_LEVELS + 1] = {0};
    for (size_t entry = 0; entry < entries; entry++) {
        if (isnan(y[entry]))
            continue;
        size_t output = banp_output_slot(scorer->plan, entry % scorer->outputs);
        record_entry(scorer, 0, entry, y[entry], weight);
        record_entry(scorer, banp_size_slot(split.size_index), entry, y[entry], weight);
        record_entry(scorer, output, entry, y[entry], weight);
        record(&scorer->measures[output + BANP_METRIC_MARGINAL], scorer->targets.log_density[entry], weight);
        double level = fabs(2 * scorer->targets.cdf[entry] - 1) * (BANP_CALIBRATION_LEVELS + 1);
        first_inside[level < BANP_CALIBRATION_LEVELS ? (int)level : BANP_CALIBRATION_LEVELS] += weight;
    }
    double inside = 0;
    for (size_t i = 0; i < BANP_CALIBRATION_LEVELS; i++)
        record(&scorer->measures[banp_calibration_slot(scorer->plan) + i], inside += first_inside[i], 1);
}

/* Only targets past the context count, and only if the context has a reading to repeat. */
static void record_horizons(const banp_scorer *scorer, episode split, size_t output) {
    const banp_plan *plan = scorer->plan;
    double last = NAN;
    for (size_t row = split.size; row > 0 && isnan(last); row--)
        last = scorer->y[(row - 1) * scorer->outputs + output];
    for (size_t i = 0, bin = 0; i < split.count && !isnan(last); i++) {
        size_t row = split.first + i, at = row * scorer->outputs + output,
               entry = i * scorer->outputs + output;
        double horizon =
            along_forecast(scorer, scorer->x, row) - along_forecast(scorer, scorer->x, split.size - 1);
        double y = scorer->y[at];
        if (isnan(y) || horizon <= 0)
            continue;
        /* The slack keeps a difference such as 0.8 − 0.7 in the bin that ends at 0.1. */
        while (bin + 1 < plan->horizon_count && horizon > plan->horizons[bin] * (1 + 1e-9))
            bin++;
        size_t slot = banp_horizon_slot(plan, output, bin);
        record_entry(scorer, slot, entry, y, 1);
        record(&scorer->measures[slot + BANP_METRIC_MARGINAL], scorer->targets.log_density[entry], 1);
        record(&scorer->measures[slot + BANP_METRIC_LAST_VALUE], pow(y - last, 2), 1);
        record(&scorer->measures[slot + BANP_METRIC_NO_CONTEXT], pow(y - scorer->prior_mean[at], 2), 1);
    }
}

static void record_likelihoods(const banp_scorer *scorer, episode split, banp_likelihoods sums) {
    const size_t slots[] = {0, banp_size_slot(split.size_index)};
    for (size_t i = 0; i < BANP_COUNT(slots); i++) {
        record(&scorer->measures[slots[i] + BANP_METRIC_MARGINAL], sums.marginal / (double)split.count, 1);
        record(&scorer->measures[slots[i] + BANP_METRIC_JOINT], sums.joint / (double)split.count, 1);
    }
}

/* The posterior holds a beginning of the context, and takes the rest here. */
static banp_status run_episode(banp_scorer *scorer, episode split, banp_error *error) {
    if (split.count == 0)
        return BANP_OK;
    size_t held = (size_t)banp_posterior_count(scorer->posterior);
    BANP_TRY(banp_posterior_add(scorer->posterior, scorer->x + held * scorer->inputs,
                                scorer->y + held * scorer->outputs, split.size - held, error));
    const double *x = scorer->x + split.first * scorer->inputs;
    scorer->targets.y = scorer->y + split.first * scorer->outputs;
    banp_likelihoods sums;
    if (scorer->plan->options.likelihood_only) {
        BANP_TRY(banp_score_rows(scorer->posterior, x, scorer->targets.y, split.count, scorer->terms, &sums,
                                 error));
    } else {
        BANP_TRY(banp_predict_and_score(scorer->posterior, x, split.count, &scorer->targets, scorer->terms,
                                        &sums, error));
        record_entries(scorer, split);
        for (size_t output = 0; scorer->plan->forecast >= 0 && output < scorer->outputs; output++)
            record_horizons(scorer, split, output);
    }
    record_likelihoods(scorer, split, sums);
    return BANP_OK;
}

/* A forecast's targets lie strictly after its context. */
static episode split_at(const banp_scorer *scorer, size_t size_index) {
    const banp_plan *plan = scorer->plan;
    size_t size = plan->sizes[size_index];
    size_t first =
        plan->protocol ? scorer->rows - (size_t)plan->protocol->targets : BANP_MIN(size, scorer->rows);
    while (plan->forecast >= 0 && size > 0 && first < scorer->rows &&
           along_forecast(scorer, scorer->x, first) == along_forecast(scorer, scorer->x, size - 1))
        first++;
    return (episode){size_index, size, first, BANP_MIN(scorer->rows - first, plan->most_targets)};
}

static episode split_at_random(const banp_scorer *scorer, banp_random *random) {
    size_t size_index = banp_random_below(random, scorer->plan->size_count);
    size_t size = scorer->plan->sizes[size_index], least = (size_t)scorer->plan->protocol->context_min;
    return (episode){size_index, size, size,
                     least + banp_random_below(random, scorer->rows - size - least + 1)};
}

static banp_status start_from_prior(banp_scorer *scorer, banp_error *error) {
    banp_posterior_reset(scorer->posterior);
    if (scorer->plan->forecast < 0 || scorer->plan->options.likelihood_only)
        return BANP_OK;
    banp_prediction prediction = {.mean = scorer->prior_mean};
    return banp_posterior_predict(scorer->posterior, scorer->x, scorer->rows, &prediction, error);
}

static banp_status run_fixed(banp_scorer *scorer, size_t task, banp_error *error) {
    banp_task context = banp_plan_context(scorer->plan, task);
    scorer->rows = 0;
    deal(scorer, context, NULL);
    episode split = {.size = scorer->rows, .first = scorer->rows};
    deal(scorer, banp_data_task(scorer->plan->data, task), NULL);
    split.count = scorer->rows - split.first;
    while (scorer->plan->sizes[split.size_index] != context.count)
        split.size_index++;
    BANP_TRY(start_from_prior(scorer, error));
    return run_episode(scorer, split, error);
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
                            banp_measure *measures, banp_error *error) {
    banp_scorer own = start_scorer(plan, model, worker), *scorer = &own;
    banp_random random = banp_random_stream(plan->options.seed, task);
    scorer->measures = memset(measures, 0, banp_measure_count(plan) * sizeof *measures);
    if (plan->fixed)
        return run_fixed(scorer, task, error);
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
