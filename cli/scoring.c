#include "scoring.h"

#include "input.h"
#include "progress.h"

#include <limits.h>
#include <math.h>

static banp_status read_sizes(const arguments *args, banp_evaluate_options *options, banp_error *error) {
    const double *numbers = NULL;
    TRY(option_numbers(args, "sizes", &numbers, &options->context_size_count, error));
    if (!numbers)
        return BANP_OK;
    int *sizes = command_allocate(args, (size_t)options->context_size_count, sizeof *sizes);
    if (!sizes)
        return FAIL_MEMORY(error);
    for (int i = 0; i < options->context_size_count; i++) {
        if (numbers[i] < 0 || numbers[i] > INT_MAX || numbers[i] != floor(numbers[i]))
            return FAIL_USAGE(error, "--sizes takes whole numbers from 0, not %g", numbers[i]);
        sizes[i] = (int)numbers[i];
    }
    options->context_sizes = sizes;
    return BANP_OK;
}

static banp_status check_choices(const arguments *args, const char *data, banp_error *error) {
    bool family = option_given(args, "family"), query = option_given(args, "query");
    if ((data != NULL) + family + query != 1)
        return FAIL_USAGE(error,
                          "say what to score, with one of: a table, --family, or --context and --query");
    if (option_given(args, "context") && !query)
        return FAIL_USAGE(error, "--context needs --query, the rows to score");
    if (option_given(args, "folds") && !data)
        return FAIL_USAGE(error, "--folds needs a table to train on");
    if (option_given(args, "tasks") && !family)
        return FAIL_USAGE(error, "--tasks goes with --family");
    if (option_given(args, "group") && family)
        return FAIL_USAGE(error, "--group names a column, which a family does not have");
    if (option_given(args, "forecast") && option_given(args, "no-forecast"))
        return FAIL_USAGE(error, "--forecast and --no-forecast contradict each other");
    return BANP_OK;
}

static banp_status read_options(const arguments *args, banp_evaluate_options *options, banp_error *error) {
    options->threads = args->threads;
    if (option_given(args, "no-forecast"))
        options->forecast = "";
    else if (option_given(args, "forecast"))
        options->forecast = option_text(args, "forecast");
    TRY(read_sizes(args, options, error));
    TRY(option_int(args, "tasks", 1, 10000000, &options->tasks, error));
    TRY(option_int(args, "repeats", 1, 1000000, &options->repeats, error));
    return option_seed(args, "seed", &options->seed, error);
}

static bool show_progress(void *user, size_t done, size_t tasks) {
    progress_show(user, (double)done / (double)tasks, "scoring");
    return true;
}

static banp_status score_table(const arguments *args, const banp_model *model, const char *path,
                               banp_evaluate_options options, banp_evaluation **evaluation,
                               banp_error *error) {
    int folds = 0;
    TRY(option_int(args, "folds", 2, INT_MAX, &folds, error));
    banp_data *data = NULL;
    TRY(load_data(args, path, banp_model_schema(model), BANP_CONTEXT, option_text(args, "group"), &data,
                  error));
    banp_train_options training = banp_train_defaults();
    training.settings = *banp_model_settings(model);
    training.threads = args->threads;
    training.progress = progress_of_training;
    training.user = options.user;
    if (folds)
        options.progress = NULL;
    banp_status status = folds ? banp_cross_validate(data, folds, &training, &options, evaluation, error)
                               : banp_evaluate(model, data, &options, evaluation, error);
    banp_data_free(data);
    return status;
}

static banp_status score_episodes(const arguments *args, const banp_model *model,
                                  const banp_evaluate_options *options, banp_evaluation **evaluation,
                                  banp_error *error) {
    const banp_schema *schema = banp_model_schema(model);
    banp_data *context = NULL, *query = NULL;
    banp_status status = load_data(args, option_text(args, "query"), schema, BANP_CONTEXT,
                                   option_text(args, "group"), &query, error);
    if (status == BANP_OK && option_given(args, "context"))
        status = load_data(args, option_text(args, "context"), schema, BANP_CONTEXT, NULL, &context, error);
    if (status == BANP_OK)
        status = banp_evaluate_episodes(model, context, query, options, evaluation, error);
    banp_data_free(context);
    banp_data_free(query);
    return status;
}

banp_status score_model(const arguments *args, const banp_model *model, const char *data,
                        banp_evaluate_options options, banp_evaluation **evaluation, banp_error *error) {
    TRY(check_choices(args, data, error));
    TRY(read_options(args, &options, error));
    const banp_family *family = NULL;
    if (option_given(args, "family"))
        TRY(banp_family_find(option_text(args, "family"), &family, error));
    progress_bar bar = progress_start(args);
    options.progress = show_progress;
    options.user = &bar;
    banp_status status = family ? banp_evaluate_family(model, family, &options, evaluation, error)
                         : data ? score_table(args, model, data, options, evaluation, error)
                                : score_episodes(args, model, &options, evaluation, error);
    progress_end(&bar);
    if (status == BANP_OK)
        print_warnings(args, (*evaluation)->warnings);
    return status;
}
