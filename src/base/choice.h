/* Options that take one of several words. */
#ifndef BANP_BASE_CHOICE_H
#define BANP_BASE_CHOICE_H

#include "banp/common.h"

/* The index of `word` among `choices`, such as "ba|ma", or −1. */
int banp_choice_find(const char *choices, const char *word);

#endif
