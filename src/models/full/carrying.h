/* Choosing how a model carries on past each edge of its axes (edges.h). */
#ifndef BANP_MODELS_FULL_CARRYING_H
#define BANP_MODELS_FULL_CARRYING_H

#include "models/full/basis_fit.h"

/* Sets the window, the roughness and the reaches of every member's edges. */
banp_status banp_carrying_choose(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                                 banp_error *error);

#endif
