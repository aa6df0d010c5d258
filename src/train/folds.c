#include "train/folds.h"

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

/* Shuffles the tasks, with those that the old model trained on last. Returns the number of the others. */
static size_t shuffle(const banp_run *run, uint64_t seed, banp_sort_key *keys) {
    const banp_model *old = run->options->from;
    size_t unseen = 0;
    for (size_t task = 0; task < run->tasks.count; task++) {
        bool seen = old && banp_model_saw_task(old, banp_data_task(run->data, run->tasks.origins[task]));
        keys[task] = (banp_sort_key){key_of(run, task, seed) + seen, task};
        unseen += !seen;
    }
    banp_sort_keys(keys, run->tasks.count);
    return unseen;
}

/* The boundary between groups, past `first`, that is nearest to `wanted`. It is `count` if there is none, and
 * otherwise only if `wanted` is. */
static size_t boundary_near(const banp_sort_key *keys, size_t first, size_t count, double wanted) {
    size_t best = count;
    for (size_t cut = first + 1; cut < count && (first == 0 || wanted < (double)count - 1e-6); cut++)
        if (keys[cut].value != keys[cut - 1].value &&
            (best == count || fabs((double)cut - wanted) < fabs((double)best - wanted)))
            best = cut;
    return best;
}

/* `order` has the tasks twice, so that those after a fold and those before it are one list. */
static void cut_folds(banp_run *run, const banp_sort_key *keys, size_t unseen, double share, banp_fit *fits,
                      int count, const size_t *order) {
    size_t tasks = run->tasks.count, end = 0;
    bool holds_out = share > 0 && unseen > 1 && boundary_near(keys, 0, unseen, 0) < unseen;
    for (int member = 0, fold = 0; member < count; member++) {
        size_t first = end == unseen ? 0 : end;
        fold = first ? fold + 1 : 1;
        end = !holds_out ? 0 : boundary_near(keys, first, unseen, fold * share * (double)unseen);
        end = holds_out && run->generator ? unseen : end;
        fits[member].validation = (banp_task_list){order + first, end - first};
        fits[member].training = (banp_task_list){order + end, tasks - (end - first)};
        for (size_t i = first; i < end; i++)
            run->held_out_by[order[i]] = member;
    }
}

banp_status banp_folds_assign(banp_run *run, double share, uint64_t seed, banp_fit *fits, int count,
                              size_t **order, banp_error *error) {
    size_t tasks = run->tasks.count;
    banp_sort_key *keys = banp_allocate(tasks, sizeof *keys);
    *order = banp_allocate(2 * tasks, sizeof **order);
    banp_status status = keys && *order ? BANP_OK : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        size_t unseen = shuffle(run, seed, keys);
        for (size_t i = 0; i < 2 * tasks; i++)
            (*order)[i] = keys[i % tasks].row;
        cut_folds(run, keys, unseen, share, fits, count, *order);
    }
    free(keys);
    return status;
}
