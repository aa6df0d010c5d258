/* Recognising the tasks that a model was trained on, without keeping their names or rows. */
#ifndef BANP_MODELS_FINGERPRINT_H
#define BANP_MODELS_FINGERPRINT_H

#include "banp/data.h"

/* Attaches the fingerprints of the tasks of `data`, and those of `from` unless it is NULL. */
banp_status banp_model_remember_tasks(banp_model *model, const banp_data *data, const banp_model *from,
                                      banp_error *error);

/* True for a training task's rows under any name and in any order, and for a task of the same name that
 * shares a marked row with it: so also after more rows have come. */
bool banp_model_saw_task(const banp_model *model, banp_task task);

#endif
