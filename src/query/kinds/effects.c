/* Of the context as a whole: a row for each output and input, or category after the first. */
#include "report/effects.h"

#include "query/query.h"

#include <stdlib.h>

typedef struct asking {
    double level;
} asking;

/* `column` is NULL for a model without inputs, whose row has only the shares. */
static banp_status put_row(banp_query *query, int output, const banp_column *column, int level,
                           banp_coefficient effect, double importance, banp_shares shares,
                           banp_error *error) {
    double margin = banp_effect_margin(effect, ((const asking *)query->state)->level);
    bool category = column && column->kind == BANP_CATEGORY;
    const char *texts[][2] = {{"output", query->schema->outputs[output].name},
                              {"input", column ? column->name : ""},
                              {"category", category ? column->categories[level] : ""},
                              {"versus", category ? column->categories[0] : ""}};
    static const char *const names[] = {"effect",        "effect_low",   "effect_high", "importance",
                                        "between_tasks", "within_tasks", "noise"};
    const double numbers[] = {effect.value,   effect.value - margin, effect.value + margin, importance,
                              shares.between, shares.within,         shares.noise};
    banp_result_begin(query->result, (banp_result_block){.rows = 1, .by_task = true});
    for (size_t i = 0; i < BANP_COUNT(texts); i++)
        banp_result_put(
            query->result,
            &(banp_field){.name = texts[i][0], .type = BANP_RESULT_CATEGORY, .text = texts[i][1]});
    for (size_t i = 0; i < BANP_COUNT(names); i++)
        banp_result_put(query->result,
                        &(banp_field){.name = names[i], .values = &numbers[i], .relative = true});
    return banp_result_end(query->result, error);
}

static banp_status put_output(banp_query *query, const banp_effects *effects, int output, banp_error *error) {
    size_t before = banp_result_row_count(query->result);
    for (int i = 0; i < query->schema->input_count; i++) {
        const banp_column *column = &query->schema->inputs[i];
        const banp_effect *effect = &effects->of[output * query->schema->input_count + i];
        bool category = column->kind == BANP_CATEGORY;
        for (int level = category; level < (category ? effect->count : effect->count > 0); level++)
            BANP_TRY(put_row(query, output, column, level, effect->coefficients[level], effect->importance,
                             effects->shares[output], error));
    }
    return banp_result_row_count(query->result) > before
               ? BANP_OK
               : put_row(query, output, NULL, 0, (banp_coefficient){NAN, NAN, 1}, NAN,
                         effects->shares[output], error);
}

static banp_status answer_all(banp_query *query, banp_error *error) {
    double level = ((const asking *)query->state)->level;
    if (!(level > 0 && level < 1))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--level lies strictly between 0 and 1, not at %g", level);
    banp_effects *effects;
    banp_status status = banp_effects_find(query->model, query->context, query->threads,
                                           banp_result_warnings(query->result), &effects, error);
    for (int j = 0; status == BANP_OK && j < query->schema->output_count; j++)
        status = put_output(query, effects, j, error);
    free(effects);
    return status;
}

static void set_defaults(void *state) {
    ((asking *)state)->level = 0.9;
}

static const banp_option_place options[] = {
    {{"level", BANP_OPTION_NUMBER, "P", "the chance that an interval holds the effect (default 0.9)"},
     offsetof(asking, level),
     0},
    {.offset = 0},
};

const banp_query_kind banp_query_kind_effects = {.name = "effects",
                                                 .options = options,
                                                 .state_size = sizeof(asking),
                                                 .set_defaults = set_defaults,
                                                 .answer_all = answer_all};
