/* The default model as a kind. */
#include "base/choice.h"
#include "base/error.h"
#include "models/full/edges.h"
#include "models/full/noise.h"
#include "models/full/recipe.h"
#include "models/full/seasons.h"

static bool reads(const banp_architecture *architecture, const char *setting) {
    (void)architecture;
    return banp_choice_find("components|axes|knots|factors", setting) >= 0;
}

static banp_status check(const banp_architecture *sizes, banp_error *error) {
    BANP_TRY(banp_check_count("latent_size", sizes->latent_size, 1, BANP_MAX_FULL_LATENT, error));
    BANP_TRY(banp_check_count("components", sizes->components, 1, BANP_MAX_COMPONENTS, error));
    BANP_TRY(banp_check_count("axes", sizes->axes, 0, BANP_MAX_INPUTS, error));
    BANP_TRY(banp_check_count("knots", sizes->knots, 0, BANP_MAX_FULL_LATENT, error));
    BANP_TRY(banp_check_count("factors", sizes->factors, 0, BANP_MAX_FULL_LATENT, error));
    BANP_TRY(banp_check_count("drifts", sizes->drifts, 0, BANP_MAX_DRIFTS, error));
    BANP_TRY(banp_check_count("seasons", sizes->seasons, 0, BANP_MAX_SEASONS, error));
    BANP_TRY(banp_check_count("season_rows", sizes->season_rows, sizes->seasons,
                              BANP_MAX_SEASONS * BANP_MAX_NODES, error));
    BANP_TRY(banp_check_count("harmonics", sizes->harmonics, 0, BANP_MAX_HARMONICS, error));
    return banp_check_widths("encoder", &sizes->encoder, 1, error);
}

static double reading_cost(const banp_network *network) {
    return (double)network->weight_count +
           network->component_count * pow(network->architecture.latent_size, 3) / 3;
}

/* Format 1 had Gaussian predictions, no scale for a task, linear splines, and a network that ran on past the
 * edges. */
static void upgrade(banp_model *model) {
    banp_full_shape shape = banp_full_shape_of(&model->network);
    for (int m = 0; m < model->network.architecture.members; m++) {
        float *weights = model->record->weights + (size_t)m * model->network.weight_count;
        float *tails = weights + model->network.slots[BANP_FULL_TAILS];
        tails[BANP_TAILS_GLITCH] = -8;
        tails[BANP_TAILS_DOF] = 20;
        for (int a = 0; a < shape.axes; a++)
            banp_full_edges_start(&model->network, a, -BANP_AXIS_LIMIT, BANP_AXIS_LIMIT, false, weights);
    }
}

static void describe(const banp_model *model, banp_model_facts *facts) {
    int members = model->network.architecture.members;
    double inverse_dof = facts->glitch_rate = facts->tail_weight = 0;
    for (int m = 0; m < members; m++) {
        banp_member member = banp_model_member(model, m);
        facts->glitch_rate += banp_full_glitch_rate(&member) / members;
        facts->tail_weight += banp_full_tail_share(&member, BANP_TAILS_WEIGHT) / members;
        inverse_dof += banp_full_dof(&member) < BANP_GAUSSIAN_DOF ? 1 / banp_full_dof(&member) : 0;
    }
    facts->scale_dof = inverse_dof > 0 ? members / inverse_dof : INFINITY;
}

const banp_kind banp_kind_full = {.name = "full",
                                  .method = &banp_method_full,
                                  .code_bytes = 112000,
                                  .trains_briefly = true,
                                  .reads = reads,
                                  .check = check,
                                  .train = banp_full_train,
                                  .reading_cost = reading_cost,
                                  .upgrade = upgrade,
                                  .describe = describe};
