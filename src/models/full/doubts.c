/* Each end of an axis is held out, from many origins and by many distances. The learned functions are carried
 * on from the origin, and the doubt is how far that is from what they really do. Between knots, it comes from
 * leaving each knot out. */
#include "models/full/doubts.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/full/edges.h"

#include <stdlib.h>

/* Origins for each distance; and curves, for the interior. */
enum { MAIN_ORIGINS = 64, OTHER_ORIGINS = 16, CURVES = 12, PAIRS = 128 };
enum { TALLIED_DISTANCES = BANP_DISTANCES - 2 };
enum { LOW_SIDE, HIGH_SIDE, INTERIOR, PARTS };

/* The shared curve is one path, and a long stretch of it fits only a few times. So its errors count more. */
#define SHARED_WEIGHT 1.3
#define SHARED_GROWTH 2.0
/* Origins lie within this of the last that a distance allows. */
#define ORIGIN_SPREAD 0.7F
/* Half of the range away, the std of what a curve may do beyond any error seen is this share of its std
 * within. */
#define BEND_SHARE 0.2
#define UNSEEN_STDS 2.0
/* A gap is so many times as wide as an interval beside it. What it may hide has this share of the variance of
 * that bend. */
#define GAP_RATIO 1.8F
#define GAP_SHARE 0.25
#define LEAST_DRIFT 0.05

/* A member's prior as one Gaussian. */
typedef struct pooled_prior {
    double *mean, *variance; /* [order] */
    double noise;
} pooled_prior;

typedef struct calibration {
    const banp_run *run;
    const banp_basis_fit *basis;
    const banp_model *model;
    banp_full_shape shape;

    float *doubt; /* [axes · outputs, BANP_DOUBT_BETWEEN + knots], unpadded */
    /* [members, order + 1]: past the main axis's high edge, sums of the squared errors in each entry of h,
     * and then in the mean */
    double *errors;
} calibration;

/* One part of one axis. */
typedef struct trial {
    const calibration *all;
    int axis;
    banp_random random;
    pooled_prior *priors; /* [members] */
    int member;
    float *edges, *x;
    double *h; /* [2, order] */
    banp_arena arena;
} trial;

static int doubt_width(const banp_full_shape *shape) {
    return BANP_DOUBT_BETWEEN + shape->knots;
}

static float *doubt_of(const trial *t, int output) {
    return t->all->doubt +
           (size_t)(t->axis * t->all->shape.outputs + output) * (size_t)doubt_width(&t->all->shape);
}

static double *errors_of(const calibration *all, int member) {
    return all->errors + member * (all->shape.order + 1);
}

static pooled_prior pool_prior(const banp_member *member, const banp_full_shape *shape, banp_arena *arena) {
    pooled_prior pooled = {BANP_TAKE_ZEROED(arena, double, shape->order), NULL, 0};
    pooled.variance = BANP_TAKE_ZEROED(arena, double, shape->order);
    banp_arena scratch = *arena;
    banp_full_prior prior = {.mean = BANP_TAKE(&scratch, banp_vec, 2 * shape->order)};
    prior.variance = prior.mean + shape->order;
    float *row = BANP_TAKE(&scratch, float, banp_padded((size_t)shape->latent));
    for (int k = 0; k < shape->components; k++) {
        int lane = k % BANP_VEC;
        if (lane == 0)
            banp_full_prior_fill(member, shape, k / BANP_VEC, &prior, row);
        pooled.noise += prior.weight.lane[lane] * prior.noise.lane[lane];
        for (int d = 0; d < shape->latent; d++) {
            pooled.mean[d] += prior.weight.lane[lane] * prior.mean[d].lane[lane];
            pooled.variance[d] +=
                prior.weight.lane[lane] * (prior.variance[d].lane[lane] + pow(prior.mean[d].lane[lane], 2));
        }
    }
    for (int d = 0; d < shape->latent; d++)
        pooled.variance[d] = fmax(pooled.variance[d] - pooled.mean[d] * pooled.mean[d], 0);
    return pooled;
}

static int input_of(const trial *t) {
    return t->all->run->schema->inputs[t->all->basis->axes[t->axis].column].feature;
}

static const float *random_row(trial *t) {
    const banp_tasks *tasks = &t->all->run->tasks;
    return tasks->x +
           banp_random_below(&t->random, tasks->offsets[tasks->count]) * (size_t)t->all->shape.inputs;
}

/* Takes the next member, with its own edges, and a training point. */
static void start_sample(trial *t) {
    t->member = (t->member + 1) % t->all->model->network.architecture.members;
    banp_member member = banp_model_member(t->all->model, t->member);
    memcpy(t->edges, banp_full_tensor(&member, BANP_FULL_EDGES),
           banp_matrix_size(t->all->shape.axes, BANP_EDGES_FIELDS) * sizeof(float));
    memcpy(t->x, random_row(t), (size_t)t->all->shape.inputs * sizeof(float));
}

static void move_to(const trial *t, float z) {
    const float *fields = t->all->basis->inputs[input_of(t)];
    t->x[input_of(t)] = z / fields[BANP_INPUT_SCALE] + fields[BANP_INPUT_CENTER];
}

static banp_full_trace forward(const trial *t, banp_arena *arena) {
    banp_member member = banp_model_member(t->all->model, t->member);
    return banp_full_forward_within(&member, &t->all->shape, t->edges, t->x, 1, arena);
}

static float *edge_of(const trial *t, int side) {
    return t->edges + banp_matrix_size(t->axis, BANP_EDGES_FIELDS) + side * BANP_EDGE_FIELDS;
}

/* The mean square, over the prior's tasks, of the difference between two points' curves; and any noise that
 * the second lacks. */
static double mean_square(const trial *t, const banp_full_trace *truth, const banp_full_trace *guess,
                          int output, double shared_weight, double *errors) {
    const banp_full_shape *shape = &t->all->shape;
    const pooled_prior *prior = &t->priors[t->member];
    banp_reading real = banp_full_read(shape, truth, 0, output, t->h),
                 guessed = banp_full_read(shape, guess, 0, output, t->h + shape->order);
    double bias = real.mean - guessed.mean,
           variance = prior->noise * fmax(real.noise - real.doubt - (guessed.noise - guessed.doubt), 0);
    for (int d = shape->first_factor; d < shape->latent; d++) {
        double change = t->h[d] - t->h[shape->order + d];
        bias += change * prior->mean[d];
        variance += change * change * prior->variance[d];
        if (errors)
            errors[d] += change * change;
    }
    if (errors)
        errors[shape->order] += bias * bias;
    return shared_weight * bias * bias + variance;
}

/* On a grid, the knot nearest to z, but none nearer to the side than the knot `before` leaves room for. */
static float snap(const banp_axis_fit *axis, float z, float sign, float before) {
    float best = z;
    for (int i = 0, found = 0; axis->grid && i < axis->knot_count; i++)
        if (sign * axis->knots[i] < sign * before &&
            (!found++ || fabsf(axis->knots[i] - z) < fabsf(best - z)))
            best = axis->knots[i];
    return best;
}

/* Adds to each output's table. An origin that a grid has moved counts as a random walk would. */
static void try_origin(trial *t, int side, int step, double weight) {
    const banp_axis_fit *axis = &t->all->basis->axes[t->axis];
    float sign = side == HIGH_SIDE ? 1 : -1, end = axis->knots[side * (axis->knot_count - 1)],
          range = axis->knots[axis->knot_count - 1] - axis->knots[0];
    float target = snap(axis, end - sign * range / 2 * ORIGIN_SPREAD * (float)banp_random_uniform(&t->random),
                        sign, sign * INFINITY);
    float distance = banp_doubt_distance(step), origin = snap(axis, target - sign * distance, sign, target);
    banp_arena arena = t->arena;
    start_sample(t);
    move_to(t, target);
    banp_full_trace truth = forward(t, &arena);
    edge_of(t, side)[BANP_EDGE_AT] = origin;
    banp_full_trace guess = forward(t, &arena);
    bool tallied = t->axis == t->all->basis->main_axis && side == HIGH_SIDE && step < TALLIED_DISTANCES;
    for (int j = 0; j < t->all->shape.outputs; j++)
        doubt_of(t, j)[side * BANP_DISTANCES + step] +=
            (float)(weight * distance / fabsf(target - origin) *
                    mean_square(t, &truth, &guess, j, SHARED_WEIGHT + SHARED_GROWTH * distance,
                                tallied ? errors_of(t->all, t->member) : NULL));
}

static void calibrate_side(trial *t, int side) {
    int origins = t->axis == t->all->basis->main_axis ? MAIN_ORIGINS : OTHER_ORIGINS;
    for (int step = 0; step < BANP_DISTANCES; step++) {
        for (int i = 0; i < origins; i++)
            try_origin(t, side, step, 1.0 / origins);
        for (int j = 0; step > 0 && j < t->all->shape.outputs; j++) {
            float *entry = doubt_of(t, j) + side * BANP_DISTANCES + step;
            *entry = fmaxf(*entry, entry[-1]);
        }
    }
}

/* The variance of a task's readings along the axis sets the doubt where nothing else does. */
static void measure_variation(trial *t) {
    for (int pair = 0; pair < PAIRS; pair++) {
        banp_arena arena = t->arena;
        start_sample(t);
        banp_full_trace first = forward(t, &arena);
        t->x[input_of(t)] = random_row(t)[input_of(t)];
        banp_full_trace second = forward(t, &arena);
        for (int j = 0; j < t->all->shape.outputs; j++) {
            double variance =
                mean_square(t, &first, &second, j, 1, NULL) / 2 +
                t->priors[t->member].noise * banp_full_read(&t->all->shape, &first, 0, j, t->h).noise;
            doubt_of(t, j)[BANP_DOUBT_BEND] += (float)(4 * BEND_SHARE * BEND_SHARE * variance / PAIRS);
            doubt_of(t, j)[BANP_DOUBT_UNSEEN] += (float)(UNSEEN_STDS * UNSEEN_STDS * variance / PAIRS);
        }
    }
}

/* curves[2, outputs, knots]: one task's mean and factors at the knots. Then the same half
 * way to each next knot. */
static void draw_curves(trial *t, double *z, double *curves) {
    const banp_full_shape *shape = &t->all->shape;
    const banp_axis_fit *axis = &t->all->basis->axes[t->axis];
    start_sample(t);
    for (int d = shape->first_factor; d < shape->first_harmonic; d++)
        z[d] = t->priors[t->member].mean[d] +
               sqrt(t->priors[t->member].variance[d]) * banp_random_normal(&t->random);
    for (int step = 0; step < 2 * axis->knot_count - 1; step += axis->grid ? 1 : 2) {
        int i = step / 2, half = step % 2;
        banp_arena arena = t->arena;
        move_to(t, (axis->knots[i] + axis->knots[i + half]) / 2);
        banp_full_trace trace = forward(t, &arena);
        for (int j = 0; j < shape->outputs; j++) {
            double *value = &curves[(half * shape->outputs + j) * axis->knot_count + i];
            *value = banp_full_read(shape, &trace, 0, j, t->h).mean;
            for (int d = shape->first_factor; d < shape->first_harmonic; d++)
                *value += t->h[d] * z[d];
        }
    }
}

/* Replaces values[count] by their differences of some order, and returns the mean square of those. */
static double difference(double *values, int count, int order) {
    double square = 0;
    for (int pass = 1; pass <= order; pass++)
        for (int i = 0; i < count - pass; i++)
            values[i] = values[i + 1] - values[i];
    for (int i = 0; i < count - order; i++)
        square += values[i] * values[i] / (count - order);
    return square;
}

/* Nothing holds the network to a smooth course between knots. How far it strays from the cubic through them
 * is an error too. */
static void add_ripples(const double *curve, const double *middles, int knots, float *between) {
    double square = 0;
    for (int i = 1; i + 2 < knots; i++)
        square += pow(middles[i] - (9 * (curve[i] + curve[i + 1]) - curve[i - 1] - curve[i + 2]) / 16, 2) /
                  (knots - 3);
    for (int i = 0; i + 1 < knots; i++)
        between[i] += (float)(square / CURVES);
}

/* Leaving a knot out costs a sixth of the fourth difference there. A little more is the error between knots
 * of a rough curve, whose fourth differences have ten times the variance of its second ones. A smoother one
 * errs less. One difference may be small by luck, so their mean counts too. */
static void add_between(double *curve, const double *middles, int knots, float *between) {
    add_ripples(curve, middles, knots, between);
    int order = knots >= 5 ? 4 : knots >= 3 ? 2 : 1;
    double usual = difference(curve, knots, BANP_MIN(order, 2)), share = 1.0 / 16;
    if (order == 4) {
        double second = usual;
        usual = difference(curve, knots - 2, 2);
        share = fmax(0.04, fmin(usual / (10 * second + 1e-30), 1)) / 24;
    }
    for (int i = 0; i < knots - 1; i++)
        for (int end = i; end <= i + 1; end++)
            between[i] +=
                (float)(share *
                        (usual + pow(curve[BANP_MAX(0, BANP_MIN(end - order / 2, knots - order - 1))], 2)) /
                        (2 * CURVES));
}

static bool is_gap(const banp_axis_fit *axis, int i) {
    const float *knots = axis->knots;
    float width = knots[i + 1] - knots[i], before = i > 0 ? knots[i] - knots[i - 1] : width,
          after = i + 2 < axis->knot_count ? knots[i + 2] - knots[i + 1] : width;
    return width > 2 * BANP_KNOT_RADIUS && width > GAP_RATIO * BANP_MIN(before, after);
}

/* A parabola whose slope at the ends of a gap differs by s from that across it is s · width / 4 from the line
 * in the middle. */
static void add_gaps(const banp_axis_fit *axis, const double *curve, float *doubt) {
    const float *knots = axis->knots;
    for (int i = 0; i + 1 < axis->knot_count; i++) {
        double width = knots[i + 1] - knots[i], across = (curve[i + 1] - curve[i]) / width,
               variance = GAP_SHARE * doubt[BANP_DOUBT_BEND];
        for (int step = -1; is_gap(axis, i) && step <= 1; step += 2) {
            int end = step > 0 ? i + 1 : i, other = end;
            while (other + step >= 0 && other + step < axis->knot_count &&
                   fabsf(knots[other] - knots[end]) < width / 4)
                other += step;
            variance += other == end
                            ? 0
                            : pow((curve[other] - curve[end]) / (knots[other] - knots[end]) - across, 2) / 16;
        }
        doubt[BANP_DOUBT_BETWEEN + i] += is_gap(axis, i) ? (float)(variance * width * width / CURVES) : 0;
    }
}

static void calibrate_interior(trial *t) {
    const banp_full_shape *shape = &t->all->shape;
    const banp_axis_fit *axis = &t->all->basis->axes[t->axis];
    double *z = BANP_TAKE(&t->arena, double, shape->order),
           *curves = BANP_TAKE(&t->arena, double, 2 * shape->outputs * axis->knot_count);
    measure_variation(t);
    for (int curve = 0; curve < CURVES; curve++) {
        draw_curves(t, z, curves);
        for (int j = 0; j < shape->outputs; j++) {
            add_gaps(axis, curves + j * axis->knot_count, doubt_of(t, j));
            if (axis->grid)
                add_between(curves + j * axis->knot_count, curves + (shape->outputs + j) * axis->knot_count,
                            axis->knot_count, doubt_of(t, j) + BANP_DOUBT_BETWEEN);
        }
    }
}

static banp_status calibrate_part(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const calibration *all = user;
    int members = all->model->network.architecture.members;
    trial t = {.all = all,
               .axis = (int)index / PARTS,
               .random = banp_random_stream(0, index),
               .arena = worker->arena};
    t.priors = BANP_TAKE(&t.arena, pooled_prior, members);
    t.edges = BANP_TAKE(&t.arena, float, banp_matrix_size(all->shape.axes, BANP_EDGES_FIELDS));
    t.x = BANP_TAKE(&t.arena, float, all->shape.inputs);
    t.h = BANP_TAKE(&t.arena, double, 2 * all->shape.order);
    for (int m = 0; m < members; m++) {
        banp_member member = banp_model_member(all->model, m);
        t.priors[m] = pool_prior(&member, &all->shape, &t.arena);
    }
    if (index % PARTS == INTERIOR)
        calibrate_interior(&t);
    else
        calibrate_side(&t, (int)(index % PARTS));
    return BANP_OK;
}

/* A component that expects wild tasks drifts more than one that expects calm ones. */
static void set_drifts(const calibration *all, int index, const pooled_prior *pooled, banp_arena arena) {
    const banp_full_shape *shape = &all->shape;
    banp_member member = banp_model_member(all->model, index);
    const double *errors = errors_of(all, index);
    banp_full_prior prior = {.mean = BANP_TAKE(&arena, banp_vec, 2 * shape->order)};
    prior.variance = prior.mean + shape->order;
    float *row = BANP_TAKE(&arena, float, banp_padded((size_t)shape->latent));
    for (int k = 0; k < shape->components; k++) {
        banp_full_prior_fill(&member, shape, k / BANP_VEC, &prior, row);
        double own = errors[shape->order] + 1e-12, usual = own;
        for (int d = shape->first_factor; d < shape->latent; d++) {
            own += errors[d] * prior.variance[d].lane[k % BANP_VEC];
            usual += errors[d] * pooled->variance[d];
        }
        float *variances =
            (float *)banp_full_tensor(&member, BANP_FULL_VARIANCE) + banp_matrix_size(k, shape->latent);
        for (int d = shape->outputs; d < shape->first_factor; d++)
            variances[d] += (float)log(fmax(own / usual, LEAST_DRIFT) / prior.variance[d].lane[k % BANP_VEC]);
    }
}

/* A doubt acts through a drift or through the noise, so it is divided by their mean variances under the
 * member's prior. */
static banp_status write_member(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const calibration *all = user;
    const banp_full_shape *shape = &all->shape;
    banp_member member = banp_model_member(all->model, (int)index);
    float *weights = (float *)member.weights;
    pooled_prior prior = pool_prior(&member, shape, &worker->arena);
    set_drifts(all, (int)index, &prior, worker->arena);
    double drift = pool_prior(&member, shape, &worker->arena).variance[shape->outputs];
    for (int row = 0; row < shape->axes * shape->outputs; row++)
        for (int i = 0; i < doubt_width(shape); i++)
            weights[banp_full_doubt_row(member.network, shape, 0, row) + (size_t)i] =
                (float)fmin(all->doubt[(size_t)row * (size_t)doubt_width(shape) + (size_t)i] /
                                (i < BANP_DOUBT_UNSEEN ? (4 * drift + prior.noise) / 5 : prior.noise),
                            1e20);
    return BANP_OK;
}

banp_status banp_doubts_calibrate(const banp_run *run, const banp_basis_fit *basis, banp_model *model,
                                  banp_error *error) {
    calibration all = {run, basis, model, banp_full_shape_of(&model->network), NULL, NULL};
    all.doubt = banp_allocate(
        (size_t)all.shape.axes * (size_t)all.shape.outputs * (size_t)doubt_width(&all.shape) + 1,
        sizeof(float));
    all.errors = banp_allocate((size_t)model->network.architecture.members,
                               ((size_t)all.shape.order + 1) * sizeof(double));
    banp_status status = all.doubt && all.errors ? banp_pool_run(run->pool, calibrate_part, &all,
                                                                 (size_t)all.shape.axes * PARTS, error)
                                                 : BANP_FAIL_MEMORY(error);
    status = status ? status
                    : banp_pool_run(run->pool, write_member, &all,
                                    (size_t)model->network.architecture.members, error);
    free(all.doubt);
    free(all.errors);
    return status;
}
