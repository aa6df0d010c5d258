#include "train/ranks.h"

#include "base/error.h"

static int first_shard(const banp_ranks *ranks, const banp_trainer *trainer, int rank) {
    return (rank * trainer->shard_count + ranks->count - 1) / ranks->count;
}

bool banp_ranks_own_shard(const banp_ranks *ranks, const banp_trainer *trainer, int shard) {
    return !ranks || (shard >= first_shard(ranks, trainer, ranks->rank) &&
                      shard < first_shard(ranks, trainer, ranks->rank + 1));
}

banp_status banp_ranks_broadcast(const banp_ranks *ranks, void *bytes, size_t size, int root,
                                 banp_error *error) {
    if (ranks && size > 0 && !ranks->broadcast(ranks->user, bytes, size, root))
        return BANP_FAIL(error, BANP_IO_ERROR, "lost contact with process %d", root);
    return BANP_OK;
}

/* The running sum lives in gradient 0. A process continues it from the slot just before its own shards. */
static void add_own_shards(const banp_run *run, const banp_trainer *trainer, int first, int end) {
    size_t count = trainer->fit->network->weight_count;
    int start = BANP_MAX(first - 1, 0);
    float *sum = trainer->gradients + (size_t)start * count;
    memmove(sum, trainer->gradients, count * sizeof(float));
    run->kernels->sum_parts(sum, count, end - start, count);
    memmove(trainer->gradients, sum, count * sizeof(float));
}

banp_status banp_ranks_exchange(const banp_run *run, banp_trainer *trainer, banp_error *error) {
    const banp_ranks *ranks = run->options->ranks;
    if (!ranks)
        return BANP_OK;
    trainer->part_count = 1;
    for (int rank = 0; rank < ranks->count; rank++) {
        int first = first_shard(ranks, trainer, rank), end = first_shard(ranks, trainer, rank + 1);
        if (first == end)
            continue;
        if (rank == ranks->rank)
            add_own_shards(run, trainer, first, end);
        BANP_TRY(banp_ranks_broadcast(ranks, trainer->gradients,
                                      trainer->fit->network->weight_count * sizeof(float), rank, error));
        BANP_TRY(banp_ranks_broadcast(ranks, trainer->losses + first, (size_t)(end - first) * sizeof(double),
                                      rank, error));
    }
    return BANP_OK;
}

banp_status banp_ranks_any(const banp_ranks *ranks, bool *flag, banp_error *error) {
    for (int rank = 0; ranks && rank < ranks->count; rank++) {
        unsigned char theirs = *flag;
        BANP_TRY(banp_ranks_broadcast(ranks, &theirs, 1, rank, error));
        *flag = *flag || theirs;
    }
    return BANP_OK;
}
