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

enum { ROUNDS = 5, CONTEXT = 20, POINTS = 64, CALLS = 200 };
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

/* A step's time is the difference of two runs, which leaves out setting up and finishing. */
static size_t measure(const banp_data *data, const char *cell, int steps, double costs[COSTS]) {
    banp_model *model = NULL;
    double brief = INFINITY, longer = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        brief = fmin(brief, time_training(data, cell, 1, &model));
        longer = fmin(longer, time_training(data, cell, 1 + steps, &model));
    }
    costs[STEP] = (longer - brief) / steps;
    banp_posterior *posterior;
    check(banp_posterior_create(model, &posterior, &error));
    for (int cost = CONDITION; cost < COSTS; cost++) {
        costs[cost] = INFINITY;
        for (int round = 0; round < ROUNDS; round++)
            costs[cost] = fmin(costs[cost], time_calls(posterior, banp_data_task(data, 0), cost));
    }
    size_t parameters = banp_model_get_facts(model).parameter_count;
    banp_posterior_free(posterior);
    banp_model_free(model);
    return parameters;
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
    const char *const losses[] = {"pb", "vi", "mc"};
    for (int l = 0; l < 3; l++) {
        double costs[2][COSTS];
        size_t parameters[2];
        for (int a = 0; a < 2; a++) {
            char cell[32];
            snprintf(cell, sizeof cell, "furuta-%s-%s", a ? "ma" : "ba", losses[l]);
            parameters[a] = measure(data, cell, l == 2 ? 20 : 100, costs[a]);
        }
        printf("| %s | %zu / %zu |", losses[l], parameters[0], parameters[1]);
        for (int cost = 0; cost < COSTS; cost++)
            printf(" %.*f / %.*f = %.2f |", costs[0][cost] < 100, costs[0][cost], costs[0][cost] < 100,
                   costs[1][cost], costs[0][cost] / costs[1][cost]);
        printf("\n");
    }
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
