#include "models/network.h"

#include <string.h>

void banp_network_build(banp_network *network, const banp_method *method,
                        const banp_architecture *architecture, int input_size, int output_size,
                        banp_layout *layout) {
    memset(network, 0, sizeof *network);
    network->architecture = *architecture;
    network->input_size = input_size;
    network->output_size = output_size;
    network->method = method;
    method->lay_out(network, layout);
    network->weight_count = layout->size;
}
