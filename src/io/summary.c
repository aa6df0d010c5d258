#include "io/summary.h"

#include "eval/back_test.h"

#include "table/events.h"
#include "table/notation.h"
#include "table/schema.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void append(char *line, const char *format, ...) {
    size_t used = strlen(line);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line + used, BANP_SUMMARY_SIZE - used, format, values);
    va_end(values);
}

static void append_categories(char *line, const banp_column *column) {
    enum { SHOWN = 6 };
    append(line, "%d %s:", column->category_count, column->category_count == 1 ? "category" : "categories");
    for (int k = 0; k < column->category_count && k < SHOWN; k++)
        append(line, "%s %.64s", k ? "," : "", column->categories[k]);
    if (column->category_count > SHOWN)
        append(line, ", ...");
}

static void append_range(char *line, const banp_column *column) {
    char low[BANP_TEXT_SIZE], high[BANP_TEXT_SIZE];
    if (column->kind != BANP_NUMBER) {
        banp_column_format(column, column->low, low);
        banp_column_format(column, column->high, high);
    } else {
        int digits = column->high - column->low > 1e-4 * fabs(column->high) ? 7 : 0;
        banp_number_format(column->low, digits, low);
        banp_number_format(column->high, digits, high);
    }
    append(line, "%s, ",
           column->kind == BANP_DATE       ? "date"
           : column->kind == BANP_DURATION ? "duration"
                                           : "number");
    if (column->low == column->high)
        append(line, "always %s", low);
    else
        append(line, "%s to %s", low, high);
    if (column->transform == BANP_POSITIVE)
        append(line, "; never below %g", column->floor);
    if (column->transform == BANP_BOUNDED)
        append(line, "; bounded by %g and %g", column->floor, column->ceiling);
}

void banp_summarise_column(const banp_schema *schema, int index, char line[BANP_SUMMARY_SIZE]) {
    const banp_column *column = banp_schema_column(schema, index);
    double width = 0;
    for (int i = 0; i < schema->input_count + schema->output_count; i++)
        width = fmax(width, fmin((double)strlen(banp_schema_column(schema, i)->name), 24));
    (void)snprintf(line, BANP_SUMMARY_SIZE, "  %-8s%-*s  ",
                   index >= schema->input_count         ? "output"
                   : column->derived                    ? "derived"
                   : banp_input_is_event(schema, index) ? "events"
                   : column->auxiliary                  ? "known"
                                                        : "input",
                   (int)width, column->name);
    if (column->category_count)
        append_categories(line, column);
    else
        append_range(line, column);
    if (column->kind == BANP_DURATION && index >= schema->input_count)
        append(line, "; predicted in days");
    if (column->offsets[0] || column->offsets[1])
        append(line, "; on the local clock");
    if (column->per_task && column->low != column->high)
        append(line, "; constant within a task");
}

/* To two digits. */
static double roughly(double value) {
    char text[BANP_TEXT_SIZE];
    banp_number_format(value, 2, text);
    return banp_number_parse(text, &value) ? value : NAN;
}

static void append_continuous(char *line, const banp_column *column, const char *companion) {
    append(line, "is continuous");
    if (column->transform == BANP_ASINH)
        append(line, ", and logarithmic from about %g to %g", roughly(column->margin),
               roughly(column->ceiling));
    if (companion)
        append(line, "; %s is its standard error", companion);
    if (column->censored)
        append(line, "; %s marks its limits", column->censored);
}

static void append_likelihood(char *line, const banp_schema *schema, const banp_column *column) {
    const char *companion = column->companion ? schema->inputs[column->companion - 1].name : NULL;
    switch (column->likelihood) {
    case BANP_CONTINUOUS:
        append_continuous(line, column, companion);
        break;
    case BANP_BINARY:
        if (column->category_count)
            append(line, "is binary: '%s' is 1 and '%s' is 0, so its mean is the chance of '%s'",
                   column->categories[1], column->categories[0], column->categories[1]);
        else
            append(line, "is binary, so its mean is the chance of 1");
        break;
    case BANP_BINOMIAL:
        append(line, "counts successes out of %s (binomial)", companion);
        break;
    case BANP_COUNTS:
        append(line, "counts events%s%s (negative binomial)", companion ? " over " : "",
               companion ? companion : "");
        break;
    }
}

/* Training leaves any table a little room for glitches and for tasks of other scales. That is no finding. */
static void append_tails(char *line, banp_model_facts facts) {
    static const double usual_glitch_rate = 0.008, slight_weight = 0.005, many_dof = 30;
    bool glitches = facts.glitch_rate > usual_glitch_rate, wide = facts.tail_weight > slight_weight;
    append(line, "%s", glitches || wide ? "heavy tails: " : "no heavy tails seen");
    if (glitches)
        append(line, "about %g%% of readings are glitches%s", roughly(100 * facts.glitch_rate),
               wide ? ", and " : "");
    if (wide)
        append(line, "predictions allow for %g%% of readings far off", roughly(100 * facts.tail_weight));
    if (facts.scale_dof <= many_dof)
        append(line, "; tasks differ in scale (Student t, %g degrees of freedom)", roughly(facts.scale_dof));
    else
        append(line, "; tasks share one scale");
}

static bool has_continuous_output(const banp_schema *schema) {
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].likelihood == BANP_CONTINUOUS)
            return true;
    return false;
}

bool banp_summarise_readings(const banp_model *model, int index, char line[BANP_SUMMARY_SIZE]) {
    const banp_schema *schema = banp_model_schema(model);
    *line = 0;
    if (index < schema->output_count) {
        append(line, "%s ", schema->outputs[index].name);
        append_likelihood(line, schema, &schema->outputs[index]);
    } else if (index == schema->output_count && has_continuous_output(schema)) {
        banp_model_facts facts = banp_model_get_facts(model);
        if (!isnan(facts.glitch_rate))
            append_tails(line, facts);
    }
    return *line;
}

static bool summarise_stored_back_test(const banp_model *model, char line[BANP_SUMMARY_SIZE]) {
    size_t rows, columns;
    const double *row = banp_model_attachment(model, BANP_BACK_TEST, &rows, &columns);
    int along = banp_schema_find_input(banp_model_schema(model), banp_model_settings(model)->forecast);
    if (rows != 1 || columns != BANP_BACK_COLUMNS || along < 0)
        return false;
    banp_estimate test = {.at = row[BANP_BACK_ORIGIN],
                          .task_count = (size_t)fmax(0, fmin(row[BANP_BACK_TASKS], 1e9)),
                          .value = {.rmse = row[BANP_BACK_RMSE],
                                    .crps = row[BANP_BACK_CRPS],
                                    .coverage_90 = row[BANP_BACK_COVERAGE]}};
    banp_summarise_back_test(&banp_model_schema(model)->inputs[along], &test, line);
    return true;
}

bool banp_summarise_scores(const banp_model *model, int index, char line[BANP_SUMMARY_SIZE]) {
    banp_model_facts facts = banp_model_get_facts(model);
    index += isnan(facts.held_out_score) != 0;
    (void)snprintf(line, BANP_SUMMARY_SIZE,
                   "held-out tasks: log-likelihood %.3f per point; 90%% intervals cover %.1f%%",
                   facts.held_out_score, 100 * facts.held_out_coverage);
    return index == 0 || (index == 1 && summarise_stored_back_test(model, line));
}

void banp_summarise_back_test(const banp_column *along, const banp_estimate *test,
                              char line[BANP_SUMMARY_SIZE]) {
    char buffer[BANP_TEXT_SIZE];
    (void)snprintf(line, BANP_SUMMARY_SIZE,
                   "back-test of %zu task%s after %s %s: RMSE %.4g, CRPS %.4g; 90%% intervals cover %.1f%%",
                   test->task_count, test->task_count == 1 ? "" : "s", along->name,
                   banp_column_format(along, test->at, buffer), test->value.rmse, test->value.crps,
                   100 * test->value.coverage_90);
}
