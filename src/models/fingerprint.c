/* A task leaves the hash of all its rows, and the least few hashes of its name with one row. They are kept in
 * one sorted list, as doubles of 53 bits. */
#include "models/fingerprint.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/order.h"
#include "models/record.h"

#include <stdlib.h>
#include <string.h>

#define ATTACHMENT "task_fingerprints"
enum { MARKED_ROWS = 2, PRINTS = 1 + MARKED_ROWS };

static uint64_t mix_values(uint64_t hash, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0; /* for either zero */
        if (isnan(values[i]))
            bits = UINT64_MAX;
        else if (values[i] != 0)
            memcpy(&bits, &values[i], sizeof bits);
        hash = banp_seed_split(hash, bits);
    }
    return hash;
}

static uint64_t hash_row(const banp_schema *schema, banp_task task, size_t row) {
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count;
    return mix_values(mix_values(0, task.x + row * inputs, inputs), task.y + row * outputs, outputs);
}

static uint64_t hash_name(banp_task task) {
    return banp_hash(0, task.name, strlen(task.name));
}

static double as_print(uint64_t hash) {
    return (double)(hash >> 11);
}

static void print_task(const banp_schema *schema, banp_task task, double prints[PRINTS]) {
    uint64_t name = hash_name(task), whole = 0;
    for (int k = 1; k < PRINTS; k++)
        prints[k] = 0x1p53;
    for (size_t row = 0; row < task.count; row++) {
        uint64_t hash = hash_row(schema, task, row);
        double mark = as_print(banp_seed_split(name, hash));
        whole += hash;
        for (int k = 1; k < PRINTS; k++) {
            double larger = fmax(mark, prints[k]);
            prints[k] = fmin(mark, prints[k]);
            mark = larger;
        }
    }
    prints[0] = as_print(whole);
}

static const double *prints_of(const banp_model *model, size_t *count) {
    size_t rows = 0, columns = 0;
    const double *prints = model ? banp_model_attachment(model, ATTACHMENT, &rows, &columns) : NULL;
    *count = prints ? rows * columns : 0;
    return prints;
}

banp_status banp_model_remember_tasks(banp_model *model, const banp_data *data, const banp_model *from,
                                      banp_error *error) {
    size_t count, tasks = banp_data_count(data).task_count;
    const double *earlier = prints_of(from, &count);
    double *prints = banp_allocate(count + PRINTS * tasks, sizeof *prints);
    if (!prints)
        return BANP_FAIL_MEMORY(error);
    if (earlier)
        memcpy(prints, earlier, count * sizeof *prints);
    for (size_t t = 0; t < tasks; t++, count += PRINTS)
        print_task(model->schema, banp_data_task(data, t), prints + count);
    banp_sort(prints, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || prints[i] != prints[distinct - 1])
            prints[distinct++] = prints[i];
    banp_status status = banp_model_attach(model, ATTACHMENT, prints, distinct, 1, error);
    free(prints);
    return status;
}

static bool holds(const double *prints, size_t count, uint64_t hash) {
    double print = as_print(hash);
    return bsearch(&print, prints, count, sizeof print, banp_compare_doubles) != NULL;
}

bool banp_model_saw_task(const banp_model *model, banp_task task) {
    size_t count;
    const double *prints = prints_of(model, &count);
    if (!prints || task.count == 0)
        return false;
    uint64_t name = hash_name(task), whole = 0;
    for (size_t row = 0; row < task.count; row++) {
        uint64_t hash = hash_row(model->schema, task, row);
        if (holds(prints, count, banp_seed_split(name, hash)))
            return true;
        whole += hash;
    }
    return holds(prints, count, whole);
}
