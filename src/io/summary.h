/* Columns and models in words, for the front ends. */
#ifndef BANP_IO_SUMMARY_H
#define BANP_IO_SUMMARY_H

#include "banp/model.h"

enum { BANP_SUMMARY_SIZE = 1024 };

/* One line on column `index` of the inputs followed by the outputs: its role, name, kind and range. */
void banp_summarise_column(const banp_schema *schema, int index, char line[BANP_SUMMARY_SIZE]);

/* Line `index` of those on how the model takes its readings: one for each output, then one on their tails.
 * False past the last. */
bool banp_summarise_readings(const banp_model *model, int index, char line[BANP_SUMMARY_SIZE]);

/* One line on how the model did on the tasks held out of its training; false if there were none. */
bool banp_summarise_held_out(const banp_model *model, char line[BANP_SUMMARY_SIZE]);

#endif
