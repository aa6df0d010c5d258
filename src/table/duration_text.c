/* Durations to and from text. They are summed in nanoseconds and divided once, as a data frame's are, so that
 * every spelling of a duration gives the same double. */
#include "base/numbers.h"
#include "table/notation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SECOND 1e9
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Months and years have no fixed length. */
static const struct unit {
    const char *names[5];
    double size;
} units[] = {{{"w", "wk", "week"}, 7 * DAY},
             {{"d", "day"}, DAY},
             {{"h", "hr", "hour"}, HOUR},
             {{"m", "min", "minute"}, MINUTE},
             {{"s", "sec", "second"}, SECOND},
             {{"ms", "msec", "millisecond"}, 1e6},
             {{"us", "µs", "μs", "usec", "microsecond"}, 1e3},
             {{"ns", "nanosecond"}, 1}};

static const char digits[] = "0123456789";

static double take_sign(const char **text) {
    char first = **text;
    *text += first == '-' || first == '+';
    return first == '-' ? -1 : 1;
}

/* Digits with an optional fraction. A comma before three digits may be for thousands, and ends the amount. */
static bool take_amount(const char **text, bool in_clock, double *amount) {
    size_t whole = strspn(*text, digits), length = whole;
    size_t fraction = (*text)[whole] == '.' || (*text)[whole] == ',' ? strspn(*text + whole + 1, digits) : 0;
    if (fraction && (in_clock || (*text)[whole] == '.' || fraction != 3))
        length += 1 + fraction;
    char number[BANP_TEXT_SIZE];
    if (!whole || length >= sizeof number)
        return false;
    memcpy(number, *text, length);
    number[whole] = '.';
    number[length] = 0;
    *text += length;
    return banp_number_parse(number, amount);
}

/* The unit's size, or 0. A word of three letters or more may be plural, and in any case; 3D and 6M are no
 * durations. */
static double take_unit(const char **text) {
    size_t length = strcspn(*text, "0123456789 ,+-");
    for (size_t i = 0; i < BANP_COUNT(units); i++)
        for (size_t k = 0; k < BANP_COUNT(units->names) && units[i].names[k]; k++) {
            const char *name = units[i].names[k];
            size_t size = strlen(name);
            bool plural =
                length == size + 1 && size > 1 && name[size - 1] != 's' && ((*text)[size] | 32) == 's';
            if ((length == size || plural) && (length > 2 ? strncasecmp : strncmp)(*text, name, size) == 0) {
                *text += length;
                return units[i].size;
            }
        }
    return 0;
}

/* H:MM, H:MM:SS or M:SS.f, with any number of hours. */
static banp_duration_spelling read_clock(const char *text, double *span) {
    double fields[3], sign = take_sign(&text);
    int count = 0;
    bool fraction = false;
    do {
        const char *start = text += count > 0;
        size_t whole = strspn(text, digits);
        if (fraction || count == 3 || !take_amount(&text, true, &fields[count]) ||
            (count && (whole != 2 || fields[count] >= 60)))
            return BANP_NO_DURATION;
        fraction = text > start + whole;
        count++;
    } while (*text == ':');
    if (*text || count < 2)
        return BANP_NO_DURATION;
    double unit = count == 2 && fraction ? MINUTE : HOUR;
    for (int i = 0; i < count; i++) {
        *span += sign * rint(fields[i] * unit);
        unit /= 60;
    }
    return count == 2 && !fraction ? BANP_SHORT_CLOCK : BANP_CLOCK;
}

/* Amounts in falling units, and perhaps a clock. That has a sign of its own, as in −1 days +22:30:00. */
static banp_duration_spelling read_units(const char *text, double *span) {
    double sign = take_sign(&text), last = INFINITY, amount;
    for (int count = 1; take_amount(&text, false, &amount); count++) {
        const char *name = text += *text == ' ';
        double unit = take_unit(&text);
        if (unit == 0 || unit >= last)
            break;
        *span += sign * rint(amount * unit);
        last = unit;
        if (!*text)
            return count == 1 && (!strcmp(name, "m") || !strcmp(name, "s") || !strcmp(name, "w"))
                       ? BANP_LETTER_ALONE
                       : BANP_UNITS;
        text += strspn(text, ", ");
        if (unit == DAY && strchr(text, ':'))
            return read_clock(text, span) ? BANP_CLOCK : BANP_NO_DURATION;
    }
    return BANP_NO_DURATION;
}

/* ISO 8601, such as P2DT1H30M. It has a T, or is only weeks and days. */
static bool read_iso(const char *text, double *span) {
    static const char letters[] = "WDHMS";
    double sign = take_sign(&text), amount;
    if (*text++ != 'P')
        return false;
    bool timed = false;
    for (const char *next = letters; *text; text++) {
        if (*text == 'T' && !timed) {
            timed = true;
            text++;
        }
        if (!take_amount(&text, true, &amount) || !*text || !(next = strchr(next, *text)) ||
            (next - letters >= 2) != timed)
            return false;
        *span += sign * rint(amount * units[next++ - letters].size);
        if (!text[1])
            return true;
    }
    return false;
}

static banp_duration_spelling read_span(const char *text, double *span) {
    const char *start = text + (*text == '-' || *text == '+');
    if (*start == 'P')
        return read_iso(text, span) ? BANP_UNITS : BANP_NO_DURATION;
    if (start[strspn(start, digits)] != ':')
        return strcmp(text, "0") == 0 ? BANP_LETTER_ALONE : read_units(text, span);
    banp_duration_spelling spelling = read_clock(text, span);
    double seconds;
    if (spelling || !banp_time_read(text, &seconds))
        return spelling;
    *span = rint(seconds * SECOND);
    return BANP_CLOCK;
}

banp_duration_spelling banp_duration_read(const char *text, double *days) {
    double span = 0;
    banp_duration_spelling spelling = read_span(text, &span);
    *days = span / DAY;
    return spelling;
}

size_t banp_duration_format(double days, char text[BANP_TEXT_SIZE]) {
    if (!(fabs(days) < 1e8))
        return banp_number_format(days, 0, text);
    /* As many decimals of a second as a double holds for sure. */
    int decimals = fabs(days) < 1 ? 9 : fabs(days) < 1e3 ? 6 : fabs(days) < 1e6 ? 3 : 0;
    long long second = llrint(pow(10, decimals)), day = 86400 * second, ticks = llrint(days * (double)day);
    long long whole = ticks <= -day ? -((day - 1 - ticks) / day) : ticks / day,
              rest = llabs(ticks - whole * day);
    int length = whole ? snprintf(text, BANP_TEXT_SIZE, "%d days %s", (int)whole, whole < 0 ? "+" : "")
                       : snprintf(text, BANP_TEXT_SIZE, "%s", ticks < 0 ? "-" : "");
    int seconds = (int)(rest / second);
    length += snprintf(text + length, (size_t)(BANP_TEXT_SIZE - length), "%02d:%02d:%02d.%0*d",
                       seconds / 3600, seconds / 60 % 60, seconds % 60, decimals, (int)(rest % second));
    while (text[length - 1] == '0')
        length--;
    length -= text[length - 1] == '.';
    text[length] = 0;
    return (size_t)length;
}
