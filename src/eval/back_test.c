#include "eval/back_test.h"

#include "base/error.h"
#include "base/memory.h"
#include "table/schema.h"
#include "train/fit.h"

#include <stdlib.h>

/* The share of the rows that lie after the origin. */
#define LATE_SHARE 0.15
enum { SAMPLED_ROWS = 4096, SCORED_TASKS = 300, BRIEF_STEPS = 500, BRIEF_MEMBERS = 2 };

typedef struct cut {
    const banp_data *data;
    int along;
    double origin;
} cut;

static bool is_late(const cut *at, size_t row) {
    return at->data->x[row * (size_t)at->data->schema->input_count + (size_t)at->along] > at->origin;
}

static size_t late_rows(const cut *at, size_t task) {
    size_t count = 0;
    for (size_t row = at->data->offsets[task]; row < at->data->offsets[task + 1]; row++)
        count += is_late(at, row);
    return count;
}

static bool straddles(const cut *at, size_t task) {
    size_t late = late_rows(at, task);
    return late > 0 && late < at->data->offsets[task + 1] - at->data->offsets[task];
}

static size_t count_straddling(const cut *at) {
    size_t count = 0;
    for (size_t task = 0; task < at->data->task_count; task++)
        count += straddles(at, task);
    return count;
}

static double choose_origin(const banp_data *data, int along) {
    double values[SAMPLED_ROWS];
    size_t rows = data->offsets[data->task_count], count = 0;
    banp_random random = {0};
    for (size_t i = 0; i < BANP_MIN(rows, SAMPLED_ROWS); i++) {
        size_t row = rows > SAMPLED_ROWS ? banp_random_below(&random, rows) : i;
        values[count] = data->x[row * (size_t)data->schema->input_count + (size_t)along];
        count += !isnan(values[count]);
    }
    banp_sort(values, count);
    size_t place = (size_t)((1 - LATE_SHARE) * (double)count);
    while (place > 0 && values[place] == values[count - 1])
        place--;
    return count ? values[place] : NAN;
}

/* The rows on one side of the origin: of every task that has some, or else of one in `stride` of those with
 * both. */
static banp_status take_side(const cut *at, const banp_schema *schema, bool late, size_t stride,
                             banp_data **side, banp_error *error) {
    const banp_data *data = at->data;
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count, met = 0, next = 0;
    BANP_TRY(banp_data_allocate(schema, data->task_count, data->offsets[data->task_count], side, error));
    for (size_t task = 0; task < data->task_count; task++) {
        size_t first = next;
        if (stride && !(straddles(at, task) && met++ % stride == 0))
            continue;
        for (size_t row = data->offsets[task]; row < data->offsets[task + 1]; row++) {
            if (is_late(at, row) != late)
                continue;
            memcpy((*side)->x + next * inputs, data->x + row * inputs, inputs * sizeof(double));
            memcpy((*side)->y + next++ * outputs, data->y + row * outputs, outputs * sizeof(double));
        }
        BANP_TRY(next > first ? banp_data_add_task(*side, data->names[task], next - first, error) : BANP_OK);
    }
    return BANP_OK;
}

/* Its steps are no news. */
static bool relay_progress(void *user, const banp_progress *progress) {
    const banp_train_options *given = user;
    return given->progress(given->user,
                           &(banp_progress){.steps = progress->steps, .loss = NAN, .validation = NAN});
}

/* *brief stays NULL if the early rows are too few to train on. */
static banp_status train_early(const banp_model *model, const cut *at, const banp_train_options *given,
                               banp_model **brief, banp_error *error) {
    banp_train_options options = banp_train_defaults();
    options.settings.architecture.members = BRIEF_MEMBERS;
    options.settings.steps = BANP_MIN(BRIEF_STEPS, model->record->settings.steps);
    options.settings.seed = model->record->settings.seed;
    (void)stpcpy(options.settings.forecast, model->schema->inputs[at->along].name);
    options.threads = given->threads;
    options.ranks = given->ranks;
    options.progress = given->progress ? relay_progress : NULL;
    options.user = (void *)given;
    banp_data *early = NULL;
    banp_status status = take_side(at, model->schema, false, 0, &early, error);
    status = status ? status : banp_train_briefly(early, &options, brief, error);
    banp_data_free(early);
    return status == BANP_BAD_DATA ? BANP_OK : status;
}

static banp_status score_late(const banp_model *model, const cut *at, int threads, banp_estimate *result,
                              banp_error *error) {
    size_t stride = count_straddling(at) / SCORED_TASKS + 1;
    banp_evaluate_options options = banp_evaluate_defaults();
    options.threads = threads;
    options.forecast = "";
    banp_data *early = NULL, *late = NULL;
    banp_evaluation *evaluation = NULL;
    banp_status status = take_side(at, model->schema, false, stride, &early, error);
    status = status ? status : take_side(at, model->schema, true, stride, &late, error);
    status = status ? status : banp_evaluate_episodes(model, early, late, &options, &evaluation, error);
    if (status == BANP_OK) {
        *result = evaluation->overall;
        result->at = at->origin;
    }
    banp_evaluation_free(evaluation);
    banp_data_free(early);
    banp_data_free(late);
    return status == BANP_BAD_DATA ? BANP_OK : status;
}

banp_status banp_back_test(const banp_model *model, const banp_data *data, int along,
                           const banp_train_options *training, banp_estimate *result, banp_error *error) {
    *result = (banp_estimate){0};
    cut at = {data, along, model->schema->inputs[along].high};
    if (2 * count_straddling(&at) > data->task_count)
        return score_late(model, &at, training->threads, result, error);
    at.origin = choose_origin(data, along);
    if (!banp_kind_of(&model->network.architecture)->trains_briefly || count_straddling(&at) == 0)
        return BANP_OK;
    banp_model *brief = NULL;
    banp_status status = train_early(model, &at, training, &brief, error);
    status = status || !brief ? status : score_late(brief, &at, training->threads, result, error);
    banp_model_free(brief);
    return status;
}
