/* Scaling, and the transforms of bounded outputs. */
#include "banp/data.h"
#include "base/random.h"
#include "likelihood/transform.h"
#include "support/check.h"
#include "support/tables.h"

enum { ROWS = 400 };

/* The fitted description of an output with these values, and with `bounds` unless they are NULL. */
static banp_status fit_output(const double *values, const banp_bounds *bounds, banp_column *column,
                              banp_error *error) {
    double tasks[ROWS];
    for (int i = 0; i < ROWS; i++)
        tasks[i] = i % 20;
    banp_table *table;
    banp_data *data;
    assert_int_equal(banp_table_create("frame", &table, NULL), BANP_OK);
    assert_int_equal(banp_table_add_numbers(table, "id", tasks, ROWS, NULL), BANP_OK);
    assert_int_equal(banp_table_add_numbers(table, "x", tasks, ROWS, NULL), BANP_OK);
    assert_int_equal(banp_table_add_numbers(table, "y", values, ROWS, NULL), BANP_OK);
    banp_roles roles = {.task = "id",
                        .inputs = NAMES("x"),
                        .outputs = NAMES("y"),
                        .bounds = bounds,
                        .bound_count = bounds != NULL};
    banp_status status = banp_data_fit(table, &roles, &data, error);
    if (status == BANP_OK)
        *column = banp_data_schema(data)->outputs[0];
    banp_data_free(data);
    banp_table_free(table);
    return status;
}

static banp_column fitted(const double *values, const banp_bounds *bounds) {
    banp_column column = {0};
    assert_int_equal(fit_output(values, bounds, &column, NULL), BANP_OK);
    return column;
}

static void fill_normal(double *values, double mean, double std) {
    banp_random random = {3};
    for (int i = 0; i < ROWS; i++)
        values[i] = mean + std * banp_random_normal(&random);
}

static void a_spike_barely_moves_the_scale(void **state) {
    (void)state;
    double values[ROWS];
    fill_normal(values, 5, 2);
    banp_column before = fitted(values, NULL);
    values[17] = 1e12;
    banp_column after = fitted(values, NULL);
    assert_close(after.center, before.center, 0.01);
    assert_close(after.scale, before.scale, 0.01);
    assert_close(after.high, 1e12, 0);
}

static void small_differences_survive_at_any_size(void **state) {
    (void)state;
    static const double cases[][2] = {{1e9, 1e-3}, {0, 1e-200}, {1e140, 1e138}};
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        double values[ROWS];
        fill_normal(values, cases[i][0], cases[i][1]);
        banp_column column = fitted(values, NULL);
        assert_close(column.scale / cases[i][1], 1, 0.1);
        assert_close(banp_column_standardise(&column, cases[i][0] + cases[i][1]), 1, 0.2);
    }
}

static void constant_sparse_and_skewed_columns_keep_a_sound_scale(void **state) {
    (void)state;
    double values[ROWS] = {0};
    assert_true(fitted(values, NULL).scale > 0);
    values[3] = 100;
    assert_close(fitted(values, NULL).scale, 5, 0.01);
    fill_normal(values, 7, 0);
    assert_true(fitted(values, NULL).center == 7 && fitted(values, NULL).scale < 0.01);
    fill_normal(values, 0, 2);
    for (int i = 0; i < ROWS; i++)
        values[i] = exp(values[i]);
    banp_column skewed = fitted(values, NULL);
    assert_true(banp_column_standardise(&skewed, skewed.high) < 50);
}

static void check_transform(const banp_bounds *bounds, const double *values) {
    banp_column column = fitted(values, bounds);
    double sum = 0, squares = 0;
    for (int i = 0; i < ROWS; i++) {
        double z = banp_column_standardise(&column, values[i]), step = 1e-5 * column.margin;
        double inside = fmin(values[i] + step, bounds->high - step);
        double slope = (banp_column_standardise(&column, inside + step / 2) -
                        banp_column_standardise(&column, inside - step / 2)) /
                       step;
        assert_close(banp_column_restore(&column, z), values[i], 1e-12);
        assert_close(banp_column_log_jacobian(&column, inside), log(slope), 1e-4);
        sum += z / ROWS;
        squares += z * z / ROWS;
    }
    assert_close(sum, 0, 0.1);
    assert_close(squares, 1, 0.5);
    assert_true(banp_column_restore(&column, -1e6) == bounds->low);
    assert_true(isfinite(banp_column_restore(&column, 1e6)) &&
                banp_column_restore(&column, 1e6) <= bounds->high);
    assert_false(banp_column_admits_output(&column, bounds->low - 1e-9));
    assert_true(banp_column_log_jacobian(&column, bounds->low - 1) == -INFINITY);
}

static void transforms_invert_and_keep_their_bounds(void **state) {
    (void)state;
    double values[ROWS];
    fill_normal(values, 0.5, 0.4);
    for (int i = 0; i < ROWS; i++)
        values[i] = fmax(values[i], 0);
    check_transform(&(banp_bounds){"y", 0, INFINITY}, values);
    banp_column column;
    banp_error error;
    assert_int_equal(fit_output(values, &(banp_bounds){"y", 0, 1}, &column, &error), BANP_BAD_DATA);
    assert_mentions(error, "above this output's bound of 1");
    assert_int_equal(fit_output(values, &(banp_bounds){"y", 1, 0}, &column, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(fit_output(values, &(banp_bounds){"x", 0, 1}, &column, NULL), BANP_BAD_ARGUMENT);
    for (int i = 0; i < ROWS; i++)
        values[i] = fmin(values[i], 1) + 2;
    check_transform(&(banp_bounds){"y", 2, 3}, values);
}

static void features_are_finite_and_one_hot(void **state) {
    (void)state;
    banp_column columns[] = {{.kind = BANP_CATEGORY, .category_count = 3},
                             {.center = 1, .scale = 2, .feature = 3}};
    banp_schema schema = {.task = "id",
                          .input_count = 2,
                          .output_count = 1,
                          .feature_count = 4,
                          .inputs = columns,
                          .outputs = columns + 1};
    float features[8], outputs[2];
    banp_schema_encode_inputs(&schema, (double[]){2, 5, 0, -1e300}, 2, features);
    assert_memory_equal(features, ((float[]){0, 0, 1, 2, 1, 0, 0, -BANP_STANDARD_LIMIT}), sizeof features);
    banp_schema_encode_outputs(&schema, (double[]){NAN, 0}, 2, outputs);
    assert_true(isnan(outputs[0]) && outputs[1] == -0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_barely_moves_the_scale),
        cmocka_unit_test(small_differences_survive_at_any_size),
        cmocka_unit_test(constant_sparse_and_skewed_columns_keep_a_sound_scale),
        cmocka_unit_test(transforms_invert_and_keep_their_bounds),
        cmocka_unit_test(features_are_finite_and_one_hot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
