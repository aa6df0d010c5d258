/* What the fuzz targets share. */
#ifndef BANP_FUZZ_EXERCISE_H
#define BANP_FUZZ_EXERCISE_H

#include "banp/model.h"
#include "banp/posterior.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void require(bool condition) {
    if (!condition)
        abort();
}

/* What a reader accepts must be safe to use. */
static inline void exercise(const banp_schema *schema, banp_posterior *posterior) {
    static double x[BANP_MAX_INPUTS], y[BANP_MAX_OUTPUTS], results[4][BANP_MAX_OUTPUTS];
    bool far;
    for (int j = 0; j < schema->output_count; j++)
        y[j] = schema->outputs[j].high;
    banp_prediction prediction = {.mean = results[0],
                                  .std = results[1],
                                  .levels = (double[]){0.9},
                                  .level_count = 1,
                                  .quantiles = results[2],
                                  .y = y,
                                  .log_density = results[3],
                                  .far = &far};
    (void)banp_posterior_predict(posterior, x, 1, &prediction, NULL);
    (void)banp_posterior_add(posterior, x, y, 1, NULL);
    (void)banp_posterior_predict(posterior, x, 1, &prediction, NULL);
}

#endif
