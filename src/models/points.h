/* Checking a caller's points and encoding them, without the heap or stdio. */
#ifndef BANP_MODELS_POINTS_H
#define BANP_MODELS_POINTS_H

#include "likelihood/transform.h"
#include "models/network.h"

/* Writes a message made of three pieces. */
void banp_error_join(banp_error *error, const char *before, const char *name, const char *after);
#define BANP_REFUSE(error, status, message) (banp_error_join(error, message, "", ""), (status))

/* Each refuses, by its column's name, a value that the model cannot take. Only the first needs a `y`. */
banp_status banp_points_require(const banp_schema *schema, const double *x, const double *y, size_t rows,
                                banp_error *error);
banp_status banp_points_check(const banp_schema *schema, const double *x, const double *y, size_t rows,
                              banp_error *error);
banp_status banp_readings_check(const banp_schema *schema, const double *y, size_t rows, banp_error *error);

/* Standardises rows into the arena; `y` may be NULL. */
banp_points banp_points_encode(const banp_schema *schema, const double *x, const double *y, int rows,
                               banp_arena *arena);

/* How many of values[count] are NaN. */
static inline int banp_blank_count(const double *values, int count) {
    int blanks = 0;
    for (int i = 0; i < count; i++)
        blanks += isnan(values[i]) != 0;
    return blanks;
}

#endif
