#include "table/share.h"

#include "base/error.h"
#include "base/workers.h"

#include <stdlib.h>

enum { ENOUGH_CELLS = 1 << 17 };

typedef struct shared {
    banp_part part;
    const void *user;
    bool *done;
} shared;

static void do_part(void *user, size_t index, int worker) {
    (void)worker;
    const shared *work = user;
    work->done[index] = work->part(work->user, index, NULL) == BANP_OK;
}

banp_status banp_share(int threads, size_t cells, banp_part part, const void *user, size_t count,
                       banp_error *error) {
    shared work = {part, user, NULL};
    banp_status status = BANP_OK;
    if (cells >= ENOUGH_CELLS) {
        banp_workers *workers = banp_workers_start(threads);
        work.done = calloc(count + 1, sizeof *work.done);
        if (workers && work.done)
            banp_workers_run(workers, do_part, &work, count);
        else
            status = BANP_FAIL_MEMORY(error);
        banp_workers_stop(workers);
    }
    for (size_t index = 0; index < count && status == BANP_OK; index++)
        if (!work.done || !work.done[index])
            status = part(user, index, error);
    free(work.done);
    return status;
}
