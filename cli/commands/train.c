#include "banp/preset.h"
#include "base/file.h"
#include "input.h"
#include "io/summary.h"
#include "output.h"
#include "progress.h"
#include "ranks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* One run of the command. Either `data` or `family` gives the tasks. */
typedef struct job {
    const arguments *args;
    const char *path;
    banp_train_options options;
    const banp_family *family;
    banp_model *from, *model;
    banp_data *data;
} job;

static banp_status choose_family(job *work, banp_error *error) {
    static const char *const table_options[] = {"task",     "x",       "y",        "categorical", "positive",
                                                "bounded",  "binary",  "count",    "continuous",  "out-of",
                                                "exposure", "noise",   "censored", "group",       "events",
                                                "infusion", "interval"};
    const arguments *args = work->args;
    const char *name = option_text(args, "family");
    if (args->operand_count)
        return name ? FAIL_USAGE(error, "train on a table or on a --family, not on both") : BANP_OK;
    if (!name && !*work->options.settings.preset)
        return FAIL_USAGE(error, "name a table to train on, or a --family or a --preset");
    for (size_t i = 0; i < sizeof table_options / sizeof *table_options; i++)
        if (option_given(args, table_options[i]))
            return FAIL_USAGE(error, "--%s describes a table, and none is named", table_options[i]);
    const banp_paper_cell *cell = NULL;
    if (!name)
        TRY(banp_paper_cell_find(work->options.settings.preset, &cell, error));
    return banp_family_find(cell ? cell->family : name, &work->family, error);
}

/* The checkpoint lies beside the model's file. A stream has no such place. */
static banp_status place_checkpoint(job *work, banp_error *error) {
    if (strcmp(work->path, "-") == 0 || banp_file_is_stream(work->path))
        return BANP_OK;
    size_t size = strlen(work->path) + sizeof ".checkpoint";
    char *path = command_allocate(work->args, size, 1);
    if (!path)
        return FAIL_MEMORY(error);
    snprintf(path, size, "%s.checkpoint", work->path);
    work->options.checkpoint = path;
    work->options.resume = option_given(work->args, "resume");
    if (work->options.resume != (access(path, F_OK) == 0))
        note(work->args,
             work->options.resume ? "%s does not exist, so training starts afresh"
                                  : "training starts afresh; --resume would go on from %s",
             path);
    return ranks_leads() ? output_check(work->args, path, error) : BANP_OK;
}

static banp_status read_options(job *work, banp_error *error) {
    const arguments *args = work->args;
    int device = 0;
    TRY(option_choice(args, "device", &device, error));
    if (device != 0)
        return FAIL_USAGE(error, "--device cuda: this banp has no CUDA kernels, and trains on the CPU only");
    work->options.threads = args->threads;
    TRY(option_settings(args, &work->options.settings, error));
    TRY(choose_family(work, error));
    TRY(option_required(args, "output", &work->path, error));
    if (ranks_leads())
        TRY(output_check(args, work->path, error));
    return place_checkpoint(work, error);
}

static void report_data(const job *work) {
    const banp_schema *schema = banp_data_schema(work->data);
    banp_data_counts counts = banp_data_count(work->data);
    char line[BANP_SUMMARY_SIZE] = "";
    if (option_given(work->args, "group"))
        snprintf(line, sizeof line, " in %zu groups", counts.group_count);
    note(work->args, "read %zu rows of %zu tasks%s", counts.row_count, counts.task_count, line);
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        banp_summarise_column(schema, i, line);
        note(work->args, "%s", line);
    }
}

static void report_model(const job *work, double seconds) {
    banp_model_facts facts = banp_model_get_facts(work->model);
    char line[BANP_SUMMARY_SIZE];
    if (facts.recoveries)
        warn("skipped %d steps whose loss was not finite; a lower --rate may help", facts.recoveries);
    note(work->args, "wrote %s: %zu parameters, %d steps in %.1f s", work->path, facts.parameter_count,
         facts.steps_done, seconds);
    for (int i = 0; banp_summarise_readings(work->model, i, line); i++)
        note(work->args, "%s", line);
    for (int i = 0; banp_summarise_scores(work->model, i, line); i++)
        note(work->args, "%s", line);
    if (!isnan(facts.previous_score))
        note(work->args, "on the same tasks, the old model scores %.3f and the new one %.3f",
             facts.previous_score, facts.held_out_score);
}

static banp_status fit(job *work, banp_error *error) {
    progress_bar bar = progress_start(work->args);
    banp_train_options options = work->options;
    options.from = work->from;
    options.ranks = ranks_joined();
    options.progress = progress_of_training;
    options.user = &bar;
    catch_stop_signals();
    banp_status status = work->data
                             ? banp_train(work->data, &options, &work->model, error)
                             : banp_train_generated(&work->family->generator, &options, &work->model, error);
    progress_end(&bar);
    if (status == BANP_STOPPED && options.checkpoint)
        format_error(error, "stopped; the same command with --resume goes on from %s", options.checkpoint);
    return status;
}

static banp_status save(const job *work, banp_error *error) {
    void *bytes;
    size_t size;
    output *out;
    TRY(banp_model_to_bytes(work->model, &bytes, &size, error));
    banp_status status = output_open(work->args, &out, error);
    if (status == BANP_OK)
        output_write(out, bytes, size);
    banp_free(bytes);
    TRY(output_close(out, status, error));
    if (work->options.checkpoint)
        unlink(work->options.checkpoint);
    return BANP_OK;
}

static banp_status train(job *work, banp_error *error) {
    const arguments *args = work->args;
    TRY(read_options(work, error));
    if (option_given(args, "from"))
        TRY(banp_model_load(option_text(args, "from"), &work->from, error));
    if (!work->family) {
        TRY(load_training(args, args->operands[0], work->from ? banp_model_schema(work->from) : NULL,
                          &work->options.settings, &work->data, error));
        report_data(work);
    }
    double start = seconds_now();
    TRY(fit(work, error));
    if (!ranks_leads())
        return BANP_OK;
    TRY(save(work, error));
    report_model(work, seconds_now() - start);
    return BANP_OK;
}

static banp_status run(const arguments *args, banp_error *error) {
    job work = {.args = args, .options = banp_train_defaults()};
    banp_status status = train(&work, error);
    banp_model_free(work.model);
    banp_model_free(work.from);
    banp_data_free(work.data);
    return status;
}

static const option_spec options[] = {
    {"family", "NAME", "train on fresh tasks of a built-in family; 'banp generate --help' lists them"},
    {"from", "MODEL", "go on from this model, with its columns and sizes; categories may be new"},
    {"resume", NULL, "go on from the checkpoint of a run that was stopped"},
    {"device", "cpu|cuda", "where to train; this build has only cpu"},
    {0}};

const command command_train = {
    .name = "train",
    .summary = "learn a model from a table of related tasks",
    .usage = "DATA --task COLS [--x COLS] --y COLS -o MODEL\n"
             "DATA --from OLD -o MODEL\n"
             "(--family NAME | --preset CELL) -o MODEL",
    .description =
        "DATA is a CSV file, or - for standard input, with a row for each point and a column that names the "
        "point's task. An output holds numbers, or two words such as yes and no; a cell may be blank, or a "
        "limit such as <0.1. The model remembers its columns, so no other command "
        "is told them. The same data, settings and seed give the same file on any number of threads.",
    .examples =
        "banp train cells.csv --task cell --x cycle --y capacity -o cells.safetensors\n"
        "banp train pk.csv --task subject --x time,dose,arm --categorical arm --y conc --positive "
        "conc -o pk.safetensors\n"
        "banp train herds.csv --task herd --x period --y cases --out-of cases=size -o herds.safetensors\n"
        "banp train more-cells.csv --from cells.safetensors -o cells2.safetensors\n"
        "banp train --preset rbf-ba-pb --steps 2000 -o rbf.safetensors",
    .options = options,
    .shared = TAKES_ROLES | TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET | TAKES_SETTINGS |
              TAKES_RANKS,
    .max_operands = 1,
    .run = run,
};
