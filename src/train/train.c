/* The public entry to training: it checks the request, sets up a run and hands it to a recipe. */
#include "base/error.h"
#include "base/memory.h"
#include "eval/back_test.h"
#include "models/fingerprint.h"
#include "posterior/posterior.h"
#include "table/schema.h"
#include "train/alarms.h"
#include "train/checkpoint.h"
#include "train/retraining.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BATCH = 65536,
    MAX_CONTEXT = 65536,
    SAMPLE_TASKS = 1024,
    SAMPLE_ROWS = 1 << 17,
    SAMPLE_STREAM = 0x73616d70
};

banp_train_options banp_train_defaults(void) {
    return (banp_train_options){.settings = {.context_max = -1, .validation = -1}};
}

static banp_status check_options(const banp_train_options *options, banp_error *error) {
    const banp_settings *settings = &options->settings;
    const banp_ranks *ranks = options->ranks;
    if (settings->steps < 0 || options->threads < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "steps and threads cannot be negative");
    if (settings->batch < 0 || settings->batch > MAX_BATCH)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a batch of %d tasks is not in 1..%d", settings->batch,
                         MAX_BATCH);
    if (!(settings->rate >= 0 && isfinite(settings->rate)))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the rate must be a positive number, not %g",
                         settings->rate);
    if (!(settings->validation < 1))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the validation share must be below 1, not %g",
                         settings->validation);
    if (settings->context_min < 0 || BANP_MAX(settings->context_min, settings->context_max) > MAX_CONTEXT)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "context sizes in training must be in 0..%d", MAX_CONTEXT);
    if (settings->context_max >= 0 && settings->context_max < settings->context_min)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the least context size, %d, is above the greatest, %d",
                         settings->context_min, settings->context_max);
    if (options->resume && !options->checkpoint)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "resuming needs the path of a checkpoint");
    if (ranks && (ranks->rank < 0 || ranks->rank >= ranks->count || !ranks->broadcast))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "ranks need a broadcast function and a rank below their count");
    return BANP_OK;
}

static banp_status find_forecast_input(const banp_schema *schema, const char *name, int *along,
                                       banp_error *error) {
    *along = *name ? banp_schema_find_input(schema, name) : -1;
    if (*name && (*along < 0 || schema->inputs[*along].kind == BANP_CATEGORY))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "cannot forecast along \"%s\": it is not an input of numbers or dates", name);
    return BANP_OK;
}

static banp_status check_outputs(const banp_run *run, banp_error *error) {
    const banp_schema *schema = run->schema;
    size_t entries = run->data->offsets[run->data->task_count] * (size_t)schema->output_count;
    for (size_t i = 0;
         banp_kind_of(&run->options->settings.architecture)->method->gaussian_only && i < entries; i++) {
        const banp_column *column = &schema->outputs[i % (size_t)schema->output_count];
        if (column->likelihood != BANP_CONTINUOUS || column->companion || column->censored ||
            banp_censoring(run->data->y[i], NULL))
            return BANP_FAIL(
                error, BANP_BAD_ARGUMENT,
                "the paper's models take only exact measurements, and '%s' has yes or no, counts, limits or "
                "standard errors; the default model takes them all",
                column->name);
    }
    return BANP_OK;
}

/* A std this many times the size of an output's readings answers nothing. */
#define WIDEST_ANSWER 1e4

static double span_of(const banp_column *output) {
    return fabs(output->low) + fabs(output->high) + 1;
}

/* Neither a run that mostly failed, nor a model that cannot predict a task it trained on, is worth keeping.
 */
static banp_status check_answers(const banp_run *run, const banp_model *model, banp_error *error) {
    enum { ROWS = 8 };
    banp_task task = banp_data_task(run->data, run->tasks.origins[0]);
    size_t rows = BANP_MIN(task.count, ROWS), entries = rows * (size_t)model->schema->output_count;
    double stds[ROWS * BANP_MAX_OUTPUTS];
    banp_posterior *posterior;
    BANP_TRY(banp_posterior_create(model, &posterior, error));
    bool sound = 2 * model->record->recoveries <= model->record->steps_done * banp_member_count(model);
    for (int pass = 0; sound && pass < 2; pass++) {
        sound = !banp_posterior_add(posterior, task.x, task.y, pass ? rows : 0, NULL) &&
                !banp_posterior_predict(posterior, task.x, rows, &(banp_prediction){.std = stds}, NULL);
        for (size_t i = 0; sound && i < entries; i++)
            sound = stds[i] <
                    WIDEST_ANSWER * span_of(&model->schema->outputs[i % (size_t)model->schema->output_count]);
    }
    banp_posterior_free(posterior);
    return sound ? BANP_OK
                 : BANP_FAIL(error, BANP_BAD_DATA,
                             "training diverged at the rate %g, and gave no model; try a lower one",
                             model->record->settings.rate);
}

static banp_status prepare(banp_run *run, banp_error *error) {
    const banp_train_options *options = run->options;
    BANP_TRY(find_forecast_input(run->schema, options->settings.forecast, &run->along, error));
    BANP_TRY(check_outputs(run, error));
    BANP_TRY(banp_tasks_create(run->data, run->along, &run->tasks, error));
    if (run->tasks.count < 2)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "training needs several tasks with outputs, and found %zu: banp learns how tasks "
                         "differ from one another, which a single task cannot show",
                         run->tasks.count);
    run->held_out_by = banp_allocate(run->tasks.count, sizeof(int));
    if (!run->held_out_by)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(banp_pool_create(options->threads, &run->pool, error));
    for (size_t task = 0; task < run->tasks.count; task++)
        run->held_out_by[task] = -1;
    return banp_checkpoint_open(run, error);
}

static banp_status attach_back_test(const banp_run *run, banp_model *model, banp_error *error) {
    banp_estimate found;
    banp_status status = banp_back_test(model, run->data, run->along, run->options, &found, error);
    if (status == BANP_STOPPED)
        return banp_checkpoint_stop(run, model->record->steps_done, error);
    if (status || !found.task_count)
        return status;
    double row[BANP_BACK_COLUMNS] = {found.at, (double)found.task_count, found.value.rmse, found.value.crps,
                                     found.value.coverage_90};
    return banp_model_attach(model, BANP_BACK_TEST, row, 1, BANP_BACK_COLUMNS, error);
}

static banp_status complete(const banp_run *run, banp_model *model, banp_error *error) {
    banp_record *record = model->record;
    BANP_TRY(check_answers(run, model, error));
    for (int i = 0; model->network.method->gaussian_only && i < model->schema->input_count; i++)
        banp_schema_columns(record->schema)[i].may_be_blank = false;
    if (run->generator && run->generator->name)
        (void)snprintf(record->family, sizeof record->family, "%s", run->generator->name);
    if (!run->generator) {
        record->task_count = run->tasks.count;
        record->row_count = run->tasks.offsets[run->tasks.count];
        BANP_TRY(banp_model_remember_tasks(model, run->data, run->options->from, error));
    }
    BANP_TRY(banp_model_attach(model, "curve", (const double *)run->checkpoint->curve,
                               (size_t)run->checkpoint->curve_count,
                               sizeof(banp_curve_point) / sizeof(double), error));
    BANP_TRY(banp_support_attach(model, run->data, run->options->from, error));
    BANP_TRY(run->is_brief ? BANP_OK : banp_novelty_attach(model, run, error));
    banp_model_seal(model);
    return run->along >= 0 && !run->generator && !run->is_brief ? attach_back_test(run, model, error)
                                                                : BANP_OK;
}

static banp_status train(const banp_data *data, const banp_generator *generator,
                         const banp_train_options *given, bool brief, banp_model **model, banp_error *error) {
    banp_train_options options = *given;
    if (options.from)
        BANP_TRY(banp_retraining_settle(options.from, data->schema, &options.settings, error));
    BANP_TRY(banp_settings_settle(&options.settings, error));
    banp_checkpoint checkpoint = {0};
    banp_run run = {.options = &options,
                    .schema = data->schema,
                    .data = data,
                    .generator = generator,
                    .is_brief = brief,
                    .kernels = banp_kernels_best(),
                    .checkpoint = &checkpoint};
    banp_status status = prepare(&run, error);
    if (status == BANP_OK)
        status = banp_kind_of(&options.settings.architecture)->train(&run, model, error);
    if (status == BANP_OK)
        status = complete(&run, *model, error);
    if (status != BANP_OK) {
        banp_model_free(*model);
        *model = NULL;
    }
    banp_checkpoint_close(&checkpoint);
    banp_pool_free(run.pool);
    free(run.held_out_by);
    banp_tasks_free(&run.tasks);
    free(run.chosen.schema);
    return status;
}

banp_status banp_train(const banp_data *data, const banp_train_options *options, banp_model **model,
                       banp_error *error) {
    *model = NULL;
    BANP_TRY(check_options(options, error));
    return train(data, NULL, options, false, model, error);
}

banp_status banp_train_briefly(const banp_data *data, const banp_train_options *options, banp_model **model,
                               banp_error *error) {
    *model = NULL;
    return train(data, NULL, options, true, model, error);
}

/* A sample of the generator's tasks gives the scaling, and serves for validation. */
banp_status banp_train_generated(const banp_generator *generator, const banp_train_options *options,
                                 banp_model **model, banp_error *error) {
    *model = NULL;
    BANP_TRY(check_options(options, error));
    if (generator->point_count < 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a generated task needs at least one point, not %d",
                         generator->point_count);
    size_t tasks = BANP_MAX(16, BANP_MIN(SAMPLE_TASKS, SAMPLE_ROWS / generator->point_count));
    banp_data *sample;
    BANP_TRY(banp_data_generate(generator, tasks, generator->point_count,
                                banp_seed_split(options->settings.seed, SAMPLE_STREAM), &sample, error));
    banp_status status = options->from ? banp_retraining_adopt_schema(options->from, sample, error) : BANP_OK;
    if (status == BANP_OK)
        status = train(sample, generator, options, false, model, error);
    banp_data_free(sample);
    return status;
}
