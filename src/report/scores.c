/* The report's verdict, and the held-out scores behind it. */
#include "plot/svg.h"
#include "report/page.h"

/* Independent tasks: below the first, too few to trust; below the second, few. */
enum { TOO_FEW = 10, FEW = 25, MOST_VERDICTS = 6 };

static double best_baseline(const banp_page *page, const banp_scores *scores) {
    return fmin(scores->context_mean_rmse,
                fmin(scores->no_context_rmse, page->evaluation->forecast ? scores->last_value_rmse : NAN));
}

static void put_cautions(const banp_page *page) {
    const banp_evaluation *found = page->evaluation;
    banp_model_facts facts = banp_model_get_facts(page->model);
    double tasks = fmin((double)found->group_count, facts.task_count ? (double)facts.task_count : INFINITY),
           coverage = found->overall.value.coverage_90;
    if (tasks < FEW)
        banp_page_put(
            page,
            tasks < TOO_FEW
                ? "<p class=\"caution\"><b>This table is too small to trust.</b> With only # independent "
                  "tasks, the next may be unlike them all, and the scores and effects below could be far "
                  "off. Collect more before you rely on them.</p>\n"
                : "<p class=\"caution\"><b>This table is small.</b> With # independent tasks, the scores and "
                  "effects below are rough, and a few more tasks could change them.</p>\n",
            NULL, &tasks);
    if (found->seen_count && !found->folds)
        banp_page_put(
            page,
            "<p class=\"caution\"><b>No task could be held out,</b> so the scores flatter the model.</p>\n",
            NULL, NULL);
    if (coverage < 0.85 && !(coverage + 2 * found->overall.error.coverage_90 > 0.9))
        banp_page_put(page,
                      "<p class=\"caution\"><b>The intervals are too narrow</b> for these tasks. The model "
                      "is surer than it should be.</p>\n",
                      NULL, NULL);
}

void banp_page_verdict(const banp_page *page) {
    banp_data_counts counts = banp_data_count(page->data);
    const banp_estimates *outputs = &page->evaluation->by_output;
    put_cautions(page);
    banp_page_put(page,
                  "<p>The table has # rows of # tasks. Shown a few rows of a task, the model was asked for "
                  "the rest. Its 90% intervals held #% of those readings.</p>\n<ul>\n",
                  NULL,
                  BANP_NUMBERS((double)counts.row_count, (double)counts.task_count,
                               round(100 * page->evaluation->overall.value.coverage_90)));
    for (const banp_estimate *own = outputs->items;
         own < outputs->items + BANP_MIN(outputs->count, MOST_VERDICTS); own++) {
        double gain = round(100 * (1 - own->value.rmse / best_baseline(page, &own->value)));
        banp_page_put(page,
                      isnan(gain) ? "<li>It typically misses <b>@</b> by #.</li>\n"
                      : gain >= 2
                          ? "<li>It typically misses <b>@</b> by #, which is #% less than the best simple "
                            "prediction does.</li>\n"
                          : "<li>It typically misses <b>@</b> by #. A simple prediction does as well.</li>\n",
                      BANP_WORDS(own->name), BANP_NUMBERS(own->value.rmse, gain));
    }
    banp_text_printf(page->out, "</ul>\n");
}

static void put_table(const banp_page *page) {
    const banp_evaluation *found = page->evaluation;
    banp_text_printf(page->out,
                     "<table>\n<tr><th>output<th>banp<th>its curve for a new task<th>the mean of the rows "
                     "shown%s<th>90%% intervals held\n",
                     found->forecast ? "<th>the last reading" : "");
    for (const banp_estimate *own = found->by_output.items;
         own < found->by_output.items + found->by_output.count; own++) {
        banp_page_put(page,
                      found->forecast ? "<tr><td>@<td><b>#</b> ± #<td>#<td>#<td>#"
                                      : "<tr><td>@<td><b>#</b> ± #<td>#<td>#",
                      BANP_WORDS(own->name),
                      BANP_NUMBERS(own->value.rmse, own->error.rmse, own->value.no_context_rmse,
                                   own->value.context_mean_rmse, own->value.last_value_rmse));
        banp_page_put(page, "<td>#%\n", NULL, BANP_NUMBERS(round(100 * own->value.coverage_90)));
    }
    banp_text_printf(page->out, "</table>\n");
}

static void draw_line(const panel *area, series points) {
    banp_panel_draw(area, points, (style){MARK_LINE, banp_palette(0), 1, 2});
    banp_panel_draw(area, points, (style){MARK_DOT, banp_palette(0), 1, 3.5});
    banp_panel_end(area);
}

static void draw_learning(const figure *whole, banp_estimates sizes, bool one_output) {
    const banp_estimate *first = sizes.items;
    size_t stride = sizeof *first / sizeof(double);
    series points = {&first->at, one_output ? &first->value.rmse : &first->value.log_likelihood, stride,
                     stride, sizes.count};
    axis x = banp_axis_empty("rows shown", AXIS_COUNTS),
         y = banp_axis_empty(one_output ? "error (RMSE)" : "log-likelihood (higher is better)", AXIS_NUMBERS);
    banp_axis_cover(&y, one_output ? 0 : NAN);
    for (size_t i = 0; i < sizes.count; i++) {
        banp_axis_cover(&x, points.x[i * stride]);
        banp_axis_cover(&y, points.y[i * stride]);
    }
    panel area = banp_panel_begin(whole, 0, "What more rows are worth", "", x, y);
    draw_line(&area, points);
}

static void draw_calibration(const figure *whole, const banp_evaluation *found) {
    double levels[BANP_CALIBRATION_LEVELS], inside[BANP_CALIBRATION_LEVELS];
    for (int i = 0; i < BANP_CALIBRATION_LEVELS; i++) {
        levels[i] = 100.0 * (i + 1) / (BANP_CALIBRATION_LEVELS + 1);
        inside[i] = 100 * found->calibration[i];
    }
    panel area = banp_panel_begin(whole, 1, "Calibration", "on the dashes is ideal",
                                  (axis){"central interval (%)", AXIS_NUMBERS, 0, 100, NULL},
                                  (axis){"readings inside it (%)", AXIS_NUMBERS, 0, 100, NULL});
    banp_panel_draw(&area, (series){BANP_NUMBERS(0, 100), BANP_NUMBERS(0, 100), 1, 1, 2},
                    (style){MARK_DASHES, FAINT_INK, 1, 1.2});
    draw_line(&area, (series){levels, inside, 1, 1, BANP_CALIBRATION_LEVELS});
}

void banp_page_scores(const banp_page *page) {
    const banp_evaluation *found = page->evaluation;
    banp_text_printf(page->out, "<h2>How well it predicts</h2>\n<p>");
    banp_page_put(page,
                  found->folds ? "The tasks were dealt into # folds, and each was predicted by a model that "
                                 "was trained on the others. "
                  : found->seen_count ? ""
                                      : "The model was not trained on these tasks. ",
                  NULL, BANP_NUMBERS(found->folds));
    banp_page_put(page,
                  found->forecast ? "The rows shown were a task's first along @. "
                                  : "The rows shown were chosen at random. ",
                  BANP_WORDS(found->forecast), NULL);
    banp_text_printf(
        page->out, "The table has root mean square errors, so less is better; ± is a standard error.</p>\n");
    put_table(page);
    figure whole = {.out = page->out, .panels = 2, .columns = 2, .width = 460, .height = 310};
    banp_figure_begin(&whole);
    draw_learning(&whole, found->by_context, page->schema->output_count == 1);
    draw_calibration(&whole, found);
    banp_figure_end(&whole);
}
