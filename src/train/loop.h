/* The fits of one call of banp_fit_all, and the parallel phases of their steps. */
#ifndef BANP_TRAIN_LOOP_H
#define BANP_TRAIN_LOOP_H

#include "train/trainer.h"

#include <stdatomic.h>

typedef struct banp_loop banp_loop;

/* Some items of work for each trainer. */
typedef struct banp_phase {
    int (*count)(const banp_loop *loop, const banp_trainer *trainer);
    void (*run)(banp_loop *loop, banp_trainer *trainer, int item, banp_arena arena);
} banp_phase;

struct banp_loop {
    const banp_run *run;
    banp_trainer *trainers;
    int count;
    atomic_bool generator_stopped;
};

/* Takes the fits' state from the run's checkpoint. Free the crew even if this fails. */
banp_status banp_loop_create(const banp_run *run, banp_fit *fits, int count, banp_loop *loop,
                             banp_error *error);
void banp_loop_free(banp_loop *loop);

banp_status banp_loop_run(banp_loop *loop, const banp_phase *phase, banp_error *error);

#endif
