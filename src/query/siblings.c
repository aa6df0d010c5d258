/* What the tasks of a group tell of each other. */
#include "base/error.h"
#include "base/memory.h"
#include "query/predictor.h"

static size_t member_size(const banp_model *model) {
    return (size_t)model->schema->output_count * BANP_GROUP_SUMS;
}

static size_t task_size(const banp_model *model) {
    return (size_t)banp_member_count(model) * member_size(model);
}

typedef struct lending {
    const banp_predictor *predictor;
    double *evidence;
} lending;

static banp_status lend_task(const void *user, size_t task, banp_worker *worker, banp_error *error) {
    const lending *work = user;
    const banp_model *model = work->predictor->model;
    banp_posterior *posterior = banp_worker_posterior(worker, model, 0, NULL);
    BANP_TRY(banp_predictor_prepare(work->predictor, task, posterior, error));
    for (int m = 0; m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        model->network.method->lend(&member, banp_posterior_factored(posterior, m),
                                    work->evidence + task * task_size(model) + (size_t)m * member_size(model),
                                    posterior->scratch);
    }
    return BANP_OK;
}

banp_status banp_siblings_gather(banp_predictor *predictor, banp_error *error) {
    const banp_contexts *contexts = &predictor->contexts;
    const banp_model *model = predictor->model;
    if (!contexts->groups || !model->schema->group || !model->network.method->lend)
        return BANP_OK;
    for (size_t t = 0; t < contexts->task_count; t++)
        if (contexts->groups[t] >= contexts->group_count)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "task %zu is in group %zu, but there are %zu", t,
                             contexts->groups[t], contexts->group_count);
    size_t size = task_size(model);
    double *evidence = banp_allocate(contexts->task_count + contexts->group_count, size * sizeof *evidence);
    if (!evidence)
        return BANP_FAIL_MEMORY(error);
    banp_status status = banp_parallel_for(predictor->threads, lend_task, &(lending){predictor, evidence},
                                           contexts->task_count, error);
    for (size_t i = 0; i < contexts->task_count * size; i++)
        evidence[(contexts->task_count + contexts->groups[i / size]) * size + i % size] += evidence[i];
    predictor->evidence = evidence;
    return status;
}

void banp_siblings_borrow(const banp_predictor *predictor, size_t task, banp_posterior *posterior) {
    if (!predictor->evidence || task == BANP_NO_TASK)
        return;
    const banp_contexts *contexts = &predictor->contexts;
    const banp_model *model = predictor->model;
    bool known = task < contexts->task_count;
    const double *own = predictor->evidence + task * task_size(model),
                 *group = known ? predictor->evidence +
                                      (contexts->task_count + contexts->groups[task]) * task_size(model)
                                : own;
    for (int m = 0; m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        double others[BANP_MAX_OUTPUTS * BANP_GROUP_SUMS];
        for (size_t i = 0; i < member_size(model); i++, group++, own++)
            others[i] = *group - (known ? *own : 0);
        model->network.method->borrow(&member, others, banp_posterior_stats(posterior, m),
                                      posterior->scratch);
    }
    posterior->factorised = false;
}
