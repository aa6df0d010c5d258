/* All that the command asks of MPI. An MPI error ends the job, as it does by default. */
#include "ranks.h"

#include <mpi.h>

enum { LARGEST_MESSAGE = 1 << 30 };

static bool broadcast(void *user, void *bytes, size_t size, int root) {
    (void)user;
    for (size_t done = 0; done < size; done += LARGEST_MESSAGE) {
        int count = size - done < LARGEST_MESSAGE ? (int)(size - done) : LARGEST_MESSAGE;
        if (MPI_Bcast((char *)bytes + done, count, MPI_BYTE, root, MPI_COMM_WORLD) != MPI_SUCCESS)
            return false;
    }
    return true;
}

static void join(banp_ranks *ranks, int *neighbours) {
    int provided;
    MPI_Comm machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    *ranks = (banp_ranks){.broadcast = broadcast};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks->count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, neighbours);
    MPI_Comm_free(&machine);
}

static void leave(void) {
    MPI_Finalize();
}

static void abort_job(int exit_code) {
    MPI_Abort(MPI_COMM_WORLD, exit_code);
}

__attribute__((visibility("default"))) const mpi_module banp_mpi_module = {join, leave, abort_job};
