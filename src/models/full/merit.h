/* How well trained members predict the tasks that they held out, in terms that do not depend on an output's
 * likelihood or transform. */
#ifndef BANP_MODELS_FULL_MERIT_H
#define BANP_MODELS_FULL_MERIT_H

#include "train/fit.h"

/* One output's. Both are means over episodes, so a task counts the same whatever its scale. */
typedef struct banp_merit {
    bool whole;       /* in: score a reading by the chance of its nearest whole number */
    double log_score; /* the log density of a reading */
    double log_crps;  /* the log of an episode's CRPS */
} banp_merit;

/* The log score alone would take whatever sharpens the commonest readings, however it serves the rest. */
static inline double banp_merit_of(const banp_merit *merit) {
    return (merit->log_score - merit->log_crps) / 2;
}

/* `given` has the outputs' columns before any transform. */
banp_status banp_merits_find(const banp_run *run, const banp_column *given, banp_fit *fits, int count,
                             banp_merit *merits, banp_error *error);

#endif
