/* The loss of a full-covariance model, and the backward passes under it. */
#ifndef BANP_MODELS_FULL_BACKWARD_H
#define BANP_MODELS_FULL_BACKWARD_H

#include "models/full/full.h"
#include "train/objective.h"

/* An episode's loss is a sum over all its rows, and the gradient is of that. The value returned, which only
 * the training curve shows, is divided by the mean number of rows. */
extern const banp_objective banp_objective_full;
/* The same, but only gross readings can be glitches. */
extern const banp_objective banp_objective_credulous;

/* The loss's gradient at a trace's head and at the phases of its Fourier features, in turns. */
typedef struct banp_full_deltas {
    float *head, *phases;
} banp_full_deltas;

banp_full_deltas banp_full_deltas_start(const banp_full_shape *shape, int rows, banp_arena *arena);

/* Undoes banp_full_read for entry row · outputs + output, given the gradient at its h, m and v. */
void banp_full_read_backward(const banp_full_shape *shape, const banp_full_trace *trace, int entry,
                             const double *h, const double *h_deltas, banp_reading deltas,
                             const banp_full_deltas *out);

/* Undo banp_full_forward and banp_full_prior_fill. The weight in a prior's deltas is the gradient at its
 * logits. */
void banp_full_backward(const banp_pass *pass, const banp_full_shape *shape, const banp_full_trace *trace,
                        const banp_full_deltas *deltas, banp_arena arena);
void banp_full_prior_backward(const banp_pass *pass, const banp_full_shape *shape, int vec,
                              const banp_full_prior *prior, const banp_full_prior *deltas);

#endif
