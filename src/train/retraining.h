/* What a run takes over from the model that it continues. */
#ifndef BANP_TRAIN_RETRAINING_H
#define BANP_TRAIN_RETRAINING_H

#include "models/record.h"
#include "table/data.h"

/* Gives `settings` the old model's architecture, and its forecast column unless they name one. Refuses
 * settings that ask for another architecture, and a schema that is not the old one with, at most, more
 * categories. */
banp_status banp_retraining_settle(const banp_model *old, const banp_schema *schema, banp_settings *settings,
                                   banp_error *error);

/* Puts generated tasks under the old model's schema. */
banp_status banp_retraining_adopt_schema(const banp_model *old, banp_data *sample, banp_error *error);

#endif
