/* One Adam step of every fit that has not finished. */
#ifndef BANP_TRAIN_STEP_H
#define BANP_TRAIN_STEP_H

#include "train/loop.h"

/* If the generator asks to stop, this sets crew->generator_stopped and changes no state. */
banp_status banp_loop_step(banp_loop *loop, banp_error *error);

#endif
