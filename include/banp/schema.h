/* A schema describes the columns of a model or a data set, which owns it.
 *
 * A point is doubles in the user's units: a number itself, a date's days since 1970, a duration's days, or a
 * category's index. A blank is NaN. */
#ifndef BANP_SCHEMA_H
#define BANP_SCHEMA_H

#include "banp/common.h"

enum {
    BANP_MAX_INPUTS = 1024,
    BANP_MAX_OUTPUTS = 256,
    BANP_MAX_CATEGORIES = 8192, /* in one column */
    BANP_MAX_FEATURES = 16384,  /* numbers, dates and categories of all the inputs */
    BANP_MAX_NAME = 255         /* bytes in the name of a column or a category */
};

typedef enum banp_column_kind { BANP_NUMBER, BANP_DATE, BANP_CATEGORY, BANP_DURATION } banp_column_kind;

/* The scale on which a continuous output is modelled. Two keep its predictions within bounds. ASINH, which
 * training may choose, is a line near 0, then a logarithm, then a line again. */
typedef enum banp_transform { BANP_UNBOUNDED, BANP_POSITIVE, BANP_BOUNDED, BANP_ASINH } banp_transform;

/* What an output's readings are. A BINARY one is 0 or 1, and its categories, if any, are the words for them.
 */
typedef enum banp_likelihood_kind {
    BANP_CONTINUOUS,
    BANP_BINARY,
    BANP_BINOMIAL,
    BANP_COUNTS
} banp_likelihood_kind;

typedef struct banp_column {
    const char *name;
    banp_column_kind kind;
    double center, scale; /* standardised = (transformed value − center) / scale */
    double low, high;     /* the range seen in training */
    int category_count;
    const char *const *categories;
    int feature;   /* an input's first feature: a number or a date has one, a category one for each */
    bool per_task; /* an input that was constant within every training task */
    /* An input that a point may lack, unless it lacks them all. A new category is read as such a blank. */
    bool may_be_blank;
    bool derived; /* an input that no table has: an effect of events (events.h) */
    banp_transform transform;
    /* BOUNDED: the bounds. POSITIVE: the low one, and where a logarithm becomes a line. ASINH: 0, and the
     * same. */
    double floor, ceiling;
    /* Widens the bounds, so that a reading on one has a finite transform. ASINH: where the logarithm begins.
     */
    double margin;
    banp_likelihood_kind likelihood;
    /* 1 + the index of the input that goes with each reading of an output, or 0: a BINOMIAL's trials, the
     * exposure of COUNTS, or a CONTINUOUS reading's standard error, where a blank is 0. */
    int companion;
    bool auxiliary; /* an input that the model does not regress on: a companion, or a column of events */
    bool settled;   /* an output whose likelihood was given, and is not for training to choose */
    /* The name of a column that, in a table which has it, marks this output's limits; or NULL. */
    const char *censored;
    /* The least and the greatest minutes by which the dates of training were ahead of UTC, if they kept to
     * one time zone. Unless both are 0, the column's dates are on that zone's clock, not in UTC. */
    int16_t offsets[2];
    /* The effects of events are multiplied by this input to this power, or if it can be 0 or less, by the
     * exponential of this times its standardised value. */
    double potency;
} banp_column;

/* The columns that describe an event. The last four are NONMEM's ADDL, SS, EVID and MDV. */
enum {
    BANP_EVENT_TIME,
    BANP_EVENT_AMOUNT,
    BANP_EVENT_RATE,
    BANP_EVENT_INTERVAL,
    BANP_EVENT_REPEATS,
    BANP_EVENT_STEADY,
    BANP_EVENT_KIND,
    BANP_EVENT_UNREAD,
    BANP_EVENT_COLUMNS
};

enum { BANP_EFFECT_COUNT = 4 };

/* All 0 for a schema without events. After the time u, an amount of 1 has the effect
 * exp(−u / fading) − delay · exp(−u / onset). The other effects let training and each task reshape that. */
typedef struct banp_events {
    int columns[BANP_EVENT_COLUMNS]; /* 1 + the index of an input, or 0 */
    int effects;                     /* the same for the first of the derived inputs */
    double fading, onset, delay;
} banp_events;

struct banp_schema {
    const char *task; /* the name of the task column, or those of several with commas between */
    int input_count, output_count, feature_count;
    const banp_column *inputs, *outputs;
    const char *group; /* the name of the column that training had for groups of tasks, or NULL */
    banp_events events;
};

/* What stands in y for a reading that is known only to be below or above `limit`. It is a reserved number
 * past ±2.7e303, which keeps 13 digits of the limit. */
BANP_API double banp_below(double limit);
BANP_API double banp_above(double limit);

/* −1 if `value` came from banp_below, 1 if from banp_above, and otherwise 0. Unless NULL, *limit becomes that
 * limit, or the value itself. */
BANP_API int banp_censoring(double value, double *limit);

/* The index of the input of `schema` that is called `name`, in any letter case, or −1. Of an input and
 * its auxiliary twin, it is the first. */
BANP_API int banp_schema_find_input(const banp_schema *schema, const char *name);

/* The index of the output of `schema` that is called `name`, in any letter case, or −1. */
BANP_API int banp_schema_find_output(const banp_schema *schema, const char *name);

/* The *value in `column` of the `text` of a number, a date, a duration, a category, a binary output's
 * word or a limit such as <0.1. A blank is an error. */
BANP_API banp_status banp_column_parse(const banp_column *column, const char *text, double *value,
                                       banp_error *error);

/* The text of a `value` of `column`; "" for NaN. All but a category or a word is written to `buffer`, of
 * BANP_TEXT_SIZE (40) bytes. */
BANP_API const char *banp_column_format(const banp_column *column, double value, char *buffer);

#endif
