/* Dates to and from text, in the Gregorian calendar and in UTC unless the text gives an offset. */
#include "base/numbers.h"
#include "table/notation.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { DAY_SECONDS = 86400 };

/* One of a date's parts: a number, or a month's name (with no digits). */
typedef struct part {
    int value, digits;
} part;

static part take_number(const char **text) {
    part taken = {0, 0};
    for (; banp_is_digit(**text) && taken.digits < 9; ++*text, taken.digits++)
        taken.value = taken.value * 10 + (**text - '0');
    return taken;
}

/* Which of the names the text begins with, from 1, or else 0. Three letters or more will do. */
static int take_name(const char **text, const char *const *names, int count) {
    for (int i = 0; i < count; i++) {
        size_t length = 0;
        while (banp_is_letter((*text)[length]) && ((*text)[length] | 32) == names[i][length])
            length++;
        if (length >= 3 && !banp_is_letter((*text)[length])) {
            *text += length;
            return i + 1;
        }
    }
    return 0;
}

static bool take_word(const char **text, const char *word) {
    const char *start = *text + (**text == ' ');
    size_t length = 0;
    while (word[length] && (start[length] | 32) == word[length])
        length++;
    if (word[length])
        return false;
    *text = start + length;
    return true;
}

/* Value 0 if there is none. A number may be an ordinal, such as 14th. */
static part take_part(const char **text) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    if (!banp_is_digit(**text))
        return (part){take_name(text, months, 12), 0};
    part number = take_number(text);
    if (banp_is_letter(**text))
        (void)(take_word(text, "st") || take_word(text, "nd") || take_word(text, "rd") ||
               take_word(text, "th"));
    return number;
}

/* Returns the separator's first character, or 0 if there is none. */
static char take_separator(const char **text) {
    char first = **text;
    if (first != '-' && first != '/' && first != '.' && first != ',' && first != ' ')
        return 0;
    *text += 1 + ((*text)[1] == ' ');
    return first;
}

static inline bool count_days(part year, part month, part day, double *days) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year.digits != 4 || year.value < 1 || month.digits > 2 || month.value < 1 || month.value > 12 ||
        day.digits < 1 || day.digits > 2)
        return false;
    int leap = year.value % 4 == 0 && (year.value % 100 != 0 || year.value % 400 == 0), past = year.value - 1;
    int length = before[month.value] - before[month.value - 1] + (leap && month.value == 2);
    int since_year_one = 365 * past + past / 4 - past / 100 + past / 400 + before[month.value - 1] +
                         (leap && month.value > 2) + day.value - 1;
    *days = since_year_one - 719162;
    return day.value >= 1 && day.value <= length;
}

static part with_century(part year) {
    return year.digits == 2 ? (part){year.value + (year.value < 40 ? 2000 : 1900), 4} : year;
}

static banp_date_spelling spelt(bool valid, banp_date_spelling spelling) {
    return valid ? spelling : BANP_NO_DATE;
}

/* 2021-03, 03/2021, Mar 2021 or Mar-21. With a point between two numbers, it would be a decimal. */
static banp_date_spelling count_month(part first, char separator, part second, double *days) {
    part year = first.digits == 4 ? first : second, month = first.digits == 4 ? second : first, day = {1, 1};
    if (!first.digits && second.digits == 2)
        return spelt(separator && count_days(with_century(year), month, day, days),
                     BANP_MONTH_AND_TWO_DIGITS);
    bool marked = !month.digits || ((separator == '-' || separator == '/') && second.digits >= 2);
    return spelt(marked && count_days(year, month, day, days), BANP_PLAIN_DATE);
}

static banp_date_spelling take_day(const char **text, banp_date_order order, double *days) {
    part first = take_part(text);
    char separator = take_separator(text);
    if (!first.digits && **text == '\'')
        separator = *(*text)++;
    part second = take_part(text);
    bool named = !first.digits || !second.digits;
    if (!first.value || (!separator && !named))
        return BANP_NO_DATE;
    if (!**text)
        return count_month(first, separator, second, days);
    if (!take_separator(text) && second.digits)
        return BANP_NO_DATE;
    part third = take_number(text);
    if (first.digits == 4)
        return spelt(count_days(first, second, third, days), BANP_PLAIN_DATE);
    if (named)
        order = first.digits ? BANP_DAY_FIRST : BANP_MONTH_FIRST;
    else if (order == BANP_DATES_AUTO && third.digits == 4 &&
             (separator == '.' || first.value == second.value))
        order = BANP_DAY_FIRST;
    bool day_first = order == BANP_DAY_FIRST;
    return spelt(order != BANP_DATES_AUTO && count_days(with_century(third), day_first ? second : first,
                                                        day_first ? first : second, days),
                 named || third.digits == 4 ? BANP_PLAIN_DATE : BANP_THREE_SHORT_NUMBERS);
}

/* The Monday of ISO 8601's week 1, which holds 4 January. Day 0 was a Thursday. */
static double first_monday(int year) {
    double fourth = 0;
    count_days((part){year, 4}, (part){1, 1}, (part){4, 1}, &fourth);
    return 7 * floor((fourth + 3) / 7) - 3;
}

/* Half-year, quarter, month or week `index` of a year that is near enough not to be part of a code. */
static bool count_period(part year, char unit, part index, double *days) {
    if (year.digits != 4 || year.value < 1600 || year.value > 2200 || index.digits > 2 || index.value < 1)
        return false;
    if (unit == 'w') {
        *days = first_monday(year.value) + 7 * (index.value - 1);
        return *days < first_monday(year.value + 1);
    }
    int months = unit == 'h' || unit == 's' ? 6 : unit == 'q' ? 3 : 1;
    return (months > 1 || unit == 'm') &&
           count_days(year, (part){months * (index.value - 1) + 1, 2}, (part){1, 1}, days);
}

/* 2015Q1, 2015-H2, 2015M03, 2015-W05, 2015-W05-3, Q1 2015 or 1Q2015. */
static bool read_period(const char *text, double *days) {
    part before = take_number(&text);
    if (before.digits == 4)
        take_separator(&text);
    if (!banp_is_letter(*text))
        return false;
    char unit = (char)(*text++ | 32);
    if (before.digits == 4) {
        if (!count_period(before, unit, take_number(&text), days))
            return false;
        bool weekday = unit == 'w' && text[0] == '-' && text[1] >= '1' && text[1] <= '7';
        *days += weekday ? text[1] - '1' : 0;
        return !text[weekday ? 2 : 0];
    }
    part index = before.digits ? before : take_number(&text);
    take_separator(&text);
    return (unit == 'q' || unit == 'h') && count_period(take_number(&text), unit, index, days) && !*text;
}

/* Z, UTC, +02, +0200, +02:00 or nothing, and then the end of the text. */
static bool take_zone(const char *text, double *seconds, double *offset) {
    *offset = *text ? 0 : NAN;
    if (!*text || take_word(&text, "z") || take_word(&text, "utc") || take_word(&text, "gmt"))
        return !*text;
    text += *text == ' ';
    if (*text != '+' && *text != '-')
        return false;
    int sign = *text++ == '-' ? -1 : 1;
    part hours = take_number(&text), minutes = {0, 2};
    if (hours.digits == 4) {
        minutes.value = hours.value % 100;
        hours = (part){hours.value / 100, 2};
    } else if (*text == ':') {
        text++;
        minutes = take_number(&text);
    }
    *offset = sign * (60.0 * hours.value + minutes.value);
    *seconds -= 60 * *offset;
    return !*text && hours.digits == 2 && hours.value < 24 && minutes.digits == 2 && minutes.value < 60;
}

static bool read_time(const char *text, double *seconds, double *offset) {
    part hour = take_number(&text), second = {0, 2}, fraction = {0, 0};
    if (*text++ != ':')
        return false;
    part minute = take_number(&text);
    if (*text == ':') {
        text++;
        second = take_number(&text);
        if (*text == '.' || *text == ',') {
            text++;
            fraction = take_number(&text);
        }
    }
    bool afternoon = take_word(&text, "pm"), twelve_hours = afternoon || take_word(&text, "am");
    if (!hour.digits || hour.value > (twelve_hours ? 12 : 24) || minute.digits != 2 || minute.value > 59 ||
        second.digits != 2 || second.value > 60)
        return false;
    if (twelve_hours)
        hour.value = hour.value % 12 + 12 * afternoon;
    *seconds = 3600 * hour.value + 60 * minute.value + second.value;
    if (fraction.value)
        *seconds += fraction.value / pow(10, fraction.digits);
    return take_zone(text, seconds, offset);
}

bool banp_time_read(const char *text, double *seconds) {
    double offset;
    return read_time(text, seconds, &offset);
}

static void skip_weekday(const char **text) {
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    if (banp_is_letter(**text) && take_name(text, weekdays, 7))
        take_separator(text);
}

/* What follows the day: a time, or the slash and last day with which a week is written. */
static bool read_rest(const char *text, double *days, double *offset) {
    double seconds, last;
    if (*text == '/') {
        text++;
        return take_day(&text, BANP_DATES_AUTO, &last) && !*text && last >= *days;
    }
    if (*text == 'T' || *text == ':')
        text++;
    else if (!take_separator(&text))
        return false;
    if (!read_time(text, &seconds, offset))
        return false;
    *days = (*days * DAY_SECONDS + seconds) / DAY_SECONDS;
    return true;
}

static inline int two_digits(const char *text) {
    return 10 * (text[0] - '0') + text[1] - '0';
}

/* Most dates begin as 2021-03-14 does, and need no search. */
static bool take_iso_day(const char **text, double *days) {
    static const char shape[] = "0000-00-00";
    const char *own = *text;
#pragma GCC unroll 11
    for (size_t i = 0; i < sizeof shape; i++)
        if (shape[i] == '-' ? own[i] != '-' : banp_is_digit(own[i]) != (shape[i] == '0'))
            return false;
    *text += sizeof shape - 1;
    return count_days((part){100 * two_digits(own) + two_digits(own + 2), 4}, (part){two_digits(own + 5), 2},
                      (part){two_digits(own + 8), 2}, days);
}

banp_date_spelling banp_date_read(const char *text, banp_date_order order, double *days) {
    double offset;
    return banp_date_read_zoned(text, order, days, &offset);
}

banp_date_spelling banp_date_read_zoned(const char *text, banp_date_order order, double *days,
                                        double *offset) {
    *offset = NAN;
    const char *rest = text;
    banp_date_spelling spelling = BANP_PLAIN_DATE;
    if (!take_iso_day(&rest, days)) {
        rest = text;
        skip_weekday(&rest);
        spelling = take_day(&rest, order, days);
    }
    if (!spelling)
        return spelt(read_period(text, days), BANP_PLAIN_DATE);
    return spelt(!*rest || read_rest(rest, days, offset), spelling);
}

size_t banp_date_format(double days_since_1970, char text[BANP_TEXT_SIZE]) {
    if (!(days_since_1970 >= -719162 && days_since_1970 < 2932896)) /* the years 1 to 9999 */
        return banp_number_format(days_since_1970, 0, text);
    double milliseconds = round(days_since_1970 * DAY_SECONDS * 1000);
    time_t seconds = (time_t)floor(milliseconds / 1000);
    int fraction = (int)(milliseconds - 1000 * (double)seconds);
    struct tm date;
    gmtime_r(&seconds, &date);
    int length =
        snprintf(text, BANP_TEXT_SIZE, "%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday);
    if (fraction || seconds % DAY_SECONDS)
        length += snprintf(text + length, 10, "T%02d:%02d:%02d", date.tm_hour, date.tm_min, date.tm_sec);
    if (fraction)
        length += snprintf(text + length, 8, ".%03d", fraction);
    return (size_t)length;
}
