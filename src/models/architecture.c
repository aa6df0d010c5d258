/* Which architectures can be built. */
#include "base/error.h"
#include "models/record.h"

const banp_method *banp_method_of(banp_aggregator aggregator) {
    switch (aggregator) {
    case BANP_AGGREGATOR_BA:
    case BANP_AGGREGATOR_MA:
        return &banp_method_np;
    case BANP_AGGREGATOR_FULL:
        return &banp_method_full;
    default:
        return NULL;
    }
}

static banp_status check_count(const char *name, int count, int least, int most, banp_error *error) {
    if (count < least || count > most)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s must be from %d to %d, not %d", name, least, most,
                         count);
    return BANP_OK;
}

static banp_status check_widths(const char *name, const banp_widths *widths, banp_error *error) {
    if (widths->count < 0 || widths->count > BANP_MAX_HIDDEN_LAYERS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s must have at most %d hidden layers, not %d", name,
                         BANP_MAX_HIDDEN_LAYERS, widths->count);
    for (int i = 0; i < widths->count; i++)
        BANP_TRY(check_count(name, widths->width[i], 1, BANP_MAX_WIDTH, error));
    return BANP_OK;
}

static banp_status check_choices(const banp_architecture *architecture, banp_error *error) {
    if (!banp_method_of(architecture->aggregator))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the aggregator must be ba, ma or full");
    if (architecture->aggregator == BANP_AGGREGATOR_FULL && architecture->loss != BANP_LOSS_AUTO)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the aggregator full has a loss of its own; pb, vi and mc go with ba and ma");
    if (architecture->aggregator != BANP_AGGREGATOR_FULL &&
        (architecture->loss < BANP_LOSS_PB || architecture->loss > BANP_LOSS_MC))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the loss must be pb, vi or mc");
    return check_count("activation", (int)architecture->activation, BANP_TANH, BANP_ELU, error);
}

static banp_status check_sizes(const banp_architecture *sizes, banp_error *error) {
    bool full = sizes->aggregator == BANP_AGGREGATOR_FULL, draws = !full && sizes->loss != BANP_LOSS_PB;
    BANP_TRY(check_count("latent_size", sizes->latent_size, 1, full ? BANP_MAX_FULL_LATENT : BANP_MAX_WIDTH,
                         error));
    BANP_TRY(check_count("members", sizes->members, 1, BANP_MAX_MEMBERS, error));
    BANP_TRY(check_count("draws", sizes->draws, draws, BANP_MAX_DRAWS, error));
    BANP_TRY(check_count("components", sizes->components, full, BANP_MAX_COMPONENTS, error));
    BANP_TRY(check_count("axes", sizes->axes, 0, BANP_MAX_INPUTS, error));
    BANP_TRY(check_count("knots", sizes->knots, 0, BANP_MAX_FULL_LATENT, error));
    BANP_TRY(check_count("factors", sizes->factors, 0, BANP_MAX_FULL_LATENT, error));
    BANP_TRY(check_widths("encoder", &sizes->encoder, error));
    BANP_TRY(check_widths("encoder_variance", &sizes->encoder_variance, error));
    BANP_TRY(check_widths("latent_hidden", &sizes->latent_hidden, error));
    BANP_TRY(check_widths("decoder_mean", &sizes->decoder_mean, error));
    return check_widths("decoder_std", &sizes->decoder_std, error);
}

size_t banp_architecture_size(const banp_architecture *architecture, int input_size, int output_size) {
    banp_network network;
    banp_layout layout = {.lanes = 1};
    banp_network_build(&network, banp_method_of(architecture->aggregator), architecture, input_size,
                       output_size, &layout);
    return layout.size * (size_t)architecture->members;
}

banp_status banp_architecture_check(const banp_architecture *architecture, int input_size, int output_size,
                                    banp_error *error) {
    BANP_TRY(check_count("the number of input features", input_size, 1, BANP_MAX_FEATURES, error));
    BANP_TRY(check_count("the number of outputs", output_size, 1, BANP_MAX_OUTPUTS, error));
    BANP_TRY(check_choices(architecture, error));
    BANP_TRY(check_sizes(architecture, error));
    size_t size = banp_architecture_size(architecture, input_size, output_size);
    if (size > BANP_MAX_PARAMETERS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "these sizes make %zu parameters; the limit is %d", size,
                         BANP_MAX_PARAMETERS);
    return BANP_OK;
}
