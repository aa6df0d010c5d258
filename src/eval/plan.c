#include "eval/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "query/binding.h"

#include <stdlib.h>

/* The error of a score comes mostly from the spread of the tasks. So only a table of few tasks and rows is
 * dealt several times, and one of very many tasks shares out the context sizes among them. A very long task
 * gives a sample of its rows as targets. */
enum {
    MAX_REPEATS = 16,
    ENOUGH_DEALS = 512,
    ENOUGH_ROWS = 20000,
    ENOUGH_EPISODES = 5000,
    ENOUGH_TARGETS = 1000
};

const double banp_chance_edges[] = {0,   0.02, 0.05, 0.1, 0.2,  0.3,  0.4, 0.5,
                                    0.6, 0.7,  0.8,  0.9, 0.95, 0.98, 1};

banp_evaluate_options banp_evaluate_defaults(void) {
    banp_evaluate_options options = {0};
    return options;
}

banp_task banp_plan_context(const banp_plan *plan, size_t task) {
    return banp_context_of(plan->contexts, plan->data, plan->data->names[task]);
}

static banp_status check_options(const banp_plan *plan, banp_error *error) {
    const banp_evaluate_options *options = &plan->options;
    if (options->repeats < 0 || options->threads < 0 || options->context_size_count < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a count of repeats, threads or sizes cannot be negative");
    if (plan->fixed && (options->context_size_count || options->repeats))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "fixed episodes take no context sizes and no repeats");
    for (int i = 0; i < options->context_size_count; i++)
        if (options->context_sizes[i] < 0)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the context size %d is negative",
                             options->context_sizes[i]);
    return BANP_OK;
}

static banp_status find_forecast(banp_plan *plan, const char *name, banp_error *error) {
    const banp_schema *schema = plan->data->schema;
    plan->forecast = *name ? banp_schema_find_input(schema, name) : -1;
    if (*name && plan->forecast < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot forecast along '%s': it is not an input", name);
    if (*name && schema->inputs[plan->forecast].kind == BANP_CATEGORY)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot forecast along '%s': categories have no order",
                         name);
    return BANP_OK;
}

/* Sets wanted[size], for sizes below plan->longest. */
static void mark_sizes(const banp_plan *plan, bool *wanted) {
    static const int scales[] = {0, 1, 2, 3, 5, 10, 20, 50, 100};
    const int *sizes = plan->options.context_sizes;
    size_t count = (size_t)plan->options.context_size_count;
    if (plan->fixed) {
        for (size_t t = 0; t < plan->data->task_count; t++)
            wanted[banp_plan_context(plan, t).count] = true;
    } else if (plan->protocol) {
        for (int size = plan->protocol->context_min; size <= plan->protocol->context_max; size++)
            wanted[size] = true;
    } else if (count == 0) {
        sizes = scales + (plan->forecast >= 0); /* a forecast starts from a reading */
        count = BANP_COUNT(scales) - (plan->forecast >= 0);
    }
    for (size_t i = 0; i < count; i++)
        if ((size_t)sizes[i] < plan->longest)
            wanted[sizes[i]] = true;
}

static banp_status list_sizes(banp_plan *plan, banp_error *error) {
    bool *wanted = banp_allocate(plan->longest + 1, sizeof *wanted);
    if (!wanted)
        return BANP_FAIL_MEMORY(error);
    mark_sizes(plan, wanted);
    size_t count = 1;
    for (size_t size = 0; size <= plan->longest; size++)
        count += wanted[size];
    plan->sizes = banp_allocate(count, sizeof *plan->sizes);
    for (size_t size = 0; plan->sizes && size <= plan->longest; size++)
        if (wanted[size])
            plan->sizes[plan->size_count++] = size;
    free(wanted);
    return plan->sizes ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static void widen(const banp_plan *plan, banp_task task, double *low, double *high) {
    size_t inputs = (size_t)plan->data->schema->input_count;
    for (size_t i = 0; i < task.count; i++) {
        *low = fmin(*low, task.x[i * inputs + (size_t)plan->forecast]);
        *high = fmax(*high, task.x[i * inputs + (size_t)plan->forecast]);
    }
}

/* Number i of … 0.5, 1, 2, 5, 10 …, where number 0 is 1. */
static double round_number(int i) {
    int decade = (int)floor(i / 3.0);
    double leading = (const double[]){1, 2, 5}[i - 3 * decade];
    return decade < 0 ? leading / pow(10, -decade) : leading * pow(10, decade);
}

/* The last bin ends at the span of the longest task, and the others at the round numbers below it. */
static void choose_horizons(banp_plan *plan) {
    double span = 0;
    for (size_t t = 0; t < plan->data->task_count; t++) {
        double low = INFINITY, high = -INFINITY;
        widen(plan, banp_data_task(plan->data, t), &low, &high);
        widen(plan, banp_plan_context(plan, t), &low, &high);
        span = fmax(span, high - low);
    }
    span = fmin(fmax(span, 1e-300), 1e300);
    int step = 3 * (int)ceil(log10(span));
    while (round_number(step) > 0.8 * span)
        step--;
    plan->horizon_count = BANP_MAX_HORIZONS;
    plan->horizons[BANP_MAX_HORIZONS - 1] = span;
    for (int bin = BANP_MAX_HORIZONS - 2; bin >= 0; bin--)
        plan->horizons[bin] = round_number(step--);
}

static void choose_effort(banp_plan *plan) {
    size_t rows = BANP_MAX(banp_data_count(plan->data).row_count, 1),
           tasks = BANP_MAX(plan->data->task_count, 1);
    size_t repeats = BANP_MIN(MAX_REPEATS, 1 + BANP_MIN(ENOUGH_DEALS / tasks, ENOUGH_ROWS / rows));
    plan->repeats = plan->options.repeats ? plan->options.repeats : (int)repeats;
    if (plan->fixed || plan->protocol || plan->forecast >= 0)
        plan->repeats = 1;
    bool thorough =
        plan->protocol || plan->options.repeats || plan->options.by_task || plan->options.context_size_count;
    plan->sizes_per_task = thorough ? SIZE_MAX : 1 + ENOUGH_EPISODES / tasks;
    plan->most_targets = thorough || plan->forecast >= 0 ? SIZE_MAX : ENOUGH_TARGETS;
}

banp_status banp_plan_complete(banp_plan *plan, const char *trained_forecast, banp_error *error) {
    BANP_TRY(check_options(plan, error));
    BANP_TRY(find_forecast(plan, plan->options.forecast ? plan->options.forecast : trained_forecast, error));
    if (plan->forecast >= 0 || plan->options.context_size_count)
        plan->protocol = NULL;
    for (size_t t = 0; t < plan->data->task_count; t++)
        plan->longest =
            BANP_MAX(plan->longest, banp_data_task(plan->data, t).count + banp_plan_context(plan, t).count);
    for (int j = 0; j < plan->data->schema->output_count; j++)
        plan->binary_count += banp_plan_has_bins(plan, (size_t)j);
    choose_effort(plan);
    if (plan->forecast >= 0)
        choose_horizons(plan);
    return list_sizes(plan, error);
}
