/* The seeds of generated tasks. */
#ifndef BANP_SYNTHETIC_SEEDS_H
#define BANP_SYNTHETIC_SEEDS_H

#include "banp/common.h"

/* The seed with which banp_data_generate draws task number `task`. */
uint64_t banp_task_seed(uint64_t seed, size_t task);

/* The seed of the tasks that a family is scored on, apart from those that training draws from `seed`. */
uint64_t banp_test_seed(uint64_t seed);

#endif
