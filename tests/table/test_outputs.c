/* Outputs that are words, counts or limits, and the columns that go with them. */
#include "base/numbers.h"
#include "support/check.h"
#include "support/tables.h"
#include "table/schema.h"

#include <stdio.h>
#include <string.h>

#define ROLES .task = "id", .inputs = NAMES("x"), .outputs = NAMES("y")

/* Each of `rows`, which semicolons part, gives the cells of y and n, and is a task of its own. */
static const char *text_of(const char *rows) {
    static char text[2048];
    size_t used = (size_t)snprintf(text, sizeof text, "id|x|y|n\n");
    for (char id = 'a';; id++, rows++) {
        size_t length = strcspn(rows, ";");
        used += (size_t)snprintf(text + used, sizeof text - used, "%c|1|%.*s%s\n", id, (int)length, rows,
                                 memchr(rows, '|', length) ? "" : "|");
        if (!*(rows += length))
            return text;
    }
}

static banp_data *fit(const char *rows, banp_roles roles) {
    banp_data *data;
    banp_error error;
    if (fit_text(text_of(rows), &roles, &data, &error) != BANP_OK)
        fail_msg("%s: %s", rows, error.message);
    return data;
}

static void assert_unfit(const char *rows, banp_roles roles, const char *cause) {
    banp_data *data;
    banp_error error;
    assert_int_not_equal(fit_text(text_of(rows), &roles, &data, &error), BANP_OK);
    assert_mentions(error, cause);
}

static const banp_column *output_of(const banp_data *data) {
    return banp_data_schema(data)->outputs;
}

/* The readings of all tasks as they are printed, with semicolons between. */
static void assert_readings(const banp_data *data, const char *expected) {
    char text[512] = "", buffer[BANP_TEXT_SIZE];
    for (size_t row = 0, used = 0; row < banp_data_count(data).row_count; row++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", row ? ";" : "",
                                 banp_column_format(output_of(data), banp_data_task(data, 0).y[row], buffer));
    assert_string_equal(text, expected);
}

/* Reads a whole table under the schema of `trained`. `expected` is its readings, or a part of the error. */
static void assert_table(const banp_data *trained, const char *text, banp_purpose purpose, banp_status status,
                         const char *expected) {
    banp_table *table = table_of(text);
    banp_data *data;
    banp_error error;
    assert_int_equal(banp_data_read(table, banp_data_schema(trained), purpose, NULL, &data, &error), status);
    if (status == BANP_OK)
        assert_readings(data, expected);
    else
        assert_mentions(error, expected);
    banp_data_free(data);
    banp_table_free(table);
}

static void assert_context(const banp_data *trained, const char *rows, const char *readings) {
    assert_table(trained, text_of(rows), BANP_CONTEXT, BANP_OK, readings);
}

static void assert_bad_context(const banp_data *trained, const char *rows, const char *cause) {
    assert_table(trained, text_of(rows), BANP_CONTEXT, BANP_BAD_DATA, cause);
}

static void of_two_words_the_obvious_or_the_later_is_one(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"FALSE", "TRUE"},
                                           {"no", "Yes"},
                                           {"N", "Y"},
                                           {"alive", "Dead"},
                                           {"F", "M"},
                                           {"fail", "pass"},
                                           {"-", "+"},
                                           {"none", "mild"},
                                           {"not detected", "detected"},
                                           {"nein", "ja"},
                                           {"uninfected", "infected"},
                                           {"inactive", "active"},
                                           {"control", "case"},
                                           {"≤65", ">65"},
                                           {"no event", "event"}};
    for (size_t i = 0; i < 2 * BANP_COUNT(pairs); i++) {
        char rows[128];
        const char *const *pair = pairs[i / 2];
        snprintf(rows, sizeof rows, "%s;NA;?;%s", pair[i % 2], pair[1 - i % 2]);
        banp_data *data = fit(rows, (banp_roles){ROLES});
        const banp_column *column = output_of(data);
        assert_true(column->likelihood == BANP_BINARY && column->settled && column->category_count == 2);
        assert_string_equal(column->categories[0], pair[0]);
        assert_string_equal(column->categories[1], pair[1]);
        assert_int_equal(banp_data_count(data).row_count, 2);
        assert_true(banp_data_task(data, 0).y[0] == (double)(i % 2));
        banp_data_free(data);
    }
    assert_unfit("yes;no;yes;maybe", (banp_roles){ROLES}, "line 5, column 'y': 'maybe' is a third word");
    assert_unfit("mild;severe;none", (banp_roles){ROLES}, "'none' is a third word");
    assert_unfit("yes;no;3", (banp_roles){ROLES}, "'yes' is not a finite number");
}

static void contexts_take_the_words_and_what_can_only_mean_them(void **state) {
    (void)state;
    banp_data *words = fit("yes;no;YES;No", (banp_roles){ROLES});
    assert_context(words, "yes;NO;1;0.0;TRUE;NA", "YES;No;YES;No;YES;");
    assert_bad_context(words, "yes;2", "line 3, column 'y': '2' is neither 'No' nor 'YES'");
    banp_data *fates = fit("dead;alive", (banp_roles){ROLES});
    assert_bad_context(fates, "TRUE", "neither 'alive' nor 'dead'");
    banp_data *bits = fit("0;1;1", (banp_roles){ROLES, .binary = NAMES("y")});
    assert_context(bits, "TRUE;false;1;no", "1;0;1;0");
    assert_bad_context(bits, "0.5", "--continuous");
    banp_data *codes = fit("2;1.0;2", (banp_roles){ROLES, .binary = NAMES("Y")});
    assert_readings(codes, "2;1;2");
    assert_true(banp_data_task(codes, 0).y[0] == 1 && banp_data_task(codes, 1).y[0] == 0);
    assert_context(codes, "1;2.0", "1;2");
    assert_bad_context(codes, "0", "neither '1' nor '2'");
    assert_unfit("1;2;3", (banp_roles){ROLES, .binary = NAMES("y")},
                 "line 4, column 'y': '3' is a third value");
    assert_unfit("2;2", (banp_roles){ROLES, .binary = NAMES("y")}, "always 2");
    banp_data *never = fit("no;no", (banp_roles){ROLES});
    assert_context(never, "yes;no", "1;0");
    banp_data *all[] = {words, fates, bits, codes, never};
    for (size_t i = 0; i < BANP_COUNT(all); i++)
        banp_data_free(all[i]);
}

static void limits_are_read_in_any_continuous_output(void **state) {
    (void)state;
    banp_data *data = fit("<0.1;<= 0.25;3;>40;≥1e3;≤-2", (banp_roles){ROLES});
    assert_readings(data, "<0.1;<0.25;3;>40;>1000;<-2");
    assert_true(output_of(data)->settled && banp_data_task(data, 0).y[0] == banp_below(0.1));
    banp_data_free(data);
    data = fit("1;2", (banp_roles){ROLES});
    assert_false(output_of(data)->settled);
    assert_context(data, "<0,5;7", "<0.5;7");
    assert_bad_context(data, "<1,000;7", "--decimal");
    static const char *const bare[] = {"BLQ", "bql", "<LOD", "< LLOQ", "ND", ">ULOQ", "<"};
    for (size_t i = 0; i < BANP_COUNT(bare); i++)
        assert_bad_context(data, bare[i], "Write the limit, as in <0.1");
    assert_table(data, "x|y\n<1|1\n", BANP_CONTEXT, BANP_BAD_DATA, "only an output may have");
    double value;
    assert_int_equal(banp_column_parse(output_of(data), ">= 9.87654321", &value, NULL), BANP_OK);
    assert_true(value == banp_above(9.87654321));
    banp_data_free(data);
    data = fit("90 min;>2 hours;> 3 days", (banp_roles){ROLES});
    assert_readings(data, "01:30:00;>02:00:00;>3 days 00:00:00");
    banp_data_free(data);
    assert_unfit("1;<-1", (banp_roles){ROLES, .bounds = &(banp_bounds){"y", 0, INFINITY}, .bound_count = 1},
                 "'<-1' is below this output's bound of 0");
    assert_unfit("1;<5", (banp_roles){ROLES, .count = NAMES("y")}, "--continuous");
}

static void a_column_may_mark_the_limits(void **state) {
    (void)state;
    banp_roles roles = {ROLES, .censored = NAMES("y=n")};
    banp_data *data = fit("0.1|1;40|-1;3|0;4|;<2|1;5|TRUE", roles);
    assert_readings(data, "<0.1;>40;3;4;<2;<5");
    assert_context(data, "7|-1;8|0", ">7;8");
    assert_table(data, "x|y\n1|7\n", BANP_CONTEXT, BANP_OK, "7");
    banp_data_free(data);
    assert_unfit("1|0;2|2", roles, "line 3, column 'n': '2' is not 1 for a reading below");
    assert_unfit("1|0;|1", roles, "line 3, column 'y': 'n' marks the reading as below a limit");
    assert_unfit("1|0;>2|1", roles, "in place of '>2'");
}

static void companions_follow_the_inputs(void **state) {
    (void)state;
    banp_roles roles = {.task = "id",
                        .inputs = NAMES("n", "x"),
                        .outputs = NAMES("a", "b=c", "d"),
                        .out_of = NAMES("a=n", "b=c=n"),
                        .noise = NAMES("d=se")};
    banp_data *data;
    assert_int_equal(
        fit_text("id|x|n|a|b=c|d|se\n1|0|5|1|2|0.5|0.1\n1|1|4|4|0|0.7|\n2|0|9|3|3|0.1|0.2\n2|1||1|1|1|1\n",
                 &roles, &data, NULL),
        BANP_OK);
    const banp_schema *schema = banp_data_schema(data);
    assert_int_equal(schema->input_count, 4);
    assert_true(!schema->inputs[0].auxiliary && schema->inputs[2].auxiliary && schema->inputs[3].auxiliary);
    assert_int_equal(banp_schema_find_input(schema, "n"), 0);
    assert_true(schema->outputs[0].companion == 3 && schema->outputs[1].companion == 3 &&
                schema->outputs[2].companion == 4);
    assert_true(schema->outputs[1].likelihood == BANP_BINOMIAL && schema->outputs[2].settled);
    assert_int_equal(banp_data_count(data).row_count, 3);
    assert_true(banp_data_task(data, 1).x[0] == 9 && banp_data_task(data, 1).x[2] == 9);
    assert_table(data, "x|n|a|b=c|d\n0|3|2|1|1\n", BANP_CONTEXT, BANP_OK, "2");
    banp_data_free(data);
}

static void impossible_readings_name_their_cell(void **state) {
    (void)state;
    banp_roles trials = {ROLES, .out_of = NAMES("y=n")}, exposure = {ROLES, .exposure = NAMES("y=n")};
    assert_unfit("1;2.5", (banp_roles){ROLES, .count = NAMES("y")},
                 "line 3, column 'y': '2.5' is not a whole");
    assert_unfit("1;-2", (banp_roles){ROLES, .count = NAMES("y")}, "--continuous");
    assert_unfit("1|2;3|2", trials,
                 "line 3, column 'y': '3' is not a whole number from 0 to its number of trials");
    assert_unfit("1|2;1|2.5", trials, "line 3, column 'n': with '2.5' here, 'y' needs a number of trials");
    assert_unfit("1|2;1|0", exposure, "line 3, column 'y': '1' needs an exposure above 0");
    assert_unfit("1|2;1|-1", (banp_roles){ROLES, .noise = NAMES("y=n")}, "line 3, column 'n'");
    banp_data *data = fit("1|2 weeks;0|1 day;3|", exposure);
    size_t count;
    assert_string_equal(banp_data_omissions(data, &count)->column, "n");
    assert_true(banp_data_task(data, 0).x[1] == 14);
    assert_table(data, "x\n1\n", BANP_QUERY, BANP_BAD_DATA, "no column 'n'");
    banp_data_free(data);
}

static void roles_must_agree(void **state) {
    (void)state;
    const char *rows = "1|2;0|2";
    assert_unfit(rows, (banp_roles){ROLES, .binary = NAMES("y"), .count = NAMES("y")},
                 "--binary and --count contradict");
    assert_unfit(rows, (banp_roles){ROLES, .out_of = NAMES("y=n"), .exposure = NAMES("y=n")},
                 "--out-of and --exposure");
    assert_unfit(
        rows, (banp_roles){ROLES, .count = NAMES("y"), .bounds = &(banp_bounds){"y", 0, 9}, .bound_count = 1},
        "--count and --bounded");
    assert_unfit(rows, (banp_roles){ROLES, .noise = NAMES("y=n", "y=x")}, "two columns");
    assert_unfit(rows, (banp_roles){ROLES, .count = NAMES("x")}, "'x', which is not an output");
    assert_unfit(rows, (banp_roles){ROLES, .out_of = NAMES("n")}, "as in y=COL");
    assert_unfit(rows, (banp_roles){ROLES, .out_of = NAMES("y=y")}, "named twice");
    assert_unfit(rows, (banp_roles){ROLES, .censored = NAMES("y=y")}, "its own limits");
    assert_unfit(rows, (banp_roles){ROLES, .censored = NAMES("y=flag")}, "no column 'flag'");
    banp_data *old = fit(rows, (banp_roles){ROLES, .count = NAMES("y"), .out_of = NAMES("y=n")});
    banp_roles again = {ROLES, .out_of = NAMES("y=n"), .from = banp_data_schema(old)};
    banp_data *more = fit("3|4;0|1", again);
    assert_true(output_of(more)->likelihood == BANP_BINOMIAL && output_of(more)->companion == 2);
    assert_unfit(rows, (banp_roles){.continuous = NAMES("y"), .from = again.from}, "--continuous differs");
    assert_unfit("5|4;0|1", (banp_roles){.from = again.from}, "number of trials");
    banp_data_free(more);
    banp_data_free(old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_two_words_the_obvious_or_the_later_is_one),
        cmocka_unit_test(contexts_take_the_words_and_what_can_only_mean_them),
        cmocka_unit_test(limits_are_read_in_any_continuous_output),
        cmocka_unit_test(a_column_may_mark_the_limits),
        cmocka_unit_test(companions_follow_the_inputs),
        cmocka_unit_test(impossible_readings_name_their_cell),
        cmocka_unit_test(roles_must_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
