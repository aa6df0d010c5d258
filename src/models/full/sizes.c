#include "models/full/sizes.h"

enum { LEAST_STEPS = 300, MOST_FACTORS = 20 };

/* More steps learn detail of the shared curve, which does not last into the future. */
enum { FORECAST_STEPS = 1200 };

/* Limits on the work of the default number of steps. A core does some 3e9 in a second. */
#define WORK_PER_ROW 1e7
#define MOST_WORK 1.5e11

/* A table of up to so many readings gets the smallest model. */
#define FEW_READINGS 2500.0
/* Well past so many curves along one input, the supply is all but endless, however short each is. */
#define MANY_CURVES 550.0

typedef struct sizes {
    int fourier, factors, width, members, steps, episode_readings;
} sizes;

static double row_count(const banp_run *run) {
    return run->generator ? INFINITY : (double)run->tasks.offsets[run->tasks.count];
}

/* first · supply^power, on the way to `last`, in multiples of `unit`. */
static int grown(double supply, double first, double power, double last, int unit) {
    double size = first * pow(supply, power);
    return (int)fmax(1, unit * round((power > 0 ? fmin(size, last) : fmax(size, last)) / unit));
}

static sizes sizes_of(const banp_run *run) {
    double curves = run->schema->input_count == 1 ? (double)run->tasks.count / MANY_CURVES : 0,
           readings = row_count(run) * run->schema->output_count * (1 + curves * curves * curves),
           supply = run->is_trial ? 1 : fmax(1, readings / FEW_READINGS);
    return (sizes){.fourier = grown(supply, 16, 0.3, 112, 4),
                   .factors = grown(supply, 5, 0.5, 16, 1),
                   .width = grown(supply, 32, 0.12, 64, 16),
                   .members = grown(supply, 6, -0.25, 0, 2),
                   .steps = grown(supply, 1600, 0.3, 8000, 10),
                   .episode_readings = grown(supply, 32, 0.17, 64, 4)};
}

static void choose(int *setting, int otherwise) {
    if (*setting == 0)
        *setting = otherwise;
}

/* Two for the sides of the main axis, two for those of any other numbers, and one for blanks. */
static int drifts_of(const banp_schema *schema) {
    int numbers = 0, optional = 0;
    for (int i = 0; i < schema->input_count; i++) {
        numbers += schema->inputs[i].kind != BANP_CATEGORY && !schema->inputs[i].auxiliary;
        optional += schema->inputs[i].may_be_blank;
    }
    return schema->output_count > 4
               ? 1
               : (numbers > 1 ? 4 : 2) + (optional > 0 && (optional > 1 || numbers != 1));
}

static void choose_architecture(const banp_run *run, const banp_basis_fit *basis,
                                banp_architecture *architecture) {
    sizes size = sizes_of(run);
    int outputs = run->schema->output_count;
    architecture->axes = basis->axis_count;
    architecture->knots = basis->most_knots;
    if (!run->options->from) {
        architecture->drifts = drifts_of(run->schema);
        architecture->seasons = basis->season_count;
        architecture->season_rows = basis->season_rows;
        architecture->harmonics = basis->harmonics;
    }
    int factors = BANP_MAX(size.factors, BANP_MIN(1 + outputs + basis->axis_count, MOST_FACTORS));
    if (architecture->latent_size)
        factors = BANP_MAX(1, BANP_MIN(factors, architecture->latent_size / 2 - outputs));
    choose(&architecture->factors, factors);
    int fourier =
        outputs == 1 ? size.fourier : BANP_MAX(BANP_MIN(size.fourier, 64), 16 * BANP_MIN(outputs, 4));
    choose(&architecture->latent_size, (1 + architecture->drifts) * outputs + architecture->factors +
                                           BANP_MIN(outputs, 4) * basis->harmonics +
                                           (basis->axis_count ? fourier : 0));
    choose(&architecture->components, BANP_VEC);
    choose(&architecture->members, size.members);
    if (architecture->encoder.count == 0)
        architecture->encoder = (banp_widths){2, {size.width, size.width}};
}

/* Roughly the operations in a step of all the members, in vector multiplications. */
static double step_work(const banp_run *run, const banp_settings *settings) {
    const banp_architecture *shape = &settings->architecture;
    int outputs = run->schema->output_count;
    double rows = fmin(settings->context_max + 1,
                       (double)run->tasks.offsets[run->tasks.count] / (double)run->tasks.count),
           n = rows * BANP_MIN(outputs, BANP_EPISODE_OUTPUTS);
    double algebra = n * n * (shape->latent_size + n / 2) * shape->components / BANP_VEC;
    double head = outputs * shape->factors + shape->encoder.width[0];
    double networks = rows * head * (32 * shape->axes + shape->encoder.width[0] / 4.0 + 10);
    return shape->members * (settings->batch * (algebra + networks) + 12 * head * shape->axes * shape->knots);
}

/* More readings repay more steps, but many inputs or outputs make each step dear. */
static int choose_steps(const banp_run *run, const banp_settings *settings) {
    double rows = row_count(run),
           useful = fmin(sizes_of(run).steps, run->along >= 0 ? FORECAST_STEPS : INFINITY);
    double affordable = fmin(MOST_WORK, WORK_PER_ROW * fmax(rows, 2000)) / step_work(run, settings);
    return (int)fmax(LEAST_STEPS, fmin(useful, affordable));
}

/* With several outputs an episode has more readings, lest z explain them all and the noise go unseen. */
banp_settings banp_full_choose_settings(const banp_run *run, const banp_basis_fit *basis) {
    banp_settings settings = run->options->settings;
    int outputs = run->schema->output_count;
    int readings = sizes_of(run).episode_readings * BANP_MIN(BANP_MAX(4, 2 * outputs), 7) / 4;
    choose_architecture(run, basis, &settings.architecture);
    if (settings.context_max < 0)
        settings.context_max = BANP_MAX(readings / outputs - 1, 3);
    choose(&settings.batch, 8);
    choose(&settings.steps, choose_steps(run, &settings));
    if (settings.rate == 0)
        settings.rate = 0.03;
    if (settings.validation < 0)
        settings.validation = settings.architecture.members < 3 ? 0.1 : 1.0 / settings.architecture.members;
    return settings;
}
