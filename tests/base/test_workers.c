#include "base/workers.h"
#include "support/check.h"

#include <float.h>
#include <stdatomic.h>

enum { THREADS = 5, ITEMS = 40 };

typedef struct tally {
    int done[ITEMS];
    atomic_int busy[THREADS], clashes, denormals;
} tally;

static float half_of_least_normal(void) {
    volatile float least = FLT_MIN;
    return least / 2;
}

static void count_item(void *user, size_t index, int worker) {
    tally *counts = user;
    counts->clashes += counts->busy[worker]++;
    counts->done[index]++;
    counts->denormals += half_of_least_normal() != 0;
    counts->busy[worker]--;
}

static void each_item_runs_once_with_denormals_flushed(void **state) {
    (void)state;
    banp_workers *workers = banp_workers_start(THREADS);
    assert_int_equal(banp_workers_count(workers), THREADS);
    tally counts = {0};
    for (size_t items = 0; items <= ITEMS; items++)
        banp_workers_run(workers, count_item, &counts, items);
    banp_workers_stop(workers);
    for (int index = 0; index < ITEMS; index++)
        assert_int_equal(counts.done[index], ITEMS - index);
    assert_int_equal(counts.clashes, 0);
    assert_int_equal(counts.denormals, 0);
    assert_true(half_of_least_normal() != 0); /* the caller's mode is back */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_item_runs_once_with_denormals_flushed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
