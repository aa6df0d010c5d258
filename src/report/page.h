/* What the sections of a report share. */
#ifndef BANP_REPORT_PAGE_H
#define BANP_REPORT_PAGE_H

#include "banp/evaluate.h"
#include "banp/report.h"
#include "base/text.h"
#include "report/effects.h"

/* A page draws at most so many outputs, and so many inputs of each. */
enum { BANP_DRAWN_OUTPUTS = 6, BANP_DRAWN_INPUTS = 9 };

typedef struct banp_page {
    banp_text *out;
    const banp_model *model;
    const banp_schema *schema;
    const banp_data *data;
    banp_report_options options;
    banp_evaluation *evaluation;
    banp_effects *effects;
} banp_page;

/* Markup, in which each @ stands for the next of some users' words, and each # for the next number. */
void banp_page_put(const banp_page *page, const char *markup, const char *const *words,
                   const double *numbers);

#define BANP_WORDS(...) ((const char *const[]){__VA_ARGS__})
#define BANP_NUMBERS(...) ((const double[]){__VA_ARGS__})

/* scores.c */
void banp_page_verdict(const banp_page *page);
void banp_page_scores(const banp_page *page);

/* inputs.c */
void banp_page_columns(const banp_page *page);
void banp_page_effects(const banp_page *page);

/* tasks.c */
banp_status banp_page_tasks(const banp_page *page, banp_error *error);
banp_status banp_page_outliers(const banp_page *page, banp_error *error);

#endif
