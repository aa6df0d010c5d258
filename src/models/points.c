#include "models/points.h"

#include "likelihood/censoring.h"

#include <string.h>

static void join(banp_error *error, const char *const *pieces, size_t count) {
    if (!error)
        return;
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = BANP_MIN(strlen(pieces[i]), sizeof error->message - 1 - length);
        memcpy(error->message + length, pieces[i], size);
        length += size;
    }
    error->message[length] = '\0';
}

void banp_error_set(banp_error *error, const char *message) {
    join(error, &message, 1);
}

static banp_status refuse_value(const banp_column *column, const char *fault, banp_error *error) {
    const char *pieces[] = {"a value of '", column->name, "' ", fault};
    join(error, pieces, BANP_COUNT(pieces));
    return BANP_BAD_DATA;
}

static banp_status check_inputs(const banp_schema *schema, const double *x, banp_error *error) {
    for (int i = 0; i < schema->input_count; i++)
        if (!banp_column_admits_input(&schema->inputs[i], x[i]) &&
            (!isnan(x[i]) || banp_row_lacks_inputs(schema, x)))
            return refuse_value(&schema->inputs[i],
                                isnan(x[i]) && schema->inputs[i].derived
                                    ? "is unknown: it is still to be worked out from the events, or its time "
                                      "is blank or before all that are remembered"
                                : isnan(x[i]) ? "is blank or NaN"
                                : isinf(x[i]) ? "is infinite"
                                              : "is not the index of one of its categories",
                                error);
    return BANP_OK;
}

/* A blank reading is checked for its companion's sake. */
static banp_status check_outputs(const banp_schema *schema, const double *x, const double *y,
                                 banp_error *error) {
    for (int j = 0; j < schema->output_count; j++) {
        const banp_column *column = &schema->outputs[j];
        double value = y ? y[j] : NAN;
        const char *fault =
            isinf(value) ? "is infinite"
                         : banp_likelihood_of(column)->fault(column, value, banp_companion_of(column, x));
        if (fault)
            return refuse_value(column, fault, error);
    }
    return BANP_OK;
}

banp_status banp_points_check(const banp_schema *schema, const double *x, const double *y, size_t rows,
                              banp_error *error) {
    if (rows > 0 && !x)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "points need their inputs, x");
    banp_status status = BANP_OK;
    for (size_t row = 0; row < rows && !status; row++, x += schema->input_count) {
        status = check_inputs(schema, x, error);
        status = status ? status
                        : check_outputs(schema, x, y ? y + row * (size_t)schema->output_count : NULL, error);
    }
    return status;
}

banp_observation banp_points_observation(const banp_schema *schema, banp_points points, int entry) {
    const banp_column *column = &schema->outputs[entry % schema->output_count];
    banp_observation made = {column, 0, banp_points_companion(schema, points.x, entry), 0};
    made.side = banp_unpack_reading(points.y[entry], &made.y);
    return made;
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
