#include "base/workspace.h"

#include "base/error.h"

#include <stdlib.h>

/* The header of a piece that stands in for bytes first .. end − 1 of the block. */
typedef struct banp_overflow {
    struct banp_overflow *next;
    size_t first, end;
} banp_overflow;

/* A piece that new bytes would have overwritten is no longer in use. */
static void free_pieces(banp_workspace *workspace, size_t first, size_t end) {
    for (banp_overflow **link = &workspace->pieces, *piece; (piece = *link);) {
        if (piece->first < end && piece->end > first) {
            *link = piece->next;
            free(piece);
        } else {
            link = &piece->next;
        }
    }
}

/* Not cleared, so pages that are never used are never touched. */
static void *allocate_or_escape(banp_workspace *workspace, size_t size) {
    void *memory = aligned_alloc(BANP_ALIGNMENT, banp_aligned(size));
    if (!memory)
        longjmp(workspace->escape, 1);
    return memory;
}

void *banp_workspace_allocate(banp_workspace *workspace, size_t size) {
    return memset(allocate_or_escape(workspace, size), 0, size);
}

static void *overflow(banp_block *block, size_t first, size_t end) {
    banp_workspace *workspace = (banp_workspace *)block;
    size_t header = banp_aligned(sizeof(banp_overflow));
    end = BANP_MAX(end, first + BANP_ALIGNMENT);
    for (banp_overflow *piece = workspace->pieces; piece; piece = piece->next)
        if (piece->first == first && piece->end == end)
            return (char *)piece + header;
    free_pieces(workspace, first, end);
    banp_overflow *piece = allocate_or_escape(workspace, header + end - first);
    *piece = (banp_overflow){workspace->pieces, first, end};
    workspace->pieces = piece;
    workspace->peak = BANP_MAX(workspace->peak, end);
    return (char *)piece + header;
}

static void grow(banp_workspace *workspace) {
    free(workspace->block.memory);
    workspace->block = (banp_block){NULL, 0, overflow};
    workspace->block.memory = allocate_or_escape(workspace, BANP_MAX(workspace->peak, BANP_ALIGNMENT));
    workspace->block.size = workspace->peak;
}

banp_status banp_workspace_run(banp_workspace *workspace, banp_arena_use use, void *user, banp_error *error) {
    if (setjmp(workspace->escape)) {
        free_pieces(workspace, 0, SIZE_MAX);
        return BANP_FAIL_MEMORY(error);
    }
    if (!workspace->block.memory || workspace->peak > workspace->block.size)
        grow(workspace);
    banp_status status = use(user, banp_arena_of(&workspace->block), error);
    free_pieces(workspace, 0, SIZE_MAX);
    return status;
}

void banp_workspace_free(banp_workspace *workspace) {
    free(workspace->block.memory);
}
