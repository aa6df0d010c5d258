#include "models/history.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <string.h>

enum { SLOWER, FADING, FASTER, ONSET };

static double time_scale(const banp_events *events, int filter) {
    return filter == ONSET ? events->onset
                           : events->fading * (filter == SLOWER   ? 2
                                               : filter == FASTER ? 0.5
                                                                  : 1);
}

/* NONMEM's SS is 2 for a steady state on top of the earlier events, and its RATE is negative where a model
 * gives it. */
static banp_event event_of(const banp_schema *schema, const double *x) {
    const int *columns = schema->events.columns;
    double amount = banp_event_cell(schema, x, BANP_EVENT_AMOUNT),
           rate = banp_event_cell(schema, x, BANP_EVENT_RATE),
           interval = banp_event_cell(schema, x, BANP_EVENT_INTERVAL),
           mark = banp_event_cell(schema, x, BANP_EVENT_STEADY);
    bool steady = interval > 0 && mark > 0,
         adds = mark == 2 && columns[BANP_EVENT_STEADY] != columns[BANP_EVENT_INTERVAL];
    banp_event made = {banp_event_time(schema, x),
                       amount,
                       rate > 0 ? fabs(amount) / rate : 0,
                       interval,
                       interval > 0 ? BANP_MAX(floor(banp_event_cell(schema, x, BANP_EVENT_REPEATS)), 0) : 0,
                       steady,
                       (steady && !adds) || banp_event_cell(schema, x, BANP_EVENT_KIND) >= 3};
    return made;
}

static double end_of(const banp_event *event) {
    return event->time + event->repeats * event->interval + event->duration;
}

/* What one amount leaves in a filter, `elapsed` after it began. */
static double left_of_one(const banp_event *event, double elapsed, double scale) {
    if (!(event->duration > 0))
        return event->amount * exp(-elapsed / scale);
    double given = BANP_MIN(elapsed, event->duration);
    return event->amount * scale / event->duration * -expm1(-given / scale) * exp((given - elapsed) / scale);
}

/* The repeats before the latest are a geometric series. One that is due at `time` counts if it is `closed`.
 */
static double left_of(const banp_event *event, double time, bool closed, double scale) {
    double elapsed = time - event->time;
    if (event->repeats == 0 && event->steady == 0)
        return left_of_one(event, elapsed, scale);
    double earlier =
        closed ? event->repeats : BANP_MAX(0, BANP_MIN(event->repeats, ceil(elapsed / event->interval) - 1));
    double step = event->interval / scale,
           terms = (event->steady != 0 ? -1 : expm1(-earlier * step)) / expm1(-step);
    elapsed -= earlier * event->interval;
    return left_of_one(event, elapsed, scale) + terms * left_of_one(event, elapsed + event->interval, scale);
}

/* Drops the listed events from `first` to before `end`, or at `first` if the two are the same. */
static void drop_between(banp_history *history, double first, double end) {
    int kept = 0;
    for (int i = 0; i < (int)history->count; i++) {
        double time = history->events[i].time;
        if (time != first && !(time > first && time < end))
            history->events[kept++] = history->events[i];
    }
    history->count = kept;
}

/* The time of the last reset that is listed before `time`. */
static double last_reset(const banp_history *history, double time) {
    double last = -INFINITY;
    for (const banp_event *event = history->events; event < history->events + (int)history->count; event++)
        if (event->resets != 0 && event->time < time)
            last = BANP_MAX(last, event->time);
    return last;
}

/* Folds the event that ends first. What a reset has ended by then is forgotten. */
static void fold_one(const banp_events *events, banp_history *history) {
    banp_event *first = history->events;
    for (banp_event *event = first; event < history->events + BANP_LISTED_EVENTS; event++)
        first = end_of(event) < end_of(first) ? event : first;
    banp_event folded = *first;
    double reset = folded.resets != 0 ? folded.time : last_reset(history, folded.time);
    bool lasts = history->folded != 0 && history->latest >= reset;
    double since = history->folded != 0 ? BANP_MAX(history->since, end_of(&folded)) : end_of(&folded);
    for (int k = 0; k < BANP_FILTERS; k++)
        history->filters[k] =
            (lasts ? history->filters[k] * exp((history->since - since) / time_scale(events, k)) : 0) +
            left_of(&folded, since, true, time_scale(events, k));
    history->latest = lasts ? BANP_MAX(history->latest, folded.time) : folded.time;
    history->since = since;
    history->folded = 1;
    *first = history->events[(int)--history->count];
    drop_between(history, -INFINITY, reset);
}

void banp_history_record(const banp_schema *schema, banp_history *history, const double *x) {
    if (!banp_row_has_event(schema, x) || isnan(banp_event_time(schema, x)))
        return;
    if (history->count == BANP_LISTED_EVENTS)
        fold_one(&schema->events, history);
    history->events[(int)history->count++] = event_of(schema, x);
}

void banp_history_overrule(const banp_schema *schema, banp_history *history, const double *x) {
    if (!isnan(x[schema->events.columns[BANP_EVENT_AMOUNT] - 1]))
        drop_between(history, banp_event_time(schema, x), banp_event_time(schema, x));
}

static double log_potency(const banp_column *input, double x) {
    double reach = input->high - input->low,
           value = BANP_MIN(BANP_MAX(x, input->low > 0 ? input->low / 2 : input->low - reach),
                            input->high + reach);
    return input->potency == 0 || isnan(x)
               ? 0
               : input->potency *
                     (input->low > 0 ? log(value / input->center) : (value - input->center) / input->scale);
}

static double potency_of(const banp_schema *schema, const double *x) {
    double sum = 0;
    for (int i = 0; i < schema->input_count; i++)
        sum += log_potency(&schema->inputs[i], x[i]);
    return exp(sum);
}

static double filter_at(const banp_history *history, const banp_event *own, double reset, double scale,
                        int filter) {
    double sum = own->amount != 0 ? left_of(own, own->time, false, scale) : 0;
    if (history->folded != 0 && history->latest >= reset)
        sum += own->time >= history->since
                   ? history->filters[filter] * exp((history->since - own->time) / scale)
                   : NAN;
    for (const banp_event *event = history->events; event < history->events + (int)history->count; event++)
        if (event->time < own->time && event->time >= reset)
            sum += left_of(event, own->time, false, scale);
    return sum;
}

/* The effects are the response, its first two differences in the time of fading, and its onset alone. */
static void write_effects(const banp_events *events, const double *left, double *effects) {
    effects[0] = left[FADING] - events->delay * left[ONSET];
    effects[1] = left[SLOWER] - left[FASTER];
    effects[2] = left[SLOWER] - 2 * left[FADING] + left[FASTER];
    effects[3] = left[ONSET];
}
void banp_history_read(const banp_schema *schema, const banp_history *history, double *x) {
    const banp_events *events = &schema->events;
    banp_event own = event_of(schema, x);
    double reset = own.resets != 0 ? own.time : last_reset(history, own.time), left[BANP_FILTERS];
    double potency = isnan(own.time) ? NAN : potency_of(schema, x), *effects = x + events->effects - 1;
    for (int k = 0; k < BANP_FILTERS; k++)
        left[k] = potency * filter_at(history, &own, reset, time_scale(events, k), k);
    write_effects(events, left, effects);
}

/* The effects tell what the filters hold. Between events, each filter decays at its own rate. */
void banp_effects_slopes(const banp_schema *schema, const double *x, int input, double *slopes) {
    const banp_events *events = &schema->events;
    const banp_column *column = &schema->inputs[input];
    const double *effects = x + events->effects - 1, step = 1e-6 * column->scale;
    double fading = effects[0] + events->delay * effects[3], slower = (effects[1] + effects[2]) / 2 + fading;
    double left[BANP_FILTERS] = {slower, fading, slower - effects[1], effects[3]};
    double growth =
        (log_potency(column, x[input] + step) - log_potency(column, x[input] - step)) / (2 * step);
    double time = input != events->columns[BANP_EVENT_TIME] - 1 ? 0
                  : events->columns[BANP_EVENT_RATE]            ? NAN
                                                                : 1;
    for (int k = 0; k < BANP_FILTERS; k++)
        left[k] *= growth - time / time_scale(events, k);
    write_effects(events, left, slopes);
}

bool banp_history_join(banp_history *history, const banp_history *other) {
    if (history->count + history->folded == 0)
        *history = *other;
    return other->count + other->folded == 0 ||
           banp_hash(0, history, sizeof *history) == banp_hash(0, other, sizeof *other);
}

bool banp_history_is_sound(const banp_history *history) {
    double numbers[sizeof *history / sizeof(double)];
    memcpy(numbers, history, sizeof numbers);
    bool sound = history->count >= 0 && history->count <= BANP_LISTED_EVENTS &&
                 history->count == floor(history->count);
    for (size_t i = 0; i < BANP_COUNT(numbers); i++)
        sound = sound && isfinite(numbers[i]);
    return sound;
}
