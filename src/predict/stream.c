/* A stream keeps a few whole posteriors, ready to predict from, and only the sums of the other tasks. */
#include "banp/stream.h"

#include "banp/watch.h"
#include "base/error.h"
#include "data/dictionary.h"
#include "model/points.h"
#include "predict/heap.h"
#include "predict/predictor.h"

#include <stdlib.h>
#include <string.h>

enum { SEATS = 256 };

typedef struct stream_task {
    double count;
    double *sums;        /* NULL until it first loses its seat */
    double *latest;      /* [inputs]: its last complete row, or NaN */
    banp_watch *watches; /* [outputs] */
} stream_task;

struct banp_stream {
    const banp_model *model;
    banp_stream_options options;
    banp_dictionary names;
    stream_task *tasks;
    size_t task_room;
    banp_posterior *seats[SEATS]; /* task t uses seat t mod SEATS */
    size_t seated[SEATS];
    double x[]; /* [inputs]: the row in hand */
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
    *stream = calloc(1, sizeof **stream + (size_t)model->schema->input_count * sizeof(double));
    if (!*stream)
        return BANP_FAIL_MEMORY(error);
    (*stream)->model = model;
    (*stream)->options = *options;
    return BANP_OK;
}

void banp_stream_free(banp_stream *stream) {
    if (!stream)
        return;
    for (size_t t = 0; t < stream->task_room; t++) {
        free(stream->tasks[t].sums);
        free(stream->tasks[t].latest);
        free(stream->tasks[t].watches);
    }
    for (int s = 0; s < SEATS; s++)
        banp_posterior_free(stream->seats[s]);
    banp_dictionary_release(&stream->names);
    free(stream->tasks);
    free(stream);
}

static bool make_task_room(banp_stream *stream) {
    if (stream->names.count < stream->task_room)
        return true;
    size_t room = 2 * stream->task_room + 16;
    stream_task *tasks = realloc(stream->tasks, room * sizeof *tasks);
    if (!tasks)
        return false;
    memset(tasks + stream->task_room, 0, (room - stream->task_room) * sizeof *tasks);
    stream->tasks = tasks;
    stream->task_room = room;
    return true;
}

/* The task's number, or −1 when memory runs out. */
static ptrdiff_t find_or_start_task(banp_stream *stream, const char *name) {
    const banp_schema *schema = stream->model->schema;
    ptrdiff_t index = make_task_room(stream) ? banp_dictionary_add(&stream->names, name) : -1;
    if (index < 0 || stream->tasks[index].watches)
        return index;
    stream_task *task = &stream->tasks[index];
    if (!task->latest)
        task->latest = malloc((size_t)schema->input_count * sizeof *task->latest);
    if (!task->latest)
        return -1;
    for (int i = 0; i < schema->input_count; i++)
        task->latest[i] = NAN;
    task->watches = calloc((size_t)schema->output_count, sizeof *task->watches);
    return task->watches ? index : -1;
}

static banp_status seat_task(banp_stream *stream, size_t index, banp_error *error) {
    size_t seat = index % SEATS, bytes = banp_sum_count(stream->model) * sizeof(double);
    banp_posterior *posterior = stream->seats[seat];
    if (!posterior) {
        stream->seated[seat] = index;
        return banp_posterior_allocate(stream->model, 1, &stream->seats[seat], error);
    }
    if (stream->seated[seat] == index)
        return BANP_OK;
    stream_task *leaving = &stream->tasks[stream->seated[seat]], *coming = &stream->tasks[index];
    if (!leaving->sums)
        leaving->sums = malloc(bytes);
    if (!leaving->sums)
        return BANP_FAIL_MEMORY(error);
    memcpy(leaving->sums, posterior->states, bytes);
    leaving->count = posterior->count;
    banp_posterior_reset(posterior);
    if (coming->sums)
        banp_posterior_absorb(posterior, coming->sums, coming->count);
    stream->seated[seat] = index;
    return BANP_OK;
}

static banp_status answer_and_learn(banp_stream *stream, stream_task *task, banp_posterior *posterior,
                                    const double *y, const banp_prediction *prediction, banp_error *error) {
    const banp_schema *schema = stream->model->schema;
    BANP_TRY(banp_points_check(schema, stream->x, y, 1, error));
    if (prediction)
        BANP_TRY(banp_posterior_predict(posterior, stream->x, 1, prediction, error));
    memcpy(task->latest, stream->x, (size_t)schema->input_count * sizeof(double));
    if (!y || banp_blank_count(y, schema->output_count) == schema->output_count)
        return BANP_OK;
    BANP_TRY(banp_posterior_forget(posterior, stream->options.forget, error));
    return stream->options.watch ? banp_watch_add(task->watches, posterior, stream->x, y, NULL, error)
                                 : banp_posterior_add(posterior, stream->x, y, 1, error);
}

banp_status banp_stream_step(banp_stream *stream, const char *task, const double *x, const double *y,
                             const banp_prediction *prediction, double *novelty, banp_error *error) {
    const banp_schema *schema = stream->model->schema;
    ptrdiff_t index = find_or_start_task(stream, task);
    if (index < 0)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(seat_task(stream, (size_t)index, error));
    stream_task *record = &stream->tasks[index];
    memcpy(stream->x, x, (size_t)schema->input_count * sizeof *x);
    banp_row_fill(schema, record->latest, stream->x);
    if (banp_blank_count(stream->x, schema->input_count) == 0)
        BANP_TRY(answer_and_learn(stream, record, stream->seats[index % SEATS], y, prediction, error));
    else if (prediction)
        banp_prediction_blank(prediction, 0, schema->output_count);
    if (novelty)
        *novelty = banp_watch_novelty(record->watches, stream->model);
    return BANP_OK;
}
