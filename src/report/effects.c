#include "report/effects.h"

#include "banp/predict.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/workspace.h"
#include "likelihood/censoring.h"
#include "posterior/heap.h"
#include "query/outliers.h"

#include <stdlib.h>

/* A larger table is sampled by tasks. A regression takes rows × features² operations. */
#define MOST_ROWS 2e5
#define MOST_WORK 2e9
enum { FEWEST_TASKS = 200 };

static int count_nodes(const banp_schema *schema, int input) {
    const banp_column *column = &schema->inputs[input];
    return column->auxiliary || column->derived ? 0
           : column->kind == BANP_CATEGORY      ? column->category_count
                                                : BANP_PROFILE_NODES;
}

static banp_effects *allocate_effects(const banp_schema *schema) {
    size_t nodes = 0, outputs = (size_t)schema->output_count, pairs = outputs * (size_t)schema->input_count;
    for (int i = 0; i < schema->input_count; i++)
        nodes += outputs * (size_t)count_nodes(schema, i);
    banp_effects *made =
        banp_allocate(1, sizeof *made + pairs * sizeof(banp_effect) + outputs * sizeof(banp_shares) +
                             nodes * (2 * sizeof(double) + sizeof(banp_coefficient)));
    if (!made)
        return NULL;
    made->of = (banp_effect *)(made + 1);
    made->shares = (banp_shares *)(made->of + pairs);
    double *next = (double *)(made->shares + outputs);
    for (size_t pair = 0; pair < pairs; pair++) {
        int count = count_nodes(schema, (int)(pair % (size_t)schema->input_count));
        made->of[pair] =
            (banp_effect){count, next, next + count, (banp_coefficient *)(next + 2 * count), NAN};
        next = (double *)(made->of[pair].coefficients + count);
    }
    return made;
}

static banp_status read_task(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    const banp_study *study = user;
    banp_task task = banp_data_task(study->data, index);
    size_t outputs = (size_t)study->schema->output_count, first = task.first * outputs;
    banp_posterior *posterior = banp_worker_posterior(worker, study->model, 0, NULL);
    bool *set_aside = study->set_aside + first;
    BANP_TRY(banp_predictor_condition(study->predictor, index, posterior, error));
    BANP_TRY(banp_posterior_outliers(posterior, task.x, task.y, task.count, set_aside, error));
    BANP_TRY(banp_posterior_predict(
        posterior, task.x, task.count,
        &(banp_prediction){.mean = study->fitted + first, .std_without_noise = study->doubt + first}, error));
    for (size_t i = 0; i < task.count * outputs; i++) {
        double value, fitted = study->fitted[first + i];
        int side = banp_censoring(task.y[i], &value);
        study->y[first + i] = set_aside[i] ? NAN : side * (fitted - value) > 0 ? fitted : value;
        study->tasks[task.first + i / outputs] = index;
    }
    return BANP_OK;
}

/* An analysis of variance by task, in which the model tells noise from a task's curve. */
static banp_shares share_out(const banp_study *study, size_t output) {
    size_t outputs = (size_t)study->schema->output_count;
    double rows = 0, tasks = 0, noise = 0, inside = 0, center = 0, between = 0, inverse = 0;
    for (size_t row = 0; row < study->rows;) {
        double count = 0, mean = 0;
        for (size_t task = study->tasks[row]; row < study->rows && study->tasks[row] == task; row++) {
            size_t at = row * outputs + output;
            if (isnan(study->y[at]))
                continue;
            double gap = study->y[at] - mean;
            mean += gap / ++count;
            inside += gap * (study->y[at] - mean);
            noise += pow(study->y[at] - study->fitted[at], 2) + fmax(pow(study->doubt[at], 2), 0);
        }
        double gap = mean - center;
        rows += count;
        tasks += count > 0;
        center += count > 0 ? gap / tasks : 0;
        between += count > 0 ? gap * (mean - center) : 0;
        inverse += count > 0 ? 1 / count : 0;
    }
    inside = rows > tasks ? inside / (rows - tasks) : noise / rows;
    noise = fmin(noise / rows, inside);
    between = fmax(between / (tasks - 1) - inside * inverse / tasks, 0);
    double total = between + inside;
    return (banp_shares){between / total, (inside - noise) / total, noise / total, total};
}

static banp_status analyse(void *user, banp_arena arena, banp_error *error) {
    const banp_study *study = user;
    for (int j = 0; j < study->schema->output_count; j++)
        study->effects->shares[j] = share_out(study, (size_t)j);
    for (int i = 0; i < study->schema->input_count; i++)
        BANP_TRY(study->effects->of[i].count ? banp_study_profile(study, i, arena, error) : BANP_OK);
    for (int j = 0; j < study->schema->output_count; j++)
        banp_study_debias(study, j, arena);
    return BANP_OK;
}

static banp_status predict_rows(banp_study *study, int threads, banp_error *error) {
    banp_contexts contexts = banp_contexts_of(study->data);
    banp_predictor *prior;
    BANP_TRY(banp_predictor_create(study->model, &contexts, threads, &study->predictor, error));
    BANP_TRY(banp_parallel_for(threads, read_task, study, contexts.task_count, error));
    BANP_TRY(banp_predictor_create(study->model, NULL, threads, &prior, error));
    banp_status status = banp_predictor_run(prior, NULL, study->x, study->rows,
                                            &(banp_prediction){.mean = study->prior}, error);
    banp_predictor_free(prior);
    return status;
}

static banp_status study_data(const banp_model *model, const banp_data *data, int threads,
                              banp_warnings *warnings, banp_effects *effects, banp_error *error) {
    size_t rows = banp_data_count(data).row_count, entries = rows * (size_t)model->schema->output_count;
    double *numbers = banp_allocate(entries, 4 * sizeof(double));
    banp_study study = {.model = model,
                        .schema = model->schema,
                        .data = data,
                        .rows = rows,
                        .x = banp_contexts_of(data).x,
                        .tasks = banp_allocate(rows, sizeof(size_t)),
                        .y = numbers,
                        .set_aside = banp_allocate(entries, sizeof(bool)),
                        .effects = effects};
    banp_workspace workspace = {0};
    banp_status status = numbers && study.tasks && study.set_aside ? BANP_OK : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        study.prior = numbers + entries;
        study.fitted = numbers + 2 * entries;
        study.doubt = numbers + 3 * entries;
        status = predict_rows(&study, threads, error);
    }
    for (size_t t = 0; status == BANP_OK && warnings && t < banp_data_count(data).task_count; t++) {
        banp_task task = banp_data_task(data, t);
        banp_warn_of_marked(warnings, model->schema, task,
                            study.set_aside + task.first * (size_t)model->schema->output_count);
    }
    status = status ? status : banp_workspace_run(&workspace, analyse, &study, error);
    banp_workspace_free(&workspace);
    banp_predictor_free(study.predictor);
    free(study.set_aside);
    free(study.tasks);
    free(numbers);
    return status;
}

/* *sample stays NULL if all the tasks will do. */
static banp_status sample_tasks(const banp_data *data, banp_data **sample, banp_error *error) {
    banp_data_counts counts = banp_data_count(data);
    double rows = fmin(MOST_ROWS, MOST_WORK / pow(banp_data_schema(data)->feature_count + 1, 2));
    size_t count = (size_t)fmax(FEWEST_TASKS, rows * (double)counts.task_count / (double)counts.row_count);
    if (count >= counts.task_count)
        return BANP_OK;
    size_t *tasks = banp_allocate(count, sizeof *tasks);
    for (size_t t = 0; tasks && t < count; t++)
        tasks[t] = t * counts.task_count / count;
    banp_status status =
        tasks ? banp_data_subset(data, tasks, count, false, sample, error) : BANP_FAIL_MEMORY(error);
    free(tasks);
    return status;
}

banp_status banp_effects_find(const banp_model *model, const banp_data *data, int threads,
                              banp_warnings *warnings, banp_effects **effects, banp_error *error) {
    *effects = NULL;
    if (!data || banp_data_count(data).task_count < 2 || banp_data_count(data).row_count < 2)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "effects need a table of several tasks, told apart by the column '%s'",
                         model->schema->task);
    banp_data *sample = NULL;
    banp_effects *made = allocate_effects(model->schema);
    banp_status status = made ? sample_tasks(data, &sample, error) : BANP_FAIL_MEMORY(error);
    status = status ? status : study_data(model, sample ? sample : data, threads, warnings, made, error);
    banp_data_free(sample);
    if (status)
        free(made);
    else
        *effects = made;
    return status;
}
