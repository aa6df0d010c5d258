/* Sparse products, and Cholesky factors and triangular solves for a vec of matrices. */
#include "kernels/simd/vecs.h"

/* So many pivots are multiplied before one logarithm, and stay inside a double's range. */
enum { PIVOTS_PER_LOG = 16 };
/* The diagonal grows by this share, so that rounding cannot make a nearly singular matrix indefinite. */
#define JITTER 1e-13

/* Several vectors at once, since each sum waits for its previous term. */
enum { SPARSE_VECTORS = 4 };

INLINE void gather_vectors(const banp_term *terms, int count, const float *table, size_t stride, float *out,
                           int vectors) {
    vector sums[SPARSE_VECTORS];
    EACH(v, vectors) sums[v] = load(out + v * LANES);
    for (int i = 0; i < count; i++) {
        const float *row = table + (size_t)terms[i].index * stride;
        EACH(v, vectors) sums[v] += terms[i].value * load(row + v * LANES);
    }
    EACH(v, vectors) store(out + v * LANES, sums[v]);
}

static void gather(const banp_term *terms, int count, const float *table, int width, float *out) {
    size_t stride = banp_padded((size_t)width);
    int j = 0;
    for (; j + (SPARSE_VECTORS - 1) * LANES < width; j += SPARSE_VECTORS * LANES)
        gather_vectors(terms, count, table + j, stride, out + j, SPARSE_VECTORS);
    for (; j + LANES < width; j += 2 * LANES)
        gather_vectors(terms, count, table + j, stride, out + j, 2);
    if (j < width)
        gather_vectors(terms, count, table + j, stride, out + j, 1);
}

static void scatter(const banp_term *terms, int count, const float *in, int width, float *table) {
    size_t stride = banp_padded((size_t)width);
    for (int i = 0; i < count; i++) {
        float *row = table + (size_t)terms[i].index * stride, value = terms[i].value;
        for (int j = 0; j < width; j += LANES)
            store(row + j, load(row + j) + value * load(in + j));
    }
}

static void add_outer(double *restrict gram, const double *restrict h, int order, double weight) {
    for (int i = 0; i < order; i += TILE) {
        double *rows = gram + banp_packed_row(i), left[TILE];
        int length = i + TILE;
        EACH(r, TILE) left[r] = weight * h[i + r];
        for (int j = 0; j < length; j += TILE)
            EACH(r, TILE) EACH(q, TILE) rows[r * length + j + q] += left[r] * h[j + q];
    }
}

/* The tile on the diagonal at row i, once the tiles to its left are done. */
INLINE void factor_corner(banp_vec *rows, int i, int at) {
    int length = i + TILE;
    slice tile[TILE][TILE];
    EACH(r, TILE) EACH(q, TILE) tile[r][q] = get(rows + r * length + i + q, at);
    EACH(r, TILE) tile[r][r] *= 1 + JITTER;
    subtract_dots(tile, TILE, rows, length, rows, length, 0, i, at);
    EACH(r, TILE) EACH(q, r + 1) {
        EACH(p, q) tile[r][q] -= tile[r][p] * tile[q][p];
        tile[r][q] = q < r ? tile[r][q] * tile[q][q] : 1 / root_of(tile[r][r]);
        put(rows + r * length + i + q, at, tile[r][q]);
    }
}

/* A pivot that was not positive has left a NaN or an infinity. */
static bool sum_log_pivots(const banp_vec *factor, int order, banp_vec *log_root) {
    double total = 0;
    memset(log_root, 0, sizeof *log_root);
    for (int first = 0; first < order; first += PIVOTS_PER_LOG) {
        banp_vec product;
        EACH_SLICE(at) {
            slice pivots = spread_out(1);
            for (int i = first; i < BANP_MIN(order, first + PIVOTS_PER_LOG); i++)
                pivots *= get(factor + banp_packed_row(i) + i, at);
            put(&product, at, pivots);
        }
        for (int k = 0; k < BANP_VEC; k++)
            total += log_root->lane[k] -= log(product.lane[k]);
    }
    return isfinite(total);
}

bool BANP_KERNEL(banp_cholesky)(banp_vec *matrix, int order, banp_vec *log_root) {
    EACH_SLICE(at) {
        for (int i = 0; i < order; i += TILE) {
            banp_vec *rows = matrix + banp_packed_row(i);
            substitute(matrix, rows, i + TILE, TILE, 0, i, at);
            factor_corner(rows, i, at);
        }
    }
    return sum_log_pivots(matrix, order, log_root);
}

static bool add_diagonal_and_factor(banp_vec *matrix, const banp_vec *diagonal, int order,
                                    banp_vec *log_root) {
    for (int i = 0; i < order; i++)
        EACH_SLICE(at) add_to(matrix + banp_packed_row(i) + i, at, get(diagonal + i, at));
    return BANP_KERNEL(banp_cholesky)(matrix, order, log_root);
}

static bool is_zero(const double *gram, int order) {
    for (size_t i = 0; i < banp_packed_row(order); i++)
        if (gram[i] != 0)
            return false;
    return true;
}

static bool factor_diagonal(const banp_vec *diagonal, int order, banp_vec *factor, banp_vec *log_root) {
    memset(factor, 0, banp_packed_row(order) * sizeof *factor);
    EACH_SLICE(at) {
        for (int i = 0; i < order; i++)
            put(factor + banp_packed_row(i) + i, at, 1 / root_of(get(diagonal + i, at) * (1 + JITTER)));
    }
    return sum_log_pivots(factor, order, log_root);
}

static bool condition(const double *gram, const banp_vec *scale, const double *fixed,
                      const banp_vec *diagonal, int order, banp_vec *factor, banp_vec *log_root) {
    if (!fixed && is_zero(gram, order))
        return factor_diagonal(diagonal, order, factor, log_root);
    EACH_SLICE(at) {
        slice scales = get(scale, at);
        for (size_t i = 0; i < banp_packed_row(order); i++)
            put(factor + i, at, scales * gram[i]);
        for (size_t i = 0; fixed && i < banp_packed_row(order); i++)
            add_to(factor + i, at, spread_out(fixed[i]));
    }
    return add_diagonal_and_factor(factor, diagonal, order, log_root);
}

INLINE slice dot(const banp_vec *a, const banp_vec *b, int order, int at) {
    slice sums[TILE];
    EACH(q, TILE) sums[q] = spread_out(0);
    for (int k = 0; k < order; k += TILE)
        EACH(q, TILE) sums[q] += get(a + k + q, at) * get(b + k + q, at);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static bool factor_gram(const banp_vec *rows, int width, double sign, const banp_vec *diagonal, int order,
                        banp_vec *factor, banp_vec *log_root) {
    memset(factor, 0, banp_packed_row(order) * sizeof *factor);
    EACH_SLICE(at) {
        for (int i = 0; i < order; i++)
            for (int j = 0; j <= i; j++)
                put(factor + banp_packed_row(i) + j, at,
                    sign * dot(rows + i * width, rows + j * width, width, at));
    }
    return add_diagonal_and_factor(factor, diagonal, order, log_root);
}

void BANP_KERNEL(banp_solve)(const banp_vec *factor, int order, banp_vec *rows, int count, int first) {
    EACH_SLICE(at) {
        int i = 0;
        for (; i + TILE <= count; i += TILE)
            substitute(factor, rows + i * order, order, TILE, first, order, at);
        for (; i < count; i++)
            substitute(factor, rows + i * order, order, 1, first, order, at);
    }
}

static void project(const banp_vec *factor, const banp_vec *u, int order, const double *h, int count,
                    banp_vec *rows, banp_vec *dots, banp_vec *squares) {
    for (int i = 0; i < count * order; i++)
        EACH_SLICE(at) put(rows + i, at, spread_out(h[i]));
    BANP_KERNEL(banp_solve)(factor, order, rows, count, 0);
    for (int i = 0; i < count; i++, rows += order) {
        EACH_SLICE(at) {
            put(dots + i, at, dot(rows, u, order, at));
            put(squares + i, at, dot(rows, rows, order, at));
        }
    }
}

/* Column j's Givens rotation. With p = L⁻¹ h and t_j = v + Σ_{i≤j} p_i², it is p_j, √(t_{j−1} / t_j) and p_j
 * / √(t_{j−1} t_j). */
enum { TURN_PART, TURN_KEEP, TURN_TAKE, TURN_SIZE };

/* Rotates one entry of a row, and takes its part out of what is left of that row's h. */
INLINE void rotate(const banp_vec *turn, banp_vec *entry, slice *left, int at) {
    slice old = get(entry, at);
    put(entry, at, old * get(turn + TURN_KEEP, at) + *left * get(turn + TURN_TAKE, at));
    *left -= old * get(turn + TURN_PART, at);
}

INLINE void start_turn(banp_vec *turn, banp_vec *pivot, slice left, slice *total, int at) {
    slice part = left * get(pivot, at), before = *total;
    *total += part * part;
    slice scale = 1 / root_of(before * *total);
    put(turn + TURN_PART, at, part);
    put(turn + TURN_KEEP, at, before * scale);
    put(turn + TURN_TAKE, at, part * scale);
    put(pivot, at, get(pivot, at) * before * scale);
}

static void update(banp_vec *factor, banp_vec *u, int order, const double *h, banp_vec *error,
                   banp_vec *variance, banp_vec *turns) {
    EACH_SLICE(at) {
        slice total = get(variance, at), unexplained = get(error, at);
        for (int i = 0; i < order; i += TILE) {
            banp_vec *rows = factor + banp_packed_row(i);
            int length = i + TILE;
            slice left[TILE];
            EACH(r, TILE) left[r] = spread_out(h[i + r]);
            for (int j = 0; j < i; j++)
                EACH(r, TILE) rotate(turns + j * TURN_SIZE, rows + r * length + j, &left[r], at);
            EACH(r, TILE) {
                EACH(q, r) rotate(turns + (i + q) * TURN_SIZE, rows + r * length + i + q, &left[r], at);
                start_turn(turns + (i + r) * TURN_SIZE, rows + r * length + i + r, left[r], &total, at);
                rotate(turns + (i + r) * TURN_SIZE, u + i + r, &unexplained, at);
            }
        }
        put(variance, at, total);
        put(error, at, unexplained);
    }
}

const banp_linalg BANP_KERNEL(banp_linalg) = {
    .gather = gather,
    .scatter = scatter,
    .add_outer = add_outer,
    .condition = condition,
    .factor_gram = factor_gram,
    .solve = BANP_KERNEL(banp_solve),
    .project = project,
    .update = update,
#ifndef BANP_INFERENCE_ONLY
    .evidence = BANP_KERNEL(banp_evidence),
    .leave_one_out = BANP_KERNEL(banp_leave_one_out),
    .evidence_backward = BANP_KERNEL(banp_evidence_backward),
    .variational = BANP_KERNEL(banp_variational),
#endif
};
