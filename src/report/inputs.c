/* The report's sections on the columns: how they were read, and what the inputs do. */
#include "base/order.h"
#include "io/summary.h"
#include "plot/svg.h"
#include "report/page.h"

enum { LISTED_CATEGORIES = 12, LISTED_INPUTS = 30 };

void banp_page_columns(const banp_page *page) {
    char line[BANP_SUMMARY_SIZE];
    size_t count;
    const banp_omission *omissions = banp_data_omissions(page->data, &count);
    banp_page_put(page, "<h2>How the columns were read</h2>\n<pre>  task    @\n",
                  BANP_WORDS(page->schema->task), NULL);
    for (int i = 0; i < page->schema->input_count + page->schema->output_count; i++) {
        banp_summarise_column(page->schema, i, line);
        banp_page_put(page, "@\n", BANP_WORDS(line), NULL);
    }
    banp_text_printf(page->out, "</pre>\n<ul>\n");
    for (int i = 0; banp_summarise_readings(page->model, i, line); i++)
        banp_page_put(page, "<li>@</li>\n", BANP_WORDS(line), NULL);
    for (size_t i = 0; i < count; i++)
        banp_page_put(page, "<li>@</li>\n", BANP_WORDS(omissions[i].message), NULL);
    banp_text_printf(page->out, "</ul>\n");
}

/* The inputs that have an effect to show, the most important first. Returns their number. */
static int rank_inputs(const banp_schema *schema, const banp_effect *effects, banp_sort_key *order) {
    size_t count = 0;
    for (int i = 0; i < schema->input_count; i++)
        if (effects[i].count > 1)
            order[count++] = (banp_sort_key){-fmax(effects[i].importance, 0), (size_t)i};
    banp_sort_keys(order, count);
    return (int)count;
}

static void put_rows(const banp_page *page, const banp_column *column, const banp_effect *effect) {
    bool category = column->kind == BANP_CATEGORY;
    for (int level = category; level < (category ? BANP_MIN(effect->count, LISTED_CATEGORIES) : 1); level++) {
        banp_coefficient own = effect->coefficients[level];
        double margin = banp_effect_margin(own, 0.9);
        banp_page_put(page,
                      category                      ? "<tr><td>@<td>@ in place of @"
                      : column->kind == BANP_NUMBER ? "<tr><td>@<td>one unit more"
                                                    : "<tr><td>@<td>one day more",
                      BANP_WORDS(column->name, category ? column->categories[level] : "",
                                 category ? column->categories[0] : ""),
                      NULL);
        banp_page_put(page,
                      isnan(margin)              ? "<td>#<td>cannot be told"
                      : fabs(own.value) > margin ? "<td><b>#</b><td># to #"
                                                 : "<td>#<td># to #",
                      NULL, BANP_NUMBERS(own.value, own.value - margin, own.value + margin));
        banp_page_put(page, level == category ? "<td>#%\n" : "<td>\n", NULL,
                      BANP_NUMBERS(round(100 * effect->importance)));
    }
    if (category && effect->count > LISTED_CATEGORIES)
        banp_page_put(page, "<tr><td>@<td colspan=\"4\">and # more categories\n", BANP_WORDS(column->name),
                      BANP_NUMBERS(effect->count - LISTED_CATEGORIES));
}

/* All on one scale, so that a flat one looks flat. */
static void draw_profiles(const banp_page *page, int output, const banp_effect *effects,
                          const banp_sort_key *order, int count) {
    figure whole = {.out = page->out,
                    .panels = count,
                    .columns = BANP_MIN(count, 3),
                    .width = count < 3 ? 440 : 310,
                    .height = 240};
    axis y = banp_axis_empty(page->schema->outputs[output].name, AXIS_NUMBERS);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < effects[order[i].row].count; k++)
            banp_axis_cover(&y, effects[order[i].row].profile[k]);
    banp_figure_begin(&whole);
    for (int i = 0; i < count; i++) {
        const banp_column *column = &page->schema->inputs[order[i].row];
        const banp_effect *effect = &effects[order[i].row];
        axis x = banp_axis_of(column->name, column);
        banp_axis_cover(&x, effect->nodes[0]);
        banp_axis_cover(&x, effect->nodes[effect->count - 1]);
        panel area = banp_panel_begin(&whole, i, "", "", x, y);
        banp_panel_draw(&area, (series){effect->nodes, effect->profile, 1, 1, (size_t)effect->count},
                        (style){MARK_LINE, banp_palette(0), 1, 2.5});
        banp_panel_end(&area);
    }
    banp_figure_end(&whole);
}

static void put_output(const banp_page *page, int output) {
    const banp_effect *effects = page->effects->of + output * page->schema->input_count;
    banp_shares shares = page->effects->shares[output];
    banp_sort_key order[BANP_MAX_INPUTS];
    int count = rank_inputs(page->schema, effects, order);
    banp_page_put(
        page,
        "<h3>@</h3>\n<p>Of its variance, #% lies between tasks, #% in what changes within a task, and #% is "
        "noise.</p>\n",
        BANP_WORDS(page->schema->outputs[output].name),
        BANP_NUMBERS(round(100 * shares.between), round(100 * shares.within), round(100 * shares.noise)));
    if (count == 0)
        return;
    banp_text_printf(page->out,
                     "<table>\n<tr><th>input<th>change<th>average effect<th>90%% interval<th>importance\n");
    for (int i = 0; i < BANP_MIN(count, LISTED_INPUTS); i++)
        put_rows(page, &page->schema->inputs[order[i].row], &effects[order[i].row]);
    banp_page_put(page,
                  count > LISTED_INPUTS ? "<tr><td colspan=\"5\">and # inputs that matter less\n</table>\n"
                                        : "</table>\n",
                  NULL, BANP_NUMBERS(count - LISTED_INPUTS));
    if (output < BANP_DRAWN_OUTPUTS)
        draw_profiles(page, output, effects, order, BANP_MIN(count, BANP_DRAWN_INPUTS));
}

void banp_page_effects(const banp_page *page) {
    banp_text_printf(page->out, "<h2>What the inputs do</h2>\n<p>An effect is the average change of the "
                                "output, with the other inputs held. One in bold is clear of 0. "
                                "Importance is the share of the variance that goes with the input, so a "
                                "curve that rises and falls can matter much and have no average effect. "
                                "The pictures show the curves. These are associations: they are causes only "
                                "if the input was assigned at random.</p>\n");
    for (int j = 0; j < page->schema->output_count; j++)
        put_output(page, j);
}
