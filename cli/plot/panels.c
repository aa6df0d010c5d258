#include "plot/panels.h"

#include "banp/family.h"
#include "input.h"
#include "query/binding.h"
#include "query/outliers.h"
#include "query/warnings.h"
#include "synthetic/seeds.h"

#include <math.h>
#include <string.h>

enum { USUAL_TASKS = 6, FAMILY_POINTS = 300, FAMILY_CONTEXT = 4 };

static banp_status draw_family(const subject *what, int model, panel_set *set, banp_error *error) {
    const banp_family *family;
    uint64_t seed = 0;
    TRY(banp_family_find(option_text(what->args, "family"), &family, error));
    TRY(option_seed(what->args, "seed", &seed, error));
    const banp_generator *generator = &family->generator;
    const banp_schema *schema = banp_model_schema(what->models[model]);
    if (generator->input_count != schema->input_count || generator->output_count != schema->output_count)
        return FAIL(error, BANP_BAD_DATA, "%s has %d inputs and %d outputs, but the family has %d and %d",
                    what->args->operands[model], schema->input_count, schema->output_count,
                    generator->input_count, generator->output_count);
    return banp_data_generate(generator, MAX_SHOWN_TASKS, FAMILY_POINTS, banp_test_seed(seed),
                              &set->truths[model], error);
}

static banp_status load_rows(const subject *what, int model, panel_set *set, banp_error *error) {
    const arguments *args = what->args;
    const char *context = option_text(args, "context"),
               *truth = worded(what, "truth", option_text(args, "query"));
    const banp_schema *schema = banp_model_schema(what->models[model]);
    if (option_given(args, "family"))
        return context || truth ? FAIL_USAGE(error, "--family draws its own context and truth")
                                : draw_family(what, model, set, error);
    if (option_given(args, "sizes"))
        return FAIL_USAGE(error, "in a picture of predictions, --sizes goes with --family");
    if (context)
        TRY(load_data(args, context, schema, BANP_CONTEXT, NULL, &set->contexts[model], error));
    return truth ? load_data(args, truth, schema, BANP_QUERY, NULL, &set->truths[model], error) : BANP_OK;
}

static banp_status take_named_tasks(banp_names named, panel_set *set, banp_error *error) {
    if (named.count > MAX_SHOWN_TASKS)
        return FAIL_USAGE(error, "one picture holds at most %d tasks", MAX_SHOWN_TASKS);
    for (int i = 0; i < named.count; i++) {
        if (!banp_context_of(set->contexts[0], NULL, named.names[i]).name &&
            !banp_context_of(set->truths[0], NULL, named.names[i]).name)
            return FAIL(error, BANP_BAD_DATA, "neither the context nor the truth has a task '%s'",
                        named.names[i]);
        set->names[set->task_count++] = named.names[i];
    }
    return BANP_OK;
}

/* Those named, or the first of the context, or else of the truth, or else the prior alone. */
static banp_status choose_tasks(const arguments *args, panel_set *set, banp_error *error) {
    banp_names named = {0};
    int limit = USUAL_TASKS;
    TRY(option_names(args, "task", &named, error));
    TRY(option_int(args, "tasks", 1, MAX_SHOWN_TASKS, &limit, error));
    if (named.count)
        return take_named_tasks(named, set, error);
    const banp_data *data =
        set->contexts[0] && banp_data_count(set->contexts[0]).task_count ? set->contexts[0] : set->truths[0];
    size_t count = data ? banp_data_count(data).task_count : 0;
    for (; set->task_count < limit && (size_t)set->task_count < count; set->task_count++)
        set->names[set->task_count] = banp_data_task(data, (size_t)set->task_count).name;
    if (count == 0)
        set->names[set->task_count++] = "";
    if (count > (size_t)limit && !option_given(args, "family") && !option_given(args, "tasks"))
        note(args, "showing the first %d of %zu tasks; choose with --task or --tasks", limit, count);
    return BANP_OK;
}

static banp_status read_held_values(const arguments *args, const banp_schema *schema, double *at,
                                    banp_error *error) {
    banp_names pairs = {0};
    TRY(option_names(args, "at", &pairs, error));
    for (int i = 0; i < schema->input_count; i++)
        at[i] = NAN;
    for (int i = 0; i < pairs.count; i++) {
        char name[BANP_MAX_NAME + 1] = "";
        size_t length = strcspn(pairs.names[i], "=");
        if (pairs.names[i][length] && length <= BANP_MAX_NAME)
            memcpy(name, pairs.names[i], length);
        int input = *name ? banp_schema_find_input(schema, name) : -1;
        if (input < 0)
            return FAIL_USAGE(error, "--at takes an input and its value, such as %s=1, not '%s'",
                              schema->inputs[0].name, pairs.names[i]);
        TRY(banp_column_parse(&schema->inputs[input], pairs.names[i] + length + 1, &at[input], error));
    }
    return BANP_OK;
}

static banp_status read_slice_options(const arguments *args, const banp_model *model,
                                      banp_slice_options *options, banp_error *error) {
    const banp_schema *schema = banp_model_schema(model);
    double *at = command_allocate(args, (size_t)schema->input_count, sizeof *at);
    if (!at)
        return FAIL_MEMORY(error);
    *options = banp_slice_defaults();
    options->along = option_text(args, "along");
    options->at = at;
    int along;
    TRY(banp_slice_input(model, options->along, &along, error));
    if (option_given(args, "from"))
        TRY(banp_column_parse(&schema->inputs[along], option_text(args, "from"), &options->from, error));
    if (option_given(args, "to"))
        TRY(banp_column_parse(&schema->inputs[along], option_text(args, "to"), &options->to, error));
    return read_held_values(args, schema, at, error);
}

/* A generated task's first points are its context. The tasks take the --sizes in turn. */
static banp_status split_generated(const arguments *args, int task, panel_data *shown, banp_error *error) {
    const double *sizes = (const double[]){FAMILY_CONTEXT};
    int count = 1;
    TRY(option_numbers(args, "sizes", &sizes, &count, error));
    double size = sizes[task % count];
    if (size < 0 || size > FAMILY_POINTS || size != floor(size))
        return FAIL_USAGE(error, "--sizes takes whole numbers from 0 to %d, not %g", FAMILY_POINTS, size);
    shown->context = shown->truth;
    shown->context.count = (size_t)size;
    return BANP_OK;
}

/* Of the first model's panels. */
static void report_panels(const subject *what, const panel_set *set) {
    const banp_data *contexts = set->contexts[0];
    if (!contexts)
        return;
    banp_warnings warnings = {0};
    banp_warn_of_contexts(&warnings, what->models[0], contexts);
    for (int t = 0; t < set->task_count; t++) {
        const panel_data *shown = &set->of[t][0];
        if (!shown->context.name)
            banp_warn_of_unknown_task(&warnings, contexts, set->names[t]);
        banp_warn_of_marked(&warnings, shown->schema, shown->context, shown->slice->set_aside);
    }
    print_warnings(what->args, &warnings);
}

banp_status panels_load(const subject *what, panel_set *set, banp_error *error) {
    for (int m = 0; m < what->count; m++)
        TRY(load_rows(what, m, set, error));
    TRY(choose_tasks(what->args, set, error));
    for (int m = 0; m < what->count; m++) {
        banp_slice_options options;
        TRY(read_slice_options(what->args, what->models[m], &options, error));
        options.siblings = set->contexts[m];
        for (int t = 0; t < set->task_count; t++) {
            panel_data *shown = &set->of[t][m];
            shown->schema = banp_model_schema(what->models[m]);
            shown->context = banp_context_of(set->contexts[m], set->truths[m], set->names[t]);
            shown->truth = banp_context_of(set->truths[m], set->contexts[m], set->names[t]);
            if (option_given(what->args, "family"))
                TRY(split_generated(what->args, t, shown, error));
            TRY(banp_slice_create(what->models[m], &shown->context, &shown->truth, &options, &shown->slice,
                                  error));
        }
    }
    report_panels(what, set);
    return BANP_OK;
}

void panels_free(panel_set *set) {
    for (int m = 0; m < MAX_MODELS; m++) {
        for (int t = 0; t < set->task_count; t++)
            banp_slice_free(set->of[t][m].slice);
        banp_data_free(set->contexts[m]);
        banp_data_free(set->truths[m]);
    }
}
