/* Jobs that each need a posterior, spread over threads. */
#ifndef BANP_QUERY_ERRANDS_H
#define BANP_QUERY_ERRANDS_H

#include "posterior/posterior.h"

/* What a thread keeps from one job to the next. */
typedef struct banp_hand {
    banp_posterior *posterior;
    void *scratch; /* zero at first */
} banp_hand;

typedef struct banp_errands {
    const banp_model *model;
    int threads; /* 0: all usable cores */
    size_t scratch_size;
    banp_status (*job)(const void *user, size_t index, banp_hand *hand, banp_error *error);
    const void *user;
    banp_posterior *lent; /* the calling thread's, in place of a new one; or NULL */
} banp_errands;

/* Does jobs 0 .. count − 1. If some fail, the error is that of the first. */
banp_status banp_errands_run(const banp_errands *errands, size_t count, banp_error *error);

#endif
