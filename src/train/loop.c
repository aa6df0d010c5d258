#include "train/loop.h"

#include "base/error.h"
#include "base/memory.h"
#include "train/checkpoint.h"

#include <stdlib.h>

banp_status banp_loop_create(const banp_run *run, banp_fit *fits, int count, banp_loop *loop,
                             banp_error *error) {
    *loop = (banp_loop){.run = run, .trainers = banp_allocate((size_t)count, sizeof(banp_trainer))};
    if (!loop->trainers)
        return BANP_FAIL_MEMORY(error);
    for (int index = 0; index < count; index++) {
        void *state;
        BANP_TRY(banp_checkpoint_next_block(run->checkpoint, banp_trainer_state_size(&fits[index]), &state,
                                            error));
        banp_trainer *trainer = &loop->trainers[loop->count++];
        if (!banp_trainer_create(run, &fits[index], count, state, trainer))
            return BANP_FAIL_MEMORY(error);
    }
    return BANP_OK;
}

void banp_loop_free(banp_loop *loop) {
    for (int index = 0; index < loop->count; index++)
        banp_trainer_free(&loop->trainers[index]);
    free(loop->trainers);
}

typedef struct phase_call {
    banp_loop *loop;
    const banp_phase *phase;
} phase_call;

static banp_status run_item(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const phase_call *call = user;
    banp_trainer *trainer = call->loop->trainers;
    int item = (int)index;
    for (int count; item >= (count = call->phase->count(call->loop, trainer)); trainer++)
        item -= count;
    call->phase->run(call->loop, trainer, item, worker->arena);
    return BANP_OK;
}

banp_status banp_loop_run(banp_loop *loop, const banp_phase *phase, banp_error *error) {
    size_t items = 0;
    for (int index = 0; index < loop->count; index++)
        items += (size_t)phase->count(loop, &loop->trainers[index]);
    return banp_pool_run(loop->run->pool, run_item, &(phase_call){loop, phase}, items, error);
}
