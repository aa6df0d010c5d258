/* Least squares on a few right-hand sides, with errors that allow for clusters of rows. */
#ifndef BANP_REPORT_REGRESSION_H
#define BANP_REPORT_REGRESSION_H

#include "base/arena.h"

typedef struct banp_regression {
    int terms;
    size_t rows;
    double *z;        /* [rows, terms] */
    double *y;        /* [rows]: it becomes the residuals */
    size_t *clusters; /* [rows]: each below cluster_count */
    size_t cluster_count;
} banp_regression;

typedef struct banp_coefficient {
    double value, variance, dof; /* the variance is NaN if the rows cannot tell */
} banp_coefficient;

/* Fills found[terms]. */
void banp_regress(const banp_regression *problem, banp_coefficient *found, banp_arena arena);

/* The quantile of a Student t. */
double banp_student_quantile(double level, double dof);

#endif
