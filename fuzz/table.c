/* A file as training tasks, and then as a query under the schema that it gave. */
#include "exercise.h"
#include "input.h"
#include "likelihood/transform.h"
#include "models/history.h"
#include "options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_scaling(const banp_data *data) {
    const banp_schema *schema = banp_data_schema(data);
    size_t inputs = (size_t)schema->input_count;
    for (size_t t = 0; t < banp_data_count(data).task_count; t++) {
        banp_task task = banp_data_task(data, t);
        require(task.count > 0 && banp_data_find_task(data, task.name) == (ptrdiff_t)t);
        for (size_t row = 0; row < task.count; row++) {
            const double *x = task.x + inputs * row;
            require(!isnan(banp_column_standardise(&schema->outputs[0], task.y[row])) ||
                    banp_row_has_event(schema, x));
            for (size_t i = 0; i < inputs; i++)
                require((banp_column_admits_input(&schema->inputs[i], x[i]) ||
                         (isnan(x[i]) && schema->inputs[i].may_be_blank)) &&
                        schema->inputs[i].scale > 0 && isfinite(schema->inputs[i].scale));
        }
    }
}

static void check_same_tasks(const banp_data *data, const banp_data *other) {
    require(banp_data_count(data).task_count == banp_data_count(other).task_count);
    size_t inputs = (size_t)banp_data_schema(data)->input_count;
    for (size_t t = 0; t < banp_data_count(data).task_count; t++) {
        banp_task a = banp_data_task(data, t), b = banp_data_task(other, t);
        require(a.count == b.count && !strcmp(a.name, b.name) &&
                !memcmp(a.x, b.x, inputs * a.count * sizeof *a.x) &&
                !memcmp(a.y, b.y, a.count * sizeof *a.y));
    }
}

/* Threads that share the file must find what one does, faults included. */
static banp_data *read_tasks(arguments *args, const char *path) {
    banp_data *data, *shared;
    banp_settings settings = banp_train_defaults().settings;
    banp_error error = {""}, shared_error = {""};
    args->threads = 3;
    banp_status status = load_training(args, path, NULL, &settings, &shared, &shared_error);
    args->threads = 1;
    require(load_training(args, path, NULL, &settings, &data, &error) == status);
    if (status == BANP_OK)
        check_same_tasks(data, shared);
    else
        require(!strcmp(error.message, shared_error.message));
    banp_data_free(shared);
    return data;
}

static void read_twice(arguments *args, const char *path) {
    banp_data *data = read_tasks(args, path), *query;
    banp_error error;
    if (!data)
        return;
    check_scaling(data);
    if (load_data(args, path, banp_data_schema(data), BANP_QUERY, NULL, &query, &error) == BANP_OK)
        banp_data_free(query);
    banp_data_free(data);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const command reader = {.shared = TAKES_ROLES | TAKES_TABLES};
    static char *const extras[] = {
        "--dates=auto",      "--positive=y",   "--bounded=y=0:1000", "--group=b",    "--categorical=a",
        "--encoding=latin1", "--binary=y",     "--count=y",          "--out-of=y=a", "--exposure=y=b",
        "--noise=y=b",       "--censored=y=a", "--group=t,b",        "--events=b=a"};
    char path[32],
        *words[] = {"--task=t", "--x=a,b", "--y=y", extras[size % (sizeof extras / sizeof *extras)]};
    struct option_set options = {0};
    arguments args = {.command = &reader, .options = &options};
    banp_error error;
    int file = memfd_create("table", 0);
    optind = 1; /* getopt keeps its place */
    require(write(file, bytes, size) == (ssize_t)size && arguments_parse(&args, 4, words, &error) == BANP_OK);
    require(option_given(&args, "task"));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_twice(&args, path);
    arguments_release(&args);
    close(file);
    return 0;
}
