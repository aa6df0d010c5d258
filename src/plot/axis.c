#include "plot/axis.h"

#include "table/notation.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define DAY 86400.0
#define MONTH 30.437 /* days */

axis banp_axis_empty(const char *label, axis_kind kind) {
    return (axis){label, kind, INFINITY, -INFINITY, NULL};
}

axis banp_axis_of(const char *label, const banp_column *input) {
    if (input->kind == BANP_CATEGORY)
        return (axis){label, AXIS_CATEGORIES, -0.5, input->category_count - 0.5, input};
    return banp_axis_empty(label, input->kind == BANP_DATE       ? AXIS_DATES
                                  : input->kind == BANP_DURATION ? AXIS_DURATIONS
                                                                 : AXIS_NUMBERS);
}

void banp_axis_cover(axis *line, double value) {
    if (fabs(value) < 1e300) {
        line->low = fmin(line->low, value);
        line->high = fmax(line->high, value);
    }
}

axis banp_axis_padded(axis line, double margin) {
    if (line.low > line.high)
        line.low = line.high = 0;
    double length = line.high - line.low, size = fmax(fabs(line.low), fabs(line.high));
    double pad = length > fmax(1e-13 * size, 1e-290) ? margin * length : fmax(1, 1e-9 * size);
    line.low -= pad;
    line.high += pad;
    return line;
}

/* The least of 1, 2 and 5 times a power of ten that reaches `least`. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least))), leading = least / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

/* Takes the label that was written at marks->labels[marks->count], cut to `length`. */
static void keep_tick(ticks *marks, double value, size_t length) {
    marks->labels[marks->count][length] = '\0';
    marks->values[marks->count++] = value;
    if ((int)length > marks->longest)
        marks->longest = (int)length;
}

static void mark_steps(const axis *line, double step, ticks *marks) {
    double first = ceil(line->low / step);
    for (int i = 0; i < MAX_TICKS && (first + i) * step <= line->high; i++) {
        double value = (first + i) * step + 0.0; /* never −0 */
        char *label = marks->labels[marks->count];
        keep_tick(marks, value,
                  line->kind == AXIS_DATES       ? banp_date_format(value, label)
                  : line->kind == AXIS_DURATIONS ? banp_duration_format(value, label)
                                                 : banp_number_format(value, 15, label));
    }
}

/* The first days of every `step`-th month, labelled 2021-03 or 2021. */
static void mark_months(const axis *line, int step, ticks *marks) {
    for (int month = (int)floor(line->low / MONTH / step + 70.0 * 12 / step) * step; marks->count < MAX_TICKS;
         month += step) {
        struct tm date = {.tm_mon = month, .tm_mday = 1};
        double value = (double)timegm(&date) / DAY;
        if (value > line->high)
            return;
        if (value >= line->low) {
            size_t length = banp_date_format(value, marks->labels[marks->count]);
            keep_tick(marks, value, length - strlen(step % 12 ? "-01" : "-01-01"));
        }
    }
}

static double calendar_step(double least, const double *steps) {
    while (steps[1] > 0 && *steps < least)
        steps++;
    return *steps;
}

/* A long name is cut between two characters. */
static void mark_categories(const banp_column *column, int wanted, ticks *marks) {
    enum { LONGEST = 12 };
    for (int c = 0; c < column->category_count;
         c += (column->category_count + 2 * wanted - 1) / (2 * wanted)) {
        const char *name = column->categories[c];
        size_t length = strnlen(name, LONGEST);
        while (length > 0 && (name[length] & 0xc0) == 0x80)
            length--;
        memcpy(marks->labels[marks->count], name, length);
        keep_tick(marks, c, length);
    }
}

ticks banp_axis_ticks(const axis *line, int wanted) {
    static const double seconds[] = {1,     5,     15,  60,      300,     900,      3600, 10800,
                                     21600, 43200, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 0};
    static const double months[] = {1, 2, 3, 6, 12, 0};
    ticks marks = {0};
    double least = (line->high - line->low) / wanted;
    if (line->kind == AXIS_CATEGORIES)
        mark_categories(line->column, wanted, &marks);
    else if (line->kind == AXIS_DURATIONS && least <= 14)
        mark_steps(line,
                   (least * DAY < 1 ? round_step(least * DAY) : calendar_step(least * DAY, seconds)) / DAY,
                   &marks);
    else if (line->kind != AXIS_DATES || fmax(-line->low, line->high) > 2e6)
        mark_steps(line, round_step(line->kind == AXIS_COUNTS ? fmax(least, 1) : least), &marks);
    else if (least <= 14)
        mark_steps(line, calendar_step(least * DAY, seconds) / DAY, &marks);
    else if (least <= 12 * MONTH)
        mark_months(line, (int)calendar_step(least / MONTH, months), &marks);
    else
        mark_months(line, 12 * (int)round_step(least / (12 * MONTH)), &marks);
    return marks;
}
