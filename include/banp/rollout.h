/* Trajectories of a system whose outputs come back as its next inputs. */
#ifndef BANP_ROLLOUT_H
#define BANP_ROLLOUT_H

#include "banp/sample.h"

/* After each step, an input becomes an output, or changes by it. */
typedef struct banp_feedback {
    int output, input;
    bool is_change;
} banp_feedback;

typedef struct banp_rollout_options {
    banp_sample_options sampling; /* with `noise`, each step adds its own, and it is fed back too */
    const banp_feedback *feedback;
    int feedback_count;
    size_t sequences, steps;
    BANP_RESERVED(4);
} banp_rollout_options;

/* Follows each of the sequences x[sequences, steps, inputs] under each function that is drawn from
 * `posterior`, as `options` say. An input that is fed back is read only at a sequence's first step: the
 * others are the controls.
 *
 * y[draws, sequences, steps, outputs] gets the outputs, and states[draws, sequences, steps, feedback_count]
 * the inputs that they lead to. Either may be NULL. A draw is the same function in every sequence, so
 * sequences can be compared with few draws. A PB model has no such function, and draws each step given those
 * before. */
BANP_API banp_status banp_rollout(banp_posterior *posterior, const double *x,
                                  const banp_rollout_options *options, double *y, double *states,
                                  banp_error *error);

#endif
