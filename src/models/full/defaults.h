/* The constants of the default model's noise. What training learns of it is in the model file (noise.h). */
#ifndef BANP_MODELS_FULL_DEFAULTS_H
#define BANP_MODELS_FULL_DEFAULTS_H

/* However clean its training table, a model expects so many glitches. It can learn up to so many more. */
#define BANP_LEAST_GLITCH_RATE 0.005
#define BANP_GLITCH_RANGE 0.2
#define BANP_LEAST_DOF 2.5

/* The chance that a task is shifted as no training task was, and the chance that it is so scaled. */
#define BANP_STRANGE_CHANCE 0.005
/* The chance that the reading after an outlier stays near it. */
#define BANP_RUN_CHANCE 0.25

/* An account of a task's readings counts beside the best one if its log odds are above this. */
#define BANP_RIVAL_ODDS (-2.3)
/* The search for outliers goes on through accounts, and the buffer keeps readings, down to these log odds. */
#define BANP_SEARCH_ODDS (-5.0)

/* The wide Gaussian of a prediction has this many times the noise variance added. */
#define BANP_TAIL_NOISE 8.0

/* The raw readings that a posterior holds, and the most that stay when it makes room. */
enum { BANP_BUFFER = 32, BANP_BUFFER_KEPT = 24 };
/* A reading of a long task within so many noise stds of the fit so far goes straight into the sums. */
#define BANP_SCREEN_STDS 3.0

/* Expectation propagation starts each site from a Gaussian of this variance about the prior mean. */
#define BANP_FIRST_CAVITY 0.5

#endif
