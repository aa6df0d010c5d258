/* The data's names and numbers as C, in forms that no name can break out of. */
#include "io/export.h"
#include "query/companions.h"
#include "table/notation.h"

#include <string.h>

enum { IDENTIFIER_SIZE = 128, LONGEST_PART = 40 };

void banp_export_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        /* An asterisk could end a comment, and two question marks begin a trigraph. */
        if (*c < ' ' || *c > '~' || strchr("\"\\*?", *c))
            fprintf(out, "\\%03o", *c);
        else
            fputc(*c, out);
    }
    fputc('"', out);
}

void banp_export_number(FILE *out, double value) {
    if (isnan(value) || isinf(value) || (value == 0 && !signbit(value))) {
        fputs(isnan(value) ? "NAN" : value > 0 ? "INFINITY" : value < 0 ? "-INFINITY" : "0", out);
        return;
    }
    int exponent;
    unsigned long long digits = (unsigned long long)ldexp(frexp(fabs(value), &exponent), 53);
    for (exponent -= 53; digits > 0 && digits % 2 == 0; digits /= 2)
        exponent++;
    fprintf(out, "%s0x%llxp%d", signbit(value) ? "-" : "", digits, exponent);
}

void banp_export_prefix(banp_exporter *exporter) {
    for (const char *c = exporter->name; *c; c++)
        fputc(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c, exporter->out);
}

/* Appends the letters and digits of `name`, with an underscore before each run of them. */
static void append_words(char identifier[IDENTIFIER_SIZE], const char *name) {
    size_t length = strlen(identifier), limit = length + LONGEST_PART;
    for (bool starts = true; *name && length < limit; name++) {
        bool kept = (*name >= 'a' && *name <= 'z') || (*name >= 'A' && *name <= 'Z') ||
                    (*name >= '0' && *name <= '9');
        if (kept && starts)
            identifier[length++] = '_';
        if (kept)
            identifier[length++] = *name;
        starts = !kept;
    }
    identifier[length] = '\0';
}

/* Writes PREFIX_kind_column[_category] = value. While that is taken, the value is appended to it. */
static void put_enumerator(banp_exporter *exporter, const char *kind, const char *column,
                           const char *category, int value) {
    char identifier[IDENTIFIER_SIZE] = "";
    append_words(identifier, kind);
    append_words(identifier, column);
    append_words(identifier, category);
    size_t length = strlen(identifier);
    for (int n = value; banp_dictionary_find(&exporter->identifiers, identifier) >= 0; n++)
        snprintf(identifier + length, sizeof identifier - length, "_%d", n);
    exporter->out_of_memory |= banp_dictionary_add(&exporter->identifiers, identifier) < 0;
    fputs("    ", exporter->out);
    banp_export_prefix(exporter);
    fprintf(exporter->out, "%s = %d, /* ", identifier, value);
    banp_export_string(exporter->out, *category ? category : column);
}

/* What an output's readings are, or whose companion an input is. */
static void put_role(FILE *out, const banp_schema *schema, const banp_column *column) {
    static const char *const kinds[] = {[BANP_CONTINUOUS] = "",
                                        [BANP_BINARY] = ", 0 or 1",
                                        [BANP_BINOMIAL] = ", a count of successes",
                                        [BANP_COUNTS] = ", a count"};
    static const char *const companions[] = {[BANP_CONTINUOUS] = ", the standard error (NAN for none) of ",
                                             [BANP_BINARY] = "",
                                             [BANP_BINOMIAL] = ", the trials of ",
                                             [BANP_COUNTS] = ", the exposure of "};
    fputs(kinds[column->likelihood], out);
    for (const banp_column *output = schema->outputs; output < schema->outputs + schema->output_count;
         output++)
        if (output->companion && column == &schema->inputs[output->companion - 1]) {
            fputs(companions[output->likelihood], out);
            banp_export_string(out, output->name);
        }
}

static void put_columns(banp_exporter *exporter, const char *kind, const banp_column *columns, int count) {
    FILE *out = exporter->out;
    fputs("enum {\n", out);
    for (int i = 0; i < count; i++) {
        const banp_column *column = &columns[i];
        char low[BANP_TEXT_SIZE], high[BANP_TEXT_SIZE];
        put_enumerator(exporter, kind, column->name, "", i);
        put_role(out, exporter->model.schema, column);
        if (column->kind == BANP_CATEGORY)
            fputs(": one of the categories below */\n", out);
        else
            fprintf(out, "%s: trained on %s to %s */\n",
                    column->kind == BANP_DATE       ? ", in days since 1970"
                    : column->kind == BANP_DURATION ? ", in days"
                                                    : "",
                    banp_column_format(column, column->low, low),
                    banp_column_format(column, column->high, high));
    }
    fputs("};\n", out);
}

static void put_categories(banp_exporter *exporter, const banp_column *column) {
    fputs("\n/* The values of ", exporter->out);
    banp_export_string(exporter->out, column->name);
    fputs(" */\nenum {\n", exporter->out);
    for (int k = 0; k < column->category_count; k++) {
        put_enumerator(exporter, "IS", column->name, column->categories[k], k);
        fputs(" */\n", exporter->out);
    }
    fputs("};\n", exporter->out);
}

void banp_export_columns(banp_exporter *exporter) {
    const banp_schema *schema = exporter->model.schema;
    fputs(schema->input_count ? "/* Where each input is in x */\n"
                              : "/* The model has no inputs, and x is not read. */\n",
          exporter->out);
    if (schema->input_count)
        put_columns(exporter, "X", schema->inputs, schema->input_count);
    fputs("\n/* Where each output is in y, and in every answer */\n", exporter->out);
    put_columns(exporter, "Y", schema->outputs, schema->output_count);
    for (int i = 0; i < schema->input_count + schema->output_count; i++)
        if (banp_schema_column(schema, i)->category_count > 0)
            put_categories(exporter, banp_schema_column(schema, i));
}

static double middle_of(const banp_column *column, bool whole) {
    double middle = column->kind == BANP_CATEGORY ? 0 : column->low / 2 + column->high / 2;
    return whole ? floor(middle) : middle;
}

static void put_item(FILE *out, int index, double value) {
    char text[BANP_TEXT_SIZE];
    banp_number_format(value, 12, text);
    fprintf(out, "%s%s%s", index ? ", " : "", text, strpbrk(text, ".e") ? "" : ".0");
}

void banp_export_sample_x(banp_exporter *exporter) {
    const banp_schema *schema = exporter->model.schema;
    if (schema->input_count == 0)
        put_item(exporter->out, 0, 0);
    for (int i = 0; i < schema->input_count; i++)
        put_item(exporter->out, i, middle_of(&schema->inputs[i], banp_input_is_trials(schema, i)));
}

void banp_export_sample_y(banp_exporter *exporter) {
    const banp_schema *schema = exporter->model.schema;
    for (int j = 0; j < schema->output_count; j++) {
        const banp_column *output = &schema->outputs[j];
        double most = output->likelihood == BANP_BINOMIAL
                          ? middle_of(&schema->inputs[output->companion - 1], true)
                          : INFINITY;
        put_item(exporter->out, j, fmin(middle_of(output, output->likelihood != BANP_CONTINUOUS), most));
    }
}
