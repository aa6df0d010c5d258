/* How people and banp spell numbers, dates, durations and blanks. Nothing here depends on the locale. */
#ifndef BANP_TABLE_NOTATION_H
#define BANP_TABLE_NOTATION_H

#include "banp/data.h"

/* The writers return the length. This one gives the shortest text that reads back as `value`; with `digits`
 * from 1 to 17, at most that many digits. */
size_t banp_number_format(double value, int digits, char text[BANP_TEXT_SIZE]);
/* 2021-03-14, with the time of day unless it is midnight. */
size_t banp_date_format(double days_since_1970, char text[BANP_TEXT_SIZE]);
/* 01:30:00, or 2 days 06:00:00.5 */
size_t banp_duration_format(double days, char text[BANP_TEXT_SIZE]);
/* False unless all of `text` is one finite number, with a decimal point if any and no thousands marks. */
bool banp_number_parse(const char *text, double *value);

/* A finite number with this decimal mark (a point for AUTO), whose thousands may be set apart. */
bool banp_number_read(const char *text, banp_decimal decimal, double *value);

typedef enum banp_date_spelling {
    BANP_NO_DATE,
    BANP_PLAIN_DATE,
    BANP_MONTH_AND_TWO_DIGITS, /* Jan-20, read as a month, though it could be a day */
    BANP_THREE_SHORT_NUMBERS   /* 14/03/21, where even the year could come first */
} banp_date_spelling;

/* A date with an optional time and zone, or the start of a period such as 2015Q1, as days since 1970.
 * 03/04/2021 and 14/03/21 need an order other than AUTO. A year of two digits lies in 1940 .. 2039. */
banp_date_spelling banp_date_read(const char *text, banp_date_order order, double *days);

/* The same, with the minutes by which its zone is ahead of UTC, or NaN if it names none. */
banp_date_spelling banp_date_read_zoned(const char *text, banp_date_order order, double *days,
                                        double *offset);

/* A time of day with an optional zone, such as 1:05 PM or 13:05:00Z, as seconds since midnight in UTC. */
bool banp_time_read(const char *text, double *seconds);

typedef enum banp_duration_spelling {
    BANP_NO_DURATION,
    BANP_CLOCK,       /* 1:30:00, 0 days 01:30:00, 4:30.5 or 1:05 PM */
    BANP_SHORT_CLOCK, /* 13:05, read as hours and minutes, though it could be minutes and seconds */
    BANP_UNITS,       /* 90 min, 1h 30m or PT1H30M */
    BANP_LETTER_ALONE /* 5m or 30s, which could be metres or an age; and 0 */
} banp_duration_spelling;

/* A duration, or a time of day as the time since midnight, in days. */
banp_duration_spelling banp_duration_read(const char *text, double *days);

/* Whether the text is a number under either decimal mark, and a date in either order. */
static inline bool banp_text_is_number(const char *text) {
    double value;
    return banp_number_read(text, BANP_DECIMAL_POINT, &value) ||
           banp_number_read(text, BANP_DECIMAL_COMMA, &value);
}

static inline bool banp_text_is_date(const char *text) {
    double days;
    return banp_date_read(text, BANP_DAY_FIRST, &days) || banp_date_read(text, BANP_MONTH_FIRST, &days);
}

/* −1 if the text begins with <, <= or ≤, 1 for their opposites, and otherwise 0. Unless NULL, *rest is what
 * follows the sign and its spaces. */
int banp_limit_side(const char *text, const char **rest);

/* Whether the text is a number, a date or a duration, or is meant as one, like 12%. */
bool banp_text_is_value(const char *text);

/* NA, null and the like. Among numbers and dates, also what could otherwise name a category: none, -, ? */
bool banp_text_is_blank(const char *text, bool among_numbers);

/* Whether two names are equal but for outer spaces and the case of Latin, Greek and Cyrillic letters. */
bool banp_names_match(const char *first, const char *second);

/* The index of `name`, or else of the first that matches it, or else −1. */
int banp_names_find(banp_names names, const char *name);

/* Names for a message, with commas between; "..." stands for those that do not fit. Starts as all zero. */
typedef struct banp_listing {
    char text[512];
    bool full;
} banp_listing;

void banp_listing_add(banp_listing *listing, const char *name);

static inline bool banp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool banp_is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

#endif
