/* The sizes and tensors of a full-covariance model. */
#include "models/full/edges.h"
#include "models/full/levels.h"
#include "models/full/noise.h"
#include "models/full/seasons.h"

/* Outputs past this many share the blocks of Fourier features of the others. */
enum { MOST_BLOCKS = 4 };

static void shape_latent(const banp_architecture *architecture, banp_full_shape *shape) {
    shape->factors = BANP_MAX(1, architecture->factors);
    shape->blocks = BANP_MIN(shape->outputs, MOST_BLOCKS);
    shape->drifts = BANP_MAX(1, architecture->drifts);
    shape->harmonics = architecture->harmonics;
    shape->first_factor = (1 + shape->drifts) * shape->outputs;
    shape->first_harmonic = shape->first_factor + shape->factors;
    shape->first_fourier = shape->first_harmonic + shape->blocks * shape->harmonics;
    int left = shape->axes ? BANP_MAX(0, architecture->latent_size - shape->first_fourier) : 0;
    shape->pairs = left / (2 * shape->blocks);
    shape->latent = shape->first_fourier + 2 * shape->blocks * shape->pairs;
    shape->order = banp_tiled(shape->latent);
}

static void shape_head(banp_full_shape *shape) {
    shape->gain_at = shape->outputs;
    shape->mean_at = 2 * shape->outputs;
    shape->loading_at = 3 * shape->outputs;
    shape->loadings = shape->factors + shape->blocks;
    shape->warp_at = shape->loading_at + shape->outputs * shape->loadings;
    shape->shift_at = shape->warp_at + shape->axes;
    shape->head = shape->shift_at + shape->factors;
}

banp_full_shape banp_full_shape_of(const banp_network *network) {
    const banp_architecture *architecture = &network->architecture;
    banp_full_shape shape = {.inputs = network->input_size,
                             .outputs = network->output_size,
                             .axes = architecture->axes,
                             .knots = BANP_MAX(2, architecture->knots),
                             .hidden = architecture->encoder.width[0],
                             .components = architecture->components,
                             .vecs = (architecture->components + BANP_VEC - 1) / BANP_VEC,
                             .axis_rows = BANP_ROW_SPLINES};
    for (int level = 0, intervals; (intervals = banp_full_level_intervals(shape.knots, level)) > 0; level++)
        shape.axis_rows += intervals + 1;
    shape.seasons = architecture->seasons;
    shape.first_season_row = 1 + shape.inputs + shape.axes * shape.axis_rows;
    shape.basis = shape.first_season_row + architecture->season_rows;
    shape_latent(architecture, &shape);
    shape_head(&shape);
    return shape;
}

/* The first hidden layer reads the sparse basis, so the MLP proper starts from that layer's output. */
static banp_mlp lay_out_mlp(const banp_architecture *architecture, const banp_full_shape *shape,
                            banp_layout *layout) {
    banp_widths later = {.count = architecture->encoder.count - 1};
    for (int i = 0; i < later.count; i++)
        later.width[i] = architecture->encoder.width[i + 1];
    banp_mlp_shape mlp = {.name = "encoder",
                          .inputs = shape->hidden,
                          .hidden = &later,
                          .outputs = shape->head,
                          .activation = architecture->activation,
                          .passes_gradient = true};
    return banp_mlp_lay_out(&mlp, layout);
}

void banp_full_lay_out_weights(banp_network *network, banp_layout *layout) {
    banp_full_shape s = banp_full_shape_of(network);
    int axes = BANP_MAX(1, s.axes);
    const struct {
        const char *group, *part;
        int rows, columns;
    } tensors[BANP_FULL_TENSORS] = {
        [BANP_FULL_INPUTS] = {"basis", "inputs", s.inputs, BANP_INPUT_FIELDS},
        [BANP_FULL_AXES] = {"basis", "axes", axes, BANP_AXIS_KNOTS + s.knots},
        [BANP_FULL_ROUNDING] = {"noise", "rounding", 1, s.outputs},
        [BANP_FULL_TO_HIDDEN] = {"basis", "to_hidden", s.basis, s.hidden},
        [BANP_FULL_TO_HEAD] = {"basis", "to_head", s.basis, s.head},
        [BANP_FULL_FREQUENCY] = {"waves", "frequency", axes, BANP_MAX(1, s.blocks * s.pairs)},
        [BANP_FULL_LOG_FREQUENCY] = {"waves", "pitch", 1, s.latent},
        [BANP_FULL_SPECTRUM] = {"prior", "spectrum", 1, s.latent},
        [BANP_FULL_DECAY] = {"prior", "decay", 1, 2},
        [BANP_FULL_SCALES] = {"prior", "ladder", BANP_SCALE_ROWS, s.components},
        [BANP_FULL_VARIANCE] = {"prior", "log_variance", s.components, s.latent},
        [BANP_FULL_MEAN] = {"prior", "mean", s.components, s.latent},
        [BANP_FULL_TAILS] = {"calibration", "tails", 1, BANP_TAILS_FIELDS},
        [BANP_FULL_SEASONS] = {"calibration", "seasons", BANP_MAX(1, s.seasons), BANP_SEASON_FIELDS},
        [BANP_FULL_UNSEEN] = {"calibration", "unseen", 1, BANP_MAX(1, s.basis - s.first_season_row)},
        [BANP_FULL_EDGES] = {"calibration", "edges", axes, BANP_EDGES_FIELDS},
        [BANP_FULL_DOUBT] = {"calibration", "doubt", axes * s.outputs, BANP_DOUBT_BETWEEN + s.knots},
        [BANP_FULL_BLANKS] = {"calibration", "blanks", s.inputs, 2 * s.outputs},
        [BANP_FULL_LEVELS] = {"calibration", "levels", s.outputs, BANP_LEVEL_H + s.latent}};
    for (int i = 0; i < BANP_FULL_TENSORS; i++) {
        if (i == BANP_FULL_TAILS)
            network->mlps[0] = lay_out_mlp(&network->architecture, &s, layout);
        banp_tensor tensor = {.group = tensors[i].group,
                              .layer = -1,
                              .part = tensors[i].part,
                              .rows = tensors[i].rows,
                              .columns = tensors[i].columns,
                              .rate = i >= BANP_FULL_TO_HIDDEN && i <= BANP_FULL_TAILS &&
                                      i != BANP_FULL_LOG_FREQUENCY,
                              .since_format_2 = i >= BANP_FULL_TAILS};
        network->slots[i] = banp_layout_add(layout, tensor).offset;
    }
}
