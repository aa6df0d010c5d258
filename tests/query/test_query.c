#include "banp/banp.h"
#include "base/numbers.h"
#include "support/tables.h"
#include "support/tiny.h"

#define KNOWN "task|x|y1|y2\na|0.1|1|900\nb|0.2|0|-200\na|0.6|1.5|400\n"
#define ASKED "note|x|task\nfirst|0.3|b\nsecond||a\nthird|0.7|a\nfourth|0.5|new\n"

/* `options` are names and texts in turn. `context` may be NULL. */
static banp_query *query_of(const banp_model *model, const char *kind, banp_names options,
                            const char *context) {
    banp_query *query;
    assert_ok(banp_query_create(model, kind, &query, NULL));
    for (int i = 0; i < options.count; i += 2)
        assert_ok(banp_query_set(query, options.names[i], options.names[i + 1], NULL));
    banp_table *table = context ? table_of(context) : NULL;
    if (table)
        assert_ok(banp_query_set_context(query, table, NULL));
    banp_table_free(table);
    return query;
}

static banp_result *answer(banp_query *query, const char *points) {
    banp_table *table = points ? table_of(points) : NULL;
    banp_result *result;
    if (table)
        assert_ok(banp_query_set_points(query, table, NULL));
    assert_ok(banp_query_run(query, &result, NULL));
    banp_table_free(table);
    return result;
}

/* The result outlives the query and its tables. */
static banp_result *ask(const banp_model *model, const char *kind, banp_names options, const char *context,
                        const char *points) {
    banp_query *query = query_of(model, kind, options, context);
    banp_result *result = answer(query, points);
    banp_query_free(query);
    return result;
}

static const double *values_of(const banp_result *result, const char *name) {
    assert_non_null(banp_result_find(result, name));
    return banp_result_find(result, name)->values;
}

static void predictions_are_the_posteriors(const banp_model *model) {
    banp_result *result = ask(model, "predict", NAMES("quantiles", "0.25", "below", "y2=300"), KNOWN, ASKED);
    banp_posterior *posterior;
    assert_ok(banp_posterior_create(model, &posterior, NULL));
    assert_ok(banp_posterior_add(posterior, (double[]){0.1, 0.6}, (double[]){1, 900, 1.5, 400}, 2, NULL));
    double mean[2], quantiles[2], below[2];
    banp_prediction wanted = {.mean = mean,
                              .levels = &(double){0.25},
                              .level_count = 1,
                              .quantiles = quantiles,
                              .limits = (double[]){NAN, 300},
                              .below = below};
    assert_ok(banp_posterior_predict(posterior, &(double){0.7}, 1, &wanted, NULL));
    assert_close(values_of(result, "y1_mean")[2], mean[0], 1e-5);
    assert_close(values_of(result, "y2_q0.25")[2], quantiles[1], 1e-4);
    assert_close(values_of(result, "y2_p_below")[2], below[1], 1e-5);
    assert_true(isnan(values_of(result, "y1_mean")[1]));
    assert_null(banp_result_find(result, "y1_p_below"));
    assert_null(banp_result_find(result, "y1_q0.05"));
    banp_warnings *warnings = banp_result_warnings(result);
    assert_string_equal(banp_warning_at(warnings, 0)->cause, "unknown_task");
    assert_string_equal(banp_warning_at(warnings, 1)->cause, "unanswered");
    assert_int_equal(banp_warning_at(warnings, 1)->count, 1);
    assert_null(banp_warning_at(warnings, 2));
    banp_posterior_free(posterior);
    banp_result_free(result);
}
FOR_EVERY_KIND(predictions_are_the_posteriors)

static void check_source(const banp_result *result, const char *name, banp_origin origin, int column,
                         const size_t *rows, size_t count) {
    const banp_result_column *found = banp_result_find(result, name);
    assert_int_equal(banp_result_row_count(result), count);
    assert_int_equal(found->origin, origin);
    assert_int_equal(found->source_column, column);
    assert_memory_equal(found->source_rows, rows, count * sizeof *rows);
}

static void columns_say_which_cells_they_repeat(void **state) {
    (void)state;
    const banp_model *model = tiny_model(TINY_BA_PB);
    banp_result *result = ask(model, "sample", NAMES("draws", "2"), KNOWN, ASKED);
    check_source(result, "note", BANP_FROM_POINTS, 0, (size_t[]){0, 0, 2, 2, 3, 3}, 6);
    assert_int_equal(banp_result_find(result, "draw")->type, BANP_RESULT_INTEGER);
    assert_memory_equal(values_of(result, "draw"), ((double[]){1, 2, 1, 2, 1, 2}), 6 * sizeof(double));
    banp_result_free(result);

    result = ask(model, "grid", NAMES("grid", "x=0:1:1"), KNOWN, NULL);
    check_source(result, "task", BANP_FROM_CONTEXT, 0, (size_t[]){0, 0, 1, 1}, 4);
    const banp_result_column *task = banp_result_find(result, "task");
    assert_string_equal(task->levels[(int)task->values[2]], "b");
    assert_int_equal(banp_result_point_rows(result)[3], 1);
    banp_result_free(result);

    result = ask(model, "curve", NAMES("draws", "5"), KNOWN, "x|task\n0|b\n0|a\n1|a\n1|b\n");
    check_source(result, "task", BANP_FROM_POINTS, 1, (size_t[]){0, 1}, 2);
    assert_null(banp_result_point_rows(result));
    banp_result_free(result);
}

/* Cleared between steps, a result stays small, and its parts are the whole. */
static void check_steps(const char *kind, const char *column) {
    const banp_model *model = tiny_model(TINY_BA_PB);
    banp_names options = NAMES("grid", *kind == 's' ? "x=0:1:0.0002" : "x=0:1:0.00002");
    banp_result *whole = ask(model, kind, options, KNOWN, NULL);
    banp_query *query = query_of(model, kind, options, KNOWN);
    banp_result *part = banp_query_result(query);
    size_t done = 0;
    for (bool more = true; more; banp_result_clear(part)) {
        assert_ok(banp_query_step(query, &more, NULL));
        size_t rows = banp_result_row_count(part);
        assert_in_range(rows, 1, 1 << 15);
        assert_memory_equal(values_of(part, column), values_of(whole, column) + done, rows * sizeof(double));
        assert_memory_equal(values_of(part, "x"), values_of(whole, "x") + done, rows * sizeof(double));
        done += rows;
    }
    assert_int_equal(done, *kind == 's' ? 2 * 10 * 5001 : 2 * 50001);
    assert_int_equal(done, banp_result_row_count(whole));
    banp_query_free(query);
    banp_result_free(whole);
}

static void steps_add_up_to_the_whole(void **state) {
    (void)state;
    check_steps("predict", "y2_std");
    check_steps("sample", "y2_sample");
}

static void a_stream_takes_tables_in_turn(void **state) {
    (void)state;
    const banp_model *model = tiny_model(TINY_FULL);
    banp_names options = NAMES("alarms", "true", "echo", "none");
    banp_result *whole = ask(model, "stream", options, NULL, KNOWN);
    banp_query *query = query_of(model, "stream", options, NULL);
    banp_result_free(answer(query, "y1|y2|x|task\n1|900|0.1|a\n0|-200|0.2|b\n"));
    banp_result *last = answer(query, "task|x|y1|y2\na|0.6|1.5|400\n");
    assert_int_equal(banp_result_column_count(last), banp_result_column_count(whole));
    for (int c = 0; c < banp_result_column_count(last); c++)
        assert_close(banp_result_column_at(last, c)->values[0], banp_result_column_at(whole, c)->values[2],
                     0);
    banp_result_free(last);
    banp_result_free(whole);
    banp_query_free(query);
}

static void no_points_still_give_the_columns(void **state) {
    (void)state;
    static const char *const kinds[] = {"predict", "stream", "sample", "curve", "suggest", "explain"};
    const banp_model *model = tiny_model(TINY_BA_PB);
    for (size_t k = 0; k < BANP_COUNT(kinds); k++) {
        banp_result *empty = ask(model, kinds[k], (banp_names){0}, NULL, "task|x|y1|y2\n"),
                    *full = ask(model, kinds[k], (banp_names){0}, NULL, "task|x|y1|y2\na|0|1|2\na|1|1|2\n");
        assert_int_equal(banp_result_row_count(empty), 0);
        assert_int_equal(banp_result_column_count(empty), banp_result_column_count(full));
        for (int c = 0; c < banp_result_column_count(full); c++)
            assert_string_equal(banp_result_column_at(empty, c)->name, banp_result_column_at(full, c)->name);
        banp_result_free(empty);
        banp_result_free(full);
    }
}

#define assert_refused(call, part)                                                                           \
    do {                                                                                                     \
        assert_int_not_equal(call, BANP_OK);                                                                 \
        assert_mentions(error, part);                                                                        \
    } while (0)

static void misuse_is_refused(void **state) {
    (void)state;
    const banp_model *model = tiny_model(TINY_BA_PB);
    banp_error error;
    banp_query *query;
    banp_result *result;
    assert_refused(banp_query_create(model, "guess", &query, &error), "predict");
    query = query_of(model, "predict", NAMES("without_noise", ""), NULL);
    assert_refused(banp_query_set(query, "draws", "3", &error), "no option --draws");
    assert_refused(banp_query_set(query, "below", "3", &error), "several outputs");
    assert_refused(banp_query_run(query, &result, &error), "no points");
    assert_refused(banp_query_run(query, &result, &error), "failed");

    banp_table *first = table_of(ASKED), *other = table_of(KNOWN);
    bool more;
    assert_ok(banp_query_set_points(query, first, NULL));
    assert_refused(banp_query_set(query, "alarms", "", &error), "before the points");
    assert_refused(banp_query_set_context(query, other, &error), "before its points");
    assert_ok(banp_query_step(query, &more, NULL));
    assert_refused(banp_query_set_points(query, other, &error), "other columns");
    assert_refused(banp_query_set_points(query, other, &error), "other columns");
    assert_ok(banp_query_set_points(query, first, NULL));
    assert_ok(banp_query_step(query, &more, NULL));
    assert_int_equal(banp_result_row_count(banp_query_result(query)), 8);
    banp_table_free(first);
    banp_table_free(other);
    banp_query_free(query);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_predictions_are_the_posteriors),
        cmocka_unit_test(columns_say_which_cells_they_repeat),
        cmocka_unit_test(steps_add_up_to_the_whole),
        cmocka_unit_test(a_stream_takes_tables_in_turn),
        cmocka_unit_test(no_points_still_give_the_columns),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, tiny_teardown);
}
