#include "models/points.h"

#include <string.h>

void banp_error_join(banp_error *error, const char *before, const char *name, const char *after) {
    if (!error)
        return;
    const char *pieces[] = {before, name, after};
    size_t length = 0;
    for (size_t i = 0; i < BANP_COUNT(pieces); i++) {
        size_t size = BANP_MIN(strlen(pieces[i]), sizeof error->message - 1 - length);
        memcpy(error->message + length, pieces[i], size);
        length += size;
    }
    error->message[length] = '\0';
}

static banp_status refuse_value(const banp_column *column, double value, banp_error *error) {
    const char *fault = isnan(value)                    ? "' is blank or NaN"
                        : isinf(value)                  ? "' is infinite"
                        : column->kind == BANP_CATEGORY ? "' is not the index of one of its categories"
                                                        : "' is outside the column's bounds";
    banp_error_join(error, "a value of '", column->name, fault);
    return BANP_BAD_DATA;
}

banp_status banp_points_require(const banp_schema *schema, const double *x, const double *y, size_t rows,
                                banp_error *error) {
    if (rows > 0 && (!x || !y))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "points need both x and y");
    return banp_points_check(schema, x, y, rows, error);
}

banp_status banp_points_check(const banp_schema *schema, const double *x, const double *y, size_t rows,
                              banp_error *error) {
    if (rows > 0 && !x)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "points need their inputs, x");
    for (size_t row = 0; row < rows; row++)
        for (int i = 0; i < schema->input_count; i++, x++)
            if (!banp_column_admits_input(&schema->inputs[i], *x))
                return refuse_value(&schema->inputs[i], *x, error);
    return banp_readings_check(schema, y, rows, error);
}

banp_status banp_readings_check(const banp_schema *schema, const double *y, size_t rows, banp_error *error) {
    for (size_t row = 0; y && row < rows; row++)
        for (int j = 0; j < schema->output_count; j++, y++)
            if (!banp_column_admits_output(&schema->outputs[j], *y))
                return refuse_value(&schema->outputs[j], *y, error);
    return BANP_OK;
}

banp_points banp_points_encode(const banp_schema *schema, const double *x, const double *y, int rows,
                               banp_arena *arena) {
    float *features = BANP_TAKE(arena, float, (size_t)rows *(size_t)schema->feature_count);
    float *outputs = BANP_TAKE(arena, float, (size_t)rows *(size_t)schema->output_count);
    banp_schema_encode_inputs(schema, x, (size_t)rows, features);
    if (y)
        banp_schema_encode_outputs(schema, y, (size_t)rows, outputs);
    banp_points points = {features, y ? outputs : NULL, rows};
    return points;
}
