/* An input's profile, from a sample of the rows with that input set to each node in turn. */
#include "banp/predict.h"
#include "base/error.h"
#include "base/order.h"
#include "base/random.h"
#include "query/companions.h"
#include "report/effects.h"

/* The rows in a sample, unless there are so many nodes or inputs that they would make more than MOST_NUMBERS.
 */
enum { SAMPLE_ROWS = 400, FEWEST_ROWS = 32, MOST_NUMBERS = 1 << 21 };

typedef struct profiling {
    const banp_study *study;
    int input;
    size_t rows, nodes;
    double *places; /* [nodes] */
    double *weights,
        *slopes; /* [nodes]: each one's share of the table's values, and its weight in the line's slope */
    double *of_new,
        *of_own; /* [rows, nodes, outputs]: the predictions for a new task, and for the row's own */
} profiling;

/* Nodes are at quantiles, but keep apart, so that none of the range is bare. */
static size_t place_nodes(double *values, size_t count, double *places) {
    size_t distinct = 0;
    banp_sort(values, count);
    for (size_t i = 0; i < count && distinct <= BANP_PROFILE_NODES; i++)
        if (i == 0 || values[i] > values[i - 1]) {
            places[BANP_MIN(distinct, BANP_PROFILE_NODES - 1)] = values[i];
            distinct++;
        }
    for (size_t k = 0; distinct > BANP_PROFILE_NODES && k < BANP_PROFILE_NODES; k++)
        places[k] =
            0.7 * values[k * (count - 1) / (BANP_PROFILE_NODES - 1)] +
            0.3 * (values[0] + (values[count - 1] - values[0]) * (double)k / (BANP_PROFILE_NODES - 1));
    return BANP_MIN(distinct, BANP_PROFILE_NODES);
}

/* The profile is straight between its nodes, so each value counts toward the two around it. */
static void weigh_nodes(profiling *p, const double *values, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    for (size_t i = 0, k = 0; i < count; i++) {
        while (k + 2 < p->nodes && values[i] > p->places[k + 1])
            k++;
        double share = p->nodes > 1 ? (values[i] - p->places[k]) / (p->places[k + 1] - p->places[k]) : 0;
        for (size_t side = 0; side < BANP_MIN(p->nodes, 2); side++) {
            p->weights[k + side] += (side ? share : 1 - share) / (double)count;
            p->slopes[k + side] += (side ? share : 1 - share) * (values[i] - mean) / squares;
        }
    }
}

static void find_nodes(profiling *p, banp_arena arena) {
    const banp_study *study = p->study;
    const banp_column *column = &study->schema->inputs[p->input];
    double *values = BANP_TAKE(&arena, double, study->rows);
    size_t count = 0;
    for (size_t row = 0; row < study->rows; row++)
        count +=
            !isnan(values[count] = study->x[row * (size_t)study->schema->input_count + (size_t)p->input]);
    if (column->kind == BANP_CATEGORY) {
        for (size_t k = 0; k < p->nodes; k++)
            p->places[k] = (double)k;
        banp_sort(values, count);
    } else {
        p->nodes = place_nodes(values, count, p->places);
    }
    weigh_nodes(p, values, count);
}

static banp_status predict_nodes(const profiling *p, banp_arena arena, banp_error *error) {
    const banp_study *study = p->study;
    size_t inputs = (size_t)study->schema->input_count, points = p->rows * p->nodes,
           *tasks = BANP_TAKE(&arena, size_t, points);
    double *x = BANP_TAKE(&arena, double, points *inputs);
    banp_random random = {0};
    for (size_t i = 0; i < p->rows; i++) {
        size_t first = i * study->rows / p->rows,
               row = first + banp_random_below(&random, (i + 1) * study->rows / p->rows - first);
        for (size_t k = 0, point = i * p->nodes; k < p->nodes; k++, point++) {
            memcpy(x + point * inputs, study->x + row * inputs, inputs * sizeof *x);
            x[point * inputs + (size_t)p->input] = p->places[k];
            tasks[point] = study->tasks[row];
        }
    }
    banp_companions_settle(study->schema, x, points);
    BANP_TRY(
        banp_predictor_run(study->predictor, tasks, x, points, &(banp_prediction){.mean = p->of_own}, error));
    for (size_t point = 0; point < points; point++)
        tasks[point] = BANP_NO_TASK;
    return banp_predictor_run(study->predictor, tasks, x, points, &(banp_prediction){.mean = p->of_new},
                              error);
}

/* The mean over the rows of a slope, or of the rise to one node, with the error of their being a sample. */
static banp_coefficient contrast(const profiling *p, size_t output, const size_t *node) {
    size_t outputs = (size_t)p->study->schema->output_count;
    double mean = 0, squares = 0, rows = (double)p->rows;
    for (size_t i = 0; i < p->rows; i++) {
        const double *curve = p->of_new + i * p->nodes * outputs + output;
        double own = node ? curve[*node * outputs] - curve[0] : 0;
        for (size_t k = 0; !node && k < p->nodes; k++)
            own += p->slopes[k] * (curve[k * outputs] - curve[0]);
        double gap = own - mean;
        mean += gap / (double)(i + 1);
        squares += gap * (own - mean);
    }
    return (banp_coefficient){mean, squares / rows / rows * (1 - rows / (double)p->study->rows), 1};
}

static double mean_variance(const profiling *p, size_t output) {
    size_t outputs = (size_t)p->study->schema->output_count;
    double total = 0;
    for (size_t i = 0; i < p->rows; i++) {
        const double *curve = p->of_own + i * p->nodes * outputs + output;
        double mean = 0;
        for (size_t k = 0; k < p->nodes; k++)
            mean += p->weights[k] * curve[k * outputs];
        for (size_t k = 0; k < p->nodes; k++)
            total += p->weights[k] * pow(curve[k * outputs] - mean, 2);
    }
    return total / (double)p->rows;
}

/* Of all the predictions along the input. With long tails it can pass the variance of the table's readings.
 */
static double model_variance(const profiling *p, size_t output) {
    size_t outputs = (size_t)p->study->schema->output_count;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < p->rows * p->nodes; i++)
        mean += p->weights[i % p->nodes] * p->of_own[i * outputs + output] / (double)p->rows;
    for (size_t i = 0; i < p->rows * p->nodes; i++)
        squares += p->weights[i % p->nodes] * pow(p->of_own[i * outputs + output] - mean, 2);
    return squares / (double)p->rows;
}

static void summarise(const profiling *p, size_t output) {
    const banp_schema *schema = p->study->schema;
    banp_effect *effect = &p->study->effects->of[output * (size_t)schema->input_count + (size_t)p->input];
    bool category = schema->inputs[p->input].kind == BANP_CATEGORY;
    effect->count = (int)BANP_MAX(p->nodes, 1);
    effect->importance = mean_variance(p, output) /
                         fmax(p->study->effects->shares[output].variance, model_variance(p, output));
    effect->coefficients[0] = p->nodes > 1 ? contrast(p, output, NULL) : (banp_coefficient){NAN, NAN, 1};
    for (size_t k = 0; k < p->nodes; k++) {
        effect->nodes[k] = p->places[k];
        effect->profile[k] = 0;
        for (size_t i = 0; i < p->rows; i++)
            effect->profile[k] +=
                p->of_new[(i * p->nodes + k) * (size_t)schema->output_count + output] / (double)p->rows;
        if (category)
            effect->coefficients[k] = contrast(p, output, &k);
    }
}

banp_status banp_study_profile(const banp_study *study, int input, banp_arena arena, banp_error *error) {
    const banp_schema *schema = study->schema;
    size_t outputs = (size_t)schema->output_count;
    size_t nodes = schema->inputs[input].kind == BANP_CATEGORY ? (size_t)schema->inputs[input].category_count
                                                               : BANP_PROFILE_NODES;
    size_t affordable =
        MOST_NUMBERS / (nodes * ((size_t)schema->input_count * (size_t)schema->input_count / 8 + outputs));
    profiling p = {.study = study,
                   .input = input,
                   .rows = BANP_MIN(study->rows, BANP_MAX(FEWEST_ROWS, BANP_MIN(SAMPLE_ROWS, affordable))),
                   .nodes = nodes};
    p.places = BANP_TAKE_ZEROED(&arena, double, 3 * nodes);
    p.weights = p.places + nodes;
    p.slopes = p.weights + nodes;
    p.of_new = BANP_TAKE(&arena, double, 2 * p.rows * nodes * outputs);
    p.of_own = p.of_new + p.rows * nodes * outputs;
    find_nodes(&p, arena);
    BANP_TRY(predict_nodes(&p, arena, error));
    for (size_t j = 0; j < outputs; j++)
        summarise(&p, j);
    return BANP_OK;
}
