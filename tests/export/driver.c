/* Runs an export called "model" on the points of points.h, and prints lines of a label and a double's bits.
 */
#include "board.h"
#include "model.h"
#include "points.h"

#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static model_posterior posterior;
static double readings[COUNT(context_y)][MODEL_OUTPUTS];

static void show(const char *label, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        char text[] = " 0123456789abcdef\n";
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        for (int digit = 16; digit > 0; digit--, bits >>= 4)
            text[digit] = "0123456789abcdef"[bits & 15];
        board_print(label);
        board_print(text);
    }
}

static void show_one(const char *label, double value) {
    show(label, &value, 1);
}

/* Shows the instructions that a call takes, and returns its result. */
#define COUNTED(label, call) counted(label, (board_instructions(), (call)))
static bool counted(const char *label, bool result) {
    show_one(label, board_instructions());
    return result;
}

static bool answer(const double *x, const double *y) {
    double mean[MODEL_OUTPUTS], std[MODEL_OUTPUTS], low[MODEL_OUTPUTS], below[MODEL_OUTPUTS];
    double surprise[MODEL_OUTPUTS];
    if (!model_predict(&posterior, x, mean, std) || !model_quantile(&posterior, x, 0.05, low) ||
        !model_below(&posterior, x, low, below) || !model_surprise(&posterior, x, y, surprise))
        return false;
    double slopes[2][MODEL_OUTPUTS * MODEL_INPUTS];
    if (!model_gradient(&posterior, x, slopes[0], slopes[1]))
        return false;
    show("slope", slopes[0], MODEL_OUTPUTS * MODEL_INPUTS);
    show("std_slope", slopes[1], MODEL_OUTPUTS * MODEL_INPUTS);
    show("mean", mean, MODEL_OUTPUTS);
    show("std", std, MODEL_OUTPUTS);
    show("q0.05", low, MODEL_OUTPUTS);
    show("below_q0.05", below, MODEL_OUTPUTS);
    show_one("far", model_is_far(x));
    return true;
}

static bool watch_context(void) {
    double surprise[MODEL_OUTPUTS];
    for (size_t i = 0; i < COUNT(context_x); i++) {
        if (!model_watch(&posterior, context_x[i], readings[i], surprise))
            return false;
        show("surprise", surprise, MODEL_OUTPUTS);
        show_one("novelty", model_novelty(&posterior));
    }
    return true;
}

static bool count_instructions(void) {
    double mean[MODEL_OUTPUTS], std[MODEL_OUTPUTS];
    bool well = true;
    for (size_t i = 0; i < COUNT(context_x); i++)
        well = well && COUNTED("add_in_a_run", model_add(&posterior, context_x[i], readings[i]));
    well = well && COUNTED("predict_after_a_run", model_predict(&posterior, query_x[0], mean, std));
    model_reset(&posterior);
    for (size_t i = 0; i < COUNT(context_x); i++)
        well = well && COUNTED("add", model_add(&posterior, context_x[i], readings[i])) &&
               COUNTED("predict_after_add", model_predict(&posterior, query_x[0], mean, std)) &&
               COUNTED("predict", model_predict(&posterior, query_x[0], mean, std));
    return well;
}

/* Takes a long way round to the posterior that it began with. */
static bool change_and_undo(void) {
    static double words[MODEL_SAVED_SIZE / sizeof(double)];
    unsigned char *saved = (unsigned char *)words;
    double infinite[MODEL_INPUTS] = {INFINITY};
    model_save(&posterior, saved);
    show("saved", words, COUNT(words));
    model_reset(&posterior);
    if (model_load(&posterior, saved, sizeof words - 1) || !model_load(&posterior, saved, sizeof words))
        return false;
    model_merge(&posterior, &posterior);
    model_copy(&posterior, &posterior);
    return model_forget(&posterior, 0.5) && !model_add(&posterior, infinite, query_y[0]) &&
           model_add(&posterior, query_x[0], query_y[0]) && model_remove(&posterior, query_x[0], query_y[0]);
}

static void mark_limits(void) {
    for (size_t i = 0; i < COUNT(context_y); i++)
        for (int j = 0; j < MODEL_OUTPUTS; j++) {
            double y = context_y[i][j], side = context_side[i][j];
            readings[i][j] = side < 0 ? model_less_than(y) : side > 0 ? model_more_than(y) : y;
        }
}

int main(void) {
    mark_limits();
    model_reset(&posterior);
    bool well = count_instructions();
    model_reset(&posterior);
    well = well && watch_context();
    for (size_t i = 0; i < COUNT(query_x); i++)
        well = well && answer(query_x[i], query_y[i]);
    well = well && change_and_undo();
    for (size_t i = 0; i < COUNT(query_x); i++) {
        double mean[MODEL_OUTPUTS] = {0};
        well = well && model_predict(&posterior, query_x[i], mean, NULL);
        show("mean_after_undoing", mean, MODEL_OUTPUTS);
    }
    show_one("posterior_size", sizeof posterior);
    show_one("stack", board_stack());
    return well ? 0 : 1;
}
