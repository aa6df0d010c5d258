/* banp export: a model as C99 sources. */
#include "banp/export.h"
#include "output.h"

static const option_spec options[] = {
    {"name", "NAME", "what file names and identifiers begin with (default: model)"},
    {"members", "N", "keep only the first N members of an ensemble"},
    {0},
};

static banp_status report(const arguments *args, const banp_footprint *needs, banp_error *error) {
    output *out;
    TRY(output_open_path(args, "-", &out, error));
    output_printf(out, "flash: %zu bytes (%zu of constants, and at most %zu of code on a Cortex-M4)\n",
                  needs->constants + needs->code, needs->constants, needs->code);
    output_printf(out, "RAM:   %zu bytes for each posterior\n", needs->posterior);
    output_printf(out, "stack: %zu bytes at most\n", needs->stack);
    return output_close(out, BANP_OK, error);
}

static banp_status run(const arguments *args, banp_error *error) {
    banp_export_options wanted = banp_export_defaults();
    const char *folder;
    TRY(option_required(args, "output", &folder, error));
    TRY(option_int(args, "members", 1, BANP_MAX_MEMBERS, &wanted.members, error));
    if (option_given(args, "name"))
        wanted.name = option_text(args, "name");
    banp_model *model;
    banp_footprint needs;
    TRY(banp_model_load(args->operands[0], &model, error));
    banp_status status = banp_export(model, folder, &wanted, &needs, error);
    banp_model_free(model);
    TRY(status);
    note(args, "wrote %s/%s.h and its sources; in that folder, `cc *.c -lm` builds the example", folder,
         wanted.name);
    return report(args, &needs, error);
}

const command command_export = {
    .name = "export",
    .summary = "write a model as C99 for a microcontroller",
    .usage = "MODEL -o FOLDER [--name NAME] [--members N]",
    .description =
        "Writes the weights, the inference code, a header in your columns' names and an example. They\n"
        "need no heap, stdio or threads. Exports with different names link into one program.",
    .examples = "banp export battery.safetensors -o firmware/battery --name battery\n"
                "banp export battery.safetensors -o small --members 1",
    .options = options,
    .shared = TAKES_OUTPUT | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
