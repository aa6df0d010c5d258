/* Training a model on a data set or on generated tasks. */
#ifndef BANP_TRAIN_H
#define BANP_TRAIN_H

#include "banp/architecture.h"
#include "banp/common.h"
#include "banp/generator.h"

typedef enum banp_recipe {
    BANP_RECIPE_BANP, /* contexts from 0, held-out tasks, a decaying rate, the best weights */
    BANP_RECIPE_PAPER /* a constant rate, a second loss on the empty context, the last weights */
} banp_recipe;

/* All that decides a trained model, beside its data. The model records them, with the choices filled in. */
typedef struct banp_settings {
    banp_architecture architecture;
    banp_recipe recipe;
    int steps;         /* exactly this many; 0: chosen from the data, with an early stop */
    int batch;         /* tasks in a step; 0: chosen */
    double rate;       /* Adam's learning rate; 0: chosen */
    int context_min;   /* the least context size */
    int context_max;   /* the greatest; -1: what the tasks allow */
    double validation; /* the share of tasks held out; -1: chosen */
    uint64_t seed;
    char preset[32];    /* the paper's cell that these settings came from, or "" */
    char forecast[256]; /* an input along which contexts are a task's first rows, or "" */
    BANP_RESERVED(16);
} banp_settings;

/* The library owns this struct, and a later version may add to its end. */
typedef struct banp_progress {
    int step;
    int steps;         /* an early stop may come sooner */
    double loss;       /* the recent training loss */
    double validation; /* the latest held-out log-likelihood per point, or NaN */
} banp_progress;

/* Processes that train one model together. Each makes the same call with the same data and settings. */
typedef struct banp_ranks {
    int rank;
    int count;
    /* Gives every process the `size` bytes that process `root` has at `bytes`. Returns false on failure. */
    bool (*broadcast)(void *user, void *bytes, size_t size, int root);
    void *user;
    BANP_RESERVED(4);
} banp_ranks;

typedef struct banp_train_options {
    banp_settings settings;
    int threads;             /* 0: all usable cores. The model does not depend on it. */
    const banp_model *from;  /* continue from this model's architecture and weights, or NULL */
    const char *checkpoint;  /* a file that keeps the state of training, or NULL. The caller removes it. */
    bool resume;             /* go on from `checkpoint`, if it exists */
    const banp_ranks *ranks; /* NULL: one process */
    /* Called on the calling thread some ten times a second. Returning false writes the checkpoint and ends
     * the call with BANP_STOPPED. */
    bool (*progress)(void *user, const banp_progress *progress);
    void *user;
    BANP_RESERVED(8);
} banp_train_options;

/* Options that leave every choice to the data. */
BANP_API banp_train_options banp_train_defaults(void);

/* Trains a *model on the tasks of `data`, as `options` say. Release it with banp_model_free. */
BANP_API banp_status banp_train(const banp_data *data, const banp_train_options *options, banp_model **model,
                                banp_error *error);

/* Trains a *model, as `options` say, on fresh tasks from `generator` at every step. */
BANP_API banp_status banp_train_generated(const banp_generator *generator, const banp_train_options *options,
                                          banp_model **model, banp_error *error);

#endif
