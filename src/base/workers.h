/* Threads that live for one library call. */
#ifndef BANP_BASE_WORKERS_H
#define BANP_BASE_WORKERS_H

#include <stddef.h>

typedef struct banp_workers banp_workers;

/* Does item `index` on the thread numbered `worker`. The calling thread is number 0. */
typedef void (*banp_job)(void *user, size_t index, int worker);

/* Up to `threads` workers, the caller among them; 0 means all usable cores. NULL when memory runs out. */
banp_workers *banp_workers_start(int threads);
int banp_workers_count(const banp_workers *workers);

/* Does items 0 .. count − 1, in any order, with denormals flushed to zero, and returns when all are done. */
void banp_workers_run(banp_workers *workers, banp_job job, void *user, size_t count);

/* Joins the threads. Takes NULL. */
void banp_workers_stop(banp_workers *workers);

#endif
