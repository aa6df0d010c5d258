#include "models/np/initialise.h"

#include "models/np/aggregator.h"
#include "models/record.h"
#include "train/weights.h"

/* The paper's ±1/√fan_in leaves a tanh network almost linear in x, all the more where d_z counts in the
 * fan-in, and training can sit on that plateau for thousands of steps. banp's recipe spreads the first
 * layer's bends over the data instead. */
#define WIDE_SPREAD 3.0F

static void widen_first_layer(const banp_mlp *mlp, int columns, banp_tensor *tensors, int tensor_count) {
    for (banp_tensor *tensor = tensors; mlp->layer_count > 1 && tensor < tensors + tensor_count; tensor++)
        if (tensor->offset == mlp->layers[0].weight || tensor->offset == mlp->layers[0].bias)
            tensor->spread = WIDE_SPREAD / sqrtf((float)columns);
}

static void widen_point_layers(const banp_model *model, banp_tensor *tensors) {
    const banp_mlp *mlps = model->network.mlps;
    int inputs = model->schema->input_count, outputs = model->schema->output_count,
        count = model->record->tensor_count;
    widen_first_layer(&mlps[BANP_ENCODER], inputs + outputs, tensors, count);
    widen_first_layer(&mlps[BANP_ENCODER_VARIANCE], inputs + outputs, tensors, count);
    widen_first_layer(&mlps[BANP_DECODER_MEAN], inputs, tensors, count);
    widen_first_layer(&mlps[BANP_DECODER_STD], inputs, tensors, count);
}

/* MA's two latent networks start alike. Their weights are two blocks of one size, side by side. */
static void twin_latent_networks(const banp_network *network, float *weights) {
    size_t first = network->mlps[BANP_LATENT_MEAN].layers[0].weight,
           second = network->mlps[BANP_LATENT_VARIANCE].layers[0].weight;
    memcpy(weights + second, weights + first, (second - first) * sizeof(float));
}

static void draw_noise(const banp_network *network, banp_random random, float *weights) {
    const banp_architecture *architecture = &network->architecture;
    for (int draw = 0; draw < architecture->draws; draw++) {
        float *noise =
            weights + network->slots[BANP_SLOT_NOISE] + banp_matrix_size(draw, architecture->latent_size);
        for (int j = 0; j < architecture->latent_size; j++)
            noise[j] = (float)banp_random_normal(&random);
    }
}

/* A few independent draws can be much too narrow or off centre. Opposite pairs with a variance of exactly 1
 * in each dimension cannot. */
static void balance_noise(const banp_network *network, float *weights) {
    int size = network->architecture.latent_size, draws = network->architecture.draws, pairs = draws / 2;
    size_t stride = banp_padded((size_t)size);
    for (int j = 0; pairs > 0 && j < size; j++) {
        float *noise = weights + network->slots[BANP_SLOT_NOISE] + j;
        double squares = 0;
        for (int pair = 0; pair < pairs; pair++)
            squares += 2.0 * noise[pair * stride] * noise[pair * stride];
        float scale = (float)sqrt(draws / squares);
        for (int pair = 0; pair < pairs; pair++) {
            noise[pair * stride] *= scale;
            noise[(draws - 1 - pair) * stride] = -noise[pair * stride];
        }
        if (draws % 2)
            noise[pairs * stride] = 0;
    }
}

void banp_np_initialise(const banp_model *model, uint64_t seed, float *weights) {
    const banp_record *record = model->record;
    const banp_architecture *architecture = &model->network.architecture;
    bool paper = record->settings.recipe == BANP_RECIPE_PAPER;
    banp_tensor tensors[BANP_MAX_TENSORS];
    memcpy(tensors, record->tensors, sizeof tensors);
    if (!paper)
        widen_point_layers(model, tensors);
    banp_weights_initialize(tensors, record->tensor_count, seed, weights);
    if (architecture->loss == BANP_LOSS_PB)
        return;
    if (paper && architecture->aggregator == BANP_AGGREGATOR_MA)
        twin_latent_networks(&model->network, weights);
    draw_noise(&model->network, banp_random_stream(seed, BANP_MAX_TENSORS), weights);
    if (!paper)
        balance_noise(&model->network, weights);
}
