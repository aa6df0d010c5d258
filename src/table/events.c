#include "table/events.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/order.h"
#include "models/points.h"
#include "posterior/posterior.h"
#include "table/notation.h"

#include <stdlib.h>

bool banp_input_is_event(const banp_schema *schema, int input) {
    for (int role = BANP_EVENT_AMOUNT; role < BANP_EVENT_COLUMNS; role++)
        if (schema->events.columns[role] == input + 1)
            return true;
    return false;
}

/* In NONMEM's layout only a row without a dose, with EVID and MDV at 0, has a reading. */
banp_status banp_events_check(const banp_table *table, const banp_schema *schema, const banp_places *places,
                              const double *x, double *y, banp_error *error) {
    if (!schema->events.effects)
        return BANP_OK;
    int time = schema->events.columns[BANP_EVENT_TIME] - 1;
    if (schema->inputs[time].kind == BANP_CATEGORY)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the times of events must be numbers, dates or durations, and '%s' holds categories",
                         schema->inputs[time].name);
    bool nonmem = banp_names_match(schema->inputs[schema->events.columns[BANP_EVENT_AMOUNT] - 1].name, "AMT");
    for (size_t row = 0; row < table->row_count; row++, x += schema->input_count) {
        if (banp_row_has_event(schema, x) && isnan(x[time]))
            return BANP_FAIL_CELL(table, row, places->column[time], error,
                                  "blank, but an event needs its time");
        bool unread = banp_row_has_event(schema, x) || banp_event_cell(schema, x, BANP_EVENT_KIND) != 0 ||
                      banp_event_cell(schema, x, BANP_EVENT_UNREAD) != 0;
        for (int j = 0; y && nonmem && unread && j < schema->output_count; j++)
            y[row * (size_t)schema->output_count + (size_t)j] = NAN;
    }
    return BANP_OK;
}

void banp_effects_clear(const banp_schema *schema, double *x, size_t rows) {
    for (size_t row = 0; schema->events.effects && row < rows; row++)
        for (int k = 0; k < BANP_EFFECT_COUNT; k++)
            x[row * (size_t)schema->input_count + (size_t)(schema->events.effects - 1 + k)] = 0;
}

/* The rows of some tasks, and then those to fill. */
typedef struct walk {
    const banp_schema *schema;
    const banp_task *known;
    int known_count;
    const double *x;
    size_t rows;
} walk;

/* Row `index` of them all, and the number of its task. */
static const double *row_at(const walk *all, size_t index, int *source) {
    for (*source = 0; *source < all->known_count && index >= all->known[*source].count; ++*source)
        index -= all->known[*source].count;
    return (*source < all->known_count ? all->known[*source].x : all->x) +
           index * (size_t)all->schema->input_count;
}

/* The rows keys[count] have one time. Each is read, and then the last task with an amount there has its say.
 */
static void take_moment(const walk *all, const banp_sort_key *keys, size_t count, banp_history *history,
                        double *x) {
    const banp_schema *schema = all->schema;
    int source, last = -1;
    for (size_t i = 0; i < count; i++) {
        const double *row = row_at(all, keys[i].row, &source);
        if (x && source == all->known_count)
            banp_history_read(schema, history, x + (row - all->x));
        if (banp_row_has_event(schema, row) || !isnan(row[schema->events.columns[BANP_EVENT_AMOUNT] - 1]))
            last = BANP_MAX(last, source);
        if (x)
            banp_history_overrule(schema, history, row);
    }
    for (size_t i = 0; i < count; i++) {
        const double *row = row_at(all, keys[i].row, &source);
        if (source == last)
            banp_history_record(schema, history, row);
    }
}

/* Goes through the rows in order of time. Unless NULL, x is the rows to fill. */
static banp_status walk_through(const walk *all, banp_history *history, double *x, banp_error *error) {
    if (!all->schema->events.effects)
        return BANP_OK;
    size_t count = all->rows;
    for (int k = 0; k < all->known_count; k++)
        count += all->known[k].count;
    banp_sort_key *keys = banp_allocate(count, sizeof *keys);
    if (!keys)
        return BANP_FAIL_MEMORY(error);
    int source;
    for (size_t i = 0; i < count; i++)
        keys[i] = (banp_sort_key){fmin(banp_event_time(all->schema, row_at(all, i, &source)), INFINITY), i};
    banp_sort_keys(keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].value == keys[first].value)
            end++;
        take_moment(all, keys + first, end - first, history, x);
    }
    free(keys);
    return BANP_OK;
}

banp_status banp_events_fill(const banp_schema *schema, const banp_task *known, int known_count, double *x,
                             size_t rows, banp_error *error) {
    return walk_through(&(walk){schema, known, known_count, x, rows}, &(banp_history){0}, x, error);
}

banp_status banp_posterior_fill_events(const banp_posterior *posterior, double *x, size_t rows,
                                       banp_error *error) {
    banp_history history = posterior->history ? *posterior->history : (banp_history){0};
    return walk_through(&(walk){posterior->model->schema, NULL, 0, x, rows}, &history, x, error);
}

banp_status banp_posterior_add_events(banp_posterior *posterior, const double *x, size_t rows,
                                      banp_error *error) {
    BANP_TRY(banp_points_check(posterior->model->schema, x, NULL, rows, error));
    return walk_through(&(walk){posterior->model->schema, NULL, 0, x, rows}, posterior->history, NULL, error);
}

banp_status banp_data_fill_effects(banp_data *data, banp_error *error) {
    for (size_t t = 0; data->schema->events.effects && t < data->task_count; t++)
        BANP_TRY(banp_events_fill(data->schema, NULL, 0,
                                  data->x + data->offsets[t] * (size_t)data->schema->input_count,
                                  data->offsets[t + 1] - data->offsets[t], error));
    return BANP_OK;
}
