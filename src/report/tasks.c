/* The report's sections on single tasks and readings. */
#include "base/error.h"
#include "base/memory.h"
#include "base/order.h"
#include "base/random.h"
#include "plot/view.h"
#include "posterior/posterior.h"
#include "query/binding.h"
#include "report/page.h"
#include "table/notation.h"

#include <stdlib.h>

enum { SHOWN_TASKS = 3, MOST_SHOWN_ROWS = 10, LISTED_OUTLIERS = 30 };

/* A task with some of its rows as its context: the first third along a forecast, or else a random third. */
typedef struct portrait {
    panel_data of;
    double *rows;
} portrait;

static banp_status split_task(const banp_page *page, banp_task task, portrait *shown, banp_error *error) {
    size_t inputs = (size_t)page->schema->input_count, outputs = (size_t)page->schema->output_count;
    int along =
        page->evaluation->forecast ? banp_schema_find_input(page->schema, page->evaluation->forecast) : -1;
    banp_random random = {page->options.seed};
    double *x = shown->rows =
        banp_allocate(task.count, (inputs + outputs) * sizeof(double) + sizeof(banp_sort_key));
    if (!x)
        return BANP_FAIL_MEMORY(error);
    double *y = x + task.count * inputs;
    banp_sort_key *order = (banp_sort_key *)(y + task.count * outputs);
    for (size_t i = 0; i < task.count; i++)
        order[i] = (banp_sort_key){
            along < 0 ? banp_random_uniform(&random) : fmin(task.x[i * inputs + (size_t)along], INFINITY), i};
    banp_sort_keys(order, task.count);
    for (size_t i = 0; i < task.count; i++) {
        memcpy(x + i * inputs, task.x + order[i].row * inputs, inputs * sizeof *x);
        memcpy(y + i * outputs, task.y + order[i].row * outputs, outputs * sizeof *y);
    }
    size_t known = along < 0 ? BANP_MIN((task.count + 1) / 3, MOST_SHOWN_ROWS) : (task.count + 1) / 3;
    shown->of = (panel_data){page->schema,
                             {.name = task.name, .count = known, .x = x, .y = y},
                             {.count = task.count - known, .x = x + known * inputs, .y = y + known * outputs},
                             NULL};
    banp_slice_options options = banp_slice_defaults();
    options.points = 100;
    return banp_slice_create(page->model, &shown->of.context, &shown->of.truth, &options, &shown->of.slice,
                             error);
}

static void draw_portraits(const banp_page *page, const portrait *shown, int count) {
    int outputs = BANP_MIN(page->schema->output_count, BANP_DRAWN_OUTPUTS);
    unsigned marks = 0;
    for (int k = 0; k < count * outputs; k++)
        marks |= banp_view_marks(banp_view_of(&shown[k % count].of, page->schema->outputs[k / count].name));
    legend_entry legend[BANP_LEGEND_ENTRIES];
    figure whole = {page->out,
                    NULL,
                    legend,
                    banp_view_legend(marks, true, banp_palette(0), legend),
                    count * outputs,
                    count,
                    310,
                    240,
                    0};
    banp_figure_begin(&whole);
    for (int k = 0; k < count * outputs; k++) {
        view own = banp_view_of(&shown[k % count].of, page->schema->outputs[k / count].name);
        const banp_column *along = &page->schema->inputs[own.of->slice->along];
        char label[BANP_HEADING_SIZE];
        axis x = banp_axis_of(along->name, along),
             y = banp_axis_empty(banp_view_label(own, label), AXIS_NUMBERS);
        banp_view_cover(own, &x, &y);
        panel area = banp_panel_begin(&whole, k, own.of->context.name, "", x, y);
        banp_view_draw(&area, own, 0);
        banp_panel_end(&area);
    }
    banp_figure_end(&whole);
}

/* `order` has the scored tasks, by their place in the evaluation. */
static banp_status put_tasks(const banp_page *page, const char *heading, const banp_sort_key *order,
                             int count, banp_error *error) {
    portrait shown[SHOWN_TASKS] = {0};
    bool drawable = page->schema->input_count > 0;
    banp_status status = BANP_OK;
    banp_page_put(page, "<h3>@</h3>\n<table>\n<tr><th>@<th>rows<th>log-likelihood<th>90% intervals held\n",
                  BANP_WORDS(heading, page->schema->task), NULL);
    for (int i = 0; i < count && status == BANP_OK; i++) {
        const banp_estimate *own = &page->evaluation->by_task.items[order[i].row];
        banp_task task = banp_data_task(page->data, (size_t)banp_data_find_task(page->data, own->name));
        banp_page_put(
            page, "<tr><td>@<td>#<td>#<td>#%\n", BANP_WORDS(own->name),
            BANP_NUMBERS((double)task.count, own->value.log_likelihood, round(100 * own->value.coverage_90)));
        status = drawable ? split_task(page, task, &shown[i], error) : BANP_OK;
    }
    banp_text_printf(page->out, "</table>\n");
    if (status == BANP_OK && drawable && count > 0)
        draw_portraits(page, shown, count);
    for (int i = 0; i < count; i++) {
        banp_slice_free(shown[i].of.slice);
        free(shown[i].rows);
    }
    return status;
}

banp_status banp_page_tasks(const banp_page *page, banp_error *error) {
    const banp_estimates *tasks = &page->evaluation->by_task;
    banp_sort_key *order = banp_allocate(tasks->count + 1, sizeof *order);
    if (!order)
        return BANP_FAIL_MEMORY(error);
    for (size_t t = 0; t < tasks->count; t++)
        order[t] = (banp_sort_key){fmax(tasks->items[t].value.log_likelihood, -INFINITY), t};
    banp_sort_keys(order, tasks->count);
    size_t count = BANP_MIN(SHOWN_TASKS, tasks->count / 2),
           middle = BANP_MAX(count, (tasks->count - count) / 2);
    banp_text_printf(
        page->out,
        "<h2>Typical and worst tasks</h2>\n<p>They are ranked by their held-out scores. Each picture shows "
        "the finished model some rows, "
        "and not the rest. Where other inputs vary, the readings are moved as if they did not.</p>\n");
    banp_status status = put_tasks(page, "Typical", order + middle, (int)count, error);
    status = status ? status : put_tasks(page, "Worst", order, (int)count, error);
    free(order);
    return status;
}

static void put_outlier(const banp_page *page, banp_posterior *posterior, banp_task task, size_t entry) {
    const banp_schema *schema = page->schema;
    const double *x = task.x + entry / (size_t)schema->output_count * (size_t)schema->input_count;
    const banp_column *column = &schema->outputs[entry % (size_t)schema->output_count];
    char buffer[BANP_TEXT_SIZE];
    double expected[BANP_MAX_OUTPUTS];
    int along;
    banp_page_put(page, "<tr><td>@<td>", BANP_WORDS(task.name), NULL);
    if (banp_slice_input(page->model, NULL, &along, NULL) == BANP_OK)
        banp_page_put(page, "@ = @",
                      BANP_WORDS(schema->inputs[along].name,
                                 banp_column_format(&schema->inputs[along], x[along], buffer)),
                      NULL);
    bool known =
        banp_posterior_predict(posterior, x, 1, &(banp_prediction){.mean = expected}, NULL) == BANP_OK;
    banp_page_put(page, "<td>@<td>@<td>#\n",
                  BANP_WORDS(column->name, banp_column_format(column, task.y[entry], buffer)),
                  BANP_NUMBERS(known ? expected[column - schema->outputs] : NAN));
}

banp_status banp_page_outliers(const banp_page *page, banp_error *error) {
    banp_contexts contexts = banp_contexts_of(page->data);
    size_t outputs = (size_t)page->schema->output_count, count = 0;
    bool *marks = banp_allocate(contexts.offsets[contexts.task_count], outputs);
    banp_posterior *posterior = NULL;
    banp_status status =
        marks ? banp_posterior_create(page->model, &posterior, error) : BANP_FAIL_MEMORY(error);
    banp_text_printf(page->out, "<h2>Readings that were set aside</h2>\n");
    for (size_t t = 0; status == BANP_OK && t < contexts.task_count; t++) {
        banp_task task = banp_data_task(page->data, t);
        banp_posterior_reset(posterior);
        status = banp_posterior_add(posterior, task.x, task.y, task.count, error);
        status =
            status ? status : banp_posterior_outliers(posterior, task.x, task.y, task.count, marks, error);
        for (size_t entry = 0; status == BANP_OK && entry < task.count * outputs; entry++) {
            if (marks[entry] && count == 0)
                banp_page_put(page, "<table>\n<tr><th>@<th>where<th>output<th>reading<th>expected\n",
                              BANP_WORDS(page->schema->task), NULL);
            if (marks[entry] && count++ < LISTED_OUTLIERS)
                put_outlier(page, posterior, task, entry);
        }
    }
    banp_page_put(
        page,
        count == 0 ? "<p>None.</p>\n"
                   : "</table>\n<p>Set aside in all: #. The rest of its task says that such a reading is a "
                     "glitch, so check it at its source. <code>banp explain</code> marks every one.</p>\n",
        NULL, BANP_NUMBERS((double)count));
    banp_posterior_free(posterior);
    free(marks);
    return status;
}
