/* The same seed gives the same file, however the work is shared out or interrupted. */
#include "support/check.h"
#include "support/tables.h"
#include "support/training.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 26, RANKS = 3 };

static const struct {
    banp_aggregator aggregator;
    banp_loss loss;
} kinds[] = {{BANP_AGGREGATOR_BA, BANP_LOSS_PB},
             {BANP_AGGREGATOR_MA, BANP_LOSS_VI},
             {BANP_AGGREGATOR_BA, BANP_LOSS_MC},
             {BANP_AGGREGATOR_FULL, BANP_LOSS_AUTO}};
enum { KINDS = sizeof kinds / sizeof *kinds };

static void assert_trains_to(const banp_model *expected, const banp_data *data,
                             const banp_train_options *options, bool same) {
    banp_model *model = train_or_fail(data, options);
    assert_int_equal(same_files(model, expected), same);
    banp_model_free(model);
}

static void threads_change_nothing_and_the_seed_does(void **state) {
    for (int trial = 0; trial < 2 * KINDS; trial++) {
        const banp_data *data = trial % 2 ? *state : NULL;
        banp_train_options options = quick_options(kinds[trial / 2].aggregator, kinds[trial / 2].loss, STEPS);
        options.threads = 1;
        banp_model *model = train_or_fail(data, &options);
        options.threads = 3;
        assert_trains_to(model, data, &options, true);
        options.settings.seed++;
        assert_trains_to(model, data, &options, false);
        banp_model_free(model);
    }
}

/* Threads stand in for processes. */
typedef struct channel {
    pthread_barrier_t barrier;
    const void *bytes;
} channel;

typedef struct process {
    channel *channel;
    banp_ranks ranks;
    banp_train_options options;
    const banp_data *data;
    banp_model *model;
    banp_status status;
} process;

static bool broadcast(void *user, void *bytes, size_t size, int root) {
    process *self = user;
    if (self->ranks.rank == root)
        self->channel->bytes = bytes;
    pthread_barrier_wait(&self->channel->barrier);
    if (self->ranks.rank != root)
        memcpy(bytes, self->channel->bytes, size);
    pthread_barrier_wait(&self->channel->barrier);
    return true;
}

static void *run_process(void *user) {
    process *self = user;
    self->status = banp_train(self->data, &self->options, &self->model, NULL);
    return NULL;
}

static void run_processes(const banp_data *data, banp_train_options options, uint64_t last_seed,
                          process *processes) {
    channel shared;
    pthread_t threads[RANKS];
    pthread_barrier_init(&shared.barrier, NULL, RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
        process *next = &processes[rank];
        *next = (process){&shared, {rank, RANKS, broadcast, next, {0}}, options, data, NULL, BANP_OK};
        next->options.ranks = &next->ranks;
        next->options.threads = 1;
        next->options.settings.seed = rank == RANKS - 1 ? last_seed : 0;
        assert_int_equal(pthread_create(&threads[rank], NULL, run_process, next), 0);
    }
    for (int rank = 0; rank < RANKS; rank++)
        pthread_join(threads[rank], NULL);
    pthread_barrier_destroy(&shared.barrier);
}

static void ranks_give_the_model_of_one_process(void **state) {
    process processes[RANKS];
    for (int kind = 0; kind < KINDS; kind++) {
        banp_train_options options = quick_options(kinds[kind].aggregator, kinds[kind].loss, STEPS);
        banp_model *alone = train_or_fail(*state, &options);
        run_processes(*state, options, 0, processes);
        for (int rank = 0; rank < RANKS; rank++) {
            assert_int_equal(processes[rank].status, BANP_OK);
            assert_true(same_files(processes[rank].model, alone));
            banp_model_free(processes[rank].model);
        }
        banp_model_free(alone);
    }
    run_processes(*state, quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_PB, STEPS), 1, processes);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(processes[rank].status, BANP_BAD_DATA);
}

/* The trials that come before the default model's training have no step and no loss to report. */
static bool always_stop(void *user, const banp_progress *progress) {
    *(int *)user = isnan(progress->loss) ? -1 : progress->step;
    return false;
}

static void make_path(char *path) {
    int file = mkstemp(path);
    assert_true(file >= 0);
    close(file);
    unlink(path);
}

/* The first report comes after one step, so this stops and resumes at every step. */
static void resuming_gives_the_unbroken_model(void **state) {
    char path[] = "/tmp/banp-checkpoint-XXXXXX";
    make_path(path);
    for (int kind = 0; kind < KINDS; kind++) {
        banp_train_options options =
            quick_options(kinds[kind].aggregator, kinds[kind].loss, kinds[kind].loss ? STEPS : 3);
        banp_model *unbroken = train_or_fail(*state, &options), *model = NULL;
        int step = 0, stops = 0;
        options.checkpoint = path, options.resume = true;
        options.progress = always_stop, options.user = &step;
        while (banp_train(*state, &options, &model, NULL) == BANP_STOPPED)
            assert_true((stops += step > 0) < 1000 && step != 0);
        assert_true(stops >= options.settings.steps);
        assert_true(model && same_files(model, unbroken));
        banp_model_free(model);
        banp_model_free(unbroken);
        unlink(path);
    }
}

static void resuming_refuses_other_data_settings_and_damage(void **state) {
    char path[] = "/tmp/banp-checkpoint-XXXXXX";
    make_path(path);
    banp_train_options options = quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_PB, STEPS);
    int step;
    options.checkpoint = path, options.resume = true;
    options.progress = always_stop, options.user = &step;
    banp_model *model;
    banp_error error;
    assert_int_equal(banp_train(*state, &options, &model, &error), BANP_STOPPED);
    banp_data *other = line_data(20, 8, 2);
    assert_int_equal(banp_train(other, &options, &model, &error), BANP_BAD_DATA);
    assert_mentions(error, "other data or settings");
    options.settings.steps++;
    assert_int_equal(banp_train(*state, &options, &model, &error), BANP_BAD_DATA);
    options.settings.steps--;
    assert_int_equal(truncate(path, 1000), 0);
    assert_int_equal(banp_train(*state, &options, &model, &error), BANP_BAD_DATA);
    assert_mentions(error, "damaged");
    banp_data_free(other);
    unlink(path);
}

static int set_up(void **state) {
    *state = line_data(20, 8, 1);
    return 0;
}

static int tear_down(void **state) {
    banp_data_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_nothing_and_the_seed_does),
        cmocka_unit_test(ranks_give_the_model_of_one_process),
        cmocka_unit_test(resuming_gives_the_unbroken_model),
        cmocka_unit_test(resuming_refuses_other_data_settings_and_damage),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
