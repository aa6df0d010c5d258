/* Where training starts. A sharp season, such as a daily peak, is far from the prior mean, and on the way
 * there the variances would learn to explain it. So such a node's mean starts at what the tasks did there. */
#include "base/error.h"
#include "base/memory.h"
#include "models/full/seasons.h"
#include "models/full/shrinkage.h"

#include <stdlib.h>

enum { MOST_ROWS = 1 << 16, NODE_TERMS = 4 * BANP_MAX_SEASONS + 1 };

/* A node counts so many more readings of 0. */
#define PRIOR_READINGS 4.0
/* In stds of the output. Nearer nodes are better learned together with the smooth terms. */
#define FAR_NODE 1.5

static double usual_latent(const banp_run *run, size_t row, int output) {
    double y = banp_rough_latent(run, row, output);
    return fabs(y) < 6 ? y : NAN;
}

/* Adds a task's deviations from its own mean to sums[basis, 2], with their weights. */
static void add_task(const banp_run *run, const banp_member *member, size_t task, int output, double *sums) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    size_t first = run->tasks.offsets[task], end = BANP_MIN(run->tasks.offsets[task + 1], first + MOST_ROWS);
    double mean = 0, count = 0;
    for (size_t row = first; row < end; row++) {
        double y = usual_latent(run, row, output);
        mean += isnan(y) ? 0 : (y - mean) / ++count;
    }
    for (size_t row = first; row < end; row++) {
        banp_term terms[NODE_TERMS];
        double deviation = usual_latent(run, row, output) - mean;
        const banp_term *last =
            banp_full_add_seasons(member, &shape, run->tasks.x + row * (size_t)shape.inputs, NULL, terms);
        for (const banp_term *term = terms; term < last && !isnan(deviation); term++) {
            sums[2 * term->index] += term->value * deviation;
            sums[2 * term->index + 1] += fabsf(term->value);
        }
    }
}

banp_status banp_full_warm_start(const banp_run *run, const banp_fit *fit, banp_error *error) {
    banp_full_shape shape = banp_full_shape_of(fit->network);
    banp_member member = {fit->network, fit->weights, run->kernels, run->schema};
    size_t stride = run->tasks.offsets[run->tasks.count] / MOST_ROWS + 1;
    for (int j = 0; shape.seasons > 0 && j < shape.outputs; j++) {
        double *sums = banp_allocate(2 * (size_t)shape.basis, sizeof *sums);
        if (!sums)
            return BANP_FAIL_MEMORY(error);
        for (size_t t = 0; t < fit->training.count; t += stride)
            add_task(run, &member, fit->training.tasks[t], j, sums);
        float *means = fit->weights + fit->network->slots[BANP_FULL_TO_HEAD] + shape.mean_at + j;
        for (int row = shape.first_season_row; row < shape.basis; row++) {
            double mean = sums[2 * row] / (sums[2 * row + 1] + PRIOR_READINGS);
            means[banp_matrix_size(row, shape.head)] += fabs(mean) > FAR_NODE ? (float)mean : 0;
        }
        free(sums);
    }
    return BANP_OK;
}
