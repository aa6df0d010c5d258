/* Which episodes an evaluation runs, and the measures that it takes of each task. */
#ifndef BANP_EVAL_PLAN_H
#define BANP_EVAL_PLAN_H

#include "banp/evaluate.h"
#include "table/data.h"

enum { BANP_MAX_HORIZONS = 8, BANP_CHANCE_BINS = 14 };

/* The bins of a reliability table. They narrow toward the ends, where a wrong chance costs the most. */
extern const double banp_chance_edges[BANP_CHANCE_BINS + 1];

typedef struct banp_plan {
    const banp_data *data;
    bool fixed;                /* the tasks of `data` are targets, and those of `contexts` their contexts */
    const banp_data *contexts; /* may be NULL */
    const banp_protocol *protocol; /* the rows stay in order and this splits them; or NULL */
    const banp_schema *kinds;      /* the model's, or that which the folds' models start from */
    banp_evaluate_options options;
    int repeats;
    size_t *sizes; /* of contexts, rising */
    size_t size_count;
    size_t sizes_per_task;              /* drawn at random, where more fit */
    size_t most_targets;                /* of an episode whose rows are in a random order */
    size_t longest;                     /* rows in a task, with its fixed context */
    int forecast;                       /* an input, or −1 */
    double horizons[BANP_MAX_HORIZONS]; /* the upper ends of the bins */
    size_t horizon_count;
    size_t binary_count; /* outputs that may be yes or no */
} banp_plan;

/* Completes a plan whose fields down to `options` are set. `trained_forecast` is the model's setting. Free
 * plan->sizes, also after a failure. */
banp_status banp_plan_complete(banp_plan *plan, const char *trained_forecast, banp_error *error);

/* The fixed context of a task; empty if there is none. */
banp_task banp_plan_context(const banp_plan *plan, size_t task);

/* Whether the output has room for a reliability table: a fold's training may find that it is yes or no. */
static inline bool banp_plan_has_bins(const banp_plan *plan, size_t output) {
    const banp_column *column = &plan->kinds->outputs[output];
    return column->likelihood == BANP_BINARY || (!column->settled && column->low == 0 && column->high == 1);
}

/* A weighted mean in the making. */
typedef struct banp_measure {
    double sum, weight;
} banp_measure;

/* A task's measures are BANP_METRICS for each slot, one for each level of the calibration, one for the share
 * of limits, and BANP_BIN_SUMS for each bin of each yes/no output. The slots are: all episodes, each context
 * size, each output, and each output's horizons. */
enum {
    BANP_METRIC_MARGINAL,
    BANP_METRIC_JOINT,
    BANP_METRIC_SQUARED_ERROR,
    BANP_METRIC_CRPS,
    BANP_METRIC_COVERED,
    BANP_METRIC_LAST_VALUE,
    BANP_METRIC_NO_CONTEXT,
    BANP_METRIC_CONTEXT_MEAN,
    BANP_METRIC_LOG_LOSS,
    BANP_METRIC_BRIER,
    BANP_METRICS
};

/* Sums over the targets in a bin, divided by the number in all bins. */
enum { BANP_BIN_TARGETS, BANP_BIN_PREDICTED, BANP_BIN_OBSERVED, BANP_BIN_SUMS };

static inline size_t banp_size_slot(size_t size_index) {
    return BANP_METRICS * (1 + size_index);
}

static inline size_t banp_output_slot(const banp_plan *plan, size_t output) {
    return banp_size_slot(plan->size_count + output);
}

static inline size_t banp_horizon_slot(const banp_plan *plan, size_t output, size_t bin) {
    return banp_output_slot(plan,
                            (size_t)plan->data->schema->output_count + output * plan->horizon_count + bin);
}

static inline size_t banp_calibration_slot(const banp_plan *plan) {
    return banp_horizon_slot(plan, (size_t)plan->data->schema->output_count, 0);
}

static inline size_t banp_censored_slot(const banp_plan *plan) {
    return banp_calibration_slot(plan) + BANP_CALIBRATION_LEVELS;
}

/* `binary` counts only the outputs that have bins. */
static inline size_t banp_bin_slot(const banp_plan *plan, size_t binary, size_t bin) {
    return banp_censored_slot(plan) + 1 + (binary * BANP_CHANCE_BINS + bin) * BANP_BIN_SUMS;
}

static inline size_t banp_measure_count(const banp_plan *plan) {
    return banp_bin_slot(plan, plan->binary_count, 0);
}

#endif
