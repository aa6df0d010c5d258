/* Options that name a model's columns or quantiles. */
#include "inquiry.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

banp_status option_levels(const arguments *args, const double **levels, int *count, banp_error *error) {
    TRY(option_numbers(args, "quantiles", levels, count, error));
    for (int l = 0; l < *count; l++)
        if (!((*levels)[l] > 0 && (*levels)[l] < 1))
            return FAIL_USAGE(error, "--quantiles has %g, but a level lies strictly between 0 and 1",
                              (*levels)[l]);
    return BANP_OK;
}

void put_level_names(output *out, const char *name, const char *infix, const double *levels, int count) {
    for (int l = 0; l < count; l++) {
        char level[BANP_TEXT_SIZE], suffix[2 * BANP_TEXT_SIZE];
        banp_number_format(levels[l], 0, level);
        (void)snprintf(suffix, sizeof suffix, "%s_q%s", infix, level);
        csv_put_name(out, name, suffix);
    }
}

banp_status option_sampling(const arguments *args, banp_sample_options *options, banp_error *error) {
    options->noise = option_given(args, "noise");
    options->threads = args->threads;
    TRY(option_int(args, "draws", 1, 10000000, &options->draws, error));
    return option_seed(args, "seed", &options->seed, error);
}

banp_status find_column(const inquiry *asked, const char *flag, const char *name, bool is_output, int *index,
                        banp_error *error) {
    const banp_schema *schema = asked->schema;
    *index = is_output ? banp_schema_find_output(schema, name) : banp_schema_find_input(schema, name);
    if (*index >= 0)
        return BANP_OK;
    char names[512] = "";
    for (int i = 0; i < (is_output ? schema->output_count : schema->input_count); i++) {
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                       (is_output ? schema->outputs : schema->inputs)[i].name);
    }
    return FAIL_USAGE(error, "--%s names '%s', but the model's %s are %s", flag, name,
                      is_output ? "outputs" : "inputs", names);
}

static banp_status parse_limit(const inquiry *asked, const char *flag, const char *text, double *limits,
                               banp_error *error) {
    const char *equals = strrchr(text, '=');
    int index = 0;
    if (equals) {
        char name[BANP_MAX_NAME + 2];
        (void)snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);
        TRY(find_column(asked, flag, name, true, &index, error));
    } else if (asked->schema->output_count > 1) {
        return FAIL_USAGE(error, "the model has several outputs: write --%s %s=%s", flag,
                          asked->schema->outputs[0].name, text);
    }
    if (!banp_number_parse(equals ? equals + 1 : text, &limits[index]))
        return FAIL_USAGE(error, "--%s needs a number, or OUTPUT=NUMBER, not '%s'", flag, text);
    return BANP_OK;
}

banp_status option_limits(const inquiry *asked, const char *name, const double **limits, banp_error *error) {
    banp_names given = {0};
    *limits = NULL;
    TRY(option_names(asked->args, name, &given, error));
    if (given.count == 0)
        return BANP_OK;
    double *values = command_allocate(asked->args, (size_t)asked->schema->output_count, sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    for (int j = 0; j < asked->schema->output_count; j++)
        values[j] = NAN;
    for (int i = 0; i < given.count; i++)
        TRY(parse_limit(asked, name, given.names[i], values, error));
    *limits = values;
    return BANP_OK;
}
