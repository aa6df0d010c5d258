#include "posterior/watch.h"

#include "likelihood/mixture.h"
#include "models/points.h"
#include "posterior/posterior.h"

/* Repeats are counted over a window so short that even brief tasks calibrate it. */
enum { WATCH_WINDOW = 64, REPEAT_WINDOW = 12 };

/* `z` is the standard normal value that is as far into its tail as the reading was. */
static void watch_reading(banp_watch *watch, double reading, double z) {
    bool repeated = watch->count > 0 && reading == watch->last;
    watch->count += 1;
    watch->last = reading;
    double share = 1 / BANP_MIN(watch->count, WATCH_WINDOW);
    watch->bias += share * (z - watch->bias);
    watch->square += share * (z * z - watch->square);
    watch->repeats += (repeated - watch->repeats) / BANP_MIN(watch->count, REPEAT_WINDOW);
}

/* tails[j]: the signed nearer tail of each reading under the posterior as it stands. */
static void find_tails(const banp_posterior *posterior, const double *x, const double *y, double *tails) {
    const banp_schema *schema = posterior->model->schema;
    banp_arena arena = posterior->scratch;
    banp_components components = banp_posterior_components(posterior, x, 1, false, &arena);
    banp_predictive *predictive = BANP_TAKE(&arena, banp_predictive, 1);
    for (int j = 0; j < schema->output_count; j++) {
        banp_predictive_at(schema, &components, 0, j, x, predictive);
        tails[j] = banp_predictive_nearer_tail(predictive, y[j]);
    }
}

banp_status banp_watch_add(banp_watch *watches, banp_posterior *posterior, const double *x, const double *y,
                           double *surprise, banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    if (!watches)
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "watching needs a watch for each output");
    banp_status status = banp_model_check_points(posterior->model, x, y, 1, true, error);
    status = status ? status : banp_posterior_factorise(posterior, error);
    if (status)
        return status;
    banp_arena whole = posterior->scratch;
    double *tails = BANP_TAKE(&posterior->scratch, double, schema->output_count);
    find_tails(posterior, x, y, tails);
    status = banp_posterior_add(posterior, x, y, 1, error);
    posterior->scratch = whole;
    for (int j = 0; !status && j < schema->output_count; j++) {
        if (surprise)
            surprise[j] = banp_surprise(tails[j]);
        if (!isnan(tails[j]))
            watch_reading(&watches[j], y[j], copysign(banp_normal_quantile(fabs(tails[j])), tails[j]));
    }
    return status;
}

void banp_watch_signs(const banp_watch *watch, double signs[BANP_SIGNS]) {
    signs[BANP_SIGN_SIZE] = cbrt(watch->square); /* the cube root of a chi-square is nearly normal */
    signs[BANP_SIGN_BIAS] = watch->bias;
    signs[BANP_SIGN_REPEATS] = watch->repeats * BANP_MIN(watch->count, REPEAT_WINDOW);
}

double banp_signs_oddness(const double signs[BANP_SIGNS], const double scales[2 * BANP_SIGNS]) {
    double oddness = 0;
    for (int s = 0; s < BANP_SIGNS; s++) {
        double deviations = (signs[s] - scales[s]) / scales[BANP_SIGNS + s];
        oddness = fmax(oddness, s == BANP_SIGN_REPEATS ? deviations : fabs(deviations));
    }
    return oddness;
}

static double share_less_odd(const double *marks, double oddness) {
    int last = BANP_MARKS - 1;
    if (oddness > marks[last])
        return 1 - exp((marks[last] - oddness) / marks[BANP_MARKS]) / BANP_MARKS;
    for (int i = last - 1; i >= 0; i--)
        if (oddness > marks[i])
            return (i + (oddness - marks[i]) / (marks[i + 1] - marks[i])) / BANP_MARKS;
    return 0;
}

double banp_watch_novelty(const banp_watch *watches, const banp_model *model) {
    const banp_attachment *scales = banp_model_find_attachment(model, BANP_NOVELTY_SCALES);
    const banp_attachment *marks = banp_model_find_attachment(model, BANP_NOVELTY_MARKS);
    size_t outputs = (size_t)model->schema->output_count, width = 2 * (size_t)BANP_SIGNS;
    if (!scales || !marks || scales->rows != outputs * BANP_STAGES || scales->columns != width ||
        marks->rows * marks->columns != BANP_MARKS + 1)
        return NAN;
    double oddness = NAN, signs[BANP_SIGNS];
    for (size_t j = 0; j < outputs; j++) {
        if (watches[j].count < 1)
            continue;
        int stage = 0;
        while (stage + 1 < BANP_STAGES && banp_stage_start(stage + 1) <= watches[j].count)
            stage++;
        banp_watch_signs(&watches[j], signs);
        oddness = fmax(oddness,
                       banp_signs_oddness(signs, scales->values + (j * BANP_STAGES + (size_t)stage) * width));
    }
    return isnan(oddness) ? NAN : share_less_odd(marks->values, oddness);
}
