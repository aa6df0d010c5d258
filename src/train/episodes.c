#include "train/episodes.h"

/* From a stretch this many times longer than an episode, candidates are first picked one to a stratum, so the
 * cost of an episode does not depend on its task's length. */
enum { CANDIDATES_PER_ROW = 4 };
enum { HORIZONS_PER_TASK = 5 };

banp_standard_task banp_tasks_get(const banp_network *network, const banp_tasks *tasks, size_t index) {
    size_t first = tasks->offsets[index];
    return (banp_standard_task){tasks->x + first * network->input_size,
                                tasks->y + first * network->output_size, tasks->offsets[index + 1] - first};
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* i → (step · i + shift) mod count is a permutation when step and count share no factor. */
size_t banp_task_list_cycle(banp_task_list list, uint64_t seed, uint64_t position) {
    banp_random random = banp_random_stream(seed, position / list.count);
    uint64_t shift = banp_random_below(&random, list.count), step = banp_random_below(&random, list.count);
    while (greatest_common_divisor(step, list.count) != 1)
        step++;
    return list.tasks[(step * (position % list.count) + shift) % list.count];
}

static size_t size_between(size_t least, size_t most, bool favour_small, double uniform) {
    double choices = (double)(most - least + 1);
    size_t extra = (size_t)(favour_small ? pow(choices + 1, uniform) - 1 : uniform * choices);
    return BANP_MIN(least + extra, most);
}

static size_t target_count(const banp_episode_rule *rule, size_t context, size_t available, double uniform) {
    size_t most = BANP_MIN(available, (size_t)rule->row_max - context);
    if (rule->target_max > 0)
        most = BANP_MIN(most, (size_t)rule->target_max);
    return rule->some_targets && most > 1 ? size_between(1, most - 1, false, uniform) : most;
}

typedef struct picker {
    const banp_network *network;
    banp_standard_task task;
    banp_random random;
    size_t *candidates;
    float *x, *y; /* where the next row goes */
} picker;

/* Copies `count` random rows out of first .. end − 1. */
static void pick_rows(picker *from, size_t first, size_t end, size_t count) {
    size_t length = end - first, candidates = BANP_MIN(length, CANDIDATES_PER_ROW * count);
    for (size_t i = 0; i < candidates; i++) {
        size_t row = i;
        if (candidates < length) {
            row = i * length / candidates;
            row += banp_random_below(&from->random, (i + 1) * length / candidates - row);
        }
        from->candidates[i] = first + row;
    }
    banp_random_choose(&from->random, from->candidates, candidates, count);
    size_t inputs = (size_t)from->network->input_size, outputs = (size_t)from->network->output_size;
    for (size_t i = 0; i < count; i++) {
        const float *x = from->task.x + from->candidates[i] * inputs,
                    *y = from->task.y + from->candidates[i] * outputs;
        for (size_t j = 0; j < inputs; j++)
            *from->x++ = x[j];
        for (size_t j = 0; j < outputs; j++)
            *from->y++ = y[j];
    }
}

/* Hides about half of the outputs of each row, but never its last. */
static void hide_outputs(banp_random *random, float *y, size_t rows, size_t outputs) {
    for (size_t row = 0; row < rows; row++, y += outputs) {
        size_t kept = banp_random_below(random, outputs);
        for (size_t j = 0; j < outputs && !isnan(y[kept]); j++)
            if (j != kept && banp_random_uniform(random) < 0.5)
                y[j] = NAN;
    }
}

/* Hides all but `wanted` of the outputs, in every row. */
static void keep_outputs(banp_random *random, float *y, size_t rows, size_t outputs, size_t wanted) {
    for (size_t j = 0; j < outputs; j++) {
        bool kept = banp_random_below(random, outputs - j) < wanted;
        wanted -= kept;
        for (size_t row = 0; !kept && row < rows; row++)
            y[row * outputs + j] = NAN;
    }
}

banp_episode banp_episode_draw(const banp_network *network, const banp_episode_rule *rule,
                               banp_standard_task task, uint64_t size_seed, uint64_t seed,
                               banp_arena *arena) {
    picker from = {network, task, banp_random_stream(seed, 0), NULL, NULL, NULL};
    from.x = BANP_TAKE(arena, float, (size_t)rule->row_max * network->input_size);
    from.y = BANP_TAKE(arena, float, (size_t)rule->row_max * network->output_size);
    banp_arena scratch = *arena;
    from.candidates = BANP_TAKE(&scratch, size_t, CANDIDATES_PER_ROW * rule->row_max);
    float *y = from.y;
    banp_episode episode = {.x = from.x, .y = from.y, .seed = banp_seed_split(seed, 1)};

    /* A leading context is all the rows before a cut, thinned if they are too many. */
    banp_random sizes = {size_seed};
    bool leading = banp_random_uniform(&from.random) < rule->leading_share;
    size_t most = BANP_MIN((size_t)BANP_MIN(rule->context_max, rule->row_max - 1), task.rows - 1);
    size_t least = BANP_MIN((size_t)rule->context_min, most);
    bool window = leading && rule->window_share > 0 && banp_random_uniform(&from.random) < rule->window_share;
    size_t cut = size_between(least, leading ? task.rows - 1 : most, rule->favour_small && !window,
                              banp_random_uniform(&sizes));
    size_t context = BANP_MIN(cut, most);
    size_t targets = target_count(rule, context, task.rows - cut, banp_random_uniform(&sizes));
    if (window) {
        size_t horizon = BANP_MIN(task.rows - cut, 1 + task.rows / HORIZONS_PER_TASK);
        targets = BANP_MIN(targets, horizon);
        pick_rows(&from, cut - context, cut, context);
        pick_rows(&from, cut, cut + horizon, targets);
    } else if (leading) {
        pick_rows(&from, 0, cut, context);
        pick_rows(&from, cut, task.rows, targets);
    } else {
        pick_rows(&from, 0, task.rows, context + targets);
    }
    if (banp_random_uniform(&from.random) < rule->patchy_share)
        hide_outputs(&from.random, y, context, (size_t)network->output_size);
    if (rule->output_max && network->output_size > rule->output_max)
        keep_outputs(&from.random, y, context + targets, (size_t)network->output_size,
                     (size_t)rule->output_max);
    episode.context_count = (int)context;
    episode.target_count = (int)targets;
    return episode;
}
