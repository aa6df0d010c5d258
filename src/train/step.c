#include "train/step.h"

#include "base/error.h"
#include "train/batch.h"
#include "train/optimizer.h"
#include "train/ranks.h"

/* A fit of one shard that waits for no one takes its whole step in one job, while it is in one core's cache.
 */
static bool steps_alone(const banp_crew *crew, const banp_trainer *trainer) {
    return trainer->shard_count == 1 && !crew->run->options->ranks && !crew->run->generator;
}

static bool steps_in_phases(const banp_crew *crew, const banp_trainer *trainer) {
    return !trainer->state->finished && !steps_alone(crew, trainer);
}

static int count_shards(const banp_crew *crew, const banp_trainer *trainer) {
    (void)crew;
    return trainer->state->finished ? 0 : trainer->shard_count;
}

static int count_chunks(const banp_crew *crew, const banp_trainer *trainer) {
    return steps_in_phases(crew, trainer) ? trainer->chunk_count : 0;
}

static int count_update_parts(const banp_crew *crew, const banp_trainer *trainer) {
    return steps_in_phases(crew, trainer) ? banp_update_parts(trainer) : 0;
}

/* Generates a shard's tasks, if the generator is of the kind that runs here. False once it has stopped. */
static bool generate(banp_crew *crew, const banp_trainer *trainer, int shard, bool on_workers) {
    const banp_generator *generator = crew->run->generator;
    if (generator && generator->thread_safe == on_workers && !crew->generator_stopped &&
        !banp_shard_generate(crew->run, trainer, shard))
        crew->generator_stopped = true;
    return !crew->generator_stopped;
}

static void run_shard(banp_crew *crew, banp_trainer *trainer, int shard, banp_arena arena) {
    if (banp_ranks_own_shard(crew->run->options->ranks, trainer, shard) &&
        generate(crew, trainer, shard, true))
        banp_shard_run(crew->run, trainer, shard, arena);
    if (!steps_alone(crew, trainer))
        return;
    for (int chunk = 0; chunk < trainer->chunk_count; chunk++)
        banp_chunk_sum(crew->run, trainer, chunk);
    banp_update_plan(crew->run, trainer);
    for (int part = 0; part < banp_update_parts(trainer); part++)
        banp_update_run(crew->run, trainer, part);
}

static void sum_chunk(banp_crew *crew, banp_trainer *trainer, int chunk, banp_arena arena) {
    (void)arena;
    banp_chunk_sum(crew->run, trainer, chunk);
}

static void update_part(banp_crew *crew, banp_trainer *trainer, int part, banp_arena arena) {
    (void)arena;
    banp_update_run(crew->run, trainer, part);
}

static banp_status find_gradients(banp_crew *crew, banp_error *error) {
    static const banp_phase shards = {count_shards, run_shard};
    const banp_ranks *ranks = crew->run->options->ranks;
    for (const banp_trainer *trainer = crew->trainers; trainer < crew->trainers + crew->count; trainer++)
        for (int shard = 0; shard < count_shards(crew, trainer); shard++)
            if (banp_ranks_own_shard(ranks, trainer, shard))
                generate(crew, trainer, shard, false);
    banp_crew_run(crew, &shards);
    bool stopped = crew->generator_stopped;
    if (crew->run->generator)
        BANP_TRY(banp_ranks_any(ranks, &stopped, error));
    crew->generator_stopped = stopped;
    return BANP_OK;
}

banp_status banp_crew_step(banp_crew *crew, banp_error *error) {
    static const banp_phase sums = {count_chunks, sum_chunk}, updates = {count_update_parts, update_part};
    banp_trainer *end = crew->trainers + crew->count;
    BANP_TRY(find_gradients(crew, error));
    if (crew->generator_stopped)
        return BANP_OK;
    for (banp_trainer *trainer = crew->trainers; trainer < end; trainer++)
        if (!trainer->state->finished)
            BANP_TRY(banp_ranks_exchange(crew->run, trainer, error));
    banp_crew_run(crew, &sums);
    for (banp_trainer *trainer = crew->trainers; trainer < end; trainer++)
        if (steps_in_phases(crew, trainer))
            banp_update_plan(crew->run, trainer);
    banp_crew_run(crew, &updates);
    return BANP_OK;
}
