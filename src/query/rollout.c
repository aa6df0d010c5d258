#include "banp/rollout.h"

#include "base/error.h"
#include "models/points.h"
#include "query/drawing.h"

/* A job is one draw through a batch of sequences. */
typedef struct rollout_call {
    const banp_posterior *posterior;
    const banp_rollout_options *options;
    const double *x;
    double *y, *states;
    size_t inputs, outputs, batch, batches;
} rollout_call;

/* The sequences of one job, at one step. */
typedef struct moment {
    size_t draw, first, count, step;
    double *x, *y; /* [count, inputs] and [count, outputs] */
} moment;

static bool is_fed(const banp_rollout_options *options, size_t input) {
    for (int k = 0; k < options->feedback_count; k++)
        if ((size_t)options->feedback[k].input == input)
            return true;
    return false;
}

/* The state is checked at the first step. Later it may run away, and then the model reads its limit. */
static banp_status read_controls(const rollout_call *call, const moment *now, banp_error *error) {
    for (size_t i = 0; i < call->inputs; i++) {
        bool kept = now->step > 0 && is_fed(call->options, i);
        for (size_t s = 0; s < now->count; s++) {
            double *x = &now->x[s * call->inputs + i];
            *x = kept ? fmax(-1e300, fmin(*x, 1e300))
                      : call->x[((now->first + s) * call->options->steps + now->step) * call->inputs + i];
        }
    }
    for (size_t entry = 0; entry < now->count * call->outputs; entry++)
        now->y[entry] = NAN;
    return banp_points_check(call->posterior->model->schema, now->x, NULL, now->count, error);
}

static void feed_back(const rollout_call *call, const moment *now) {
    const banp_rollout_options *options = call->options;
    for (size_t s = 0; s < now->count; s++) {
        size_t row = (now->draw * options->sequences + now->first + s) * options->steps + now->step;
        const double *y = now->y + s * call->outputs;
        if (call->y)
            memcpy(call->y + row * call->outputs, y, call->outputs * sizeof *y);
        for (int k = 0; k < options->feedback_count; k++) {
            const banp_feedback *path = &options->feedback[k];
            double *state = &now->x[s * call->inputs + (size_t)path->input];
            *state = (path->is_change ? *state : 0) + y[path->output];
            if (call->states)
                call->states[row * (size_t)options->feedback_count + (size_t)k] = *state;
        }
    }
}

static banp_status follow(const void *user, size_t job, banp_worker *worker, banp_error *error) {
    const rollout_call *call = user;
    moment now = {.draw = job / call->batches, .first = job % call->batches * call->batch};
    now.count = BANP_MIN(call->batch, call->options->sequences - now.first);
    now.x = BANP_TAKE(&worker->arena, double, now.count * call->inputs);
    now.y = BANP_TAKE(&worker->arena, double, now.count * call->outputs);
    banp_drawing draw = banp_drawing_start(call->posterior, call->options->sampling.noise, worker);
    banp_drawing_choose(&draw, call->options->sampling.seed, now.draw);
    for (size_t room = draw.own ? banp_drawing_forget(&draw) : 0; now.step < call->options->steps;
         now.step++) {
        BANP_TRY(read_controls(call, &now, error));
        BANP_TRY(now.step < room ? banp_drawing_commit(&draw, now.x, now.y, error) : BANP_OK);
        banp_drawing_evaluate(&draw, now.x, now.count, now.y);
        feed_back(call, &now);
    }
    return BANP_OK;
}

static banp_status check_path(const banp_schema *schema, const banp_rollout_options *options, int index,
                              const double *x, banp_error *error) {
    const banp_feedback *path = &options->feedback[index];
    if (path->output < 0 || path->output >= schema->output_count || path->input < 0 ||
        path->input >= schema->input_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the model has no output number %d, or no input number %d",
                         path->output, path->input);
    const banp_column *input = &schema->inputs[path->input];
    if (!banp_input_has_slope(input))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "cannot feed an output into '%s', which is not a number that the model regresses on",
                         input->name);
    if (input->potency != 0 || path->input == schema->events.columns[BANP_EVENT_TIME] - 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "cannot feed an output into '%s', on which the effects of events depend",
                         input->name);
    for (int k = 0; k < index; k++)
        if (options->feedback[k].input == path->input)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "two outputs are fed into '%s'", input->name);
    for (size_t s = 0; options->steps > 0 && s < options->sequences; s++)
        if (isnan(x[s * options->steps * (size_t)schema->input_count + (size_t)path->input]))
            return BANP_FAIL(error, BANP_BAD_DATA,
                             "the first step must give the state, and its '%s' is blank", input->name);
    return BANP_OK;
}

banp_status banp_rollout(banp_posterior *posterior, const double *x, const banp_rollout_options *options,
                         double *y, double *states, banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    if (options->feedback_count < 1 || !options->feedback)
        return BANP_FAIL(
            error, BANP_BAD_ARGUMENT,
            "a roll-out feeds some output into an input, as its next value or its change; name at least one");
    if (!x && options->steps > 0 && options->sequences > 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a roll-out needs its inputs, x");
    for (int k = 0; k < options->feedback_count; k++)
        BANP_TRY(check_path(schema, options, k, x, error));
    BANP_TRY(banp_drawing_prepare(posterior, &options->sampling, error));
    size_t batch = banp_model_splits_noise(posterior->model) ? BANP_BATCH : 1;
    rollout_call call = {posterior,
                         options,
                         x,
                         NULL,
                         NULL,
                         (size_t)schema->input_count,
                         (size_t)schema->output_count,
                         batch,
                         (options->sequences + batch - 1) / batch};
    call.y = y;
    call.states = states;
    return banp_parallel_for(options->sampling.threads, follow, &call,
                             (size_t)options->sampling.draws * call.batches, error);
}
