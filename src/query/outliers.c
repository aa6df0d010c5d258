#include "query/outliers.h"

#include "base/error.h"
#include "posterior/posterior.h"
#include "query/warnings.h"

enum { MARKS = 16 * BANP_MAX_OUTPUTS };

/* The marks are of the rows from `first` on. */
static void count_marks(const banp_schema *schema, const bool *marks, size_t first, size_t rows,
                        banp_outliers *found) {
    for (size_t row = first; row < first + rows; row++)
        for (int j = 0; j < schema->output_count; j++)
            if (*marks++ && found->count++ == 0)
                *found = (banp_outliers){1, row, j};
}

banp_status banp_outliers_find(banp_posterior *posterior, banp_task task, banp_outliers *found,
                               banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count;
    *found = (banp_outliers){0};
    BANP_TRY(banp_posterior_factorise(posterior, error));
    for (size_t first = 0; first < task.count && banp_posterior_outlier_count(posterior) > 0;
         first += MARKS / outputs) {
        bool marks[MARKS];
        size_t rows = BANP_MIN(task.count - first, MARKS / outputs);
        BANP_TRY(banp_posterior_outliers(posterior, task.x + first * inputs, task.y + first * outputs, rows,
                                         marks, error));
        count_marks(schema, marks, first, rows, found);
    }
    return BANP_OK;
}

/* The input that best tells a task's rows apart, or NULL. */
static const banp_column *telling_input(const banp_schema *schema) {
    for (const banp_column *input = schema->inputs; input < schema->inputs + schema->input_count; input++)
        if (!input->per_task && !input->auxiliary)
            return input;
    return NULL;
}

void banp_warn_of_outliers(banp_warnings *warnings, const banp_schema *schema, banp_task task,
                           banp_outliers found) {
    char *example = found.count ? banp_warn(warnings, BANP_WARN_OUTLIERS, found.count) : NULL;
    if (!example || *example)
        return;
    char text[BANP_TEXT_SIZE];
    const banp_column *output = &schema->outputs[found.output], *input = telling_input(schema);
    double y = task.y[found.row * (size_t)schema->output_count + (size_t)found.output];
    banp_example_add(example, "%s in column '%s'", banp_column_format(output, y, text), output->name);
    if (input) {
        double x = task.x[found.row * (size_t)schema->input_count + (size_t)(input - schema->inputs)];
        banp_example_add(example, ", at %s %.64s", input->name, banp_column_format(input, x, text));
    }
    if (task.name && *task.name)
        banp_example_add(example, " of %s '%.64s'", schema->task, task.name);
}

void banp_warn_of_marked(banp_warnings *warnings, const banp_schema *schema, banp_task task,
                         const bool *marks) {
    banp_outliers found = {0};
    count_marks(schema, marks, 0, task.count, &found);
    banp_warn_of_outliers(warnings, schema, task, found);
}
