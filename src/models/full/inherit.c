/* Carrying a full-covariance model's functions over to new categories and new knots. */
#include "base/error.h"
#include "base/memory.h"
#include "models/full/edges.h"
#include "models/full/shrinkage.h"

#include <stdlib.h>
#include <string.h>

typedef struct transfer {
    banp_member old; /* under the new schema, with the old knots */
    banp_full_shape before, after;
    const banp_network *network;
    float *weights;
    float *x; /* a point: all zeros between uses */
    banp_term *terms;
} transfer;

/* The old rank and B-splines of an axis at a knot, less the new rank: what the knot's own spline must now
 * carry. */
static int terms_at_knot(const transfer *t, int a, int feature, float x, float rank) {
    int first = t->before.inputs + 1 + a * t->before.axis_rows, kept = 0;
    banp_anchor anchors[BANP_MAX_INPUTS];
    t->x[feature] = x;
    banp_full_anchor(&t->old, &t->before, banp_full_tensor(&t->old, BANP_FULL_EDGES), t->x, anchors);
    int count = banp_full_expand(&t->old, &t->before, t->x, anchors, t->terms);
    t->x[feature] = 0;
    for (int i = 0; i < count; i++) {
        int row = t->terms[i].index - first;
        if (row == BANP_ROW_RANK || (row >= BANP_ROW_SPLINES && row < t->before.axis_rows))
            t->terms[kept++] = t->terms[i];
    }
    t->terms[kept] = (banp_term){first + BANP_ROW_RANK, 1 - 2 * rank};
    return kept + 1;
}

static void transfer_basis(const transfer *t, const banp_run *run, const banp_basis_fit *basis, int tensor,
                           int width) {
    const float *from = banp_full_tensor(&t->old, tensor);
    float *to = t->weights + t->network->slots[tensor];
    int plain = t->after.inputs + 1;
    memset(to, 0, banp_matrix_size(t->after.basis, width) * sizeof *to);
    memcpy(to, from, banp_matrix_size(plain, width) * sizeof *to);
    memcpy(to + banp_matrix_size(t->after.first_season_row, width),
           from + banp_matrix_size(t->before.first_season_row, width),
           banp_matrix_size(t->after.basis - t->after.first_season_row, width) * sizeof *to);
    for (int a = 0; a < t->after.axes; a++) {
        const banp_axis_fit *axis = &basis->axes[a];
        int feature = run->schema->inputs[axis->column].feature, row = plain + a * t->after.axis_rows;
        const float *fields = basis->inputs[feature];
        memcpy(to + banp_matrix_size(row, width),
               from + banp_matrix_size(plain + a * t->before.axis_rows, width),
               banp_matrix_size(BANP_ROW_SPLINES, width) * sizeof *to);
        row += BANP_ROW_SPLINES;
        for (int level = 0; banp_full_level_intervals(axis->knot_count, level + 1) > 0; level++)
            row += banp_full_level_intervals(axis->knot_count, level) + 1;
        for (int i = 0; i < axis->knot_count; i++) {
            float x = axis->knots[i] / fields[BANP_INPUT_SCALE] + fields[BANP_INPUT_CENTER];
            int count = terms_at_knot(t, a, feature, x, (float)i / (float)(axis->knot_count - 1));
            run->kernels->linalg->gather(t->terms, count, from, width, to + banp_matrix_size(row + i, width));
        }
    }
}

static void transfer_member(const banp_run *run, const banp_basis_fit *basis, const banp_model *old,
                            banp_model *model, int member, transfer *t) {
    float *old_weights = old->record->weights + (size_t)member * old->network.weight_count;
    t->old = banp_model_member(old, member);
    t->weights = model->record->weights + (size_t)member * model->network.weight_count;
    size_t rest = model->network.slots[BANP_FULL_FREQUENCY];
    memcpy(t->weights + rest, banp_full_tensor(&t->old, BANP_FULL_FREQUENCY),
           (model->network.slots[BANP_FULL_SEASONS] - rest) * sizeof(float));
    banp_basis_fit_write(basis, run->schema, &model->network, t->weights);
    for (int a = 0; a < t->before.axes; a++) /* new categories may have moved its input */
        old_weights[old->network.slots[BANP_FULL_AXES] +
                    banp_matrix_size(a, BANP_AXIS_KNOTS + t->before.knots) + BANP_AXIS_INPUT] =
            (float)run->schema->inputs[basis->axes[a].column].feature;
    transfer_basis(t, run, basis, BANP_FULL_TO_HIDDEN, t->after.hidden);
    transfer_basis(t, run, basis, BANP_FULL_TO_HEAD, t->after.head);
}

banp_status banp_full_inherit(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                              banp_error *error) {
    banp_model *old;
    if (basis->axis_count != run->options->from->network.architecture.axes)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the model to continue from has axes that are not among its inputs");
    BANP_TRY(banp_model_create(run->schema, &run->options->settings, &old, error));
    banp_weights_inherit(run->options->from, old);
    transfer t = {.before = banp_full_shape_of(&old->network),
                  .after = banp_full_shape_of(&model->network),
                  .network = &model->network};
    t.x = banp_allocate((size_t)t.after.inputs, sizeof *t.x);
    t.terms = banp_allocate((size_t)banp_full_term_limit(&t.before), sizeof *t.terms);
    banp_status status = t.x && t.terms ? BANP_OK : BANP_FAIL_MEMORY(error);
    for (int member = 0; status == BANP_OK && member < model->network.architecture.members; member++)
        transfer_member(run, basis, old, model, member, &t);
    free(t.x);
    free(t.terms);
    banp_model_free(old);
    return status;
}
