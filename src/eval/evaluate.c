/* The kinds of evaluation: on a table, on fixed episodes, on a family, and by cross-validation. */
#include "banp/model.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "eval/back_test.h"
#include "eval/ceiling.h"
#include "eval/folds.h"
#include "eval/sweep.h"
#include "query/warnings.h"
#include "synthetic/seeds.h"

#include <stdlib.h>

/* Scores with one model, or else with one for each fold. */
typedef struct job {
    banp_plan plan;
    const banp_model *model;
    const banp_train_options *training;
    bool drawn; /* from a family */
    size_t folds;
    size_t *tasks; /* with the tasks of each group together */
    size_t *ends;  /* where each group ends among them */
    size_t group_count;
    banp_totals *totals;
} job;

/* Lists the tasks group by group, with the groups in random order. */
static banp_status order_by_group(job *work, banp_error *error) {
    const banp_data *data = work->plan.data;
    size_t groups = work->group_count, *places = banp_allocate(groups + 1, sizeof *places);
    if (!places)
        return BANP_FAIL_MEMORY(error);
    for (size_t g = 0; g < groups; g++)
        places[g] = g;
    banp_random random = banp_random_stream(work->plan.options.seed, SIZE_MAX);
    banp_random_choose(&random, places, groups, groups);
    for (size_t t = 0; t < data->task_count; t++)
        work->ends[places[banp_data_task(data, t).group] + 1]++;
    for (size_t g = 0; g < groups; g++)
        work->ends[g + 1] += work->ends[g];
    for (size_t t = 0; t < data->task_count; t++)
        work->tasks[work->ends[places[banp_data_task(data, t).group]]++] = t;
    free(places);
    return BANP_OK;
}

/* Trains on all tasks but work->tasks[first .. end − 1]. */
static banp_status train_without(const job *work, size_t first, size_t end, banp_model **model,
                                 banp_error *error) {
    size_t count = work->plan.data->task_count - (end - first), *kept = banp_allocate(count, sizeof *kept);
    if (!kept)
        return BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        kept[i] = work->tasks[i < first ? i : i + (end - first)];
    banp_train_options options = *work->training;
    options.checkpoint = NULL;
    options.resume = false;
    banp_data *subset = NULL;
    banp_status status = options.from ? banp_data_subset(work->plan.data, kept, count, false, &subset, error)
                                      : banp_fold_tasks(work->plan.data, kept, count, &subset, error);
    if (status == BANP_OK)
        status = banp_train(subset, &options, model, error);
    banp_data_free(subset);
    free(kept);
    return status;
}

static banp_status run_folds(job *work, banp_error *error) {
    for (size_t fold = 0, first = 0; fold < work->folds; fold++) {
        size_t end = work->ends[(fold + 1) * work->group_count / work->folds - 1];
        banp_model *model = NULL;
        BANP_TRY(train_without(work, first, end, &model, error));
        banp_status status =
            banp_sweep(&work->plan, model, work->tasks + first, end - first, work->totals, error);
        banp_model_free(model);
        BANP_TRY(status);
        first = end;
    }
    return BANP_OK;
}

static void warn(const job *work, const banp_evaluation *evaluation) {
    const banp_plan *plan = &work->plan;
    if (plan->contexts)
        banp_warn_of_contexts(evaluation->warnings, work->model, plan->contexts);
    for (size_t t = 0; plan->contexts && t < plan->data->task_count; t++)
        if (!banp_plan_context(plan, t).name)
            banp_warn_of_unknown_task(evaluation->warnings, plan->contexts, plan->data->names[t]);
    if (evaluation->seen_count && !evaluation->folds)
        banp_example_add(
            banp_warn(evaluation->warnings, BANP_WARN_SEEN_IN_TRAINING, evaluation->seen_count),
            "the model was trained on %zu of these %zu tasks, so the scores flatter it; use other "
            "tasks, or --folds",
            evaluation->seen_count, evaluation->overall.task_count);
}

static banp_status add_back_test(const job *work, banp_evaluation *evaluation, banp_error *error) {
    const banp_plan *plan = &work->plan;
    if (!work->model || plan->forecast < 0 || plan->fixed || work->drawn || plan->options.likelihood_only)
        return BANP_OK;
    return banp_back_test(work->model, plan->data, plan->forecast,
                          &(banp_train_options){.threads = plan->options.threads}, &evaluation->back_test,
                          error);
}

static banp_status run_steps(job *work, banp_evaluation **evaluation, banp_error *error) {
    const banp_data *data = work->plan.data;
    const banp_settings *settings =
        work->model ? banp_model_settings(work->model) : &work->training->settings;
    work->plan.kinds = work->model ? banp_model_schema(work->model) : data->schema;
    BANP_TRY(banp_plan_complete(&work->plan, settings->forecast, error));
    work->group_count = banp_data_count(data).group_count;
    work->tasks = banp_allocate(data->task_count + 1, sizeof *work->tasks);
    work->ends = banp_allocate(work->group_count + 1, sizeof *work->ends);
    work->totals = banp_totals_create(&work->plan);
    if (!work->tasks || !work->ends || !work->totals)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(order_by_group(work, error));
    BANP_TRY(work->model
                 ? banp_sweep(&work->plan, work->model, work->tasks, data->task_count, work->totals, error)
                 : run_folds(work, error));
    BANP_TRY(banp_totals_finish(work->totals, evaluation, error));
    (*evaluation)->folds = (int)work->folds;
    warn(work, *evaluation);
    return add_back_test(work, *evaluation, error);
}

static banp_status run(job *work, const banp_evaluate_options *options, banp_evaluation **evaluation,
                       banp_error *error) {
    *evaluation = NULL;
    work->plan.options = options ? *options : banp_evaluate_defaults();
    banp_status status = run_steps(work, evaluation, error);
    banp_totals_free(work->totals);
    free(work->tasks);
    free(work->ends);
    free(work->plan.sizes);
    if (status != BANP_OK) {
        banp_evaluation_free(*evaluation);
        *evaluation = NULL;
    }
    return status;
}

static banp_status check_columns(const banp_model *model, const banp_data *data, banp_error *error) {
    const banp_schema *wanted = banp_model_schema(model), *given = data->schema;
    if (given->input_count != wanted->input_count || given->output_count != wanted->output_count)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the model has %d inputs and %d outputs, but these tasks have %d and %d",
                         wanted->input_count, wanted->output_count, given->input_count, given->output_count);
    for (int i = 0; i < wanted->input_count; i++)
        if (given->inputs[i].kind != wanted->inputs[i].kind ||
            given->inputs[i].category_count != wanted->inputs[i].category_count)
            return BANP_FAIL(error, BANP_BAD_DATA, "these tasks do not hold '%s' as the model does",
                             wanted->inputs[i].name);
    return BANP_OK;
}

banp_status banp_evaluate(const banp_model *model, const banp_data *data,
                          const banp_evaluate_options *options, banp_evaluation **evaluation,
                          banp_error *error) {
    BANP_TRY(check_columns(model, data, error));
    job work = {.plan = {.data = data}, .model = model};
    return run(&work, options, evaluation, error);
}

banp_status banp_evaluate_episodes(const banp_model *model, const banp_data *context, const banp_data *query,
                                   const banp_evaluate_options *options, banp_evaluation **evaluation,
                                   banp_error *error) {
    BANP_TRY(check_columns(model, query, error));
    if (context)
        BANP_TRY(check_columns(model, context, error));
    job work = {.plan = {.data = query, .fixed = true, .contexts = context}, .model = model};
    return run(&work, options, evaluation, error);
}

/* The model's names for the columns replace the generator's. */
static banp_status evaluate_drawn(const banp_model *model, const banp_family *family, const banp_data *drawn,
                                  const banp_evaluate_options *options, banp_evaluation **evaluation,
                                  banp_error *error) {
    BANP_TRY(check_columns(model, drawn, error));
    banp_schema schema = *banp_model_schema(model);
    banp_data data = *drawn;
    data.schema = &schema;
    job work = {.plan = {.data = &data, .protocol = &family->protocol}, .model = model, .drawn = true};
    BANP_TRY(run(&work, options, evaluation, error));
    if (!family->covariance || !work.plan.protocol)
        return BANP_OK;
    banp_status status = banp_gp_ceiling(family, &data, work.plan.options.threads, *evaluation, error);
    if (status != BANP_OK) {
        banp_evaluation_free(*evaluation);
        *evaluation = NULL;
    }
    return status;
}

banp_status banp_evaluate_family(const banp_model *model, const banp_family *family,
                                 const banp_evaluate_options *options, banp_evaluation **evaluation,
                                 banp_error *error) {
    int tasks = options && options->tasks ? options->tasks : family->protocol.tasks;
    if (tasks < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the number of tasks cannot be negative");
    banp_data *drawn;
    BANP_TRY(banp_data_generate(&family->generator, (size_t)tasks, family->protocol.points,
                                banp_test_seed(options ? options->seed : 0), &drawn, error));
    banp_status status = evaluate_drawn(model, family, drawn, options, evaluation, error);
    banp_data_free(drawn);
    return status;
}

banp_status banp_cross_validate(const banp_data *data, int folds, const banp_train_options *training,
                                const banp_evaluate_options *options, banp_evaluation **evaluation,
                                banp_error *error) {
    size_t groups = banp_data_count(data).group_count;
    if (folds < 2)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cross-validation needs at least 2 folds, not %d", folds);
    if ((size_t)folds > groups)
        return BANP_FAIL(error, BANP_BAD_DATA, "%d folds need as many %s, but there are only %zu", folds,
                         data->groups ? "groups" : "tasks", groups);
    banp_train_options defaults = banp_train_defaults();
    job work = {.plan = {.data = data}, .training = training ? training : &defaults, .folds = (size_t)folds};
    return run(&work, options, evaluation, error);
}
