/* A stream keeps a few whole posteriors, its seats, ready to predict from. A task that loses its seat is kept
 * as its sums, which are quick to bring back, or as its rows, which are small: sums while an allowance lasts,
 * and after that only when they are the smaller. */
#include "query/stream.h"

#include "banp/watch.h"
#include "base/error.h"
#include "models/points.h"
#include "posterior/heap.h"
#include "query/predictor.h"
#include "table/dictionary.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SEATS = 256,
    SEAT_BATCH = 16,
    FEW_ROWS = 8,
    REJUDGED_ROWS = 16,
    SEAT_BYTES = 16 << 20,
    ALLOWANCE_BYTES = 128 << 20
};

typedef struct stream_task {
    double *sums; /* or NULL, while it is kept as rows */
    double count;
    size_t outliers; /* found so far */
    double *x, *y;   /* [room, inputs], [room, outputs] */
    size_t rows, room;
    size_t context;        /* its number among the siblings' tasks */
    banp_history *history; /* of its events, if the model has any; after `latest` */
    double *latest;        /* [inputs]: its last complete row, or NaN */
    banp_watch watches[];  /* [outputs], and then `latest` */
} stream_task;

typedef struct seat {
    banp_posterior *posterior;
    stream_task *task; /* or NULL */
} seat;

struct banp_stream {
    const banp_model *model;
    banp_stream_options options;
    size_t inputs, outputs, sum_bytes;
    size_t summed_tasks;
    banp_dictionary names;
    stream_task **tasks;
    size_t task_room;
    seat seats[MOST_SEATS]; /* task t uses seat t mod seat_count */
    size_t seat_count;
    const banp_predictor *siblings; /* or NULL */
    size_t newcomer;                /* the number there of the next task to start */
    const seat *learner;            /* where the latest reading went, until its outliers are sought */
    double x[];                     /* [inputs]: the row in hand */
};

banp_stream_options banp_stream_defaults(void) {
    return (banp_stream_options){.forget = 1};
}

banp_status banp_stream_create(const banp_model *model, const banp_stream_options *options,
                               banp_stream **stream, banp_error *error) {
    *stream = NULL;
    if (!(options->forget >= 0 && options->forget <= 1))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the factor of forgetting is %g; it must lie between 0 and 1", options->forget);
    banp_stream *made = calloc(1, sizeof *made + (size_t)model->schema->input_count * sizeof(double));
    if (!made)
        return BANP_FAIL_MEMORY(error);
    made->model = model;
    made->options = *options;
    made->inputs = (size_t)model->schema->input_count;
    made->outputs = (size_t)model->schema->output_count;
    made->sum_bytes = banp_sum_count(model) * sizeof(double);
    made->seat_count = 1 + SEAT_BYTES / banp_posterior_size(model, SEAT_BATCH);
    made->seat_count = BANP_MIN(made->seat_count, MOST_SEATS);
    *stream = made;
    return BANP_OK;
}

static void drop_rows(stream_task *task) {
    free(task->x);
    free(task->y);
    task->x = task->y = NULL;
    task->rows = task->room = 0;
}

void banp_stream_free(banp_stream *stream) {
    if (!stream)
        return;
    for (size_t t = 0; t < stream->task_room; t++) {
        if (!stream->tasks[t])
            continue;
        drop_rows(stream->tasks[t]);
        free(stream->tasks[t]->sums);
        free(stream->tasks[t]);
    }
    for (size_t s = 0; s < stream->seat_count; s++)
        banp_posterior_free(stream->seats[s].posterior);
    banp_dictionary_release(&stream->names);
    free(stream->tasks);
    free(stream);
}

static bool make_task_room(banp_stream *stream) {
    if (stream->names.count < stream->task_room)
        return true;
    size_t room = 2 * stream->task_room + 16;
    stream_task **tasks = realloc(stream->tasks, room * sizeof(stream_task *));
    if (!tasks)
        return false;
    while (stream->task_room < room)
        tasks[stream->task_room++] = NULL;
    stream->tasks = tasks;
    return true;
}

/* The task's number, or −1 when memory runs out. */
static ptrdiff_t find_or_start_task(banp_stream *stream, const char *name) {
    ptrdiff_t index = make_task_room(stream) ? banp_dictionary_add(&stream->names, name) : -1;
    if (index < 0 || stream->tasks[index])
        return index;
    stream_task *task = calloc(1, sizeof *task + stream->outputs * sizeof(banp_watch) +
                                      stream->inputs * sizeof(double) + banp_history_size(stream->model));
    if (!task)
        return -1;
    task->context = stream->newcomer;
    task->latest = (double *)(task->watches + stream->outputs);
    task->history = banp_history_size(stream->model) ? (banp_history *)(task->latest + stream->inputs) : NULL;
    for (size_t i = 0; i < stream->inputs; i++)
        task->latest[i] = NAN;
    stream->tasks[index] = task;
    return index;
}

/* For a seated task, whose sums are written when it leaves. */
static bool keep_as_sums(banp_stream *stream, stream_task *task) {
    task->sums = malloc(stream->sum_bytes);
    if (!task->sums)
        return false;
    stream->summed_tasks++;
    drop_rows(task);
    return true;
}

static bool make_row_room(banp_stream *stream, stream_task *task) {
    if (task->sums || task->rows < task->room)
        return true;
    size_t room = 2 * task->room + 2;
    if (room * (stream->inputs + stream->outputs) * sizeof(double) > stream->sum_bytes)
        return keep_as_sums(stream, task);
    double *x = realloc(task->x, room * stream->inputs * sizeof *x);
    task->x = x ? x : task->x;
    double *y = realloc(task->y, room * stream->outputs * sizeof *y);
    task->y = y ? y : task->y;
    task->room = x && y ? room : task->room;
    return x && y;
}

static bool vacate(banp_stream *stream, seat *place) {
    stream_task *task = place->task;
    bool affordable = (stream->summed_tasks + 1) * stream->sum_bytes <= ALLOWANCE_BYTES;
    if (!task->sums && task->rows > FEW_ROWS && affordable && !keep_as_sums(stream, task))
        return false;
    if (task->sums)
        memcpy(task->sums, place->posterior->stats, stream->sum_bytes);
    task->count = place->posterior->count;
    place->task = NULL;
    return true;
}

static banp_status bring_back(const banp_stream *stream, const stream_task *task, banp_posterior *posterior,
                              banp_error *error) {
    if (task->sums)
        banp_posterior_restore(posterior, task->sums, task->count);
    else
        banp_posterior_reset(posterior);
    if (!task->sums && stream->siblings)
        banp_siblings_borrow(stream->siblings, task->context, posterior);
    if (!task->sums && task->rows < (size_t)stream->model->network.update_rows)
        BANP_TRY(banp_posterior_factorise(posterior,
                                          error)); /* the prior is quick to factorise, and follows the rows */
    size_t step = stream->options.forget == 1 ? task->rows : 1;
    for (size_t row = 0; row < task->rows; row += step) {
        BANP_TRY(banp_posterior_forget(posterior, stream->options.forget, error));
        BANP_TRY(banp_posterior_add(posterior, task->x + row * stream->inputs,
                                    task->y + row * stream->outputs, step, error));
    }
    return BANP_OK;
}

static banp_status seat_task(banp_stream *stream, stream_task *task, seat *place, banp_error *error) {
    if (place->task == task)
        return BANP_OK;
    if (!place->posterior)
        BANP_TRY(banp_posterior_allocate(stream->model, SEAT_BATCH, &place->posterior, error));
    if (place->task && !vacate(stream, place))
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(bring_back(stream, task, place->posterior, error));
    place->task = task;
    return BANP_OK;
}

static banp_status learn(banp_stream *stream, const seat *place, const double *y, banp_error *error) {
    stream_task *task = place->task;
    if (!make_row_room(stream, task))
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(banp_posterior_forget(place->posterior, stream->options.forget, error));
    BANP_TRY(stream->options.watch
                 ? banp_watch_add(task->watches, place->posterior, stream->x, y, NULL, error)
                 : banp_posterior_add(place->posterior, stream->x, y, 1, error));
    stream->learner = place;
    if (task->rows < task->room) {
        memcpy(task->x + task->rows * stream->inputs, stream->x, stream->inputs * sizeof *y);
        memcpy(task->y + task->rows++ * stream->outputs, y, stream->outputs * sizeof *y);
    }
    return BANP_OK;
}

static banp_status answer_and_learn(banp_stream *stream, size_t index, const double *y,
                                    const banp_prediction *prediction, banp_error *error) {
    const banp_schema *schema = stream->model->schema;
    seat *place = &stream->seats[index % stream->seat_count];
    BANP_TRY(banp_model_check_points(stream->model, stream->x, y, 1, false, error));
    BANP_TRY(seat_task(stream, stream->tasks[index], place, error));
    if (prediction)
        BANP_TRY(banp_posterior_predict(place->posterior, stream->x, 1, prediction, error));
    memcpy(place->task->latest, stream->x, stream->inputs * sizeof(double));
    bool has_reading = y && banp_blank_count(y, schema->output_count) < schema->output_count;
    return has_reading ? learn(stream, place, y, error) : BANP_OK;
}

banp_status banp_stream_step(banp_stream *stream, const char *task, const double *x, const double *y,
                             const banp_prediction *prediction, double *novelty, banp_error *error) {
    const banp_schema *schema = stream->model->schema;
    ptrdiff_t index = find_or_start_task(stream, task);
    if (index < 0)
        return BANP_FAIL_MEMORY(error);
    memcpy(stream->x, x, stream->inputs * sizeof *x);
    banp_row_fill(schema, stream->tasks[index]->latest, stream->x);
    banp_history *history = stream->tasks[index]->history;
    if (history && isnan(x[schema->events.effects - 1]))
        banp_history_read(schema, history, stream->x);
    if (!banp_row_is_incomplete(schema, stream->x))
        BANP_TRY(answer_and_learn(stream, (size_t)index, y, prediction, error));
    else if (prediction)
        banp_prediction_blank(prediction, 0, schema);
    if (history)
        banp_history_record(schema, history, x);
    if (novelty)
        *novelty = banp_watch_novelty(stream->tasks[index]->watches, stream->model);
    return BANP_OK;
}

void banp_stream_place_next(banp_stream *stream, const banp_predictor *siblings, size_t task) {
    stream->siblings = siblings;
    stream->newcomer = task;
}

const double *banp_stream_point(const banp_stream *stream) {
    return stream->x;
}

banp_status banp_stream_find_outliers(banp_stream *stream, banp_task *rows, banp_outliers *found,
                                      banp_error *error) {
    const seat *place = stream->learner;
    *found = (banp_outliers){0};
    stream->learner = NULL;
    if (!place || !stream->model->network.method->outlier_count)
        return BANP_OK;
    stream_task *task = place->task;
    bool whole = !task->sums && task->rows <= REJUDGED_ROWS;
    if (whole)
        *rows = (banp_task){.name = rows->name, .count = task->rows, .x = task->x, .y = task->y};
    else if (rows->count == 1)
        rows->x = stream->x; /* with its blanks filled */
    BANP_TRY(banp_outliers_find(place->posterior, *rows, found, error));
    found->count -= whole ? BANP_MIN(found->count, task->outliers) : 0;
    task->outliers += found->count;
    return BANP_OK;
}
