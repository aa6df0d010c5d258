#include "table/clock.h"

#include "table/notation.h"

#include <string.h>

enum { DAY_MINUTES = 1440, SUMMER_MINUTES = 60 };

void banp_clock_fit(const banp_table *table, int place, banp_column *column) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = banp_table_column_text(&table->columns[place], row), *time = strchr(text, ':');
        double days, offset = NAN;
        if (time && strpbrk(time, "+-ZzUuGg") && !banp_date_read_zoned(text, BANP_DAY_FIRST, &days, &offset))
            (void)banp_date_read_zoned(text, BANP_MONTH_FIRST, &days, &offset);
        least = fmin(least, offset);
        greatest = fmax(greatest, offset);
    }
    if (least <= greatest && greatest - least <= SUMMER_MINUTES) {
        column->offsets[0] = (int16_t)least;
        column->offsets[1] = (int16_t)greatest;
    }
}

/* A zone that showed one offset may have another an hour away. UTC, or any other zone, is converted. */
bool banp_clock_read(const banp_column *column, const char *text, banp_date_order order, double *days) {
    double offset, least = column->offsets[0], greatest = column->offsets[1];
    if (!banp_date_read_zoned(text, order, days, &offset))
        return false;
    if (isnan(offset) || (least == 0 && greatest == 0))
        return true;
    bool changed = least == greatest && offset != 0 && fabs(offset - least) == SUMMER_MINUTES;
    *days = (*days * DAY_MINUTES + (changed ? offset : fmax(least, fmin(offset, greatest)))) / DAY_MINUTES;
    *days = round(*days * DAY_MINUTES * 6e7) /
            (DAY_MINUTES * 6e7); /* to a microsecond, so that midnight is exact */
    return true;
}
