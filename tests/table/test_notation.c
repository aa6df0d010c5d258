#include "base/random.h"
#include "support/check.h"
#include "table/notation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Half of them have any bits at all, and half an everyday size. */
static double random_double(banp_random *random) {
    uint64_t bits = banp_random_bits(random);
    double value;
    memcpy(&value, &bits, sizeof value);
    return bits & 1024 && isfinite(value) ? value
                                          : banp_random_normal(random) * pow(10, (int)(bits % 40) - 20);
}

static void numbers_are_read_as_strtod_reads_them(void **state) {
    (void)state;
    banp_random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[64];
        double value;
        snprintf(text, sizeof text, "%.*g", 1 + i % 19, random_double(&random));
        double expected = strtod(text, NULL);
        assert_int_equal(banp_number_parse(text, &value), isfinite(expected) != 0);
        assert_true(value == expected);
        assert_true(!isfinite(expected) ||
                    (banp_number_read(text, BANP_DECIMAL_POINT, &value) && value == expected));
    }
}

static void written_numbers_read_back_exactly(void **state) {
    (void)state;
    banp_random random = {2};
    for (int i = 0; i < 100000; i++) {
        char text[BANP_TEXT_SIZE];
        double value = random_double(&random);
        size_t length = banp_number_format(value, 0, text);
        assert_int_equal(length, strlen(text));
        assert_true(strtod(text, NULL) == value);
        banp_number_format(value, 8, text);
        assert_true(fabs(strtod(text, NULL) - value) <= 5.01e-8 * fabs(value));
    }
}

static void numbers_are_written_plainly(void **state) {
    (void)state;
    static const struct {
        double value;
        int digits;
        const char *text;
    } cases[] = {{0.1, 0, "0.1"},         {-1500, 0, "-1500"},
                 {0.00025, 0, "0.00025"}, {1e-9, 0, "1e-9"},
                 {2.5e22, 0, "2.5e22"},   {9.9999, 3, "10"},
                 {2.0 / 3, 4, "0.6667"},  {1e9 + 0.125, 0, "1000000000.125"},
                 {-0.0, 0, "0"}};
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        char text[BANP_TEXT_SIZE];
        banp_number_format(cases[i].value, cases[i].digits, text);
        assert_string_equal(text, cases[i].text);
    }
}

static void each_decimal_mark_has_its_spellings(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double values[2]; /* with a point, with a comma */
    } cases[] = {{"1,234.5", {1234.5, NAN}},
                 {"1.234,5", {NAN, 1234.5}},
                 {"1,234", {1234, 1.234}},
                 {"0,234", {NAN, 0.234}},
                 {"1\u00a0234,5", {NAN, 1234.5}},
                 {"1'234.5", {1234.5, NAN}},
                 {"−2", {-2, -2}},
                 {"+.5", {0.5, NAN}},
                 {"1,5E-3", {NAN, 0.0015}},
                 {"1,23,456", {NAN, NAN}},
                 {"inf", {NAN, NAN}},
                 {"1e999", {NAN, NAN}},
                 {"0x10", {NAN, NAN}},
                 {"1e", {NAN, NAN}},
                 {".", {NAN, NAN}},
                 {"5-", {NAN, NAN}},
                 {"", {NAN, NAN}}};
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        for (int comma = 0; comma < 2; comma++) {
            double value, expected = cases[i].values[comma];
            bool read =
                banp_number_read(cases[i].text, comma ? BANP_DECIMAL_COMMA : BANP_DECIMAL_POINT, &value);
            assert_true(read ? value == expected : isnan(expected));
        }
    }
}

static void dates_have_many_spellings(void **state) {
    (void)state;
    static const char *const midnight[] = {"2021-03-14",
                                           "2021/3/14",
                                           "14.03.2021",
                                           "14 Mar 2021",
                                           "14-MAR-2021",
                                           "March 14, 2021",
                                           "14. March 2021",
                                           "2021-03-14T00:00:00Z",
                                           "2021-03-14 12:00 AM",
                                           "2021-03-14T02:30+02:30",
                                           "2021-03-13 19:00:00.000 -0500"};
    static const char *const wrong[] = {"2021-02-29", "2021-13-01",       "03/04/2021",  "14/03/21",
                                        "2021",       "2021-03-14 25:00", "2021-03-14x", "14 Mars 2021",
                                        "2021.03",    "2021-03-14T"};
    double days;
    for (size_t i = 0; i < BANP_COUNT(midnight); i++)
        assert_true(banp_date_read(midnight[i], BANP_DATES_AUTO, &days) && days == 18700);
    for (size_t i = 0; i < BANP_COUNT(wrong); i++)
        assert_false(banp_date_read(wrong[i], BANP_DATES_AUTO, &days));
    assert_true(banp_date_read("03/04/2021 6:00 pm", BANP_DAY_FIRST, &days) && days == 18720.75);
    assert_true(banp_date_read("03/04/2021", BANP_MONTH_FIRST, &days) && days == 18690);
    assert_true(banp_date_read("2021-03", BANP_DATES_AUTO, &days) && days == 18687);
}

static void dates_agree_with_the_system_calendar(void **state) {
    (void)state;
    for (int day = -150000; day < 150000; day += 7) {
        char text[BANP_TEXT_SIZE];
        double days = day + abs(day % 5) * 0.123456, read;
        banp_date_format(days, text);
        assert_true(banp_date_read(text, BANP_DATES_AUTO, &read));
        assert_true(fabs(read - days) < 1e-3 / 86400);
    }
}

static void names_match_in_any_case(void **state) {
    (void)state;
    assert_true(banp_names_match(" Größe ", "GRÖßE"));
    assert_true(banp_names_match("Время", "ВРЕМЯ"));
    assert_false(banp_names_match("x", "x1"));
    assert_false(banp_names_match("a b", "ab"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(written_numbers_read_back_exactly),
        cmocka_unit_test(numbers_are_written_plainly),
        cmocka_unit_test(each_decimal_mark_has_its_spellings),
        cmocka_unit_test(dates_have_many_spellings),
        cmocka_unit_test(dates_agree_with_the_system_calendar),
        cmocka_unit_test(names_match_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
