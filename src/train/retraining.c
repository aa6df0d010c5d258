#include "train/retraining.h"

#include "base/error.h"
#include "table/schema.h"

#include <stdlib.h>

static bool has_same_counts(const banp_schema *schema, const banp_schema *old) {
    return schema->input_count == old->input_count && schema->output_count == old->output_count;
}

static bool extends(const banp_schema *schema, const banp_schema *old) {
    for (int index = 0; has_same_counts(schema, old) && index < old->input_count + old->output_count;
         index++) {
        const banp_column *now = banp_schema_column(schema, index), *before = banp_schema_column(old, index);
        if (now->kind != before->kind || now->center != before->center || now->scale != before->scale ||
            now->category_count < before->category_count)
            return false;
    }
    return has_same_counts(schema, old);
}

/* An architecture is all ints, each of which is 0 where it was left open. */
static bool asks_for_another(const banp_architecture *asked, const banp_architecture *old) {
    int wanted[sizeof *asked / sizeof(int)], present[sizeof *old / sizeof(int)];
    memcpy(wanted, asked, sizeof wanted);
    memcpy(present, old, sizeof present);
    for (size_t i = 0; i < BANP_COUNT(wanted); i++)
        if (wanted[i] != 0 && wanted[i] != present[i])
            return true;
    return false;
}

banp_status banp_retraining_settle(const banp_model *old, const banp_schema *schema, banp_settings *settings,
                                   banp_error *error) {
    if (!extends(schema, old->schema))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "to continue from a model, the data must be read under that model's schema");
    if (asks_for_another(&settings->architecture, &old->network.architecture))
        return BANP_FAIL(
            error, BANP_BAD_ARGUMENT,
            "continuing from a model keeps its aggregator, loss and sizes, and other ones were asked for");
    settings->architecture = old->network.architecture;
    if (!*settings->forecast)
        memcpy(settings->forecast, old->record->settings.forecast, sizeof settings->forecast);
    return BANP_OK;
}

banp_status banp_retraining_adopt_schema(const banp_model *old, banp_data *sample, banp_error *error) {
    if (!has_same_counts(sample->schema, old->schema) ||
        old->schema->feature_count != old->schema->input_count)
        return BANP_FAIL(
            error, BANP_BAD_ARGUMENT,
            "the generator has %d numeric inputs and %d outputs, which are not the model's columns",
            sample->schema->input_count, sample->schema->output_count);
    banp_schema *copy;
    BANP_TRY(banp_schema_copy(old->schema, &copy, error));
    free(sample->schema);
    sample->schema = copy;
    return banp_data_fit_scaling(sample, BANP_SCALING_KEPT, error);
}
