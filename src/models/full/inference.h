/* The work of factorising a task's statistics.
 *
 * An *account* of the buffered readings says which are outliers. Given one, the rest condition the prior
 * (conditioning.c), with sites for those that are not Gaussian, and each is judged against the others
 * (cavities.c). A search finds the likeliest accounts (outliers.c), and their runs (runs.c). */
#ifndef BANP_MODELS_FULL_INFERENCE_H
#define BANP_MODELS_FULL_INFERENCE_H

#include "models/full/conditioning.h"

typedef struct banp_full_account {
    uint64_t aside; /* a bit for each buffered reading that is left out */
    bool shifted;   /* the task's offsets are as far out as its readings are */
    bool scaled;    /* its scale has one degree of freedom, and so may be anything */
    double score;   /* the log of its prior chance times its evidence */
} banp_full_account;

enum { BANP_RIVALS = 4 };

/* What is known of a buffered reading under the account in hand. */
typedef struct banp_full_finding {
    banp_site site;
    double change;   /* in the account's score, were this reading moved in or out */
    double glitch;   /* its log density as a glitch; NaN until it is needed */
    double in_run;   /* the same next to `previous`, if that is an outlier too */
    float residual;  /* from the fit */
    int8_t previous; /* its neighbour below on the axis, or −1 */
    int8_t sorted;   /* the index of the reading that has this place, by output and position */
} banp_full_finding;

typedef struct banp_full_inference {
    const banp_member *member;
    banp_full_shape shape;
    banp_full_stats stats;
    void *factored;
    banp_full_verdict *verdict;
    bool scales; /* the task has a scale of its own, as it does unless there are sites */
    double dof;
    uint64_t sited; /* a bit for each buffered reading that is not plain */
    banp_full_finding findings[BANP_BUFFER];
    double *h;      /* [order] */
    double *shifts; /* [outputs]: the variance that a shifted task adds to each offset */
    /* [vecs] each. A component's log evidence apart from the Student t terms, and its log weight in each of
     * the best accounts. */
    banp_vec *log_base, *rivals;
    banp_vec *dots, *squares; /* [vecs, BANP_TILE]: the means and variances of hᵀ z at a few readings */
    void *shared;             /* scratch that each step lays out for itself */
    float *prior_row;
} banp_full_inference;

banp_full_inference *banp_full_inference_start(const banp_member *member, const double *stats, void *factored,
                                               banp_arena *arena);

static inline bool banp_has_bit(uint64_t bits, int index) {
    return bits >> index & 1;
}

/* Conditions on the sums and on the buffered readings that are not `aside`, and fills `log_base`. `shifted`
 * has a bit for each component. False if no readings could give these statistics. */
bool banp_full_condition(banp_full_inference *work, uint64_t aside, uint64_t shifted);

/* Gives every component the prior ν, and sets the weights. Returns the log evidence. */
double banp_full_weigh(banp_full_inference *work, double dof);

/* Makes the factors' log weights sum to 1, and sets what follows from them. Returns the log of their sum. */
double banp_full_normalise(banp_full_inference *work);

/* Rotates a reading into the factors, for the components that have a bit in `which`. Their log weights gain
 * the log density that they gave it. Returns the mean over them of its squared error in stds. */
double banp_full_update(banp_full_inference *work, const banp_full_reading *reading, banp_site site,
                        uint64_t which, double *leverage);

/* Takes a new reading into a factored posterior. False if that must be factorised anew instead. */
bool banp_full_follow(banp_full_inference *work, const banp_full_reading *reading);

/* Fills `dots` and `squares` at buffered readings first .. first + count − 1. */
void banp_full_project(banp_full_inference *work, int first, int count);

/* Conditions under an account, fits the sites and fills the findings. Sets the account's score and whether it
 * is scaled, and gives the score that it has the other way. */
bool banp_full_examine(banp_full_inference *work, banp_full_account *account, double *other_score);

/* The log density of the readings that are `aside`. */
double banp_full_outlier_score(banp_full_inference *work, uint64_t aside);

/* Sorts the buffered readings along the axis, and finds each one's neighbour. */
void banp_full_link(banp_full_inference *work);

/* Writes an examined account's outliers and runs into the verdict. */
void banp_full_find_runs(banp_full_inference *work, uint64_t aside);

/* Factorises under all of the best `count` accounts at once. */
bool banp_full_hedge(banp_full_inference *work, const banp_full_account *rivals, int count);

/* Factorises. Unless it `hedges`, the factors and the findings are those of the best account alone. */
bool banp_full_infer(banp_full_inference *work, bool hedges);

/* Folds or drops buffered readings, until at most BANP_BUFFER_KEPT are left. */
void banp_full_make_room(banp_full_inference *work);

#endif
