/* CPU quotas, on trees of control groups that the test lays out. */
#include "base/cores.h"
#include "support/check.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void put(const char *root, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

/* `files` is names and contents in turn. */
static int cores_of(const char *membership, const char *const *files) {
    char root[] = "/tmp/banp-cgroup-XXXXXX", path[64];
    assert_non_null(mkdtemp(root));
    put(root, "membership", membership);
    for (; *files; files += 2)
        put(root, files[0], files[1]);
    snprintf(path, sizeof path, "%s/membership", root);
    int cores = banp_cgroup_cores(path, root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return cores;
}

#define CORES(membership, ...) cores_of(membership, (const char *[]){__VA_ARGS__, NULL})

static void a_quota_is_rounded_up(void **state) {
    (void)state;
    assert_int_equal(CORES("0::/\n", "cpu.max", "200000 100000\n"), 2);
    assert_int_equal(CORES("0::/\n", "cpu.max", "250000 100000\n"), 3);
    assert_int_equal(CORES("0::/\n", "cpu.max", "1000 100000\n"), 1);
}

static void the_least_quota_on_the_way_up_counts(void **state) {
    (void)state;
    assert_int_equal(CORES("0::/a/b:c/d\n", "a/cpu.max", "800000 100000", "a/b:c/cpu.max", "150000 50000",
                           "a/b:c/d/cpu.max", "max 100000", "other/cpu.max", "1 1"),
                     3);
    assert_int_equal(CORES("0::/seen/from/outside\n", "cpu.max", "400000 100000\n"), 4);
}

static void version_1_has_a_hierarchy_for_the_cpu(void **state) {
    (void)state;
    assert_int_equal(CORES("5:cpuset:/pinned\n4:cpuacct,cpu:/pod/one\n0::/\n", "cpu/pod/one/cpu.cfs_quota_us",
                           "-1\n", "cpu/pod/cpu.cfs_quota_us", "500000\n", "cpu/pod/cpu.cfs_period_us",
                           "100000\n", "cpu/pinned/cpu.cfs_quota_us", "1\n", "cpu/pinned/cpu.cfs_period_us",
                           "1\n"),
                     5);
}

static void what_is_missing_or_malformed_is_no_quota(void **state) {
    (void)state;
    assert_int_equal(CORES("0::/\n", "cpu.max", "max 100000\n"), INT_MAX);
    assert_int_equal(CORES("0::/\n", "cpu.max", "100000 0\n"), INT_MAX);
    assert_int_equal(CORES("0\n\n:\n", "cpu.max", "1 1\n"), INT_MAX);
    assert_int_equal(banp_cgroup_cores("/no/such/file", "/no/such/folder"), INT_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quota_is_rounded_up),
        cmocka_unit_test(the_least_quota_on_the_way_up_counts),
        cmocka_unit_test(version_1_has_a_hierarchy_for_the_cpu),
        cmocka_unit_test(what_is_missing_or_malformed_is_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
