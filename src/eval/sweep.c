#include "eval/sweep.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "eval/episodes.h"
#include "models/fingerprint.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 16 }; /* in a wave */

typedef struct outcome {
    banp_status status;
    banp_error error;
    bool seen;
} outcome;

/* Tasks are scored a wave at a time, in any order, and then totalled in order. */
typedef struct wave {
    const banp_plan *plan;
    const banp_model *model;
    const size_t *tasks;
    size_t size;
    banp_scorer **scorers;  /* [workers] */
    banp_measure *measures; /* [size, banp_measure_count] */
    outcome *outcomes;      /* [size] */
} wave;

static void score_task(void *user, size_t index, int worker) {
    const wave *w = user;
    size_t task = w->tasks[index];
    outcome *result = &w->outcomes[index];
    result->status = banp_scorer_run(w->scorers[worker], task,
                                     w->measures + index * banp_measure_count(w->plan), &result->error);
    result->seen = banp_model_saw_task(w->model, banp_data_task(w->plan->data, task)) ||
                   banp_model_saw_task(w->model, banp_plan_context(w->plan, task));
}

static banp_status run_waves(wave *w, banp_workers *workers, size_t count, banp_totals *totals,
                             banp_error *error) {
    const banp_evaluate_options *options = &w->plan->options;
    for (int i = 0; i < banp_workers_count(workers); i++)
        BANP_TRY(banp_scorer_create(w->plan, w->model, &w->scorers[i], error));
    for (size_t done = 0; done < count; done += w->size, w->tasks += w->size) {
        if (options->progress && !options->progress(options->user, done, count))
            return BANP_FAIL(error, BANP_STOPPED, "the evaluation was stopped");
        w->size = BANP_MIN(w->size, count - done);
        banp_workers_run(workers, score_task, w, w->size);
        for (size_t i = 0; i < w->size; i++) {
            if (w->outcomes[i].status != BANP_OK)
                return BANP_FAIL(error, w->outcomes[i].status, "task '%s': %s",
                                 w->plan->data->names[w->tasks[i]], w->outcomes[i].error.message);
            banp_totals_add(totals, w->tasks[i], w->measures + i * banp_measure_count(w->plan),
                            w->outcomes[i].seen);
        }
    }
    return BANP_OK;
}

banp_status banp_sweep(const banp_plan *plan, const banp_model *model, const size_t *tasks, size_t count,
                       banp_totals *totals, banp_error *error) {
    banp_workers *workers = banp_workers_start(plan->options.threads);
    if (!workers)
        return BANP_FAIL_MEMORY(error);
    size_t threads = (size_t)banp_workers_count(workers);
    wave w = {.plan = plan, .model = model, .tasks = tasks, .size = threads * TASKS_PER_WORKER};
    w.scorers = banp_allocate(threads, sizeof(banp_scorer *));
    w.measures = banp_allocate(w.size, banp_measure_count(plan) * sizeof *w.measures);
    w.outcomes = banp_allocate(w.size, sizeof *w.outcomes);
    banp_status status = w.scorers && w.measures && w.outcomes ? run_waves(&w, workers, count, totals, error)
                                                               : BANP_FAIL_MEMORY(error);
    for (size_t i = 0; w.scorers && i < threads; i++)
        banp_scorer_free(w.scorers[i]);
    free(w.scorers);
    free(w.measures);
    free(w.outcomes);
    banp_workers_stop(workers);
    return status;
}
