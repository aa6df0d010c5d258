/* The paper's six models as a kind. */
#include "base/choice.h"
#include "base/error.h"
#include "models/np/recipe.h"

static bool reads(const banp_architecture *architecture, const char *setting) {
    bool draws = architecture->loss > BANP_LOSS_PB, bayesian = architecture->aggregator == BANP_AGGREGATOR_BA;
    return banp_choice_find("preset|loss|recipe|context_min|decoder_mean|decoder_std", setting) >= 0 ||
           (draws && strcmp(setting, "draws") == 0) ||
           (bayesian && strcmp(setting, "encoder_variance") == 0) ||
           (draws && !bayesian && strcmp(setting, "latent_hidden") == 0);
}

static banp_status check(const banp_architecture *sizes, banp_error *error) {
    if (sizes->loss < BANP_LOSS_PB || sizes->loss > BANP_LOSS_MC)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the loss must be pb, vi or mc");
    BANP_TRY(banp_check_count("latent_size", sizes->latent_size, 1, BANP_MAX_WIDTH, error));
    BANP_TRY(banp_check_count("draws", sizes->draws, reads(sizes, "draws"), BANP_MAX_DRAWS, error));
    BANP_TRY(banp_check_widths("encoder", &sizes->encoder, 1, error));
    BANP_TRY(banp_check_widths("encoder_variance", &sizes->encoder_variance, reads(sizes, "encoder_variance"),
                               error));
    BANP_TRY(banp_check_widths("latent_hidden", &sizes->latent_hidden, reads(sizes, "latent_hidden"), error));
    BANP_TRY(banp_check_widths("decoder_mean", &sizes->decoder_mean, 1, error));
    return banp_check_widths("decoder_std", &sizes->decoder_std, 1, error);
}

static double reading_cost(const banp_network *network) {
    return (double)network->weight_count * network->component_count;
}

const banp_kind banp_kind_np = {.name = "np",
                                .method = &banp_method_np,
                                .code_bytes = 67500,
                                .reads = reads,
                                .check = check,
                                .train = banp_np_train,
                                .reading_cost = reading_cost};
