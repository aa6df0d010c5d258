/* banp_explain, with the marks of outliers from the same posteriors. */
#ifndef BANP_QUERY_EXPLAIN_H
#define BANP_QUERY_EXPLAIN_H

#include "banp/explain.h"

/* Any may be NULL. */
typedef struct banp_explanation {
    double *weight, *information; /* [rows] */
    bool *set_aside;              /* [rows, outputs], which start as false */
} banp_explanation;

banp_status banp_explain_rows(const banp_model *model, const banp_contexts *contexts, int threads,
                              banp_explanation out, banp_error *error);

#endif
