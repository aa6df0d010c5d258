/* The groups of a full-covariance member's weights, with the prior scale at which each starts. */
#include "models/full/shrinkage.h"
#include "base/error.h"
#include "models/full/noise.h"

#include <string.h>

/* What a column of the head is for. */
typedef enum role { NOISE, GAIN, MEAN, FACTOR, BLOCK, WARP, SHIFT, ROLES } role;

#define ROLE(name) (1U << (name))
#define WITHIN_TASKS (ROLE(SHIFT) - 1)
#define OF_TASKS (ROLE(NOISE) | ROLE(GAIN) | ROLE(MEAN) | ROLE(SHIFT))
#define UNBOUNDED (WITHIN_TASKS & ~(ROLE(NOISE) | ROLE(GAIN)))
#define DETAIL (ROLE(MEAN) | ROLE(FACTOR))

static const float role_variances[ROLES] = {0.1F, 0.1F, 1, 0.1F, 0.03F, 0.01F, 0.1F};
static const float constant_variances[ROLES] = {9, 4, 4, 0.3F, 1, 0.01F, 4};

/* A small change of a warp moves every Fourier feature. */
#define WARP_RATE_SCALE 0.1F

/* Spline levels finer than this feed only the mean and the factors. */
enum { COARSE_INTERVALS = 16 };
/* The prior's own weights are logarithms, and move faster. */
#define PRIOR_RATE_SCALE 3.0F
/* What the inputs of whole tasks are expected to explain together, in standard units. That would be nearly
 * all of the range of a yes/no output, which does without.
 */
#define EFFECT_VARIANCE 2.5F

typedef struct builder {
    banp_weight_prior *prior;
    const banp_network *network;
    banp_full_shape shape;
    banp_kl_shares shares;
    banp_random random;
    bool inherited;
    float *weights;
    const banp_column *outputs;
    bool has_task_inputs;
} builder;

/* A block of a tensor. */
typedef struct area {
    size_t offset, stride;
    int rows, columns;
} area;

typedef struct treatment {
    int group;
    float rate_scale, share;
    float jitter; /* the std of the random start */
} treatment;

/* Some rows of the basis, or of the last layer, that share their scales. */
typedef struct source {
    float scale;   /* on every variance */
    bool of_tasks; /* they describe whole tasks, not rows */
    float hidden_jitter;
    unsigned roles; /* the columns of the head that they feed */
    float effect;   /* the variance that their effect on the mean is never shrunk far below */
} source;

static int add_group(builder *b, float variance, bool learned) {
    b->prior->groups[b->prior->group_count] = (banp_weight_group){variance, learned, 0};
    return b->prior->group_count++;
}

static float share_of(const builder *b, source from, float within_tasks) {
    return from.of_tasks ? b->shares.of_tasks : within_tasks;
}

static void treat(builder *b, area where, treatment how) {
    for (int i = 0; i < where.rows; i++) {
        for (int j = 0; j < where.columns; j++) {
            size_t at = where.offset + (size_t)i * where.stride + (size_t)j;
            b->prior->group[at] = how.group;
            b->prior->rate_scale[at] = how.rate_scale;
            b->prior->share[at] = how.share;
            if (how.jitter > 0 && !b->inherited)
                b->weights[at] += how.jitter * (float)banp_random_normal(&b->random);
        }
    }
}

static area rows_of(const builder *b, int tensor, int first, int rows, int width) {
    return (area){b->network->slots[tensor] + banp_matrix_size(first, width), banp_padded((size_t)width),
                  rows, width};
}

static area columns_of(area whole, int first, int count) {
    return (area){whole.offset + (size_t)first, whole.stride, whole.rows, count};
}

/* A column's role. `own` tells apart the columns of a role that get groups of their own: each output's mean,
 * and each factor, so that a factor can be pruned whole. */
static role role_of(const banp_full_shape *shape, int column, int *own) {
    int loading = (column - shape->loading_at) % shape->loadings;
    *own = 0;
    if (column < shape->mean_at)
        return column < shape->gain_at ? NOISE : GAIN;
    if (column < shape->loading_at) {
        *own = column - shape->mean_at;
        return MEAN;
    }
    if (column >= shape->warp_at)
        return column < shape->shift_at ? WARP : SHIFT;
    *own = loading < shape->factors ? loading : 0;
    return loading < shape->factors ? FACTOR : BLOCK;
}

static void treat_head(builder *b, area head, source from, float rate_scale, const float *variances) {
    int first[ROLES];
    for (int r = 0; r < ROLES; r++) {
        first[r] = b->prior->group_count;
        for (int i = 0; i < (r == MEAN ? b->shape.outputs : r == FACTOR ? b->shape.factors : 1); i++) {
            int group = add_group(b, variances[r] * from.scale, variances == role_variances);
            b->prior->groups[group].anchor =
                r == MEAN && b->outputs[i].likelihood != BANP_BINARY ? from.effect : 0;
        }
    }
    for (int column = 0; column < head.columns; column++) {
        int own;
        role r = role_of(&b->shape, column, &own);
        float jitter = r == FACTOR && variances == role_variances ? 0.1F * sqrtf(from.scale) * rate_scale : 0;
        /* A constant shift along the first factor rescales the mean, which shrinks the effects of a task's
         * inputs. */
        bool rescales = b->has_task_inputs && column == b->shape.shift_at && variances == constant_variances;
        if (from.roles & ROLE(r) && !rescales)
            treat(b, columns_of(head, column, 1),
                  (treatment){first[r] + own, rate_scale * (r == WARP ? WARP_RATE_SCALE : 1),
                              share_of(b, from, r == FACTOR ? b->shares.of_factors : b->shares.of_rows),
                              jitter});
    }
}

static void treat_basis_rows(builder *b, int first, int rows, source from) {
    const banp_full_shape *shape = &b->shape;
    bool constant = first == shape->inputs;
    float rate_scale = from.roles == OF_TASKS ? 1 : sqrtf(from.scale);
    treat(b, rows_of(b, BANP_FULL_TO_HIDDEN, first, rows, shape->hidden),
          (treatment){add_group(b, from.scale, true), rate_scale, share_of(b, from, b->shares.of_hidden),
                      from.hidden_jitter / sqrtf((float)BANP_MAX(shape->axes, 1))});
    treat_head(b, rows_of(b, BANP_FULL_TO_HEAD, first, rows, shape->head), from, rate_scale,
               constant ? constant_variances : role_variances);
}

static void treat_inputs(builder *b, const banp_schema *schema, const banp_basis_fit *basis) {
    for (int i = 0; i < schema->input_count; i++) {
        const banp_column *column = &schema->inputs[i];
        if (column->auxiliary)
            continue;

        b->has_task_inputs |= column->per_task;
        bool category = column->kind == BANP_CATEGORY;
        float relevance = basis->relevance[i],
              effect = EFFECT_VARIANCE * relevance / (float)schema->input_count;
        source within = {relevance, false, 0.7F * relevance, category ? WITHIN_TASKS : UNBOUNDED, 0};
        source between = {0.1F * relevance, true, 0.1F * relevance, OF_TASKS, effect};
        treat_basis_rows(b, column->feature, category ? column->category_count : 1,
                         column->per_task ? between : within);
    }
    treat_basis_rows(b, b->shape.inputs, 1, (source){1, true, 0.7F, WITHIN_TASKS | ROLE(SHIFT), 0});
}

static void treat_axis(builder *b, const banp_axis_fit *axis, int first) {
    source smooth = {1, false, 0.7F, WITHIN_TASKS, 0};
    treat_basis_rows(b, first + BANP_ROW_RANK, 1, smooth);
    for (int i = 0; i < BANP_CYCLE_COUNT && axis->cycles[i] != 0; i++) {
        source cycle = {1 / (float)((i + 1) * (i + 1)), false, 0.3F / (float)(i + 1),
                        WITHIN_TASKS & ~ROLE(WARP), 0};
        treat_basis_rows(b, first + BANP_ROW_CYCLES + 2 * i, 2, cycle);
    }
    first += BANP_ROW_SPLINES;
    for (int level = 0, intervals; (intervals = banp_full_level_intervals(axis->knot_count, level)) > 0;
         level++) {
        float scale = fminf(1, 4 / (float)(intervals + 1));
        treat_basis_rows(
            b, first, intervals + 1,
            (source){scale, false, scale / 2, intervals > COARSE_INTERVALS ? DETAIL : WITHIN_TASKS, 0});
        first += intervals + 1;
    }
}

/* The last layer's bias stays 0, since the basis has a constant. */
static void treat_mlp(builder *b) {
    const banp_mlp *mlp = &b->network->mlps[0];
    for (const banp_layer *layer = mlp->layers; layer < mlp->layers + mlp->layer_count; layer++) {
        int rows = layer->narrow ? layer->outputs : layer->inputs,
            columns = layer->narrow ? layer->inputs : layer->outputs;
        area weight = {layer->weight, banp_padded((size_t)columns), rows, columns};
        float variance = 1 / (float)layer->inputs;
        if (layer == mlp->layers + mlp->layer_count - 1) {
            treat_head(b, weight, (source){variance, false, 0, WITHIN_TASKS, 0}, 0.3F, role_variances);
            return;
        }
        treatment how = {add_group(b, variance, true), 0.5F, b->shares.of_hidden, sqrtf(variance)};
        treat(b, weight, how);
        treat(b, (area){layer->bias, 0, 1, layer->outputs}, how);
    }
}

static treatment of_prior(builder *b, float variance, bool learned) {
    return (treatment){add_group(b, variance, learned), PRIOR_RATE_SCALE, b->shares.of_tasks, 0};
}

/* The drifts keep their prior mean, since no training point has one. */
static void treat_latent(builder *b) {
    const banp_full_shape *s = &b->shape;
    area spectrum = rows_of(b, BANP_FULL_SPECTRUM, 0, 1, s->latent),
         decay = rows_of(b, BANP_FULL_DECAY, 0, 1, 2);
    area mean = rows_of(b, BANP_FULL_MEAN, 0, s->components, s->latent);
    area variance = rows_of(b, BANP_FULL_VARIANCE, 0, s->components, s->latent);
    int fourier = s->latent - s->first_fourier, harmonics = s->first_fourier - s->first_harmonic;
    treatment each = of_prior(b, 2, false), own = of_prior(b, 0.3F, true);
    treat(b, columns_of(spectrum, 0, s->outputs), each);
    treat(b, columns_of(spectrum, s->first_factor, s->factors + harmonics), each);
    treat(b, columns_of(spectrum, s->first_fourier, fourier), of_prior(b, 0.3F, true));
    treat(b, columns_of(variance, 0, s->outputs), own);
    treat(b, columns_of(variance, s->first_factor, s->factors + harmonics + fourier), own);
    treat(b, columns_of(decay, 0, 1), each);
    treat(b, columns_of(decay, 1, 1), (treatment){add_group(b, 0.05F, false), 1, b->shares.of_tasks, 0});
    treat(b, columns_of(mean, s->first_factor, s->factors),
          (treatment){add_group(b, 0.3F, true), PRIOR_RATE_SCALE, b->shares.of_tasks, 0.1F});
    treat(b, columns_of(mean, s->first_fourier, fourier),
          (treatment){add_group(b, 0.01F, true), 0.3F, b->shares.of_tasks, 0});
}

static void treat_scales_and_frequencies(builder *b) {
    const banp_full_shape *s = &b->shape;
    float turn = (float)(1 / (2 * BANP_PI));
    treat(b, rows_of(b, BANP_FULL_SCALES, BANP_SCALE_FACTORS, 2, s->components), of_prior(b, 0.3F, true));
    treat(b, rows_of(b, BANP_FULL_SCALES, BANP_SCALE_TILT, 1, s->components), of_prior(b, 0.3F, true));
    treat(b, rows_of(b, BANP_FULL_SCALES, BANP_SCALE_NOISE, 1, s->components), of_prior(b, 0.3F, true));
    treat(b, rows_of(b, BANP_FULL_SCALES, BANP_SCALE_WEIGHT, 1, s->components),
          (treatment){add_group(b, 0.5F, false), 1, b->shares.of_tasks, 0});
    treat(b, rows_of(b, BANP_FULL_FREQUENCY, 0, s->axes, s->blocks * s->pairs),
          (treatment){add_group(b, 0.1F * turn * turn, true), s->axes > 1 ? 5 * turn : turn,
                      b->shares.of_factors, 0});
}

static size_t most_groups(const banp_run *run, const banp_full_shape *shape) {
    enum { SOURCES_PER_AXIS = 16, OTHER_GROUPS = 32 };
    size_t sources =
        (size_t)run->schema->input_count + (size_t)shape->axes * SOURCES_PER_AXIS + BANP_MAX_SEASONS + 2;
    return sources * (size_t)(ROLES + shape->outputs + shape->factors) + OTHER_GROUPS;
}

banp_status banp_full_weight_prior(const banp_run *run, const banp_basis_fit *basis,
                                   const banp_network *network, banp_kl_shares shares, uint64_t seed,
                                   float *weights, banp_weight_prior *prior, banp_error *error) {
    builder b = {prior,
                 network,
                 banp_full_shape_of(network),
                 shares,
                 {seed},
                 run->options->from != NULL,
                 weights,
                 run->schema->outputs,
                 false};
    BANP_TRY(banp_weight_prior_create(run->kernels, network->weight_count, most_groups(run, &b.shape), prior,
                                      error));
    memcpy(prior->prior_mean, weights, network->weight_count * sizeof *weights);
    treat_inputs(&b, run->schema, basis);
    for (int a = 0; a < b.shape.axes; a++)
        treat_axis(&b, &basis->axes[a], b.shape.inputs + 1 + a * b.shape.axis_rows);
    for (int s = 0, row = b.shape.first_season_row; s < b.shape.seasons; s++) {
        int nodes = (int)basis->seasons[s].fields[BANP_SEASON_NODES];
        treat_basis_rows(&b, row, nodes, (source){0.5F, false, 0.1F, WITHIN_TASKS & ~ROLE(WARP), 0});
        row += nodes;
    }
    treat_mlp(&b);
    treat_latent(&b);
    treat_scales_and_frequencies(&b);
    treat(&b, rows_of(&b, BANP_FULL_TAILS, 0, 1, BANP_TAILS_DOF + 1), of_prior(&b, 2, false));
    return BANP_OK;
}
