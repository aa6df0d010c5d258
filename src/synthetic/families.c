/* The list of families, and those that are a formula with random coefficients. */
#include "base/error.h"
#include "synthetic/family_random.h"
#include "synthetic/furuta.h"
#include "synthetic/gp.h"
#include "synthetic/seeds.h"

#include <stdio.h>
#include <string.h>

/* y = value(c, x) + noise, with x uniform on ±reach and each c[k] uniform on its range. */
typedef struct formula {
    double (*value)(const double *c, double x);
    double ranges[3][2];
    double reach, noise;
} formula;

static double sine_value(const double *c, double x) {
    return c[0] * sin(x + c[1]);
}

static double quadratic_value(const double *c, double x) {
    return c[0] * (x - c[1]) * (x - c[1]) + c[2];
}

/* One curve for all tasks left of 0, from which they part smoothly. */
static double fork_value(const double *c, double x) {
    double right = BANP_MAX(x, 0);
    return 0.5 * sin(2 * x) + tanh(4 * right * right) * (c[0] + c[1] * sin(BANP_PI * right));
}

static const formula sine = {sine_value, {{0.1, 5}, {0, 2 * BANP_PI}}, 5, 0.1};
static const formula quadratic = {quadratic_value, {{-1, 1}, {-0.5, 0.5}, {-0.5, 0.5}}, 1, 0.02};
static const formula forking = {fork_value, {{-1.5, 1.5}, {-1, 1}}, 2, 0.05};

static bool draw_formula(const void *user, uint64_t seed, int points, double *x, double *y) {
    const formula *shape = user;
    banp_dice dice = banp_dice_start(seed);
    double c[BANP_COUNT(shape->ranges)];
    for (size_t k = 0; k < BANP_COUNT(c); k++)
        c[k] = banp_dice_uniform(&dice, shape->ranges[k][0], shape->ranges[k][1]);
    for (int i = 0; i < points; i++) {
        x[i] = banp_dice_uniform(&dice, -shape->reach, shape->reach);
        y[i] = shape->value(c, x[i]) + shape->noise * banp_dice_normal(&dice);
    }
    return true;
}

#define GP_PROTOCOL                                                                                          \
    { .tasks = 256, .points = 320, .context_max = 64, .targets = 256 }
#define SMALL_PROTOCOL                                                                                       \
    { .tasks = 256, .points = 64, .context_max = 20, .targets = 44 }

static const banp_family families[] = {
    {{"rbf", 1, 1, 128, banp_rbf_draw, NULL, true, {0}},
     "Gaussian process, RBF kernel",
     GP_PROTOCOL,
     banp_rbf_covariance},
    {{"periodic", 1, 1, 128, banp_periodic_draw, NULL, true, {0}},
     "Gaussian process, weakly periodic kernel",
     GP_PROTOCOL,
     banp_periodic_covariance},
    {{"matern", 1, 1, 128, banp_matern_draw, NULL, true, {0}},
     "Gaussian process, Matern-5/2 kernel",
     GP_PROTOCOL,
     banp_matern_covariance},
    {{"rbf-scales", 1, 1, 49, banp_rbf_scales_draw, NULL, true, {0}},
     "Gaussian process whose length and amplitude vary by task",
     {.tasks = 48000, .points = 49, .context_min = 3, .context_max = 46},
     NULL},
    {{"furuta", 4, 4, 64, banp_furuta_draw, NULL, true, {0}},
     "a Furuta pendulum's change of state over 0.1 s",
     SMALL_PROTOCOL,
     NULL},
    {{"sine", 1, 1, 64, draw_formula, &sine, true, {0}},
     "sines of random amplitude and phase",
     SMALL_PROTOCOL,
     NULL},
    {{"quadratic", 1, 1, 64, draw_formula, &quadratic, true, {0}}, "random parabolas", SMALL_PROTOCOL, NULL},
    {{"fork", 1, 1, 64, draw_formula, &forking, true, {0}},
     "curves that agree for x < 0 and part after it",
     SMALL_PROTOCOL,
     NULL},
};

const banp_family *banp_family_at(int index) {
    return (size_t)index < BANP_COUNT(families) ? &families[index] : NULL;
}

banp_status banp_family_find(const char *name, const banp_family **family, banp_error *error) {
    char known[256] = "";
    for (size_t i = 0; i < BANP_COUNT(families); i++) {
        if (strcmp(name, families[i].generator.name) == 0) {
            *family = &families[i];
            return BANP_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", families[i].generator.name);
    }
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no family '%s'; choose from %s", name, known);
}

uint64_t banp_task_seed(uint64_t seed, size_t task) {
    return banp_seed_split(seed, task);
}

uint64_t banp_test_seed(uint64_t seed) {
    return banp_seed_split(seed, UINT64_C(0x7465737420736574));
}
