/* Calibrating the novelty score. Each member watches tasks that it did not train on, once in their own order
 * and once shuffled. The signs seen give the scales, and the oddness of each task by the scales of the others
 * gives the marks. */
#include "base/error.h"
#include "base/order.h"
#include "posterior/heap.h"
#include "posterior/watch.h"
#include "train/alarms.h"

#include <stdlib.h>

enum { MOST_WATCHED = 384, FEWEST_HELD_OUT = 6, FEWEST_IN_A_STAGE = 4, ORDERS = 2, EARLY_STAGES = 3 };

/* Calibration keeps to about this many multiply-adds: on a costly model it watches fewer readings of each
 * task, and then fewer tasks. */
#define WORK_LIMIT 5e9
enum { FEWEST_READINGS = 16, FEWEST_WATCHED = 32 };

/* A sign that never varied in training must still move this much to count as one deviation. */
static const double least_deviation[BANP_SIGNS] = {0.05, 0.05, 1};

typedef double sign_set[BANP_SIGNS];

typedef struct calibration {
    const banp_run *run;
    banp_model member; /* the one at work, as a model of its own */
    size_t cells;      /* outputs · BANP_STAGES */
    size_t most_tasks, most_readings;
    size_t count;           /* tasks watched */
    size_t *tasks;          /* [count]: their indices in the data */
    sign_set *signs;        /* [count, ORDERS, cells]; NaN at a stage that was not reached */
    size_t first;           /* of the member at work */
    double *oddness;        /* room for [count, ORDERS, BANP_STAGES] */
    double *scales;         /* [cells, 2 · BANP_SIGNS] */
    struct sign_sums *sums; /* [cells] */
} calibration;

typedef struct sign_sums {
    double tasks, count;
    sign_set sum, squares;
} sign_sums;

static void note_stages(const banp_watch *watches, size_t cells, sign_set *signs) {
    for (size_t cell = 0; cell < cells; cell++)
        if (watches[cell / BANP_STAGES].count == banp_stage_start((int)(cell % BANP_STAGES)))
            banp_watch_signs(&watches[cell / BANP_STAGES], signs[cell]);
}

static banp_status watch_episode(const void *user, size_t job, banp_worker *worker, banp_error *error) {
    const calibration *work = user;
    const banp_data *data = work->run->data;
    size_t episode = work->first * ORDERS + job, task = work->tasks[episode / ORDERS];
    size_t inputs = (size_t)data->schema->input_count, outputs = (size_t)data->schema->output_count;
    size_t rows = data->offsets[task + 1] - data->offsets[task];
    size_t watched = BANP_MIN(rows, work->most_readings);
    banp_posterior *posterior = banp_worker_posterior(worker, &work->member, 0, NULL);
    banp_watch *watches = BANP_TAKE_ZEROED(&worker->arena, banp_watch, outputs);
    size_t *order = BANP_TAKE(&worker->arena, size_t, rows);
    for (size_t i = 0; i < rows; i++)
        order[i] = data->offsets[task] + i;
    banp_random random = banp_random_stream(work->run->options->settings.seed, episode);
    banp_random_choose(&random, order, rows, episode % ORDERS ? watched : 0);
    banp_posterior_reset(posterior);
    for (size_t i = 0; i < watched; i++) {
        if (banp_watch_add(watches, posterior, data->x + order[i] * inputs, data->y + order[i] * outputs,
                           NULL, error))
            break; /* a task that the model overflows on is no ordinary one */
        note_stages(watches, work->cells, work->signs + episode * work->cells);
    }
    return BANP_OK;
}

/* The member that watches one of the run's tasks, or −1. */
static int watcher_of(const banp_run *run, size_t task, size_t members, bool every_task) {
    return every_task ? (int)(task % members) : run->held_out_by[task];
}

/* The member's share of the tasks to watch, spread evenly through its tasks. */
static void choose_tasks(calibration *work, int member, size_t members, bool every_task) {
    const banp_tasks *tasks = &work->run->tasks;
    size_t available = 0, seen = 0;
    for (size_t task = 0; task < tasks->count; task++)
        available += watcher_of(work->run, task, members, every_task) == member;
    size_t wanted = BANP_MIN(available, BANP_MAX(work->most_tasks / members, 1));
    for (size_t task = 0; task < tasks->count; task++)
        if (watcher_of(work->run, task, members, every_task) == member &&
            (work->count - work->first) * available < ++seen * wanted)
            work->tasks[work->count++] = tasks->origins[task];
}

static void fit_work_limit(calibration *work, const banp_network *network, size_t longest) {
    double per_reading = banp_kind_of(&network->architecture)->reading_cost(network);
    double readings = WORK_LIMIT / (ORDERS * per_reading),
           tasks = fmin((double)work->run->tasks.count, MOST_WATCHED);
    work->most_readings =
        (size_t)fmin(fmax(readings / tasks, FEWEST_READINGS), banp_stage_start(BANP_STAGES - 1));
    work->most_tasks = (size_t)fmin(
        fmax(readings / (double)BANP_MIN(work->most_readings, longest), FEWEST_WATCHED), MOST_WATCHED);
}

static banp_status watch_members(calibration *work, const banp_model *model, banp_error *error) {
    const banp_data *data = work->run->data;
    size_t members = (size_t)banp_member_count(model), held = 0, longest = 0;
    for (size_t task = 0; !work->run->generator && task < work->run->tasks.count; task++)
        held += work->run->held_out_by[task] >= 0;
    for (size_t task = 0; task < data->task_count; task++)
        longest = BANP_MAX(longest, data->offsets[task + 1] - data->offsets[task]);
    fit_work_limit(work, &model->network, longest);
    work->member = *model;
    work->member.network.architecture.members = 1;
    for (size_t m = 0; m < members; m++) {
        work->member.weights = banp_model_member(model, (int)m).weights;
        work->first = work->count;
        choose_tasks(work, (int)m, members, held < FEWEST_HELD_OUT);
        BANP_TRY(
            banp_pool_run(work->run->pool, watch_episode, work, (work->count - work->first) * ORDERS, error));
    }
    return BANP_OK;
}

/* Adds a task's signs at one cell to the sums, or with a weight of −1 takes them out. */
static void sum_signs(const calibration *work, size_t task, size_t cell, double weight, sign_sums *sums) {
    bool reached = false;
    for (size_t order = 0; order < ORDERS; order++) {
        const double *signs = work->signs[(task * ORDERS + order) * work->cells + cell];
        if (isnan(signs[0]))
            continue;
        reached = true;
        sums->count += weight;
        for (int s = 0; s < BANP_SIGNS; s++) {
            sums->sum[s] += weight * signs[s];
            sums->squares[s] += weight * signs[s] * signs[s];
        }
    }
    sums->tasks += reached ? weight : 0;
}

static void scales_of_sums(const sign_sums *sums, double scales[2 * BANP_SIGNS]) {
    for (int s = 0; s < BANP_SIGNS; s++) {
        scales[s] = sums->sum[s] / sums->count;
        double variance = (sums->squares[s] - sums->sum[s] * scales[s]) / (sums->count - 1);
        scales[BANP_SIGNS + s] = fmax(sqrt(variance), least_deviation[s]);
    }
}

/* A stage that few tasks reach keeps the scales of the one before, and the first those of a perfect model. */
static void find_scales(const calibration *work) {
    static const double perfect[2 * BANP_SIGNS] = {0.8, 0, 0, 0.45, 1, 1};
    for (size_t cell = 0; cell < work->cells; cell++) {
        double *scales = work->scales + cell * BANP_COUNT(perfect);
        for (size_t task = 0; task < work->count; task++)
            sum_signs(work, task, cell, 1, &work->sums[cell]);
        if (work->sums[cell].tasks >= FEWEST_IN_A_STAGE)
            scales_of_sums(&work->sums[cell], scales);
        else
            memcpy(scales, cell % BANP_STAGES ? scales - BANP_COUNT(perfect) : perfect, sizeof perfect);
    }
}

/* The oddness of an episode at a stage, by scales that leave its task out; NaN if it did not get there. */
static double oddness_among_others(const calibration *work, size_t episode, size_t stage) {
    double oddness = NAN;
    for (size_t cell = stage; cell < work->cells; cell += BANP_STAGES) {
        const double *signs = work->signs[episode * work->cells + cell];
        if (isnan(signs[0]))
            continue;
        double scales[2 * BANP_SIGNS];
        sign_sums others = work->sums[cell];
        sum_signs(work, episode / ORDERS, cell, -1, &others);
        if (work->sums[cell].tasks >= FEWEST_IN_A_STAGE)
            scales_of_sums(&others, scales);
        else
            memcpy(scales, work->scales + cell * BANP_COUNT(scales), sizeof scales);
        oddness = fmax(oddness, banp_signs_oddness(signs, scales));
    }
    return oddness;
}

/* Gathers the oddness of every episode at the stages from `first` on, and returns their number. */
static size_t gather_oddness(const calibration *work, size_t first) {
    size_t count = 0;
    for (size_t episode = 0; episode < work->count * ORDERS; episode++)
        for (size_t stage = first; stage < BANP_STAGES; stage++) {
            work->oddness[count] = oddness_among_others(work, episode, stage);
            count += !isnan(work->oddness[count]);
        }
    return count;
}

/* Over the first few readings the signs say much the same thing, so their largest runs small. Those stages
 * set the marks only if most tasks get no further. */
static banp_status attach_marks(const calibration *work, banp_model *model, banp_error *error) {
    size_t count = gather_oddness(work, EARLY_STAGES), beyond = 0;
    if (count < work->count)
        count = gather_oddness(work, 0);
    if (count == 0)
        return BANP_OK;
    banp_sort(work->oddness, count);
    double marks[BANP_MARKS + 1], excess = 0;
    for (int i = 0; i < BANP_MARKS; i++)
        marks[i] = banp_sorted_quantile(work->oddness, count, (double)i / BANP_MARKS);
    for (; beyond < count && work->oddness[count - 1 - beyond] > marks[BANP_MARKS - 1]; beyond++)
        excess += work->oddness[count - 1 - beyond] - marks[BANP_MARKS - 1];
    marks[BANP_MARKS] = fmax(excess / (double)BANP_MAX(beyond, 1), 0.3);
    BANP_TRY(banp_model_attach(model, BANP_NOVELTY_MARKS, marks, 1, BANP_COUNT(marks), error));
    return banp_model_attach(model, BANP_NOVELTY_SCALES, work->scales, work->cells, 2 * (size_t)BANP_SIGNS,
                             error);
}

static banp_status calibrate(calibration *work, banp_model *model, banp_error *error) {
    if (!work->tasks || !work->signs || !work->oddness || !work->scales || !work->sums)
        return BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < work->cells * MOST_WATCHED * ORDERS; i++)
        work->signs[i][0] = NAN;
    BANP_TRY(watch_members(work, model, error));
    find_scales(work);
    return attach_marks(work, model, error);
}

banp_status banp_novelty_attach(banp_model *model, const banp_run *run, banp_error *error) {
    calibration work = {.run = run, .cells = (size_t)model->schema->output_count * BANP_STAGES};
    work.tasks = calloc(MOST_WATCHED, sizeof *work.tasks);
    work.signs = calloc(work.cells * MOST_WATCHED * ORDERS, sizeof *work.signs);
    work.oddness = calloc((size_t)MOST_WATCHED * ORDERS * BANP_STAGES, sizeof *work.oddness);
    work.scales = calloc(work.cells, 2 * sizeof(sign_set));
    work.sums = calloc(work.cells, sizeof *work.sums);
    banp_status status = calibrate(&work, model, error);
    free(work.tasks);
    free(work.signs);
    free(work.oddness);
    free(work.scales);
    free(work.sums);
    return status;
}
