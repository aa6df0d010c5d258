/* The inside of a posterior, for the code that predicts from one. */
#ifndef BANP_POSTERIOR_POSTERIOR_H
#define BANP_POSTERIOR_POSTERIOR_H

#include "banp/posterior.h"
#include "likelihood/site.h"
#include "models/history.h"
#include "models/model.h"

struct banp_posterior {
    const banp_model *model;
    int batch;
    double count;
    double peak;           /* the largest sum that a removal has met, which bounds the rounding left behind */
    bool factorised;       /* the factored posteriors are those of the statistics */
    int update_rows;       /* how many more rows they follow before they are left to be factorised anew */
    banp_history *history; /* of its events; NULL for a model without any */
    double *stats;         /* [members, stats_size] */
    char *factored;        /* [members, factored_size] */
    banp_block block;
    banp_arena scratch; /* over `block` */
};

static inline int banp_member_count(const banp_model *model) {
    return model->network.architecture.members;
}

/* The doubles in the statistics of all members. */
static inline size_t banp_sum_count(const banp_model *model) {
    return (size_t)banp_member_count(model) * model->network.stats_size;
}

static inline size_t banp_history_size(const banp_model *model) {
    return model->schema->events.effects ? sizeof(banp_history) : 0;
}

static inline double *banp_posterior_stats(const banp_posterior *posterior, int member) {
    return posterior->stats + (size_t)member * posterior->model->network.stats_size;
}

static inline void *banp_posterior_factored(const banp_posterior *posterior, int member) {
    return posterior->factored + (size_t)member * posterior->model->network.factored_size;
}

/* Becomes, or adds, stats[banp_sum_count], which stand for `count` rows. */
void banp_posterior_restore(banp_posterior *posterior, const double *stats, double count);
void banp_posterior_absorb(banp_posterior *posterior, const double *stats, double count);

/* The most readings that any member of a factorised posterior sets aside as outliers. */
double banp_posterior_outlier_count(const banp_posterior *posterior);

/* The bytes of a saved posterior in whichever format takes the most. */
size_t banp_posterior_largest_file(const banp_model *model);

/* Brings the factored posteriors up to date. */
banp_status banp_posterior_factorise(banp_posterior *posterior, banp_error *error);

/* The Gaussians in a prediction: those of all members. */
static inline int banp_component_count(const banp_model *model) {
    return banp_member_count(model) * model->network.component_count;
}

/* One member's part of the Gaussians of all. */
static inline banp_components banp_member_components(const banp_model *model, const banp_components *all,
                                                     int member) {
    int at = member * model->network.component_count;
    banp_components own = {all->weight + at, all->mean + at, all->variance + at,
                           all->noise ? all->noise + at : NULL, all->stride};
    return own;
}

/* The members' predictions side by side, at up to a batch of rows. The posterior must be factorised. */
banp_components banp_posterior_components(const banp_posterior *posterior, const double *x, int rows,
                                          bool with_noise, banp_arena *arena);

/* The prediction of one output at row `row` of those components, whose inputs were x[inputs]. */
static inline void banp_predictive_at(const banp_schema *schema, const banp_components *components, int row,
                                      int output, const double *x, banp_predictive *predictive) {
    size_t entry = (size_t)row * (size_t)schema->output_count + (size_t)output;
    const banp_column *column = &schema->outputs[output];
    banp_predictive_start(predictive, banp_mixture_at(components, (int)components->stride, entry), column,
                          banp_companion_of(column, x));
}

/* Refuses points that the model cannot take. `y` may be NULL unless it is `needed`. */
banp_status banp_model_check_points(const banp_model *model, const double *x, const double *y, size_t rows,
                                    bool needed, banp_error *error);

/* Refuses a request that makes no sense. */
banp_status banp_prediction_check(const banp_prediction *prediction, banp_error *error);

/* Its readings if they must be possible ones, or else NULL: a CDF alone takes any number. */
static inline const double *banp_prediction_readings(const banp_prediction *prediction) {
    return prediction->log_density || prediction->crps || prediction->surprise ? prediction->y : NULL;
}

/* Answers up to a batch of checked rows from a factorised posterior. Row i's readings and answers are at row
 * places[i] of the prediction's arrays or, if that is NULL, at row first + i. The components that it returns
 * last until the posterior's next call. */
banp_components banp_posterior_answer(const banp_posterior *posterior, const double *x, int rows,
                                      size_t first, const size_t *places, const banp_prediction *prediction);

static inline bool banp_input_has_slope(const banp_column *input) {
    return input->kind != BANP_CATEGORY && !input->auxiliary && !input->derived;
}

/* Writes the gradients at one checked point to row `place` of the prediction. The posterior must be
 * factorised. */
void banp_posterior_slopes(const banp_posterior *posterior, const double *x, size_t place,
                           const banp_prediction *prediction, banp_arena arena);

/* Sets one row's answers to NaN. */
void banp_prediction_blank(const banp_prediction *prediction, size_t row, const banp_schema *schema);

/* How many rows of x a banp_prediction would mark as far. */
size_t banp_model_count_far(const banp_model *model, const double *x, size_t rows);

#endif
