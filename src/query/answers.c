#include "query/answers.h"

#include "posterior/posterior.h"
#include "table/arrays.h"

#include <stdio.h>
#include <stdlib.h>

/* A block holds about BLOCK_NUMBERS numbers. An output has PER_OUTPUT of them beside its quantiles, and a row
 * has its novelty, and `far` as a number and as a bool. */
enum { BLOCK_NUMBERS = 1 << 19, PER_OUTPUT = 6, PER_ROW = 3 };

void banp_answers_set_defaults(void *state) {
    static const double levels[] = {0.05, 0.95};
    ((banp_answers *)state)->levels = (banp_levels){levels, BANP_COUNT(levels), NULL};
}

static size_t answer_width(const banp_query *query, const banp_answers *answers) {
    size_t slopes = answers->gradient ? 2 * (size_t)query->schema->input_count : 0;
    return (size_t)query->schema->output_count * (PER_OUTPUT + (size_t)answers->levels.count + slopes) +
           PER_ROW;
}

void banp_answers_prepare(banp_query *query, banp_answers *answers) {
    size_t width = (size_t)query->schema->input_count + answer_width(query, answers);
    query->block_rows = BANP_MIN(query->block_rows, BLOCK_NUMBERS / width + 1);
    if (answers->without_noise && !banp_model_splits_noise(query->model))
        banp_example_add(
            banp_warn(banp_result_warnings(query->result), BANP_WARN_NO_NOISE_SPLIT, 1),
            "a PB model cannot tell noise from uncertainty, so the std without noise is left blank");
}

banp_status banp_answers_reserve(const banp_query *query, banp_answers *answers,
                                 const banp_points_block *points, banp_error *error) {
    if (points->count >= answers->room) {
        free(answers->numbers);
        answers->numbers =
            banp_array_resize(NULL, points->count + 1, answer_width(query, answers) * sizeof(double));
        answers->room = answers->numbers ? points->count + 1 : 0;
        if (!answers->numbers)
            return BANP_FAIL_MEMORY(error);
    }
    size_t rows = answers->room, entries = rows * (size_t)query->schema->output_count;
    double *numbers = answers->numbers + PER_ROW * rows;
    answers->novelty = answers->numbers;
    answers->prediction =
        (banp_prediction){.far = (bool *)(answers->numbers + 2 * rows),
                          .mean = numbers,
                          .std = numbers + entries,
                          .std_without_noise = answers->without_noise ? numbers + 2 * entries : NULL,
                          .limits = answers->limits,
                          .below = answers->limits ? numbers + 3 * entries : NULL,
                          .y = points->y,
                          .log_density = points->y ? numbers + 4 * entries : NULL,
                          .surprise = points->y && answers->alarms ? numbers + 5 * entries : NULL,
                          .levels = answers->levels.values,
                          .level_count = answers->levels.count,
                          .quantiles = answers->levels.count ? numbers + PER_OUTPUT * entries : NULL};
    if (answers->gradient) {
        answers->prediction.gradient = numbers + (PER_OUTPUT + (size_t)answers->levels.count) * entries;
        answers->prediction.std_gradient =
            answers->prediction.gradient + (size_t)query->schema->input_count * entries;
    }
    return BANP_OK;
}

/* The mean, the deviations and the quantiles are as exact as the std, which is the second of them. */
static void put_output(banp_result *result, const banp_schema *schema, const banp_prediction *prediction,
                       int output, bool scored) {
    size_t outputs = (size_t)schema->output_count, levels = (size_t)prediction->level_count;
    enum { STD = -1, OWN = -2 };
    const struct {
        const char *suffix;
        const double *values;
        int scale;
    } parts[] = {
        {"_mean", prediction->mean, STD},
        {"_std", prediction->std, STD},
        {"_std_without_noise", prediction->std_without_noise, STD},
        {NULL, prediction->quantiles, STD},
        {"_p_below", prediction->below && !isnan(prediction->limits[output]) ? prediction->below : NULL, OWN},
        {"_log_density", scored ? prediction->log_density : NULL, 1},
        {"_surprise", scored ? prediction->surprise : NULL, 100}};
    int to_std = 1;
    for (size_t p = 0; p < BANP_COUNT(parts); p++) {
        size_t width = parts[p].suffix ? 1 : levels;
        for (size_t l = 0; parts[p].values && l < width; l++, to_std--)
            banp_result_put(result, &(banp_field){.name = schema->outputs[output].name,
                                                  .suffix = parts[p].suffix,
                                                  .level = parts[p].suffix ? NULL : &prediction->levels[l],
                                                  .values = parts[p].values + (size_t)output * width + l,
                                                  .stride = outputs * width,
                                                  .scale = fmax(parts[p].scale, 0),
                                                  .relative = parts[p].scale < 0,
                                                  .scale_offset = parts[p].scale == STD ? to_std : 0});
    }
}

static void put_slopes(banp_result *result, const banp_schema *schema, int output, const char *word,
                       const double *slopes) {
    size_t inputs = (size_t)schema->input_count;
    for (size_t i = 0; slopes && i < inputs; i++) {
        char suffix[BANP_MAX_NAME + sizeof "_std_slope_"];
        (void)snprintf(suffix, sizeof suffix, "%s%s", word, schema->inputs[i].name);
        if (banp_input_has_slope(&schema->inputs[i]))
            banp_result_put(result, &(banp_field){.name = schema->outputs[output].name,
                                                  .suffix = suffix,
                                                  .values = slopes + (size_t)output * inputs + i,
                                                  .stride = (size_t)schema->output_count * inputs,
                                                  .relative = true});
    }
}

void banp_result_put_prediction(banp_result *result, const banp_schema *schema,
                                const banp_prediction *prediction, const bool *scored) {
    for (int j = 0; j < schema->output_count; j++) {
        put_output(result, schema, prediction, j, !scored || scored[j]);
        put_slopes(result, schema, j, "_slope_", prediction->gradient);
        put_slopes(result, schema, j, "_std_slope_", prediction->std_gradient);
    }
}

banp_status banp_answers_put(banp_query *query, banp_answers *answers, const banp_asked_task *task,
                             const banp_points_block *points, banp_error *error) {
    banp_result *result = query->result;
    banp_query_begin_points(query, task, points);
    banp_result_put_prediction(result, query->schema, &answers->prediction, query->scored);
    if (answers->alarms) {
        double *far = answers->novelty + answers->room;
        for (size_t i = 0; i < points->count; i++)
            far[i] = answers->prediction.far[i];
        banp_result_put(
            result, &(banp_field){.name = "novelty", .values = answers->novelty, .stride = 1, .scale = 1});
        banp_result_put(
            result, &(banp_field){.name = "far", .type = BANP_RESULT_BOOLEAN, .values = far, .stride = 1});
    }
    return banp_result_end(result, error);
}

banp_status banp_result_of_prediction(const banp_model *model, const banp_prediction *prediction, size_t rows,
                                      const bool *scored, banp_result **result, banp_error *error) {
    BANP_TRY(banp_result_create(result, error));
    banp_result_begin(*result, (banp_result_block){.rows = rows});
    banp_result_put_prediction(*result, banp_model_schema(model), prediction, scored);
    banp_status status = banp_result_end(*result, error);
    if (status) {
        banp_result_free(*result);
        *result = NULL;
    }
    return status;
}
