#include "support/reference_full.h"

#include "models/full/edges.h"
#include "models/full/seasons.h"
#include "support/check.h"

#include <string.h>

enum { KNOTS = 6, NODES = 3, HARMONICS = 4, WIDEST = 96, MOST_READINGS = FULL_ROWS * FULL_MAX_OUTPUTS };

static void describe_inputs(full_trial *t, int axes) {
    static const float fields[BANP_INPUT_FIELDS] = {0.1F, 0.9F, 3, -1, 1};
    static const float axis[BANP_AXIS_KNOTS + KNOTS] = {0,  KNOTS, 1.5F,  0, 0,    0,
                                                        -1, -0.8F, -0.3F, 0, 0.2F, 1};
    for (int i = 0; i < FULL_INPUTS; i++)
        memcpy(t->weights + t->network.slots[BANP_FULL_INPUTS] + banp_matrix_size(i, BANP_INPUT_FIELDS),
               fields, sizeof fields);
    for (int a = 0; a < axes; a++) {
        float *row =
            t->weights + t->network.slots[BANP_FULL_AXES] + banp_matrix_size(a, BANP_AXIS_KNOTS + KNOTS);
        memcpy(row, axis, sizeof axis);
        row[BANP_AXIS_INPUT] = (float)(2 * a);
        banp_full_edges_start(&t->network, a, -1, 1, true, t->weights);
    }
    static const float season[BANP_SEASON_FIELDS] = {0, BANP_PERIODIC, NODES, 0.7F, 0, 1};
    memcpy(t->weights + t->network.slots[BANP_FULL_SEASONS], season, sizeof season);
}

void full_trial_set_up(full_trial *t, int outputs, int axes, int components) {
    banp_architecture architecture = {.aggregator = BANP_AGGREGATOR_FULL,
                                      .latent_size = 7 * outputs + 3 + BANP_MIN(outputs, 4) * HARMONICS,
                                      .drifts = 2,
                                      .seasons = 1,
                                      .season_rows = NODES,
                                      .harmonics = HARMONICS,
                                      .encoder = {2, {3, 5}},
                                      .components = components,
                                      .members = 1,
                                      .axes = axes,
                                      .knots = KNOTS,
                                      .factors = 2};
    static const banp_column inputs[FULL_INPUTS] = {{.scale = 1}};
    banp_random random = {5};
    memset(t, 0, sizeof *t);
    for (int j = 0; j < outputs; j++)
        t->columns[j].scale = 1;
    t->schema = (banp_schema){.input_count = FULL_INPUTS,
                              .output_count = outputs,
                              .feature_count = FULL_INPUTS,
                              .inputs = inputs,
                              .outputs = t->columns};
    t->layout = (banp_layout){.tensors = t->tensors, .lanes = BANP_LANES};
    banp_network_build(&t->network, &banp_method_full, &architecture, FULL_INPUTS, outputs, &t->layout);
    assert_true(t->layout.size <= FULL_MAX_WEIGHTS);
    for (const banp_tensor *tensor = t->tensors; tensor < t->tensors + t->layout.count; tensor++) {
        for (int i = 0; !tensor->since_format_2 && i < tensor->rows; i++)
            for (int j = 0; j < tensor->columns; j++)
                t->weights[tensor->offset + i * tensor->stride + j] =
                    (float)(0.15 * banp_random_normal(&random));
        if (tensor->mirror)
            banp_kernels_plain.transpose(t->weights + tensor->offset, tensor->rows, tensor->columns,
                                         t->mirrors + tensor->mirror - 1, banp_padded(tensor->rows));
    }
    describe_inputs(t, axes);
    const float tails[BANP_TAILS_FIELDS] = {[BANP_TAILS_GLITCH] = -6, [BANP_TAILS_DOF] = 2};
    memcpy(t->weights + t->network.slots[BANP_FULL_TAILS], tails, sizeof tails);
    for (size_t i = 0; i < t->layout.size; i++)
        t->exact_weights[i] = t->weights[i];
    for (int i = 0; i < FULL_ROWS * FULL_INPUTS; i++)
        t->x[i] = (float)(0.7 * banp_random_normal(&random));
    for (int i = 0; i < FULL_ROWS * outputs; i++)
        t->y[i] = outputs > 1 && i % 3 == 1 ? NAN : (float)(0.25 * banp_random_normal(&random));
}

static double weight_at(const full_trial *t, int tensor, int row, int column) {
    return t->exact_weights[t->tensors[tensor].offset + row * t->tensors[tensor].stride + column];
}

/* What does not depend on the weights that train. */
typedef struct point {
    float doubt[FULL_MAX_OUTPUTS * (BANP_MAX_DRIFTS + 1)], harmonics[HARMONICS];
} point;

static point fill_head(const full_trial *t, const banp_full_shape *s, int row, double *head) {
    banp_member member = {&t->network, t->weights, &banp_kernels_plain, &t->schema};
    const banp_mlp *mlp = &t->network.mlps[0];
    banp_term terms[WIDEST];
    banp_anchor anchors[FULL_INPUTS];
    const float *x = t->x + row * FULL_INPUTS;
    point at = {{0}, {0}};
    banp_full_anchor(&member, s, banp_full_tensor(&member, BANP_FULL_EDGES), x, anchors);
    int count = banp_full_expand(&member, s, x, anchors, terms);
    banp_full_doubt(&member, s, x, anchors, at.doubt);
    banp_full_harmonics(&member, s, x, at.harmonics);
    double below[WIDEST] = {0};
    memset(head, 0, WIDEST * sizeof *head);
    for (int j = 0; j < s->hidden; j++)
        for (int i = 0; i < count; i++)
            head[j] += terms[i].value * weight_at(t, BANP_FULL_TO_HIDDEN, terms[i].index, j);
    for (const banp_layer *layer = mlp->layers; layer < mlp->layers + mlp->layer_count; layer++) {
        for (int i = 0; i < layer->inputs; i++)
            below[i] = tanh(head[i]);
        for (int j = 0; j < layer->outputs; j++) {
            head[j] = t->exact_weights[layer->bias + j];
            for (int i = 0; i < layer->inputs; i++)
                head[j] +=
                    below[i] * t->exact_weights[layer->weight + banp_matrix_size(i, layer->outputs) + j];
        }
    }
    for (int j = 0; j < s->head; j++)
        for (int i = 0; i < count; i++)
            head[j] += terms[i].value * weight_at(t, BANP_FULL_TO_HEAD, terms[i].index, j);
    return at;
}

typedef struct reading {
    double e, v, h[WIDEST];
} reading;

static reading read_output(const full_trial *t, const banp_full_shape *s, const double *head, const point *at,
                           int j, double y) {
    const double *loadings = head + s->loading_at + j * s->loadings;
    double gain = exp(head[s->gain_at + j]), mean = head[s->mean_at + j];
    reading r = {y - mean, gain * gain * exp(head[j]) + BANP_LEAST_NOISE, {0}};
    r.v += pow(weight_at(t, BANP_FULL_ROUNDING, 0, j), 2);
    r.h[j] = 1;
    for (int d = 0; d < s->drifts; d++) {
        double variance = at->doubt[j * (s->drifts + 1) + d];
        r.h[(1 + d) * s->outputs + j] = sqrt(variance);
        r.v += variance / 4;
    }
    for (int d = 0; d < HARMONICS; d++)
        r.h[s->first_harmonic + j % s->blocks * HARMONICS + d] = gain * at->harmonics[d];
    for (int d = 0; d < s->factors; d++) {
        r.h[s->first_factor + d] = d == 0 ? mean + loadings[d] : gain * loadings[d];
        r.e -= head[s->shift_at + d] * r.h[s->first_factor + d];
    }
    for (int wave = 0; wave < s->blocks * s->pairs; wave++) {
        int block = wave / s->pairs, cosine = s->first_fourier + wave + block * s->pairs;
        double angle = 0;
        for (int a = 0; a < s->axes; a++)
            angle += 2 * BANP_PI * head[s->warp_at + a] * weight_at(t, BANP_FULL_FREQUENCY, a, wave);
        r.h[cosine] = gain * loadings[s->factors + block] * cos(angle);
        r.h[cosine + s->pairs] = gain * loadings[s->factors + block] * sin(angle);
    }
    return r;
}

static double prior_variance(const full_trial *t, const banp_full_shape *s, int k, int d) {
    double sum = weight_at(t, BANP_FULL_SPECTRUM, 0, d) + weight_at(t, BANP_FULL_VARIANCE, k, d);
    double log_frequency = weight_at(t, BANP_FULL_LOG_FREQUENCY, 0, d);
    if (d < s->first_fourier)
        sum += weight_at(t, BANP_FULL_SCALES, BANP_SCALE_FACTORS, k);
    else
        sum += weight_at(t, BANP_FULL_SCALES, BANP_SCALE_FOURIER, k) +
               log_frequency * log_frequency * weight_at(t, BANP_FULL_DECAY, 0, 1) +
               log_frequency *
                   (weight_at(t, BANP_FULL_DECAY, 0, 0) + weight_at(t, BANP_FULL_SCALES, BANP_SCALE_TILT, k));
    return exp(sum) + BANP_LEAST_VARIANCE;
}

/* The readings' multivariate Student t, by Gaussian elimination on their covariance. */
static double component_density(const full_trial *t, const banp_full_shape *s, int k, const reading *r,
                                int n) {
    static double c[MOST_READINGS][MOST_READINGS];
    double errors[MOST_READINGS], total = 0, distance = 0;
    double dof = BANP_LEAST_DOF + exp(t->exact_weights[t->network.slots[BANP_FULL_TAILS] + BANP_TAILS_DOF]);
    double noise = exp(weight_at(t, BANP_FULL_SCALES, BANP_SCALE_NOISE, k)) + BANP_LEAST_NOISE_FACTOR;
    for (int i = 0; i < n; i++) {
        errors[i] = r[i].e;
        for (int j = 0; j <= i; j++)
            c[i][j] = i == j ? noise * r[i].v : 0;
    }
    for (int d = 0; d < s->latent; d++) {
        double variance = prior_variance(t, s, k, d), mean = weight_at(t, BANP_FULL_MEAN, k, d);
        for (int i = 0; i < n; i++) {
            errors[i] -= r[i].h[d] * mean;
            for (int j = 0; j <= i; j++)
                c[i][j] += r[i].h[d] * variance * r[j].h[d];
        }
    }
    for (int p = 0; p < n; p++) {
        total -= log(BANP_PI * dof * c[p][p]) / 2;
        distance += errors[p] * errors[p] / c[p][p];
        for (int i = p + 1; i < n; i++) {
            errors[i] -= c[i][p] / c[p][p] * errors[p];
            for (int j = p + 1; j <= i; j++)
                c[i][j] -= c[i][p] * c[j][p] / c[p][p];
        }
    }
    return total + lgamma((dof + n) / 2) - lgamma(dof / 2) - (dof + n) / 2 * log1p(distance / dof);
}

double full_reference_evidence(const full_trial *t, int first, int end) {
    static reading readings[MOST_READINGS];
    banp_full_shape s = banp_full_shape_of(&t->network);
    double head[WIDEST], logits[WIDEST] = {0}, terms[WIDEST] = {0};
    int count = 0;
    for (int row = first; row < end; row++) {
        point at = fill_head(t, &s, row, head);
        for (int j = 0; j < s.outputs; j++)
            if (!isnan(t->y[row * s.outputs + j]))
                readings[count++] = read_output(t, &s, head, &at, j, t->y[row * s.outputs + j]);
    }
    for (int k = 0; k < s.components; k++) {
        logits[k] = weight_at(t, BANP_FULL_SCALES, BANP_SCALE_WEIGHT, k);
        terms[k] = logits[k] + component_density(t, &s, k, readings, count);
    }
    return banp_log_sum_exp(terms, s.components) - banp_log_sum_exp(logits, s.components);
}
