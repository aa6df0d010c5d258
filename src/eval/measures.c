#include "eval/measures.h"

#include "query/companions.h"

static void record(banp_measure *measure, double value, double weight) {
    measure->sum += weight * value;
    measure->weight += weight;
}

void banp_record_likelihoods(const banp_answered *task, banp_episode episode, banp_likelihoods sums) {
    const size_t slots[] = {0, banp_size_slot(episode.size_index)};
    for (size_t i = 0; i < BANP_COUNT(slots); i++) {
        record(&task->measures[slots[i] + BANP_METRIC_MARGINAL], sums.marginal / (double)episode.count, 1);
        record(&task->measures[slots[i] + BANP_METRIC_JOINT], sums.joint / (double)episode.count, 1);
    }
}

/* One reading among the targets. */
typedef struct target {
    size_t entry; /* counts from the first target's first output */
    const banp_column *column;
    double y;
    int side; /* of a limit, or 0 */
} target;

static target target_at(const banp_answered *task, size_t entry, size_t output) {
    target found = {entry, &task->schema->outputs[output], 0, 0};
    found.side = banp_censoring(task->targets.y[entry], &found.y);
    return found;
}

/* The probability integral transform. A whole number or a limit stands for a stretch of the CDF, and a
 * uniform point of that is uniform on 0 to 1 if the model is calibrated. */
static void randomise_cdf(banp_answered *task, target reading) {
    if (reading.side || reading.column->likelihood != BANP_CONTINUOUS)
        task->targets.cdf[reading.entry] += (reading.side > 0 ? 1 : -1) * banp_random_uniform(&task->random) *
                                            exp(task->targets.log_density[reading.entry]);
}

static void record_target(const banp_answered *task, size_t slot, target reading, double weight) {
    banp_measure *measures = task->measures + slot;
    double miss = reading.y - task->targets.mean[reading.entry];
    record(&measures[BANP_METRIC_COVERED], fabs(2 * task->targets.cdf[reading.entry] - 1) <= 0.9, weight);
    if (reading.side)
        return;
    record(&measures[BANP_METRIC_SQUARED_ERROR], miss * miss, weight);
    record(&measures[BANP_METRIC_CRPS], task->targets.crps[reading.entry], weight);
    if (reading.column->likelihood == BANP_BINARY) {
        record(&measures[BANP_METRIC_LOG_LOSS], -task->targets.log_density[reading.entry], weight);
        record(&measures[BANP_METRIC_BRIER], miss * miss, weight);
    }
}

static void record_entries(banp_answered *task, banp_episode episode) {
    const banp_plan *plan = task->plan;
    size_t entries = episode.count * task->outputs, known = 0;
    for (size_t entry = 0; entry < entries; entry++)
        known += !isnan(task->targets.y[entry]);
    double weight = 1.0 / (double)known, censored = 0, first_inside[BANP_CALIBRATION_LEVELS + 1] = {0};
    for (size_t entry = 0; entry < entries; entry++) {
        if (isnan(task->targets.y[entry]))
            continue;
        size_t output = entry % task->outputs, own = banp_output_slot(plan, output);
        target reading = target_at(task, entry, output);
        randomise_cdf(task, reading);
        record_target(task, 0, reading, weight);
        record_target(task, banp_size_slot(episode.size_index), reading, weight);
        record_target(task, own, reading, weight);
        record(&task->measures[own + BANP_METRIC_MARGINAL], task->targets.log_density[entry], weight);
        double level = fabs(2 * task->targets.cdf[entry] - 1) * (BANP_CALIBRATION_LEVELS + 1);
        first_inside[level < BANP_CALIBRATION_LEVELS ? (int)level : BANP_CALIBRATION_LEVELS] += weight;
        censored += reading.side ? weight : 0;
    }
    double inside = 0;
    for (size_t i = 0; i < BANP_CALIBRATION_LEVELS; i++)
        record(&task->measures[banp_calibration_slot(plan) + i], inside += first_inside[i], 1);
    record(&task->measures[banp_censored_slot(plan)], censored, 1);
}

/* `binary` counts the outputs with bins before this one. */
static void record_reliability(const banp_answered *task, banp_episode episode, size_t output,
                               size_t binary) {
    double sums[BANP_CHANCE_BINS][BANP_BIN_SUMS] = {{0}}, count = 0;
    for (size_t entry = output; entry < episode.count * task->outputs; entry += task->outputs) {
        double chance = task->targets.mean[entry], y = task->targets.y[entry];
        if (isnan(y))
            continue;
        int bin = 0;
        while (bin + 1 < BANP_CHANCE_BINS && chance >= banp_chance_edges[bin + 1])
            bin++;
        sums[bin][BANP_BIN_TARGETS] += 1;
        sums[bin][BANP_BIN_PREDICTED] += chance;
        sums[bin][BANP_BIN_OBSERVED] += y;
        count += 1;
    }
    for (size_t bin = 0; count > 0 && bin < BANP_CHANCE_BINS; bin++)
        for (size_t s = 0; s < BANP_BIN_SUMS; s++)
            record(&task->measures[banp_bin_slot(task->plan, binary, bin) + s], sums[bin][s] / count, 1);
}

/* The context's readings, or their limits, for each trial or unit of exposure. NaN if there is none. */
typedef struct baselines {
    double last, mean;
} baselines;

static baselines baselines_of(const banp_answered *task, banp_episode episode, size_t output) {
    double last = NAN, sum = 0, count = 0, value;
    for (size_t row = 0; row < episode.size; row++) {
        (void)banp_censoring(task->y[row * task->outputs + output], &value);
        value /= banp_count_size(&task->schema->outputs[output], task->x + row * task->inputs);
        last = isnan(value) ? last : value;
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return (baselines){last, sum / count};
}

static void record_baselines(const banp_answered *task, size_t slot, baselines simple, target reading,
                             size_t row, double weight) {
    double size = banp_count_size(reading.column, task->x + row * task->inputs);
    if (reading.side || isnan(reading.y + simple.last))
        return;
    record(&task->measures[slot + BANP_METRIC_LAST_VALUE], pow(reading.y - simple.last * size, 2), weight);
    record(&task->measures[slot + BANP_METRIC_CONTEXT_MEAN], pow(reading.y - simple.mean * size, 2), weight);
    record(&task->measures[slot + BANP_METRIC_NO_CONTEXT],
           pow(reading.y - task->prior_mean[row * task->outputs + reading.entry % task->outputs], 2), weight);
}

/* Only targets past the context count, and only if the context has a reading to repeat. */
static void record_horizons(const banp_answered *task, banp_episode episode, size_t output) {
    const banp_plan *plan = task->plan;
    baselines simple = baselines_of(task, episode, output);
    for (size_t i = 0, bin = 0; i < episode.count && !isnan(simple.last); i++) {
        size_t row = episode.first + i;
        target reading = target_at(task, i * task->outputs + output, output);
        double horizon =
            banp_along_forecast(task, task->x, row) - banp_along_forecast(task, task->x, episode.size - 1);
        if (isnan(reading.y) || horizon <= 0)
            continue;
        /* The slack keeps a difference such as 0.8 − 0.7 in the bin that ends at 0.1. */
        while (bin + 1 < plan->horizon_count && horizon > plan->horizons[bin] * (1 + 1e-9))
            bin++;
        size_t slot = banp_horizon_slot(plan, output, bin);
        record_target(task, slot, reading, 1);
        record(&task->measures[slot + BANP_METRIC_MARGINAL], task->targets.log_density[reading.entry], 1);
        record_baselines(task, slot, simple, reading, row, 1);
    }
}

void banp_record_targets(banp_answered *task, banp_episode episode) {
    record_entries(task, episode);
    for (size_t output = 0, binary = 0; output < task->outputs; output++) {
        bool has_bins = banp_plan_has_bins(task->plan, output);
        if (has_bins && task->schema->outputs[output].likelihood == BANP_BINARY)
            record_reliability(task, episode, output, binary);
        binary += has_bins;
        if (task->plan->forecast >= 0)
            record_horizons(task, episode, output);
        baselines simple =
            task->plan->options.baselines ? baselines_of(task, episode, output) : (baselines){NAN, NAN};
        for (size_t i = 0; !isnan(simple.last) && i < episode.count; i++)
            record_baselines(task, banp_output_slot(task->plan, output), simple,
                             target_at(task, i * task->outputs + output, output), episode.first + i,
                             1 / (double)episode.count);
    }
}
