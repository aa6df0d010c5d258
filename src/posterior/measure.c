#include "posterior/measure.h"

#include "banp/watch.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/workspace.h"
#include "kernels/linalg.h"
#include "posterior/heap.h"

#include <stdlib.h>
#include <string.h>

/* The memory that a call takes does not depend on its numbers, so the dearest kernels give zeros in the
 * trial. */
static void skip_solve(const banp_vec *factor, int order, banp_vec *rows, int count, int first) {
    (void)factor, (void)first;
    memset(rows, 0, (size_t)count * (size_t)order * sizeof *rows);
}

static void skip_project(const banp_vec *factor, const banp_vec *u, int order, const double *h, int count,
                         banp_vec *rows, banp_vec *dots, banp_vec *squares) {
    (void)u, (void)h;
    skip_solve(factor, order, rows, count, 0);
    memset(dots, 0, (size_t)count * sizeof *dots);
    memset(squares, 0, (size_t)count * sizeof *squares);
}

static bool skip_factor_gram(const banp_vec *rows, int width, double sign, const banp_vec *diagonal,
                             int order, banp_vec *factor, banp_vec *log_root) {
    (void)rows, (void)width, (void)sign, (void)diagonal, (void)order, (void)factor;
    memset(log_root, 0, sizeof *log_root);
    return true;
}

typedef struct trial {
    banp_posterior *posterior;
    bool scores;
    double *x, *y, *answers; /* a batch of rows of each, and one more */
    banp_watch *watches;
} trial;

static banp_status make_each_call(void *user, banp_arena arena, banp_error *error) {
    const trial *t = user;
    banp_posterior *posterior = t->posterior;
    size_t rows = (size_t)posterior->batch;
    double joint;
    banp_prediction all = {.std_without_noise = t->answers};
    posterior->scratch = arena;
    BANP_TRY(banp_watch_add(t->watches, posterior, t->x, t->y, NULL, error));
    BANP_TRY(banp_posterior_predict(posterior, t->x, rows, &all, error));
    if (posterior->model->schema->input_count)
        banp_posterior_slopes(posterior, t->x, 0, &(banp_prediction){0}, arena);
    if (t->scores) {
        BANP_TRY(banp_posterior_score(posterior, t->x, t->y, rows + 1, t->answers, &joint, error));
        BANP_TRY(banp_posterior_outliers(posterior, t->x, t->y, rows, (bool *)t->answers, error));
    }
    BANP_TRY(banp_posterior_add(posterior, t->x, t->y, 1, error));
    BANP_TRY(banp_posterior_remove(posterior, t->x, t->y, 1, error));
    return banp_posterior_add(posterior, t->x, t->y, rows, error);
}

static banp_status run_trial(trial *t, size_t *size, banp_error *error) {
    const banp_schema *schema = t->posterior->model->schema;
    if (!t->x || !t->y || !t->answers || !t->watches)
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i < (t->posterior->batch + 1) * schema->input_count; i++)
        t->x[i] = schema->inputs[i % schema->input_count].auxiliary;
    for (int i = 0; i < (t->posterior->batch + 1) * schema->output_count; i++) {
        const banp_column *column = &schema->outputs[i % schema->output_count];
        t->y[i] = column != schema->outputs && i >= schema->output_count ? NAN
                  : banp_likelihood_of(column)->discrete                 ? 0
                                                                         : banp_column_restore(column, 0);
    }
    banp_workspace workspace = {0};
    banp_status status = banp_workspace_run(&workspace, make_each_call, t, error);
    *size = workspace.peak;
    banp_workspace_free(&workspace);
    return status;
}

/* Zero weights answer any point, so no call ends early. */
banp_status banp_posterior_measure(const banp_model *model, int batch, bool scores, size_t *size,
                                   banp_error *error) {
    size_t rows = (size_t)batch, outputs = (size_t)model->schema->output_count;
    float *zeros = calloc(1, (size_t)banp_member_count(model) * model->network.weight_count * sizeof *zeros);
    banp_model blank = *model;
    banp_kernels kernels = *model->kernels;
    banp_linalg linalg = *kernels.linalg;
    linalg.solve = skip_solve;
    linalg.project = skip_project;
    linalg.factor_gram = skip_factor_gram;
    kernels.linalg = &linalg;
    blank.kernels = &kernels;
    blank.weights = zeros;
    trial t = {.scores = scores,
               .x = banp_allocate(rows + 1, (size_t)model->schema->input_count * sizeof(double) + 1),
               .y = banp_allocate(rows + 1, outputs * sizeof(double)),
               .answers = banp_allocate(rows + 1, outputs * sizeof(double)),
               .watches = banp_allocate(outputs, sizeof(banp_watch))};
    banp_status status =
        zeros ? banp_posterior_allocate(&blank, batch, &t.posterior, error) : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK)
        status = run_trial(&t, size, error);
    banp_posterior_free(t.posterior);
    free(t.x);
    free(t.y);
    free(t.answers);
    free(t.watches);
    free(zeros);
    return status;
}
