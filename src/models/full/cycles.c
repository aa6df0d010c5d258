/* Finding the cycles that all tasks share along an axis. Training prunes those that do not help, so the test
 * for one can be lenient. Frequencies are in turns for each unit of the scaled input, whose range is 2. */
#include "base/error.h"
#include "base/memory.h"
#include "models/full/basis_fit.h"
#include "models/points.h"

#include <stdlib.h>

enum {
    BINS = 4096,
    OVERSAMPLING = 4,
    REFINEMENT = 16,
    LEAST_CYCLES = 3, /* in the range; the splines follow anything slower */
    BINS_PER_CYCLE = 3,
    SEARCHED_OUTPUTS = 3,
};

/* A cycle must explain this share of the variance between bins, and so many times what chance gives one
 * frequency. */
#define LEAST_SHARE 0.1
#define LEAST_EXCESS 8.0
#define DAYS_IN_YEAR 365.2425
/* Standardised outputs past this are left out, as blanks are. */
#define WILD_OUTPUT 6

/* The rows near one position. Then, in a scan, a phase there and its step as complex numbers. */
typedef struct bin {
    double position, value, count;
    double real, imaginary, step_real, step_imaginary;
} bin;

typedef struct peak {
    double frequency, share;
} peak;

double banp_rough_latent(const banp_run *run, size_t row, int output) {
    const banp_schema *schema = run->schema;
    banp_points point = {run->tasks.x + row * (size_t)schema->feature_count,
                         run->tasks.y + row * (size_t)schema->output_count, 1};
    if (isnan(point.y[output]))
        return NAN;
    banp_observation seen = banp_points_observation(schema, point, output);
    return banp_is_plain(&seen) ? seen.y : banp_likelihood_of(seen.column)->tilt(&seen, 0, 1, 0.01).mean;
}

/* Pools one output, less each task's mean, and returns the number of bins in use, which come first. */
static int pool(const banp_run *run, const float *fields, int feature, int output, bin *bins) {
    const banp_tasks *tasks = &run->tasks;
    size_t inputs = (size_t)run->schema->feature_count;
    for (int i = 0; i < BINS; i++)
        bins[i] = (bin){0};
    for (size_t t = 0; t < tasks->count; t++) {
        double sum = 0, count = 0;
        for (size_t row = tasks->offsets[t]; row < tasks->offsets[t + 1]; row++) {
            double value = banp_rough_latent(run, row, output);
            sum += fabs(value) < WILD_OUTPUT ? value : 0;
            count += fabs(value) < WILD_OUTPUT;
        }
        for (size_t row = tasks->offsets[t]; row < tasks->offsets[t + 1]; row++) {
            double z =
                (tasks->x[row * inputs + feature] - fields[BANP_INPUT_CENTER]) * fields[BANP_INPUT_SCALE];
            double value = banp_rough_latent(run, row, output);
            if (!(fabs(value) < WILD_OUTPUT && fabs(z) < 1))
                continue;
            bin *own = &bins[(int)((z + 1) / 2 * BINS)];
            own->position += z;
            own->value += value - sum / count;
            own->count++;
        }
    }
    int used = 0;
    for (int i = 0; i < BINS; i++)
        if (bins[i].count > 0)
            bins[used++] =
                (bin){.position = bins[i].position / bins[i].count, .value = bins[i].value / bins[i].count};
    return used;
}

/* Takes out a straight line, and returns the sum of squares that is left. */
static double detrend(bin *bins, int count) {
    double z = 0, y = 0, zz = 0, zy = 0, squares = 0;
    for (const bin *b = bins; b < bins + count; b++) {
        z += b->position / count;
        y += b->value / count;
        zz += b->position * b->position / count;
        zy += b->position * b->value / count;
    }
    for (bin *b = bins; b < bins + count; b++) {
        b->value -= y + (zy - z * y) / (zz - z * z) * (b->position - z);
        squares += b->value * b->value;
    }
    return squares;
}

/* The highest of the periodogram at first, first + step, … */
static peak scan(bin *bins, int count, double squares, double first, double step, int steps) {
    for (bin *b = bins; b < bins + count; b++) {
        b->real = b->value * cos(2 * BANP_PI * first * b->position);
        b->imaginary = b->value * sin(2 * BANP_PI * first * b->position);
        b->step_real = cos(2 * BANP_PI * step * b->position);
        b->step_imaginary = sin(2 * BANP_PI * step * b->position);
    }
    peak best = {0, 0};
    for (int i = 0; i < steps; i++) {
        double real = 0, imaginary = 0;
        for (bin *b = bins; b < bins + count; b++) {
            double turned = b->real * b->step_real - b->imaginary * b->step_imaginary;
            real += b->real;
            imaginary += b->imaginary;
            b->imaginary = b->real * b->step_imaginary + b->imaginary * b->step_real;
            b->real = turned;
        }
        double share = 2 * (real * real + imaginary * imaginary) / (count * squares);
        if (share > best.share)
            best = (peak){first + i * step, share};
    }
    return best;
}

static peak find_peak(bin *bins, int count) {
    const peak none = {0, 0};
    int steps = (count / BINS_PER_CYCLE - LEAST_CYCLES) * OVERSAMPLING;
    if (steps <= 0)
        return none;
    double squares = detrend(bins, count), step = 0.5 / OVERSAMPLING;
    peak best = scan(bins, count, squares, LEAST_CYCLES / 2.0, step, steps);
    if (best.share < LEAST_SHARE || best.share * count / 2 < LEAST_EXCESS)
        return none;
    return scan(bins, count, squares, best.frequency - step, step / REFINEMENT, 2 * REFINEMENT + 1);
}

/* A year, half of one, a week and a day: those that the range holds and that the dates can resolve. */
static void use_calendar(const banp_run *run, const float *fields, banp_axis_fit *axis) {
    static const double periods[BANP_CYCLE_COUNT] = {DAYS_IN_YEAR, DAYS_IN_YEAR / 2, 7, 1};
    double days_per_unit = run->schema->inputs[axis->column].scale / fields[BANP_INPUT_SCALE],
           finest = INFINITY;
    size_t inputs = (size_t)run->schema->input_count;
    const double *days = run->data->x + axis->column;
    for (size_t row = 1; row < run->data->offsets[run->data->task_count]; row++) {
        double apart = fabs(days[row * inputs] - days[(row - 1) * inputs]);
        finest = apart > 0 ? fmin(finest, apart) : finest;
    }
    for (int i = 0, found = 0; i < BANP_CYCLE_COUNT; i++)
        if (periods[i] <= 2.1 * days_per_unit && periods[i] > 2.1 * finest)
            axis->cycles[found++] = (float)(days_per_unit / periods[i]);
}

banp_status banp_cycles_find(const banp_run *run, const float *fields, banp_axis_fit *axis,
                             banp_error *error) {
    const banp_column *column = &run->schema->inputs[axis->column];
    if (column->kind == BANP_DATE) {
        use_calendar(run, fields, axis);
        return BANP_OK;
    }
    bin *bins = banp_allocate(BINS, sizeof *bins);
    if (!bins)
        return BANP_FAIL_MEMORY(error);
    peak best = {0, 0};
    for (int output = 0; output < BANP_MIN(run->schema->output_count, SEARCHED_OUTPUTS); output++) {
        peak found = find_peak(bins, pool(run, fields, column->feature, output, bins));
        best = found.share > best.share ? found : best;
    }
    for (int harmonic = 1; harmonic <= BANP_CYCLE_COUNT; harmonic++)
        axis->cycles[harmonic - 1] = (float)(harmonic * best.frequency);
    free(bins);
    return BANP_OK;
}
