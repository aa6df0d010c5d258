/* The sizes of the default model, and of its training, as smooth functions of the table's. */
#ifndef BANP_MODELS_FULL_SIZES_H
#define BANP_MODELS_FULL_SIZES_H

#include "models/full/basis_fit.h"

/* With more outputs than this, an episode has only some of them. */
enum { BANP_EPISODE_OUTPUTS = 28 };

/* The run's settings, with every open choice made. */
banp_settings banp_full_choose_settings(const banp_run *run, const banp_basis_fit *basis);

#endif
