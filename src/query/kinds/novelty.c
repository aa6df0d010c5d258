/* For each task of the context, the share of ordinary tasks that look less unusual. */
#include "query/query.h"

static banp_status answer_all(banp_query *query, banp_error *error) {
    size_t tasks = banp_query_contexts(query).task_count;
    double *novelty = banp_query_allocate(query, tasks + 1, sizeof *novelty);
    if (!novelty)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(banp_predictor_novelty(query->predictor, novelty, error));
    for (size_t t = 0; t < BANP_MAX(tasks, 1); t++) {
        banp_asked_task task = banp_query_context_task(query, t);
        banp_query_begin_task(query, &task, tasks > 0, true);
        banp_result_put(query->result, &(banp_field){.name = "novelty", .values = novelty + t, .scale = 1});
        BANP_TRY(banp_result_end(query->result, error));
    }
    return BANP_OK;
}

const banp_query_kind banp_query_kind_novelty = {.name = "novelty", .answer_all = answer_all};
