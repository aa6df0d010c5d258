/* The ends of held-out tasks are hidden, and the model is cut off where each was. Every way of carrying on
 * then predicts them. The shared curve has seen those ends, which flatters a bold way, so each must win by a
 * margin. */
#include "models/full/carrying.h"

#include "base/error.h"
#include "models/full/conditioning.h"
#include "models/full/edges.h"
#include "models/full/shrinkage.h"

/* The margin is in the logarithm of the error. */
typedef struct option {
    float value, margin;
} option;

static const option windows[] = {{0.5F, 0}, {1.2F, 0}, {0.2F, 0.03F}, {0.08F, 0.06F}};
static const option reaches[] = {{0, 0}, {0.15F, 0.01F}, {0.6F, 0.03F}, {8, 0.04F}};
#define WARP_MARGIN 0.06
#define ROUGH_MARGIN 0.005
/* Fourier features that do not go on still stop smoothly. */
#define LEAST_WARP_REACH 0.02F

enum { WAYS = 4 * BANP_COUNT(windows) * BANP_COUNT(reaches) };
enum { MAIN_EPISODES = 96, OTHER_EPISODES = 16, MOST_READINGS = 128, TARGETS = 3, HORIZONS_PER_TASK = 4 };

typedef struct choosing {
    const banp_run *run;
    const banp_basis_fit *basis;
    banp_model *model;
    banp_full_shape shape;
    float (*chosen)[BANP_EDGE_FIELDS]; /* [axes, 2] */
} choosing;

/* One side of one axis. */
typedef struct trial {
    const choosing *all;
    int axis, side;
    banp_random random;
    double costs[WAYS];
} trial;

/* Returns the way's margin. */
static double set_way(const trial *t, int way, float *edge) {
    option window = windows[way / 4 % BANP_COUNT(windows)], reach = reaches[way / 4 / BANP_COUNT(windows)];
    bool rough = way & 1, warps = way & 2,
         forecast = t->all->basis->axes[t->axis].column == t->all->run->along && t->all->shape.axes > 1;
    edge[BANP_EDGE_ROUGH] = rough;
    edge[BANP_EDGE_WINDOW] = window.value;
    edge[BANP_EDGE_REACH] = reach.value;
    edge[BANP_EDGE_WARP_REACH] =
        warps ? (float)fmax(0.9 * (banp_full_span(&t->all->shape, forecast) - 1), 0.15) : LEAST_WARP_REACH;
    return window.margin + reach.margin + rough * ROUGH_MARGIN + warps * WARP_MARGIN;
}

/* Some of a task's rows, in order toward the side. */
static size_t take_rows(trial *t, const banp_member *member, size_t task, size_t most, banp_sort_key *rows) {
    const banp_tasks *tasks = &t->all->run->tasks;
    size_t length = tasks->offsets[task + 1] - tasks->offsets[task], count = BANP_MIN(length, most);
    int input = banp_full_axis_input(member, &t->all->shape, t->axis);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * length / count,
               row = tasks->offsets[task] + first +
                     banp_random_below(&t->random, (i + 1) * length / count - first);
        rows[i] = (banp_sort_key){
            (2 * t->side - 1) *
                (double)banp_full_scale_input(member, tasks->x + row * (size_t)t->all->shape.inputs, input),
            row};
    }
    banp_sort_keys(rows, count);
    return count;
}

static banp_points copy_points(const trial *t, const banp_sort_key *rows, size_t count, banp_arena *arena) {
    size_t inputs = (size_t)t->all->shape.inputs, outputs = (size_t)t->all->shape.outputs;
    float *x = BANP_TAKE(arena, float, count *inputs), *y = BANP_TAKE(arena, float, count *outputs);
    for (size_t i = 0; i < count; i++) {
        memcpy(x + i * inputs, t->all->run->tasks.x + rows[i].row * inputs, inputs * sizeof *x);
        memcpy(y + i * outputs, t->all->run->tasks.y + rows[i].row * outputs, outputs * sizeof *y);
    }
    return (banp_points){x, y, (int)count};
}

/* z[order], or NULL. */
static const double *posterior_mean(const banp_member *member, const banp_full_shape *shape,
                                    banp_points context, banp_arena *arena) {
    double *mean = BANP_TAKE_ZEROED(arena, double, 2 * shape->order), *z = mean + shape->order;
    banp_arena scratch = *arena;
    double *stats = BANP_TAKE_ZEROED(&scratch, double, member->network->stats_size);
    void *factored = banp_arena_take(&scratch, member->network->factored_size);
    banp_full_add(member, context, 1, stats, factored, false, scratch);
    if (!banp_full_factorise(member, stats, factored, scratch))
        return NULL;
    for (int k = 0; k < shape->components; k++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, factored, k / BANP_VEC);
        for (int d = 0; d < shape->order; d++)
            z[d] = factor->numbers[d].lane[k % BANP_VEC];
        banp_full_back_substitute(shape, factor, k % BANP_VEC, z);
        for (int d = 0; d < shape->order; d++)
            mean[d] += factor->weight.lane[k % BANP_VEC] * z[d];
    }
    return mean;
}

/* truth[targets, outputs] is NaN where blank. */
static double error_of(const banp_member *member, const banp_full_shape *shape, const float *edges,
                       const double *z, banp_points targets, const double *truth, banp_arena arena) {
    banp_full_trace trace = banp_full_forward_within(member, shape, edges, targets.x, targets.count, &arena);
    double *h = BANP_TAKE(&arena, double, shape->order), sum = 1e-6;
    for (int entry = 0; entry < targets.count * shape->outputs; entry++) {
        double mean = banp_full_read(shape, &trace, entry / shape->outputs, entry % shape->outputs, h).mean;
        for (int d = 0; d < shape->latent; d++)
            mean += h[d] * z[d];
        sum += isnan(truth[entry]) ? 0 : fabs(truth[entry] - mean);
    }
    return sum;
}

/* Each way's error counts against the mean of all, so that every task counts alike. */
static void compare_ways(trial *t, const banp_member *member, const double *z, double origin,
                         const banp_sort_key *rows, banp_arena arena) {
    const banp_full_shape *shape = &t->all->shape;
    size_t size = banp_matrix_size(shape->axes, BANP_EDGES_FIELDS);
    float *edges = memcpy(BANP_TAKE(&arena, float, size), banp_full_tensor(member, BANP_FULL_EDGES),
                          size * sizeof(float));
    float *edge = edges + banp_matrix_size(t->axis, BANP_EDGES_FIELDS) + t->side * BANP_EDGE_FIELDS;
    double *truth = BANP_TAKE(&arena, double, TARGETS * shape->outputs), errors[WAYS], mean = 0;
    banp_points targets = copy_points(t, rows, TARGETS, &arena);
    for (int entry = 0; entry < TARGETS * shape->outputs; entry++)
        truth[entry] =
            banp_rough_latent(t->all->run, rows[entry / shape->outputs].row, entry % shape->outputs);
    edge[BANP_EDGE_AT] = (float)((2 * t->side - 1) * origin);
    for (int way = 0; way < WAYS; way++) {
        set_way(t, way, edge);
        errors[way] = error_of(member, shape, edges, z, targets, truth, arena);
        mean += errors[way] / WAYS;
    }
    for (int way = 0; isfinite(mean) && way < WAYS; way++)
        t->costs[way] += errors[way] / mean;
}

static void run_episode(trial *t, int episode, banp_arena arena) {
    const banp_run *run = t->all->run;
    size_t task = banp_random_below(&t->random, run->tasks.count),
           most = (size_t)BANP_MAX(MOST_READINGS / t->all->shape.outputs, 8);
    int holder = run->held_out_by[task];
    banp_member member = banp_model_member(
        t->all->model, holder >= 0 ? holder : episode % t->all->model->network.architecture.members);
    banp_sort_key *rows = BANP_TAKE(&arena, banp_sort_key, most), targets[TARGETS];
    size_t count = take_rows(t, &member, task, most, rows),
           cut = count / 2 + banp_random_below(&t->random, count - count / 2);
    while (cut > 0 && rows[cut].value == rows[cut - 1].value)
        cut--;
    if (cut == 0)
        return;
    for (int i = 0; i < TARGETS; i++)
        targets[i] =
            rows[cut + banp_random_below(&t->random, BANP_MIN(count - cut, 1 + count / HORIZONS_PER_TASK))];
    banp_points context = copy_points(t, rows, cut, &arena);
    const double *z = posterior_mean(&member, &t->all->shape, context, &arena);
    if (z)
        compare_ways(t, &member, z, rows[cut - 1].value, targets, arena);
}

static banp_status choose_side(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    trial t = {
        .all = user, .axis = (int)index / 2, .side = (int)index % 2, .random = banp_random_stream(1, index)};
    int episodes = banp_full_affordable(&t.all->model->network,
                                        t.axis == t.all->basis->main_axis ? MAIN_EPISODES : OTHER_EPISODES);
    for (int episode = 0; episode < episodes; episode++)
        run_episode(&t, episode, worker->arena);
    int best = 0;
    for (int way = 0; way < WAYS; way++) {
        t.costs[way] = log(t.costs[way] + 1e-9) + set_way(&t, way, t.all->chosen[index]);
        best = t.costs[way] < t.costs[best] ? way : best;
    }
    set_way(&t, best, t.all->chosen[index]);
    return BANP_OK;
}

banp_status banp_carrying_choose(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                                 banp_error *error) {
    float chosen[2 * BANP_MAX_INPUTS][BANP_EDGE_FIELDS];
    choosing all = {run, basis, model, banp_full_shape_of(&model->network), chosen};
    BANP_TRY(banp_pool_run(run->pool, choose_side, &all, 2 * (size_t)all.shape.axes, error));
    for (int m = 0; m < model->network.architecture.members; m++) {
        float *edges = model->record->weights + (size_t)m * model->network.weight_count +
                       model->network.slots[BANP_FULL_EDGES];
        for (int side = 0; side < 2 * all.shape.axes; side++)
            for (int field = BANP_EDGE_WINDOW; field < BANP_EDGE_FIELDS; field++)
                edges[banp_matrix_size(side / 2, BANP_EDGES_FIELDS) +
                      (size_t)(side % 2 * BANP_EDGE_FIELDS + field)] = chosen[side][field];
    }
    return BANP_OK;
}
