/* Full-covariance aggregation. Output j of a point is
 *
 *     y_j = m_j(x) + h_j(x)ᵀ z + ε,   ε ~ N(0, c_k v_j(x)),   z ~ N(μ_k, diag s_k),   k ~ Categorical(π).
 *
 * This header has the shape of the model, the functions m, h and v, and the prior. docs/model.md derives it.
 */
#ifndef BANP_MODELS_FULL_FULL_H
#define BANP_MODELS_FULL_FULL_H

#include "kernels/linalg.h"
#include "models/network.h"

/* The tensors, as a network's slots. */
enum {
    BANP_FULL_INPUTS,        /* [input_size, BANP_INPUT_FIELDS] */
    BANP_FULL_AXES,          /* [axes, BANP_AXIS_KNOTS + knots] */
    BANP_FULL_ROUNDING,      /* [outputs]: the std of the error that their rounding alone makes */
    BANP_FULL_TO_HIDDEN,     /* [basis, hidden] */
    BANP_FULL_TO_HEAD,       /* [basis, head] */
    BANP_FULL_FREQUENCY,     /* [axes, blocks · pairs], in turns */
    BANP_FULL_LOG_FREQUENCY, /* [latent]: how fast each entry's Fourier feature is, on a logarithmic scale */
    BANP_FULL_SPECTRUM,      /* [latent]: the part of log s that the components share */
    BANP_FULL_DECAY,         /* [2]: its terms in log frequency and pitch² */
    BANP_FULL_SCALES,        /* [BANP_SCALE_ROWS, components] */
    BANP_FULL_VARIANCE,      /* [components, latent]: the rest of log s */
    BANP_FULL_MEAN,          /* [components, latent] */
    /* The rest lie after the MLP, and format 1 lacks them. */
    BANP_FULL_TAILS,   /* [BANP_TAILS_FIELDS] */
    BANP_FULL_SEASONS, /* [seasons, BANP_SEASON_FIELDS] */
    BANP_FULL_UNSEEN,  /* [season_rows]: 1 for a node that training never saw */
    BANP_FULL_EDGES,   /* [axes, BANP_EDGES_FIELDS] */
    BANP_FULL_DOUBT,   /* [axes · outputs, BANP_DOUBT_BETWEEN + knots] */
    BANP_FULL_BLANKS,  /* [input_size, 2 · outputs]: edges.h */
    BANP_FULL_LEVELS,  /* [outputs, BANP_LEVEL_H + latent]: levels.h */
    BANP_FULL_TENSORS
};

/* An input becomes (x − center) · scale, cut off at ±limit. Training saw it between low and high, which lie
 * near −1 and 1. */
enum {
    BANP_INPUT_CENTER,
    BANP_INPUT_SCALE,
    BANP_INPUT_LIMIT,
    BANP_INPUT_LOW,
    BANP_INPUT_HIGH,
    BANP_INPUT_FIELDS
};

/* An axis is a numeric input that varies within tasks: its index, its number of knots, the frequencies of its
 * cycles (0 for none), and the knots in rising order. */
enum {
    BANP_AXIS_INPUT,
    BANP_AXIS_KNOT_COUNT,
    BANP_AXIS_CYCLES,
    BANP_CYCLE_COUNT = 4,
    BANP_AXIS_KNOTS = BANP_AXIS_CYCLES + BANP_CYCLE_COUNT
};

/* An axis's rows of the basis: its rank, a sine and a cosine for each cycle, and then levels of splines. */
enum { BANP_ROW_RANK, BANP_ROW_CYCLES, BANP_ROW_SPLINES = BANP_ROW_CYCLES + 2 * BANP_CYCLE_COUNT };

/* Every training point is within this distance of a knot. */
#define BANP_KNOT_RADIUS (1.0F / 16)
/* An axis is cut off here. */
#define BANP_AXIS_LIMIT 100.0F

/* What sets a component apart: terms of log s for the other entries, for the Fourier features and in the log
 * frequency; log c; and log π up to a constant. */
enum {
    BANP_SCALE_FACTORS,
    BANP_SCALE_FOURIER,
    BANP_SCALE_TILT,
    BANP_SCALE_NOISE,
    BANP_SCALE_WEIGHT,
    BANP_SCALE_ROWS
};

/* Floors under v, c and s, which keep every matrix well inside double precision. */
#define BANP_LEAST_NOISE 1e-7
#define BANP_LEAST_NOISE_FACTOR 1e-2
#define BANP_LEAST_VARIANCE 1e-10

typedef struct banp_full_shape {
    int inputs, outputs, axes, knots, hidden, components, vecs;
    /* z is an offset and `drifts` drifts for each output, the factors, blocks of `harmonics`, then as many
     * blocks of `pairs` cosines and as many sines. Zeros in h fill it to `order`. */
    int drifts, factors, blocks, harmonics, pairs, first_factor, first_harmonic, first_fourier, latent, order;
    /* The basis is the inputs, a constant, `axis_rows` for each axis, then the seasons' nodes. */
    int axis_rows, seasons, first_season_row, basis;
    /* The head is the network's result. For each output it has a log noise, a log gain, a mean, and a loading
     * for each factor and block; then come a warped position for each axis and a shift for each factor. */
    int gain_at, mean_at, loading_at, loadings, warp_at, shift_at, head;
} banp_full_shape;

banp_full_shape banp_full_shape_of(const banp_network *network);
void banp_full_lay_out_weights(banp_network *network, banp_layout *layout);

static inline const float *banp_full_tensor(const banp_member *member, int tensor) {
    return member->weights + member->network->slots[tensor];
}

/* The intervals in spline level 0, 1, … of an axis with so many knots; the last has them all. 0 past it. */
int banp_full_level_intervals(int knots, int level);

/* The most terms that a point has. */
int banp_full_term_limit(const banp_full_shape *shape);

/* An index that the weights hold as a float. It stays in range whatever a file says. */
static inline int banp_index_within(float stored, int low, int high) {
    return stored >= (float)high ? high : stored > (float)low ? (int)stored : low;
}

static inline const float *banp_full_input_fields(const banp_member *member, int input) {
    return banp_full_tensor(member, BANP_FULL_INPUTS) + banp_matrix_size(input, BANP_INPUT_FIELDS);
}

static inline float banp_full_scale_input(const banp_member *member, const float *x, int input) {
    const float *fields = banp_full_input_fields(member, input);
    return (x[input] - fields[BANP_INPUT_CENTER]) * fields[BANP_INPUT_SCALE];
}

/* An axis's row of BANP_FULL_AXES, and the input that it follows. */
static inline const float *banp_full_axis(const banp_member *member, const banp_full_shape *shape,
                                          int index) {
    return banp_full_tensor(member, BANP_FULL_AXES) + banp_matrix_size(index, BANP_AXIS_KNOTS + shape->knots);
}

static inline int banp_full_axis_input(const banp_member *member, const banp_full_shape *shape, int index) {
    return banp_index_within(banp_full_axis(member, shape, index)[BANP_AXIS_INPUT], 0, shape->inputs - 1);
}

/* The axis along which a task may change. */
int banp_full_main_axis(const banp_member *member, const banp_full_shape *shape);

/* Where the basis reads an axis's trend. Its cycles are always read at the point itself. */
typedef struct banp_anchor {
    float z;
    float detail; /* a factor on the finest splines */
    float place;  /* a result: the number of the knot below z, plus the share of the way to the next */
} banp_anchor;

/* Writes the non-zero basis functions of a point with anchors[axes], and returns their count. */
int banp_full_expand(const banp_member *member, const banp_full_shape *shape, const float *x,
                     banp_anchor *anchors, banp_term *terms);

/* The same for their derivatives, as x moves along `direction` and the anchors move by `moves`[axes]. There
 * are up to twice as many. */
int banp_full_expand_slopes(const banp_member *member, const banp_full_shape *shape, const float *x,
                            const float *direction, const banp_anchor *anchors, const banp_anchor *moves,
                            banp_term *terms);

static inline banp_term *banp_term_add(banp_term *terms, int index, float value) {
    terms->index = index;
    terms->value = value;
    return terms + (value != 0);
}

/* The weights of four nodes in a row at the share u of the way from the second to the third: Catmull and
 * Rom's, or a line's. */
static inline void banp_spline_weights(float u, bool cubic, float w[4]) {
    float bend = cubic ? u * (1 - u) / 2 : 0;
    w[0] = -bend * (1 - u);
    w[1] = 1 - u + bend * (2 - 3 * u);
    w[2] = u + bend * (3 * u - 1);
    w[3] = -bend * u;
}

/* Their derivatives by u, times `speed`. */
static inline void banp_spline_slopes(float u, bool cubic, float speed, float w[4]) {
    float bend = cubic ? u * (1 - u) / 2 : 0, turn = cubic ? 0.5F - u : 0;
    w[0] = speed * (bend - turn * (1 - u));
    w[1] = speed * (turn * (2 - 3 * u) - 3 * bend - 1);
    w[2] = speed * (turn * (3 * u - 1) + 3 * bend + 1);
    w[3] = speed * (-turn * u - bend);
}

/* Where a point is on the axis along which a task may change: from −1 to 1 in training. 0 without an axis. */
float banp_full_position(const banp_member *member, const banp_full_shape *shape, const float *x);

/* The network at some points. Matrices are padded. */
typedef struct banp_full_trace {
    banp_term *terms; /* [rows, term limit] */
    int *term_counts;
    float *doubt;     /* [rows, outputs, drifts + 1], as banp_full_doubt writes it */
    bool *doubtful;   /* [rows]: whether it did */
    float *harmonics; /* [rows, harmonics] */
    float *hidden;    /* [rows, hidden] */
    banp_trace mlp;
    float *head;   /* [rows, head] */
    float *scales; /* [rows, 2 outputs]: exp of the head's log noises and log gains */
    const float *rounding;
    const banp_column *outputs;
    float *sines, *cosines; /* [rows, blocks · pairs] */
} banp_full_trace;

banp_full_trace banp_full_forward(const banp_member *member, const banp_full_shape *shape, const float *x,
                                  int rows, banp_arena *arena);

/* The same with other edges in place of the member's own. */
banp_full_trace banp_full_forward_within(const banp_member *member, const banp_full_shape *shape,
                                         const float *edges, const float *x, int rows, banp_arena *arena);

/* A trace of one point as far as its head, read at these anchors and with nothing carried on. */
banp_full_trace banp_full_head_at(const banp_member *member, const banp_full_shape *shape, const float *x,
                                  banp_anchor *anchors, banp_arena *arena);

typedef struct banp_reading {
    double mean, noise; /* m and v */
    double doubt;       /* the part of v that is no noise, but ignorance of the curve */
} banp_reading;

/* m, v and h[order] of one output at one row of a trace. */
banp_reading banp_full_read(const banp_full_shape *shape, const banp_full_trace *trace, int row, int output,
                            double *h);

/* What a point's doubt[outputs, drifts + 1] adds to one of its readings. It fills that output's drifts in h.
 */
banp_reading banp_full_read_doubt(const banp_full_shape *shape, const banp_column *column, const float *doubt,
                                  int output, double *h);

/* One vec of the prior. A lane past the last component has no weight. */
typedef struct banp_full_prior {
    banp_vec *mean, *variance; /* [order] */
    banp_vec noise, weight;
} banp_full_prior;

/* Fills a prior whose two arrays the caller has set. row[padded latent] is scratch. */
void banp_full_prior_fill(const banp_member *member, const banp_full_shape *shape, int vec,
                          banp_full_prior *prior, float *row);

#endif
