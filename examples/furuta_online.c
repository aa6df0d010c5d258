/* Learns the dynamics of Furuta pendulums that it has never seen, one transition at a time, and shows the
 * error of the next prediction falling.
 *
 *   furuta_online [TRAINING_STEPS] */
#include <banp/family.h>
#include <banp/model.h>
#include <banp/posterior.h>
#include <banp/train.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STATE = 4, TRANSITIONS = 33, PENDULUMS = 300 };

static banp_error error;

static void must(banp_status status) {
    if (status != BANP_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* What a controller would do: predict the next change of state, see it, and learn from it. */
static void follow_pendulum(const banp_generator *pendulums, uint64_t seed, banp_posterior *posterior,
                            double errors[TRANSITIONS]) {
    double state[TRANSITIONS][STATE], change[TRANSITIONS][STATE], expected[STATE];
    pendulums->draw(pendulums->user, seed, TRANSITIONS, state[0], change[0]);
    banp_posterior_reset(posterior);
    for (int t = 0; t < TRANSITIONS; t++) {
        must(banp_posterior_predict(posterior, state[t], 1, &(banp_prediction){.mean = expected}, &error));
        must(banp_posterior_add(posterior, state[t], change[t], 1, &error));
        for (int j = 0; j < STATE; j++)
            errors[t] += fabs(expected[j] - change[t][j]) / (STATE * PENDULUMS);
    }
}

int main(int argc, char **argv) {
    const banp_family *furuta = NULL;
    banp_model *model = NULL;
    banp_train_options options = banp_train_defaults();
    options.settings.steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000;
    options.settings.architecture.latent_size = 24; /* small enough for a controller */
    options.settings.architecture.members = 1;
    must(banp_family_find("furuta", &furuta, &error));
    must(banp_train_generated(&furuta->generator, &options, &model, &error));

    /* The posterior's memory is ours, and nothing is allocated after it. */
    size_t size = banp_posterior_size(model, 1);
    void *memory = malloc(size);
    banp_posterior *posterior = NULL;
    must(banp_posterior_init(model, 1, memory, size, &posterior, &error));

    double errors[TRANSITIONS] = {0};
    for (uint64_t seed = 0; seed < PENDULUMS; seed++)
        follow_pendulum(&furuta->generator, seed, posterior, errors);
    printf("transitions seen, mean absolute error of the next\n");
    for (int seen = 0; seen < TRANSITIONS; seen += seen ? seen : 1)
        printf("%16d, %.4f\n", seen, errors[seen]);

    free(memory);
    banp_model_free(model);
    return 0;
}
