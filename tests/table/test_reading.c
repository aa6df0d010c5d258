/* Tables into data sets. */
#include "base/numbers.h"
#include "support/check.h"
#include "support/tables.h"
#include "table/rows.h"
#include "table/schema.h"

#include <stdio.h>
#include <string.h>

#define ROLES .task = "id", .inputs = NAMES("x", "kind"), .outputs = NAMES("y")

static const char clean[] = "id|x|kind|y\n7|1|b|10\n7|2|b|20\n007|1|a|30\n007|3|a|40\n10|5|c|50\n";

static banp_data *fit(const char *text, const banp_roles *roles) {
    banp_data *data;
    banp_error error;
    if (fit_text(text, roles, &data, &error) != BANP_OK)
        fail_msg("%s", error.message);
    return data;
}

static size_t rows_left_out(const banp_data *data, banp_omission_cause cause) {
    size_t count, rows = 0;
    const banp_omission *omissions = banp_data_omissions(data, &count);
    for (size_t i = 0; i < count; i++)
        rows += omissions[i].cause == cause ? omissions[i].rows : 0;
    return rows;
}

/* Frees `other`. */
static void assert_like_clean(banp_data *other) {
    banp_data *data = fit(clean, &(banp_roles){ROLES});
    assert_int_equal(banp_schema_hash(banp_data_schema(data)), banp_schema_hash(banp_data_schema(other)));
    assert_int_equal(banp_data_count(other).task_count, 3);
    for (size_t t = 0; t < 3; t++) {
        banp_task first = banp_data_task(data, t), second = banp_data_task(other, t);
        assert_string_equal(first.name, second.name);
        assert_int_equal(first.count, second.count);
        assert_memory_equal(first.x, second.x, 2 * first.count * sizeof(double));
        assert_memory_equal(first.y, second.y, first.count * sizeof(double));
    }
    banp_data_free(data);
    banp_data_free(other);
}

static void columns_get_their_kinds_and_task_ids_stay_text(void **state) {
    (void)state;
    banp_data *data = fit(clean, &(banp_roles){ROLES});
    const banp_schema *schema = banp_data_schema(data);
    assert_int_equal(schema->feature_count, 4);
    assert_true(schema->inputs[0].kind == BANP_NUMBER && !schema->inputs[0].per_task);
    assert_true(schema->inputs[1].kind == BANP_CATEGORY && schema->inputs[1].per_task);
    assert_string_equal(schema->inputs[1].categories[0], "a");
    assert_int_equal(banp_data_find_task(data, "7"), 0);
    assert_int_equal(banp_data_find_task(data, "007"), 2);
    assert_int_equal(banp_data_find_task(data, "07"), -1);
    assert_close(schema->outputs[0].center, 30, 1e-15);
    assert_close(schema->outputs[0].scale, sqrt(200), 1e-15);
    banp_data_free(data);
}

static void order_and_unusable_rows_change_nothing(void **state) {
    (void)state;
    banp_data *data =
        fit("Y |ID|kind|x\n40|007|a|3\n50|10|c|5,0\nNA|new|z|99\n20|7|b|2\n77|7|q|-\n30|007|a|1\n10|7|b|1\n",
            &(banp_roles){ROLES, .whole_rows = true});
    assert_int_equal(rows_left_out(data, BANP_BLANK_INPUT), 1);
    assert_int_equal(rows_left_out(data, BANP_NO_OUTPUT), 1);
    assert_like_clean(data);
}

static void rows_left_out_are_listed_by_column(void **state) {
    (void)state;
    banp_data *data = fit("id|x|kind|y\na|1|1|1\nb|2|2|2\nb|3||3\nc||1|4\nd|NA||5\n|1|1|\n",
                          &(banp_roles){ROLES, .whole_rows = true});
    size_t count;
    const banp_omission *omissions = banp_data_omissions(data, &count);
    assert_int_equal(count, 3);
    assert_true(omissions[1].cause == BANP_BLANK_INPUT && omissions[1].rows == 1 && omissions[1].line == 4);
    assert_string_equal(omissions[1].column, "kind");
    assert_string_equal(omissions[0].message,
                        "t.csv: left out 2 rows with a blank input, 'x' (such as line 5 in task 'c')");
    assert_string_equal(omissions[2].message, "t.csv: left out 1 row with no output, 'y' (line 7)");
    banp_data_free(data);
}

static void blanks_stay_unless_a_row_has_no_input_and_constants_spread(void **state) {
    (void)state;
    banp_data *data = fit("id|x|kind|y\na|1||1\na||5|2\nb|3||3\nb|||4\nb|4||5\n", &(banp_roles){ROLES});
    assert_int_equal(rows_left_out(data, BANP_BLANK_INPUT), 1);
    const double *x = banp_data_task(data, 0).x;
    assert_true(x[0] == 1 && x[1] == 5 && isnan(x[2]) && x[3] == 5);
    assert_true(isnan(banp_data_task(data, 1).x[1]));
    banp_data_free(data);
}

static void whole_columns_read_like_text(void **state) {
    (void)state;
    banp_table *table;
    banp_data *data;
    assert_int_equal(banp_table_create("frame", &table, NULL), BANP_OK);
    assert_int_equal(banp_table_add_texts(table, "id", NAMES("7", "7", "007", "007", "10").names, 5, NULL),
                     BANP_OK);
    assert_int_equal(banp_table_add_numbers(table, "x", (double[]){1, 2, 1, 3, 5}, 5, NULL), BANP_OK);
    assert_int_equal(banp_table_add_codes(table, "kind", NAMES("c", "unused", "b", "a").names, 4,
                                          (int32_t[]){2, 2, 3, 3, 0}, 5, NULL),
                     BANP_OK);
    assert_int_equal(banp_table_add_numbers(table, "y", (double[]){1}, 1, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_table_add_codes(table, "y", NULL, 0, (int32_t[5]){0}, 5, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_table_add_numbers(table, "y", (double[]){10, 20, 30, 40, 50}, 5, NULL), BANP_OK);
    assert_int_equal(banp_table_append(table, (banp_cell[4]){{0}}, 1, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_data_fit(table, &(banp_roles){ROLES}, &data, NULL), BANP_OK);
    assert_like_clean(data);
    banp_table_free(table);
}

static void bad_tables_get_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a|1|k|1\nb|abc|k|2\n", "t.csv, line 3, column 'x': 'abc' is not a finite number"},
        {"a|1|k|1\nb|2|k|inf\n", "line 3, column 'y': 'inf'"},
        {"a|1|k|1\nb|2|k|1e200\n", "within ±1e150"},
        {"a|1|k|BLQ\nb|2|k|1\n", "censored"},
        {"a|5%|k|1\nb|7%|k|1\n", "--categorical"},
        {"a|1,234|k|1\nb|2|k|1\n", "--decimal"},
        {"a|1.5|k|2.5\nb|2,5|k|1\n", "'2,5' has a decimal comma"},
        {"a|03/04/2021|k|1\nb|05/06/2021|k|1\n", "--dates"},
        {"a|13/04/2021|k|1\nb|04/13/2021|k|1\n", "has the month first"},
        {"a|13/04/21|k|1\nb|14/04/21|k|1\n", "year of four digits"},
        {"a|1|k|1\n|2|k|1\n", "line 3, column 'id': blank"},
        {"a|1|k|1\na|2|k|1\n", "only one task"},
        {"a|1|k|\nb|2|k|NA\n", "'y' is blank in every row"},
        {"", "no rows"}};
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        char text[128];
        banp_data *data;
        banp_error error;
        snprintf(text, sizeof text, "id|x|kind|y\n%s", cases[i][0]);
        assert_int_equal(fit_text(text, &(banp_roles){ROLES}, &data, &error), BANP_BAD_DATA);
        assert_mentions(error, cases[i][1]);
        assert_null(data);
    }
}

static void one_cell_settles_the_notation(void **state) {
    (void)state;
    banp_data *data = fit("id|x|kind|y\na|03/04/2021|1.234|1,5\nb|25/04/2021|2|2\n", &(banp_roles){ROLES});
    assert_close(banp_data_task(data, 0).x[0], 18720, 0);
    assert_close(banp_data_task(data, 0).x[1], 1234, 0);
    banp_data_free(data);
}

static void codes_and_blanks_are_categories_too(void **state) {
    (void)state;
    banp_data *data = fit("id|x|kind|y\na|1|10|1\nb|1|2.0|2\nc|1|2|3\nd|1||4\ne|1|N/A|5\n",
                          &(banp_roles){ROLES, .categorical = NAMES("KIND")});
    const banp_column *kind = &banp_data_schema(data)->inputs[1];
    assert_int_equal(kind->category_count, 3);
    assert_string_equal(kind->categories[0], "2");
    assert_string_equal(kind->categories[1], "10");
    assert_string_equal(kind->categories[2], "NA");
    banp_data_free(data);
}

static banp_status read_text(const char *text, banp_purpose purpose, banp_data **data, banp_error *error) {
    banp_data *training = fit(clean, &(banp_roles){ROLES, .whole_rows = true});
    banp_table *table = table_of(text);
    banp_status status = banp_data_read(table, banp_data_schema(training), purpose, NULL, data, error);
    banp_table_free(table);
    banp_data_free(training);
    return status;
}

static void contexts_keep_their_order(void **state) {
    (void)state;
    banp_data *data;
    assert_int_equal(read_text("id|x|kind|y\nz|9|c|1\na|1|a|2\nz||c|3\nz|2|c|\n", BANP_CONTEXT, &data, NULL),
                     BANP_OK);
    banp_task task = banp_data_task(data, 0);
    assert_string_equal(task.name, "z");
    assert_int_equal(task.count, 2);
    assert_memory_equal(task.x, ((double[]){9, 2, 2, 2}), 4 * sizeof(double));
    assert_true(task.rows[1] == 3 && isnan(task.y[1]));
    assert_int_equal(rows_left_out(data, BANP_BLANK_INPUT), 1);
    banp_data_free(data);
}

static void queries_need_only_the_inputs_that_vary(void **state) {
    (void)state;
    banp_data *data;
    banp_error error;
    assert_int_equal(read_text("x\n4\nNA\n", BANP_QUERY, &data, NULL), BANP_OK);
    banp_task task = banp_data_task(data, 0);
    assert_true(!*task.name && task.count == 2 && task.x[0] == 4 && isnan(task.x[1]) && isnan(task.x[2]) &&
                isnan(task.y[0]));
    banp_data_free(data);
    assert_int_equal(read_text("x|y\n4|1\n", BANP_CONTEXT, &data, &error), BANP_BAD_DATA);
    assert_mentions(error, "no column 'kind'; its columns are: x, y");
    assert_int_equal(read_text("x|kind\n4|a\n4|d\n", BANP_QUERY, &data, &error), BANP_BAD_DATA);
    assert_mentions(error,
                    "line 3, column 'kind': training never saw the category 'd' of 'kind'; it saw: a, b, c");
}

static void retraining_keeps_the_scaling_and_appends_categories(void **state) {
    (void)state;
    banp_data *old = fit(clean, &(banp_roles){ROLES}), *refused;
    const banp_schema *before = banp_data_schema(old);
    banp_data *data = fit("id|x|kind|y\np|100|aa|1\nq|1|c|2\nq|1|A|2\n", &(banp_roles){.from = before});
    const banp_schema *after = banp_data_schema(data);
    assert_true(after->inputs[0].scale == before->inputs[0].scale &&
                after->outputs[0].center == before->outputs[0].center);
    assert_true(after->inputs[0].high == 100 && after->outputs[0].high == 50 && !after->inputs[1].per_task);
    assert_int_equal(after->inputs[1].category_count, 5);
    assert_string_equal(after->inputs[1].categories[2], "c");
    assert_string_equal(after->inputs[1].categories[(int)banp_data_task(data, 0).x[1]], "aa");
    assert_int_equal(fit_text(clean, &(banp_roles){.from = before, .inputs = NAMES("x")}, &refused, NULL),
                     BANP_BAD_ARGUMENT);
    banp_data_free(old);
    banp_data_free(data);
}

static void subsets_keep_groups_and_may_refit(void **state) {
    (void)state;
    banp_roles roles = {ROLES, .group = "litter"};
    banp_data *data = fit("id|x|kind|y|litter\na|1|k|1|u\nb|2|k|3|v\nc|3|l|5|u\nd|3|m|90|w\n", &roles),
              *subset;
    banp_error error;
    assert_true(banp_data_count(data).group_count == 3 && banp_data_task(data, 2).group == 0);
    assert_int_equal(banp_data_subset(data, (size_t[]){1, 2, 0}, 3, true, &subset, NULL), BANP_OK);
    assert_true(banp_data_count(subset).group_count == 2 && banp_data_task(subset, 2).group == 1);
    assert_int_equal(banp_data_find_task(subset, "c"), 1);
    assert_close(banp_data_schema(subset)->outputs[0].center, 3, 1e-15);
    assert_int_equal(banp_data_schema(subset)->inputs[1].category_count, 3);
    banp_data_free(subset);
    assert_int_equal(banp_data_subset(data, (size_t[]){1, 1}, 2, false, &subset, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_data_subset(data, (size_t[]){4}, 1, false, &subset, NULL), BANP_BAD_ARGUMENT);
    banp_data_free(data);
    assert_int_equal(fit_text("id|x|kind|y|litter\na|1|k|1|u\na|2|k|3|v\n", &roles, &data, &error),
                     BANP_BAD_DATA);
    assert_mentions(error, "task 'a' is in two groups");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_get_their_kinds_and_task_ids_stay_text),
        cmocka_unit_test(order_and_unusable_rows_change_nothing),
        cmocka_unit_test(rows_left_out_are_listed_by_column),
        cmocka_unit_test(blanks_stay_unless_a_row_has_no_input_and_constants_spread),
        cmocka_unit_test(whole_columns_read_like_text),
        cmocka_unit_test(bad_tables_get_the_cause),
        cmocka_unit_test(one_cell_settles_the_notation),
        cmocka_unit_test(codes_and_blanks_are_categories_too),
        cmocka_unit_test(contexts_keep_their_order),
        cmocka_unit_test(queries_need_only_the_inputs_that_vary),
        cmocka_unit_test(retraining_keeps_the_scaling_and_appends_categories),
        cmocka_unit_test(subsets_keep_groups_and_may_refit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
