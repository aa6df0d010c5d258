/* Where the training inputs were. Each number or date is covered by some stretches, and a point is far when
 * one of its inputs lies in none. */
#ifndef BANP_MODELS_SUPPORT_H
#define BANP_MODELS_SUPPORT_H

#include "models/model.h"

/* The attachment. A row is a stretch; those of one input are together. */
#define BANP_REACH "reach"
enum { BANP_REACH_INPUT, BANP_REACH_LOW, BANP_REACH_HIGH, BANP_REACH_COLUMNS };

static inline bool banp_reach_misses(const banp_attachment *reach, const double *x, int input_count) {
    bool covered = false;
    for (size_t row = 0; reach->columns == BANP_REACH_COLUMNS && row < reach->rows; row++) {
        const double *stretch = reach->values + row * BANP_REACH_COLUMNS;
        double input = stretch[BANP_REACH_INPUT];
        if (!(input >= 0 && input < input_count))
            continue;
        covered |= x[(int)input] >= stretch[BANP_REACH_LOW] && x[(int)input] <= stretch[BANP_REACH_HIGH];
        if (row + 1 < reach->rows && stretch[BANP_REACH_COLUMNS + BANP_REACH_INPUT] == input)
            continue;
        if (!covered)
            return true;
        covered = false;
    }
    return false;
}

#endif
