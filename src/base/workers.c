#include "base/workers.h"

#include "banp/common.h"
#include "base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* A step's phases are microseconds apart, and waking a sleeper takes tens of them. So a thread first polls,
 * yielding its core to any other work, and only then sleeps. */
enum { MAX_THREADS = 256, POLLS_BEFORE_SLEEP = 2000 };

struct banp_workers {
    banp_job job;
    void *user;
    size_t first;           /* the current run's first ticket; tickets count up over all runs */
    atomic_size_t issued;   /* tickets that exist */
    atomic_size_t claimed;  /* tickets that a thread has taken */
    atomic_size_t finished; /* tickets whose item is done */
    atomic_bool stopping;
    atomic_int numbered;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int count;
    pthread_t threads[MAX_THREADS];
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

int banp_core_count(void) {
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static bool has_news(banp_workers *workers) {
    return workers->claimed < workers->issued || workers->stopping;
}

static bool has_finished(banp_workers *workers) {
    return workers->finished == workers->issued;
}

static void wait_until(banp_workers *workers, bool (*condition)(banp_workers *)) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (condition(workers))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&workers->mutex);
    while (!condition(workers))
        pthread_cond_wait(&workers->changed, &workers->mutex);
    pthread_mutex_unlock(&workers->mutex);
}

static void announce(banp_workers *workers) {
    pthread_mutex_lock(&workers->mutex);
    pthread_cond_broadcast(&workers->changed);
    pthread_mutex_unlock(&workers->mutex);
}

/* A run cannot end while a claimed ticket is unfinished, so its job is safe to read after the claim. */
static void do_items(banp_workers *workers, int worker) {
    size_t ticket = workers->claimed;
    while (ticket < workers->issued) {
        if (!atomic_compare_exchange_weak(&workers->claimed, &ticket, ticket + 1))
            continue;
        workers->job(workers->user, ticket - workers->first, worker);
        if (++workers->finished == workers->issued && worker != 0)
            announce(workers);
        ticket = workers->claimed;
    }
}

static void *serve(void *argument) {
    banp_workers *workers = argument;
    int worker = ++workers->numbered;
    set_float_mode(get_float_mode() | FLUSH_DENORMALS);
    while (!workers->stopping) {
        do_items(workers, worker);
        wait_until(workers, has_news);
    }
    return NULL;
}

banp_workers *banp_workers_start(int threads) {
    banp_workers *workers = calloc(1, sizeof *workers);
    if (!workers)
        return NULL;
    pthread_mutex_init(&workers->mutex, NULL);
    pthread_cond_init(&workers->changed, NULL);
    int wanted = threads > 0 ? threads : banp_core_count();
    /* The new threads inherit a full mask, which leaves signals to the caller's own. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    workers->count = 1;
    while (workers->count < BANP_MIN(wanted, MAX_THREADS) &&
           pthread_create(&workers->threads[workers->count], NULL, serve, workers) == 0)
        workers->count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return workers;
}

int banp_workers_count(const banp_workers *workers) {
    return workers->count;
}

void banp_workers_run(banp_workers *workers, banp_job job, void *user, size_t count) {
    uint64_t mode = get_float_mode();
    set_float_mode(mode | FLUSH_DENORMALS);
    workers->job = job;
    workers->user = user;
    workers->first = workers->issued;
    workers->issued += count;
    announce(workers);
    do_items(workers, 0);
    wait_until(workers, has_finished);
    set_float_mode(mode);
}

void banp_workers_stop(banp_workers *workers) {
    if (!workers)
        return;
    workers->stopping = true;
    announce(workers);
    for (int i = 1; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->changed);
    pthread_mutex_destroy(&workers->mutex);
    free(workers);
}
