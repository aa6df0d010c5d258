/* What is known of one task: a block of fixed size, in memory that the caller owns.
 *
 * No call here allocates, except those at the end. Any number of threads may share a model, but a
 * posterior is also its own scratch space, so it belongs to one thread at a time. A call that fails leaves
 * the posterior as it was.
 *
 * Points are doubles in the user's units: x is [rows, inputs] and y is [rows, outputs], NaN where blank. */
#ifndef BANP_POSTERIOR_H
#define BANP_POSTERIOR_H

#include "banp/common.h"

/* Where the answers at some points go. Start from {0}: what stays NULL is not worked out. An array is
 * [rows, outputs] unless it says otherwise. */
typedef struct banp_prediction {
    double *mean;
    double *std;               /* of a reading: observation noise included */
    double *std_without_noise; /* of the curve itself; NaN for PB models, which cannot tell the two apart */

    const double *levels; /* [level_count], each strictly between 0 and 1 */
    int level_count;
    double *quantiles; /* [rows, outputs, level_count] */

    const double *limits; /* [outputs] */
    double *below;        /* P(reading < limit) */

    const double *y; /* readings to score; a blank one scores NaN */
    double *log_density;
    double *cdf;
    double *crps;
    double *surprise; /* −log10 of the two-sided tail probability: 1 reading in 100 passes 2 */

    bool *far; /* [rows]: the point lies away from the training inputs, beyond them or in a gap */

    /* [rows, outputs, inputs]: the slopes of the mean and of the std along each input. NaN for a category, a
     * blank and an auxiliary or derived input, and for the time of a model with infusions. */
    double *gradient, *std_gradient;
    BANP_RESERVED(6);
} banp_prediction;

/* Whether `model` can tell observation noise from uncertainty about the curve: all but PB models can. */
BANP_API bool banp_model_splits_noise(const banp_model *model);

enum { BANP_BATCH = 64 };

/* The bytes of a posterior of `model` that works on `batch` rows at a time. Every call takes any number of
 * rows: a batch of 1 needs the least memory, and BANP_BATCH is the fastest. */
BANP_API size_t banp_posterior_size(const banp_model *model, int batch);

/* Makes the prior of `model` a *posterior in memory[size], of any alignment; `size` is at least
 * banp_posterior_size for this `batch`. The model must outlive it, and the memory must not move. */
BANP_API banp_status banp_posterior_init(const banp_model *model, int batch, void *memory, size_t size,
                                         banp_posterior **posterior, banp_error *error);

/* Takes `posterior` back to the prior. */
BANP_API void banp_posterior_reset(banp_posterior *posterior);

/* The rows that `posterior` holds, each counted by what forgetting has left of it. */
BANP_API double banp_posterior_count(const banp_posterior *posterior);

/* Adds the readings y[rows, outputs] at x[rows, inputs] to `posterior`. */
BANP_API banp_status banp_posterior_add(banp_posterior *posterior, const double *x, const double *y,
                                        size_t rows, banp_error *error);

/* Takes back from `posterior` the readings y[rows, outputs] at x[rows, inputs], which were added. Refused
 * if no set of points could give what is left. */
BANP_API banp_status banp_posterior_remove(banp_posterior *posterior, const double *x, const double *y,
                                           size_t rows, banp_error *error);

/* Adds the rows of `other` to `posterior`. One of another model is refused. */
BANP_API banp_status banp_posterior_merge(banp_posterior *posterior, const banp_posterior *other,
                                          banp_error *error);

/* Makes `posterior` the same as `other`. One of another model is refused. */
BANP_API banp_status banp_posterior_copy(banp_posterior *posterior, const banp_posterior *other,
                                         banp_error *error);

/* Multiplies the weight of every row in `posterior` by `factor`, from 0 to 1. */
BANP_API banp_status banp_posterior_forget(banp_posterior *posterior, double factor, banp_error *error);

/* Fills the arrays of `prediction` with what `posterior` expects at x[rows, inputs]. */
BANP_API banp_status banp_posterior_predict(banp_posterior *posterior, const double *x, size_t rows,
                                            const banp_prediction *prediction, banp_error *error);

/* Scores y[rows, outputs] at x[rows, inputs] under `posterior`: marginal[i] = log p(y_i | x_i) of row i's
 * whole output vector, and *joint = log p(all the `rows`), in the user's units. The rows are not added.
 * Either result may be NULL. */
BANP_API banp_status banp_posterior_score(banp_posterior *posterior, const double *x, const double *y,
                                          size_t rows, double *marginal, double *joint, banp_error *error);

/* The bytes that a saved posterior of `model` takes. */
BANP_API size_t banp_posterior_saved_size(const banp_model *model);

/* Writes `posterior` to bytes[size], with its model's identity and a checksum. */
BANP_API banp_status banp_posterior_save(const banp_posterior *posterior, void *bytes, size_t size,
                                         banp_error *error);

/* Makes `posterior` the one saved in bytes[size]. Bytes that are cut, altered or of another model are
 * refused. */
BANP_API banp_status banp_posterior_load(banp_posterior *posterior, const void *bytes, size_t size,
                                         banp_error *error);

/* With a heap and files; not in an export. */

/* set_aside[rows, outputs]: which of the readings y[rows, outputs] at x[rows, inputs], all of which
 * `posterior` holds, it leaves out as outliers. In an ensemble, those that at least half of the members do.
 */
BANP_API banp_status banp_posterior_outliers(banp_posterior *posterior, const double *x, const double *y,
                                             size_t rows, bool *set_aside, banp_error *error);

/* Makes the prior of `model` a *posterior on the heap, with a batch of BANP_BATCH. */
BANP_API banp_status banp_posterior_create(const banp_model *model, banp_posterior **posterior,
                                           banp_error *error);

/* Releases a `posterior` that banp_posterior_create made, or NULL. */
BANP_API void banp_posterior_free(banp_posterior *posterior);

/* Saves `posterior` as the file `path`, which is replaced whole or not at all. */
BANP_API banp_status banp_posterior_write(const banp_posterior *posterior, const char *path,
                                          banp_error *error);

/* Loads the file `path` into `posterior`. */
BANP_API banp_status banp_posterior_read(banp_posterior *posterior, const char *path, banp_error *error);

#endif
