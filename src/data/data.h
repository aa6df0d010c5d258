/* Ragged tasks in the user's units. */
#ifndef BANP_DATA_DATA_H
#define BANP_DATA_DATA_H

#include "banp/generator.h"
#include "model/schema.h"

struct banp_data {
    banp_schema *schema;
    size_t task_count;
    size_t *offsets; /* task t is rows offsets[t] .. offsets[t + 1] − 1 */
    char **names;    /* of the tasks */
    double *x;       /* [rows, input_count] */
    double *y;       /* [rows, output_count], NaN where blank */
};

/* Draws task t from banp_seed_split(seed, t), and fits a schema with the columns task, x (x1…) and y (y1…).
 */
BANP_API banp_status banp_data_generate(const banp_generator *generator, size_t tasks, int points,
                                        uint64_t seed, banp_data **data, banp_error *error);
BANP_API void banp_data_free(banp_data *data);

#endif
