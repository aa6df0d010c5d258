/* Trains on a table of lines with different slopes, saves the model, then predicts a new line from two
 * points.
 *
 *     cc few_points.c $(pkg-config --cflags --libs banp) && ./a.out lines.safetensors
 */
#include <banp/data.h>
#include <banp/model.h>
#include <banp/posterior.h>

#include <stdio.h>

enum { TASKS = 40, POINTS = 10, ROWS = TASKS * POINTS };

static banp_status make_data(banp_data **data, banp_error *error) {
    static const char *const inputs[] = {"load"}, *const outputs[] = {"stretch"};
    double spring[ROWS], load[ROWS], stretch[ROWS];
    for (int row = 0; row < ROWS; row++) {
        int task = row / POINTS;
        spring[row] = task;
        load[row] = row % POINTS;
        stretch[row] = (1 + 0.05 * task) * load[row] + 0.02 * (row * 7 % 11 - 5);
    }
    banp_roles roles = {.task = "spring", .inputs = {inputs, 1}, .outputs = {outputs, 1}};
    banp_table *table = NULL;
    banp_status status = banp_table_create("springs", &table, error);
    status = status ? status : banp_table_add_numbers(table, "spring", spring, ROWS, error);
    status = status ? status : banp_table_add_numbers(table, "load", load, ROWS, error);
    status = status ? status : banp_table_add_numbers(table, "stretch", stretch, ROWS, error);
    status = status ? status : banp_data_fit(table, &roles, data, error);
    banp_table_free(table);
    return status;
}

static banp_status train(const char *path, banp_error *error) {
    banp_train_options options = banp_train_defaults();
    options.settings.architecture.aggregator = BANP_AGGREGATOR_BA;
    options.settings.steps = 1000;
    banp_data *data = NULL;
    banp_model *model = NULL;
    banp_status status = make_data(&data, error);
    status = status ? status : banp_train(data, &options, &model, error);
    status = status ? status : banp_model_save(model, path, error);
    banp_model_free(model);
    banp_data_free(data);
    return status;
}

static banp_status predict(const char *path, banp_error *error) {
    const double loads[] = {2, 4}, stretches[] = {5, 10}, load = 8;
    double mean = 0, std = 0;
    banp_prediction prediction = {.mean = &mean, .std = &std};
    banp_model *model = NULL;
    banp_posterior *posterior = NULL;
    banp_status status = banp_model_load(path, &model, error);
    status = status ? status : banp_posterior_create(model, &posterior, error);
    status = status ? status : banp_posterior_add(posterior, loads, stretches, 2, error);
    status = status ? status : banp_posterior_predict(posterior, &load, 1, &prediction, error);
    if (status == BANP_OK)
        printf("stretch at load %g: %.2f +/- %.2f\n", load, mean, std);
    banp_posterior_free(posterior);
    banp_model_free(model);
    return status;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "lines.safetensors";
    banp_error error;
    if (train(path, &error) == BANP_OK && predict(path, &error) == BANP_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
