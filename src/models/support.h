/* Where the training inputs were. Each number or date is covered by some stretches, and a point is far when
 * one of its inputs lies in none. */
#ifndef BANP_MODELS_SUPPORT_H
#define BANP_MODELS_SUPPORT_H

#include "models/model.h"

/* The attachment. A row is a stretch; those of one input are together. */
#define BANP_SUPPORT "reach"
enum { BANP_SUPPORT_INPUT, BANP_SUPPORT_LOW, BANP_SUPPORT_HIGH, BANP_SUPPORT_COLUMNS };

static inline bool banp_support_misses(const banp_attachment *support, const double *x, int input_count) {
    bool covered = false;
    for (size_t row = 0; support->columns == BANP_SUPPORT_COLUMNS && row < support->rows; row++) {
        const double *stretch = support->values + row * BANP_SUPPORT_COLUMNS;
        double input = stretch[BANP_SUPPORT_INPUT];
        if (!(input >= 0 && input < input_count))
            continue;
        covered |= !(x[(int)input] < stretch[BANP_SUPPORT_LOW] || x[(int)input] > stretch[BANP_SUPPORT_HIGH]);
        if (row + 1 < support->rows && stretch[BANP_SUPPORT_COLUMNS + BANP_SUPPORT_INPUT] == input)
            continue;
        if (!covered)
            return true;
        covered = false;
    }
    return false;
}

#endif
