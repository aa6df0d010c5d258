/* What a run has done so far: one block of state for each call of banp_fit_all. A checkpoint is these blocks.
 */
#ifndef BANP_TRAIN_CHECKPOINT_H
#define BANP_TRAIN_CHECKPOINT_H

#include "train/trainer.h"

typedef struct banp_checkpoint {
    uint64_t fingerprint; /* of the data and the settings */
    struct banp_saved_state *blocks;
    void *loaded; /* a checkpoint's bytes */
    size_t loaded_size, replayed;
    double last_report, next_checkpoint; /* on the clock, which no result depends on */
    banp_curve_point curve[BANP_CURVE_POINTS];
    int curve_count;
} banp_checkpoint;

/* Loads the checkpoint when resuming. Close the journal even if this fails. */
banp_status banp_checkpoint_open(const banp_run *run, banp_error *error);
void banp_checkpoint_close(banp_checkpoint *checkpoint);

/* The next block: as the checkpoint has it, or else zeroed. */
banp_status banp_checkpoint_next_block(banp_checkpoint *checkpoint, size_t size, void **block,
                                       banp_error *error);

/* Between steps: reports progress and writes the checkpoint when they are due, and gives BANP_STOPPED when
 * the caller asks for that. */
banp_status banp_checkpoint_tick(const banp_run *run, const banp_progress *progress, bool last,
                                 banp_error *error);

/* Writes the checkpoint, and gives BANP_STOPPED if that went well. */
banp_status banp_checkpoint_stop(const banp_run *run, int step, banp_error *error);

#endif
