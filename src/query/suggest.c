#include "banp/suggest.h"

#include "base/error.h"
#include "models/points.h"
#include "posterior/heap.h"
#include "query/acquisition.h"
#include "query/goal.h"

#include <stdlib.h>

enum { CANDIDATES_PER_JOB = 8 * BANP_BATCH };

/* A batch keeps its points this many standard deviations apart in some input, while it can. */
#define LEAST_SPACING 0.1

typedef enum standing { FREE, CROWDED, TAKEN } standing;

typedef struct search {
    const banp_suggest_options *options;
    banp_posterior *supposed; /* with the suggestions so far */
    const double *candidates;
    size_t rows;
    banp_incumbent best;
    banp_appraisal *appraisals;
    unsigned char *standings;
} search;

banp_suggest_options banp_suggest_defaults(void) {
    return (banp_suggest_options){.goal = BANP_GOAL_LEARN, .count = 1};
}

static const banp_column *target_of(const search *state) {
    return &state->supposed->model->schema->outputs[state->options->output];
}

static bool is_discrete(const banp_column *output) {
    return banp_likelihood_of(output)->discrete;
}

static banp_status score_candidates(const void *user, size_t job, banp_worker *worker, banp_error *error) {
    (void)error;
    const search *state = user;
    const banp_model *model = state->supposed->model;
    bool with_noise = banp_model_splits_noise(model);
    size_t end = BANP_MIN(state->rows, (job + 1) * CANDIDATES_PER_JOB);
    for (size_t first = job * CANDIDATES_PER_JOB; first < end; first += BANP_BATCH) {
        int rows = (int)BANP_MIN(end - first, BANP_BATCH);
        banp_arena arena = worker->arena;
        const double *x = state->candidates + first * (size_t)model->schema->input_count;
        banp_components components = banp_posterior_components(state->supposed, x, rows, with_noise, &arena);
        for (int i = 0; i < rows; i++, x += model->schema->input_count)
            state->appraisals[first + (size_t)i] =
                banp_goal_appraise(model->schema, state->options, state->best, &components, i, x);
    }
    return BANP_OK;
}

static bool is_within(const banp_schema *schema, const double *a, const double *b, double spacing) {
    for (int i = 0; i < schema->input_count; i++)
        if (!schema->inputs[i].auxiliary &&
            fabs(a[i] - b[i]) >
                (schema->inputs[i].kind == BANP_CATEGORY ? 0 : spacing * schema->inputs[i].scale))
            return false;
    return true;
}

/* A whole number is noisy by nature, so its point is worth measuring again, unless it broke a constraint. */
static bool settles(const search *state, const double *y) {
    const banp_schema *schema = state->supposed->model->schema;
    if (banp_goal_is_broken(schema, state->options, y))
        return true;
    for (int j = 0; j < schema->output_count; j++)
        if ((state->options->goal == BANP_GOAL_LEARN || j == state->options->output) &&
            (isnan(y[j]) || is_discrete(&schema->outputs[j])))
            return false;
    return true;
}

static bool was_measured(const search *state, const double *x) {
    const banp_schema *schema = state->supposed->model->schema;
    const banp_suggest_options *options = state->options;
    for (size_t row = 0; row < options->measured_count; row++) {
        const double *y = options->measured_y + row * (size_t)schema->output_count;
        if (settles(state, y) &&
            is_within(schema, x, options->measured_x + row * (size_t)schema->input_count, 1e-9))
            return true;
    }
    return false;
}

/* The best candidate of the best standing, or `rows` if all are taken. */
static size_t best_candidate(const search *state) {
    size_t best = state->rows, inputs = (size_t)state->supposed->model->schema->input_count;
    for (size_t row = 0; row < state->rows; row++) {
        unsigned char own = state->standings[row],
                      rival = best < state->rows ? state->standings[best] : TAKEN;
        if (own == TAKEN || own > rival ||
            (own == rival && !(state->appraisals[row].rank > state->appraisals[best].rank)))
            continue;
        if (was_measured(state, state->candidates + row * inputs))
            state->standings[row] = TAKEN;
        else
            best = row;
    }
    return best;
}

/* Counts the reading y at x toward the best so far. A limit counts if the reading is on its better side. A
 * whole number says little by itself, and gives way to the rate that the posterior expects there. */
static banp_status note_reading(search *state, const double *x, const double *readings, banp_error *error) {
    const banp_suggest_options *options = state->options;
    double y;
    int side = banp_censoring(readings[options->output], &y);
    if (isnan(y) || banp_goal_is_broken(state->supposed->model->schema, options, readings) ||
        (side && (options->goal == BANP_GOAL_AIM || banp_goal_merit(options, side) < 0)))
        return BANP_OK;
    bool discrete = is_discrete(target_of(state));
    if (!discrete && banp_goal_merit(options, y) <= state->best.merit)
        return BANP_OK;
    const banp_model *model = state->supposed->model;
    BANP_TRY(banp_posterior_factorise(state->supposed, error));
    banp_arena arena = state->supposed->scratch;
    banp_components components =
        banp_posterior_components(state->supposed, x, 1, banp_model_splits_noise(model), &arena);
    banp_predictive own;
    banp_predictive_at(model->schema, &components, 0, options->output, x, &own);
    state->best = (banp_incumbent){
        fmax(state->best.merit, banp_goal_merit(options, discrete ? banp_rate_mean(&own) : y)),
        exp(banp_mixture_log_noise(&own.mixture))};
    return BANP_OK;
}

/* An outlier is not the best reading. */
static banp_status find_best(search *state, banp_error *error) {
    const banp_suggest_options *options = state->options;
    const banp_schema *schema = state->supposed->model->schema;
    BANP_TRY(banp_posterior_factorise(state->supposed, error));
    for (size_t row = 0; options->goal != BANP_GOAL_LEARN && row < options->measured_count; row++) {
        const double *x = options->measured_x + row * (size_t)schema->input_count,
                     *y = options->measured_y + row * (size_t)schema->output_count;
        bool set_aside[BANP_MAX_OUTPUTS] = {false};
        if (banp_posterior_outlier_count(state->supposed) > 0)
            BANP_TRY(banp_posterior_outliers(state->supposed, x, y, 1, set_aside, error));
        BANP_TRY(set_aside[options->output] ? BANP_OK : note_reading(state, x, y, error));
    }
    return BANP_OK;
}

/* Supposes that a candidate read its median or, in the output to improve, a deviation worse. A disappointment
 * sends the rest of the batch elsewhere. */
static banp_status suppose_measured(search *state, size_t chosen, banp_error *error) {
    const banp_schema *schema = state->supposed->model->schema;
    const double *x = state->candidates + chosen * (size_t)schema->input_count;
    const double levels[3] = {banp_normal_cdf(-1), 0.5, banp_normal_cdf(1)};
    double y[BANP_MAX_OUTPUTS], quantiles[BANP_MAX_OUTPUTS][3];
    BANP_TRY(banp_posterior_predict(
        state->supposed, x, 1,
        &(banp_prediction){.levels = levels, .level_count = 3, .quantiles = *quantiles}, error));
    for (int j = 0; j < schema->output_count; j++) {
        bool improved = state->options->goal != BANP_GOAL_LEARN && j == state->options->output;
        y[j] = quantiles[j][!improved ? 1
                            : banp_goal_merit(state->options, quantiles[j][0]) <
                                    banp_goal_merit(state->options, quantiles[j][2])
                                ? 0
                                : 2];
    }
    for (size_t row = 0; row < state->rows; row++) {
        const double *other = state->candidates + row * (size_t)schema->input_count;
        if (state->standings[row] != TAKEN && is_within(schema, x, other, LEAST_SPACING))
            state->standings[row] = is_within(schema, x, other, 0) ? TAKEN : CROWDED;
    }
    BANP_TRY(banp_posterior_add(state->supposed, x, y, 1, error));
    return state->options->goal == BANP_GOAL_LEARN ? BANP_OK : note_reading(state, x, y, error);
}

static banp_status pick_batch(search *state, banp_suggestion *suggestions, int *found, banp_error *error) {
    const banp_suggest_options *options = state->options;
    BANP_TRY(find_best(state, error));
    while (*found < options->count) {
        BANP_TRY(banp_posterior_factorise(state->supposed, error));
        BANP_TRY(banp_parallel_for(options->threads, score_candidates, state,
                                   (state->rows + CANDIDATES_PER_JOB - 1) / CANDIDATES_PER_JOB, error));
        size_t chosen = best_candidate(state);
        if (chosen == state->rows)
            break;
        banp_appraisal own = state->appraisals[chosen];
        suggestions[(*found)++] =
            (banp_suggestion){.candidate = chosen, .score = own.score, .feasibility = own.feasibility};
        if (*found < options->count)
            BANP_TRY(suppose_measured(state, chosen, error));
    }
    return BANP_OK;
}

static banp_status check_request(const banp_schema *schema, const banp_suggest_options *options,
                                 banp_error *error) {
    BANP_TRY(banp_goal_check(schema, options, error));
    if (options->count < 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a batch of %d suggestions was asked for; the least is 1",
                         options->count);
    if (options->measured_count > 0 && !(options->measured_x && options->measured_y))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the measured rows need both x and y");
    return banp_points_check(schema, options->measured_x, options->measured_y, options->measured_count,
                             error);
}

banp_status banp_suggest(banp_posterior *posterior, const double *candidates, size_t rows,
                         const banp_suggest_options *options, banp_suggestion *suggestions, int *found,
                         banp_error *error) {
    *found = 0;
    BANP_TRY(check_request(posterior->model->schema, options, error));
    BANP_TRY(banp_points_check(posterior->model->schema, candidates, NULL, rows, error));
    search state = {options,
                    NULL,
                    candidates,
                    rows,
                    {NAN, NAN},
                    calloc(rows + 1, sizeof(banp_appraisal)),
                    calloc(rows + 1, 1)};
    banp_status status = state.appraisals && state.standings ? BANP_OK : BANP_FAIL_MEMORY(error);
    status = status ? status : banp_posterior_create(posterior->model, &state.supposed, error);
    status = status ? status : banp_posterior_copy(state.supposed, posterior, error);
    status = status ? status : pick_batch(&state, suggestions, found, error);
    banp_posterior_free(state.supposed);
    free(state.appraisals);
    free(state.standings);
    return status;
}
