/* An arena's block on the heap, which measures what is taken from it and grows to fit. */
#ifndef BANP_BASE_WORKSPACE_H
#define BANP_BASE_WORKSPACE_H

#include "banp/common.h"
#include "base/arena.h"

#include <setjmp.h>

/* All zero is an empty one. */
typedef struct banp_workspace {
    banp_block block;
    size_t peak;                  /* the most bytes that were in use at once, or a first guess */
    struct banp_overflow *pieces; /* what the running call took past the block's end */
    jmp_buf escape;
} banp_workspace;

typedef banp_status (*banp_arena_use)(void *user, banp_arena arena, banp_error *error);

/* Calls `use` with an empty arena. If memory runs out, the call is abandoned where it stands, so it must
 * hold no other resource while it takes from the arena. */
banp_status banp_workspace_run(banp_workspace *workspace, banp_arena_use use, void *user, banp_error *error);

/* Zeroed heap memory during such a call, for the caller to free; it abandons the call if there is none. */
void *banp_workspace_allocate(banp_workspace *workspace, size_t size);

void banp_workspace_free(banp_workspace *workspace);

#endif
