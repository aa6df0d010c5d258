/* Columns and models in words, for the front ends. */
#ifndef BANP_IO_SUMMARY_H
#define BANP_IO_SUMMARY_H

#include "banp/evaluate.h"
#include "banp/model.h"

enum { BANP_SUMMARY_SIZE = 1024 };

/* One line on column `index` of the inputs followed by the outputs: its role, name, kind and range. */
void banp_summarise_column(const banp_schema *schema, int index, char line[BANP_SUMMARY_SIZE]);

/* Line `index` of those on how the model takes its readings: one for each output, then one on their tails.
 * False past the last. */
bool banp_summarise_readings(const banp_model *model, int index, char line[BANP_SUMMARY_SIZE]);

/* Line `index` of those on how the model did on held-out tasks, and in its back-test. False past the last. */
bool banp_summarise_scores(const banp_model *model, int index, char line[BANP_SUMMARY_SIZE]);

void banp_summarise_back_test(const banp_column *along, const banp_estimate *test,
                              char line[BANP_SUMMARY_SIZE]);

#endif
