/* The inside of a posterior, for the code that predicts from one. */
#ifndef BANP_POSTERIOR_POSTERIOR_H
#define BANP_POSTERIOR_POSTERIOR_H

#include "banp/posterior.h"
#include "models/model.h"

struct banp_posterior {
    const banp_model *model;
    int batch;
    double count;
    double peak;     /* the largest sum that a removal has met, which bounds the rounding left behind */
    bool finished;   /* the beliefs are those of the states */
    int update_rows; /* how many more rows they follow before they are left to be finished anew */
    double *states;  /* [members, state_size] */
    char *beliefs;   /* [members, belief_size] */
    double *kept;    /* [outputs]: what a watch keeps while the scratch is in use */
    banp_arena scratch;
};

static inline int banp_member_count(const banp_model *model) {
    return model->network.architecture.members;
}

/* The doubles in the states of all members. */
static inline size_t banp_sum_count(const banp_model *model) {
    return (size_t)banp_member_count(model) * model->network.state_size;
}

static inline double *banp_posterior_state(const banp_posterior *posterior, int member) {
    return posterior->states + (size_t)member * posterior->model->network.state_size;
}

static inline void *banp_posterior_belief(const banp_posterior *posterior, int member) {
    return posterior->beliefs + (size_t)member * posterior->model->network.belief_size;
}

/* Adds sums[banp_sum_count], which stand for `count` rows. They need not be aligned. */
void banp_posterior_absorb(banp_posterior *posterior, const void *sums, double count);

/* Brings the beliefs up to date. */
banp_status banp_posterior_finish(banp_posterior *posterior, banp_error *error);

/* The arena that predicting `batch` rows keeps while the method works. */
size_t banp_prediction_room(const banp_model *model, int batch);

/* The Gaussians in a prediction: those of all members. */
static inline int banp_component_count(const banp_model *model) {
    return banp_member_count(model) * model->network.component_count;
}

/* The members' predictions side by side, at up to a batch of rows. The posterior must be finished. */
banp_components banp_posterior_components(const banp_posterior *posterior, const double *x, int rows,
                                          bool with_noise, banp_arena *arena);

/* Refuses a request that makes no sense, or whose readings of `rows` rows the model cannot take. */
banp_status banp_prediction_check(const banp_model *model, const banp_prediction *prediction, size_t rows,
                                  banp_error *error);

/* Answers up to a batch of checked rows from a finished posterior. Row i's readings and answers are at row
 * places[i] of the prediction's arrays or, if that is NULL, at row first + i. The components that it returns
 * last until the posterior's next call. */
banp_components banp_posterior_answer(const banp_posterior *posterior, const double *x, int rows,
                                      size_t first, const size_t *places, const banp_prediction *prediction);

/* Sets one row's answers to NaN. */
void banp_prediction_blank(const banp_prediction *prediction, size_t row, int outputs);

#endif
