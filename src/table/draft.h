/* The schema of training tasks while it is drafted from the columns' roles and cells. */
#ifndef BANP_TABLE_DRAFT_H
#define BANP_TABLE_DRAFT_H

#include "table/gather.h"

/* Its names and categories are borrowed. */
typedef struct banp_draft {
    banp_schema schema;
    banp_column *columns;        /* inputs, then outputs, with room for a companion of each and for events */
    banp_dictionary *categories; /* of each column */
    banp_places places;
    bool guessed[BANP_MAX_INPUTS + BANP_MAX_OUTPUTS]; /* the column's kind comes from its cells */
    banp_reading reading;
    char names[1 + BANP_EFFECT_COUNT][BANP_MAX_NAME + 1]; /* of the amounts of events, and of their effects */
} banp_draft;

/* 1 + the index of an input like `column`. A new one moves the outputs up. */
int banp_draft_add_input(banp_draft *draft, banp_column column);

/* Adds the columns of the roles' events, and their effects. */
banp_status banp_draft_apply_events(banp_draft *draft, const banp_roles *roles, banp_error *error);

/* Gives the outputs the likelihoods, bounds and companions that the roles name; the companions join the
 * inputs. With roles->from, refuses those that differ from its own. */
banp_status banp_draft_apply_likelihoods(banp_draft *draft, const banp_roles *roles, banp_error *error);

/* Before the cells are read: makes column `index`, an output, binary if it holds two words. */
banp_status banp_draft_find_words(banp_draft *draft, int index, banp_error *error);

/* After: if it is binary and holds two other numbers, those become its words for 0 and 1. */
banp_status banp_draft_number_values(banp_draft *draft, int index, banp_error *error);

#endif
