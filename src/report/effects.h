/* What each input does to each output, and where the outputs' variance lies.
 *
 * An input's *profile* is the mean prediction for new tasks, were that input set to one value in every row. A
 * number's effect is the slope of the line through its profile at the table's values, and a category's is the
 * profile's rise from the first category. A regression of the model's errors then takes out what shrinkage
 * cost, and its errors by task give the interval (a debiased estimate: Chernozhukov and others, 2018). */
#ifndef BANP_REPORT_EFFECTS_H
#define BANP_REPORT_EFFECTS_H

#include "banp/data.h"
#include "banp/model.h"
#include "banp/warnings.h"
#include "report/regression.h"

enum { BANP_PROFILE_NODES = 17 };

/* Of one input on one output. */
typedef struct banp_effect {
    int count; /* of nodes: the categories, or up to BANP_PROFILE_NODES; 0 for an input with no column */
    double *nodes, *profile;        /* [count] */
    banp_coefficient *coefficients; /* [count] for categories, of which the first is 0; otherwise one */
    double importance; /* the variance of a task's curve along this input, over that of the readings */
} banp_effect;

typedef struct banp_shares {
    double between, within, noise; /* they sum to 1 */
    double variance;               /* of the readings */
} banp_shares;

/* One block, for free(). */
typedef struct banp_effects {
    banp_effect *of;     /* [outputs, inputs] */
    banp_shares *shares; /* [outputs] */
} banp_effects;

/* `data` has the model's schema. `warnings` may be NULL. */
banp_status banp_effects_find(const banp_model *model, const banp_data *data, int threads,
                              banp_warnings *warnings, banp_effects **effects, banp_error *error);

static inline double banp_effect_margin(banp_coefficient effect, double level) {
    return sqrt(effect.variance) * banp_student_quantile((1 + level) / 2, effect.dof);
}

/* What effects.c shares with its parts: the rows of a sample of the tasks, and what the model makes of them.
 */
typedef struct banp_study {
    const banp_model *model;
    const banp_schema *schema;
    const banp_data *data;
    struct banp_predictor *predictor; /* of those tasks */
    size_t rows;
    const double *x;
    size_t *tasks;              /* [rows] */
    double *y, *prior, *fitted; /* [rows, outputs]. y is blank for an outlier, and a limit is as near the fit
                                   as it allows. */
    double *doubt;              /* the std of `fitted` */
    bool *set_aside;            /* [rows, outputs] */
    banp_effects *effects;
} banp_study;

/* profiles.c: the profile, the model's own coefficients and the importance of one input. */
banp_status banp_study_profile(const banp_study *study, int input, banp_arena arena, banp_error *error);

/* debiasing.c: corrects the coefficients of one output, and adds to their variances. */
void banp_study_debias(const banp_study *study, int output, banp_arena arena);

#endif
