/* Scratch memory for tests of code that takes an arena. */
#ifndef BANP_TESTS_SCRATCH_H
#define BANP_TESTS_SCRATCH_H

#include "base/arena.h"

/* The same block at every call, full of NaNs, which show if anything is read before it is written. */
banp_arena scratch_arena(void);

#endif
