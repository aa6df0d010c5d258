#include "answers.h"
#include "banp/stream.h"

#include <math.h>
#include <string.h>

enum { BLOCK_ROWS = 1 << 15 };

typedef struct predicting {
    answers block;
    double *novelty; /* of each context, with --alarms */
} predicting;

static double novelty_of(const predicting *work, size_t task) {
    return work->novelty && task != BANP_NO_TASK ? work->novelty[task] : NAN;
}

static size_t context_count(const inquiry *asked) {
    return banp_contexts_of(asked->context).task_count;
}

/* Reads the next rows into the block; *rows is 0 at the end. */
static banp_status read_block(inquiry *asked, const answers *block, size_t *rows, banp_error *error) {
    TRY(csv_read(asked->reader, block->room, error));
    *rows = banp_table_row_count(csv_table(asked->reader));
    TRY(banp_table_points(csv_table(asked->reader), asked->schema, BANP_QUERY, block->x, block->y, error));
    return banp_inquiry_match(asked->pairing, csv_table(asked->reader), block->tasks, error);
}

/* The header waits for the first block, so that most bad files print nothing. */
static banp_status predict_file(inquiry *asked, predicting *work, banp_error *error) {
    answers *block = &work->block;
    for (size_t rows = 1, done = 0; rows > 0; done += rows) {
        TRY(read_block(asked, block, &rows, error));
        TRY(banp_predictor_run(banp_inquiry_predictor(asked->pairing), block->tasks, block->x, rows,
                               &block->prediction, error));
        if (done == 0) {
            csv_put_header(asked->out, csv_table(asked->reader));
            answers_put_header(asked, block);
        }
        for (size_t row = 0; row < rows; row++) {
            const double *y = block->y ? block->y + row * (size_t)asked->schema->output_count : NULL;
            put_file_row(asked, row, block->x + row * (size_t)asked->schema->input_count, y);
            answers_put_row(asked, block, row, novelty_of(work, block->tasks[row]));
        }
        TRY(output_flush(asked->out, error));
    }
    return BANP_OK;
}

static banp_status predict_task(inquiry *asked, const banp_task_points *points, void *user,
                                banp_error *error) {
    predicting *work = user;
    answers *block = &work->block;
    for (size_t first = 0; first < points->count; first += block->room) {
        size_t rows = points->count - first < block->room ? points->count - first : block->room;
        for (size_t row = 0; row < rows; row++)
            block->tasks[row] = points->task;
        TRY(banp_predictor_run(banp_inquiry_predictor(asked->pairing), block->tasks,
                               points->x + first * (size_t)asked->schema->input_count, rows,
                               &block->prediction, error));
        for (size_t row = 0; row < rows; row++) {
            put_point(asked, points, first + row);
            answers_put_row(asked, block, row, novelty_of(work, points->task));
        }
    }
    return BANP_OK;
}

static banp_status predict_all(inquiry *asked, banp_error *error) {
    predicting work = {0};
    const char *path = option_text(asked->args, "query");
    TRY(check_points(asked->args, "query", error));
    TRY(path ? open_points(asked, path, error) : begin_walk(asked, "query", error));
    TRY(answers_prepare(asked, BLOCK_ROWS, &work.block, error));
    if (work.block.alarms) {
        work.novelty = command_allocate(asked->args, context_count(asked) + 1, sizeof *work.novelty);
        TRY(work.novelty ? banp_predictor_novelty(banp_inquiry_predictor(asked->pairing), work.novelty, error)
                         : FAIL_MEMORY(error));
    }
    if (asked->reader)
        return predict_file(asked, &work, error);
    put_point_header(asked);
    answers_put_header(asked, &work.block);
    return visit_tasks(asked, predict_task, &work, error);
}

static banp_status replay_contexts(const inquiry *asked, banp_stream *stream, banp_error *error) {
    for (size_t t = 0; t < context_count(asked); t++) {
        banp_task task = banp_data_task(asked->context, t);
        for (size_t row = 0; row < task.count; row++)
            TRY(banp_stream_step(stream, task.name, task.x + row * (size_t)asked->schema->input_count,
                                 task.y + row * (size_t)asked->schema->output_count, NULL, NULL, error));
    }
    return BANP_OK;
}

static banp_status answer_streamed_row(inquiry *asked, banp_stream *stream, const answers *block,
                                       banp_error *error) {
    char buffer[BANP_TEXT_SIZE];
    const char *name = "";
    double novelty = NAN;
    if (block->tasks[0] != BANP_NO_TASK)
        name = banp_data_task(asked->context, block->tasks[0]).name;
    else if (asked->task_column >= 0)
        name = banp_table_text(csv_table(asked->reader), 0, asked->task_column, buffer);
    TRY(banp_stream_step(stream, name, block->x, block->y, &block->prediction,
                         block->alarms ? &novelty : NULL, error));
    put_file_row(asked, 0, block->x, block->y);
    answers_put_row(asked, block, 0, novelty);
    return BANP_OK;
}

static banp_status follow_stream(inquiry *asked, banp_stream *stream, banp_error *error) {
    answers block;
    const char *path = option_text(asked->args, "query");
    TRY(replay_contexts(asked, stream, error));
    asked->streaming = true;
    TRY(open_points(asked, path ? path : "-", error));
    TRY(answers_prepare(asked, 1, &block, error));
    csv_put_header(asked->out, csv_table(asked->reader));
    answers_put_header(asked, &block);
    for (size_t rows = 1; rows > 0;) {
        TRY(output_flush(asked->out, error));
        TRY(read_block(asked, &block, &rows, error));
        if (rows > 0)
            TRY(answer_streamed_row(asked, stream, &block, error));
    }
    return BANP_OK;
}

static banp_status predict_stream(inquiry *asked, banp_error *error) {
    banp_stream_options options = banp_stream_defaults();
    options.watch = option_given(asked->args, "alarms");
    TRY(option_number(asked->args, "forget", &options.forget, error));
    banp_stream *stream = NULL;
    TRY(banp_stream_create(asked->model, &options, &stream, error));
    banp_status status = follow_stream(asked, stream, error);
    banp_stream_free(stream);
    return status;
}

static banp_status run_predict(const arguments *args, banp_error *error) {
    bool streaming = option_given(args, "stream");
    if (streaming && option_given(args, "grid"))
        return FAIL_USAGE(error, "--stream reads its rows, so it cannot take --grid");
    if (!streaming && option_given(args, "forget"))
        return FAIL_USAGE(error, "--forget needs --stream");
    return inquire(args, streaming ? predict_stream : predict_all, error);
}

static const option predict_options[] = {
    CONTEXT_OPTION,
    QUERY_OPTION,
    GRID_OPTION,
    {"quantiles", "LEVELS", "the quantiles to give (default 0.05,0.95)"},
    {"below", "LIMITS", "add Y_p_below, the chance of a reading below a limit: NUMBER, or Y=NUMBER"},
    {"without-noise", NULL, "add Y_std_without_noise, the uncertainty of the curve itself"},
    {"alarms", NULL,
     "add each reading's Y_surprise, its task's novelty, and whether the row is far from training"},
    {"stream", NULL, "answer each row of standard input at once, then learn from it if it has outputs"},
    {"forget", "FACTOR", "with --stream: scale a task's earlier rows by this at each reading (default 1)"},
    {0},
};

const command command_predict = {
    .name = "predict",
    .summary = "predict tasks from a few of their points",
    .usage = "MODEL [--context FILE] --query FILE [OPTIONS]\n"
             "MODEL [--context FILE] --grid AXES [OPTIONS]\n"
             "MODEL --stream [OPTIONS]",
    .description =
        "Writes the query's columns, then for each output Y its Y_mean, Y_std (noise included) and "
        "quantiles,\n"
        "and Y_log_density if the query has a column Y. An input that is constant within a task may be\n"
        "left out: the context fills it in.",
    .examples = "banp predict model.safetensors --context known.csv --query wanted.csv\n"
                "banp predict model.safetensors --context known.csv --grid cycle=2:100 --below 0.8\n"
                "tail -f -n +1 readings.csv | banp predict model.safetensors --stream --alarms",
    .options = predict_options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_predict,
};
