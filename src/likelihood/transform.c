#include "likelihood/transform.h"

#include "likelihood/censoring.h"

/* With u = value − floor + margin, the transforms are
 *   POSITIVE  log(exp(u / ceiling) − 1): a logarithm near 0, and far from it a line, so that means stay sane
 *   BOUNDED   log(u / (span − u)), where span = ceiling − floor + 2 margin
 *   ASINH     asinh(value / margin), and past ±ceiling its tangent there */

static double span_of(const banp_column *column) {
    return column->ceiling - column->floor + 2 * column->margin;
}

static bool is_below(const banp_column *column, double value) {
    return banp_column_has_floor(column) && value < column->floor;
}

static bool is_above(const banp_column *column, double value) {
    return column->transform == BANP_BOUNDED && value > column->ceiling;
}

bool banp_column_admits_input(const banp_column *column, double value) {
    if (column->kind == BANP_CATEGORY)
        return value >= 0 && value < column->category_count && value == (int)value;
    return isfinite(value) || (column->auxiliary && isnan(value));
}

bool banp_column_admits_output(const banp_column *column, double value) {
    return !isinf(value) && !is_below(column, value) && !is_above(column, value);
}

double banp_column_transform(const banp_column *column, double value) {
    if (column->transform == BANP_UNBOUNDED || !isfinite(value))
        return value;
    if (column->transform == BANP_ASINH)
        return copysign(asinh(fmin(fabs(value), column->ceiling) / column->margin) +
                            fmax(fabs(value) - column->ceiling, 0) / hypot(column->ceiling, column->margin),
                        value);
    if (is_below(column, value))
        return -INFINITY;
    if (is_above(column, value))
        return INFINITY;
    double u = value - column->floor + column->margin;
    if (column->transform == BANP_BOUNDED)
        return log(u / (column->ceiling - value + column->margin));
    return u / column->ceiling + log(-expm1(-u / column->ceiling));
}

double banp_column_standardise(const banp_column *column, double value) {
    return (banp_column_transform(column, value) - column->center) / column->scale;
}

double banp_column_restore(const banp_column *column, double z) {
    double t = column->center + column->scale * z;
    if (column->transform == BANP_UNBOUNDED || isnan(t))
        return t;
    if (column->transform == BANP_ASINH) {
        double beyond = fabs(t) - asinh(column->ceiling / column->margin);
        return beyond > 0 ? copysign(column->ceiling + beyond * hypot(column->ceiling, column->margin), t)
                          : column->margin * sinh(t);
    }
    double u = column->transform == BANP_BOUNDED ? span_of(column) / (1 + exp(-t))
                                                 : column->ceiling * (BANP_MAX(t, 0) + log1p(exp(-fabs(t))));
    double value = column->floor + BANP_MAX(u - column->margin, 0);
    return is_above(column, value) ? column->ceiling : value;
}

double banp_column_log_jacobian(const banp_column *column, double value) {
    if (column->transform == BANP_UNBOUNDED)
        return -log(column->scale);
    if (column->transform == BANP_ASINH)
        return -log(column->scale * hypot(fmin(fabs(value), column->ceiling), column->margin));
    if (is_below(column, value) || is_above(column, value))
        return -INFINITY;
    double u = value - column->floor + column->margin;
    if (column->transform == BANP_BOUNDED)
        return -log(column->scale * u / span_of(column) * (column->ceiling - value + column->margin));
    return -log(column->scale * column->ceiling * -expm1(-u / column->ceiling));
}

/* NaN passes through. */
static float encode(const banp_column *column, double value) {
    double z = banp_column_standardise(column, value);
    return (float)(z > BANP_STANDARD_LIMIT    ? BANP_STANDARD_LIMIT
                   : z < -BANP_STANDARD_LIMIT ? -BANP_STANDARD_LIMIT
                                              : z);
}

static void encode_input(const banp_column *column, double value, float *features) {
    if (column->kind != BANP_CATEGORY) {
        *features = column->auxiliary ? (float)fmin(isnan(value) ? 0 : value, 1e30)
                    : isnan(value)    ? -0.0F
                                      : encode(column, value) + 0.0F;
        return;
    }
    float share = isnan(value) ? 1 / (float)column->category_count : 0;
    for (int k = 0; k < column->category_count; k++)
        features[k] = share;
    if (banp_column_admits_input(column, value))
        features[(int)value] = 1;
}

void banp_schema_encode_inputs(const banp_schema *schema, const double *x, size_t rows, float *features) {
    for (size_t row = 0; row < rows; row++, x += schema->input_count, features += schema->feature_count) {
        features[0] = 0;
        for (int i = 0; i < schema->input_count; i++)
            encode_input(&schema->inputs[i], x[i], features + schema->inputs[i].feature);
    }
}

static float encode_output(const banp_column *column, double value) {
    if (column->likelihood != BANP_CONTINUOUS)
        return (float)value;
    int side = banp_censoring(value, &value);
    return banp_pack_reading(encode(column, value), side);
}

void banp_schema_encode_outputs(const banp_schema *schema, const double *y, size_t rows,
                                float *standardised) {
    for (size_t row = 0; row < rows; row++)
        for (int j = 0; j < schema->output_count; j++)
            *standardised++ = encode_output(&schema->outputs[j], *y++);
}
