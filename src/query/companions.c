#include "query/companions.h"

#include "likelihood/likelihood.h"

static int first_of_name(const banp_schema *schema, int input) {
    return schema->inputs[input].auxiliary ? banp_schema_find_input(schema, schema->inputs[input].name)
                                           : input;
}

bool banp_input_is_twin(const banp_schema *schema, int input) {
    return first_of_name(schema, input) != input || schema->inputs[input].derived;
}

bool banp_input_is_trials(const banp_schema *schema, int input) {
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].likelihood == BANP_BINOMIAL &&
            first_of_name(schema, schema->outputs[j].companion - 1) == first_of_name(schema, input))
            return true;
    return false;
}

void banp_companions_settle(const banp_schema *schema, double *x, size_t rows) {
    size_t inputs = (size_t)schema->input_count;
    for (int i = 0; i < schema->input_count; i++) {
        if (!schema->inputs[i].auxiliary)
            continue;
        int first = first_of_name(schema, i);
        bool whole = banp_input_is_trials(schema, i);
        for (double *row = x; row < x + rows * inputs; row += inputs)
            row[i] = row[first] = whole ? rint(row[first]) : row[first];
    }
}

double banp_count_size(const banp_column *output, const double *x) {
    return output->companion && output->likelihood != BANP_CONTINUOUS ? banp_companion_of(output, x) : 1;
}
