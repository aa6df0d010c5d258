/* The evidence of some rows of a training task, in its n × n form: with sites for the readings that are not
 * Gaussian, and without those that the others show to be glitches. */
#ifndef BANP_MODELS_FULL_EVIDENCE_H
#define BANP_MODELS_FULL_EVIDENCE_H

#include "models/full/noise.h"

/* What a reading has besides the kernel's numbers. */
typedef struct banp_piece_reading {
    int entry;
    banp_observation seen;
    banp_reading read;
    banp_site site;
    double cavity_mean, cavity_variance, cavity_noise, log_density; /* of a site, at its last fit */
} banp_piece_reading;

typedef struct banp_full_piece {
    const banp_member *member;
    const banp_full_shape *shape;
    const banp_full_prior *priors; /* [vecs] */
    double glitch_rate, dof;
    double least_glitch; /* the least distance from the prior mean at which a reading may be one */
    int count, sites, glitches;
    banp_piece_reading *readings;
    double *h, *e, *v; /* with room for whole tiles */
    bool *fixed;
    /* Results, [vecs] each */
    banp_evidence *evidences;
    banp_vec *log_weights; /* the components' shares of the posterior */
    double log_evidence;   /* of all its readings; not finite if that failed */
} banp_full_piece;

/* Given its first six fields, reads rows first .. end − 1 into a piece and works out the results. A piece
 * that is mostly glitches keeps no readings: a task in other units must not set the prior. */
void banp_full_piece_fit(banp_full_piece *piece, const banp_full_trace *trace, banp_points points, int first,
                         int end, banp_arena *arena);

#endif
