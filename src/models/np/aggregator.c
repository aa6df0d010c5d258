#include "models/np/aggregator.h"

void banp_aggregator_lay_out_mlp(banp_network *network, int index, const char *name,
                                 const banp_widths *hidden, banp_layout *layout) {
    const banp_architecture *architecture = &network->architecture;
    bool reads_points = index == BANP_ENCODER || index == BANP_ENCODER_VARIANCE;
    banp_mlp_shape shape = {.name = name,
                            .inputs = reads_points ? banp_encoder_inputs(network) : architecture->latent_size,
                            .hidden = hidden,
                            .outputs = architecture->latent_size,
                            .activation = architecture->activation,
                            .passes_gradient = !reads_points};
    network->mlps[index] = banp_mlp_lay_out(&shape, layout);
}

void banp_encoder_rows(const banp_network *network, banp_points points, float *rows) {
    int inputs = network->input_size, outputs = network->output_size;
    for (int i = 0; i < points.count; i++, points.x += inputs, points.y += outputs) {
        for (int j = 0; j < inputs; j++)
            *rows++ = points.x[j];
        for (int j = 0; j < outputs; j++)
            *rows++ = isnan(points.y[j]) ? 0 : points.y[j];
        for (int j = 0; outputs > 1 && j < outputs; j++)
            *rows++ = isnan(points.y[j]) ? 0 : 1;
    }
}

banp_sums banp_sums_take(const banp_network *network, int sets, banp_arena *arena) {
    banp_sums sums = {.set_count = sets, .counts = BANP_TAKE_ZEROED(arena, float, sets)};
    for (int term = 0; term < banp_aggregator_of(network)->term_count; term++)
        sums.terms[term] =
            BANP_TAKE_ZEROED(arena, float, banp_matrix_size(sets, network->architecture.latent_size));
    return sums;
}
