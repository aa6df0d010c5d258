/* Checking a caller's points and encoding them, without the heap or stdio. */
#ifndef BANP_MODELS_POINTS_H
#define BANP_MODELS_POINTS_H

#include "likelihood/likelihood.h"
#include "models/network.h"

void banp_error_set(banp_error *error, const char *message);
#define BANP_REFUSE(error, status, message) (banp_error_set(error, message), (status))

/* Refuses, by its column's name, a value that is impossible. `y` may be NULL. */
banp_status banp_points_check(const banp_schema *schema, const double *x, const double *y, size_t rows,
                              banp_error *error);

/* Standardises rows into the arena; `y` may be NULL. */
banp_points banp_points_encode(const banp_schema *schema, const double *x, const double *y, int rows,
                               banp_arena *arena);

/* Entry row · outputs + output of standardised points: its companion, and its reading, which is not blank. */
static inline double banp_points_companion(const banp_schema *schema, const float *x, int entry) {
    int companion = schema->outputs[entry % schema->output_count].companion;
    size_t row = (size_t)(entry / schema->output_count);
    return companion ? x[row * (size_t)schema->feature_count + (size_t)schema->inputs[companion - 1].feature]
                     : NAN;
}

banp_observation banp_points_observation(const banp_schema *schema, banp_points points, int entry);

/* Whether a row x[inputs] lacks an input that may not be blank, or all that the model regresses on. */
static inline bool banp_row_lacks_inputs(const banp_schema *schema, const double *x) {
    bool some = false, blank = false;
    for (int i = 0; i < schema->input_count; i++) {
        const banp_column *input = &schema->inputs[i];
        if (input->auxiliary)
            continue;
        if (isnan(x[i]) && !input->may_be_blank)
            return true;
        some = some || !isnan(x[i]);
        blank = blank || isnan(x[i]);
    }
    return blank && !some;
}

/* Whether it has a blank that leaves it without an answer. A blank standard error is 0. */
static inline bool banp_row_is_incomplete(const banp_schema *schema, const double *x) {
    bool blank = banp_row_lacks_inputs(schema, x);
    for (const banp_column *output = schema->outputs; output < schema->outputs + schema->output_count;
         output++)
        blank = blank || (output->companion && output->likelihood != BANP_CONTINUOUS &&
                          isnan(x[output->companion - 1]));
    return blank;
}

/* How many of values[count] are NaN. */
static inline int banp_blank_count(const double *values, int count) {
    int blanks = 0;
    for (int i = 0; i < count; i++)
        blanks += isnan(values[i]) != 0;
    return blanks;
}

#endif
