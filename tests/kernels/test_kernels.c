/* Every instruction set's kernels against naive loops in double. */
#include "kernels/kernels.h"
#include "support/check.h"

#include <string.h>

enum { ROOM = 160 * 160 };
static float a[ROOM], b[ROOM], c[ROOM], d[ROOM], before[ROOM];

static void fill(float *matrix, int rows, int width, uint64_t seed) {
    banp_random random = {seed};
    size_t stride = banp_padded(width);
    for (size_t at = 0; at < rows * stride; at++)
        matrix[at] = at % stride < (size_t)width ? (float)(2 * banp_random_uniform(&random) - 1) : 0;
}

static void check_product(const banp_product *product, size_t b_row, size_t b_column, const float *start) {
    for (int i = 0; i < product->m; i++)
        for (size_t j = 0; j < product->c_stride; j++) {
            double sum = start && j < (size_t)product->n ? start[i * product->start_stride + j] : 0;
            for (int p = 0; p < product->k && j < (size_t)product->n; p++)
                sum += (double)product->a[i * product->a_row + p * product->a_column] *
                       product->b[p * b_row + j * b_column];
            assert_close(product->c[i * product->c_stride + j], sum, 1e-5);
        }
    assert_close(product->c[product->m * product->c_stride], 7, 0);
}

static void try_product(const banp_kernels *kernels, int m, int n, int k) {
    size_t stride = banp_padded(n);
    fill(a, 1, m * k, 1);
    fill(b, k, n, 2);
    fill(before, m + 1, n, 3);
    banp_product plain = {m, n, k, a, k, 1, b, stride, NULL, 0, c, stride}, biased = plain, added = plain;
    biased.start = before;
    added.start = c, added.start_stride = stride, added.a_row = 1, added.a_column = m;
    const banp_product *products[] = {&plain, &biased, &added};
    for (int form = 0; form < 3; form++) {
        memcpy(c, before, m * stride * sizeof(float));
        c[m * stride] = 7;
        kernels->product(products[form]);
        check_product(products[form], stride, 1, form ? before : NULL);
    }
}

static void products_of_every_shape(void **state) {
    for (int n = 1; n <= 150; n += n < 20 ? 1 : 5)
        for (int m = 0; m <= 13; m++)
            try_product(*state, m, n, (m * 7 + n) % 19);
}

static void dots_of_every_shape(void **state) {
    const banp_kernels *kernels = *state;
    for (int k = 8; k < 70; k += 7)
        for (int m = 1; m <= 9; m++) {
            int n = 1 + (m + k) % 4;
            fill(a, m, k, 1);
            fill(b, n, k, 2);
            fill(before, 1, n, 3);
            fill(c, m, n, 4);
            banp_product product = {
                m, n, k, a, banp_padded(k), 1, b, banp_padded(k), before, 0, c, banp_padded(n)};
            c[m * product.c_stride] = 7;
            kernels->dots(&product);
            check_product(&product, 1, product.b_stride, before);
        }
}

static double naive_activation(banp_activation activation, double x) {
    if (activation == BANP_TANH)
        return tanh(x);
    if (x > 0)
        return x;
    return activation == BANP_RELU ? 0 : expm1(x);
}

static void try_activation(const banp_kernels *kernels, banp_activation activation, int rows, int width) {
    size_t stride = banp_padded(width);
    fill(before, rows, width, 1);
    fill(b, rows, width, 2);
    for (size_t at = 0; at < rows * stride; at++) {
        a[at] = before[at] *= 12;
        c[at] = b[at];
    }
    memset(d, 0, stride * sizeof(float));
    kernels->activate(activation, a, rows, width);
    kernels->activate_backward(activation, c, a, rows, width, d);
    for (int j = 0; j < width; j++) {
        double sum = 0;
        for (size_t at = j; at < rows * stride; at += stride) {
            double slope = (naive_activation(activation, before[at] + 1e-6) -
                            naive_activation(activation, before[at] - 1e-6)) /
                           2e-6;
            assert_close(a[at], naive_activation(activation, before[at]), 5e-7);
            assert_close(c[at], b[at] * slope, 2e-6);
            sum += c[at];
        }
        assert_close(d[j], sum, 1e-5);
    }
}

static void activations_and_their_slopes(void **state) {
    for (int activation = BANP_TANH; activation <= BANP_ELU; activation++)
        for (int width = 1; width < 100; width += 14)
            try_activation(*state, activation, 3 + width % 20, width);
}

static void elementary_functions(void **state) {
    const banp_kernels *kernels = *state;
    enum { COUNT = 4001 };
    for (int i = 0; i < COUNT; i++)
        a[i] = 0.04F * (float)(i - 2000) + 0.0013F;
    kernels->exp(a, b, COUNT);
    kernels->log(b, c, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_close(b[i] / exp((double)a[i]), 1, 5e-7);
        assert_close(c[i], log((double)b[i]), 3e-7);
    }
    kernels->sincos(a, b, c, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_close(b[i], sin(2 * BANP_PI * a[i]), 1e-6);
        assert_close(c[i], cos(2 * BANP_PI * a[i]), 1e-6);
    }
}

static void nan_is_passed_on_and_infinity_saturates(void **state) {
    const banp_kernels *kernels = *state;
    float values[BANP_LANES] = {NAN, INFINITY, -INFINITY};
    kernels->exp(values, a, 3);
    kernels->log(values, b, 1);
    kernels->activate(BANP_TANH, values, 1, 3);
    assert_true(isnan(a[0]) && isnan(b[0]) && isnan(values[0]));
    assert_true(a[1] > 1e36 && isfinite(a[1]) && a[2] > 0 && a[2] < 1e-36);
    assert_close(values[1], 1, 5e-7);
    assert_close(values[2], -1, 5e-7);
}

static void normals_have_normal_moments(void **state) {
    const banp_kernels *kernels = *state;
    banp_random random = {5}, same = random;
    kernels->normal(&random, a, ROOM);
    banp_kernels_plain.normal(&same, b, ROOM);
    double mean = 0, square = 0, fourth = 0, neighbours = 0;
    for (int i = 0; i < ROOM; i++) {
        assert_close(a[i], b[i], 1e-4);
        mean += a[i] / ROOM;
        square += a[i] * a[i] / ROOM;
        fourth += pow(a[i], 4) / ROOM;
        neighbours += a[i] * a[(i + 1) % ROOM] / ROOM;
    }
    assert_close(mean, 0, 0.025);
    assert_close(square, 1, 0.035);
    assert_close(fourth, 3, 0.08);
    assert_close(neighbours, 0, 0.025);
}

static void transposes(void **state) {
    const banp_kernels *kernels = *state;
    for (int rows = 1; rows < 50; rows += 5)
        for (int columns = 1; columns < 50; columns += 8) {
            size_t stride = banp_padded(rows);
            fill(a, rows, columns, 1);
            fill(b, columns + 1, rows, 2);
            b[columns * stride] = 7;
            kernels->transpose(a, rows, columns, b, stride);
            for (int j = 0; j < columns; j++)
                for (size_t i = 0; i < stride; i++)
                    assert_close(b[j * stride + i], i < (size_t)rows ? a[i * banp_padded(columns) + j] : 0,
                                 0);
            assert_close(b[columns * stride], 7, 0);
        }
}

static void sums_and_adam(void **state) {
    const banp_kernels *kernels = *state;
    enum { COUNT = 48 };
    fill(a, 3, COUNT, 1);
    fill(before, 3, COUNT, 1);
    float squared_norm = kernels->sum_parts(a, COUNT, 3, COUNT);
    double expected = 0;
    for (int i = 0; i < COUNT; i++) {
        assert_close(a[i], before[i] + before[COUNT + i] + before[2 * COUNT + i], 0);
        expected += (double)a[i] * a[i];
        b[i] = 0.25F, c[i] = 0.5F, d[i] = 2;
    }
    assert_close(squared_norm, expected, 1e-6);
    banp_adam_step step = {0.5F, 0.9F, 0.99F, 0.1F, 0.01F, 1};
    kernels->adam(&step, a, b, c, d, COUNT);
    for (int i = 0; i < COUNT; i++) {
        double g = 0.5 * a[i], mean = 0.9 * 0.25 + 0.1 * g, square = 0.99 * 0.5 + 0.01 * g * g;
        assert_close(b[i], mean, 1e-6);
        assert_close(c[i], square, 1e-6);
        assert_close(d[i], 2 - 0.1 * mean / (sqrt(square) + 0.01), 1e-6);
    }
}

int main(void) {
    int failures = 0;
    for (int index = 0; banp_kernels_supported(index); index++) {
        void *kernels = (void *)banp_kernels_supported(index);
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(products_of_every_shape, kernels),
            cmocka_unit_test_prestate(dots_of_every_shape, kernels),
            cmocka_unit_test_prestate(activations_and_their_slopes, kernels),
            cmocka_unit_test_prestate(elementary_functions, kernels),
            cmocka_unit_test_prestate(nan_is_passed_on_and_infinity_saturates, kernels),
            cmocka_unit_test_prestate(normals_have_normal_moments, kernels),
            cmocka_unit_test_prestate(transposes, kernels),
            cmocka_unit_test_prestate(sums_and_adam, kernels),
        };
        failures += cmocka_run_group_tests_name(banp_kernels_supported(index)->name, tests, NULL, NULL);
    }
    return failures;
}
