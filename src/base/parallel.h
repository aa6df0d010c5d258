/* The parallel loop. Its threads live for one library call, and no result depends on their number. */
#ifndef BANP_BASE_PARALLEL_H
#define BANP_BASE_PARALLEL_H

#include "banp/common.h"
#include "base/arena.h"

/* What a job may use of the thread that runs it. */
typedef struct banp_worker {
    banp_arena arena; /* empty at the start of each job. A job that finds no memory in it ends there. */
} banp_worker;

/* `size` bytes that the thread keeps from one job to the next: zeros at first, and then the same bytes. */
void *banp_worker_keep(banp_worker *worker, size_t size);

typedef banp_status (*banp_job)(const void *user, size_t index, banp_worker *worker, banp_error *error);

/* Does jobs 0 .. count − 1, in any order and with denormals flushed to zero, on up to `threads` threads (0:
 * all usable cores), the caller's among them. If some fail, the error is that of the first. */
banp_status banp_parallel_for(int threads, banp_job job, const void *user, size_t count, banp_error *error);

/* `threads`, or 1 if so few cells of a table do not repay starting more. */
static inline int banp_threads_for_cells(int threads, size_t cells) {
    return cells >= 1 << 17 ? threads : 1;
}

/* The same loop for a caller that runs it many times: a pool keeps its threads and their memory. */
typedef struct banp_pool banp_pool;

banp_status banp_pool_create(int threads, banp_pool **pool, banp_error *error);
banp_status banp_pool_run(banp_pool *pool, banp_job job, const void *user, size_t count, banp_error *error);
/* The most threads that it will use. */
int banp_pool_size(const banp_pool *pool);
/* Joins the threads. Takes NULL. */
void banp_pool_free(banp_pool *pool);

#endif
