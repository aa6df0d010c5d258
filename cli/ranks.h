/* The processes of an MPI job. MPI lives in a module that is loaded only under a launcher, since loading it
 * takes longer than a small prediction. */
#ifndef BANP_CLI_RANKS_H
#define BANP_CLI_RANKS_H

#include "command.h"

/* What mpi/module.c gives. */
typedef struct mpi_module {
    /* `neighbours` is the number of the job's processes on this machine. */
    void (*join)(banp_ranks *ranks, int *neighbours);
    void (*leave)(void);
    void (*abort)(int exit_code);
} mpi_module;

/* Under a launcher with several processes, joins them. Ranks past the first become quiet, and unless
 * --threads was given, those on one machine share out its cores. */
banp_status ranks_join(arguments *args, banp_error *error);

/* NULL for a lone process. */
const banp_ranks *ranks_joined(void);

/* Whether this is the process that writes: a lone one, or rank 0. */
bool ranks_leads(void);

/* Ends the whole job with the message. With one process it just returns. */
void ranks_abort(const banp_error *error, int exit_code);

/* Waits for the others, after success or a stop that all agreed on. Say everything before it: once one
 * process exits with an error, the launcher kills the rest. */
void ranks_leave(void);

#endif
