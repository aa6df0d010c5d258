/* Sorting, and order statistics. */
#ifndef BANP_BASE_ORDER_H
#define BANP_BASE_ORDER_H

#include <stdlib.h>

static inline int banp_compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline void banp_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, banp_compare_doubles);
}

typedef struct banp_sort_key {
    double value;
    size_t row;
} banp_sort_key;

static inline int banp_compare_keys(const void *left, const void *right) {
    const banp_sort_key *a = left, *b = right;
    if (a->value != b->value)
        return (a->value > b->value) - (a->value < b->value);
    return (a->row > b->row) - (a->row < b->row);
}

/* By value, then by row. */
static inline void banp_sort_keys(banp_sort_key *keys, size_t count) {
    qsort(keys, count, sizeof *keys, banp_compare_keys);
}

/* By a line between the two nearest of `count` > 0 values, which may be infinite. */
static inline double banp_sorted_quantile(const double *sorted, size_t count, double level) {
    double place = level * (double)(count - 1);
    size_t below = (size_t)place;
    double share = place - (double)below;
    if (share == 0 || sorted[below] == sorted[below + 1])
        return sorted[below];
    return sorted[below] + share * (sorted[below + 1] - sorted[below]);
}

#endif
