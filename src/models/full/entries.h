/* A few entries (an output at a point) that one pass over a factored posterior's factor serves: some rows of
 * one output, or one row of several. */
#ifndef BANP_MODELS_FULL_ENTRIES_H
#define BANP_MODELS_FULL_ENTRIES_H

#include "models/full/conditioning.h"

typedef struct banp_entries {
    int count;
    double *h;              /* [count, order] */
    banp_reading *readings; /* [count] */
    /* For one vec: W = L⁻¹ h, and the mean and the variance of hᵀ z before any widening. */
    banp_vec *rows, *dots, *squares;
} banp_entries;

int banp_entries_capacity(const banp_full_shape *shape, int rows);
banp_entries banp_entries_take(const banp_full_shape *shape, int capacity, banp_arena *arena);
/* Returns the new entry's reading. */
banp_reading *banp_entries_append(const banp_full_shape *shape, const banp_full_trace *trace, int entry,
                                  banp_entries *some);

/* Fills `rows`, `dots` and `squares`. */
void banp_entries_project(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_factor *vec, const banp_entries *some);

/* The errors r = residuals − dots of one row's projected entries have the covariance C = c V + sign · W Wᵀ,
 * where sign is 1 for new readings and −1 for those that the factored posterior holds. Gives rᵀ C⁻¹ r and ½
 * log det C, or false. */
bool banp_entries_spread(const banp_member *member, const banp_full_shape *shape, const banp_full_factor *vec,
                         const banp_entries *some, const double *residuals, double sign, banp_vec *distance,
                         banp_vec *log_root, banp_arena arena);

#endif
