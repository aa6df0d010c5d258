/* What is known of one task: a fixed block of sums, in memory that the caller owns.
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
} banp_prediction;

/* Whether the model can tell observation noise from uncertainty about the curve: all but PB models can. */
BANP_API bool banp_model_splits_noise(const banp_model *model);

/* How many rows of x a banp_prediction would mark as far. */
BANP_API size_t banp_model_count_far(const banp_model *model, const double *x, size_t rows);

/* The bytes of a posterior that works on `batch` rows at a time. Every call takes any number of rows: a batch
 * of 1 needs the least memory, and BANP_BATCH is the fastest. */
enum { BANP_BATCH = 64 };
BANP_API size_t banp_posterior_size(const banp_model *model, int batch);

/* Makes the prior in `memory`, of any alignment. The model must outlive it, and the memory must not move. */
BANP_API banp_status banp_posterior_init(const banp_model *model, int batch, void *memory, size_t size,
                                         banp_posterior **posterior, banp_error *error);

/* Back to the prior. */
BANP_API void banp_posterior_reset(banp_posterior *posterior);

/* The rows that it holds, each counted by what forgetting has left of it. */
BANP_API double banp_posterior_count(const banp_posterior *posterior);

BANP_API banp_status banp_posterior_add(banp_posterior *posterior, const double *x, const double *y,
                                        size_t rows, banp_error *error);

/* Takes back rows that were added. Refused if no set of points could give what is left. */
BANP_API banp_status banp_posterior_remove(banp_posterior *posterior, const double *x, const double *y,
                                           size_t rows, banp_error *error);

/* Adds the rows of `other`, or becomes the same as it. Both refuse a posterior of another model. */
BANP_API banp_status banp_posterior_merge(banp_posterior *posterior, const banp_posterior *other,
                                          banp_error *error);
BANP_API banp_status banp_posterior_copy(banp_posterior *posterior, const banp_posterior *other,
                                         banp_error *error);

/* Multiplies the weight of every row so far by `factor`, from 0 to 1. */
BANP_API banp_status banp_posterior_forget(banp_posterior *posterior, double factor, banp_error *error);

BANP_API banp_status banp_posterior_predict(banp_posterior *posterior, const double *x, size_t rows,
                                            const banp_prediction *prediction, banp_error *error);

/* marginal[i] = log p(y_i | x_i) of row i's whole output vector, and *joint = log p(all the rows), in the
 * user's units. The rows are not added. Either result may be NULL. */
BANP_API banp_status banp_posterior_score(banp_posterior *posterior, const double *x, const double *y,
                                          size_t rows, double *marginal, double *joint, banp_error *error);

/* The sums as bytes, with the model's identity and a checksum. Loading refuses bytes that are cut, altered or
 * of another model. */
BANP_API size_t banp_posterior_saved_size(const banp_model *model);
BANP_API banp_status banp_posterior_save(const banp_posterior *posterior, void *bytes, size_t size,
                                         banp_error *error);
BANP_API banp_status banp_posterior_load(banp_posterior *posterior, const void *bytes, size_t size,
                                         banp_error *error);

/* With a heap and files; not in an export. */

/* The prior, with a batch of BANP_BATCH. */
BANP_API banp_status banp_posterior_create(const banp_model *model, banp_posterior **posterior,
                                           banp_error *error);
/* Takes what banp_posterior_create made, or NULL. */
BANP_API void banp_posterior_free(banp_posterior *posterior);

/* The saved bytes as a file, which is replaced whole or not at all. */
BANP_API banp_status banp_posterior_write(const banp_posterior *posterior, const char *path,
                                          banp_error *error);
BANP_API banp_status banp_posterior_read(banp_posterior *posterior, const char *path, banp_error *error);

#endif
