/* Dates, durations and categories: their spellings, and how a column gets its kind. */
#include "base/numbers.h"
#include "base/random.h"
#include "support/check.h"
#include "support/tables.h"
#include "table/notation.h"
#include "table/schema.h"

#include <stdio.h>
#include <string.h>

#define ROLES .task = "id", .inputs = NAMES("x"), .outputs = NAMES("y")

static void a_period_is_its_first_day(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"2015Q1", "2015-01-01"},
                                           {"2015-Q2", "2015-04-01"},
                                           {"2015 q3", "2015-07-01"},
                                           {"Q4 2015", "2015-10-01"},
                                           {"Q2/1999", "1999-04-01"},
                                           {"3Q2015", "2015-07-01"},
                                           {"2015H2", "2015-07-01"},
                                           {"2015-S1", "2015-01-01"},
                                           {"2015M03", "2015-03-01"},
                                           {"2015m11", "2015-11-01"},
                                           {"2015-W01", "2014-12-29"},
                                           {"2020W53", "2020-12-28"},
                                           {"2021-W10-7", "2021-03-14"},
                                           {"1960-W01", "1960-01-04"},
                                           {"Jan-20", "2020-01-01"},
                                           {"Dec-49", "1949-12-01"},
                                           {"Jan-00", "2000-01-01"},
                                           {"Sept '98", "1998-09-01"},
                                           {"Feb2020", "2020-02-01"},
                                           {"2020-Feb", "2020-02-01"},
                                           {"03/2021", "2021-03-01"},
                                           {"2021/03", "2021-03-01"},
                                           {"2020-01-06/2020-01-12", "2020-01-06"},
                                           {"14mar2021", "2021-03-14"},
                                           {"14-Mar-21", "2021-03-14"},
                                           {"14MAR2021:13:05:00", "2021-03-14T13:05:00"},
                                           {"March 1st, 2021", "2021-03-01"},
                                           {"Sun, 14 Mar 2021 06:00:00 GMT", "2021-03-14T06:00:00"}};
    static const char *const wrong[] = {"2015Q5",   "2015Q0",  "2015Q",  "Q1",       "Q110",
                                        "2021-W53", "2015M13", "4000S1", "2015X1",   "2015Q1b",
                                        "20-Jan",   "SEPT10",  "March",  "Monday",   "3.2021",
                                        "2021/3",   "1/2",     "2015e1", "May June", "14/03/21"};
    double days;
    char text[BANP_TEXT_SIZE];
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        if (!banp_date_read(cases[i][0], BANP_DATES_AUTO, &days))
            fail_msg("%s", cases[i][0]);
        banp_date_format(days, text);
        assert_string_equal(text, cases[i][1]);
    }
    for (size_t i = 0; i < BANP_COUNT(wrong); i++)
        if (banp_date_read(wrong[i], BANP_DATES_AUTO, &days))
            fail_msg("%s", wrong[i]);
}

static void every_spelling_of_a_duration_gives_the_same_days(void **state) {
    (void)state;
    static const struct {
        double seconds;
        const char *spellings[12];
    } cases[] = {{5400,
                  {"01:30:00", "1:30", "0 days 01:30:00", "90 min", "1.5h", "1,5 Hours", "1h 30m", "1h30m0s",
                   "PT1H30M", "P0DT1H30M0S", "1:30 AM", "5400 secs"}},
                 {47100, {"13:05:00", "13:05", "1:05 PM", "13:05:00Z", "1:05:00pm"}},
                 {178200, {"2 days 01:30:00", "2 days, 1:30:00", "49:30:00", "2d 1h 30m", "P2DT90M"}},
                 {-5400, {"-01:30:00", "-1 days +22:30:00", "-1 day, 22:30:00", "-1h 30min", "-PT1.5H"}},
                 {-91800, {"-2 days +22:30:00", "-1 days -01:30:00"}},
                 {270.25, {"00:04:30.25", "4:30.25", "0:04:30,250", "270250ms"}},
                 {1209600, {"14 days 00:00:00", "14 days", "2 weeks", "P2W"}},
                 {0, {"00:00:00", "0", "0 days"}}};
    static const char *const wrong[] = {
        "",  "5",  "1:2", "1:80", "1:30:",  "1:30:00:00", "1.5:30",  "3D", "6M",    "2 months", "P1M",
        "P", "PT", "P1H", "P1",   "30m 1h", "1h 30",      "1,000 h", "h",  "5 mss", "1 day 5"};
    double days;
    char text[BANP_TEXT_SIZE];
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        for (size_t k = 0; k < BANP_COUNT(cases->spellings) && cases[i].spellings[k]; k++)
            if (!banp_duration_read(cases[i].spellings[k], &days) || days != cases[i].seconds / 86400)
                fail_msg("%s", cases[i].spellings[k]);
        banp_duration_format(cases[i].seconds / 86400, text);
        assert_string_equal(text, cases[i].spellings[0]);
    }
    for (size_t i = 0; i < BANP_COUNT(wrong); i++)
        if (banp_duration_read(wrong[i], &days))
            fail_msg("%s", wrong[i]);
}

static void written_durations_read_back_exactly(void **state) {
    (void)state;
    banp_random random = {1};
    for (int i = 0; i < 50000; i++) {
        char text[BANP_TEXT_SIZE];
        double microseconds = rint(banp_random_normal(&random) * pow(10, i % 13)),
               days = microseconds / 86400e6, read;
        size_t length = banp_duration_format(days, text);
        assert_int_equal(length, strlen(text));
        assert_true(banp_duration_read(text, &read) && read == days);
    }
}

/* A table whose input, or else output, holds `cells`, which semicolons part, in each of `tasks` tasks. */
static banp_status fit_cells(const char *cells, bool input, int tasks, banp_data **data, banp_error *error) {
    static char text[1 << 15];
    char *end = text + sprintf(text, "id|%s\n", input ? "x|y" : "y|x");
    for (int task = 0, row = 0; task < tasks; task++)
        for (const char *cell = cells; *cell; cell += *cell == ';') {
            int length = (int)strcspn(cell, ";");
            end += sprintf(end, "%d|%.*s|%d\n", row % 2, length, cell, row % 7);
            row++;
            cell += length;
        }
    return fit_text(text, &(banp_roles){ROLES}, data, error);
}

static void assert_kind(const char *cells, bool input, banp_column_kind kind) {
    banp_data *data;
    banp_error error;
    if (fit_cells(cells, input, 2, &data, &error) != BANP_OK)
        fail_msg("%s", error.message);
    if (banp_schema_column(banp_data_schema(data), !input)->kind != kind)
        fail_msg("%s is no %s", cells, banp_kind_name(kind));
    banp_data_free(data);
}

static void assert_refused(const char *cells, bool input, const char *cause) {
    banp_data *data;
    banp_error error;
    if (fit_cells(cells, input, 1, &data, &error) != BANP_BAD_DATA)
        fail_msg("%s was read", cells);
    assert_mentions(error, cause);
}

static void a_column_takes_the_kind_of_its_cells(void **state) {
    (void)state;
    static const char *const dates[] = {"2015Q1;2015Q2;NA", "Nov-19;Dec-19;Jan-20", "Jun-97;Jun-98",
                                        "Dec-99;Jan-00"};
    static const char *const durations[] = {"08:00;13:05;-", "0 days 01:30:00;1 days", "0;30 min;1 h;24 h",
                                            "9:00 AM;1:05 PM"};
    static const char *const categories[] = {"<65;>= 65",
                                             "≤10;11–20;>20",
                                             "18-25;26-35;65+",
                                             "(0,10];(10,20]",
                                             "[0.5, 1.5);[1.5, 9)",
                                             "0;1;2;3+",
                                             "1;2;>2;NA",
                                             "<1 year;1-5 years",
                                             "baseline;2 weeks;4 weeks",
                                             "20s;30s;40s",
                                             "1m;3m;6m",
                                             "2D;3D",
                                             "Q1;Q2",
                                             "2011-12;2012-13;2013-14"};
    for (size_t i = 0; i < BANP_COUNT(dates); i++)
        assert_kind(dates[i], true, BANP_DATE);
    for (size_t i = 0; i < BANP_COUNT(durations); i++)
        assert_kind(durations[i], true, BANP_DURATION);
    for (size_t i = 0; i < BANP_COUNT(categories); i++)
        assert_kind(categories[i], true, BANP_CATEGORY);
    assert_kind("1:02:10;0:58:30", false, BANP_DURATION);
}

static void what_could_be_read_two_ways_is_refused(void **state) {
    (void)state;
    assert_refused("1:02:10;58:30", true, "line 3, column 'x': '58:30' may be hours and minutes, or minutes");
    assert_refused("4:30;5:10", false, "column 'y': '4:30' may be hours");
    assert_refused("Jan-20;Jan-21;Jan-22", true, "in 'Jan-20' the number may be a year or a day");
    assert_refused("Jan 23;Jan 30;Feb 06", true, "a year or a day");
    assert_refused("Dec-39;Jan-40", true, "either century");
    assert_refused("21/03/14;21/03/15", true, "the year may come first");
    assert_refused("01:00:00;02:00:00;90", true, "'90' is not a duration");
    assert_refused("2015Q1;2015Q2;2015Q5", true, "'2015Q5' is not a date");
    assert_refused("1:10;1:20;1:80", true, "--categorical");
    assert_refused("<0.1;<0.1;<0.1;0.4", true, "censored");
    assert_refused("1;2;1:30", false, "'1:30' is not a finite number");
}

static void decades_of_months_or_quarters_are_no_days(void **state) {
    (void)state;
    static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    for (int step = 1; step <= 3; step += 2) {
        char cells[4096], *end = cells;
        for (int month = 14; month < 26 * 12; month += step)
            end += sprintf(end, "%.3s-%02d;", &names[(size_t)(month % 12) * 3], month / 12);
        assert_kind(cells, true, BANP_DATE);
    }
}

static void categories_must_recur_unless_the_user_insists(void **state) {
    (void)state;
    char text[1024], *end = text + sprintf(text, "id|x|y\n");
    for (int row = 0; row < 40; row++)
        end += sprintf(end, "%d|%d mg|1\n", row % 4, 5 + row % 36);
    banp_data *data;
    banp_error error;
    assert_int_equal(fit_text(text, &(banp_roles){ROLES}, &data, &error), BANP_BAD_DATA);
    assert_mentions(error, "line 2, column 'x': '5 mg' is not a number");
    assert_mentions(error, "36 in 40 rows");
    assert_int_equal(fit_text(text, &(banp_roles){ROLES, .categorical = NAMES("x")}, &data, NULL), BANP_OK);
    banp_data_free(data);
}

static void a_model_reads_a_column_as_it_was_trained_to(void **state) {
    (void)state;
    banp_data *names, *days;
    assert_int_equal(fit_text("id|x|y\na|2015Q1|1\nb|2015Q2|2\n",
                              &(banp_roles){ROLES, .categorical = NAMES("x")}, &names, NULL),
                     BANP_OK);
    assert_int_equal(fit_text("id|x|y\na|0.5|1\nb|2|2\n", &(banp_roles){ROLES}, &days, NULL), BANP_OK);
    banp_table *table = table_of("x\n2015Q2\n");
    double x;
    assert_int_equal(banp_table_points(table, banp_data_schema(names), BANP_QUERY, &x, NULL, NULL), BANP_OK);
    assert_close(x, 1, 0);
    banp_table_free(table);
    assert_int_equal(banp_table_create("frame", &table, NULL), BANP_OK);
    assert_int_equal(banp_table_add_durations(table, "x", (double[]){0.25}, 1, NULL), BANP_OK);
    assert_int_equal(banp_table_points(table, banp_data_schema(days), BANP_QUERY, &x, NULL, NULL), BANP_OK);
    assert_close(x, 0.25, 0);
    banp_table_free(table);
    banp_data_free(names);
    banp_data_free(days);
}

static void ranges_may_hold_colons(void **state) {
    (void)state;
    static const struct {
        banp_column_kind kind;
        char text[48];
        double first, last, step;
    } cases[] = {{BANP_NUMBER, "1:2.5:0.5", 1, 2.5, 0.5},
                 {BANP_NUMBER, "-1..2", -1, 2, NAN},
                 {BANP_DURATION, "06:00..12:00..00:45", 0.25, 0.5, 0.03125},
                 {BANP_DURATION, "0:36h:90m", 0, 1.5, 0.0625},
                 {BANP_DURATION, "06:00:00", 0.25, 0.25, NAN},
                 {BANP_DATE, "1970-01-02:1970Q2:7", 1, 90, 7},
                 {BANP_DATE, "1970-01-01T12:00..1970-01-03..6h", 0.5, 2, 0.25}};
    double ends[2], step;
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        char text[sizeof cases->text];
        memcpy(text, cases[i].text, sizeof text);
        assert_int_equal(banp_column_parse_range(&(banp_column){.name = "t", .kind = cases[i].kind}, text,
                                                 ends, &step, NULL),
                         BANP_OK);
        assert_true(ends[0] == cases[i].first && ends[1] == cases[i].last);
        assert_true(isnan(step) ? isnan(cases[i].step) : step == cases[i].step);
    }
    banp_error error;
    assert_int_equal(banp_column_parse_range(&(banp_column){.name = "t", .kind = BANP_DURATION},
                                             (char[]){"08:00:12:00"}, ends, &step, &error),
                     BANP_BAD_DATA);
    assert_mentions(error, "FIRST..LAST..STEP");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_is_its_first_day),
        cmocka_unit_test(every_spelling_of_a_duration_gives_the_same_days),
        cmocka_unit_test(written_durations_read_back_exactly),
        cmocka_unit_test(a_column_takes_the_kind_of_its_cells),
        cmocka_unit_test(what_could_be_read_two_ways_is_refused),
        cmocka_unit_test(decades_of_months_or_quarters_are_no_days),
        cmocka_unit_test(categories_must_recur_unless_the_user_insists),
        cmocka_unit_test(a_model_reads_a_column_as_it_was_trained_to),
        cmocka_unit_test(ranges_may_hold_colons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
