/* The default model as a kind. */
#include "base/choice.h"
#include "base/error.h"
#include "models/full/recipe.h"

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
    return banp_check_widths("encoder", &sizes->encoder, 1, error);
}

static double reading_cost(const banp_network *network) {
    return (double)network->weight_count +
           network->component_count * pow(network->architecture.latent_size, 3) / 3;
}

const banp_kind banp_kind_full = {.name = "full",
                                  .method = &banp_method_full,
                                  .code_bytes = 80000,
                                  .reads = reads,
                                  .check = check,
                                  .train = banp_full_train,
                                  .reading_cost = reading_cost};
