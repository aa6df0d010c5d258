/* Training the default model. */
#ifndef BANP_MODELS_FULL_RECIPE_H
#define BANP_MODELS_FULL_RECIPE_H

#include "models/full/basis_fit.h"
#include "models/full/timing.h"
#include "models/full/variational.h"

banp_status banp_full_train(banp_run *run, banp_model **model, banp_error *error);

/* A model, and the fits of its members. All zero is an empty one. */
typedef struct banp_full_ensemble {
    const banp_objective *objective; /* NULL for the usual one */
    const banp_chain *timing;        /* NULL unless the tasks differ in their timing */
    double simulated_tasks; /* how many of its tasks the members see, in effect, beside the real ones */
    banp_invariant *simulators;
    banp_basis_fit basis;
    banp_model *model;
    banp_fit fits[BANP_MAX_MEMBERS];
    banp_weight_prior priors[BANP_MAX_MEMBERS];
    size_t *order;
} banp_full_ensemble;

/* A small model, briefly trained, whose members each hold out half of the tasks. Free it even if this fails.
 */
enum { BANP_TRIAL_MEMBERS = 2 };
banp_status banp_full_trial(banp_run *run, banp_full_ensemble *ensemble, banp_error *error);
void banp_full_ensemble_free(banp_full_ensemble *ensemble);

#endif
