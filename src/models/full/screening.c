/* Which of many numeric inputs matter. Forward selection fits each output by a parabola in one input after
 * another: within tasks for an input that varies there, and between them for one that does not. */
#include "base/error.h"
#include "base/memory.h"
#include "models/full/basis_fit.h"

#include <stdlib.h>

enum {
    FEW_INPUTS = 8,
    MOST_CELLS = 1 << 21,
    MOST_ROWS = 1 << 14,
    LONGEST_TASK = 256,
    SCREENED_OUTPUTS = 4,
    MOST_PICKS = 24,
    POWERS = 2
};

/* Before the data, so many inputs are expected to matter. */
#define EXPECTED_INPUTS 4.0

/* Some rows, as deviations from their tasks' means; or else those means, less their own. */
typedef struct sample {
    const banp_run *run;
    bool between;
    size_t rows, tasks;
    size_t *row_list, *ends; /* ends[tasks] */
    size_t size;             /* of a column */
    float *terms;            /* [input_count, POWERS, size] */
    float *residuals;        /* [size] */
} sample;

static bool is_number(const banp_column *column) {
    return column->kind != BANP_CATEGORY && !column->auxiliary && !column->derived;
}

static void choose_rows(sample *s, size_t most) {
    const banp_tasks *tasks = &s->run->tasks;
    size_t stride = BANP_MIN(tasks->offsets[tasks->count], tasks->count * LONGEST_TASK) / most + 1;
    for (size_t t = 0; t < tasks->count && s->rows < most; t += stride) {
        size_t length = tasks->offsets[t + 1] - tasks->offsets[t],
               count = BANP_MIN(BANP_MIN(length, LONGEST_TASK), most - s->rows);
        for (size_t i = 0; i < count; i++)
            s->row_list[s->rows++] = tasks->offsets[t] + i * length / count;
        s->ends[s->tasks++] = s->rows;
    }
}

/* From values[rows], where NaN is a blank, to a column of the sample. */
static void center(const sample *s, float *values) {
    double total = 0;
    for (size_t t = 0, first = 0; t < s->tasks; first = s->ends[t++]) {
        double mean = 0, count = 0;
        for (size_t i = first; i < s->ends[t]; i++)
            mean += isnan(values[i]) ? 0 : (values[i] - mean) / ++count;
        for (size_t i = first; !s->between && i < s->ends[t]; i++)
            values[i] = isnan(values[i]) ? 0 : (float)(values[i] - mean);
        if (s->between)
            total += values[t] = (float)mean;
    }
    for (size_t t = 0; s->between && t < s->tasks; t++)
        values[t] -= (float)(total / (double)s->tasks);
}

static double dot(const sample *s, const float *a, const float *b) {
    double sum = 0;
    for (size_t i = 0; i < s->size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Takes the part along a unit vector out of `values`. */
static void remove_part(const sample *s, const float *unit, float *values) {
    float part = (float)dot(s, unit, values);
    for (size_t i = 0; i < s->size; i++)
        values[i] -= part * unit[i];
}

static float *terms_of(const sample *s, int input, int power) {
    return s->terms + (size_t)(input * POWERS + power) * s->rows;
}

/* Orthonormal, or 0 where there is nothing to see. */
static void make_terms(const sample *s, int input) {
    const float *x = s->run->tasks.x + s->run->schema->inputs[input].feature;
    for (int power = 0; power < POWERS; power++) {
        float *term = terms_of(s, input, power);
        for (size_t i = 0; i < s->rows; i++) {
            float value = fmaxf(-4, fminf(x[s->row_list[i] * (size_t)s->run->schema->feature_count], 4));
            term[i] = power ? value * value : value;
        }
        center(s, term);
        if (power)
            remove_part(s, terms_of(s, input, 0), term);
        double length = sqrt(dot(s, term, term));
        for (size_t i = 0; i < s->size; i++)
            term[i] = length > 1e-2 ? (float)(term[i] / length) : 0;
    }
}

static bool is_screened(const sample *s, int input) {
    return is_number(&s->run->schema->inputs[input]) && s->run->schema->inputs[input].per_task == s->between;
}

/* An input's strength is half of its χ² against what the stronger ones leave. */
static void select_forward(const sample *s, int output, double *strengths) {
    for (size_t i = 0; i < s->rows; i++) {
        double y = banp_rough_latent(s->run, s->row_list[i], output);
        s->residuals[i] = fabs(y) < 6 ? (float)y : NAN;
    }
    center(s, s->residuals);
    double freedom = s->between ? (double)s->tasks - 1 : (double)(s->rows - s->tasks), most = INFINITY;
    for (int pick = 0; pick < MOST_PICKS && most > log(s->run->schema->input_count) + 3; pick++) {
        double total = dot(s, s->residuals, s->residuals) + 1e-12;
        int best = 0;
        most = 0;
        for (int i = 0; i < s->run->schema->input_count; i++) {
            double share = 0;
            for (int power = 0; is_screened(s, i) && power < POWERS; power++)
                share += pow(dot(s, terms_of(s, i, power), s->residuals), 2) / total;
            double strength = -(freedom - POWERS * pick) / 2 * log1p(-fmin(share, 0.999));
            strengths[i] = fmax(strengths[i], strength);
            best = strength > most ? i : best;
            most = fmax(strength, most);
        }
        for (int power = 0; most > 0 && power < POWERS; power++)
            remove_part(s, terms_of(s, best, power), s->residuals);
    }
}

static void screen(sample *s, double *strengths) {
    s->size = s->between ? s->tasks : s->rows;
    for (int i = 0; i < s->run->schema->input_count; i++)
        if (is_screened(s, i))
            make_terms(s, i);
    int outputs = s->run->schema->output_count, count = BANP_MIN(outputs, SCREENED_OUTPUTS);
    for (int j = 0; j < count; j++)
        select_forward(s, j * outputs / count, strengths);
}

/* The chance that an input matters, with a floor that lets many weak ones matter together. */
static float relevance_of(double strength, int numbers) {
    double prior = EXPECTED_INPUTS / numbers, odds = prior * exp(fmin(strength - 3, 30));
    return (float)fmin(1, odds / (1 + odds) + pow((double)FEW_INPUTS / numbers, 2));
}

banp_status banp_inputs_screen(const banp_run *run, float *relevance, double *strengths, banp_error *error) {
    int inputs = run->schema->input_count, numbers = 0;
    for (int i = 0; i < inputs; i++) {
        numbers += is_number(&run->schema->inputs[i]);
        relevance[i] = 1;
    }
    if (numbers <= FEW_INPUTS)
        return BANP_OK;
    size_t most =
        BANP_MIN(BANP_MIN(MOST_ROWS, MOST_CELLS / (size_t)inputs), run->tasks.offsets[run->tasks.count]);
    sample s = {.run = run,
                .row_list = banp_allocate(2 * most, sizeof(size_t)),
                .residuals = banp_allocate(most * (size_t)(inputs * POWERS + 1), sizeof(float))};
    banp_status status = s.row_list && s.residuals ? BANP_OK : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        s.ends = s.row_list + most;
        s.terms = s.residuals + most;
        choose_rows(&s, most);
        screen(&s, strengths);
        s.between = true;
        screen(&s, strengths);
        for (int i = 0; i < inputs; i++)
            relevance[i] = is_number(&run->schema->inputs[i]) ? relevance_of(strengths[i], numbers) : 1;
    }
    free(s.row_list);
    free(s.residuals);
    return status;
}
