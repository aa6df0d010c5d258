/* The kinds of picture that `banp plot` draws. */
#ifndef BANP_CLI_PLOT_KINDS_H
#define BANP_CLI_PLOT_KINDS_H

#include "command.h"
#include "plot/svg.h"

enum { MAX_MODELS = 8 };

typedef struct subject {
    const arguments *args;
    banp_text *out;
    int count;
    banp_model *models[MAX_MODELS];
    const char *labels[MAX_MODELS];
} subject;

/* The text of an option such as --title, or else `otherwise`. */
static inline const char *worded(const subject *what, const char *name, const char *otherwise) {
    return option_given(what->args, name) ? option_text(what->args, name) : otherwise;
}

banp_status plot_predictions(const subject *what, banp_error *error);
banp_status plot_scores(const subject *what, banp_error *error);
banp_status plot_calibration(const subject *what, banp_error *error);
banp_status plot_reliability(const subject *what, banp_error *error);
banp_status plot_training(const subject *what, banp_error *error);

#endif
