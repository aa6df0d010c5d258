/* Columns and models in words, for train and info. */
#ifndef BANP_CLI_SUMMARY_H
#define BANP_CLI_SUMMARY_H

#include "command.h"

enum { SUMMARY_SIZE = 1024 };

/* One line on column `index` of the inputs followed by the outputs: its role, name, kind and range. */
void summarise_column(const banp_schema *schema, int index, char line[SUMMARY_SIZE]);

/* One line on how the model did on the tasks held out of its training; false if there were none. */
bool summarise_held_out(const banp_model *model, char line[SUMMARY_SIZE]);

#endif
