#include "answers.h"

#include <math.h>

/* A block holds about this many numbers. */
enum { BLOCK_NUMBERS = 1 << 19 };

/* `count` doubles if they are wanted, else NULL. */
static double *numbers_if(const inquiry *asked, bool wanted, size_t count, bool *failed) {
    double *numbers = wanted ? command_allocate(asked->args, count, sizeof *numbers) : NULL;
    *failed = *failed || (wanted && !numbers);
    return numbers;
}

static banp_status make_room(const inquiry *asked, answers *block, banp_error *error) {
    const banp_schema *schema = asked->schema;
    banp_prediction *out = &block->prediction;
    size_t cells = block->room * (size_t)schema->output_count;
    bool failed = false, scored = false;
    block->tasks = command_allocate(asked->args, block->room, sizeof *block->tasks);
    block->has_reading = command_allocate(asked->args, (size_t)schema->output_count, sizeof(bool));
    out->far = command_allocate(asked->args, block->room, sizeof *out->far);
    if (!block->tasks || !block->has_reading || !out->far)
        return FAIL_MEMORY(error);
    for (int j = 0; asked->reader && j < schema->output_count; j++) {
        block->has_reading[j] = banp_table_find(csv_table(asked->reader), schema->outputs[j].name) >= 0;
        scored = scored || block->has_reading[j];
    }
    block->x = numbers_if(asked, true, block->room * (size_t)schema->input_count, &failed);
    out->y = block->y = numbers_if(asked, scored, cells, &failed);
    out->mean = numbers_if(asked, true, cells, &failed);
    out->std = numbers_if(asked, true, cells, &failed);
    out->std_without_noise = numbers_if(asked, option_given(asked->args, "without-noise"), cells, &failed);
    out->quantiles = numbers_if(asked, out->level_count > 0, cells * (size_t)out->level_count, &failed);
    out->below = numbers_if(asked, out->limits != NULL, cells, &failed);
    out->log_density = numbers_if(asked, scored, cells, &failed);
    out->surprise = numbers_if(asked, scored && block->alarms, cells, &failed);
    return failed ? FAIL_MEMORY(error) : BANP_OK;
}

banp_status answers_prepare(const inquiry *asked, size_t rows, answers *block, banp_error *error) {
    static const double levels[] = {0.05, 0.95};
    *block = (answers){.prediction = {.levels = levels, .level_count = 2},
                       .alarms = option_given(asked->args, "alarms")};
    banp_prediction *out = &block->prediction;
    TRY(option_levels(asked->args, &out->levels, &out->level_count, error));
    TRY(option_limits(asked, "below", &out->limits, error));
    if (option_given(asked->args, "without-noise") && !banp_model_splits_noise(asked->model))
        warn("a PB model cannot tell noise from uncertainty, so the std without noise is left blank");
    size_t width = (size_t)asked->schema->input_count +
                   (size_t)asked->schema->output_count * (6 + (size_t)out->level_count);
    block->room = BLOCK_NUMBERS / width < rows ? BLOCK_NUMBERS / width + 1 : rows;
    return make_room(asked, block, error);
}

static bool has_limit(const banp_prediction *prediction, int index) {
    return prediction->limits && !isnan(prediction->limits[index]);
}

void answers_put_header(const inquiry *asked, const answers *block) {
    const banp_prediction *prediction = &block->prediction;
    for (int j = 0; j < asked->schema->output_count; j++) {
        const char *name = asked->schema->outputs[j].name;
        csv_put_name(asked->out, name, "_mean");
        csv_put_name(asked->out, name, "_std");
        if (prediction->std_without_noise)
            csv_put_name(asked->out, name, "_std_without_noise");
        put_level_names(asked->out, name, "", prediction->levels, prediction->level_count);
        if (has_limit(prediction, j))
            csv_put_name(asked->out, name, "_p_below");
        if (block->has_reading[j])
            csv_put_name(asked->out, name, "_log_density");
        if (block->has_reading[j] && block->alarms)
            csv_put_name(asked->out, name, "_surprise");
    }
    if (block->alarms) {
        csv_put_text(asked->out, "novelty");
        csv_put_text(asked->out, "far");
    }
    csv_end_row(asked->out);
}

static void put_output(output *out, const answers *block, size_t cell, int index) {
    const banp_prediction *prediction = &block->prediction;
    double spread = prediction->std[cell];
    csv_put_rounded(out, prediction->mean[cell], spread);
    csv_put_rounded(out, spread, spread);
    if (prediction->std_without_noise)
        csv_put_rounded(out, prediction->std_without_noise[cell], spread);
    for (size_t l = 0; l < (size_t)prediction->level_count; l++)
        csv_put_rounded(out, prediction->quantiles[cell * (size_t)prediction->level_count + l], spread);
    if (has_limit(prediction, index))
        csv_put_rounded(out, prediction->below[cell], prediction->below[cell]);
    if (block->has_reading[index])
        csv_put_rounded(out, prediction->log_density[cell], 1);
    if (block->has_reading[index] && block->alarms)
        csv_put_rounded(out, prediction->surprise[cell], 100);
}

void answers_put_row(inquiry *asked, const answers *block, size_t row, double novelty) {
    size_t first = row * (size_t)asked->schema->output_count;
    bool far = block->prediction.far[row];
    if (asked->reader) {
        asked->far_rows += far;
        asked->blank_rows += isnan(block->prediction.mean[first]) != 0;
    }
    for (int j = 0; j < asked->schema->output_count; j++)
        put_output(asked->out, block, first + (size_t)j, j);
    if (block->alarms) {
        csv_put_rounded(asked->out, novelty, 1);
        csv_put_number(asked->out, far);
    }
    csv_end_row(asked->out);
}
