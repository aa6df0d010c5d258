#include "eval/totals.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "query/warnings.h"

#include <stdlib.h>
#include <string.h>

/* Of one measure. Group g has n_g tasks whose values, less the first task's, sum to s_g. */
typedef struct total {
    double origin;
    double s, n; /* of the group that is still open */
    double groups, sum_s, sum_n, sum_ss, sum_sn, sum_nn;
} total;

struct banp_totals {
    const banp_plan *plan;
    total *measures;
    banp_scores *tasks; /* with `by_task` */
    bool *scored;
    size_t group, seen_count;
    banp_outliers outliers; /* of all the contexts, with an example from the earliest task that has any */
    size_t outlier_task;
};

banp_totals *banp_totals_create(const banp_plan *plan) {
    banp_totals *totals = banp_allocate(1, sizeof *totals);
    if (!totals)
        return NULL;
    totals->plan = plan;
    totals->measures = banp_allocate(banp_measure_count(plan), sizeof *totals->measures);
    totals->tasks =
        banp_allocate(1 + (plan->options.by_task ? plan->data->task_count : 0), sizeof(banp_scores));
    totals->scored = banp_allocate(1 + plan->data->task_count, sizeof *totals->scored);
    if (totals->measures && totals->tasks && totals->scored)
        return totals;
    banp_totals_free(totals);
    return NULL;
}

void banp_totals_free(banp_totals *totals) {
    if (!totals)
        return;
    free(totals->measures);
    free(totals->tasks);
    free(totals->scored);
    free(totals);
}

static void close_group(banp_totals *totals) {
    for (total *t = totals->measures; t < totals->measures + banp_measure_count(totals->plan); t++) {
        if (t->n == 0)
            continue;
        t->groups++;
        t->sum_s += t->s;
        t->sum_n += t->n;
        t->sum_ss += t->s * t->s;
        t->sum_sn += t->s * t->n;
        t->sum_nn += t->n * t->n;
        t->s = t->n = 0;
    }
}

static banp_scores scores_of(const double metrics[BANP_METRICS]) {
    return (banp_scores){.log_likelihood = metrics[BANP_METRIC_MARGINAL],
                         .joint_log_likelihood = metrics[BANP_METRIC_JOINT],
                         .rmse = metrics[BANP_METRIC_SQUARED_ERROR],
                         .crps = metrics[BANP_METRIC_CRPS],
                         .coverage_90 = metrics[BANP_METRIC_COVERED],
                         .last_value_rmse = metrics[BANP_METRIC_LAST_VALUE],
                         .no_context_rmse = metrics[BANP_METRIC_NO_CONTEXT],
                         .context_mean_rmse = metrics[BANP_METRIC_CONTEXT_MEAN],
                         .log_loss = metrics[BANP_METRIC_LOG_LOSS],
                         .brier = metrics[BANP_METRIC_BRIER]};
}

static bool is_squared(int metric) {
    return metric == BANP_METRIC_SQUARED_ERROR || metric == BANP_METRIC_LAST_VALUE ||
           metric == BANP_METRIC_NO_CONTEXT || metric == BANP_METRIC_CONTEXT_MEAN;
}

static banp_scores scores_of_task(const banp_measure *measures) {
    double values[BANP_METRICS];
    for (int m = 0; m < BANP_METRICS; m++) {
        double mean = measures[m].weight > 0 ? measures[m].sum / measures[m].weight : NAN;
        values[m] = is_squared(m) ? sqrt(mean) : mean;
    }
    return scores_of(values);
}

static void add_outliers(banp_totals *totals, size_t task, banp_outliers found) {
    size_t before = totals->outliers.count;
    if (found.count > 0 && (before == 0 || task < totals->outlier_task)) {
        totals->outliers = found;
        totals->outlier_task = task;
    }
    totals->outliers.count = before + found.count;
}

void banp_totals_add(banp_totals *totals, size_t task, const banp_measure *measures, bool seen,
                     banp_outliers outliers) {
    if (measures[BANP_METRIC_MARGINAL].weight == 0)
        return;
    size_t group = banp_data_task(totals->plan->data, task).group;
    if (group != totals->group)
        close_group(totals);
    totals->group = group;
    totals->seen_count += seen;
    add_outliers(totals, task, outliers);
    totals->scored[task] = true;
    if (totals->plan->options.by_task)
        totals->tasks[task] = scores_of_task(measures);
    for (size_t i = 0; i < banp_measure_count(totals->plan); i++) {
        if (measures[i].weight == 0)
            continue;
        total *t = &totals->measures[i];
        double value = measures[i].sum / measures[i].weight;
        if (t->n + t->sum_n == 0 && isfinite(value))
            t->origin = value;
        t->s += value - t->origin;
        t->n++;
    }
}

static double mean_of(const total *t) {
    return t->sum_n > 0 ? t->origin + t->sum_s / t->sum_n : NAN;
}

/* With m the mean over all T tasks in G groups, its variance is G/(G − 1) · Σ_g (s_g − n_g m)² / T². */
static double error_of(const total *t) {
    if (t->groups < 2)
        return NAN;
    double m = t->sum_s / t->sum_n, spread = t->sum_ss - 2 * m * t->sum_sn + m * m * t->sum_nn;
    return sqrt((spread < 0 ? 0 : spread) * t->groups / (t->groups - 1)) / t->sum_n;
}

static banp_estimate estimate_of(const banp_totals *totals, size_t slot) {
    const total *measures = totals->measures + slot;
    double values[BANP_METRICS], errors[BANP_METRICS];
    for (int m = 0; m < BANP_METRICS; m++) {
        values[m] = mean_of(&measures[m]);
        errors[m] = error_of(&measures[m]);
        if (is_squared(m)) {
            values[m] = sqrt(values[m]);
            errors[m] /= values[m] > 0 ? 2 * values[m] : 1;
        }
    }
    return (banp_estimate){.at = NAN,
                           .task_count = (size_t)measures[BANP_METRIC_MARGINAL].sum_n,
                           .value = scores_of(values),
                           .error = scores_of(errors)};
}

/* An evaluation is one block: itself, its warnings, its bins, its estimates, then their names. */
typedef struct writer {
    banp_estimate *next;
    char *text;
} writer;

static const char *keep_name(writer *out, const char *name) {
    size_t size = strlen(name) + 1;
    out->text += size;
    return memcpy(out->text - size, name, size);
}

static void append(writer *out, banp_estimates *list, banp_estimate estimate, const char *name, double at) {
    if (estimate.task_count == 0)
        return;
    if (list->count++ == 0)
        list->items = out->next;
    estimate.name = name ? keep_name(out, name) : NULL;
    estimate.at = at;
    *out->next++ = estimate;
}

static void fill_lists(const banp_totals *totals, writer *out, banp_evaluation *evaluation) {
    const banp_plan *plan = totals->plan;
    const banp_schema *schema = plan->data->schema;
    for (size_t i = 0; i < plan->size_count; i++)
        append(out, &evaluation->by_context, estimate_of(totals, banp_size_slot(i)), NULL,
               (double)plan->sizes[i]);
    for (size_t j = 0; j < (size_t)schema->output_count; j++)
        append(out, &evaluation->by_output, estimate_of(totals, banp_output_slot(plan, j)),
               schema->outputs[j].name, NAN);
    for (size_t j = 0; j < (size_t)schema->output_count; j++)
        for (size_t bin = 0; bin < plan->horizon_count; bin++)
            append(out, &evaluation->by_horizon, estimate_of(totals, banp_horizon_slot(plan, j, bin)),
                   schema->outputs[j].name, plan->horizons[bin]);
    const banp_scores unknown = scores_of_task((const banp_measure[BANP_METRICS]){{0}});
    for (size_t t = 0; plan->options.by_task && t < plan->data->task_count; t++)
        append(out, &evaluation->by_task,
               (banp_estimate){.task_count = totals->scored[t], .value = totals->tasks[t], .error = unknown},
               plan->data->names[t], NAN);
    if (plan->forecast >= 0)
        evaluation->forecast = keep_name(out, schema->inputs[plan->forecast].name);
}

static void fill_reliability(const banp_totals *totals, writer *out, banp_evaluation *evaluation) {
    const banp_schema *schema = totals->plan->data->schema;
    for (size_t j = 0, binary = 0; j < (size_t)schema->output_count; j++) {
        if (!banp_plan_has_bins(totals->plan, j))
            continue;
        const char *name = keep_name(out, schema->outputs[j].name);
        const total *sums = totals->measures + banp_bin_slot(totals->plan, binary++, 0);
        for (size_t bin = 0; bin < BANP_CHANCE_BINS; bin++, sums += BANP_BIN_SUMS) {
            double share = mean_of(&sums[BANP_BIN_TARGETS]);
            if (share > 0)
                evaluation->reliability[evaluation->reliability_count++] =
                    (banp_chance_bin){name,
                                      banp_chance_edges[bin],
                                      banp_chance_edges[bin + 1],
                                      share,
                                      mean_of(&sums[BANP_BIN_PREDICTED]) / share,
                                      mean_of(&sums[BANP_BIN_OBSERVED]) / share};
        }
    }
}

static banp_evaluation *allocate_evaluation(const banp_plan *plan, writer *out) {
    size_t named = (size_t)plan->data->schema->output_count * (1 + plan->horizon_count);
    size_t estimates = plan->size_count + named, bins = plan->binary_count * BANP_CHANCE_BINS;
    size_t text = (named + plan->binary_count + 1) * (BANP_MAX_NAME + 1);
    for (size_t t = 0; plan->options.by_task && t < plan->data->task_count; t++, estimates++)
        text += strlen(plan->data->names[t]) + 1;
    banp_evaluation *evaluation =
        banp_allocate(sizeof *evaluation + sizeof(banp_warnings) + bins * sizeof(banp_chance_bin) +
                          estimates * sizeof(banp_estimate) + text,
                      1);
    if (evaluation) {
        evaluation->warnings = (banp_warnings *)(evaluation + 1);
        evaluation->reliability = (banp_chance_bin *)(evaluation->warnings + 1);
        out->next = (banp_estimate *)(evaluation->reliability + bins);
        out->text = (char *)(out->next + estimates);
    }
    return evaluation;
}

static void warn_of_unscored(const banp_totals *totals, banp_warnings *warnings) {
    const banp_data *data = totals->plan->data;
    for (size_t t = 0; t < data->task_count; t++) {
        char *example = totals->scored[t] ? NULL : banp_warn(warnings, BANP_WARN_NOT_SCORED, 1);
        if (example && !*example)
            banp_example_add(example, "%s '%.64s'", data->schema->task, data->names[t]);
    }
}

banp_status banp_totals_finish(banp_totals *totals, banp_evaluation **evaluation, banp_error *error) {
    close_group(totals);
    if (totals->measures[BANP_METRIC_MARGINAL].sum_n == 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "nothing to score: no task has a reading beyond its context");
    writer out;
    banp_evaluation *made = *evaluation = allocate_evaluation(totals->plan, &out);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    made->overall = estimate_of(totals, 0);
    made->group_count = (size_t)totals->measures[BANP_METRIC_MARGINAL].groups;
    made->seen_count = totals->seen_count;
    made->ceiling = made->joint_ceiling = NAN;
    for (size_t i = 0; i < BANP_CALIBRATION_LEVELS; i++)
        made->calibration[i] = mean_of(&totals->measures[banp_calibration_slot(totals->plan) + i]);
    made->censored_share = mean_of(&totals->measures[banp_censored_slot(totals->plan)]);
    fill_lists(totals, &out, made);
    fill_reliability(totals, &out, made);
    banp_warn_of_outliers(made->warnings, totals->plan->kinds,
                          banp_plan_context(totals->plan, totals->outlier_task), totals->outliers);
    warn_of_unscored(totals, made->warnings);
    return BANP_OK;
}

void banp_evaluation_free(banp_evaluation *evaluation) {
    free(evaluation);
}
