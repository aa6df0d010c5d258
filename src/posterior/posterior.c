/* A posterior's memory, and the calls that change its sums. */
#include "posterior/posterior.h"

#include "models/points.h"

#include <string.h>

/* Counts and sums this much smaller than they have been are rounding. */
#define COUNT_ROUNDING 1e-6
#define SUM_ROUNDING 1e-3

/* The largest batch that was measured and is no larger than `batch`. */
static int batch_index(int batch) {
    int index = BANP_BATCH_SIZES - 1;
    while (index > 0 && banp_batch_size(index) > batch)
        index--;
    return index;
}

static size_t factored_size_of(const banp_model *model) {
    return (size_t)banp_member_count(model) * model->network.factored_size;
}

static size_t size_without_scratch(const banp_model *model) {
    return banp_aligned(sizeof(banp_posterior) + banp_history_size(model)) +
           banp_aligned(banp_sum_count(model) * sizeof(double)) + factored_size_of(model);
}

size_t banp_posterior_size(const banp_model *model, int batch) {
    return BANP_ALIGNMENT + size_without_scratch(model) + model->scratch_sizes[batch_index(batch)];
}

banp_status banp_posterior_init(const banp_model *model, int batch, void *memory, size_t size,
                                banp_posterior **posterior, banp_error *error) {
    *posterior = NULL;
    if (!memory || size < banp_posterior_size(model, batch))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT,
                           "the memory is smaller than banp_posterior_size asks for");
    char *start = (char *)memory + (BANP_ALIGNMENT - (uintptr_t)memory % BANP_ALIGNMENT) % BANP_ALIGNMENT;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    banp_posterior *made = memset(start, 0, banp_posterior_size(model, batch) - BANP_ALIGNMENT);
    made->model = model;
    made->batch = banp_batch_size(batch_index(batch));
    made->history = banp_history_size(model) ? (banp_history *)(made + 1) : NULL;
    made->stats = (double *)(start + banp_aligned(sizeof *made + banp_history_size(model)));
    made->block.memory = start + size_without_scratch(model);
    made->block.size = model->scratch_sizes[batch_index(batch)];
    made->factored = made->block.memory - factored_size_of(model);
    made->scratch = banp_arena_of(&made->block);
    *posterior = made;
    return BANP_OK;
}

static void clear_readings(banp_posterior *posterior) {
    memset(posterior->stats, 0, banp_sum_count(posterior->model) * sizeof(double));
    posterior->count = posterior->peak = 0;
    posterior->factorised = false;
}

void banp_posterior_reset(banp_posterior *posterior) {
    clear_readings(posterior);
    if (posterior->history)
        memset(posterior->history, 0, sizeof *posterior->history);
}

double banp_posterior_count(const banp_posterior *posterior) {
    return posterior->count;
}

static bool factorise_members(banp_posterior *posterior, banp_arena arena) {
    const banp_model *model = posterior->model;
    posterior->factorised = true;
    for (int m = 0; m < banp_member_count(model) && posterior->factorised; m++) {
        banp_member member = banp_model_member(model, m);
        posterior->factorised = model->network.method->factorise(
            &member, banp_posterior_stats(posterior, m), banp_posterior_factored(posterior, m), arena);
    }
    return posterior->factorised;
}

banp_status banp_posterior_factorise(banp_posterior *posterior, banp_error *error) {
    if (!posterior->factorised && !factorise_members(posterior, posterior->scratch))
        return BANP_REFUSE(error, BANP_BAD_DATA, "no set of points could have given this posterior's sums");
    posterior->update_rows = posterior->model->network.update_rows;
    return BANP_OK;
}

/* An exponent of all ones, which marks infinity and NaN, carries into the sign. Compilers vectorise this. */
static bool sums_are_finite(const banp_model *model, const double *stats) {
    uint64_t carries = 0;
    for (int m = 0; m < banp_member_count(model); m++, stats += model->network.stats_size) {
        for (size_t i = 0; i < model->network.sum_size; i++) {
            uint64_t bits;
            memcpy(&bits, &stats[i], sizeof bits);
            carries |= (bits & UINT64_C(0x7ff0000000000000)) + UINT64_C(0x0010000000000000);
        }
    }
    return carries >> 63 == 0;
}

static double largest_sum(const banp_model *model, const double *stats) {
    double largest = 0;
    for (int m = 0; m < banp_member_count(model); m++, stats += model->network.stats_size)
        for (size_t i = 0; i < model->network.sum_size; i++)
            largest = BANP_MAX(largest, fabs(stats[i]));
    return largest;
}

/* Sums a batch of rows into every member. Factored posteriors in use follow the first few, in case they are
 * used again.
 */
static void sum_batch(banp_posterior *posterior, const double *x, const double *y, int rows, double weight,
                      banp_arena arena) {
    const banp_model *model = posterior->model;
    banp_points points = banp_points_encode(model->schema, x, y, rows, &arena);
    posterior->factorised = posterior->factorised && rows <= posterior->update_rows;
    for (int m = 0; m < banp_member_count(model); m++) {
        banp_member member = banp_model_member(model, m);
        posterior->factorised =
            model->network.method->add(&member, points, weight, banp_posterior_stats(posterior, m),
                                       banp_posterior_factored(posterior, m), posterior->factorised, arena);
    }
    posterior->update_rows = posterior->factorised ? posterior->update_rows - rows : 0;
    posterior->count += weight * rows;
}

/* Sums each run of rows that have a reading, a batch at a time. */
static void sum_rows(banp_posterior *posterior, const double *x, const double *y, size_t rows, double weight,
                     banp_arena arena) {
    size_t inputs = (size_t)posterior->model->schema->input_count;
    int outputs = posterior->model->schema->output_count;
    for (size_t first = 0; first < rows;) {
        size_t end = first, limit = BANP_MIN(rows, first + (size_t)posterior->batch);
        while (end < limit && banp_blank_count(y + end * (size_t)outputs, outputs) < outputs)
            end++;
        if (end > first)
            sum_batch(posterior, x + first * inputs, y + first * (size_t)outputs, (int)(end - first), weight,
                      arena);
        first = BANP_MAX(end, first + 1);
    }
}

/* Whether some set of points could give what a removal has left. With no rows left, that is the prior. */
static bool settle_removal(banp_posterior *posterior, const double *before, banp_arena arena) {
    posterior->peak = fmax(posterior->peak, largest_sum(posterior->model, before));
    if (posterior->count > COUNT_ROUNDING)
        return factorise_members(posterior, arena);
    if (posterior->count < -COUNT_ROUNDING ||
        largest_sum(posterior->model, posterior->stats) > SUM_ROUNDING * posterior->peak)
        return false;
    clear_readings(posterior);
    return true;
}

banp_status banp_model_check_points(const banp_model *model, const double *x, const double *y, size_t rows,
                                    bool needed, banp_error *error) {
    if (needed && rows > 0 && (!x || !y))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "points need both x and y");
    for (size_t i = 0;
         y && model->network.method->gaussian_only && i < rows * (size_t)model->schema->output_count; i++)
        if (banp_censoring(y[i], NULL))
            return BANP_REFUSE(
                error, BANP_BAD_DATA,
                "a reading is only a limit, which the paper's models cannot take; the default model can");
    return banp_points_check(model->schema, x, y, rows, error);
}

static banp_status change_sums(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                               double weight, banp_error *error) {
    banp_status status = banp_model_check_points(posterior->model, x, y, rows, true, error);
    if (status)
        return status;
    size_t sums = banp_sum_count(posterior->model);
    banp_arena arena = posterior->scratch;
    double *before = BANP_TAKE(&arena, double, sums), count = posterior->count;
    memcpy(before, posterior->stats, sums * sizeof(double));
    sum_rows(posterior, x, y, rows, weight, arena);
    if (sums_are_finite(posterior->model, posterior->stats) &&
        (weight > 0 || settle_removal(posterior, before, arena)))
        return BANP_OK;
    memcpy(posterior->stats, before, sums * sizeof(double));
    posterior->count = count;
    posterior->factorised = false;
    return BANP_REFUSE(error, BANP_BAD_DATA,
                       weight > 0 ? "a point is so far from the training data that the model overflows on it"
                                  : "these points cannot be removed: the posterior does not hold them");
}

banp_status banp_posterior_add(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                               banp_error *error) {
    return change_sums(posterior, x, y, rows, 1, error);
}

banp_status banp_posterior_remove(banp_posterior *posterior, const double *x, const double *y, size_t rows,
                                  banp_error *error) {
    return change_sums(posterior, x, y, rows, -1, error);
}

void banp_posterior_restore(banp_posterior *posterior, const double *stats, double count) {
    memcpy(posterior->stats, stats, banp_sum_count(posterior->model) * sizeof *stats);
    posterior->count = count;
    posterior->peak = 0;
    posterior->factorised = false;
}

void banp_posterior_absorb(banp_posterior *posterior, const double *stats, double count) {
    const banp_model *model = posterior->model;
    banp_arena arena = posterior->scratch;
    double *copy = BANP_TAKE(&arena, double, banp_sum_count(model));
    if (stats == posterior->stats)
        stats = memcpy(copy, stats, banp_sum_count(model) * sizeof *stats);
    for (int m = 0; m < banp_member_count(model); m++, stats += model->network.stats_size) {
        banp_member member = banp_model_member(model, m);
        model->network.method->merge(&member, banp_posterior_stats(posterior, m), stats,
                                     banp_posterior_factored(posterior, m), arena);
    }
    posterior->count += count;
    posterior->factorised = false;
}

static banp_status check_same_model(const banp_posterior *a, const banp_posterior *b, banp_error *error) {
    if (a->model->identity != b->model->identity || banp_sum_count(a->model) != banp_sum_count(b->model))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the two posteriors belong to different models");
    return BANP_OK;
}

banp_status banp_posterior_merge(banp_posterior *posterior, const banp_posterior *other, banp_error *error) {
    banp_status status = check_same_model(posterior, other, error);
    if (status)
        return status;
    if (other->history && !banp_history_join(posterior->history, other->history))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the two posteriors remember different events");
    banp_posterior_absorb(posterior, other->stats, other->count);
    posterior->peak = fmax(posterior->peak, other->peak);
    return BANP_OK;
}

banp_status banp_posterior_copy(banp_posterior *posterior, const banp_posterior *other, banp_error *error) {
    banp_status status = check_same_model(posterior, other, error);
    if (status || posterior == other)
        return status;
    banp_posterior_restore(posterior, other->stats, other->count);
    posterior->peak = other->peak;
    if (other->history)
        *posterior->history = *other->history;
    if (other->factorised) {
        memcpy(posterior->factored, other->factored, factored_size_of(other->model));
        posterior->factorised = true;
        posterior->update_rows = other->update_rows;
    }
    return BANP_OK;
}

banp_status banp_posterior_forget(banp_posterior *posterior, double factor, banp_error *error) {
    if (!(factor >= 0 && factor <= 1))
        return BANP_REFUSE(error, BANP_BAD_ARGUMENT, "the factor of forgetting must lie between 0 and 1");
    if (factor == 1)
        return BANP_OK;
    for (int m = 0; m < banp_member_count(posterior->model); m++) {
        banp_member member = banp_model_member(posterior->model, m);
        member.network->method->forget(&member, banp_posterior_stats(posterior, m), factor);
    }
    posterior->count *= factor;
    posterior->peak *= factor;
    posterior->factorised = false;
    return BANP_OK;
}
