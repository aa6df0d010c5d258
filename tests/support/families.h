/* Small models trained on the built-in families. */
#ifndef BANP_TESTS_FAMILIES_H
#define BANP_TESTS_FAMILIES_H

#include "banp/data.h"
#include "banp/family.h"
#include "banp/model.h"

const banp_family *family_named(const char *name);

/* One thread, and hidden layers of 16 units. */
banp_train_options small_training(banp_aggregator aggregator, banp_loss loss, int steps);

banp_model *trained_on_family(const char *name, banp_train_options options);
banp_data *drawn_from_family(const char *name, size_t tasks, int points, uint64_t seed);

#endif
