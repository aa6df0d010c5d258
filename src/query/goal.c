#include "query/goal.h"

#include "base/error.h"
#include "query/acquisition.h"

/* The rank of a candidate that will probably break a constraint starts here. Nothing is learned of the goal
 * where trials fail, so the gain that is expected there never falls, and would outweigh any small chance. */
#define UNLIKELY (-1e9)

static bool is_constrained(const banp_suggest_options *options, int output) {
    return options->low && (options->low[output] > -INFINITY || options->high[output] < INFINITY);
}

static banp_status check_constraint(const banp_column *column, double low, double high, banp_error *error) {
    bool empty = banp_likelihood_of(column)->discrete
                     ? !(ceil(fmax(low, 0)) <= fmin(high, column->likelihood == BANP_BINARY ? 1 : INFINITY))
                     : !(low < high);
    return empty ? BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "no reading of '%s' is likely to lie from %g to %g; require a wider window",
                             column->name, low, high)
                 : BANP_OK;
}

banp_status banp_goal_check(const banp_schema *schema, const banp_suggest_options *options,
                            banp_error *error) {
    if ((unsigned)options->goal > BANP_GOAL_AIM)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no goal number %d", (int)options->goal);
    if (options->output < 0 || options->output >= schema->output_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the model has no output number %d", options->output);
    if (options->goal == BANP_GOAL_AIM &&
        !(options->aim[0] <= options->aim[1] && isfinite(fmin(fabs(options->aim[0]), fabs(options->aim[1])))))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot aim at the window from %g to %g", options->aim[0],
                         options->aim[1]);
    if (!options->low != !options->high)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "constraints need both their low and their high ends");
    for (int j = 0; options->low && j < schema->output_count; j++)
        BANP_TRY(check_constraint(&schema->outputs[j], options->low[j], options->high[j], error));
    return BANP_OK;
}

double banp_goal_merit(const banp_suggest_options *options, double value) {
    return options->goal == BANP_GOAL_AIM ? -fmax(fmax(options->aim[0] - value, value - options->aim[1]), 0)
           : options->goal == BANP_GOAL_MINIMIZE ? -value
                                                 : value;
}

bool banp_goal_is_broken(const banp_schema *schema, const banp_suggest_options *options, const double *y) {
    for (int j = 0; j < schema->output_count; j++) {
        double value;
        int side = banp_censoring(y[j], &value);
        if (is_constrained(options, j) &&
            ((side <= 0 && value < options->low[j]) || (side >= 0 && value > options->high[j])))
            return true;
    }
    return false;
}

static bool is_discrete(const banp_predictive *predictive) {
    return banp_likelihood_of(predictive->column)->discrete;
}

static banp_moments value_moments(banp_predictive *own) {
    return is_discrete(own) ? (banp_moments){banp_rate_mean(own), 0}
                            : banp_mixture_moments(&own->mixture, own->column, true);
}

/* Below 0, it is minus a distance from any gain. */
static double expected_gain(const banp_suggest_options *options, banp_incumbent best, banp_predictive *own) {
    const double *aim = options->aim;
    double side = options->goal == BANP_GOAL_MINIMIZE ? -1 : 1;
    if (options->goal != BANP_GOAL_AIM)
        return is_discrete(own) ? banp_rate_improvement(own, side * best.merit, side)
                                : banp_mixture_improvement(&own->mixture, own->column, side * best.merit,
                                                           best.noise, side);
    double gain = aim[0] == aim[1]
                      ? banp_approach(own, aim[0], -best.merit)
                      : (is_discrete(own) ? banp_rate_within : banp_chance_within)(own, aim[0], aim[1]);
    return gain > 1e-290 ? gain : banp_goal_merit(options, value_moments(own).mean) / own->column->scale;
}

/* With no reading to improve on, the best typical reading comes first: on the scale of a transform, the mean
 * would follow the far tail. Under constraints it must be weighed, so it is a gain on the worst that training
 * saw. */
static double first_gain(const banp_suggest_options *options, banp_predictive *own) {
    const banp_column *column = own->column;
    if (options->low || options->goal == BANP_GOAL_AIM)
        return expected_gain(
            options,
            (banp_incumbent){
                fmin(banp_goal_merit(options, column->low), banp_goal_merit(options, column->high)), NAN},
            own);
    return banp_goal_merit(options,
                           is_discrete(own)
                               ? banp_rate_mean(own)
                               : banp_mixture_moments(&own->mixture, &(banp_column){.scale = 1}, true).mean);
}

banp_appraisal banp_goal_appraise(const banp_schema *schema, const banp_suggest_options *options,
                                  banp_incumbent best, const banp_components *components, int row,
                                  const double *x) {
    banp_appraisal found = {0, 0, 1};
    bool learns = options->goal == BANP_GOAL_LEARN,
         window = options->goal == BANP_GOAL_AIM && options->aim[0] < options->aim[1];
    for (int j = 0; j < schema->output_count; j++) {
        banp_predictive own;
        banp_predictive_at(schema, components, row, j, x, &own);
        if (is_constrained(options, j))
            found.feasibility *= banp_chance_within(&own, options->low[j], options->high[j]);
        if (learns)
            found.score +=
                is_discrete(&own) ? banp_discrete_information(&own) : banp_mixture_information(&own.mixture);
        else if (j == options->output)
            found.score = isnan(best.merit) ? first_gain(options, &own) : expected_gain(options, best, &own);
    }
    double chance = fmax(found.feasibility, 1e-300);
    found.rank = found.score > 0 ? found.score * chance : found.score + log(chance);
    if (chance < 0.5)
        found.rank =
            UNLIKELY + (found.score > 0 ? log(found.score) + log(chance) : found.rank + UNLIKELY / 1e6);
    found.score = learns ? found.score : isnan(best.merit) && !window ? NAN : fmax(found.score, 0);
    return found;
}
