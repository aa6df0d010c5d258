/* What Bayesian aggregation costs beside mean aggregation, on the Furuta cells, whose models are of one size;
 * and what drawing a task of each family costs. One thread; each figure is the best of several rounds. */
#include "banp/data.h"
#include "banp/model.h"
#include "banp/posterior.h"
#include "banp/preset.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 5, TURNS = 25, CONTEXT = 20, POINTS = 64, CALLS = 50 };
enum { STEP, CONDITION, PREDICT_ONE, PREDICT_ALL, COSTS };

static banp_error error;

static void check(banp_status status) {
    if (status != BANP_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static double microseconds(void) {
    return 1e6 * (double)clock() / CLOCKS_PER_SEC;
}

static double time_training(const banp_data *data, const char *cell, int steps, banp_model **model) {
    banp_train_options options = banp_train_defaults();
    check(banp_settings_preset(&options.settings, cell, NULL, &error));
    options.settings.steps = steps;
    options.threads = 1;
    banp_model_free(*model);
    double start = microseconds();
    check(banp_train(data, &options, model, &error));
    return microseconds() - start;
}

/* Conditioning ends with one prediction, which makes the posterior ready. */
static double time_calls(banp_posterior *posterior, banp_task task, int cost) {
    double mean[POINTS * 4], std[POINTS * 4], start = microseconds();
    banp_prediction prediction = {.mean = mean, .std = std};
    for (int call = 0; call < CALLS; call++) {
        if (cost == CONDITION) {
            banp_posterior_reset(posterior);
            check(banp_posterior_add(posterior, task.x, task.y, CONTEXT, &error));
        }
        check(
            banp_posterior_predict(posterior, task.x, cost == PREDICT_ALL ? POINTS : 1, &prediction, &error));
    }
    return (microseconds() - start) / CALLS;
}

/* The best times of a cell so far. */
typedef struct timings {
    double brief, longer, costs[COSTS];
    size_t parameters;
} timings;

/* A step's time is the difference of two runs, which leaves out setting up and finishing. */
static void time_round(const banp_data *data, const char *cell, int steps, timings *best) {
    banp_model *model = NULL;
    best->brief = fmin(best->brief, time_training(data, cell, 1, &model));
    best->longer = fmin(best->longer, time_training(data, cell, 1 + steps, &model));
    best->costs[STEP] = (best->longer - best->brief) / steps;
    banp_posterior *posterior;
    check(banp_posterior_create(model, &posterior, &error));
    for (int cost = CONDITION; cost < COSTS; cost++)
        best->costs[cost] = fmin(best->costs[cost], time_calls(posterior, banp_data_task(data, 0), cost));
    best->parameters = banp_model_get_facts(model).parameter_count;
    banp_posterior_free(posterior);
    banp_model_free(model);
}

/* BA and MA take turns, so that a busy moment slows them alike. */
static void compare_pair(const banp_data *data, const char *loss, int steps) {
    const timings none = {INFINITY, INFINITY, {INFINITY, INFINITY, INFINITY, INFINITY}, 0};
    timings best[2] = {none, none};
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        char cell[32];
        snprintf(cell, sizeof cell, "furuta-%s-%s", turn % 2 ? "ma" : "ba", loss);
        time_round(data, cell, steps, &best[turn % 2]);
    }
    printf("| %s | %zu / %zu |", loss, best[0].parameters, best[1].parameters);
    for (int cost = 0; cost < COSTS; cost++) {
        double ba = best[0].costs[cost], ma = best[1].costs[cost];
        printf(" %.*f / %.*f = %.2f |", ba < 100, ba, ba < 100, ma, ba / ma);
    }
    printf("\n");
}

static void compare_aggregators(void) {
    const banp_family *furuta;
    banp_data *data;
    check(banp_family_find("furuta", &furuta, &error));
    check(banp_data_generate(&furuta->generator, 64, POINTS, 0, &data, &error));
    printf(
        "| loss | parameters | training step, µs | %d points, then one prediction, µs | one prediction, µs "
        "| %d predictions, µs |\n|---|---|---|---|---|---|\n",
        CONTEXT, POINTS);
    compare_pair(data, "pb", 40);
    compare_pair(data, "vi", 40);
    compare_pair(data, "mc", 10);
    banp_data_free(data);
}

static void time_families(void) {
    printf("\n| family | points | µs a task |\n|---|---|---|\n");
    for (int f = 0; banp_family_at(f); f++) {
        const banp_generator *generator = &banp_family_at(f)->generator;
        double x[512], y[512], best = INFINITY;
        for (int round = 0; round < ROUNDS; round++) {
            double start = microseconds();
            for (uint64_t task = 0; task < 2000; task++)
                generator->draw(generator->user, task, generator->point_count, x, y);
            best = fmin(best, (microseconds() - start) / 2000);
        }
        printf("| %s | %d | %.1f |\n", generator->name, generator->point_count, best);
    }
}

int main(void) {
    printf("BA / MA\n\n");
    compare_aggregators();
    time_families();
    return 0;
}
