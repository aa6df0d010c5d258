#include "models/full/tails.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/full/noise.h"
#include "models/points.h"
#include "train/validation.h"

#include <stdlib.h>

static const double weights[] = {0, 0.003, 0.006, 0.012, 0.02, 0.035, 0.05, 0.07, 0.1, 0.15};
static const double stds[] = {0, 0.03, 0.06, 0.12, 0.25, 0.5, 0.75, 1, 1.5, 2.2};
enum { WEIGHTS = BANP_COUNT(weights), STDS = BANP_COUNT(stds) };

/* The chance of a reading so wild that no prediction should stretch to it. */
#define ABSURD_CHANCE 2e-4
/* Nats of evidence that a tail must gain. It adds to every std, so one stray reading must not decide. */
#define TAIL_COST 2.0

typedef struct scores {
    double of[WEIGHTS][STDS], readings;
} scores;

typedef struct tail_search {
    const banp_run *run;
    banp_fit *fits;
    scores *episodes;
} tail_search;

void banp_tails_set(banp_fit *fits, int count, int field, double value) {
    for (banp_fit *fit = fits; fit < fits + count; fit++)
        fit->weights[fit->network->slots[BANP_FULL_TAILS] + (size_t)field] = (float)value;
}

/* The mixture's wide Gaussian has no weight and no std of its own. */
static void score_reading(const banp_mixture *mixture, double y, scores *sums) {
    int wide = mixture->count - 1;
    double error = y - mixture->mean[wide];
    double narrow = exp(banp_mixture_log_density(mixture, y)),
           absurd = ABSURD_CHANCE * exp(banp_cauchy_log_density(error, 1));
    for (int s = 0; s < STDS; s++) {
        double tail = exp(banp_normal_log_density(error, mixture->variance[wide] + stds[s] * stds[s]));
        for (int w = 0; w < WEIGHTS; w++)
            sums->of[w][s] += logf((float)(1e-30 + narrow + weights[w] * (tail - narrow) + absurd));
    }
    sums->readings++;
}

static banp_status score_episode(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const tail_search *search = user;
    const banp_schema *schema = search->run->schema;
    size_t episodes = (size_t)search->fits->validation_episodes;
    banp_trainer trainer = {.fit = &search->fits[index / episodes],
                            .weights = search->fits[index / episodes].weights};
    banp_points targets;
    banp_components components;
    if (!banp_validation_predict(search->run, &trainer, (int)(index % episodes), &targets, &components,
                                 &worker->arena))
        return BANP_OK;
    for (int entry = 0; entry < targets.count * schema->output_count; entry++) {
        banp_observation seen = banp_points_observation(schema, targets, entry);
        banp_mixture mixture = banp_mixture_at(&components, (int)components.stride, (size_t)entry);
        if (!isnan(seen.y) && !seen.side && seen.column->likelihood == BANP_CONTINUOUS)
            score_reading(&mixture, seen.y, &search->episodes[index]);
    }
    return BANP_OK;
}

static void choose_tail(const scores *episodes, size_t episode_count, double evidence, banp_fit *fits,
                        int count) {
    double best = 0, readings = 0;
    for (size_t e = 0; e < episode_count; e++)
        readings += episodes[e].readings;
    for (int w = 1; readings > 0 && w < WEIGHTS; w++) {
        for (int s = 0; s < STDS; s++) {
            double gain = 0;
            for (size_t e = 0; e < episode_count; e++)
                gain += episodes[e].of[w][s] - episodes[e].of[0][0];
            gain = gain * fmin(evidence / readings, 1) - TAIL_COST * (1 + (s > 0) + stds[s]) / 2;
            if (!(gain > best))
                continue;
            best = gain;
            banp_tails_set(fits, count, BANP_TAILS_WEIGHT, weights[w]);
            banp_tails_set(fits, count, BANP_TAILS_STD, stds[s]);
        }
    }
}

banp_status banp_tails_calibrate(const banp_run *run, banp_fit *fits, int count, double evidence,
                                 banp_error *error) {
    size_t episodes = (size_t)count * (size_t)fits->validation_episodes;
    tail_search search = {run, fits, banp_allocate(episodes, sizeof(scores))};
    banp_tails_set(fits, count, BANP_TAILS_WEIGHT, 0);
    banp_tails_set(fits, count, BANP_TAILS_STD, 0);
    banp_status status = search.episodes ? banp_pool_run(run->pool, score_episode, &search, episodes, error)
                                         : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK)
        choose_tail(search.episodes, episodes, evidence, fits, count);
    free(search.episodes);
    return status;
}
