#include "models/full/merit.h"

#include "base/error.h"
#include "base/memory.h"
#include "likelihood/site.h"
#include "models/points.h"
#include "train/validation.h"

#include <stdlib.h>

/* Over the readings of one output in one episode. */
typedef struct sums {
    double count, log_score, exact, crps;
} sums;

typedef struct scoring {
    const banp_run *run;
    const banp_column *given;
    const banp_merit *merits;
    banp_fit *fits;
    sums *found; /* [episodes, outputs] */
} scoring;

/* Every form has the same small chance of a glitch, so that glitches do not decide. */
static double log_score(banp_predictive *predictive, const banp_column *given, bool whole, double y) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    double own = !whole || likelihood->discrete ? exp(banp_predictive_log_density(predictive, y))
                                                : likelihood->cdf(predictive, round(y) + 0.5) -
                                                      likelihood->cdf(predictive, round(y) - 0.5);
    double glitch =
        banp_censoring(y, NULL) ? 1 : exp(banp_cauchy_log_density(y - given->center, given->scale));
    return log(fmax(own, 0) + 1e-3 * glitch);
}

/* The pinball loss at three levels. A continuous prediction is taken as one Gaussian before its transform is
 * undone. */
static double rough_crps(banp_predictive *predictive, double y) {
    static const double levels[] = {0.1, 0.5, 0.9};
    banp_moments latent = banp_mixture_moments(&predictive->mixture, &(banp_column){.scale = 1}, true);
    double sum = 0;
    for (size_t i = 0; i < BANP_COUNT(levels); i++) {
        double quantile =
            banp_likelihood_of(predictive->column)->discrete
                ? banp_discrete_quantile(predictive, levels[i])
                : banp_column_restore(predictive->column,
                                      latent.mean + latent.std * banp_normal_quantile(levels[i]));
        sum += ((y < quantile) - levels[i]) * (quantile - y);
    }
    return sum;
}

static banp_status score_episode(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const scoring *s = user;
    const banp_schema *schema = s->run->schema;
    size_t episodes = (size_t)s->fits->validation_episodes;
    banp_trainer trainer = {.fit = &s->fits[index / episodes], .weights = s->fits[index / episodes].weights};
    banp_points targets;
    banp_components components;
    if (!trainer.fit->validation.count || !banp_validation_predict(s->run, &trainer, (int)(index % episodes),
                                                                   &targets, &components, &worker->arena))
        return BANP_OK;
    for (int entry = 0; entry < targets.count * schema->output_count; entry++) {
        int j = entry % schema->output_count;
        if (isnan(targets.y[entry]))
            continue;
        banp_observation seen = banp_points_observation(schema, targets, entry);
        banp_predictive predictive;
        banp_predictive_start(&predictive,
                              banp_mixture_at(&components, (int)components.stride, (size_t)entry),
                              seen.column, seen.companion);
        sums *own = &s->found[index * (size_t)schema->output_count + (size_t)j];
        double y = banp_observation_value(&seen);
        own->count++;
        own->log_score += log_score(&predictive, &s->given[j], s->merits[j].whole, y);
        own->exact += !seen.side;
        own->crps += seen.side ? 0 : rough_crps(&predictive, y);
    }
    return BANP_OK;
}

static void average(const sums *found, size_t episodes, size_t stride, banp_merit *merit) {
    sums all = {0};
    for (const sums *own = found; own < found + episodes * stride; own += stride) {
        all.count += own->count > 0;
        all.log_score += own->count > 0 ? own->log_score / own->count : 0;
        all.exact += own->crps > 0;
        all.crps += own->crps > 0 ? log(own->crps / own->exact) : 0;
    }
    merit->log_score = all.log_score / fmax(all.count, 1);
    merit->log_crps = all.crps / fmax(all.exact, 1);
}

banp_status banp_merits_find(const banp_run *run, const banp_column *given, banp_fit *fits, int count,
                             banp_merit *merits, banp_error *error) {
    size_t episodes = (size_t)count * (size_t)fits->validation_episodes,
           outputs = (size_t)run->schema->output_count;
    scoring s = {run, given, merits, fits, banp_allocate(episodes, outputs * sizeof(sums))};
    banp_status status =
        s.found ? banp_pool_run(run->pool, score_episode, &s, episodes, error) : BANP_FAIL_MEMORY(error);
    for (size_t j = 0; status == BANP_OK && j < outputs; j++)
        average(s.found + j, episodes, outputs, &merits[j]);
    free(s.found);
    return status;
}
