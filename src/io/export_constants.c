/* A banp_model as constants, which a linker leaves in flash. */
#include "io/export.h"
#include "models/kind.h"
#include "models/support.h"
#include "posterior/watch.h"

#include <string.h>

enum { NUMBERS_IN_A_LINE = 6 };

bool banp_export_keeps(const banp_attachment *attachment) {
    const char *name = attachment->name;
    bool wanted = strcmp(name, BANP_NOVELTY_SCALES) == 0 || strcmp(name, BANP_NOVELTY_MARKS) == 0 ||
                  strcmp(name, BANP_SUPPORT) == 0;
    return wanted && attachment->rows * attachment->columns > 0;
}

static void put_element(FILE *out, size_t index, double value) {
    fputs(index % NUMBERS_IN_A_LINE ? " " : "\n    ", out);
    banp_export_number(out, value);
    fputc(',', out);
}

static void put_field(FILE *out, const char *name, double value) {
    fprintf(out, " .%s = ", name);
    banp_export_number(out, value);
    fputc(',', out);
}

/* Without padding, the tensors lie end to end in the table's order. */
static void put_weights(const banp_exporter *exporter) {
    const banp_record *record = exporter->source->record;
    FILE *out = exporter->out;
    fputs("static const float weights[] = {", out);
    for (int m = 0; m < exporter->model.network.architecture.members; m++) {
        const float *weights = banp_model_member(exporter->source, m).weights;
        for (const banp_tensor *t = record->tensors; t < record->tensors + record->tensor_count; t++) {
            size_t columns = (size_t)t->columns;
            fprintf(out, "\n    /* member %d, %s %d, %s: [%d, %d] */", m, t->group, BANP_MAX(t->layer, 0),
                    t->part, t->rows, t->columns);
            for (size_t i = 0; i < (size_t)t->rows * columns; i++)
                put_element(out, i, weights[t->offset + i / columns * t->stride + i % columns]);
        }
    }
    fputs("\n};\n\n", out);
}

static void put_column(FILE *out, const banp_column *column) {
    fputs("    {.name = ", out);
    banp_export_string(out, column->name);
    fprintf(out, ", .kind = %d, .feature = %d, .per_task = %d, .transform = %d,\n    ", (int)column->kind,
            column->feature, column->per_task, (int)column->transform);
    fprintf(out, " .likelihood = %d, .companion = %d, .auxiliary = %d,\n    ", (int)column->likelihood,
            column->companion, column->auxiliary);
    fprintf(out, " .may_be_blank = %d, .derived = %d,\n    ", column->may_be_blank, column->derived);
    put_field(out, "potency", column->potency);
    put_field(out, "center", column->center);
    put_field(out, "scale", column->scale);
    put_field(out, "low", column->low);
    put_field(out, "high", column->high);
    put_field(out, "floor", column->floor);
    put_field(out, "ceiling", column->ceiling);
    put_field(out, "margin", column->margin);
    if (column->category_count > 0) {
        fprintf(out, "\n     .category_count = %d, .categories = (const char *const[]){",
                column->category_count);
        for (int k = 0; k < column->category_count; k++) {
            fputs("\n         ", out);
            banp_export_string(out, column->categories[k]);
            fputc(',', out);
        }
        fputc('}', out);
    }
    fputs("},\n", out);
}

static void put_schema(const banp_exporter *exporter) {
    const banp_schema *schema = exporter->model.schema;
    FILE *out = exporter->out;
    fprintf(out, "static const %s_banp_column columns[] = {\n", exporter->name);
    for (int i = 0; i < schema->input_count; i++)
        put_column(out, &schema->inputs[i]);
    for (int j = 0; j < schema->output_count; j++)
        put_column(out, &schema->outputs[j]);
    fprintf(
        out,
        "};\n\nstatic const %s_banp_schema schema = {.task = \"\", .input_count = %d, .output_count = %d,\n"
        "    .feature_count = %d, .inputs = columns, .outputs = columns + %d,\n    .events = {.columns = {",
        exporter->name, schema->input_count, schema->output_count, schema->feature_count,
        schema->input_count);
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++)
        fprintf(out, "%d, ", schema->events.columns[role]);
    fprintf(out, "}, .effects = %d,", schema->events.effects);
    put_field(out, "fading", schema->events.fading);
    put_field(out, "onset", schema->events.onset);
    put_field(out, "delay", schema->events.delay);
    fputs("}};\n\n", out);
}

static void put_attachments(const banp_exporter *exporter) {
    FILE *out = exporter->out;
    int count = 0;
    for (int a = 0; a < exporter->model.attachment_count; a++) {
        const banp_attachment *attachment = &exporter->model.attachments[a];
        if (!banp_export_keeps(attachment))
            continue;
        if (count++ == 0)
            fprintf(out, "    .attachments = (const %s_banp_attachment[]){\n", exporter->name);
        fputs("    {", out);
        banp_export_string(out, attachment->name);
        fprintf(out, ", %zu, %zu, (const double[]){", attachment->rows, attachment->columns);
        for (size_t i = 0; i < attachment->rows * attachment->columns; i++)
            put_element(out, i, attachment->values[i]);
        fputs("}},\n", out);
    }
    fprintf(out, "    %s.attachment_count = %d,\n", count ? "}, " : "", count);
}

static void put_widths(FILE *out, const char *name, const banp_widths *widths) {
    fprintf(out, "            .%s = {%d, {", name, widths->count);
    for (int i = 0; i < BANP_MAX(widths->count, 1); i++)
        fprintf(out, "%s%d", i ? ", " : "", widths->width[i]);
    fputs("}},\n", out);
}

static void put_architecture(FILE *out, const banp_architecture *a) {
    _Static_assert(offsetof(banp_architecture, reserved) <= 15 * sizeof(int) + 5 * sizeof(banp_widths),
                   "write every field here");
    fprintf(
        out,
        "        .architecture = {\n"
        "            .aggregator = %d, .loss = %d, .activation = %d, .latent_size = %d,\n"
        "            .draws = %d, .components = %d, .axes = %d, .knots = %d, .factors = %d, .members = %d,\n",
        (int)a->aggregator, (int)a->loss, (int)a->activation, a->latent_size, a->draws, a->components,
        a->axes, a->knots, a->factors, a->members);
    fprintf(out, "            .drifts = %d, .seasons = %d, .season_rows = %d, .harmonics = %d,\n", a->drifts,
            a->seasons, a->season_rows, a->harmonics);
    put_widths(out, "encoder", &a->encoder);
    put_widths(out, "encoder_variance", &a->encoder_variance);
    put_widths(out, "latent_hidden", &a->latent_hidden);
    put_widths(out, "decoder_mean", &a->decoder_mean);
    put_widths(out, "decoder_std", &a->decoder_std);
    fputs("        },\n", out);
}

static void put_layer(FILE *out, const banp_layer *layer) {
    fprintf(out, "\n                {.inputs = %d, .outputs = %d, .narrow = %d, .weight = %zu, .bias = %zu},",
            layer->inputs, layer->outputs, layer->narrow, layer->weight, layer->bias);
}

static void put_mlp(FILE *out, const banp_mlp *mlp) {
    fprintf(out, "            {.activation = %d, .layer_count = %d, .layers = {", (int)mlp->activation,
            mlp->layer_count);
    for (int l = 0; l < BANP_MAX(mlp->layer_count, 1); l++)
        put_layer(out, &mlp->layers[l]);
    fputs(" }, .code =", out);
    put_layer(out, &mlp->code);
    fputs(" },\n", out);
}

static void put_network(const banp_exporter *exporter) {
    const banp_network *n = &exporter->model.network;
    FILE *out = exporter->out;
    fprintf(
        out,
        "    .network = {\n"
        "        .method = &%s_banp_method_%s, .input_size = %d, .output_size = %d, .component_count = %d,\n"
        "        .weight_count = %zu, .stats_size = %zu, .factored_size = %zu, .target_stats_size = %zu, "
        ".draw_size = %zu,\n"
        "        .sum_size = %zu, .update_rows = %d,\n",
        exporter->name, banp_kind_of(&n->architecture)->name, n->input_size, n->output_size,
        n->component_count, n->weight_count, n->stats_size, n->factored_size, n->target_stats_size,
        n->draw_size, n->sum_size, n->update_rows);
    put_architecture(out, &n->architecture);
    fputs("        .mlps = {\n", out);
    for (int i = 0; i < BANP_MAX_MLPS; i++)
        put_mlp(out, &n->mlps[i]);
    fputs("        },\n        .slots = {", out);
    for (int i = 0; i < BANP_MAX_SLOTS; i++)
        fprintf(out, "%s%zu", i ? ", " : "", n->slots[i]);
    fputs("},\n    },\n", out);
}

void banp_export_constants(banp_exporter *exporter) {
    put_weights(exporter);
    put_schema(exporter);
    fprintf(exporter->out,
            "static const %s_banp_model model = {\n"
            "    .schema = &schema, .weights = weights, .kernels = &%s_banp_kernels_plain, .identity = "
            "0x%llxu,\n",
            exporter->name, exporter->name, (unsigned long long)exporter->model.identity);
    fprintf(exporter->out, "    .scratch_sizes = {%zu},\n", exporter->model.scratch_sizes[0]);
    put_network(exporter);
    put_attachments(exporter);
    fputs("};\n", exporter->out);
}
