/* The slopes of a prediction's mean and std along its inputs. */
#include "models/points.h"
#include "posterior/posterior.h"

/* Moments that are integrals are differenced across the Gaussians' tangent, by this share of their stds. */
#define TANGENT_STEP 0.02

/* The features' derivatives by one standardised input. False if it has none. */
static bool find_direction(const banp_schema *schema, const double *x, int input, float *direction) {
    const banp_column *column = &schema->inputs[input];
    double effects[BANP_EFFECT_COUNT] = {0};
    if (!banp_input_has_slope(column) || isnan(x[input]))
        return false;
    memset(direction, 0, (size_t)schema->feature_count * sizeof *direction);
    direction[column->feature] = 1;
    if (schema->events.effects)
        banp_effects_slopes(schema, x, input, effects);
    for (int k = 0; schema->events.effects && k < BANP_EFFECT_COUNT; k++) {
        const banp_column *effect = &schema->inputs[schema->events.effects - 1 + k];
        direction[effect->feature] = (float)(effects[k] * column->scale / effect->scale);
    }
    return !isnan(effects[0]);
}

static banp_moments linear_slopes(banp_predictive *predictive, const banp_mixture *change) {
    const banp_mixture *at = &predictive->mixture;
    const banp_column standardised = {.scale = 1};
    banp_moments moments = banp_mixture_moments(at, &standardised, true), slopes = {0, 0};
    for (int k = 0; k < at->count; k++) {
        slopes.mean += predictive->column->scale * at->weight[k] * change->mean[k];
        slopes.std += predictive->column->scale * at->weight[k] *
                      ((at->mean[k] - moments.mean) * change->mean[k] + change->variance[k] / 2) /
                      moments.std;
    }
    return slopes;
}

/* `moved` has room for three floats of each Gaussian. */
static banp_moments curved_slopes(banp_predictive *predictive, const banp_mixture *change, float *moved) {
    banp_mixture at = predictive->mixture;
    double speed = 1e-30;
    for (int k = 0; k < at.count; k++)
        speed += at.weight[k] * (fabsf(change->mean[k]) / sqrtf(at.variance[k]) +
                                 fabsf(change->variance[k]) / at.variance[k]);
    banp_moments slopes = {0, 0};
    for (int side = 0; side < 2; side++) {
        double step = (side ? TANGENT_STEP : -TANGENT_STEP) / speed;
        for (int k = 0; k < at.count; k++) {
            moved[k] = (float)(at.mean[k] + step * change->mean[k]);
            moved[at.count + k] = (float)fmax(at.variance[k] + step * change->variance[k], 1e-30);
            moved[2 * at.count + k] = (float)fmax(at.noise[k] + step * change->noise[k], 1e-30);
        }
        banp_mixture there = {at.weight, moved, moved + at.count, moved + 2 * at.count, at.count};
        banp_predictive_start(predictive, there, predictive->column, predictive->companion);
        banp_moments moments = banp_likelihood_of(predictive->column)->moments(predictive, true);
        slopes.mean += moments.mean / (2 * step);
        slopes.std += moments.std / (2 * step);
    }
    return slopes;
}

static void find_changes(const banp_posterior *posterior, const float *x, const float *direction,
                         const banp_components *at, const banp_components *changes, banp_arena arena) {
    for (int m = 0; m < banp_member_count(posterior->model); m++) {
        banp_member member = banp_model_member(posterior->model, m);
        banp_components own = banp_member_components(posterior->model, at, m),
                        out = banp_member_components(posterior->model, changes, m);
        member.network->method->slopes(&member, banp_posterior_factored(posterior, m), x, direction, &own,
                                       &out, arena);
    }
}

void banp_posterior_slopes(const banp_posterior *posterior, const double *x, size_t place,
                           const banp_prediction *prediction, banp_arena arena) {
    const banp_schema *schema = posterior->model->schema;
    banp_components at = banp_posterior_components(posterior, x, 1, true, &arena);
    banp_components changes = banp_components_take((int)at.stride, schema->output_count, true, &arena);
    const float *features = banp_points_encode(schema, x, NULL, 1, &arena).x;
    float *direction = BANP_TAKE(&arena, float, schema->feature_count),
          *moved = BANP_TAKE(&arena, float, 3 * at.stride);
    for (int i = 0; i < schema->input_count; i++) {
        bool known = find_direction(schema, x, i, direction);
        if (known)
            find_changes(posterior, features, direction, &at, &changes, arena);
        banp_arena scratch = arena;
        banp_predictive *predictive = BANP_TAKE(&scratch, banp_predictive, 1);
        for (int j = 0; j < schema->output_count; j++) {
            banp_mixture change = banp_mixture_at(&changes, (int)at.stride, (size_t)j);
            banp_moments slopes = {NAN, NAN};
            banp_predictive_at(schema, &at, 0, j, x, predictive);
            bool linear = predictive->column->likelihood == BANP_CONTINUOUS &&
                          predictive->column->transform == BANP_UNBOUNDED;
            if (known)
                slopes =
                    linear ? linear_slopes(predictive, &change) : curved_slopes(predictive, &change, moved);
            size_t entry =
                (place * (size_t)schema->output_count + (size_t)j) * (size_t)schema->input_count + (size_t)i;
            if (prediction->gradient)
                prediction->gradient[entry] = slopes.mean / schema->inputs[i].scale;
            if (prediction->std_gradient)
                prediction->std_gradient[entry] = slopes.std / schema->inputs[i].scale;
        }
    }
}
