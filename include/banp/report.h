/* One page about a model and a table, to show to a colleague. */
#ifndef BANP_REPORT_H
#define BANP_REPORT_H

#include "banp/train.h"

typedef struct banp_report_options {
    const char *title; /* NULL: the outputs' names */
    int folds;         /* of the cross-validation, if the model was trained on any of the tasks; 0: chosen */
    uint64_t seed;
    int threads; /* 0: all usable cores. The page does not depend on it. */
    /* Follows the training of the folds, as in banp_train_options. */
    bool (*progress)(void *user, const banp_progress *progress);
    void *user;
    BANP_RESERVED(8);
} banp_report_options;

/* Writes *html, a page that needs no other file and runs no script, about `model` on `data`, which was read
 * with its schema. `options` may be NULL. Release *html with banp_free. */
BANP_API banp_status banp_report(const banp_model *model, const banp_data *data,
                                 const banp_report_options *options, char **html, banp_error *error);

#endif
