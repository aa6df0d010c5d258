#include "models/mlp_backward.h"

static int widest_layer(const banp_mlp *mlp) {
    int widest = 0;
    for (int index = 0; index + 1 < mlp->layer_count; index++)
        widest = BANP_MAX(widest, mlp->layers[index].outputs);
    return widest;
}

void banp_add_column_sums(const banp_kernels *kernels, banp_rows rows, int width, float *sums) {
    const float one = 1;
    banp_product product = {.m = 1,
                            .n = width,
                            .k = rows.count,
                            .a = &one,
                            .b = rows.values,
                            .b_stride = rows.stride,
                            .start = sums,
                            .c = sums};
    kernels->product(&product);
}

/* dW += inputᵀ deltas; for a narrow layer, its transpose. */
static void add_weight_gradient(const banp_pass *pass, const banp_layer *layer, banp_rows input,
                                const float *deltas) {
    banp_rows output = banp_padded_rows(deltas, input.count, layer->outputs);
    banp_rows left = layer->narrow ? output : input, right = layer->narrow ? input : output;
    float *gradient = pass->gradient + layer->weight;
    banp_product product = {.m = layer->narrow ? layer->outputs : layer->inputs,
                            .n = layer->narrow ? layer->inputs : layer->outputs,
                            .k = input.count,
                            .a = left.values,
                            .a_row = 1,
                            .a_column = left.stride,
                            .b = right.values,
                            .b_stride = right.stride,
                            .start = gradient,
                            .start_stride = right.stride,
                            .c = gradient,
                            .c_stride = right.stride};
    pass->member.kernels->product(&product);
}

/* input_deltas = start + deltas Wᵀ */
static void pass_deltas_down(const banp_pass *pass, const banp_layer *layer, int rows, const float *deltas,
                             const float *start, float *input_deltas) {
    size_t stride = banp_padded((size_t)layer->inputs);
    banp_product product = {.m = rows,
                            .n = layer->inputs,
                            .k = layer->outputs,
                            .a = deltas,
                            .a_row = banp_padded((size_t)layer->outputs),
                            .a_column = 1,
                            .b = layer->narrow ? pass->member.weights + layer->weight
                                               : pass->mirrors + layer->mirror - 1,
                            .b_stride = stride,
                            .start = start,
                            .start_stride = stride,
                            .c = input_deltas,
                            .c_stride = stride};
    pass->member.kernels->product(&product);
}

void banp_mlp_backward(const banp_pass *pass, const banp_mlp *mlp, const banp_trace *trace,
                       const float *deltas, float *bias_delta, float *input_deltas, banp_arena arena) {
    const banp_kernels *kernels = pass->member.kernels;
    const banp_layer *first = mlp->layers, *layer = first + mlp->layer_count - 1;
    int rows = trace->input.count;
    float *buffers[2];
    for (int i = 0; i < 2; i++)
        buffers[i] = BANP_TAKE(&arena, float, banp_matrix_size(rows, widest_layer(mlp)));
    if (!bias_delta)
        bias_delta = pass->gradient + first->bias;
    banp_add_column_sums(kernels, banp_padded_rows(deltas, rows, layer->outputs), layer->outputs,
                         layer == first ? bias_delta : pass->gradient + layer->bias);
    for (int index = mlp->layer_count - 1; index > 0; index--, layer--) {
        const float *input = trace->outputs[index - 1];
        float *below = buffers[index % 2];
        add_weight_gradient(pass, layer, banp_padded_rows(input, rows, layer->inputs), deltas);
        pass_deltas_down(pass, layer, rows, deltas, NULL, below);
        kernels->activate_backward(mlp->activation, below, input, rows, layer->inputs,
                                   index == 1 ? bias_delta : pass->gradient + layer[-1].bias);
        deltas = below;
    }
    add_weight_gradient(pass, first, trace->input, deltas);
    if (input_deltas)
        pass_deltas_down(pass, first, rows, deltas, input_deltas, input_deltas);
}

void banp_mlp_codes_backward(const banp_pass *pass, const banp_mlp *mlp, banp_rows codes,
                             const float *bias_deltas, float *code_deltas) {
    const banp_layer *layer = &mlp->code;
    banp_add_column_sums(pass->member.kernels, banp_padded_rows(bias_deltas, codes.count, layer->outputs),
                         layer->outputs, pass->gradient + layer->bias);
    add_weight_gradient(pass, layer, codes, bias_deltas);
    pass_deltas_down(pass, layer, codes.count, bias_deltas, code_deltas, code_deltas);
}
