#include "train/step.h"

#include "base/error.h"
#include "train/batch.h"
#include "train/optimizer.h"
#include "train/ranks.h"

/* A fit of one shard that waits for no one takes its whole step in one job, while it is in one core's cache.
 */
static bool steps_alone(const banp_loop *loop, const banp_trainer *trainer) {
    return trainer->shard_count == 1 && !loop->run->options->ranks && !loop->run->generator;
}

static bool steps_in_phases(const banp_loop *loop, const banp_trainer *trainer) {
    return !trainer->state->finished && !steps_alone(loop, trainer);
}

static int count_shards(const banp_loop *loop, const banp_trainer *trainer) {
    (void)loop;
    return trainer->state->finished ? 0 : trainer->shard_count;
}

static int count_chunks(const banp_loop *loop, const banp_trainer *trainer) {
    return steps_in_phases(loop, trainer) ? trainer->chunk_count : 0;
}

static int count_update_parts(const banp_loop *loop, const banp_trainer *trainer) {
    return steps_in_phases(loop, trainer) ? banp_update_parts(trainer) : 0;
}

/* Generates a shard's tasks, if the generator is of the kind that runs here. False once it has stopped. */
static bool generate(banp_loop *loop, const banp_trainer *trainer, int shard, bool on_workers) {
    const banp_generator *generator = loop->run->generator;
    if (generator && generator->thread_safe == on_workers && !loop->generator_stopped &&
        !banp_shard_generate(loop->run, trainer, shard))
        loop->generator_stopped = true;
    return !loop->generator_stopped;
}

static void run_shard(banp_loop *loop, banp_trainer *trainer, int shard, banp_arena arena) {
    if (banp_ranks_own_shard(loop->run->options->ranks, trainer, shard) &&
        generate(loop, trainer, shard, true))
        banp_shard_run(loop->run, trainer, shard, arena);
    if (!steps_alone(loop, trainer))
        return;
    for (int chunk = 0; chunk < trainer->chunk_count; chunk++)
        banp_chunk_sum(loop->run, trainer, chunk);
    banp_update_plan(loop->run, trainer);
    for (int part = 0; part < banp_update_parts(trainer); part++)
        banp_update_run(loop->run, trainer, part);
}

static void sum_chunk(banp_loop *loop, banp_trainer *trainer, int chunk, banp_arena arena) {
    (void)arena;
    banp_chunk_sum(loop->run, trainer, chunk);
}

static void update_part(banp_loop *loop, banp_trainer *trainer, int part, banp_arena arena) {
    (void)arena;
    banp_update_run(loop->run, trainer, part);
}

static banp_status find_gradients(banp_loop *loop, banp_error *error) {
    static const banp_phase shards = {count_shards, run_shard};
    const banp_ranks *ranks = loop->run->options->ranks;
    for (const banp_trainer *trainer = loop->trainers; trainer < loop->trainers + loop->count; trainer++)
        for (int shard = 0; shard < count_shards(loop, trainer); shard++)
            if (banp_ranks_own_shard(ranks, trainer, shard))
                generate(loop, trainer, shard, false);
    BANP_TRY(banp_loop_run(loop, &shards, error));
    bool stopped = loop->generator_stopped;
    if (loop->run->generator)
        BANP_TRY(banp_ranks_any(ranks, &stopped, error));
    loop->generator_stopped = stopped;
    return BANP_OK;
}

banp_status banp_loop_step(banp_loop *loop, banp_error *error) {
    static const banp_phase sums = {count_chunks, sum_chunk}, updates = {count_update_parts, update_part};
    banp_trainer *end = loop->trainers + loop->count;
    BANP_TRY(find_gradients(loop, error));
    if (loop->generator_stopped)
        return BANP_OK;
    for (banp_trainer *trainer = loop->trainers; trainer < end; trainer++)
        if (!trainer->state->finished)
            BANP_TRY(banp_ranks_exchange(loop->run, trainer, error));
    BANP_TRY(banp_loop_run(loop, &sums, error));
    for (banp_trainer *trainer = loop->trainers; trainer < end; trainer++)
        if (steps_in_phases(loop, trainer))
            banp_update_plan(loop->run, trainer);
    return banp_loop_run(loop, &updates, error);
}
