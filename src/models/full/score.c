/* Log-likelihoods of rows under a factored posterior. */
#include "models/full/entries.h"
#include "models/points.h"

/* The log density of each Gaussian for the plain readings of one row, which share z. False if it has at most
 * one, or a run moves it: the readings are then taken apart. */
static bool score_together(const banp_member *member, const banp_full_shape *shape, const void *factored,
                           const banp_full_trace *trace, banp_points points, int row, double *terms,
                           banp_arena arena) {
    banp_entries some = banp_entries_take(shape, banp_entries_capacity(shape, 1), &arena);
    double *residuals = BANP_TAKE(&arena, double, shape->outputs);
    for (int entry = row * shape->outputs; entry < (row + 1) * shape->outputs; entry++) {
        if (isnan(points.y[entry]))
            continue;
        banp_observation seen = banp_points_observation(member->schema, points, entry);
        if (!banp_is_plain(&seen))
            continue;
        banp_entries_append(shape, trace, entry, &some);
        residuals[some.count - 1] = seen.y - some.readings[some.count - 1].mean;
    }
    if (some.count < 2 || ((const banp_full_verdict *)factored)->run_count)
        return false;
    for (int first = 0; first < shape->components; first += BANP_VEC) {
        const banp_full_factor *factor = banp_full_factor_at(shape, factored, first / BANP_VEC);
        banp_vec distance, log_root;
        banp_entries_project(member, shape, factor, &some);
        bool sound =
            banp_entries_spread(member, shape, factor, &some, residuals, 1, &distance, &log_root, arena);
        for (int k = 0; k < BANP_MIN(BANP_VEC, shape->components - first); k++) {
            double widening = factor->widening.lane[k];
            terms[first + k] = !sound ? -INFINITY
                                      : some.count * banp_normal_log_density(0, widening) - log_root.lane[k] -
                                            distance.lane[k] / (2 * widening);
        }
    }
    return true;
}

/* Given a Gaussian, a reading that is not plain is taken as independent of the others. */
static double score_row(const banp_member *member, const banp_components *components, banp_points points,
                        int row, bool together, double *terms, banp_arena arena) {
    int outputs = member->network->output_size, count = member->network->component_count, readings = 0;
    banp_predictive *predictive = BANP_TAKE(&arena, banp_predictive, 1);
    double apart = 0;
    for (int k = together ? count - 1 : 0; k < count; k++)
        terms[k] = 0;
    for (int entry = row * outputs; entry < (row + 1) * outputs; entry++) {
        if (isnan(points.y[entry]))
            continue;
        banp_observation seen = banp_points_observation(member->schema, points, entry);
        banp_mixture mixture = banp_mixture_at(components, count, (size_t)entry);
        if (seen.side || seen.column->likelihood != BANP_CONTINUOUS) {
            banp_predictive_start(predictive, mixture, seen.column, seen.companion);
            apart += banp_predictive_log_density(predictive, banp_observation_value(&seen));
            continue;
        }
        for (int k = together && banp_is_plain(&seen) ? count - 1 : 0; k < count; k++)
            terms[k] += banp_normal_log_density(seen.y - mixture.mean[k], mixture.variance[k]);
        readings++;
    }
    for (int k = 0; k < count; k++)
        terms[k] += logf(components->weight[k]);
    return apart + (readings ? banp_log_sum_exp(terms, count) : 0);
}

void banp_full_score(const banp_member *member, const void *factored, banp_points points, double *marginal,
                     double *target_stats, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    if (target_stats) {
        banp_arena scratch = arena;
        void *room = banp_arena_take(&scratch, member->network->factored_size);
        banp_full_add(member, points, 1, target_stats, room, false, scratch);
    }
    banp_full_trace trace = banp_full_forward(member, &shape, points.x, points.count, &arena);
    banp_components components =
        banp_components_take(member->network->component_count, points.count * shape.outputs, true, &arena);
    double *terms = BANP_TAKE(&arena, double, components.stride);
    banp_full_predict_trace(member, &shape, factored, &trace, points.x, points.count, &components, arena);
    for (int row = 0; row < points.count; row++) {
        bool together =
            shape.outputs > 1 && score_together(member, &shape, factored, &trace, points, row, terms, arena);
        marginal[row] = score_row(member, &components, points, row, together, terms, arena);
    }
}

/* The evidence with the targets, over that without. */
double banp_full_joint(const banp_member *member, const double *stats, const void *factored,
                       const double *target_stats, banp_arena arena) {
    const banp_network *network = member->network;
    double *both =
        memcpy(BANP_TAKE(&arena, double, network->stats_size), stats, network->stats_size * sizeof *stats);
    banp_full_verdict *after = banp_arena_take(&arena, network->factored_size);
    banp_full_merge(member, both, target_stats, after, arena);
    return banp_full_factorise(member, both, after, arena)
               ? after->log_evidence - ((const banp_full_verdict *)factored)->log_evidence
               : -INFINITY;
}
