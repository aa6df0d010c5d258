/* Reading the cells of an output that is 0 or 1. */
#ifndef BANP_TABLE_BINARY_H
#define BANP_TABLE_BINARY_H

#include "banp/schema.h"
#include "banp/table.h"

/* 1 for true or yes, 0 for false or no, in any letter case, and otherwise −1. */
int banp_text_truth(const char *text);

static inline const char *banp_binary_word(const banp_column *column, int value) {
    return column->category_count ? column->categories[value] : value ? "1" : "0";
}

/* Takes the column's two words, and 0 and 1 unless those words are numbers. A column without words takes any
 * number, for its likelihood to judge. True, false, yes and no do wherever they can mean nothing else. */
bool banp_binary_read(const banp_column *column, const char *text, banp_decimal decimal, double *value);

#endif
