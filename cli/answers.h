/* The columns that `banp predict` adds, for a block of rows. */
#ifndef BANP_CLI_ANSWERS_H
#define BANP_CLI_ANSWERS_H

#include "inquiry.h"

typedef struct answers {
    banp_prediction prediction;
    size_t room;   /* rows in a block */
    double *x, *y; /* the block's points; y is NULL unless the file has an output's column */
    size_t *tasks;
    bool *has_reading; /* [outputs]: the file has this one's column */
    bool alarms;
} answers;

/* Reads the options, and makes room for up to `rows` rows, or fewer if they are wide. */
banp_status answers_prepare(const inquiry *asked, size_t rows, answers *block, banp_error *error);

/* Both end the row. Rows that are far or blank are counted. */
void answers_put_header(const inquiry *asked, const answers *block);
void answers_put_row(inquiry *asked, const answers *block, size_t row, double novelty);

#endif
