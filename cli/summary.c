#include "summary.h"

#include "table/notation.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void append(char *line, const char *format, ...) {
    size_t used = strlen(line);
    va_list values;
    va_start(values, format);
    vsnprintf(line + used, SUMMARY_SIZE - used, format, values);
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

static const banp_column *column_at(const banp_schema *schema, int index) {
    return index < schema->input_count ? &schema->inputs[index]
                                       : &schema->outputs[index - schema->input_count];
}

void summarise_column(const banp_schema *schema, int index, char line[SUMMARY_SIZE]) {
    const banp_column *column = column_at(schema, index);
    double width = 0;
    for (int i = 0; i < schema->input_count + schema->output_count; i++)
        width = fmax(width, fmin((double)strlen(column_at(schema, i)->name), 24));
    snprintf(line, SUMMARY_SIZE, "  %-8s%-*s  ", index < schema->input_count ? "input" : "output", (int)width,
             column->name);
    if (column->kind == BANP_CATEGORY)
        append_categories(line, column);
    else
        append_range(line, column);
    if (column->kind == BANP_DURATION && index >= schema->input_count)
        append(line, "; predicted in days");
    if (column->per_task && column->low != column->high)
        append(line, "; constant within a task");
}

bool summarise_held_out(const banp_model *model, char line[SUMMARY_SIZE]) {
    banp_model_facts facts = banp_model_get_facts(model);
    snprintf(line, SUMMARY_SIZE, "held-out tasks: log-likelihood %.3f per point; 90%% intervals cover %.1f%%",
             facts.held_out_score, 100 * facts.held_out_coverage);
    return !isnan(facts.held_out_score);
}
