/* The sizes and rates that Volpp et al. released for the GP suites. They gave none for the Furuta pendulum,
 * whose six models here have about equal numbers of parameters. */
#include "banp/preset.h"
#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 5 };

/* A list of widths ends at its first 0. */
typedef struct preset {
    banp_paper_cell cell;
    banp_aggregator aggregator;
    banp_loss loss;
    double rate;
    int latent_size;
    int encoder[MAX_DEPTH], encoder_variance[MAX_DEPTH], latent_hidden[MAX_DEPTH];
    int decoder_mean[MAX_DEPTH], decoder_std[MAX_DEPTH];
} preset;

#define BA BANP_AGGREGATOR_BA
#define MA BANP_AGGREGATOR_MA
#define PB BANP_LOSS_PB
#define VI BANP_LOSS_VI
#define MC BANP_LOSS_MC

/* clang-format off */
static const preset presets[BANP_PAPER_CELL_COUNT] = {
    {{"rbf-ba-pb", "rbf", 1.37, 0.15}, BA, PB, 0.000402238, 88,
     {48}, {171, 124, 76}, {0}, {115, 44}, {75, 60, 44}},
    {{"rbf-ma-pb", "rbf", 0.94, 0.04}, MA, PB, 0.00053802, 89,
     {101, 112, 122}, {0}, {0}, {157, 83, 8}, {137, 95, 52, 10}},
    {{"rbf-ba-vi", "rbf", 1.40, 0.04}, BA, VI, 0.000259562, 13,
     {81, 59, 36}, {60, 124, 187}, {0}, {132, 35}, {90, 81, 71}},
    {{"rbf-ma-vi", "rbf", 0.45, 0.12}, MA, VI, 0.00124918, 56,
     {143, 95, 46}, {0}, {56}, {115}, {156, 113, 70, 27}},
    {{"rbf-ba-mc", "rbf", 1.62, 0.05}, BA, MC, 0.000453579, 99,
     {32}, {197, 119, 40}, {0}, {61, 98, 134}, {59, 86, 113, 139, 166}},
    {{"rbf-ma-mc", "rbf", 1.07, 0.05}, MA, MC, 0.000600224, 124,
     {110, 96, 81}, {0}, {124}, {73}, {198, 117, 35}},
    {{"periodic-ba-pb", "periodic", 1.13, 0.08}, BA, PB, 0.000583953, 68,
     {43}, {94, 71, 47}, {0}, {76, 68, 61, 53}, {66, 60, 54, 47, 41}},
    {{"periodic-ma-pb", "periodic", 0.76, 0.02}, MA, PB, 0.000743227, 83,
     {71, 99, 126}, {0}, {0}, {168, 118, 69, 19}, {83, 70}},
    {{"periodic-ba-vi", "periodic", 0.89, 0.03}, BA, VI, 0.000351641, 7,
     {87, 73, 58, 44}, {7, 106, 204}, {0}, {79, 10}, {98, 60, 21}},
    {{"periodic-ma-vi", "periodic", 0.07, 0.14}, MA, VI, 0.00171568, 54,
     {153, 131, 108, 86}, {0}, {54}, {75, 41, 6}, {55}},
    {{"periodic-ba-mc", "periodic", 1.30, 0.06}, BA, MC, 0.000278722, 128,
     {120, 25}, {144, 101, 57}, {0}, {160, 113, 65}, {39}},
    {{"periodic-ma-mc", "periodic", 0.85, 0.04}, MA, MC, 0.0010258, 98,
     {95, 90, 84}, {0}, {98}, {109}, {81, 54, 26}},
    {{"matern-ba-pb", "matern", -0.50, 0.07}, BA, PB, 0.00114412, 38,
     {15, 19, 24, 28, 32}, {32, 60, 89, 117}, {0}, {81, 55, 28, 2}, {175, 60}},
    {{"matern-ma-pb", "matern", -0.68, 0.01}, MA, PB, 0.000970976, 76,
     {136, 119, 101}, {0}, {0}, {195, 108, 20}, {220, 35}},
    {{"matern-ba-vi", "matern", -0.79, 0.01}, BA, VI, 0.00339494, 28,
     {134, 103, 71}, {59}, {0}, {58, 32, 5}, {39, 44}},
    {{"matern-ma-vi", "matern", -1.09, 0.10}, MA, VI, 0.00287581, 22,
     {100, 100, 99}, {0}, {22}, {212, 15}, {71}},
    {{"matern-ba-mc", "matern", -0.33, 0.01}, BA, MC, 0.000432708, 65,
     {125, 98, 71, 44}, {29, 120, 210}, {0}, {192, 112, 31}, {10, 15}},
    {{"matern-ma-mc", "matern", -0.90, 0.15}, MA, MC, 0.000942232, 102,
     {187, 68}, {0}, {102}, {40, 68, 97, 125}, {31, 79, 126}},
    {{"furuta-ba-pb", "furuta", 7.50, 0.27}, BA, PB, 0.0005, 32,
     {96, 64}, {96, 64}, {0}, {96, 96}, {96, 96}},
    {{"furuta-ma-pb", "furuta", 7.06, 0.12}, MA, PB, 0.0005, 32,
     {128, 108}, {0}, {0}, {96, 96}, {96, 96}},
    {{"furuta-ba-vi", "furuta", 7.32, 0.18}, BA, VI, 0.0005, 32,
     {96, 64}, {96, 64}, {0}, {96, 96}, {96, 96}},
    {{"furuta-ma-vi", "furuta", 5.57, 0.21}, MA, VI, 0.0005, 32,
     {112, 92}, {0}, {32}, {96, 96}, {96, 96}},
    {{"furuta-ba-mc", "furuta", 8.25, 0.33}, BA, MC, 0.0005, 32,
     {96, 64}, {96, 64}, {0}, {96, 96}, {96, 96}},
    {{"furuta-ma-mc", "furuta", 7.55, 0.24}, MA, MC, 0.0005, 32,
     {112, 92}, {0}, {32}, {96, 96}, {96, 96}},
};
/* clang-format on */

const banp_paper_cell *banp_paper_cell_at(int index) {
    return index >= 0 && index < BANP_PAPER_CELL_COUNT ? &presets[index].cell : NULL;
}

banp_status banp_paper_cell_find(const char *name, const banp_paper_cell **cell, banp_error *error) {
    for (int i = 0; i < BANP_PAPER_CELL_COUNT; i++)
        if (strcmp(name, presets[i].cell.name) == 0) {
            *cell = &presets[i].cell;
            return BANP_OK;
        }
    return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                     "there is no cell '%s'; a cell is SUITE-AGGREGATOR-LOSS, from rbf, periodic, matern or "
                     "furuta, then ba or ma, then pb, vi or mc",
                     name);
}

static banp_widths widths_of(const int list[MAX_DEPTH]) {
    banp_widths widths = {0};
    for (; widths.count < MAX_DEPTH && list[widths.count]; widths.count++)
        widths.width[widths.count] = list[widths.count];
    return widths;
}

banp_status banp_settings_preset(banp_settings *settings, const char *name, const banp_family **family,
                                 banp_error *error) {
    const banp_paper_cell *cell;
    BANP_TRY(banp_paper_cell_find(name, &cell, error));
    const preset *chosen = (const preset *)cell;
    bool furuta = strcmp(cell->family, "furuta") == 0;
    settings->architecture = (banp_architecture){.aggregator = chosen->aggregator,
                                                 .loss = chosen->loss,
                                                 .activation = BANP_TANH,
                                                 .latent_size = chosen->latent_size,
                                                 .encoder = widths_of(chosen->encoder),
                                                 .encoder_variance = widths_of(chosen->encoder_variance),
                                                 .latent_hidden = widths_of(chosen->latent_hidden),
                                                 .decoder_mean = widths_of(chosen->decoder_mean),
                                                 .decoder_std = widths_of(chosen->decoder_std),
                                                 .draws = chosen->loss == BANP_LOSS_PB ? 0 : 25,
                                                 .members = 1};
    settings->recipe = BANP_RECIPE_PAPER;
    settings->steps = 51200;
    settings->batch = 16;
    settings->rate = chosen->rate;
    settings->context_min = furuta ? 1 : 3;
    settings->context_max = furuta ? 20 : 50;
    settings->validation = 0;
    snprintf(settings->preset, sizeof settings->preset, "%s", cell->name);
    return family ? banp_family_find(cell->family, family, error) : BANP_OK;
}
