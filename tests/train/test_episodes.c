#include "support/check.h"
#include "support/scratch.h"
#include "train/episodes.h"

enum { LONGEST = 3000, TRIALS = 2000 };

static const banp_network network = {.input_size = 1, .output_size = 1};
static float numbers[LONGEST];

/* A row's x and y are its number. Checks that no row is drawn twice. */
static banp_episode draw(const banp_episode_rule *rule, size_t rows, uint64_t seed) {
    for (int i = 0; i < LONGEST; i++)
        numbers[i] = (float)i;
    banp_arena arena = scratch_arena();
    banp_episode episode = banp_episode_draw(&network, rule, (banp_standard_task){numbers, numbers, rows},
                                             banp_seed_split(1, seed), seed, &arena);
    bool seen[LONGEST] = {false};
    assert_true(episode.target_count >= 1 && episode.context_count + episode.target_count <= rule->row_max);
    for (int i = 0; i < episode.context_count + episode.target_count; i++) {
        size_t row = (size_t)episode.x[i];
        assert_true(row < rows && !seen[row] && episode.y[i] == episode.x[i]);
        seen[row] = true;
    }
    return episode;
}

static void the_papers_sizes(void **state) {
    (void)state;
    banp_episode_rule all = {.context_min = 3, .context_max = 50, .row_max = 128}, some = all;
    some.some_targets = true;
    double mean = 0, least = 128, most = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        banp_episode episode = draw(&all, 128, seed);
        assert_int_equal(episode.context_count + episode.target_count, 128);
        mean += (double)episode.context_count / TRIALS;
        least = fmin(least, episode.context_count);
        most = fmax(most, episode.context_count);
        episode = draw(&some, 128, seed);
        assert_in_range(episode.target_count, 1, 127 - episode.context_count);
    }
    assert_true(least == 3 && most == 50);
    assert_close(mean, 26.5, 0.04);
}

static void short_and_long_tasks(void **state) {
    (void)state;
    banp_episode_rule rule = {.context_min = 2, .context_max = 20, .row_max = 30, .favour_small = true};
    double mean_row = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        assert_int_equal(draw(&rule, 1, seed).context_count, 0);
        assert_int_equal(draw(&rule, 3, seed).context_count, 2);
        mean_row += draw(&rule, LONGEST, seed).x[0] / TRIALS;
    }
    assert_close(mean_row, LONGEST / 2.0, 0.05);
}

static void a_leading_context_comes_before_every_target(void **state) {
    (void)state;
    banp_episode_rule rule = {.context_max = 20, .row_max = 40, .leading_share = 1};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        banp_episode episode = draw(&rule, seed % 2 ? 15 : LONGEST, seed);
        for (int i = 0; i < episode.context_count; i++)
            for (int j = 0; j < episode.target_count; j++)
                assert_true(episode.x[i] < episode.x[episode.context_count + j]);
    }
}

static void each_round_takes_every_task_once(void **state) {
    (void)state;
    const size_t tasks[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    for (size_t count = 1; count <= 12; count++)
        for (uint64_t round = 0; round < 20; round++) {
            unsigned taken = 0;
            for (size_t place = 0; place < count; place++)
                taken |= 1U << banp_task_list_cycle((banp_task_list){tasks, count}, 3, round * count + place);
            assert_int_equal(taken, (1U << count) - 1);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_sizes),
        cmocka_unit_test(short_and_long_tasks),
        cmocka_unit_test(a_leading_context_comes_before_every_target),
        cmocka_unit_test(each_round_takes_every_task_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
