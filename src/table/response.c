/* A first fit of the response to events, by a small mixed model. With the effect e and the time t,
 *
 *     y = a + b t + c e + u_task + v_task e + ε.
 *
 * A pattern search moves the times of fading and onset, the delay, the potencies and the variances of u and
 * v. */
#include "base/error.h"
#include "base/numbers.h"
#include "table/events.h"
#include "table/schema.h"

enum { MOST_ROWS = 3000, MOST_POTENCIES = 8, STARTS = 9, MOST_SWEEPS = 12 };
enum {
    LOG_FADING,
    LOG_SPEED,
    DELAY,
    LOG_LEVELS,
    LOG_GAINS,
    POTENCIES,
    MOST_PARAMETERS = POTENCIES + MOST_POTENCIES
};
enum { ONE, EFFECT, TIME, READING, TERMS };

/* An input keeps its potency if that gains so many nats. */
#define POTENCY_COST 2.0

typedef struct search {
    banp_data *data;
    size_t stride; /* between the tasks that are looked at */
    int count, inputs[MOST_POTENCIES];
    double span; /* of a task's times, on average */
    double values[MOST_PARAMETERS], merit;
    banp_status status;
    banp_error *error;
} search;

static void set_response(const search *s, const double *values) {
    banp_events *events = &s->data->schema->events;
    events->fading = s->span * exp(values[LOG_FADING]);
    events->onset = events->fading / (1 + exp(values[LOG_SPEED]));
    events->delay = values[DELAY];
    for (int k = POTENCIES; k < s->count; k++)
        banp_schema_columns(s->data->schema)[s->inputs[k - POTENCIES]].potency = values[k];
}

/* The terms of a row; false if it has no ordinary reading of the first output. */
static bool read_terms(const banp_data *data, size_t row, double terms[TERMS]) {
    const banp_schema *schema = data->schema;
    const banp_column *output = schema->outputs,
                      *time = &schema->inputs[schema->events.columns[BANP_EVENT_TIME] - 1];
    const double *x = data->x + row * (size_t)schema->input_count;
    (void)banp_censoring(data->y[row * (size_t)schema->output_count], &terms[READING]);
    bool ordinary =
        output->likelihood != BANP_CONTINUOUS || fabs(banp_column_standardise(output, terms[READING])) < 8;
    terms[ONE] = 1;
    terms[EFFECT] = x[schema->events.effects - 1];
    terms[TIME] = (banp_event_time(schema, x) - time->center) / time->scale;
    return ordinary && !isnan(terms[READING] + terms[EFFECT]);
}

/* Eliminates term k from a matrix of sums of products, with `ridge` on its diagonal. Returns the pivot. */
static double sweep(double sums[TERMS][TERMS], int k, double ridge) {
    double pivot = sums[k][k] + ridge, row[TERMS];
    for (int i = 0; i < TERMS; i++)
        row[i] = sums[k][i];
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j < TERMS; j++)
            sums[i][j] -= row[i] * row[j] / pivot;
    return pivot;
}

/* Fills the effects of the tasks that are looked at, and returns their mean square at the readings. */
static double fill_effects(search *s) {
    const banp_data *data = s->data;
    double squares = 0, count = 0, terms[TERMS];
    for (size_t t = 0; t < data->task_count && !s->status; t += s->stride) {
        size_t first = data->offsets[t], rows = data->offsets[t + 1] - first;
        s->status = banp_events_fill(data->schema, NULL, 0,
                                     data->x + first * (size_t)data->schema->input_count, rows, s->error);
        for (size_t row = first; row < first + rows; row++)
            if (read_terms(data, row, terms))
                squares += (terms[EFFECT] * terms[EFFECT] - squares) / ++count;
    }
    return fmax(squares, 1e-300);
}

/* Adds a task's sums, once its own level and gain are integrated out, and returns the log determinant. */
static double add_task(const search *s, size_t t, const double ridges[2], double totals[TERMS][TERMS],
                       double *count) {
    double sums[TERMS][TERMS] = {{0}}, terms[TERMS], log_determinant = 0;
    for (size_t row = s->data->offsets[t]; row < s->data->offsets[t + 1]; row++)
        for (int i = 0, usable = read_terms(s->data, row, terms); usable && i < TERMS * TERMS; i++)
            sums[i / TERMS][i % TERMS] += terms[i / TERMS] * terms[i % TERMS];
    *count += sums[ONE][ONE];
    for (int k = ONE; k <= EFFECT; k++)
        log_determinant += log(sweep(sums, k, ridges[k]) / ridges[k]);
    for (int i = 0; i < TERMS * TERMS; i++)
        totals[i / TERMS][i % TERMS] += sums[i / TERMS][i % TERMS];
    return log_determinant;
}

/* The profile log likelihood, with a wide prior on each value. */
static double merit_of(search *s, const double *values) {
    static const double stds[POTENCIES] = {4, 3, 1.5, 6, 6};
    set_response(s, values);
    double size = fill_effects(s), ridges[2] = {exp(-values[LOG_LEVELS]), size * exp(-values[LOG_GAINS])};
    double totals[TERMS][TERMS] = {{0}}, count = 0, cost = 0;
    for (size_t t = 0; t < s->data->task_count; t += s->stride)
        cost += add_task(s, t, ridges, totals, &count);
    for (int k = ONE; k < READING; k++)
        sweep(totals, k, 1e-9 * (k == EFFECT ? size : 1));
    for (int k = 0; k < s->count; k++)
        cost += pow(values[k] / (k < POTENCIES ? stds[k] : 1), 2);
    return -(cost + count * log(fmax(totals[READING][READING], 1e-300))) / 2;
}

/* Sets value k if that loses less than `slack`. */
static bool try_value(search *s, int k, double value, double slack) {
    double before = s->values[k];
    s->values[k] = value;
    double merit = merit_of(s, s->values);
    bool better = merit > s->merit - slack;
    s->values[k] = better ? value : before;
    s->merit = better ? merit : s->merit;
    return better;
}

/* Moves the first `count` values, but no potency that is 0 if it `prunes`, at steps that halve. */
static void climb(search *s, int count, int halvings, bool prunes) {
    for (int h = 0, sweeps = 0; h < halvings;) {
        bool moved = false;
        for (int k = 0; k < count; k++) {
            double step = ldexp(k == DELAY || k >= POTENCIES ? 0.5 : 1, -h);
            if (k < POTENCIES || !prunes || s->values[k] != 0)
                moved |= try_value(s, k, s->values[k] + step, -0.01) ||
                         try_value(s, k, s->values[k] - step, -0.01);
        }
        sweeps = moved && sweeps < MOST_SWEEPS ? sweeps + 1 : 0;
        h += sweeps == 0;
    }
}

static void survey(search *s) {
    const banp_schema *schema = s->data->schema;
    for (size_t t = 0; t < s->data->task_count; t++) {
        banp_task task = banp_data_task(s->data, t);
        double low = INFINITY, high = -INFINITY;
        for (size_t row = 0; row < task.count; row++) {
            low = fmin(low, banp_event_time(schema, task.x + row * (size_t)schema->input_count));
            high = fmax(high, banp_event_time(schema, task.x + row * (size_t)schema->input_count));
        }
        s->span += (high - low) / (double)s->data->task_count;
    }
    s->span = s->span > 0 ? s->span : 1;
    for (int i = 0; i < schema->input_count && s->count < MOST_PARAMETERS; i++) {
        const banp_column *input = &schema->inputs[i];
        bool ordered = input->kind == BANP_NUMBER || input->category_count == 2;
        if (ordered && !input->auxiliary && !input->derived &&
            i + 1 != schema->events.columns[BANP_EVENT_TIME])
            s->inputs[s->count++ - POTENCIES] = i;
    }
}

/* It starts from the best of some times of fading, each with a sudden onset and with a slow one. */
banp_status banp_response_fit(banp_data *data, banp_error *error) {
    search best = {.data = data,
                   .stride = data->offsets[data->task_count] / MOST_ROWS + 1,
                   .count = POTENCIES,
                   .merit = -INFINITY,
                   .error = error};
    best.stride = BANP_MIN(best.stride, data->task_count / 8 + 1);
    survey(&best);
    search start = best;
    for (int delay = 0; delay < 2; delay++) {
        search s = start;
        s.values[LOG_SPEED] = 2;
        s.values[DELAY] = delay;
        for (int k = 0; k < STARTS; k++)
            try_value(&s, LOG_FADING, 2 - k, 0);
        climb(&s, s.count, 2, false);
        BANP_TRY(s.status);
        best = s.merit > best.merit ? s : best;
    }
    climb(&best, best.count, 4, false);
    for (int k = POTENCIES; k < best.count; k++)
        try_value(&best, k, 0, POTENCY_COST);
    climb(&best, best.count, 5, true);
    set_response(&best, best.values);
    return best.status;
}
