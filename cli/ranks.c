#include "ranks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const mpi_module *mpi;
static banp_ranks ranks;

enum { UNKNOWN = -1 };

static long number_in(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* Open MPI sets the first variable, and the launchers of MPICH, Intel MPI and Slurm's PMI-2 the second. PMIx
 * names only the rank. Slurm's count is of another launcher's helpers, unless Slurm made the namespace. */
static long launched_count(void) {
    const char *space = getenv("PMIX_NAMESPACE");
    long by_pmix = !getenv("PMIX_RANK")                       ? 1
                   : space && strncmp(space, "slurm", 5) == 0 ? number_in("SLURM_STEP_NUM_TASKS", UNKNOWN)
                                                              : UNKNOWN;
    return number_in("OMPI_COMM_WORLD_SIZE", number_in("PMI_SIZE", by_pmix));
}

/* A launcher may or may not have bound each process to cores of its own. */
static int share_of_cores(int neighbours) {
    int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
    if (banp_core_count() < share)
        share = banp_core_count();
    return share > 1 ? share : 1;
}

banp_status ranks_join(arguments *args, banp_error *error) {
    long count = launched_count(), rank = number_in("PMIX_RANK", 0);
    if (count != UNKNOWN && count < 2)
        return BANP_OK;
    /* The command's run path leads to it. MPI's own plug-ins need its symbols. */
    void *module = dlopen("banp-mpi.so", RTLD_NOW | RTLD_GLOBAL);
    mpi = module ? dlsym(module, "banp_mpi_module") : NULL;
    if (!mpi)
        return FAIL(error, BANP_IO_ERROR, "several processes need a banp that was built with MPI (%s)",
                    dlerror());
    int neighbours;
    mpi->join(&ranks, &neighbours);
    if (count == UNKNOWN ? ranks.rank != rank : ranks.count != count)
        return FAIL(error, BANP_IO_ERROR,
                    "the launcher belongs to another MPI than the one banp was built with");
    args->quiet |= ranks.rank > 0;
    args->threads = args->threads ? args->threads : share_of_cores(neighbours);
    return BANP_OK;
}

const banp_ranks *ranks_joined(void) {
    return mpi ? &ranks : NULL;
}

bool ranks_leads(void) {
    return ranks.rank == 0;
}

void ranks_leave(void) {
    if (mpi)
        mpi->leave();
}

void ranks_abort(const banp_error *error, int exit_code) {
    if (!mpi)
        return;
    /* What failed everywhere is said once, by rank 0, which ends the others while they wait. */
    if (ranks.rank > 0)
        sleep(2);
    warn("rank %d: %s", ranks.rank, error->message);
    mpi->abort(exit_code);
}
