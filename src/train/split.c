#include "train/split.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/fingerprint.h"

#include <stdlib.h>

/* A random key that the tasks of a group share. */
static double key_of(const banp_run *run, size_t task, uint64_t seed) {
    const banp_data *data = run->data;
    banp_random random = banp_random_stream(
        seed, data->groups && data->group_count > 1 ? data->groups[run->tasks.origins[task]] : task);
    return banp_random_uniform(&random);
}

/* Moves the tasks that the old model trained on behind the others, where they are not held out: they would
 * flatter it. Returns the number of the others. */
static size_t put_new_tasks_first(const banp_run *run, banp_sort_key *keys) {
    size_t count = run->tasks.count, unseen = count;
    for (size_t task = 0; run->options->from && task < count; task++)
        if (banp_model_saw_task(run->options->from, banp_data_task(run->data, run->tasks.origins[task]))) {
            keys[task].value += 1;
            unseen--;
        }
    if (unseen != 1)
        return unseen;
    /* A lone new task is needed for training. */
    for (size_t task = 0; task < count; task++)
        keys[task].value += keys[task].value < 1 ? 2 : 0;
    return 0;
}

/* The boundary between groups that is nearest to `wanted`, leaving tasks on both sides. */
static size_t boundary_near(const banp_sort_key *keys, size_t count, double wanted) {
    size_t best = 0;
    for (size_t cut = 1; cut < count; cut++)
        if (keys[cut].value != keys[cut - 1].value &&
            (best == 0 || fabs((double)cut - wanted) < fabs((double)best - wanted)))
            best = cut;
    return best;
}

banp_status banp_split_create(const banp_run *run, double share, uint64_t seed, banp_split *split,
                              banp_error *error) {
    size_t count = run->tasks.count;
    size_t *order = banp_allocate(count, sizeof *order);
    banp_sort_key *keys = banp_allocate(count, sizeof *keys);
    if (!order || !keys) {
        free(order);
        free(keys);
        return BANP_FAIL_MEMORY(error);
    }
    for (size_t task = 0; task < count; task++)
        keys[task] = (banp_sort_key){key_of(run, task, seed), task};
    size_t unseen = put_new_tasks_first(run, keys);
    banp_sort_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].row;
    size_t held = 0;
    if (share > 0)
        held = run->generator ? count : boundary_near(keys, count, share * (double)(unseen ? unseen : count));
    *split = (banp_split){order, {order + held, count - held}, {order, held}};
    free(keys);
    return BANP_OK;
}
