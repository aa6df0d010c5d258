#include "train/batch.h"

enum { STREAM_ORDER, STREAM_SIZES, STREAM_TASKS, STREAM_EPISODES, STREAM_SIMULATED = 0x73696d };

#define WARM_UP_SHARE 0.3F

static int first_place(const banp_trainer *trainer, int shard) {
    return (int)((int64_t)shard * trainer->fit->batch / trainer->shard_count);
}

static uint64_t position_of(const banp_trainer *trainer, int place) {
    return (uint64_t)trainer->state->step * (uint64_t)trainer->fit->batch + (uint64_t)place;
}

static uint64_t seed_of(const banp_trainer *trainer, int stream, int place) {
    return banp_seed_split(banp_seed_split(trainer->fit->seed, (uint64_t)stream),
                           position_of(trainer, place));
}

size_t banp_raw_task_size(const banp_run *run) {
    const banp_generator *generator = run->generator;
    return generator
               ? (size_t)generator->point_count * (size_t)(generator->input_count + generator->output_count)
               : 0;
}

static double *raw_inputs(const banp_run *run, const banp_trainer *trainer, int place) {
    return trainer->raw + (size_t)place * banp_raw_task_size(run);
}

static double *raw_outputs(const banp_run *run, const banp_trainer *trainer, int place) {
    return raw_inputs(run, trainer, place) +
           (size_t)run->generator->point_count * run->generator->input_count;
}

bool banp_shard_generate(const banp_run *run, const banp_trainer *trainer, int shard) {
    const banp_generator *generator = run->generator;
    for (int place = first_place(trainer, shard); place < first_place(trainer, shard + 1); place++)
        if (!generator->draw(generator->user, seed_of(trainer, STREAM_TASKS, place), generator->point_count,
                             raw_inputs(run, trainer, place), raw_outputs(run, trainer, place)))
            return false;
    return true;
}

/* Room to standardise one generated task. */
typedef struct staging {
    float *x, *y;
    banp_sort_key *keys;
} staging;

static size_t generated_points(const banp_run *run) {
    return run->generator ? (size_t)run->generator->point_count : 0;
}

static banp_standard_task task_at(const banp_run *run, const banp_trainer *trainer, int place,
                                  const staging *stage) {
    const banp_fit *fit = trainer->fit;
    if (!run->generator) {
        size_t index = banp_task_list_cycle(fit->training, banp_seed_split(fit->seed, STREAM_ORDER),
                                            position_of(trainer, place));
        return banp_tasks_get(fit->network, &run->tasks, index);
    }
    banp_raw_task raw = {raw_inputs(run, trainer, place), raw_outputs(run, trainer, place),
                         generated_points(run)};
    return (banp_standard_task){
        stage->x, stage->y,
        banp_task_standardise(run->schema, raw, run->along, stage->keys, stage->x, stage->y)};
}

static void perhaps_simulate(const banp_simulator *simulator, const banp_episode *episode) {
    banp_random random = banp_random_stream(episode->seed, STREAM_SIMULATED);
    if (banp_random_uniform(&random) < simulator->share)
        simulator->simulate(simulator->user, banp_random_bits(&random), episode->x,
                            episode->context_count + episode->target_count, (float *)episode->y);
}

static banp_shard draw_shard(const banp_run *run, const banp_trainer *trainer, int index, banp_arena *arena) {
    const banp_fit *fit = trainer->fit;
    int first = first_place(trainer, index), end = first_place(trainer, index + 1);
    staging stage;
    stage.x = BANP_TAKE(arena, float, generated_points(run) * fit->network->input_size);
    stage.y = BANP_TAKE(arena, float, generated_points(run) * fit->network->output_size);
    stage.keys = BANP_TAKE(arena, banp_sort_key, generated_points(run));
    banp_episode *episodes = BANP_TAKE(arena, banp_episode, end - first);
    banp_shard shard = {episodes, 0, 1.0F / (float)fit->batch, fit->with_prior, 0};
    if (!run->options->from)
        shard.warm_up = fmaxf(0, 1 - (float)trainer->state->step / (WARM_UP_SHARE * (float)fit->steps));
    for (int place = first; place < end; place++) {
        banp_standard_task task = task_at(run, trainer, place, &stage);
        uint64_t size_seed = seed_of(trainer, STREAM_SIZES, fit->rule.shared_sizes ? 0 : place);
        if (task.rows == 0)
            continue;
        episodes[shard.count] = banp_episode_draw(fit->network, &fit->rule, task, size_seed,
                                                  seed_of(trainer, STREAM_EPISODES, place), arena);
        perhaps_simulate(&fit->simulator, &episodes[shard.count++]);
    }
    return shard;
}

void banp_shard_run(const banp_run *run, const banp_trainer *trainer, int shard, banp_arena arena) {
    size_t count = trainer->fit->network->weight_count;
    banp_pass pass = {banp_trainer_member(run, trainer), trainer->mirrors,
                      trainer->gradients + (size_t)shard * count, BANP_MINOR_SHARE};
    memset(pass.gradient, 0, count * sizeof(float));
    banp_shard drawn = draw_shard(run, trainer, shard, &arena);
    trainer->losses[shard] = trainer->fit->objective->loss(&pass, &drawn, arena);
}
