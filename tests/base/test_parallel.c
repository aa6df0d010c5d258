#include "base/error.h"
#include "base/parallel.h"
#include "base/workspace.h"
#include "support/check.h"

#include <float.h>
#include <stdatomic.h>

enum { THREADS = 5, JOBS = 40 };

typedef struct counts {
    int done[JOBS];
    atomic_int threads, clashes, denormals;
} counts;

static float half_of_least_normal(void) {
    volatile float least = FLT_MIN;
    return least / 2;
}

static banp_status count_job(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    counts *seen = (counts *)user;
    atomic_int *own = banp_worker_keep(worker, 2 * sizeof *own); /* jobs so far, and jobs in hand */
    seen->threads += own[0]++ == 0;
    seen->clashes += own[1]++;
    seen->done[index]++;
    seen->denormals += half_of_least_normal() != 0;
    own[1]--;
    return BANP_OK;
}

static void each_job_runs_once_with_denormals_flushed(void **state) {
    (void)state;
    banp_pool *pool;
    assert_int_equal(banp_pool_create(THREADS, &pool, NULL), BANP_OK);
    counts seen = {0};
    for (size_t jobs = 0; jobs <= JOBS; jobs++)
        assert_int_equal(banp_pool_run(pool, count_job, &seen, jobs, NULL), BANP_OK);
    banp_pool_free(pool);
    for (int index = 0; index < JOBS; index++)
        assert_int_equal(seen.done[index], JOBS - index);
    assert_in_range(seen.threads, 1, THREADS);
    assert_int_equal(seen.clashes, 0);
    assert_int_equal(seen.denormals, 0);
    assert_true(half_of_least_normal() != 0); /* the caller's mode is back */
}

static banp_status fail_from(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)worker;
    return index < *(const size_t *)user ? BANP_OK : BANP_FAIL(error, BANP_BAD_DATA, "job %zu", index);
}

static void the_first_failure_is_reported(void **state) {
    (void)state;
    banp_error error;
    for (int threads = 1; threads <= THREADS; threads++) {
        assert_int_equal(banp_parallel_for(threads, fail_from, &(size_t){7}, JOBS, &error), BANP_BAD_DATA);
        assert_string_equal(error.message, "job 7");
    }
}

/* Holds one array while it takes and gives back ever larger ones. */
static banp_status take_nested(void *user, banp_arena arena, banp_error *error) {
    (void)error;
    char *held = memset(BANP_TAKE(&arena, char, 128), 1, 128);
    for (size_t size = 64; size <= 1024; size *= 2) {
        banp_arena inner = arena;
        memset(BANP_TAKE(&inner, char, size), 2, size);
    }
    assert_true(held[0] == 1 && held[127] == 1);
    *(char **)user = held;
    return BANP_OK;
}

static void a_workspace_measures_itself_and_grows(void **state) {
    (void)state;
    banp_workspace workspace = {0};
    char *held;
    for (int run = 0; run < 2; run++) {
        assert_int_equal(banp_workspace_run(&workspace, take_nested, &held, NULL), BANP_OK);
        assert_int_equal(workspace.peak, 128 + 1024 + 2 * BANP_GAP);
    }
    assert_ptr_equal(held, workspace.block.memory);
    banp_workspace_free(&workspace);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_job_runs_once_with_denormals_flushed),
                                       cmocka_unit_test(the_first_failure_is_reported),
                                       cmocka_unit_test(a_workspace_measures_itself_and_grows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
