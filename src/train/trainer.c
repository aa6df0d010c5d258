#include "train/trainer.h"

#include "base/memory.h"
#include "train/batch.h"
#include "train/optimizer.h"
#include "train/validation.h"

#include <stdlib.h>

size_t banp_trainer_state_size(const banp_fit *fit) {
    size_t weights = BANP_ROOM(float, fit->network->weight_count);
    return BANP_ROOM(banp_fit_state, 1) + weights +
           (fit->optimizer.update ? BANP_ROOM(float, fit->optimizer.state_size) : 3 * weights);
}

/* Each shard has a gradient of its own to clear and to sum, so more of them use more cores but cost more.
 * The number must not depend on the threads at hand, or the order of the sums would. */
static int choose_shards(const banp_fit *fit, int fit_count) {
    int shards = fit->shards ? fit->shards : BANP_MAX(8, fit->batch / 8) / fit_count;
    return BANP_MIN(BANP_MAX(shards, 1), BANP_MIN(fit->batch, 64));
}

static size_t mirror_size(const banp_fit *fit) {
    size_t size = 0;
    for (int index = 0; index < fit->tensor_count; index++)
        if (fit->tensors[index].mirror)
            size += banp_matrix_size(fit->tensors[index].columns, fit->tensors[index].rows);
    return size;
}

static void attach_state(banp_trainer *trainer, void *memory) {
    const banp_fit *fit = trainer->fit;
    size_t count = fit->network->weight_count;
    banp_arena arena = banp_arena_over(memory, banp_trainer_state_size(fit));
    banp_fit_state *state = trainer->state = BANP_TAKE(&arena, banp_fit_state, 1);
    trainer->weights = BANP_TAKE(&arena, float, count);
    if (fit->optimizer.update) {
        trainer->own_state = BANP_TAKE(&arena, float, fit->optimizer.state_size);
    } else {
        trainer->mean = BANP_TAKE(&arena, float, count);
        trainer->square = BANP_TAKE(&arena, float, count);
        trainer->kept = BANP_TAKE(&arena, float, count);
    }
    if (state->started)
        return;
    memcpy(trainer->weights, fit->weights, count * sizeof(float));
    if (fit->optimizer.update)
        memcpy(trainer->own_state, fit->optimizer.state, fit->optimizer.state_size * sizeof(float));
    else
        memcpy(trainer->kept, fit->weights, count * sizeof(float));
    state->started = true;
    state->best_merit = -INFINITY;
    state->recent_loss = state->score = state->start_score = NAN;
}

bool banp_trainer_create(const banp_run *run, banp_fit *fit, int fit_count, void *state,
                         banp_trainer *trainer) {
    *trainer = (banp_trainer){.fit = fit, .shard_count = choose_shards(fit, fit_count)};
    trainer->part_count = trainer->shard_count;
    attach_state(trainer, state);
    trainer->chunk_count = banp_chunks_list(fit, NULL);
    trainer->chunks = banp_allocate((size_t)trainer->chunk_count, sizeof(banp_chunk));
    trainer->mirrors = banp_allocate(mirror_size(fit), sizeof(float));
    trainer->gradients =
        banp_allocate((size_t)trainer->shard_count, fit->network->weight_count * sizeof(float));
    trainer->losses = banp_allocate((size_t)trainer->shard_count, sizeof(double));
    trainer->raw = banp_allocate((size_t)fit->batch, banp_raw_task_size(run) * sizeof(double));
    trainer->verdicts = banp_allocate((size_t)fit->validation_episodes, sizeof(banp_verdict));
    if (!trainer->chunks || !trainer->mirrors || !trainer->gradients || !trainer->losses || !trainer->raw ||
        !trainer->verdicts)
        return false;
    banp_chunks_list(fit, trainer->chunks);
    banp_mirrors_refresh(run, trainer);
    return true;
}

void banp_trainer_free(banp_trainer *trainer) {
    free(trainer->chunks);
    free(trainer->mirrors);
    free(trainer->gradients);
    free(trainer->losses);
    free(trainer->raw);
    free(trainer->verdicts);
}

size_t banp_trainer_scratch_size(const banp_run *run, const banp_trainer *trainer) {
    size_t training = banp_shard_scratch_size(run, trainer);
    size_t validation = trainer->fit->validation.count ? banp_validation_scratch_size(trainer->fit) : 0;
    return BANP_MAX(training, validation);
}
