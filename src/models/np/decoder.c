#include "models/np/decoder.h"

void banp_decoders_lay_out(banp_network *network, banp_layout *layout) {
    const banp_architecture *architecture = &network->architecture;
    banp_mlp_shape shape = {.name = "decoder_mean",
                            .inputs = network->input_size,
                            .code_size = architecture->latent_size,
                            .hidden = &architecture->decoder_mean,
                            .outputs = network->output_size,
                            .activation = architecture->activation};
    network->mlps[BANP_DECODER_MEAN] = banp_mlp_lay_out(&shape, layout);
    shape.name = "decoder_std";
    shape.hidden = &architecture->decoder_std;
    network->mlps[BANP_DECODER_STD] = banp_mlp_lay_out(&shape, layout);
}

static size_t bias_floats(const banp_network *network, int decoder, int codes) {
    return banp_matrix_size(codes, banp_decoder(network, decoder)->code.outputs);
}

size_t banp_biases_size(const banp_network *network, int codes) {
    return bias_floats(network, 0, codes) + bias_floats(network, 1, codes);
}

banp_biases banp_biases_at(const banp_network *network, int codes, const float *memory) {
    banp_biases biases = {{(float *)memory, (float *)memory + bias_floats(network, 0, codes)}};
    return biases;
}

banp_biases banp_biases_from(const banp_network *network, banp_biases biases, int index) {
    for (int decoder = 0; decoder < BANP_DECODERS; decoder++)
        biases.rows[decoder] += bias_floats(network, decoder, index);
    return biases;
}

void banp_decoders_apply_codes(const banp_member *member, const float *mean_codes, const float *std_codes,
                               int count, banp_biases biases) {
    const banp_network *network = member->network;
    for (int decoder = 0; decoder < BANP_DECODERS; decoder++) {
        banp_rows codes =
            banp_padded_rows(decoder ? std_codes : mean_codes, count, network->architecture.latent_size);
        banp_mlp_apply_codes(member, banp_decoder(network, decoder), codes, biases.rows[decoder]);
    }
}

void banp_latent_draws(const banp_member *member, const float *mean, const float *log_variance,
                       const float *noise, int count, float *std, float *codes) {
    size_t size = (size_t)member->network->architecture.latent_size, stride = banp_padded(size);
    for (size_t j = 0; j < stride; j++)
        std[j] = j < size ? 0.5F * log_variance[j] : 0;
    member->kernels->exp(std, std, size);
    for (int draw = 0; draw < count; draw++, noise += stride, codes += stride)
        for (size_t j = 0; j < size; j++)
            codes[j] = mean[j] + std[j] * noise[j];
}

static size_t output_floats(const banp_network *network, int points) {
    return banp_padded((size_t)points * (size_t)network->output_size);
}

static float *without_padding(const banp_network *network, const float *matrix, int points,
                              banp_arena *arena) {
    size_t outputs = (size_t)network->output_size, stride = banp_padded(outputs);
    float *packed = BANP_TAKE(arena, float, output_floats(network, points));
    for (size_t j = 0; j < outputs; j++)
        for (size_t i = 0; i < (size_t)points; i++)
            packed[i * outputs + j] = matrix[i * stride + j];
    return packed;
}

banp_decoding banp_decode(const banp_member *member, banp_biases biases, const float *x, int points,
                          banp_arena *arena) {
    const banp_network *network = member->network;
    banp_rows input = {x, (size_t)network->input_size, points};
    banp_decoding decoding;
    decoding.traces[0] = banp_mlp_forward(member, banp_decoder(network, 0), input, biases.rows[0], arena);
    decoding.mean = without_padding(network, decoding.traces[0].result, points, arena);
    decoding.traces[1] = banp_mlp_forward(member, banp_decoder(network, 1), input, biases.rows[1], arena);
    decoding.log_std = without_padding(network, decoding.traces[1].result, points, arena);
    decoding.std = BANP_TAKE(arena, float, output_floats(network, points));
    member->kernels->exp(decoding.log_std, decoding.std, (size_t)points * (size_t)network->output_size);
    return decoding;
}

double banp_decoding_log_density(const banp_network *network, const banp_decoding *decoding, const float *y,
                                 int first, int count) {
    size_t outputs = (size_t)network->output_size;
    double sum = 0;
    for (size_t at = (size_t)first * outputs; at < (size_t)(first + count) * outputs; at++) {
        double residual = (y[at] - decoding->mean[at]) / decoding->std[at];
        if (!isnan(y[at]))
            sum -= 0.5 * residual * residual + decoding->log_std[at] + BANP_HALF_LOG_2PI;
    }
    return sum;
}
