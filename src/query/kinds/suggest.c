/* For each task, the next points to measure. */
#include "banp/suggest.h"

#include "query/answers.h"

#include <stdlib.h>

enum { LARGEST_BATCH = 10000, SPREAD_CANDIDATES = 4096 };

typedef struct suggesting {
    banp_suggest_options options;
    bool minimize, maximize;
    int target;             /* or −1 */
    double *aim, *required; /* windows, or NULL */
    uint64_t seed;
    banp_suggestion *suggestions;
} suggesting;

/* With contexts, the inputs that are constant within a task are left blank for each one to fill. */
static banp_status spread_candidates(banp_query *query, uint64_t seed, banp_error *error) {
    size_t inputs = (size_t)query->schema->input_count;
    query->grid = calloc(SPREAD_CANDIDATES + 1, inputs * sizeof(double));
    if (!query->grid)
        return BANP_FAIL_MEMORY(error);
    query->grid_rows = SPREAD_CANDIDATES;
    double *blank = query->grid + SPREAD_CANDIDATES * inputs;
    for (size_t i = 0; i < inputs; i++)
        blank[i] = NAN;
    banp_candidates_spread(query->model, banp_query_contexts(query).task_count ? blank : NULL, seed,
                           query->grid, SPREAD_CANDIDATES);
    return BANP_OK;
}

static banp_status take_aim(const banp_schema *schema, suggesting *state, banp_error *error) {
    const double *low = state->aim, *high = low + schema->output_count;
    for (int j = 0; j < schema->output_count; j++) {
        if (low[j] == -INFINITY && high[j] == INFINITY)
            continue;
        if (state->target >= 0 && state->target != j)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--aim is for one output; hold '%s' with --require",
                             schema->outputs[j].name);
        state->target = j;
        state->options.aim[0] = low[j];
        state->options.aim[1] = high[j];
    }
    return BANP_OK;
}

static banp_status choose_goal(const banp_schema *schema, suggesting *state, banp_error *error) {
    bool improves = state->minimize || state->maximize || state->aim;
    if (state->minimize && state->maximize)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "give --minimize or --maximize, not both");
    if (state->aim && (state->minimize || state->maximize))
        return BANP_FAIL(
            error, BANP_BAD_ARGUMENT,
            "--aim takes the place of --minimize and --maximize; to hold an output, use --require");
    BANP_TRY(state->aim ? take_aim(schema, state, error) : BANP_OK);
    if (state->target >= 0 && !improves)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--target needs --minimize or --maximize");
    if (state->target < 0 && improves && schema->output_count > 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the model has several outputs: name the one to improve with --target");
    state->options.goal = state->minimize   ? BANP_GOAL_MINIMIZE
                          : state->maximize ? BANP_GOAL_MAXIMIZE
                          : improves        ? BANP_GOAL_AIM
                                            : BANP_GOAL_LEARN;
    state->options.output = BANP_MAX(state->target, 0);
    state->options.low = state->required;
    state->options.high = state->required ? state->required + schema->output_count : NULL;
    return BANP_OK;
}

static banp_status prepare(banp_query *query, banp_error *error) {
    suggesting *state = query->state;
    BANP_TRY(choose_goal(query->schema, state, error));
    state->options.threads = query->threads;
    state->suggestions = banp_query_allocate(query, (size_t)state->options.count, sizeof *state->suggestions);
    if (!state->suggestions)
        return BANP_FAIL_MEMORY(error);
    return query->table || query->grid ? BANP_OK : spread_candidates(query, state->seed, error);
}

/* `rows` is 1, or 0 for the columns alone. */
static banp_status put_suggestion(banp_query *query, const banp_asked_task *task, banp_suggestion suggestion,
                                  size_t rows, banp_error *error) {
    const suggesting *state = query->state;
    double mean[BANP_MAX_OUTPUTS], std[BANP_MAX_OUTPUTS];
    banp_prediction prediction = {.mean = mean, .std = std};
    banp_points_block point = banp_points_part(query, &task->points, suggestion.candidate, rows);
    BANP_TRY(banp_posterior_predict(query->posterior, point.x, rows, &prediction, error));
    banp_query_begin_points(query, task, &point);
    banp_result_put_prediction(query->result, query->schema, &prediction, NULL);
    const char *score = state->options.aim[0] < state->options.aim[1] ? "chance_inside"
                        : state->options.goal != BANP_GOAL_LEARN      ? "expected_improvement"
                        : banp_model_splits_noise(query->model)       ? "information_gain"
                                                                      : "entropy";
    banp_result_put(query->result,
                    &(banp_field){.name = score, .values = &suggestion.score, .relative = true});
    if (state->required)
        banp_result_put(query->result,
                        &(banp_field){.name = "feasibility", .values = &suggestion.feasibility, .scale = 1});
    return banp_result_end(query->result, error);
}

static void warn_of_shortage(banp_query *query, const banp_asked_task *task, int found) {
    char *example = banp_warn(banp_result_warnings(query->result), BANP_WARN_FEW_CANDIDATES, 1);
    if (*example)
        return;
    banp_example_add(example, "only %d candidates are left to measure", found);
    if (*task->name)
        banp_example_add(example, " in %s '%.64s'", query->schema->task, task->name);
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    suggesting *state = query->state;
    state->options.measured_x = task->known.x;
    state->options.measured_y = task->known.y;
    state->options.measured_count = task->known.count;
    int found = 0;
    BANP_TRY(banp_query_condition(query, task, error));
    BANP_TRY(banp_suggest(query->posterior, task->points.x, task->points.count, &state->options,
                          state->suggestions, &found, error));
    if (found < state->options.count && task->points.count)
        warn_of_shortage(query, task, found);
    for (int i = 0; i < found; i++)
        BANP_TRY(put_suggestion(query, task, state->suggestions[i], 1, error));
    return found ? BANP_OK : put_suggestion(query, task, (banp_suggestion){0}, 0, error);
}

static const banp_option_place options[] = {
    BANP_GRID_OPTION,
    {{"minimize", BANP_OPTION_FLAG, NULL, "seek the least reading, by expected improvement"},
     offsetof(suggesting, minimize),
     0},
    {{"maximize", BANP_OPTION_FLAG, NULL, "seek the greatest"}, offsetof(suggesting, maximize), 0},
    {{"target", BANP_OPTION_OUTPUT, "COLUMN", "the output to improve, if there are several"},
     offsetof(suggesting, target),
     0},
    {{"aim", BANP_OPTION_WINDOWS, "WINDOW", "seek a reading near a value, Y=5, or inside a window, Y=4:6"},
     offsetof(suggesting, aim),
     0},
    {{"require", BANP_OPTION_WINDOWS, "WINDOWS",
      "constraints on outputs, such as cost<3, yield=80:90 or stable=yes"},
     offsetof(suggesting, required),
     0},
    {{"count", BANP_OPTION_INTEGER, "N", "points to suggest for each task, as one diverse batch (default 1)"},
     offsetof(suggesting, options.count),
     LARGEST_BATCH},
    {{"seed", BANP_OPTION_SEED, "N", "of the default candidates (default 0)"}, offsetof(suggesting, seed), 0},
    {.offset = 0},
};

static void set_defaults(void *state) {
    *(suggesting *)state = (suggesting){.options = banp_suggest_defaults(), .target = -1};
}

const banp_query_kind banp_query_kind_suggest = {
    .name = "suggest",
    .options = options,
    .state_size = sizeof(suggesting),
    .shares_points = true,
    .set_defaults = set_defaults,
    .prepare = prepare,
    .answer_task = answer_task,
};
