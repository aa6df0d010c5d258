#include "models/full/calibration.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/full/noise.h"
#include "models/full/tails.h"
#include "train/validation.h"

#include <stdlib.h>
#include <string.h>

/* The rows of the component scales that calibration shifts. They are logarithms, and each shift has a
 * standard normal prior. */
static const int dials[] = {BANP_SCALE_NOISE, BANP_SCALE_FACTORS, BANP_SCALE_FOURIER};
/* A held-out task counts as at most this many independent readings. */
#define READINGS_PER_TASK 8.0
/* A member alone errs more than the ensemble, whose mixture is also wider. So an ensemble keeps this share of
 * a shift. */
#define ENSEMBLE_SHARE 0.5

/* The share of the noise's variance that is taken to be curve: this, and that over the number of rows. */
#define UNRESOLVED_SHARE 0.005
#define UNRESOLVED_ROWS 10.0

/* In the logarithm of a variance. */
#define LAST_WIDENING 4.0F

typedef struct validation {
    const banp_run *run;
    banp_fit *fits;
    int count;
    bool with_coverage;
    banp_verdict *verdicts; /* [count, validation episodes] */
    banp_status status;     /* of the first scoring that failed */
    banp_error *error;
    double evidence; /* the readings that the mean verdict stands for */
} validation;

static banp_trainer trainer_of(const validation *j, size_t member) {
    banp_fit *fit = &j->fits[member];
    return (banp_trainer){.fit = fit,
                          .weights = fit->weights,
                          .verdicts = j->verdicts + member * (size_t)fit->validation_episodes};
}

static banp_status judge_episode(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const validation *j = user;
    size_t episodes = (size_t)j->fits->validation_episodes;
    banp_trainer trainer = trainer_of(j, index / episodes);
    banp_validation_run(j->run, &trainer, (int)(index % episodes), j->with_coverage, worker->arena);
    return BANP_OK;
}

/* Scores every fit, and returns the log-likelihood of the held-out tasks. */
static double judge(validation *j) {
    double merit = 0;
    if (j->status == BANP_OK)
        j->status = banp_pool_run(j->run->pool, judge_episode, j,
                                  (size_t)j->count * (size_t)j->fits->validation_episodes, j->error);
    for (int member = 0; member < j->count; member++) {
        banp_trainer trainer = trainer_of(j, (size_t)member);
        banp_verdict verdict = banp_validation_verdict(&trainer);
        j->fits[member].score = verdict.score;
        j->fits[member].coverage = verdict.coverage;
        merit += verdict.merit / j->count;
    }
    return merit * j->evidence;
}

static void turn(const validation *j, int dial, double by, double *position) {
    *position += by;
    for (const banp_fit *fit = j->fits; fit < j->fits + j->count; fit++) {
        int components = fit->network->architecture.components;
        for (int k = 0; k < components; k++)
            fit->weights[fit->network->slots[BANP_FULL_SCALES] + banp_matrix_size(dial, components) + k] +=
                (float)by;
    }
}

/* Moves a dial to the top of the parabola through three of its positions. */
static void tune(validation *j, int dial, double step, double *position) {
    double heights[3];
    for (int i = 0; i < 3; i++) {
        turn(j, dial, i ? step : -step, position);
        heights[i] = judge(j) - *position * *position / 2;
    }
    double bend = fmax(2 * heights[1] - heights[0] - heights[2], step * step);
    turn(j, dial, step * (fmax(-3, fmin((heights[2] - heights[0]) / (2 * bend), 3)) - 1), position);
}

static double count_evidence(const banp_run *run) {
    double readings = 0;
    for (size_t t = 0; t < run->tasks.count; t++)
        if (run->held_out_by[t] >= 0)
            readings += fmin(READINGS_PER_TASK, (double)(run->tasks.offsets[t + 1] - run->tasks.offsets[t]));
    return readings;
}

/* T tasks tell of the next one's scale with about T degrees of freedom at most, and it lies about (T + 1) /
 * (T − 1.5) times as far from their mean, in variance, as they do. And the fewer the rows, the more of what
 * looks like noise is the error of the shared curves. */
static void allow_for_few_data(const validation *j) {
    const banp_run *run = j->run;
    banp_fit *fits = j->fits;
    int count = j->count;
    double tasks = run->generator || run->options->from ? INFINITY : (double)run->tasks.count;
    double rows = run->generator ? INFINITY : (double)run->tasks.offsets[run->tasks.count];
    for (banp_fit *fit = fits; fit < fits + count; fit++) {
        float *dof = fit->weights + fit->network->slots[BANP_FULL_TAILS] + BANP_TAILS_DOF;
        *dof = (float)fmin(*dof, log(fmax(tasks - BANP_LEAST_DOF, 0.01)));
    }
    double unused = 0, widening = isinf(tasks) ? 0 : log((tasks + 1) / (tasks - 1.5));
    turn(j, BANP_SCALE_FACTORS, widening, &unused);
    turn(j, BANP_SCALE_FOURIER, widening, &unused);
    banp_tails_set(fits, count, BANP_TAILS_UNRESOLVED,
                   UNRESOLVED_SHARE + UNRESOLVED_ROWS / (rows + 4 * UNRESOLVED_ROWS));
}

/* Counts and yes/no readings leave the shared curve rough, and have no noise to hide its error in. So the
 * last component gets wider Fourier features, with which a very long context can mend the curve. */
static void allow_for_long_contexts(const validation *j) {
    for (int output = 0; output < j->run->schema->output_count; output++)
        if (j->run->schema->outputs[output].likelihood == BANP_CONTINUOUS)
            return;
    for (const banp_fit *fit = j->fits; fit < j->fits + j->count; fit++) {
        int components = fit->network->architecture.components;
        size_t at = fit->network->slots[BANP_FULL_SCALES] + banp_matrix_size(BANP_SCALE_FOURIER, components);
        fit->weights[at + (size_t)components - 1] +=
            components > 1 && !j->run->options->from ? LAST_WIDENING : 0;
    }
}

banp_status banp_ensemble_calibrate(const banp_run *run, banp_fit *fits, int count, banp_error *error) {
    validation j = {
        .run = run, .fits = fits, .count = count, .error = error, .evidence = count_evidence(run)};
    allow_for_few_data(&j);
    allow_for_long_contexts(&j);
    if (j.evidence == 0)
        return BANP_OK;
    j.verdicts = banp_allocate((size_t)count * (size_t)fits->validation_episodes, sizeof *j.verdicts);
    if (!j.verdicts)
        return BANP_FAIL_MEMORY(error);
    double positions[BANP_COUNT(dials)] = {0};
    j.status = banp_tails_calibrate(run, fits, count, j.evidence, error);
    for (size_t i = 0; i < BANP_COUNT(dials); i++)
        tune(&j, dials[i], 0.4, &positions[i]);
    j.status = j.status ? j.status : banp_tails_calibrate(run, fits, count, j.evidence, error);
    for (size_t i = 0; count > 1 && i < BANP_COUNT(dials); i++)
        turn(&j, dials[i], (ENSEMBLE_SHARE - 1) * positions[i], &positions[i]);
    j.with_coverage = true;
    judge(&j);
    free(j.verdicts);
    return j.status;
}
