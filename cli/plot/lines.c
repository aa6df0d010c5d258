/* The pictures with a line for each model: scores by context size, calibration, reliability, and the training
 * curve. */
#include "plot/kinds.h"
#include "scoring.h"

#include <math.h>

static style line_of(int model) {
    return (style){MARK_LINE, banp_palette(model), 1, 2};
}

static void draw_with_dots(const panel *area, series points, int model) {
    banp_panel_draw(area, points, line_of(model));
    if (points.count <= 25)
        banp_panel_draw(area, points, (style){MARK_DOT, banp_palette(model), 1, 3.5});
}

/* `extra`, unless NULL, follows the models in the legend. */
static void begin_figure(const subject *what, figure *whole, const char *title, const legend_entry *extra) {
    legend_entry legend[MAX_MODELS + 1];
    for (int m = 0; m < what->count; m++)
        legend[m] = (legend_entry){what->labels[m], line_of(m)};
    if (extra)
        legend[what->count] = *extra;
    whole->out = what->out;
    whole->title = worded(what, "title", title);
    whole->legend = legend;
    whole->legend_count = what->count + (extra != NULL);
    banp_figure_begin(whole);
    whole->legend = NULL;
}

typedef banp_status (*painter)(const subject *what, banp_evaluation *const *evaluations, banp_error *error);

static banp_status score_and_draw(const subject *what, bool likelihood_only, painter draw,
                                  banp_error *error) {
    banp_evaluate_options options = banp_evaluate_defaults();
    options.likelihood_only = likelihood_only;
    options.forecast = banp_model_settings(what->models[0])->forecast; /* the same episodes for all */
    banp_evaluation *evaluations[MAX_MODELS] = {0};
    banp_status status = BANP_OK;
    for (int m = 0; m < what->count && status == BANP_OK; m++)
        status = score_model(what->args, what->models[m], option_text(what->args, "data"), options,
                             &evaluations[m], error);
    if (status == BANP_OK)
        status = draw(what, evaluations, error);
    for (int m = 0; m < what->count; m++)
        banp_evaluation_free(evaluations[m]);
    return status;
}

/* In the order of the words of --score. */
enum { MARGINAL, JOINT, RMSE, CRPS, COVERAGE, LOG_LOSS, BRIER };
static const char *const score_labels[] = {"marginal log-likelihood (nats)",
                                           "joint log-likelihood (nats per point)",
                                           "RMSE",
                                           "CRPS",
                                           "share inside the 90% interval",
                                           "log-loss (nats)",
                                           "Brier score"};

static double pick(const banp_scores *scores, int score) {
    return (const double[]){scores->log_likelihood, scores->joint_log_likelihood, scores->rmse,
                            scores->crps,           scores->coverage_90,          scores->log_loss,
                            scores->brier}[score];
}

typedef struct score_point {
    double size, value, low, high;
} score_point;

static score_point *list_points(const subject *what, banp_estimates list, int score, axis *x, axis *y) {
    score_point *points = command_allocate(what->args, list.count, sizeof *points);
    for (size_t i = 0; points && i < list.count; i++) {
        double value = pick(&list.items[i].value, score), spread = fmax(pick(&list.items[i].error, score), 0);
        points[i] = (score_point){list.items[i].at, value, value - spread, value + spread};
        banp_axis_cover(x, points[i].size);
        banp_axis_cover(y, points[i].low);
        banp_axis_cover(y, points[i].high);
    }
    return points;
}

/* All the models met the same episodes. */
static bool are_forecasts(const subject *what, banp_evaluation *const *evaluations) {
    return what->count > 0 && evaluations[0]->forecast;
}

static banp_status draw_scores(const subject *what, banp_evaluation *const *evaluations, banp_error *error) {
    int score = MARGINAL;
    TRY(option_choice(what->args, "score", &score, error));
    axis x = banp_axis_empty(worded(what, "x-label", "context size (points)"), AXIS_COUNTS);
    axis y = banp_axis_empty(worded(what, "y-label", score_labels[score]), AXIS_NUMBERS);
    score_point *points[MAX_MODELS];
    for (int m = 0; m < what->count; m++) {
        points[m] = list_points(what, evaluations[m]->by_context, score, &x, &y);
        if (!points[m])
            return FAIL_MEMORY(error);
    }
    figure whole = {.panels = 1, .columns = 1, .width = 620, .height = 360};
    begin_figure(what, &whole,
                 are_forecasts(what, evaluations) ? "Score of forecasts by context size"
                                                  : "Score by context size",
                 &(legend_entry){"± standard error", {MARK_BAND, INK, 0.15, 0}});
    panel area = banp_panel_begin(&whole, 0, "", "", x, y);
    for (int m = 0; m < what->count; m++) {
        size_t stride = sizeof(score_point) / sizeof(double);
        series line = {&points[m]->size, &points[m]->low, stride, stride, evaluations[m]->by_context.count};
        banp_panel_band(&area, line, &points[m]->high, (style){MARK_BAND, banp_palette(m), 0.15, 0});
        line.y = &points[m]->value;
        draw_with_dots(&area, line, m);
    }
    banp_panel_end(&area);
    banp_figure_end(&whole);
    return BANP_OK;
}

/* `name`, or any output for NULL. */
static bool is_binary(const banp_model *model, const char *name) {
    const banp_schema *schema = banp_model_schema(model);
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].likelihood == BANP_BINARY &&
            (!name || banp_schema_find_output(schema, name) == j))
            return true;
    return false;
}

static banp_status require_binary(const subject *what, const char *name, banp_error *error) {
    for (int m = 0; m < what->count; m++)
        if (!is_binary(what->models[m], name))
            return name ? FAIL_USAGE(error, "%s has no yes/no output '%s'", what->args->operands[m], name)
                        : FAIL_USAGE(error, "%s has no yes/no output", what->args->operands[m]);
    return BANP_OK;
}

banp_status plot_scores(const subject *what, banp_error *error) {
    int score = MARGINAL;
    TRY(option_choice(what->args, "score", &score, error));
    if (score >= LOG_LOSS)
        TRY(require_binary(what, NULL, error));
    return score_and_draw(what, score <= JOINT, draw_scores, error);
}

static const legend_entry ideal = {"calibrated", {MARK_DASHES, FAINT_INK, 1, 1.2}};

/* Two axes from 0 to `top`, with the diagonal. */
static panel begin_square(const subject *what, const figure *whole, int index, const char *heading,
                          const char *x_label, const char *y_label, double top) {
    panel area = banp_panel_begin(whole, index, heading, "",
                                  (axis){worded(what, "x-label", x_label), AXIS_NUMBERS, 0, top, NULL},
                                  (axis){worded(what, "y-label", y_label), AXIS_NUMBERS, 0, top, NULL});
    const double corners[] = {0, top};
    banp_panel_draw(&area, (series){corners, corners, 1, 1, 2}, ideal.style);
    return area;
}

static banp_status draw_calibration(const subject *what, banp_evaluation *const *evaluations,
                                    banp_error *error) {
    (void)error;
    figure whole = {.panels = 1, .columns = 1, .width = 460, .height = 430};
    begin_figure(what, &whole, are_forecasts(what, evaluations) ? "Calibration of forecasts" : "Calibration",
                 &ideal);
    panel area = begin_square(what, &whole, 0, "", "central interval (%)", "readings inside it (%)", 100);
    for (int m = 0; m < what->count; m++) {
        double levels[BANP_CALIBRATION_LEVELS], inside[BANP_CALIBRATION_LEVELS];
        for (int i = 0; i < BANP_CALIBRATION_LEVELS; i++) {
            levels[i] = 100.0 * (i + 1) / (BANP_CALIBRATION_LEVELS + 1);
            inside[i] = 100 * evaluations[m]->calibration[i];
        }
        draw_with_dots(&area, (series){levels, inside, 1, 1, BANP_CALIBRATION_LEVELS}, m);
    }
    banp_panel_end(&area);
    banp_figure_end(&whole);
    return BANP_OK;
}

banp_status plot_calibration(const subject *what, banp_error *error) {
    return score_and_draw(what, false, draw_calibration, error);
}

/* Those of --y, or else the first model's yes/no outputs. */
static banp_status choose_binary(const subject *what, banp_names *outputs, banp_error *error) {
    const banp_schema *schema = banp_model_schema(what->models[0]);
    const char **all = command_allocate(what->args, (size_t)schema->output_count, sizeof *all);
    if (!all)
        return FAIL_MEMORY(error);
    *outputs = (banp_names){all, 0};
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].likelihood == BANP_BINARY)
            all[outputs->count++] = schema->outputs[j].name;
    TRY(option_names(what->args, "y", outputs, error));
    for (int j = 0; j < outputs->count; j++)
        TRY(require_binary(what, outputs->names[j], error));
    return require_binary(what, NULL, error);
}

/* A dot's area grows with its share of the targets. */
static void draw_bins(const panel *area, const subject *what, const banp_evaluation *evaluation, int model,
                      const char *name) {
    const banp_schema *schema = banp_model_schema(what->models[model]);
    const banp_chance_bin *first = evaluation->reliability, *end = first + evaluation->reliability_count;
    int wanted = banp_schema_find_output(schema, name);
    while (first < end && banp_schema_find_output(schema, first->output) != wanted)
        first++;
    size_t count = 0, stride = sizeof *first / sizeof(double);
    while (first + count < end && first[count].output == first->output)
        count++;
    if (count > 0)
        banp_panel_draw(area, (series){&first->predicted, &first->observed, stride, stride, count},
                        line_of(model));
    for (const banp_chance_bin *bin = first; bin < first + count; bin++)
        banp_panel_draw(area, (series){&bin->predicted, &bin->observed, 0, 0, 1},
                        (style){MARK_DOT, banp_palette(model), 1, 2 + 10 * sqrt(bin->share)});
}

static banp_status draw_reliability(const subject *what, banp_evaluation *const *evaluations,
                                    banp_error *error) {
    banp_names outputs;
    TRY(choose_binary(what, &outputs, error));
    figure whole = {
        .panels = outputs.count, .columns = outputs.count > 1 ? 2 : 1, .width = 460, .height = 450};
    begin_figure(what, &whole, are_forecasts(what, evaluations) ? "Reliability of forecasts" : "Reliability",
                 &ideal);
    for (int j = 0; j < outputs.count; j++) {
        panel area = begin_square(what, &whole, j, outputs.names[j], "predicted chance", "observed share", 1);
        for (int m = 0; m < what->count; m++)
            draw_bins(&area, what, evaluations[m], m, outputs.names[j]);
        banp_panel_end(&area);
    }
    banp_figure_end(&whole);
    return BANP_OK;
}

banp_status plot_reliability(const subject *what, banp_error *error) {
    banp_names outputs;
    TRY(choose_binary(what, &outputs, error)); /* before the work of scoring */
    return score_and_draw(what, false, draw_reliability, error);
}

/* The columns of a model's training curve. */
enum { STEP, LOSS, VALIDATION, CURVE_COLUMNS };

static series curve_of(const banp_model *model, int column) {
    size_t rows = 0, columns = 0;
    const double *curve = banp_model_attachment(model, "curve", &rows, &columns);
    return curve && columns >= CURVE_COLUMNS ? (series){curve, curve + column, columns, columns, rows}
                                             : (series){0};
}

/* The first fiftieth of training is left off the scale, which it would swamp. */
static void cover_curves(const subject *what, int column, axis *x, axis *y) {
    for (int m = 0; m < what->count; m++) {
        series curve = curve_of(what->models[m], column);
        for (size_t i = 0; i < curve.count; i++) {
            banp_axis_cover(x, curve.x[i * curve.x_stride]);
            if (i >= curve.count / 50)
                banp_axis_cover(y, curve.y[i * curve.y_stride]);
        }
    }
}

banp_status plot_training(const subject *what, banp_error *error) {
    for (int m = 0; m < what->count; m++)
        if (curve_of(what->models[m], LOSS).count == 0)
            return FAIL(error, BANP_BAD_DATA, "%s holds no training curve", what->args->operands[m]);
    axis x = {worded(what, "x-label", "step"), AXIS_COUNTS, 0, 0, NULL};
    axis y[2] = {banp_axis_empty(worded(what, "y-label", "loss (nats)"), AXIS_NUMBERS),
                 banp_axis_empty("log-likelihood (nats per point)", AXIS_NUMBERS)};
    cover_curves(what, LOSS, &x, &y[0]);
    cover_curves(what, VALIDATION, &x, &y[1]);
    int panels = y[1].low <= y[1].high ? 2 : 1;
    figure whole = {.panels = panels, .columns = panels, .width = panels == 1 ? 620 : 430, .height = 330};
    begin_figure(what, &whole, "Training", NULL);
    for (int i = 0; i < panels; i++) {
        panel area = banp_panel_begin(&whole, i, i ? "Held-out tasks" : "Training tasks", "", x, y[i]);
        for (int m = 0; m < what->count; m++) {
            series curve = curve_of(what->models[m], LOSS + i);
            banp_panel_draw(&area, curve, (style){MARK_LINE, banp_palette(m), 1, 1.5});
            if (curve.count <= 25)
                banp_panel_draw(&area, curve, (style){MARK_DOT, banp_palette(m), 1, 3});
        }
        banp_panel_end(&area);
    }
    banp_figure_end(&whole);
    return BANP_OK;
}
