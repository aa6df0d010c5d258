/* A checkpoint holds the fingerprint, the name of the instruction set, the blocks, and a hash of them all. It
 * is raw memory, so only the build that wrote it can be expected to read it. */
#include "train/checkpoint.h"

#include "banp/settings.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "table/schema.h"
#include "train/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define REPORT_SECONDS 0.1
#define CHECKPOINT_SECONDS 5.0
#define CHECKPOINT_COST 0.01 /* the share of the time that writing may take */

typedef struct banp_saved_state {
    struct banp_saved_state *next;
    size_t size;
    void *bytes;
} banp_saved_state;

static double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return banp_hash(hash, text, strlen(text));
}

static uint64_t fingerprint_of(const banp_run *run) {
    const banp_data *data = run->data;
    size_t rows = data->offsets[data->task_count];
    uint64_t hash = hash_text(run->options->from ? run->options->from->identity : 0, BANP_VERSION);
    for (int index = 0; banp_setting_at(index); index++) {
        char text[BANP_SETTING_SIZE] = "";
        banp_settings_get(&run->options->settings, banp_setting_at(index)->name, text, NULL);
        hash = hash_text(hash, text);
    }
    hash = banp_hash(hash, data->offsets, (data->task_count + 1) * sizeof(size_t));
    hash = banp_hash(hash, data->groups, data->groups ? data->task_count * sizeof(size_t) : 0);
    hash = banp_hash(hash, data->x, rows * run->schema->input_count * sizeof(double));
    hash = banp_hash(hash, data->y, rows * run->schema->output_count * sizeof(double));
    return banp_seed_split(hash, banp_schema_hash(run->schema));
}

static bool keeps_files(const banp_run *run) {
    return run->options->checkpoint && (!run->options->ranks || run->options->ranks->rank == 0);
}

static banp_status load(const banp_run *run, banp_error *error) {
    banp_checkpoint *checkpoint = run->checkpoint;
    const banp_ranks *ranks = run->options->ranks;
    if (keeps_files(run) && access(run->options->checkpoint, F_OK) == 0)
        BANP_TRY(banp_file_load(run->options->checkpoint, SIZE_MAX / 2, &checkpoint->loaded,
                                &checkpoint->loaded_size, error));
    BANP_TRY(banp_ranks_broadcast(ranks, &checkpoint->loaded_size, sizeof(size_t), 0, error));
    if (!checkpoint->loaded && checkpoint->loaded_size > 0 &&
        !(checkpoint->loaded = malloc(checkpoint->loaded_size)))
        return BANP_FAIL_MEMORY(error);
    return banp_ranks_broadcast(ranks, checkpoint->loaded, checkpoint->loaded_size, 0, error);
}

static uint64_t loaded_word(const banp_checkpoint *checkpoint, size_t offset) {
    uint64_t word;
    memcpy(&word, (const char *)checkpoint->loaded + offset, sizeof word);
    return word;
}

static banp_status check_loaded(const banp_run *run, banp_error *error) {
    banp_checkpoint *checkpoint = run->checkpoint;
    const char *path = run->options->checkpoint;
    size_t word = sizeof(uint64_t);
    if (checkpoint->loaded_size < 3 * word ||
        loaded_word(checkpoint, checkpoint->loaded_size - word) !=
            banp_hash(0, checkpoint->loaded, checkpoint->loaded_size - word))
        return BANP_FAIL(error, BANP_BAD_DATA, "%s is damaged or is no checkpoint; train without resuming",
                         path);
    if (loaded_word(checkpoint, 0) != checkpoint->fingerprint)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "%s is from a run with other data or settings, or from another version of banp; "
                         "resume with the same ones, or train without resuming",
                         path);
    const char *kernels = (const char *)checkpoint->loaded + word;
    if (strncmp(kernels, run->kernels->name, word) != 0)
        return BANP_FAIL(
            error, BANP_BAD_DATA,
            "%s was written with the instruction set %.8s, and %s would go on to another model; "
            "resume with BANP_KERNELS=%.8s on a processor that has it, or train without resuming",
            path, kernels, run->kernels->name, kernels);
    checkpoint->loaded_size -= word;
    checkpoint->replayed = 2 * word;
    return BANP_OK;
}

/* A stale copy of the table, or a processor with other kernels, would spoil the model without a sign. */
static banp_status check_ranks_agree(const banp_run *run, banp_error *error) {
    const banp_ranks *ranks = run->options->ranks;
    uint64_t own = hash_text(run->checkpoint->fingerprint, run->kernels->name), first = own;
    BANP_TRY(banp_ranks_broadcast(ranks, &first, sizeof first, 0, error));
    bool differs = first != own;
    BANP_TRY(banp_ranks_any(ranks, &differs, error));
    if (differs)
        return BANP_FAIL(
            error, BANP_BAD_DATA,
            "the processes differ in their data, settings or instruction set (BANP_KERNELS picks one)");
    return BANP_OK;
}

banp_status banp_checkpoint_open(const banp_run *run, banp_error *error) {
    banp_checkpoint *checkpoint = run->checkpoint;
    checkpoint->next_checkpoint = clock_seconds() + CHECKPOINT_SECONDS;
    if (!run->options->checkpoint && !run->options->ranks)
        return BANP_OK;
    checkpoint->fingerprint = fingerprint_of(run);
    BANP_TRY(check_ranks_agree(run, error));
    if (run->options->resume)
        BANP_TRY(load(run, error));
    return checkpoint->loaded ? check_loaded(run, error) : BANP_OK;
}

void banp_checkpoint_close(banp_checkpoint *checkpoint) {
    for (banp_saved_state *block = checkpoint->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(checkpoint->loaded);
}

banp_status banp_checkpoint_next_block(banp_checkpoint *checkpoint, size_t size, void **block,
                                       banp_error *error) {
    banp_saved_state **last = &checkpoint->blocks;
    while (*last)
        last = &(*last)->next;
    *last = banp_allocate(1, banp_aligned(sizeof(banp_saved_state)) + size);
    if (!*last)
        return BANP_FAIL_MEMORY(error);
    **last = (banp_saved_state){NULL, size, (char *)*last + banp_aligned(sizeof(banp_saved_state))};
    *block = (*last)->bytes;
    size_t left = checkpoint->loaded_size - checkpoint->replayed;
    if (left == 0)
        return BANP_OK;
    if (left < size)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the checkpoint does not fit this run; train without resuming");
    memcpy(*block, (const char *)checkpoint->loaded + checkpoint->replayed, size);
    checkpoint->replayed += size;
    return BANP_OK;
}

static banp_status save(const banp_run *run, banp_error *error) {
    banp_checkpoint *checkpoint = run->checkpoint;
    /* While a resumed run is catching up, the file is ahead of it. */
    if (!keeps_files(run) || checkpoint->replayed < checkpoint->loaded_size)
        return BANP_OK;
    double start = clock_seconds();
    char kernels[sizeof(uint64_t)] = "";
    (void)snprintf(kernels, sizeof kernels, "%s", run->kernels->name);
    size_t size = sizeof checkpoint->fingerprint + sizeof kernels;
    for (const banp_saved_state *block = checkpoint->blocks; block; block = block->next)
        size += block->size;
    char *bytes = malloc(size + sizeof(uint64_t));
    if (!bytes)
        return BANP_FAIL_MEMORY(error);
    char *next = mempcpy(bytes, &checkpoint->fingerprint, sizeof checkpoint->fingerprint);
    next = mempcpy(next, kernels, sizeof kernels);
    for (const banp_saved_state *block = checkpoint->blocks; block; block = block->next)
        next = mempcpy(next, block->bytes, block->size);
    uint64_t hash = banp_hash(0, bytes, size);
    memcpy(next, &hash, sizeof hash);
    banp_status status = banp_file_save(run->options->checkpoint, bytes, size + sizeof hash, error);
    free(bytes);
    double end = clock_seconds();
    checkpoint->next_checkpoint = end + fmax(CHECKPOINT_SECONDS, (end - start) / CHECKPOINT_COST);
    return status;
}

banp_status banp_checkpoint_stop(const banp_run *run, int step, banp_error *error) {
    BANP_TRY(save(run, error));
    return BANP_FAIL(error, BANP_STOPPED, "training was stopped at step %d", step);
}

banp_status banp_checkpoint_tick(const banp_run *run, const banp_progress *progress, bool last,
                                 banp_error *error) {
    const banp_train_options *options = run->options;
    double now = clock_seconds();
    bool stop = false;
    if (options->progress && (last || now - run->checkpoint->last_report >= REPORT_SECONDS)) {
        run->checkpoint->last_report = now;
        banp_progress none = {.steps = progress->steps, .loss = NAN, .validation = NAN};
        stop = !options->progress(options->user, run->is_trial ? &none : progress);
    }
    BANP_TRY(banp_ranks_any(options->ranks, &stop, error));
    if (stop)
        return banp_checkpoint_stop(run, progress->step, error);
    return now >= run->checkpoint->next_checkpoint ? save(run, error) : BANP_OK;
}
