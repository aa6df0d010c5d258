/* The marginal likelihood of a task's readings in its n × n form, and its gradient.
 *
 * With C = H S Hᵀ + c V, r = e − H μ and α = C⁻¹ r, the loss ½ ρ rᵀα + ½ log det C has the gradient ρ α in r
 * and ½ G in C, where G = C⁻¹ − ρ α αᵀ. */
#include "kernels/simd/vecs.h"

/* tile[r][q] = Σ_k a[r, k] b[q · b_row + k · b_column], for vecs a and plain numbers b. */
INLINE void multiply_tile(slice tile[TILE][TILE], const banp_vec *a, int length, const double *b, int b_row,
                          int b_column, int terms, int at) {
    EACH(r, TILE) EACH(q, TILE) tile[r][q] = spread_out(0);
    for (int k = 0; k < terms; k++) {
        EACH(r, TILE) {
            slice left = get(a + r * length + k, at);
            EACH(q, TILE) tile[r][q] += left * b[q * b_row + k * b_column];
        }
    }
}

INLINE slice noise_factor(const banp_evidence *task, int i, int at) {
    return task->fixed[i] ? spread_out(1) : get(task->noise, at);
}

/* Rows i .. i + TILE − 1 of C and of r. The padding is an identity, which changes no density. */
INLINE void fill_rows(const banp_evidence *task, int i, banp_vec *scaled, int at) {
    int width = task->width, length = i + TILE;
    const double *h = task->h + i * width;
    banp_vec *rows = task->factor + banp_packed_row(i);
    slice tile[TILE][TILE], expected[TILE];
    EACH(r, TILE) expected[r] = spread_out(0);
    for (int d = 0; d < width; d++) {
        slice variance = get(task->variance + d, at), mean = get(task->mean + d, at);
        EACH(r, TILE) {
            double entry = h[r * width + d];
            expected[r] += mean * entry;
            put(scaled + r * width + d, at, variance * entry);
        }
    }
    for (int j = 0; j < length; j += TILE) {
        multiply_tile(tile, scaled, width, task->h + j * width, width, 1, width, at);
        EACH(r, TILE) EACH(q, TILE) put(rows + r * length + j + q, at, tile[r][q]);
    }
    EACH(r, TILE) {
        bool real = i + r < task->count;
        add_to(rows + r * length + i + r, at,
               real ? noise_factor(task, i + r, at) * task->v[i + r] : spread_out(1));
        put(task->whitened + i + r, at, (real ? task->e[i + r] : 0) - expected[r]);
    }
}

bool BANP_KERNEL(banp_evidence)(banp_evidence *evidence, banp_vec *work) {
    int order = banp_tiled(evidence->count);
    EACH_SLICE(at) {
        for (int i = 0; i < order; i += TILE)
            fill_rows(evidence, i, work, at);
    }
    if (!BANP_KERNEL(banp_cholesky)(evidence->factor, order, &evidence->log_root))
        return false;
    BANP_KERNEL(banp_solve)(evidence->factor, order, evidence->whitened, 1, 0);
    EACH_SLICE(at) {
        slice squares = spread_out(0);
        for (int i = 0; i < order; i++)
            squares += get(evidence->whitened + i, at) * get(evidence->whitened + i, at);
        put(&evidence->mahalanobis, at, squares);
    }
    return true;
}

/* The upper tiles of X = L⁻ᵀ, and α = X L⁻¹ r. */
INLINE void invert(const banp_evidence *task, int order, banp_vec *inverse, banp_vec *alpha, int at) {
    for (int i = 0; i < order; i += TILE) {
        banp_vec *rows = inverse + i * order;
        slice sums[TILE];
        EACH(r, TILE) {
            for (int j = i; j < order; j++)
                put(rows + r * order + j, at, spread_out(0));
            put(rows + r * order + i + r, at, spread_out(1));
            sums[r] = spread_out(0);
        }
        substitute(task->factor, rows, order, TILE, i, order, at);
        for (int j = i; j < order; j++)
            EACH(r, TILE) sums[r] += get(rows + r * order + j, at) * get(task->whitened + j, at);
        EACH(r, TILE) put(alpha + i + r, at, sums[r]);
    }
}

void BANP_KERNEL(banp_leave_one_out)(const banp_evidence *evidence, banp_vec *alpha, banp_vec *diagonal,
                                     banp_vec *work) {
    int order = banp_tiled(evidence->count);
    EACH_SLICE(at) {
        invert(evidence, order, work, alpha, at);
        for (int i = 0; i < order; i++) {
            slice sum = spread_out(0);
            for (int j = i; j < order; j++)
                sum += get(work + i * order + j, at) * get(work + i * order + j, at);
            put(diagonal + i, at, sum);
        }
    }
}

/* g = weight · (X Xᵀ − ρ α αᵀ), whole. */
INLINE void fill_gradient(const banp_vec *inverse, const banp_vec *alpha, int order, slice weight,
                          slice precision, banp_vec *g, int at) {
    for (int i = 0; i < order; i += TILE) {
        for (int j = 0; j <= i; j += TILE) {
            slice tile[TILE][TILE];
            EACH(r, TILE)
            EACH(q, TILE) tile[r][q] = precision * get(alpha + i + r, at) * get(alpha + j + q, at);
            subtract_dots(tile, TILE, inverse + i * order, order, inverse + j * order, order, i, order, at);
            EACH(r, TILE) EACH(q, TILE) {
                put(g + (i + r) * order + j + q, at, -weight * tile[r][q]);
                put(g + (j + q) * order + i + r, at, -weight * tile[r][q]);
            }
        }
    }
}

/* With T = G H: dH = T S − α μᵀ, dS = ½ Σ_i T ∘ H and dμ = −Hᵀ α, for rows i .. i + TILE − 1. */
INLINE void pass_to_directions(const banp_evidence *task, const banp_vec *g, const banp_vec *alpha, int i,
                               const banp_evidence_deltas *deltas, int at) {
    int width = task->width, order = banp_tiled(task->count);
    for (int d = 0; d < width; d += TILE) {
        slice tile[TILE][TILE];
        multiply_tile(tile, g + i * order, order, task->h + d, 1, width, task->count, at);
        EACH(q, TILE) {
            slice variance = get(task->variance + d + q, at), mean = get(task->mean + d + q, at);
            slice to_variance = spread_out(0), to_mean = spread_out(0);
            EACH(r, TILE) {
                int cell = (i + r) * width + d + q;
                slice pull = get(alpha + i + r, at);
                to_variance += tile[r][q] * task->h[cell];
                to_mean -= pull * task->h[cell];
                deltas->h[cell] += sum_slice(tile[r][q] * variance - pull * mean);
            }
            add_to(deltas->variance + d + q, at, 0.5 * to_variance);
            add_to(deltas->mean + d + q, at, to_mean);
        }
    }
}

void BANP_KERNEL(banp_evidence_backward)(const banp_evidence *evidence, const banp_vec *weight,
                                         const banp_vec *precision, const banp_evidence_deltas *deltas,
                                         banp_vec *work) {
    int order = banp_tiled(evidence->count);
    banp_vec *inverse = work, *g = inverse + order * order, *alpha = g + order * order;
    EACH_SLICE(at) {
        invert(evidence, order, inverse, alpha, at);
        fill_gradient(inverse, alpha, order, get(weight, at), get(precision, at), g, at);
        for (int i = 0; i < evidence->count; i++) {
            slice half = 0.5 * get(g + i * order + i, at);
            put(alpha + i, at, get(alpha + i, at) * get(weight, at) * get(precision, at));
            deltas->e[i] += sum_slice(get(alpha + i, at));
            deltas->v[i] += sum_slice(half * noise_factor(evidence, i, at));
            add_to(deltas->noise, at, half * (evidence->fixed[i] ? 0 : evidence->v[i]));
        }
        for (int i = 0; i < order; i += TILE)
            pass_to_directions(evidence, g, alpha, i, deltas, at);
    }
}
