#include "banp/family.h"
#include "output.h"
#include "synthetic/seeds.h"

#include <limits.h>
#include <stdio.h>

static void put_names(output *out, const char *name, int count) {
    for (int i = 1; i <= count; i++) {
        char number[16] = "";
        if (count > 1)
            snprintf(number, sizeof number, "%d", i);
        csv_put_name(out, name, number);
    }
}

static void put_numbers(output *out, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        csv_put_number(out, values[i]);
}

/* One task at a time, so that memory does not grow with their number. */
static banp_status put_tasks(const arguments *args, output *out, const banp_generator *generator, int tasks,
                             int points, uint64_t seed, banp_error *error) {
    size_t inputs = (size_t)generator->input_count, outputs = (size_t)generator->output_count;
    double *x = command_allocate(args, (size_t)points, inputs * sizeof *x);
    double *y = command_allocate(args, (size_t)points, outputs * sizeof *y);
    if (!x || !y)
        return FAIL_MEMORY(error);
    csv_put_text(out, "task");
    put_names(out, "x", generator->input_count);
    put_names(out, "y", generator->output_count);
    csv_end_row(out);
    for (int task = 0; task < tasks; task++) {
        generator->draw(generator->user, banp_task_seed(seed, (size_t)task), points, x, y);
        for (size_t i = 0; i < (size_t)points; i++) {
            csv_put_number(out, task);
            put_numbers(out, x + i * inputs, inputs);
            put_numbers(out, y + i * outputs, outputs);
            csv_end_row(out);
        }
        if (task % 256 == 255)
            TRY(output_flush(out, error));
    }
    return BANP_OK;
}

static void put_families(output *out) {
    for (int i = 0; banp_family_at(i); i++)
        output_printf(out, "%-11s %s\n", banp_family_at(i)->generator.name, banp_family_at(i)->summary);
}

static banp_status run(const arguments *args, banp_error *error) {
    output *out = NULL;
    if (option_given(args, "list")) {
        TRY(output_open(args, &out, error));
        put_families(out);
        return output_close(out, BANP_OK, error);
    }
    if (args->operand_count == 0)
        return FAIL_USAGE(error, "name a family; --list shows them");
    const banp_family *family;
    TRY(banp_family_find(args->operands[0], &family, error));
    int tasks = 256, points = family->generator.point_count;
    uint64_t seed = 0;
    TRY(option_int(args, "tasks", 1, INT_MAX, &tasks, error));
    TRY(option_int(args, "points", 1, 100000000, &points, error));
    TRY(option_seed(args, "seed", &seed, error));
    TRY(output_open(args, &out, error));
    return output_close(out, put_tasks(args, out, &family->generator, tasks, points, seed, error), error);
}

static const option_spec options[] = {
    {"tasks", "N", "how many tasks (default 256)"},
    {"points", "N", "points in each (default: as in the family's training)"},
    {"seed", "N", "which tasks (default 0)"},
    {"list", NULL, "list the families"},
    {0},
};

const command command_generate = {
    .name = "generate",
    .summary = "write tasks of a built-in family as CSV",
    .usage = "FAMILY [--tasks N] [--points N] [--seed N]",
    .description = "The columns are task, x and y, or x1, x2... and y1, y2... where there are several.",
    .examples = "banp generate --list\n"
                "banp generate sine --tasks 100 --points 20 -o sines.csv",
    .options = options,
    .shared = TAKES_OUTPUT,
    .max_operands = 1,
    .run = run,
};
