#include "base/parallel.h"

#include "base/error.h"
#include "base/workspace.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* A step's phases are microseconds apart, and waking a sleeper takes tens of them. So a thread first polls,
 * yielding its core to any other work, and only then sleeps. */
enum { MAX_THREADS = 256, POLLS_BEFORE_SLEEP = 2000 };

/* Enough for a short job, which then needs no piece beside it. */
enum { FIRST_WORKSPACE = 96 << 10 };

typedef struct thread {
    banp_worker worker;
    banp_pool *pool;
    pthread_t handle;
    banp_workspace workspace;
    void *kept;
    size_t index;       /* of the job in hand, or of the one that failed */
    banp_status status; /* of its first job in this run that failed */
    banp_error error;
} thread;

struct banp_pool {
    banp_job job;
    const void *user;
    size_t first;           /* the current run's first ticket; tickets count up over all runs */
    atomic_size_t issued;   /* tickets that exist */
    atomic_size_t claimed;  /* tickets that a thread has taken */
    atomic_size_t finished; /* tickets whose job is done */
    atomic_bool stopping;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int size, started; /* the caller is thread 0 */
    thread threads[];
};

/* The register that holds the floating-point mode. */
#if defined(__x86_64__)
enum { FLUSH_DENORMALS = 0x8040 };
static uint64_t get_float_mode(void) {
    return _mm_getcsr();
}
static void set_float_mode(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
enum { FLUSH_DENORMALS = 1 << 24 };
static uint64_t get_float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static void set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
enum { FLUSH_DENORMALS = 0 };
static uint64_t get_float_mode(void) {
    return 0;
}
static void set_float_mode(uint64_t mode) {
    (void)mode;
}
#endif

static bool has_news(banp_pool *pool) {
    return pool->claimed < pool->issued || pool->stopping;
}

static bool has_finished(banp_pool *pool) {
    return pool->finished == pool->issued;
}

static void wait_until(banp_pool *pool, bool (*condition)(banp_pool *)) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (condition(pool))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->mutex);
    while (!condition(pool))
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

static void announce(banp_pool *pool) {
    pthread_mutex_lock(&pool->mutex);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
}

void *banp_worker_keep(banp_worker *worker, size_t size) {
    thread *own = (thread *)worker;
    if (!own->kept)
        own->kept = banp_workspace_allocate(&own->workspace, size);
    return own->kept;
}

static banp_status call_job(void *user, banp_arena arena, banp_error *error) {
    thread *own = user;
    own->worker.arena = arena;
    return own->pool->job(own->pool->user, own->index, &own->worker, error);
}

/* A run cannot end while a claimed ticket is unfinished, so its job is safe to read after the claim. A
 * thread's tickets rise, so it skips those after one that failed. */
static void do_jobs(thread *own) {
    banp_pool *pool = own->pool;
    size_t ticket = pool->claimed;
    while (ticket < pool->issued) {
        if (!atomic_compare_exchange_weak(&pool->claimed, &ticket, ticket + 1))
            continue;
        if (own->status == BANP_OK) {
            own->index = ticket - pool->first;
            own->status = banp_workspace_run(&own->workspace, call_job, own, &own->error);
        }
        if (++pool->finished == pool->issued && own != pool->threads)
            announce(pool);
        ticket = pool->claimed;
    }
}

static void *serve(void *argument) {
    thread *own = argument;
    set_float_mode(get_float_mode() | FLUSH_DENORMALS);
    while (!own->pool->stopping) {
        do_jobs(own);
        wait_until(own->pool, has_news);
    }
    return NULL;
}

/* The new threads inherit a full mask, which leaves signals to the caller's own. */
static void start_threads(banp_pool *pool, int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (thread *next = pool->threads + pool->started; pool->started < wanted; next++, pool->started++) {
        next->pool = pool;
        if (pthread_create(&next->handle, NULL, serve, next) != 0) {
            pool->size = pool->started;
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

banp_status banp_pool_create(int threads, banp_pool **pool, banp_error *error) {
    *pool = NULL;
    if (threads < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the number of threads is %d; it cannot be negative",
                         threads);
    int wanted = threads > 0 ? threads : banp_core_count(), size = BANP_MIN(wanted, MAX_THREADS);
    banp_pool *made = *pool = calloc(1, sizeof *made + (size_t)size * sizeof(thread));
    if (!made)
        return BANP_FAIL_MEMORY(error);
    pthread_mutex_init(&made->mutex, NULL);
    pthread_cond_init(&made->changed, NULL);
    made->size = size;
    for (int i = 0; i < size; i++)
        made->threads[i].workspace.peak = FIRST_WORKSPACE;
    made->started = 1;
    made->threads[0].pool = made;
    return BANP_OK;
}

int banp_pool_size(const banp_pool *pool) {
    return pool->size;
}

/* Also clears the threads' failures, for the next run. */
static banp_status first_failure(banp_pool *pool, banp_error *error) {
    banp_status status = BANP_OK;
    size_t first = SIZE_MAX;
    for (thread *each = pool->threads; each < pool->threads + pool->started; each++) {
        if (each->status == BANP_OK)
            continue;
        if (each->index < first) {
            first = each->index;
            status = BANP_FAIL(error, each->status, "%s", each->error.message);
        }
        each->status = BANP_OK;
    }
    return status;
}

banp_status banp_pool_run(banp_pool *pool, banp_job job, const void *user, size_t count, banp_error *error) {
    if (count == 0)
        return BANP_OK;
    int wanted = (int)BANP_MIN(count, (size_t)pool->size);
    if (pool->started < wanted)
        start_threads(pool, wanted);
    uint64_t mode = get_float_mode();
    set_float_mode(mode | FLUSH_DENORMALS);
    pool->job = job;
    pool->user = user;
    pool->first = pool->issued;
    pool->issued += count;
    announce(pool);
    do_jobs(pool->threads);
    wait_until(pool, has_finished);
    set_float_mode(mode);
    return first_failure(pool, error);
}

void banp_pool_free(banp_pool *pool) {
    if (!pool)
        return;
    pool->stopping = true;
    announce(pool);
    for (thread *each = pool->threads; each < pool->threads + pool->started; each++) {
        if (each != pool->threads)
            pthread_join(each->handle, NULL);
        banp_workspace_free(&each->workspace);
        free(each->kept);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

banp_status banp_parallel_for(int threads, banp_job job, const void *user, size_t count, banp_error *error) {
    banp_pool *pool;
    BANP_TRY(banp_pool_create(count <= 1 && threads >= 0 ? 1 : threads, &pool, error));
    banp_status status = banp_pool_run(pool, job, user, count, error);
    banp_pool_free(pool);
    return status;
}
