#include "train/optimizer.h"

#include "train/adam.h"

#define BETA2 0.999
#define WARM_UP_SHARE 0.02

enum { CHUNK_FLOATS = 8192, KEEP_EVERY = 100, BAD_STEPS_BEFORE_ROLLBACK = 5, MAX_ROLLBACKS = 20 };

int banp_chunks_list(const banp_fit *fit, banp_chunk *chunks) {
    int count = 0;
    for (const banp_tensor *tensor = fit->tensors; tensor < fit->tensors + fit->tensor_count; tensor++) {
        /* A multiple of the lanes, so that the chunks' mirrors share no vector. */
        int rows = (int)banp_padded(CHUNK_FLOATS / BANP_MAX(tensor->stride, 1) + 1);
        for (int first = 0; tensor->rate > 0 && first < tensor->rows; first += rows, count++)
            if (chunks)
                chunks[count] = (banp_chunk){tensor, first, BANP_MIN(rows, tensor->rows - first), 0};
    }
    return count;
}

static size_t offset_of(const banp_chunk *chunk) {
    return chunk->tensor->offset + (size_t)chunk->first_row * chunk->tensor->stride;
}

static size_t size_of(const banp_chunk *chunk) {
    return (size_t)chunk->rows * chunk->tensor->stride;
}

static void refresh_mirror(const banp_run *run, const banp_trainer *trainer, const banp_chunk *chunk) {
    const banp_tensor *tensor = chunk->tensor;
    if (tensor->mirror)
        run->kernels->transpose(trainer->weights + offset_of(chunk), chunk->rows, tensor->columns,
                                trainer->mirrors + tensor->mirror - 1 + chunk->first_row,
                                banp_padded((size_t)tensor->rows));
}

void banp_mirrors_refresh(const banp_run *run, const banp_trainer *trainer) {
    for (int index = 0; index < trainer->fit->tensor_count; index++) {
        banp_chunk whole = {&trainer->fit->tensors[index], 0, trainer->fit->tensors[index].rows, 0};
        refresh_mirror(run, trainer, &whole);
    }
}

void banp_chunk_sum(const banp_run *run, const banp_trainer *trainer, int chunk) {
    banp_chunk *own = &trainer->chunks[chunk];
    own->squared_norm =
        run->kernels->sum_parts(trainer->gradients + offset_of(own), trainer->fit->network->weight_count,
                                trainer->part_count, size_of(own));
}

/* One bad step is skipped. Several in a row blame the weights, which go back to the kept ones. */
static void recover(const banp_run *run, banp_trainer *trainer) {
    banp_fit_state *state = trainer->state;
    state->recoveries++;
    if (!trainer->kept ||
        (++state->bad_run < BAD_STEPS_BEFORE_ROLLBACK && state->step + 1 < trainer->fit->steps))
        return;
    size_t bytes = trainer->fit->network->weight_count * sizeof(float);
    memcpy(trainer->weights, trainer->kept, bytes);
    memset(trainer->mean, 0, bytes);
    memset(trainer->square, 0, bytes);
    banp_mirrors_refresh(run, trainer);
    state->bad_run = state->updates = 0;
    state->rollbacks++;
}

bool banp_update_hopeless(const banp_fit_state *state) {
    return state->rollbacks > MAX_ROLLBACKS;
}

static void note_loss(banp_trainer *trainer, double loss) {
    banp_fit_state *state = trainer->state;
    state->bad_run = 0;
    state->loss_sum += loss;
    state->loss_count++;
    state->recent_loss = isnan(state->recent_loss) ? loss : 0.98 * state->recent_loss + 0.02 * loss;
    if (trainer->kept && trainer->fit->validation.count == 0 && state->step % KEEP_EVERY == 0)
        memcpy(trainer->kept, trainer->weights, trainer->fit->network->weight_count * sizeof(float));
}

/* Each rollback quarters the rate. */
static banp_adam_step plan_adam(const banp_fit *fit, banp_fit_state *state, double norm) {
    banp_adam adam = {ldexp(fit->rate, -2 * state->rollbacks), BETA2,
                      fit->decays ? WARM_UP_SHARE * fit->steps : 0};
    banp_adam_step step = banp_adam_plan(adam, state->step, fit->steps, ++state->updates);
    step.gradient_scale = fit->clip > 0 ? (float)fmin(1, fit->clip / norm) : 1;
    return step;
}

void banp_update_plan(const banp_run *run, banp_trainer *trainer) {
    double loss = 0, squared_norm = 0;
    for (int shard = 0; shard < trainer->shard_count; shard++)
        loss += trainer->losses[shard];
    for (int chunk = 0; chunk < trainer->chunk_count; chunk++)
        squared_norm += trainer->chunks[chunk].squared_norm;
    trainer->skips = !isfinite(loss) || !isfinite(squared_norm);
    trainer->gradient_norm = (float)sqrt(squared_norm);
    if (trainer->skips) {
        recover(run, trainer);
    } else {
        note_loss(trainer, loss);
        trainer->update = plan_adam(trainer->fit, trainer->state, trainer->gradient_norm);
    }
    trainer->state->step++;
}

int banp_update_parts(const banp_trainer *trainer) {
    if (trainer->skips)
        return 0;
    return trainer->fit->optimizer.update ? 1 : trainer->chunk_count;
}

static void update_chunk(const banp_run *run, const banp_trainer *trainer, const banp_chunk *chunk) {
    banp_adam_step step = trainer->update;
    step.rate *= chunk->tensor->rate;
    size_t at = offset_of(chunk);
    run->kernels->adam(&step, trainer->gradients + at, trainer->mean + at, trainer->square + at,
                       trainer->weights + at, size_of(chunk));
    refresh_mirror(run, trainer, chunk);
}

void banp_update_run(const banp_run *run, const banp_trainer *trainer, int part) {
    const banp_fit *fit = trainer->fit;
    if (!fit->optimizer.update) {
        update_chunk(run, trainer, &trainer->chunks[part]);
        return;
    }
    fit->optimizer.update(fit, trainer->state->step - 1, trainer->gradients, trainer->gradient_norm,
                          trainer->own_state, trainer->weights);
    banp_mirrors_refresh(run, trainer);
}
