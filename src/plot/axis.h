/* An axis: the range that it covers, and round values to mark on it. */
#ifndef BANP_PLOT_AXIS_H
#define BANP_PLOT_AXIS_H

#include "banp/schema.h"
#include "banp/table.h"

typedef enum axis_kind { AXIS_NUMBERS, AXIS_COUNTS, AXIS_DATES, AXIS_DURATIONS, AXIS_CATEGORIES } axis_kind;

typedef struct axis {
    const char *label;
    axis_kind kind;
    double low, high;
    const banp_column *column; /* of categories */
} axis;

enum { MAX_TICKS = 16 };

typedef struct ticks {
    int count;
    int longest; /* characters in a label */
    double values[MAX_TICKS];
    char labels[MAX_TICKS][BANP_TEXT_SIZE];
} ticks;

axis banp_axis_empty(const char *label, axis_kind kind);

/* Of an input. One of categories has room for them all, and any other is empty. */
axis banp_axis_of(const char *label, const banp_column *input);

/* Widens the axis to a value, unless that is not finite. */
void banp_axis_cover(axis *line, double value);

/* With `margin` of its length added at each end, and some length in any case. */
axis banp_axis_padded(axis line, double margin);

/* At most about `wanted` of them. */
ticks banp_axis_ticks(const axis *line, int wanted);

#endif
