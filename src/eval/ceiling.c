#include "eval/ceiling.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "table/data.h"

#include <stdlib.h>

typedef struct ceiling_job {
    const banp_family *family;
    const banp_data *data;
    size_t points, targets, least, most; /* the last two bound the context size */
    double (*scores)[2];                 /* of each task: marginal, joint */
} ceiling_job;

/* Exact conditioning on one point after another. Row k of `factor` is column k of the Cholesky factor. */
typedef struct process {
    const banp_family *family;
    size_t points;
    double *x, *residual, *variance, *factor;
} process;

/* The prior, with the task's points rotated to begin at `first`. */
static process prior(const ceiling_job *job, banp_task task, size_t first, double *memory) {
    size_t n = job->points;
    process gp = {job->family, n, memory, memory + n, memory + 2 * n, memory + 3 * n};
    for (size_t i = 0; i < n; i++) {
        gp.x[i] = task.x[(first + i) % n];
        gp.residual[i] = task.y[(first + i) % n];
        gp.variance[i] = job->family->covariance(0) + BANP_GP_JITTER;
    }
    return gp;
}

static double log_density(const process *gp, size_t i) {
    return -BANP_HALF_LOG_2PI -
           (log(gp->variance[i]) + gp->residual[i] * gp->residual[i] / gp->variance[i]) / 2;
}

/* Conditions the later points on point k, and returns its log-density given the earlier ones. */
static double observe(const process *gp, size_t k) {
    size_t n = gp->points;
    double *restrict column = gp->factor + k * n, scale = 1 / sqrt(gp->variance[k]);
    for (size_t i = k + 1; i < n; i++)
        column[i] = gp->family->covariance(gp->x[i] - gp->x[k]);
    for (const double *earlier = gp->factor; earlier < gp->factor + k * n; earlier += n)
        for (size_t i = k + 1; i < n; i++)
            column[i] -= earlier[k] * earlier[i];
    for (size_t i = k + 1; i < n; i++) {
        column[i] *= scale;
        gp->residual[i] -= column[i] * gp->residual[k] * scale;
        gp->variance[i] -= column[i] * column[i];
    }
    return log_density(gp, k);
}

/* log p(T | C) = log p(T, C) − log p(C): the first term takes the targets first, so that one pass serves
 * every context size. */
static banp_status score_task(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const ceiling_job *job = user;
    banp_task task = banp_data_task(job->data, index);
    double *memory = BANP_TAKE(&worker->arena, double, (job->points + 3) * job->points);
    double marginal = 0, joint = 0, evidence = 0;
    process gp = prior(job, task, 0, memory);
    for (size_t size = 0; size <= job->most; size++) {
        evidence += size ? observe(&gp, size - 1) : 0;
        joint -= size >= job->least ? evidence : 0;
        for (size_t i = job->points - job->targets; size >= job->least && i < job->points; i++)
            marginal += log_density(&gp, i);
    }
    gp = prior(job, task, job->points - job->targets, memory);
    evidence = 0;
    for (size_t known = 1; known <= job->targets + job->most; known++) {
        evidence += observe(&gp, known - 1);
        joint += known >= job->targets + job->least ? evidence : 0;
    }
    double count = (double)((job->most - job->least + 1) * job->targets);
    job->scores[index][0] = marginal / count;
    job->scores[index][1] = joint / count;
    return BANP_OK;
}

banp_status banp_gp_ceiling(const banp_family *family, const banp_data *data, int threads,
                            banp_evaluation *evaluation, banp_error *error) {
    const banp_protocol *protocol = &family->protocol;
    ceiling_job job = {.family = family,
                       .data = data,
                       .points = (size_t)protocol->points,
                       .targets = (size_t)protocol->targets,
                       .least = (size_t)protocol->context_min,
                       .most = (size_t)protocol->context_max};
    job.scores = banp_allocate(data->task_count, sizeof *job.scores);
    banp_status status = job.scores ? banp_parallel_for(threads, score_task, &job, data->task_count, error)
                                    : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        evaluation->ceiling = evaluation->joint_ceiling = 0;
        for (size_t t = 0; t < data->task_count; t++) {
            evaluation->ceiling += job.scores[t][0] / (double)data->task_count;
            evaluation->joint_ceiling += job.scores[t][1] / (double)data->task_count;
        }
    }
    free(job.scores);
    return status;
}
