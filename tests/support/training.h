/* Small, quick training runs. */
#ifndef BANP_TESTS_TRAINING_H
#define BANP_TESTS_TRAINING_H

#include "banp/banp.h"

/* Lines of random slope and offset, with a little noise. */
extern const banp_generator line_generator;

banp_data *line_data(size_t tasks, int points, uint64_t seed);

/* Tiny networks, for any aggregator. */
banp_train_options quick_options(banp_aggregator aggregator, banp_loss loss, int steps);

/* Trains on `data` or, if that is NULL, on line_generator, and fails the test if it cannot. */
banp_model *train_or_fail(const banp_data *data, const banp_train_options *options);

/* Whether the models' files are the same, byte for byte. */
bool same_files(const banp_model *first, const banp_model *second);

#endif
