/* A few cells (an output at a point) that one pass over a belief's factor serves: some rows of one output, or
 * one row of several. */
#ifndef BANP_MODELS_FULL_ENTRIES_H
#define BANP_MODELS_FULL_ENTRIES_H

#include "models/full/conditioning.h"

typedef struct banp_cells {
    int count;
    double *h;              /* [count, order] */
    banp_reading *readings; /* [count] */
    /* For one bank: W = L⁻¹ h, and the mean and the variance of hᵀ z before any widening. */
    banp_bank *rows, *dots, *squares;
} banp_cells;

int banp_cells_capacity(const banp_full_shape *shape, int rows);
size_t banp_cells_room(const banp_full_shape *shape, int capacity);
banp_cells banp_cells_take(const banp_full_shape *shape, int capacity, banp_arena *arena);
void banp_cells_append(const banp_full_shape *shape, const banp_full_trace *trace, int cell,
                       banp_cells *some);

/* Fills `rows`, `dots` and `squares`. */
void banp_cells_project(const banp_member *member, const banp_full_shape *shape, const banp_full_bank *bank,
                        const banp_cells *some);

/* The errors r = residuals − dots of one row's projected cells have the covariance C = c V + sign · W Wᵀ,
 * where sign is 1 for new readings and −1 for those that the belief holds. Gives rᵀ C⁻¹ r and ½ log det C, or
 * false. */
size_t banp_cells_spread_room(const banp_full_shape *shape);
bool banp_cells_spread(const banp_member *member, const banp_full_shape *shape, const banp_full_bank *bank,
                       const banp_cells *some, const double *residuals, double sign, banp_bank *distance,
                       banp_bank *log_root, banp_arena arena);

#endif
