#include "support/reference_loss.h"

#include <string.h>

enum { WIDTH = 64, DRAWS = 10 };

typedef struct values {
    double at[WIDTH];
} values;

typedef struct gaussian {
    values mean, variance;
} gaussian;

static const banp_tensor *find(const reference_model *model, const char *group, int layer, const char *part) {
    for (const banp_tensor *tensor = model->layout->tensors;
         tensor < model->layout->tensors + model->layout->count; tensor++)
        if (tensor->layer == layer && strcmp(tensor->part, part) == 0 && strcmp(tensor->group, group) == 0)
            return tensor;
    return NULL;
}

static void add_product(const reference_model *model, const banp_tensor *tensor, bool transposed,
                        const values *in, values *out) {
    for (int i = 0; tensor && i < tensor->rows; i++)
        for (int j = 0; j < tensor->columns; j++)
            out->at[transposed ? i : j] +=
                in->at[transposed ? j : i] * model->weights[tensor->offset + i * tensor->stride + j];
}

static double activate(banp_activation activation, double x) {
    if (activation == BANP_TANH)
        return tanh(x);
    if (x > 0)
        return x;
    return activation == BANP_ELU ? expm1(x) : 0;
}

static values run(const reference_model *model, const char *name, values in, const values *code) {
    const values one = {{1}};
    for (int layer = 0;; layer++) {
        values out = {{0}};
        const banp_tensor *bias = find(model, name, layer, "bias");
        add_product(model, bias, false, &one, &out);
        add_product(model, find(model, name, layer, "weight"), false, &in, &out);
        add_product(model, find(model, name, layer, "weight_transposed"), true, &in, &out);
        if (code)
            add_product(model, find(model, name, layer, "code_weight"), false, code, &out);
        if (!find(model, name, layer + 1, "bias"))
            return out;
        for (int j = 0; j < bias->columns; j++)
            in.at[j] = activate(model->network->architecture.activation, out.at[j]);
    }
}

/* x, y and presence flags; a network reads as many of them as it has inputs. */
static values point(const banp_network *network, const banp_episode *episode, int row) {
    values in = {{0}};
    int inputs = network->input_size, outputs = network->output_size;
    for (int j = 0; j < inputs; j++)
        in.at[j] = episode->x[row * inputs + j];
    for (int j = 0; j < outputs; j++) {
        double y = episode->y[row * outputs + j];
        in.at[inputs + j] = isnan(y) ? 0 : y;
        in.at[inputs + outputs + j] = !isnan(y);
    }
    return in;
}

/* By the sequential form of the update, which the library does not use. */
static gaussian bayesian(const reference_model *model, const banp_episode *episode, int first, int end) {
    gaussian z = {{{0}}, {{0}}};
    for (int j = 0; j < WIDTH; j++)
        z.variance.at[j] = 1;
    for (int row = first; row < end; row++) {
        values in = point(model->network, episode, row);
        values r = run(model, "encoder", in, NULL), log_v = run(model, "encoder_variance", in, NULL);
        for (int j = 0; j < model->network->architecture.latent_size; j++) {
            double v = exp(fmax(log_v.at[j], -50)), gain = z.variance.at[j] / (z.variance.at[j] + v);
            z.mean.at[j] += gain * (r.at[j] - z.mean.at[j]);
            z.variance.at[j] = gain * v;
        }
    }
    return z;
}

static values mean_code(const reference_model *model, const banp_episode *episode, int first, int end) {
    values mean;
    for (int j = 0; j < WIDTH; j++)
        mean.at[j] = first == end;
    for (int row = first; row < end; row++) {
        values r = run(model, "encoder", point(model->network, episode, row), NULL);
        for (int j = 0; j < WIDTH; j++)
            mean.at[j] += r.at[j] / (end - first);
    }
    return mean;
}

static gaussian latent(const reference_model *model, const banp_episode *episode, int first, int end) {
    if (model->network->architecture.aggregator == BANP_AGGREGATOR_BA)
        return bayesian(model, episode, first, end);
    values r = mean_code(model, episode, first, end);
    gaussian z = {run(model, "latent_mean", r, NULL), run(model, "latent_variance", r, NULL)};
    for (int j = 0; j < WIDTH; j++)
        z.variance.at[j] = exp(z.variance.at[j]);
    return z;
}

static double log_likelihood(const reference_model *model, const banp_episode *episode,
                             const values *for_mean, const values *for_std) {
    int outputs = model->network->output_size;
    double sum = 0;
    for (int row = episode->context_count; row < episode->context_count + episode->target_count; row++) {
        values x = point(model->network, episode, row);
        values mean = run(model, "decoder_mean", x, for_mean),
               log_std = run(model, "decoder_std", x, for_std);
        for (int j = 0; j < outputs; j++) {
            double u = (episode->y[row * outputs + j] - mean.at[j]) / exp(log_std.at[j]);
            if (!isnan(episode->y[row * outputs + j]))
                sum += -0.5 * u * u - log_std.at[j] - 0.5 * log(2 * BANP_PI);
        }
    }
    return sum;
}

static double parameter_based(const reference_model *model, const banp_episode *episode, int first) {
    if (model->network->architecture.aggregator == BANP_AGGREGATOR_MA) {
        values r = mean_code(model, episode, first, episode->context_count);
        return log_likelihood(model, episode, &r, &r);
    }
    gaussian z = bayesian(model, episode, first, episode->context_count);
    for (int j = 0; j < WIDTH; j++)
        z.variance.at[j] = log(z.variance.at[j] + 1e-8);
    return log_likelihood(model, episode, &z.mean, &z.variance);
}

static double log_mean_likelihood(const reference_model *model, const banp_episode *episode,
                                  const gaussian *q, int draws, int view) {
    size_t size = (size_t)model->network->architecture.latent_size, stride = banp_padded(size);
    float noise[DRAWS * WIDTH];
    banp_random random = banp_random_stream(episode->seed, (uint64_t)view);
    banp_kernels_plain.normal(&random, noise, draws * stride);
    double logs[DRAWS];
    for (int draw = 0; draw < draws; draw++) {
        values z = {{0}};
        for (size_t j = 0; j < size; j++)
            z.at[j] = q->mean.at[j] + sqrt(q->variance.at[j]) * noise[draw * stride + j];
        logs[draw] = log_likelihood(model, episode, &z, &z);
    }
    return banp_log_sum_exp(logs, draws) - log(draws);
}

/* View 1 has an empty context. */
static double objective(const reference_model *model, const banp_episode *episode, int view) {
    const banp_architecture *architecture = &model->network->architecture;
    int first = view ? episode->context_count : 0;
    if (architecture->loss == BANP_LOSS_PB)
        return parameter_based(model, episode, first);
    gaussian p = latent(model, episode, first, episode->context_count);
    if (architecture->loss == BANP_LOSS_MC)
        return log_mean_likelihood(model, episode, &p, DRAWS, view);
    gaussian q = latent(model, episode, first, episode->context_count + episode->target_count);
    double divergence = 0;
    for (int j = 0; j < architecture->latent_size; j++)
        divergence += 0.5 * (log(p.variance.at[j] / q.variance.at[j]) - 1 +
                             (q.variance.at[j] + pow(q.mean.at[j] - p.mean.at[j], 2)) / p.variance.at[j]);
    return log_mean_likelihood(model, episode, &q, 1, view) - divergence;
}

double reference_loss(const reference_model *model, const banp_shard *shard) {
    int views = shard->with_prior ? 2 : 1;
    double loss = 0;
    for (const banp_episode *episode = shard->episodes; episode < shard->episodes + shard->count; episode++)
        for (int view = 0; view < views; view++)
            loss -= shard->weight * objective(model, episode, view) / (views * episode->target_count);
    return loss;
}
