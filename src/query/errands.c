#include "query/errands.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/workers.h"

#include <stdlib.h>

typedef struct worker_record {
    banp_hand hand;
    banp_status status; /* of its lowest job that failed */
    size_t failed;
    banp_error error;
} worker_record;

typedef struct errand_run {
    const banp_errands *errands;
    worker_record *records;
} errand_run;

static banp_status equip(const banp_errands *errands, banp_hand *hand, banp_error *error) {
    if (!hand->posterior)
        BANP_TRY(banp_posterior_create(errands->model, &hand->posterior, error));
    if (!hand->scratch)
        hand->scratch = banp_allocate(BANP_MAX(errands->scratch_size, 1), 1);
    return hand->scratch ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static void do_job(void *user, size_t index, int worker) {
    const errand_run *run = user;
    worker_record *record = &run->records[worker];
    if (record->status && record->failed < index)
        return;
    banp_status status = equip(run->errands, &record->hand, &record->error);
    status = status ? status : run->errands->job(run->errands->user, index, &record->hand, &record->error);
    if (status) {
        record->status = status;
        record->failed = index;
    }
}

static banp_status first_failure(const worker_record *records, int count, banp_error *error) {
    const worker_record *first = NULL;
    for (int w = 0; w < count; w++)
        if (records[w].status && (!first || records[w].failed < first->failed))
            first = &records[w];
    return first ? BANP_FAIL(error, first->status, "%s", first->error.message) : BANP_OK;
}

banp_status banp_errands_run(const banp_errands *errands, size_t count, banp_error *error) {
    if (errands->threads < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the number of threads is %d; it cannot be negative",
                         errands->threads);
    if (count == 0)
        return BANP_OK;
    banp_workers *workers = banp_workers_start(count == 1 ? 1 : errands->threads);
    int worker_count = workers ? banp_workers_count(workers) : 0;
    errand_run run = {errands, workers ? calloc((size_t)worker_count, sizeof *run.records) : NULL};
    if (run.records) {
        run.records[0].hand.posterior = errands->lent;
        banp_workers_run(workers, do_job, &run, count);
    }
    banp_workers_stop(workers);
    if (!run.records)
        return BANP_FAIL_MEMORY(error);
    banp_status status = first_failure(run.records, worker_count, error);
    for (int w = 0; w < worker_count; w++) {
        if (run.records[w].hand.posterior != errands->lent)
            banp_posterior_free(run.records[w].hand.posterior);
        free(run.records[w].hand.scratch);
    }
    free(run.records);
    return status;
}
