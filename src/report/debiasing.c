/* Regressing the model's errors on its inputs: within tasks on those that vary there, and then between tasks
 * on the constant ones. A group of tasks is one cluster. */
#include "models/points.h"
#include "report/effects.h"

/* A term is a feature, but not a first category, which the others are measured from. */
typedef struct term {
    int input, level;
} term;

static int list_terms(const banp_schema *schema, bool per_task, term *terms) {
    int count = 0;
    for (int i = 0; i < schema->input_count; i++) {
        const banp_column *column = &schema->inputs[i];
        bool category = column->kind == BANP_CATEGORY;
        for (int level = category; !column->auxiliary && column->per_task == per_task &&
                                   level < (category ? column->category_count : 1);
             level++)
            terms[count++] = (term){i, level};
    }
    return count;
}

static void write_terms(const banp_study *study, size_t row, const term *terms, int count, double *z,
                        banp_arena arena) {
    const banp_schema *schema = study->schema;
    const float *features =
        banp_points_encode(schema, study->x + row * (size_t)schema->input_count, NULL, 1, &arena).x;
    for (int k = 0; k < count; k++)
        z[k] = features[schema->inputs[terms[k].input].feature + terms[k].level];
}

static void correct(const banp_study *study, int output, const term *terms, int count,
                    const banp_coefficient *found) {
    for (int k = 0; k < count; k++) {
        const banp_column *column = &study->schema->inputs[terms[k].input];
        const banp_effect *effect = &study->effects->of[output * study->schema->input_count + terms[k].input];
        double unit = column->kind == BANP_CATEGORY ? 1 : column->scale;
        banp_coefficient *own = &effect->coefficients[terms[k].level];
        if (effect->count)
            *own = (banp_coefficient){own->value + found[k].value / unit,
                                      own->variance + found[k].variance / (unit * unit), found[k].dof};
    }
}

static banp_regression take_problem(const banp_study *study, size_t rows, int terms, banp_arena *arena) {
    banp_regression problem = {.terms = terms, .cluster_count = banp_data_count(study->data).group_count};
    problem.z = BANP_TAKE_ZEROED(arena, double, rows *(size_t)(terms + 1));
    problem.y = problem.z + rows * (size_t)terms;
    problem.clusters = BANP_TAKE(arena, size_t, rows);
    return problem;
}

/* Adds a task's rows, less their means, which go to means[terms + 1]. False if it has no reading. */
static bool add_task(const banp_study *study, banp_task task, size_t output, const term *terms,
                     banp_regression *within, double *means, banp_arena arena) {
    size_t first = within->rows, count = (size_t)within->terms, outputs = (size_t)study->schema->output_count;
    for (size_t row = task.first; row < task.first + task.count; row++) {
        within->y[within->rows] = study->y[row * outputs + output] - study->prior[row * outputs + output];
        within->clusters[within->rows] = task.group;
        write_terms(study, row, terms, within->terms, within->z + within->rows * count, arena);
        within->rows += !isnan(within->y[within->rows]);
    }
    for (size_t k = 0; k <= count && within->rows > first; k++) {
        double *values = k < count ? within->z + k : within->y,
               origin = values[first * (k < count ? count : 1)];
        size_t stride = k < count ? count : 1;
        means[k] = 0;
        for (size_t row = first; row < within->rows; row++)
            means[k] += (values[row * stride] -= origin) / (double)(within->rows - first);
        for (size_t row = first; row < within->rows; row++)
            values[row * stride] -= means[k];
        means[k] += origin;
    }
    return within->rows > first;
}

void banp_study_debias(const banp_study *study, int output, banp_arena arena) {
    size_t features = (size_t)study->schema->feature_count + 1,
           tasks = banp_data_count(study->data).task_count;
    term *varying = BANP_TAKE(&arena, term, 2 * features), *constant = varying + features;
    int count = list_terms(study->schema, false, varying),
        constants = list_terms(study->schema, true, constant);
    banp_regression within = take_problem(study, study->rows + 1, count, &arena),
                    between = take_problem(study, tasks, 1 + constants, &arena);
    double *means = BANP_TAKE(&arena, double, tasks *(size_t)(count + 1));
    banp_coefficient *found = BANP_TAKE(&arena, banp_coefficient, features);
    for (size_t t = 0; t < tasks; t++) {
        banp_task task = banp_data_task(study->data, t);
        if (!add_task(study, task, (size_t)output, varying, &within,
                      means + between.rows * (size_t)(count + 1), arena))
            continue;
        double *z = between.z + between.rows * (size_t)between.terms;
        z[0] = 1;
        write_terms(study, task.first, constant, constants, z + 1, arena);
        between.clusters[between.rows++] = task.group;
    }
    banp_regress(&within, found, arena);
    correct(study, output, varying, count, found);
    for (size_t t = 0; t < between.rows; t++, means += count + 1) {
        between.y[t] = means[count];
        for (int k = 0; k < count; k++)
            between.y[t] -= found[k].value * means[k];
    }
    banp_regress(&between, found, arena);
    correct(study, output, constant, constants, found + 1);
}
