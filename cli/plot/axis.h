/* An axis: the range that it covers, and round values to mark on it. */
#ifndef BANP_CLI_PLOT_AXIS_H
#define BANP_CLI_PLOT_AXIS_H

#include "banp/table.h"

typedef enum axis_kind { AXIS_NUMBERS, AXIS_COUNTS, AXIS_DATES, AXIS_DURATIONS } axis_kind;

typedef struct axis {
    const char *label;
    axis_kind kind;
    double low, high;
} axis;

enum { MAX_TICKS = 16 };

typedef struct ticks {
    int count;
    int longest; /* characters in a label */
    double values[MAX_TICKS];
    char labels[MAX_TICKS][BANP_TEXT_SIZE];
} ticks;

axis axis_empty(const char *label, axis_kind kind);

/* Widens the axis to a value, unless that is not finite. */
void axis_cover(axis *line, double value);

/* With `margin` of its length added at each end, and some length in any case. */
axis axis_padded(axis line, double margin);

/* At most about `wanted` of them. */
ticks axis_ticks(const axis *line, int wanted);

#endif
