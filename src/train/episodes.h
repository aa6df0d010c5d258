/* Drawing an episode from a task. */
#ifndef BANP_TRAIN_EPISODES_H
#define BANP_TRAIN_EPISODES_H

#include "train/objective.h"
#include "train/tasks.h"

/* How rows of a task become an episode. The sizes shrink to what a short task allows. */
typedef struct banp_episode_rule {
    int context_min, context_max;
    int row_max;         /* context and targets together */
    int target_max;      /* 0 for as many as fit */
    int output_max;      /* with more outputs, all but a random so many are hidden; 0 for all */
    bool some_targets;   /* a random number of the other rows are targets, not all that fit */
    bool shared_sizes;   /* one draw of the sizes for a whole step */
    bool favour_small;   /* context sizes are log-uniform, not uniform */
    float leading_share; /* the chance that the context comes before the targets in the task's row order */
    float window_share;  /* the chance that such a context is long, and its targets come soon after it */
    float patchy_share;  /* the chance that some outputs of the context are hidden */
} banp_episode_rule;

typedef struct banp_standard_task {
    const float *x, *y;
    size_t rows; /* at least 1 */
} banp_standard_task;

banp_standard_task banp_tasks_get(const banp_network *network, const banp_tasks *tasks, size_t index);

/* The task at `position` in an endless sequence that goes through the list in a new order each time. */
size_t banp_task_list_cycle(banp_task_list list, uint64_t seed, uint64_t position);

/* `size_seed` decides the sizes, and `seed` the rest. */
banp_episode banp_episode_draw(const banp_network *network, const banp_episode_rule *rule,
                               banp_standard_task task, uint64_t size_seed, uint64_t seed, banp_arena *arena);

#endif
