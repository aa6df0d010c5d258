/* Laying a model out for a device, filling in the templates and writing their files. */
#include "io/export.h"

#include "banp/file.h"
#include "banp/watch.h"
#include "base/error.h"
#include "models/kind.h"
#include "posterior/measure.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The first line of every file, by which a later export knows that it may replace it. */
static const char mark[] = "/* Written by banp export, which replaces this file when it runs again. */\n";

/* Bounds on a Cortex-M4, which the tests hold to what a linker and a run find. */
enum {
    LIKELIHOOD_BYTES = 9000,
    EVENT_BYTES = 5000, /* for each but the Gaussian */
    STACK_BYTES = 4608,
    COLUMN_BYTES = 120,
    POINTER_BYTES = 4
};

banp_export_options banp_export_defaults(void) {
    return (banp_export_options){.name = "model"};
}

static banp_status check_options(const banp_model *model, const banp_export_options *options,
                                 banp_error *error) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *name = options->name ? options->name : "";
    size_t length = strlen(name);
    int members = model->network.architecture.members;
    if (length > BANP_MAX_EXPORT_NAME || strspn(name, allowed) < length || strcspn(name, "0123456789_") == 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "'%s' cannot name an export: give a letter, then letters, digits and underscores, "
                         "%d in all at most",
                         name, BANP_MAX_EXPORT_NAME);
    if (strcasecmp(name, "example") == 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "an export cannot be named '%s': it has an example.c",
                         name);
    if (options->members < 0 || options->members > members)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot keep %d members: the model has %d",
                         options->members, members);
    return BANP_OK;
}

static size_t columns_size(const banp_column *columns, int count) {
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += COLUMN_BYTES + strlen(columns[i].name) + 1;
        for (int k = 0; k < columns[i].category_count; k++)
            size += POINTER_BYTES + strlen(columns[i].categories[k]) + 1;
    }
    return size;
}

/* Worked out with this library's padding and pointers, so it is enough anywhere. */
static size_t memory_doubles(const banp_model *model) {
    return banp_round_up(banp_posterior_size(model, 1), sizeof(double)) / sizeof(double);
}

static size_t watch_doubles(const banp_model *model) {
    return (size_t)model->schema->output_count * sizeof(banp_watch) / sizeof(double);
}

/* A bit for each kind that is among the outputs. */
static size_t likelihoods_of(const banp_schema *schema) {
    size_t bits = 0;
    for (int j = 0; j < schema->output_count; j++)
        bits |= (size_t)1 << schema->outputs[j].likelihood;
    return bits;
}

static size_t code_size(const banp_model *model) {
    size_t size = banp_kind_of(&model->network.architecture)->code_bytes +
                  (model->schema->events.effects ? EVENT_BYTES : 0);
    for (size_t bits = likelihoods_of(model->schema) >> 1; bits; bits >>= 1)
        size += bits & 1 ? LIKELIHOOD_BYTES : 0;
    return size;
}

static banp_footprint footprint_of(const banp_model *model) {
    const banp_schema *schema = model->schema;
    size_t constants =
        (size_t)model->network.architecture.members * model->network.weight_count * sizeof(float) +
        columns_size(schema->inputs, schema->input_count) +
        columns_size(schema->outputs, schema->output_count);
    for (int a = 0; a < model->attachment_count; a++)
        if (banp_export_keeps(&model->attachments[a]))
            constants += model->attachments[a].rows * model->attachments[a].columns * sizeof(double);
    size_t posterior = (1 + watch_doubles(model) + memory_doubles(model)) * sizeof(double);
    return (banp_footprint){
        .constants = constants, .code = code_size(model), .posterior = posterior, .stack = STACK_BYTES};
}

static banp_status lay_out_for_device(banp_exporter *exporter, int members, banp_error *error) {
    const banp_network *network = &exporter->source->network;
    banp_architecture architecture = network->architecture;
    banp_layout layout = {.lanes = 1};
    exporter->model = *exporter->source;
    /* A whole ensemble keeps its identity, so that saved posteriors pass between the library and the device.
     */
    if (members > 0 && members < architecture.members) {
        architecture.members = members;
        exporter->model.identity = banp_seed_split(exporter->model.identity, (uint64_t)members);
    }
    exporter->model.network.architecture = architecture;
    BANP_TRY(banp_posterior_measure(&exporter->model, 1, false, &exporter->model.scratch_sizes[0], error));
    banp_network_build(&exporter->model.network, network->method, &architecture, network->input_size,
                       network->output_size, &layout);
    exporter->footprint = footprint_of(&exporter->model);
    return BANP_OK;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void put_name(banp_exporter *exporter) {
    fputs(exporter->name, exporter->out);
}

/* Writes what the key at `at` stands for, and returns the key's length. An @ that begins none is copied. */
static size_t put_key(banp_exporter *exporter, const char *at) {
    const banp_model *model = &exporter->model;
    const struct {
        const char *key;
        void (*put)(banp_exporter *exporter);
        size_t number; /* in place of `put` */
    } keys[] = {
        {"@name@", .put = put_name},
        {"@NAME@", .put = banp_export_prefix},
        {"@columns@", .put = banp_export_columns},
        {"@constants@", .put = banp_export_constants},
        {"@sample_x@", .put = banp_export_sample_x},
        {"@sample_y@", .put = banp_export_sample_y},
        {"@inputs@", .number = (size_t)BANP_MAX(model->schema->input_count, 1)},
        {"@effects@", .number = (size_t)model->schema->events.effects},
        {"@outputs@", .number = (size_t)model->schema->output_count},
        {"@doubles@", .number = memory_doubles(model)},
        {"@watch_doubles@", .number = watch_doubles(model)},
        {"@likelihoods@", .number = likelihoods_of(model->schema)},
        {"@saved_size@", .number = banp_posterior_saved_size(model)},
    };
    for (size_t k = 0; k < BANP_COUNT(keys); k++) {
        if (!starts_with(at, keys[k].key))
            continue;
        if (keys[k].put)
            keys[k].put(exporter);
        else
            fprintf(exporter->out, "%zu", keys[k].number);
        return strlen(keys[k].key);
    }
    fputc('@', exporter->out);
    return 1;
}

/* `start`, then `text` with its keys filled in, on the heap; or NULL. */
static char *expand(banp_exporter *exporter, const char *start, const char *text) {
    char *result = NULL;
    size_t size;
    exporter->out = open_memstream(&result, &size);
    if (!exporter->out)
        return NULL;
    errno = 0; /* a stream in memory that cannot grow says so in errno alone */
    fputs(start, exporter->out);
    for (const char *at; (at = strchr(text, '@')); text = at + put_key(exporter, at))
        fwrite(text, 1, (size_t)(at - text), exporter->out);
    fputs(text, exporter->out);
    bool failed = errno == ENOMEM || exporter->out_of_memory;
    if (fclose(exporter->out) == 0 && !failed)
        return result;
    free(result);
    return NULL;
}

/* Whether a file that is no export's lies at `path`. */
static bool is_foreign(const char *path) {
    char line[sizeof mark] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool is_ours = fgets(line, sizeof line, file) && strcmp(line, mark) == 0;
    fclose(file);
    return !is_ours;
}

/* Makes the folders that lead to a file. */
static banp_status make_folders(char *path, banp_error *error) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return BANP_FAIL(error, BANP_IO_ERROR, "cannot make the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return BANP_OK;
}

static banp_status begin_file(char *path, const char *text, banp_file **file, banp_error *error) {
    if (is_foreign(path))
        return BANP_FAIL(error, BANP_IO_ERROR, "%s is not from an export: move it, or choose another folder",
                         path);
    BANP_TRY(make_folders(path, error));
    BANP_TRY(banp_file_begin(path, file, error));
    return banp_file_write(*file, text, strlen(text), error);
}

/* Writes this template's file and the rest, and commits none until all are written. */
static banp_status write_files(banp_exporter *exporter, const char *folder, const banp_template *template,
                               banp_error *error) {
    if (!template->path)
        return BANP_OK;
    banp_file *file = NULL;
    char *path = expand(exporter, folder, template->path), *text = expand(exporter, mark, template->text);
    banp_status status = path && text ? begin_file(path, text, &file, error) : BANP_FAIL_MEMORY(error);
    free(path);
    free(text);
    if (status == BANP_OK)
        status = write_files(exporter, folder, template + 1, error);
    if (status == BANP_OK)
        return banp_file_commit(file, error);
    if (file)
        banp_file_discard(file);
    return status;
}

/* Whether `file` is NAME-PART.c, and no template is. */
static bool is_stale(const char *name, const char *file) {
    if (!starts_with(file, name) || file[strlen(name)] != '-')
        return false;
    for (const banp_template *template = banp_export_templates; template->path; template ++)
        if (starts_with(template->path, "/@name@") &&
            strcmp(template->path + strlen("/@name@"), file + strlen(name)) == 0)
            return false;
    return true;
}

/* Another version of banp may have written other sources, which `cc *.c` would build beside these. */
static banp_status remove_stale_files(const char *name, const char *folder, banp_error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOMEM
                   ? BANP_FAIL_MEMORY(error)
                   : BANP_FAIL(error, BANP_IO_ERROR, "cannot list %s: %s", folder, strerror(errno));
    char path[PATH_MAX];
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_stale(name, entry->d_name) &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_MAX && !is_foreign(path))
            (void)remove(path);
    closedir(listing);
    return BANP_OK;
}

banp_status banp_export(const banp_model *model, const char *folder, const banp_export_options *options,
                        banp_footprint *footprint, banp_error *error) {
    BANP_TRY(check_options(model, options, error));
    if (!folder || !*folder)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "an export needs a folder");
    banp_exporter exporter = {.name = options->name, .source = model};
    BANP_TRY(lay_out_for_device(&exporter, options->members, error));
    banp_status status = write_files(&exporter, folder, banp_export_templates, error);
    banp_dictionary_release(&exporter.identifiers);
    status = status ? status : remove_stale_files(options->name, folder, error);
    if (status == BANP_OK && footprint)
        *footprint = exporter.footprint;
    return status;
}
