#include "train/crew.h"

#include "base/error.h"
#include "base/memory.h"
#include "train/checkpoint.h"

#include <stdlib.h>

banp_status banp_crew_create(const banp_run *run, banp_fit *fits, int count, banp_crew *crew,
                             banp_error *error) {
    *crew = (banp_crew){.run = run, .trainers = banp_allocate((size_t)count, sizeof(banp_trainer))};
    if (!crew->trainers)
        return BANP_FAIL_MEMORY(error);
    for (int index = 0; index < count; index++) {
        void *state;
        BANP_TRY(banp_journal_next_block(run->journal, banp_trainer_state_size(&fits[index]), &state, error));
        banp_trainer *trainer = &crew->trainers[crew->count++];
        if (!banp_trainer_create(run, &fits[index], count, state, trainer))
            return BANP_FAIL_MEMORY(error);
        size_t scratch = banp_round_up(banp_trainer_scratch_size(run, trainer), BANP_ALIGNMENT);
        crew->scratch_size = BANP_MAX(crew->scratch_size, scratch);
    }
    /* Not cleared, so the pages of a worst case that never comes are never touched. */
    crew->scratch =
        aligned_alloc(BANP_ALIGNMENT, (size_t)banp_workers_count(run->workers) * crew->scratch_size);
    return crew->scratch ? BANP_OK : BANP_FAIL_MEMORY(error);
}

void banp_crew_free(banp_crew *crew) {
    for (int index = 0; index < crew->count; index++)
        banp_trainer_free(&crew->trainers[index]);
    free(crew->trainers);
    free(crew->scratch);
}

static void run_item(void *user, size_t index, int worker) {
    banp_crew *crew = user;
    banp_trainer *trainer = crew->trainers;
    int item = (int)index;
    for (int count; item >= (count = crew->phase->count(crew, trainer)); trainer++)
        item -= count;
    crew->phase->run(
        crew, trainer, item,
        banp_arena_over(crew->scratch + (size_t)worker * crew->scratch_size, crew->scratch_size));
}

void banp_crew_run(banp_crew *crew, const banp_phase *phase) {
    size_t items = 0;
    for (int index = 0; index < crew->count; index++)
        items += (size_t)phase->count(crew, &crew->trainers[index]);
    crew->phase = phase;
    if (items > 0)
        banp_workers_run(crew->run->workers, run_item, crew, items);
}
