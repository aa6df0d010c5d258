#include "kernels/simd/activation.h"
#include "models/network.h"

enum { NARROW_OUTPUTS = 4, NARROW_INPUTS = 8 };

static size_t add_weight(banp_layout *layout, banp_tensor tensor, banp_layer *layer) {
    tensor.rows = layer->narrow ? layer->outputs : layer->inputs;
    tensor.columns = layer->narrow ? layer->inputs : layer->outputs;
    tensor = banp_layout_add(layout, tensor);
    layer->mirror = tensor.mirror;
    return tensor.offset;
}

/* Weights and biases start uniform on ±1/√fan_in. */
static void lay_out_layer(const banp_mlp_shape *shape, int index, banp_mlp *mlp, banp_layout *layout) {
    banp_layer *layer = &mlp->layers[index];
    layer->inputs = index ? shape->hidden->width[index - 1] : shape->inputs;
    layer->outputs = index < shape->hidden->count ? shape->hidden->width[index] : shape->outputs;
    layer->narrow = index > 0 && layer->outputs <= NARROW_OUTPUTS && layer->inputs >= NARROW_INPUTS;
    int fan_in = layer->inputs + (index ? 0 : shape->code_size);
    banp_tensor common = {
        .group = shape->name, .layer = index, .spread = 1 / sqrtf((float)fan_in), .rate = 1};
    banp_tensor weight = common, bias = common;
    weight.part = layer->narrow ? "weight_transposed" : "weight";
    weight.mirror = !layer->narrow && (index > 0 || shape->passes_gradient);
    layer->weight = add_weight(layout, weight, layer);
    bias.part = "bias";
    bias.rows = 1;
    bias.columns = layer->outputs;
    layer->bias = banp_layout_add(layout, bias).offset;
    if (index > 0 || !shape->code_size)
        return;
    mlp->code = *layer;
    mlp->code.inputs = shape->code_size;
    weight.part = "code_weight";
    weight.mirror = true;
    mlp->code.weight = add_weight(layout, weight, &mlp->code);
}

banp_mlp banp_mlp_lay_out(const banp_mlp_shape *shape, banp_layout *layout) {
    banp_mlp mlp = {.activation = shape->activation, .layer_count = shape->hidden->count + 1};
    for (int index = 0; index < mlp.layer_count; index++)
        lay_out_layer(shape, index, &mlp, layout);
    return mlp;
}

void banp_layer_forward(const banp_member *member, const banp_layer *layer, banp_rows input,
                        const float *bias, float *out) {
    size_t out_stride = banp_padded((size_t)layer->outputs);
    banp_product product = {.m = input.count,
                            .n = layer->outputs,
                            .k = layer->inputs,
                            .a = input.values,
                            .a_row = input.stride,
                            .a_column = 1,
                            .b = member->weights + layer->weight,
                            .b_stride = layer->narrow ? input.stride : out_stride,
                            .start = bias,
                            .c = out,
                            .c_stride = out_stride};
    if (layer->narrow)
        member->kernels->dots(&product);
    else
        member->kernels->product(&product);
}

void banp_mlp_apply_codes(const banp_member *member, const banp_mlp *mlp, banp_rows codes, float *biases) {
    banp_layer_forward(member, &mlp->code, codes, member->weights + mlp->code.bias, biases);
}

banp_trace banp_mlp_forward(const banp_member *member, const banp_mlp *mlp, banp_rows input,
                            const float *bias, banp_arena *arena) {
    banp_trace trace = {.input = input};
    for (int index = 0; index < mlp->layer_count; index++) {
        const banp_layer *layer = &mlp->layers[index];
        float *out = BANP_TAKE(arena, float, banp_matrix_size(input.count, layer->outputs));
        banp_layer_forward(member, layer, input, index == 0 && bias ? bias : member->weights + layer->bias,
                           out);
        if (index + 1 < mlp->layer_count)
            member->kernels->activate(mlp->activation, out, input.count, layer->outputs);
        trace.result = trace.outputs[index] = out;
        input = banp_padded_rows(out, input.count, layer->outputs);
    }
    return trace;
}

void banp_slope_activate(banp_activation activation, const float *outputs, int width, float *slopes) {
    for (int j = 0; j < width; j++)
        slopes[j] = through_slope(activation, slopes[j], outputs[j]);
}

float *banp_mlp_slope(const banp_member *member, const banp_mlp *mlp, const banp_trace *trace,
                      const float *input_slope, banp_arena *arena) {
    banp_rows input = {input_slope, trace->input.stride, 1};
    float *out = NULL;
    for (int index = 0; index < mlp->layer_count; index++) {
        const banp_layer *layer = &mlp->layers[index];
        size_t width = banp_padded((size_t)layer->outputs);
        out = BANP_TAKE_ZEROED(arena, float, 2 * width);
        banp_layer_forward(member, layer, input, out + width, out);
        if (index + 1 < mlp->layer_count)
            banp_slope_activate(mlp->activation, trace->outputs[index], layer->outputs, out);
        input = banp_padded_rows(out, 1, layer->outputs);
    }
    return out;
}
