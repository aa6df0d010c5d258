#include "models/full/basis_fit.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/order.h"
#include "likelihood/censoring.h"
#include "models/full/edges.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_SIZE = 1 << 16,
    QUANTILE_KNOTS = 48,
    KNOTS_OF_ALL_AXES = 1536,
    LEAST_KNOT_LIMIT = 24,
    GRID_REPEATS = 3, /* values that recur so often on average lie on a grid, and each gets a knot */
    SMOOTHING_PASSES = 4,
    MOST_AXES = 12,
    SEARCHED_AXES = 4, /* with more, only dates get cycles */
};

/* A standardised input past this is a glitch, and sets no range. */
#define WILD_INPUT 12.0F
/* How far an input that is no axis is extrapolated. */
#define OTHER_LIMIT 3.0F
/* An ordinary new task often lies past the range of a few, so theirs widens by this over their number. */
#define TASK_MARGIN 8.0F
/* The effects of events add up, so they are trusted for half of their range past it. */
#define EFFECT_MARGIN 1.0F
#define LARGEST_STEP 0.1F
#define AXIS_RELEVANCE 0.3F

static size_t row_count(const banp_run *run) {
    return run->tasks.offsets[run->tasks.count];
}

static float value_at(const banp_run *run, size_t row, int feature) {
    return run->tasks.x[row * (size_t)run->schema->feature_count + (size_t)feature];
}

static const float *old_row(const banp_run *run, int tensor, int row, int width) {
    banp_member old = banp_model_member(run->options->from, 0);
    return banp_full_tensor(&old, tensor) + banp_matrix_size(row, width);
}

static void fit_number(const banp_run *run, int column, float *fields) {
    float low = WILD_INPUT, high = -WILD_INPUT;
    for (size_t row = 0; row < row_count(run); row++) {
        float value = value_at(run, row, run->schema->inputs[column].feature);
        if (run->options->from || fabsf(value) <= WILD_INPUT) {
            low = BANP_MIN(low, value);
            high = BANP_MAX(high, value);
        }
    }
    fields[BANP_INPUT_CENTER] = (low + high) / 2;
    fields[BANP_INPUT_SCALE] = high > low ? 2 / (high - low) : 1;
    fields[BANP_INPUT_LIMIT] = run->schema->inputs[column].derived ? BANP_AXIS_LIMIT : OTHER_LIMIT;
    if (run->options->from) {
        int feature = run->options->from->schema->inputs[column].feature;
        memcpy(fields, old_row(run, BANP_FULL_INPUTS, feature, BANP_INPUT_FIELDS),
               BANP_INPUT_FIELDS * sizeof *fields);
    }
    float margin = run->schema->inputs[column].derived ? EFFECT_MARGIN
                   : run->schema->inputs[column].per_task && high > low
                       ? TASK_MARGIN / (float)run->tasks.count
                       : 0;
    low = (low - fields[BANP_INPUT_CENTER]) * fields[BANP_INPUT_SCALE] - margin;
    high = (high - fields[BANP_INPUT_CENTER]) * fields[BANP_INPUT_SCALE] + margin;
    fields[BANP_INPUT_LOW] = fminf(fields[BANP_INPUT_LOW], low);
    fields[BANP_INPUT_HIGH] = fmaxf(fields[BANP_INPUT_HIGH], high);
}

static void fit_inputs(const banp_run *run, banp_basis_fit *basis) {
    for (int i = 0; i < run->schema->input_count; i++) {
        const banp_column *column = &run->schema->inputs[i];
        if (column->kind != BANP_CATEGORY && !column->auxiliary) /* whose scale of 0 hides it */
            fit_number(run, i, basis->inputs[column->feature]);
        for (int c = 0; column->kind == BANP_CATEGORY && c < column->category_count; c++) {
            float *fields = basis->inputs[column->feature + c];
            fields[BANP_INPUT_SCALE] = fields[BANP_INPUT_LIMIT] = fields[BANP_INPUT_HIGH] = 1;
        }
    }
}

/* The old model's axis for a column, or NULL. */
static const float *old_axis(const banp_run *run, int column) {
    const banp_model *old = run->options->from;
    banp_full_shape shape = banp_full_shape_of(&old->network);
    for (int a = 0; a < shape.axes; a++) {
        const float *axis = old_row(run, BANP_FULL_AXES, a, BANP_AXIS_KNOTS + shape.knots);
        if (axis[BANP_AXIS_INPUT] == (float)old->schema->inputs[column].feature)
            return axis;
    }
    return NULL;
}

static bool is_axis(const banp_run *run, const banp_basis_fit *basis, int index) {
    const banp_column *column = &run->schema->inputs[index];
    const float *fields = basis->inputs[column->feature];
    if (run->options->from)
        return old_axis(run, index) != NULL;
    return column->kind != BANP_CATEGORY && !column->per_task && !column->derived &&
           fields[BANP_INPUT_HIGH] > fields[BANP_INPUT_LOW];
}

/* Both ends of the range, a sample of the values inside it, and any old knots, sorted. */
static size_t sample_axis(const banp_run *run, const float *fields, int column, double *values) {
    size_t rows = row_count(run), count = 0;
    banp_random random = banp_random_stream(0, (uint64_t)column);
    values[count++] = fields[BANP_INPUT_LOW];
    values[count++] = fields[BANP_INPUT_HIGH];
    for (size_t i = 0; i < BANP_MIN(rows, SAMPLE_SIZE); i++) {
        size_t row = rows > SAMPLE_SIZE ? banp_random_below(&random, rows) : i;
        float z = (value_at(run, row, run->schema->inputs[column].feature) - fields[BANP_INPUT_CENTER]) *
                  fields[BANP_INPUT_SCALE];
        if (z >= fields[BANP_INPUT_LOW] && z <= fields[BANP_INPUT_HIGH] &&
            !banp_feature_is_blank(&run->schema->inputs[column],
                                   run->tasks.x + row * (size_t)run->schema->feature_count))
            values[count++] = z;
    }
    if (run->options->from) {
        const float *axis = old_axis(run, column);
        for (int i = 0;
             i < run->options->from->network.architecture.knots && (float)i < axis[BANP_AXIS_KNOT_COUNT]; i++)
            values[count++] = axis[BANP_AXIS_KNOTS + i];
    }
    banp_sort(values, count);
    return count;
}

/* Moves the knots to the front of the sorted values: one every `step` values, and wherever the last is out of
 * reach. */
static size_t keep_knots(double *values, size_t count, size_t step) {
    size_t kept = 1, last = 0;
    for (size_t i = 1; i < count; i++) {
        bool due = i + 1 == count || i - last >= step || values[i + 1] - values[kept - 1] > BANP_KNOT_RADIUS;
        if (due && values[i] > values[kept - 1]) {
            values[kept++] = values[i];
            last = i;
        }
    }
    return kept;
}

/* A sample's quantiles are ragged, which would put ripples in a function of the rank. The knots beside a gap
 * stay. */
static void smooth_knots(float *knots, int count) {
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        for (int i = 1; i + 1 < count; i++)
            if (BANP_MAX(knots[i] - knots[i - 1], knots[i + 1] - knots[i]) < 1.5F * BANP_KNOT_RADIUS)
                knots[i] = (knots[i - 1] + 2 * knots[i] + knots[i + 1]) / 4;
}

/* About 24 for 600 values, and 48 for 10,000. */
static size_t quantile_knots(size_t values) {
    return (size_t)fmin(QUANTILE_KNOTS, 5 * pow((double)values, 0.25));
}

static void place_knots(double *values, size_t count, size_t limit, banp_axis_fit *axis) {
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += values[i] > values[i - 1];
    bool grid = distinct <= limit && count > GRID_REPEATS * distinct;
    size_t kept =
        keep_knots(values, count, grid ? 1 : count / BANP_MIN(quantile_knots(count), limit / 2) + 1);
    size_t placed = BANP_MAX(2, BANP_MIN(kept, limit));
    for (size_t i = 0; i < placed; i++)
        axis->knots[i] = (float)values[i * (kept - 1) / (placed - 1)];
    axis->knot_count = (int)placed;
    axis->grid = grid;
    if (!grid)
        smooth_knots(axis->knots, axis->knot_count);
}

static banp_status fit_axes(const banp_run *run, banp_basis_fit *basis, double *values, banp_error *error) {
    int wanted = run->options->from ? 0 : run->options->settings.architecture.knots;
    int limit =
        wanted ? wanted : BANP_MAX(LEAST_KNOT_LIMIT, KNOTS_OF_ALL_AXES / BANP_MAX(basis->axis_count, 1));
    for (banp_axis_fit *axis = basis->axes; axis < basis->axes + basis->axis_count; axis++) {
        const banp_column *column = &run->schema->inputs[axis->column];
        float *fields = basis->inputs[column->feature];
        fields[BANP_INPUT_LIMIT] = BANP_AXIS_LIMIT;
        size_t count = sample_axis(run, fields, axis->column, values);
        place_knots(values, count, (size_t)BANP_MAX(2, BANP_MIN(limit, BANP_MAX_FULL_LATENT)), axis);
        basis->most_knots = BANP_MAX(basis->most_knots, axis->knot_count);
        if (run->options->from)
            memcpy(axis->cycles, old_axis(run, axis->column) + BANP_AXIS_CYCLES, sizeof axis->cycles);
        else if (column->kind == BANP_DATE || basis->axis_count <= SEARCHED_AXES ||
                 axis->column == run->along)
            BANP_TRY(banp_cycles_find(run, fields, axis, error));
        if (!run->options->from && (column->kind == BANP_DATE || axis == basis->axes + basis->main_axis))
            BANP_TRY(banp_seasons_find(run, axis, basis, error));
    }
    if (run->options->from)
        banp_seasons_inherit(run, basis);
    return BANP_OK;
}

/* Readings that tie would otherwise reward a noise of 0 without limit. Rounding to a step has the std step /
 * √12. A few distinct values, such as a flag's, say little of a step, so it is capped. */
static float fit_rounding(const banp_run *run, int output, double *values) {
    size_t count = 0, outputs = (size_t)run->schema->output_count;
    for (size_t row = 0; row < row_count(run); row += row_count(run) / SAMPLE_SIZE + 1) {
        int side = banp_unpack_reading(run->tasks.y[row * outputs + (size_t)output], &values[count]);
        count += !isnan(values[count]) && !side && run->schema->outputs[output].likelihood == BANP_CONTINUOUS;
    }
    banp_sort(values, count);
    float step = INFINITY;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[i - 1])
            step = fminf(step, (float)(values[i] - values[i - 1]));
    return isinf(step) ? 0 : fminf(step, LARGEST_STEP) / sqrtf(12);
}

/* A task may change along the forecast's input, or else along the first date, or else along the first axis.
 */
static int main_axis_of(const banp_run *run, const banp_basis_fit *basis) {
    int axis = 0, best = 0;
    for (int a = 0; a < basis->axis_count; a++) {
        int column = basis->axes[a].column,
            rank = column == run->along ? 2 : run->schema->inputs[column].kind != BANP_NUMBER;
        axis = rank > best ? a : axis;
        best = BANP_MAX(rank, best);
    }
    return axis;
}

static bool has_two_values(const banp_run *run, int index) {
    const banp_column *column = &run->schema->inputs[index];
    for (size_t row = 0; row < run->data->offsets[run->data->task_count]; row++) {
        double value = run->data->x[row * (size_t)run->schema->input_count + (size_t)index];
        if (value > column->low && value < column->high)
            return false;
    }
    return true;
}

/* The strongest of the inputs that could be axes, if they are too many. One of two values needs no splines,
 * unless it is the only one. `order` has room for a key of each input. */
static void choose_axes(const banp_run *run, const double *strengths, banp_sort_key *order,
                        banp_basis_fit *basis) {
    int wanted = run->options->settings.architecture.axes;
    size_t count = 0, kept = 0, most = wanted ? (size_t)wanted : MOST_AXES;
    for (int i = 0; i < run->schema->input_count; i++) {
        bool needed = i == run->along || run->options->from;
        if (is_axis(run, basis, i))
            order[count++] = (banp_sort_key){needed                   ? -INFINITY
                                             : has_two_values(run, i) ? INFINITY
                                                                      : -strengths[i],
                                             (size_t)i};
    }
    banp_sort_keys(order, count);
    for (; kept < BANP_MIN(count, most); kept++) {
        bool useful = order[kept].value == -INFINITY ||
                      (order[kept].value < INFINITY && basis->relevance[order[kept].row] > AXIS_RELEVANCE);
        if (kept > 0 && !useful)
            break;
        order[kept].value = 0;
    }
    banp_sort_keys(order, kept);
    for (size_t a = 0; a < kept; a++)
        basis->axes[basis->axis_count++].column = (int)order[a].row;
    basis->main_axis = main_axis_of(run, basis);
}

static banp_status fit_all(const banp_run *run, banp_basis_fit *basis, double *values, banp_error *error) {
    banp_sort_key order[BANP_MAX_INPUTS];
    fit_inputs(run, basis);
    BANP_TRY(banp_inputs_screen(run, basis->relevance, values, error));
    choose_axes(run, values, order, basis);
    for (int j = 0; j < run->schema->output_count; j++)
        basis->rounding[j] = fit_rounding(run, j, values);
    return fit_axes(run, basis, values, error);
}

banp_status banp_basis_fit_create(const banp_run *run, banp_basis_fit *basis, banp_error *error) {
    size_t columns = (size_t)run->schema->input_count;
    *basis =
        (banp_basis_fit){.inputs = banp_allocate((size_t)run->schema->feature_count, sizeof *basis->inputs),
                         .relevance = banp_allocate(columns, sizeof(float)),
                         .rounding = banp_allocate((size_t)run->schema->output_count, sizeof(float)),
                         .axes = banp_allocate(columns, sizeof *basis->axes)};
    double *values = banp_allocate(SAMPLE_SIZE + BANP_MAX_FULL_LATENT + 2, sizeof *values);
    banp_status status = basis->inputs && basis->relevance && basis->rounding && basis->axes && values
                             ? fit_all(run, basis, values, error)
                             : BANP_FAIL_MEMORY(error);
    free(values);
    return status;
}

void banp_basis_fit_free(banp_basis_fit *basis) {
    free(basis->inputs);
    free(basis->relevance);
    free(basis->rounding);
    free(basis->axes);
}

void banp_basis_fit_write(const banp_basis_fit *basis, const banp_schema *schema, const banp_network *network,
                          float *weights) {
    banp_full_shape shape = banp_full_shape_of(network);
    memcpy(weights + network->slots[BANP_FULL_ROUNDING], basis->rounding,
           (size_t)shape.outputs * sizeof(float));
    for (int i = 0; i < shape.inputs; i++)
        memcpy(weights + network->slots[BANP_FULL_INPUTS] + banp_matrix_size(i, BANP_INPUT_FIELDS),
               basis->inputs[i], sizeof basis->inputs[i]);
    for (int a = 0; a < shape.axes; a++) {
        const banp_axis_fit *axis = &basis->axes[a];
        float *row =
            weights + network->slots[BANP_FULL_AXES] + banp_matrix_size(a, BANP_AXIS_KNOTS + shape.knots);
        row[BANP_AXIS_INPUT] = (float)schema->inputs[axis->column].feature;
        row[BANP_AXIS_KNOT_COUNT] = (float)axis->knot_count;
        memcpy(row + BANP_AXIS_CYCLES, axis->cycles, sizeof axis->cycles);
        memcpy(row + BANP_AXIS_KNOTS, axis->knots, (size_t)axis->knot_count * sizeof *row);
        const float *fields = basis->inputs[schema->inputs[axis->column].feature];
        banp_full_edges_start(network, a, fields[BANP_INPUT_LOW], fields[BANP_INPUT_HIGH], true, weights);
    }
    float *unseen = weights + network->slots[BANP_FULL_UNSEEN];
    for (int s = 0; s < shape.seasons; s++) {
        const banp_season_fit *season = &basis->seasons[s];
        memcpy(weights + network->slots[BANP_FULL_SEASONS] + banp_matrix_size(s, BANP_SEASON_FIELDS),
               season->fields, sizeof season->fields);
        for (int node = 0; node < (int)season->fields[BANP_SEASON_NODES]; node++)
            *unseen++ = season->unseen[node];
    }
}
