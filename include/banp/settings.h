/* Training settings by name, as the command's options, Python's keywords and model files spell them. */
#ifndef BANP_SETTINGS_H
#define BANP_SETTINGS_H

#include "banp/train.h"

enum { BANP_SETTING_SIZE = 256 }; /* room for any setting as text */

typedef enum banp_setting_type {
    BANP_SETTING_INTEGER,
    BANP_SETTING_NUMBER,
    BANP_SETTING_SEED,   /* 0 .. 2^64 − 1 */
    BANP_SETTING_CHOICE, /* one of the words in `value` */
    BANP_SETTING_WIDTHS, /* such as 64,64 */
    BANP_SETTING_TEXT
} banp_setting_type;

typedef struct banp_setting {
    const char *name; /* such as "latent_size"; a hyphen may stand for the underscore */
    banp_setting_type type;
    const char *value; /* a placeholder for help texts: "N", or "auto|ba|ma|full" */
    const char *help;
} banp_setting;

/* Setting number `index`, or NULL past the last. */
BANP_API const banp_setting *banp_setting_at(int index);

/* Sets the one of `settings` that is called `name` from `text`. "auto" leaves a number or widths to be chosen
 * from the data. "preset" replaces the sizes and the recipe, so it comes first in the list and should be set
 * first. */
BANP_API banp_status banp_settings_set(banp_settings *settings, const char *name, const char *text,
                                       banp_error *error);

/* Writes the one of `settings` that is called `name` as `text`, which banp_settings_set reads back. */
BANP_API banp_status banp_settings_get(const banp_settings *settings, const char *name,
                                       char text[BANP_SETTING_SIZE], banp_error *error);

/* Whether `settings` ask for one of the paper's models, which take no row with a blank input. */
BANP_API bool banp_settings_need_whole_rows(const banp_settings *settings);

#endif
