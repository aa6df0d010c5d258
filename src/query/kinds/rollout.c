/* Trajectories: a row for each task, draw and step. A task's points are its steps, in their order. */
#include "banp/rollout.h"

#include "query/query.h"
#include "table/arrays.h"

#include <stdlib.h>

typedef struct rolling {
    banp_rollout_options options;
    int *paths[2];       /* [inputs]: 1 + the output that is each one's next value, and its change; or NULL */
    double *y, *states;  /* [draws, steps, …] of the task in hand, in one block with the next two */
    double *x, *numbers; /* of one draw: [steps, inputs], and 1, 2, … */
} rolling;

static banp_status prepare(banp_query *query, banp_error *error) {
    rolling *state = query->state;
    banp_feedback *all = banp_query_allocate(query, 2 * (size_t)query->schema->input_count + 1, sizeof *all);
    if (!all)
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i < query->schema->input_count; i++)
        for (int k = 0; k < 2; k++)
            if (state->paths[k] && state->paths[k][i])
                all[state->options.feedback_count++] = (banp_feedback){state->paths[k][i] - 1, i, k == 1};
    state->options.feedback = all;
    state->options.sampling.threads = query->threads;
    return BANP_OK;
}

/* Later steps need give no state. */
static void complete(const banp_query *query, double *x, size_t rows) {
    const rolling *state = query->state;
    for (int k = 0; k < state->options.feedback_count; k++)
        for (size_t row = 1, input = (size_t)state->options.feedback[k].input; row < rows; row++)
            x[row * (size_t)query->schema->input_count + input] = x[input];
}

static banp_status roll(banp_query *query, const banp_asked_task *task, banp_error *error) {
    rolling *state = query->state;
    banp_rollout_options options = state->options;
    size_t steps = options.steps = task->points.count, draws = (size_t)options.sampling.draws;
    size_t inputs = (size_t)query->schema->input_count, outputs = (size_t)query->schema->output_count,
           fed = (size_t)options.feedback_count;
    options.sampling.seed += task->seed_offset;
    free(state->y);
    state->y = banp_array_resize(NULL, steps + 1, (draws * (outputs + fed) + inputs + 1) * sizeof(double));
    if (!state->y)
        return BANP_FAIL_MEMORY(error);
    state->states = state->y + steps * draws * outputs;
    state->x = state->states + steps * draws * fed;
    state->numbers = state->x + steps * inputs;
    for (size_t step = 0; step < steps; step++)
        state->numbers[step] = (double)step + 1;
    BANP_TRY(banp_query_condition(query, task, error));
    return banp_rollout(query->posterior, task->points.x, &options, state->y, state->states, error);
}

/* The inputs as each step met them. */
static void put_inputs(banp_query *query, const banp_asked_task *task, const double *states) {
    const rolling *state = query->state;
    size_t inputs = (size_t)query->schema->input_count, fed = (size_t)state->options.feedback_count;
    for (size_t entry = 0; entry < task->points.count * inputs; entry++)
        state->x[entry] = task->points.x[entry];
    for (size_t entry = 0; entry + fed < task->points.count * fed; entry++)
        state->x[(entry / fed + 1) * inputs + (size_t)state->options.feedback[entry % fed].input] =
            states[entry];
    for (int i = 0, k = 0; i < query->schema->input_count; i++) {
        const banp_column *column = &query->schema->inputs[i];
        if (k == (int)fed || state->options.feedback[k].input != i) {
            banp_query_put_input(query, i, state->x);
            continue;
        }
        banp_result_put(query->result, &(banp_field){.name = column->name,
                                                     .type = banp_result_type_of(column),
                                                     .values = state->x + i,
                                                     .stride = inputs,
                                                     .scale = column->high - column->low});
        k++;
    }
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    const rolling *state = query->state;
    size_t draw = task->resume, steps = task->points.count, outputs = (size_t)query->schema->output_count,
           fed = (size_t)state->options.feedback_count;
    BANP_TRY(draw == 0 ? roll(query, task, error) : BANP_OK);
    const double number = (double)draw + 1, *states = state->states + draw * steps * fed;
    banp_query_begin_task(query, task, steps, false);
    banp_result_put(query->result,
                    &(banp_field){.name = "draw", .type = BANP_RESULT_INTEGER, .values = &number});
    banp_result_put(
        query->result,
        &(banp_field){.name = "step", .type = BANP_RESULT_INTEGER, .values = state->numbers, .stride = 1});
    put_inputs(query, task, states);
    for (size_t j = 0; j < outputs + fed; j++) {
        const banp_column *column = j < outputs
                                        ? &query->schema->outputs[j]
                                        : &query->schema->inputs[state->options.feedback[j - outputs].input];
        banp_result_put(query->result,
                        &(banp_field){.name = column->name,
                                      .suffix = j < outputs ? "_sample" : "_next",
                                      .type = j < outputs ? BANP_RESULT_NUMBER : banp_result_type_of(column),
                                      .values = j < outputs ? state->y + draw * steps * outputs + j
                                                            : states + j - outputs,
                                      .stride = j < outputs ? outputs : fed,
                                      .scale = column->high - column->low});
    }
    task->resume = steps > 0 && draw + 1 < (size_t)state->options.sampling.draws ? draw + 1 : 0;
    return banp_result_end(query->result, error);
}

static void release(banp_query *query) {
    free(((rolling *)query->state)->y);
}

static const banp_option_place options[] = {
    {{"next", BANP_OPTION_FEEDBACK, "Y=X", "the output Y is the next value of the input X"},
     offsetof(rolling, paths[0]),
     0},
    {{"change", BANP_OPTION_FEEDBACK, "Y=X", "the output Y is added to the input X"},
     offsetof(rolling, paths[1]),
     0},
    {{"draws", BANP_OPTION_INTEGER, "N", "trajectories for each task (default 10)"},
     offsetof(rolling, options.sampling.draws),
     BANP_MOST_DRAWS},
    {{"noise", BANP_OPTION_FLAG, NULL, "add noise at each step, and feed it back too"},
     offsetof(rolling, options.sampling.noise),
     0},
    {{"seed", BANP_OPTION_SEED, "N", "of the draws (default 0)"},
     offsetof(rolling, options.sampling.seed),
     0},
    {.offset = 0},
};

static void set_defaults(void *state) {
    ((rolling *)state)->options = (banp_rollout_options){.sampling = banp_sample_defaults(), .sequences = 1};
}

const banp_query_kind banp_query_kind_rollout = {
    .name = "rollout",
    .options = options,
    .state_size = sizeof(rolling),
    .shares_points = true,
    .set_defaults = set_defaults,
    .prepare = prepare,
    .release = release,
    .complete = complete,
    .answer_task = answer_task,
};
