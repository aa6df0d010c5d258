#include "eval/sweep.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "eval/episodes.h"
#include "models/fingerprint.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 16 }; /* in a wave */

/* Tasks are scored a wave at a time, in any order, and then totalled in order. */
typedef struct wave {
    const banp_plan *plan;
    const banp_model *model;
    const size_t *tasks;
    size_t size;
    banp_measure *measures;  /* [size, banp_measure_count] */
    banp_outliers *outliers; /* [size] */
    bool *seen;              /* [size]: the model trained on the task */
} wave;

static banp_status score_task(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    const wave *w = user;
    size_t task = w->tasks[index];
    w->seen[index] = banp_model_saw_task(w->model, banp_data_task(w->plan->data, task)) ||
                     banp_model_saw_task(w->model, banp_plan_context(w->plan, task));
    banp_error cause;
    banp_status status =
        banp_task_score(w->plan, w->model, task, worker, w->measures + index * banp_measure_count(w->plan),
                        &w->outliers[index], &cause);
    return status ? BANP_FAIL(error, status, "task '%s': %s", w->plan->data->names[task], cause.message)
                  : BANP_OK;
}

static banp_status run_waves(wave *w, banp_pool *pool, size_t count, banp_totals *totals, banp_error *error) {
    const banp_evaluate_options *options = &w->plan->options;
    for (size_t done = 0; done < count; done += w->size, w->tasks += w->size) {
        if (options->progress && !options->progress(options->user, done, count))
            return BANP_FAIL(error, BANP_STOPPED, "the evaluation was stopped");
        w->size = BANP_MIN(w->size, count - done);
        BANP_TRY(banp_pool_run(pool, score_task, w, w->size, error));
        for (size_t i = 0; i < w->size; i++)
            banp_totals_add(totals, w->tasks[i], w->measures + i * banp_measure_count(w->plan), w->seen[i],
                            w->outliers[i]);
    }
    return BANP_OK;
}

banp_status banp_sweep(const banp_plan *plan, const banp_model *model, const size_t *tasks, size_t count,
                       banp_totals *totals, banp_error *error) {
    banp_pool *pool;
    BANP_TRY(banp_pool_create(plan->options.threads, &pool, error));
    wave w = {.plan = plan,
              .model = model,
              .tasks = tasks,
              .size = (size_t)banp_pool_size(pool) * TASKS_PER_WORKER};
    w.measures = banp_allocate(w.size, banp_measure_count(plan) * sizeof *w.measures);
    w.seen = banp_allocate(w.size, sizeof *w.seen);
    w.outliers = banp_allocate(w.size, sizeof *w.outliers);
    banp_status status = w.measures && w.seen && w.outliers ? run_waves(&w, pool, count, totals, error)
                                                            : BANP_FAIL_MEMORY(error);
    free(w.measures);
    free(w.seen);
    free(w.outliers);
    banp_pool_free(pool);
    return status;
}
