/* The fits of one call of banp_fit_all, and the parallel phases of their steps. */
#ifndef BANP_TRAIN_CREW_H
#define BANP_TRAIN_CREW_H

#include "train/trainer.h"

#include <stdatomic.h>

typedef struct banp_crew banp_crew;

/* Some items of work for each trainer. */
typedef struct banp_phase {
    int (*count)(const banp_crew *crew, const banp_trainer *trainer);
    void (*run)(banp_crew *crew, banp_trainer *trainer, int item, banp_arena arena);
} banp_phase;

struct banp_crew {
    const banp_run *run;
    banp_trainer *trainers;
    int count;
    char *scratch; /* [workers, scratch_size] */
    size_t scratch_size;
    const banp_phase *phase;
    atomic_bool generator_stopped;
};

/* Takes the fits' state from the run's journal. Free the crew even if this fails. */
banp_status banp_crew_create(const banp_run *run, banp_fit *fits, int count, banp_crew *crew,
                             banp_error *error);
void banp_crew_free(banp_crew *crew);

void banp_crew_run(banp_crew *crew, const banp_phase *phase);

#endif
