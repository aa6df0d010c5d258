/* Times a model's posterior calls, and prints the seconds that each takes as JSON. bench/latency.py runs it.
 */
#include "banp/model.h"
#include "banp/predict.h"
#include "base/order.h"
#include "base/random.h"

#include <stdio.h>
#include <time.h>

enum { POINTS = 64, REPEATS = 101, BULK_TASKS = 256, BULK_ROWS = 1 << 16, CONTEXT = 20, LEVELS = 19 };
enum { MOST_ADDED = 1000, MOST_SEEN = 10000000 };

typedef struct bench {
    banp_posterior *posterior;
    double x[POINTS], y[POINTS], mean, std;
} bench;

static void must(banp_status status) {
    if (status != BANP_OK) {
        (void)fprintf(stderr, "a call failed with status %d\n", (int)status);
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void add_point(bench *run, size_t index) {
    must(banp_posterior_add(run->posterior, &run->x[index % POINTS], &run->y[index % POINTS], 1, NULL));
}

static void predict_point(bench *run, size_t index) {
    banp_prediction out = {.mean = &run->mean, .std = &run->std};
    must(banp_posterior_predict(run->posterior, &run->x[index % POINTS], 1, &out, NULL));
}

static void add_then_predict(bench *run, size_t index) {
    add_point(run, index);
    predict_point(run, index + 1);
}

/* The median time of a call, over runs of ten that each start from `start`. */
static double seconds_per_call(bench *run, const banp_posterior *start, void (*call)(bench *, size_t)) {
    double times[REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        must(banp_posterior_copy(run->posterior, start, NULL));
        predict_point(run, 0);
        double begun = now();
        for (size_t i = 0; i < 10; i++)
            call(run, 10 * repeat + i);
        times[repeat] = (now() - begun) / 10;
    }
    banp_sort(times, REPEATS);
    return times[REPEATS / 2];
}

/* The first thousand points are added one at a time. Merging copies of them gives the same sums as adding
 * more. */
static void time_single_points(bench *run, const banp_model *model) {
    bench growing = *run;
    must(banp_posterior_create(model, &growing.posterior, NULL));
    printf("\"single\": [");
    for (size_t seen = 0, goal = 10; goal <= MOST_SEEN; goal *= 100) {
        for (; seen < BANP_MIN(goal, MOST_ADDED); seen++)
            add_point(&growing, seen);
        must(banp_posterior_copy(run->posterior, growing.posterior, NULL));
        for (size_t each = seen; seen < goal; seen += each)
            must(banp_posterior_merge(growing.posterior, run->posterior, NULL));
        printf("%s{\"seen\": %zu, \"add\": %g, ", goal > 10 ? ", " : "", seen,
               seconds_per_call(run, growing.posterior, add_point));
        printf("\"predict\": %g, ", seconds_per_call(run, growing.posterior, predict_point));
        printf("\"both\": %g}", seconds_per_call(run, growing.posterior, add_then_predict));
    }
    printf("]");
    banp_posterior_free(growing.posterior);
}

/* The best time per row, with the conditioning of each task counted. */
static double seconds_per_bulk_row(const bench *run, const banp_model *model, int threads, int level_count) {
    static double known_x[BULK_TASKS * CONTEXT], known_y[BULK_TASKS * CONTEXT], levels[LEVELS];
    static double x[BULK_ROWS], mean[BULK_ROWS], std[BULK_ROWS], quantiles[BULK_ROWS * LEVELS];
    static size_t offsets[BULK_TASKS + 1], tasks[BULK_ROWS];
    for (size_t i = 0; i < BULK_ROWS; i++) {
        known_x[i % BANP_COUNT(known_x)] = x[i] = run->x[i % POINTS];
        known_y[i % BANP_COUNT(known_y)] = run->y[i % POINTS];
        tasks[i] = i / (BULK_ROWS / BULK_TASKS);
        offsets[tasks[i] + 1] = (tasks[i] + 1) * CONTEXT;
        levels[i % LEVELS] = (double)(i % LEVELS + 1) / (LEVELS + 1);
    }
    banp_prediction out = {
        .mean = mean, .std = std, .levels = levels, .level_count = level_count, .quantiles = quantiles};
    banp_predictor *predictor = NULL;
    must(banp_predictor_create(
        model, &(banp_contexts){.task_count = BULK_TASKS, .offsets = offsets, .x = known_x, .y = known_y},
        threads, &predictor, NULL));
    double best = INFINITY, end = now() + 0.5;
    while (now() < end) {
        double begun = now();
        must(banp_predictor_run(predictor, tasks, x, BULK_ROWS, &out, NULL));
        best = fmin(best, now() - begun);
    }
    banp_predictor_free(predictor);
    return best / BULK_ROWS;
}

/* A smooth task in the middle of the training data. */
static void make_points(const banp_schema *schema, bench *run) {
    banp_random random = {0};
    for (int i = 0; i < POINTS; i++) {
        double share = banp_random_uniform(&random),
               wave = 0.1 * sin(3 * share) + 0.001 * banp_random_normal(&random);
        run->x[i] = schema->inputs[0].low + share * (schema->inputs[0].high - schema->inputs[0].low);
        run->y[i] =
            schema->outputs[0].low + (0.45 + wave) * (schema->outputs[0].high - schema->outputs[0].low);
    }
}

int main(int argc, char **argv) {
    banp_model *model = NULL;
    banp_error error = {"usage: latency MODEL, for a model of one input and one output"};
    if (argc != 2 || banp_model_load(argv[1], &model, &error) ||
        banp_model_schema(model)->input_count + banp_model_schema(model)->output_count != 2) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    bench run = {0};
    make_points(banp_model_schema(model), &run);
    must(banp_posterior_create(model, &run.posterior, NULL));
    printf("{");
    time_single_points(&run, model);
    printf(", \"bulk\": %g", seconds_per_bulk_row(&run, model, 0, 0));
    printf(", \"bulk_one_thread\": %g", seconds_per_bulk_row(&run, model, 1, 0));
    printf(", \"bulk_quantiles\": %g", seconds_per_bulk_row(&run, model, 0, LEVELS));
    printf(", \"bytes\": %zu}\n", banp_posterior_size(model, 1));
    banp_posterior_free(run.posterior);
    banp_model_free(model);
    return 0;
}
