#include "train/trainer.h"

#include "base/memory.h"
#include "train/batch.h"
#include "train/optimizer.h"
#include "train/validation.h"

#include <stdlib.h>

static size_t weight_bytes(const banp_fit *fit) {
    return banp_aligned(fit->network->weight_count * sizeof(float));
}

size_t banp_trainer_state_size(const banp_fit *fit) {
    return banp_aligned(sizeof(banp_fit_state)) + weight_bytes(fit) +
           (fit->optimizer.update ? banp_aligned(fit->optimizer.state_size * sizeof(float))
                                  : 3 * weight_bytes(fit));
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
    size_t stride = weight_bytes(fit) / sizeof(float);
    banp_fit_state *state = trainer->state = memory;
    trainer->weights = (float *)((char *)memory + banp_aligned(sizeof *state));
    if (fit->optimizer.update) {
        trainer->own_state = trainer->weights + stride;
    } else {
        trainer->mean = trainer->weights + stride;
        trainer->square = trainer->mean + stride;
        trainer->kept = trainer->square + stride;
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
