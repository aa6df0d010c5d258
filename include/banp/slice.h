/* The numbers behind a picture of one task's predictions: a slice along one input, with the others held. */
#ifndef BANP_SLICE_H
#define BANP_SLICE_H

#include "banp/data.h"

typedef struct banp_slice_options {
    /* The input that varies. NULL: the model's forecast column, or else the first that varied
     * within the training tasks, numbers before categories. A slice along categories has a point for each. */
    const char *along;
    double from, to; /* NaN: wide enough for the training range, the context and the truth */
    int points;
    /* [inputs]: where the others are held. NULL or NaN: at the middle row of the context, or else of the
     * truth, or else at the centre of the training data. */
    const double *at;
    const banp_data *siblings; /* contexts with groups, among which the context has its name; or NULL */
    BANP_RESERVED(3);
} banp_slice_options;

/* The quantiles 0.05, 0.25, 0.75 and 0.95: the edges of the 90% and 50% bands. For a yes/no output
 * they are those of its chance. */
enum { BANP_SLICE_LEVELS = 4 };

typedef struct banp_slice {
    int along;
    size_t count;
    double *x;         /* [count, inputs] */
    double *mean;      /* [count, outputs] */
    double *quantiles; /* [count, outputs, BANP_SLICE_LEVELS] */
    double *weights;   /* of the context's rows, as from banp_explain */
    bool *on_slice;    /* of the context's rows, then the truth's: their other inputs are the held values */
    /* These are [the context's rows and then the truth's, outputs]. */
    double *readings;   /* as they are drawn: a limit as its number, a count scaled to the held trials or
  exposure, and one off the slice moved by   what the model expects of holding its other inputs */
    signed char *sides; /* −1 or 1 for a reading below or above that number, and otherwise 0 */
    bool *set_aside;    /* as an outlier; never one of the truth */
} banp_slice;

/* 200 points, along the usual input and over all that there is to show. */
BANP_API banp_slice_options banp_slice_defaults(void);

/* Makes a *slice through what `model` predicts from `context`, as `options` say. `truth` holds rows that the
 * picture will show but the model does not see. Of both only count, x and y are read, and either may be NULL.
 */
BANP_API banp_status banp_slice_create(const banp_model *model, const banp_task *context,
                                       const banp_task *truth, const banp_slice_options *options,
                                       banp_slice **slice, banp_error *error);

/* Releases `slice`, or NULL. */
BANP_API void banp_slice_free(banp_slice *slice);

#endif
