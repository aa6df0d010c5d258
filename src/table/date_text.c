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

/* Value 0 if it is no month. Three letters or more will do. */
static part take_month(const char **text) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int month = 0; month < 12; month++) {
        size_t length = 0;
        while (banp_is_letter((*text)[length]) && ((*text)[length] | 32) == months[month][length])
            length++;
        if (length >= 3 && !banp_is_letter((*text)[length])) {
            *text += length;
            return (part){month + 1, 0};
        }
    }
    return (part){0, 0};
}

static part take_part(const char **text) {
    return banp_is_digit(**text) ? take_number(text) : take_month(text);
}

/* Returns the separator's first character, or 0 if there is none. */
static char take_separator(const char **text) {
    char first = **text;
    if (first != '-' && first != '/' && first != '.' && first != ',' && first != ' ')
        return 0;
    *text += 1 + ((*text)[1] == ' ');
    return first;
}

static bool count_days(part year, part month, part day, double *days) {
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

static bool take_day(const char **text, banp_date_order order, double *days) {
    part first = take_part(text);
    char separator = take_separator(text);
    part second = take_part(text), first_of_month = {1, 1};
    if (!separator || !first.value)
        return false;
    if (!**text) /* 2021-03 or Mar 2021 */
        return first.digits
                   ? separator == '-' && second.digits == 2 && count_days(first, second, first_of_month, days)
                   : count_days(second, first, first_of_month, days);
    if (!take_separator(text))
        return false;
    part third = take_number(text);
    if (first.digits == 4)
        return count_days(first, second, third, days);
    if (!first.digits || !second.digits)
        order = first.digits ? BANP_DAY_FIRST : BANP_MONTH_FIRST;
    else if (order == BANP_DATES_AUTO && (separator == '.' || first.value == second.value))
        order = BANP_DAY_FIRST;
    if (order == BANP_DAY_FIRST)
        return count_days(third, second, first, days);
    return order == BANP_MONTH_FIRST && count_days(third, first, second, days);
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

/* Z, UTC, +02, +0200, +02:00 or nothing, and then the end of the text. */
static bool take_zone(const char *text, double *seconds) {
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
    *seconds -= sign * (3600.0 * hours.value + 60.0 * minutes.value);
    return !*text && hours.digits == 2 && hours.value < 24 && minutes.digits == 2 && minutes.value < 60;
}

static bool read_time(const char *text, double *seconds) {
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
    return take_zone(text, seconds);
}

bool banp_date_read(const char *text, banp_date_order order, double *days) {
    double seconds = 0;
    if (!take_day(&text, order, days))
        return false;
    if (!*text)
        return true;
    if (*text == 'T')
        text++;
    else if (!take_separator(&text))
        return false;
    if (!read_time(text, &seconds))
        return false;
    *days = (*days * DAY_SECONDS + seconds) / DAY_SECONDS;
    return true;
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
