/* The loss and every gradient of the paper's six models, against finite differences of a reference in double.
 */
#include "base/memory.h"
#include "models/np/aggregator.h"
#include "models/np/recipe.h"
#include "support/check.h"
#include "support/reference_loss.h"
#include "support/scratch.h"
#include "train/weights.h"

#include <stdlib.h>

enum { INPUTS = 2, MAX_OUTPUTS = 5, ROWS = 90, EPISODES = 3, MAX_WEIGHTS = 8192 };

typedef struct trial {
    banp_network network;
    banp_tensor tensors[BANP_MAX_TENSORS];
    banp_layout layout;
    float weights[MAX_WEIGHTS], mirrors[MAX_WEIGHTS], gradient[MAX_WEIGHTS];
    double exact_weights[MAX_WEIGHTS], exact_gradient[MAX_WEIGHTS];
    float x[ROWS * INPUTS], y[ROWS * MAX_OUTPUTS];
    banp_episode episodes[EPISODES];
    banp_shard shard;
    double minor_share;
} trial;

static trial t;

/* Widths that take in narrow layers, a network without a hidden layer, and more than one vector. */
static void set_up_network(banp_aggregator aggregator, banp_loss loss, banp_activation activation,
                           int outputs, float gain) {
    banp_architecture architecture = {.aggregator = aggregator,
                                      .loss = loss,
                                      .activation = activation,
                                      .latent_size = outputs == 1 ? 3 : 5,
                                      .encoder = {2, {4, 9}},
                                      .encoder_variance = {0, {0}},
                                      .latent_hidden = {1, {8}},
                                      .decoder_mean = {2, {8, 2}},
                                      .decoder_std = {1, {17}},
                                      .draws = 2,
                                      .members = 1};
    memset(&t, 0, sizeof t);
    t.layout = (banp_layout){.tensors = t.tensors, .lanes = BANP_LANES};
    banp_network_build(&t.network, &banp_method_np, &architecture, INPUTS, outputs, &t.layout);
    assert_true(t.layout.size <= MAX_WEIGHTS && t.layout.mirror_size <= MAX_WEIGHTS);
    banp_weights_initialize(t.tensors, t.layout.count, 7, t.weights);
    for (size_t i = 0; i < t.layout.size; i++)
        t.exact_weights[i] = t.weights[i] *= gain;
    for (const banp_tensor *tensor = t.tensors; tensor < t.tensors + t.layout.count; tensor++)
        if (tensor->mirror)
            banp_kernels_plain.transpose(t.weights + tensor->offset, tensor->rows, tensor->columns,
                                         t.mirrors + tensor->mirror - 1, banp_padded(tensor->rows));
}

/* Ragged episodes, one with an empty context, and blanks where there are several outputs. */
static void set_up_shard(int longest_context, float y_scale, bool with_prior) {
    int outputs = t.network.output_size, sizes[EPISODES][2] = {{longest_context, 2}, {0, 3}, {2, 1}};
    banp_random random = {3};
    for (int i = 0; i < ROWS * INPUTS; i++)
        t.x[i] = (float)banp_random_normal(&random);
    for (int i = 0; i < ROWS * outputs; i++)
        t.y[i] = outputs > 1 && i % 3 == 1 ? NAN : y_scale * (float)banp_random_normal(&random);
    size_t first = 0;
    for (int index = 0; index < EPISODES; index++) {
        t.episodes[index] = (banp_episode){t.x + first * INPUTS, t.y + first * outputs, sizes[index][0],
                                           sizes[index][1], (uint64_t)index};
        first += sizes[index][0] + sizes[index][1];
    }
    t.shard = (banp_shard){t.episodes, EPISODES, 1.0F / EPISODES, with_prior, 0};
}

static double exact_loss(void) {
    return reference_loss(&(reference_model){&t.network, &t.layout, t.exact_weights}, &t.shard);
}

static double library_loss(const banp_kernels *kernels) {
    memset(t.gradient, 0, sizeof t.gradient);
    banp_pass pass = {{&t.network, t.weights, kernels, NULL}, t.mirrors, t.gradient, t.minor_share};
    return banp_objective_np.loss(&pass, &t.shard, scratch_arena());
}

/* Returns the largest of the derivatives. */
static double differentiate(void) {
    const double step = 1e-6;
    double largest = 0;
    for (const banp_tensor *tensor = t.tensors; tensor < t.tensors + t.layout.count; tensor++)
        for (int element = 0; element < tensor->rows * tensor->columns; element++) {
            size_t at =
                tensor->offset + element / tensor->columns * tensor->stride + element % tensor->columns;
            t.exact_weights[at] = t.weights[at] + step;
            double above = exact_loss();
            t.exact_weights[at] = t.weights[at] - step;
            t.exact_gradient[at] = (above - exact_loss()) / (2 * step);
            t.exact_weights[at] = t.weights[at];
            largest = fmax(largest, fabs(t.exact_gradient[at]));
        }
    return largest;
}

/* The padding is compared too: it must stay 0. */
static void check_loss_and_gradient(void) {
    double largest = differentiate();
    assert_true(largest > 0.01);
    for (int index = 0; banp_kernels_supported(index); index++) {
        assert_close(library_loss(banp_kernels_supported(index)), exact_loss(), 1e-5);
        for (size_t at = 0; at < t.layout.size; at++)
            assert_close(t.gradient[at] / largest, t.exact_gradient[at] / largest, 2e-5);
    }
}

static void check_model(banp_aggregator aggregator, banp_loss loss) {
    set_up_network(aggregator, loss, BANP_TANH, 2, 1.5F);
    set_up_shard(5, 1, true);
    check_loss_and_gradient();
    set_up_network(aggregator, loss, loss == BANP_LOSS_VI ? BANP_RELU : BANP_ELU,
                   aggregator == BANP_AGGREGATOR_BA ? 1 : 5, 1);
    set_up_shard(3, 1, false);
    check_loss_and_gradient();
}

static void bayesian_aggregation_with_each_loss(void **state) {
    (void)state;
    for (int loss = BANP_LOSS_PB; loss <= BANP_LOSS_MC; loss++)
        check_model(BANP_AGGREGATOR_BA, loss);
}

static void mean_aggregation_with_each_loss(void **state) {
    (void)state;
    for (int loss = BANP_LOSS_PB; loss <= BANP_LOSS_MC; loss++)
        check_model(BANP_AGGREGATOR_MA, loss);
}

/* Large outputs spread the draws' likelihoods over hundreds of nats. */
static void skipping_negligible_draws_keeps_the_gradient(void **state) {
    (void)state;
    set_up_network(BANP_AGGREGATOR_BA, BANP_LOSS_MC, BANP_TANH, 1, 2);
    set_up_shard(1, 8, true);
    t.minor_share = 1e-7;
    check_loss_and_gradient();
}

/* Each seed has its own draws, and so its own exact gradient. Sampling's errors add up as noise does, by the
 * root of their number, where a bias would add up by the number itself. */
static void sampling_minor_draws_has_no_bias(void **state) {
    (void)state;
    enum { SEEDS = 2000 };
    static double errors[MAX_WEIGHTS], squares[MAX_WEIGHTS];
    static float exact[MAX_WEIGHTS];
    set_up_network(BANP_AGGREGATOR_BA, BANP_LOSS_MC, BANP_TANH, 1, 1.5F);
    set_up_shard(1, 2, true);
    for (int seed = 0; seed < SEEDS; seed++) {
        for (int index = 0; index < EPISODES; index++)
            t.episodes[index].seed += EPISODES;
        t.minor_share = 0;
        double loss = library_loss(&banp_kernels_plain);
        memcpy(exact, t.gradient, sizeof exact);
        t.minor_share = BANP_MINOR_SHARE;
        assert_true(library_loss(&banp_kernels_plain) == loss);
        for (size_t at = 0; at < t.layout.size; at++) {
            double error = t.gradient[at] - exact[at];
            errors[at] += error;
            squares[at] += error * error;
        }
    }
    double largest = 0;
    for (size_t at = 0; at < t.layout.size; at++) {
        assert_true(fabs(errors[at]) <= 4.5 * sqrt(squares[at]));
        largest = fmax(largest, squares[at]);
    }
    assert_true(largest > 1e-2); /* some draws were sampled */
}

/* exp(200) is beyond a float. */
static void a_runaway_precision_is_capped(void **state) {
    (void)state;
    set_up_network(BANP_AGGREGATOR_BA, BANP_LOSS_PB, BANP_TANH, 1, 1);
    size_t bias = t.network.mlps[BANP_ENCODER_VARIANCE].layers[0].bias;
    t.exact_weights[bias] = t.weights[bias] = -200;
    set_up_shard(80, 1, true);
    check_loss_and_gradient();
}

static void a_shard_of_several_groups(void **state) {
    (void)state;
    set_up_network(BANP_AGGREGATOR_BA, BANP_LOSS_VI, BANP_TANH, 1, 1);
    set_up_shard(80, 1, false);
    check_loss_and_gradient();
}

static void divergence_from_itself_is_exactly_zero(void **state) {
    (void)state;
    banp_random random = {1};
    for (int i = 0; i < 100; i++) {
        float mean = (float)banp_random_normal(&random),
              log_variance = 5 * (float)banp_random_normal(&random);
        banp_divergence same = banp_gaussian_divergence(mean, log_variance, mean, log_variance);
        assert_true(same.value == 0 && same.by_mean == 0 && same.by_log_variance == 0 &&
                    same.by_other_log_variance == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bayesian_aggregation_with_each_loss),
        cmocka_unit_test(mean_aggregation_with_each_loss),
        cmocka_unit_test(skipping_negligible_draws_keeps_the_gradient),
        cmocka_unit_test(sampling_minor_draws_has_no_bias),
        cmocka_unit_test(a_runaway_precision_is_capped),
        cmocka_unit_test(a_shard_of_several_groups),
        cmocka_unit_test(divergence_from_itself_is_exactly_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
