/* What a run has done so far: one block of state for each call of banp_fit_all. A checkpoint is these blocks.
 */
#ifndef BANP_TRAIN_CHECKPOINT_H
#define BANP_TRAIN_CHECKPOINT_H

#include "train/trainer.h"

typedef struct banp_journal {
    uint64_t fingerprint; /* of the data and the settings */
    struct banp_block *blocks;
    void *loaded; /* a checkpoint's bytes */
    size_t loaded_size, replayed;
    double last_report, next_checkpoint; /* on the clock, which no result depends on */
    banp_curve_point curve[BANP_CURVE_POINTS];
    int curve_count;
} banp_journal;

/* Loads the checkpoint when resuming. Close the journal even if this fails. */
banp_status banp_journal_open(const banp_run *run, banp_error *error);
void banp_journal_close(banp_journal *journal);

/* The next block: as the checkpoint has it, or else zeroed. */
banp_status banp_journal_next_block(banp_journal *journal, size_t size, void **block, banp_error *error);

/* Between steps: reports progress and writes the checkpoint when they are due, and gives BANP_STOPPED when
 * the caller asks for that. */
banp_status banp_journal_tick(const banp_run *run, const banp_progress *progress, bool last,
                              banp_error *error);

/* Writes the checkpoint, and gives BANP_STOPPED if that went well. */
banp_status banp_journal_stop(const banp_run *run, int step, banp_error *error);

#endif
