/* The derivatives of features.c. */
#include "models/full/edges.h"
#include "models/full/seasons.h"
#include "models/full/slopes.h"

#include <string.h>

/* In the scaled inputs, whose range is 2. */
#define DOUBT_STEP 3e-4F

typedef struct mover {
    const banp_member *member;
    const banp_full_shape *shape;
    const float *x, *direction;
    banp_anchor *anchors, *moves; /* [axes] */
} mover;

/* Adds value times the head at the anchors, and slope times its derivative, to out[head]; each by its
 * column's carry unless `whole`. */
static void add_head(const mover *m, bool whole, banp_carry value, banp_carry slope, float *out,
                     banp_arena arena) {
    const banp_full_shape *shape = m->shape;
    const banp_linalg *linalg = m->member->kernels->linalg;
    const banp_mlp *mlp = &m->member->network->mlps[0];
    banp_full_trace trace = banp_full_head_at(m->member, shape, m->x, m->anchors, &arena);
    banp_term *terms = BANP_TAKE(&arena, banp_term, 2 * banp_full_term_limit(shape));
    int count = banp_full_expand_slopes(m->member, shape, m->x, m->direction, m->anchors, m->moves, terms);
    float *hidden = BANP_TAKE_ZEROED(&arena, float, banp_padded((size_t)shape->hidden));
    linalg->gather(terms, count, banp_full_tensor(m->member, BANP_FULL_TO_HIDDEN), shape->hidden, hidden);
    banp_slope_activate(mlp->activation, trace.hidden, shape->hidden, hidden);
    float *head = banp_mlp_slope(m->member, mlp, &trace.mlp, hidden, &arena);
    linalg->gather(terms, count, banp_full_tensor(m->member, BANP_FULL_TO_HEAD), shape->head, head);
    for (int j = 0; j < shape->head; j++)
        out[j] += banp_carry_of(shape, value, j) * trace.head[j] +
                  ((float)whole + banp_carry_of(shape, slope, j)) * head[j];
}

static banp_carry scaled(banp_carry carry, float factor) {
    banp_carry product = {0, factor * carry.trend, factor * carry.warp};
    return product;
}

static float speed_of(const mover *m, int input) {
    return m->direction[input] * banp_full_input_fields(m->member, input)[BANP_INPUT_SCALE];
}

/* The head is H(anchors) + Σ carry · (H(anchors) − H(inside)), over the axes whose edge the point is past. */
static void move_head(const mover *m, float *head, banp_arena arena) {
    const float *edges = banp_full_tensor(m->member, BANP_FULL_EDGES);
    banp_carry *rates = BANP_TAKE(&arena, banp_carry, m->shape->axes), carries = {0, 0, 0},
               changes = {0, 0, 0};
    banp_full_anchor(m->member, m->shape, edges, m->x, m->anchors);
    for (int a = 0; a < m->shape->axes; a++) {
        float speed = speed_of(m, banp_full_axis_input(m->member, m->shape, a));
        rates[a] = scaled(banp_full_carry_slope(m->member, m->shape, m->x, a, &m->moves[a]), speed);
        m->moves[a].z *= speed;
        m->moves[a].detail *= speed;
    }
    for (int a = 0; a < m->shape->axes; a++) {
        banp_carry carry = banp_full_carry(m->member, m->shape, edges, m->x, a);
        float edge = m->anchors[a].z;
        m->anchors[a].z = carry.inside;
        if (carry.trend != 0 || carry.warp != 0)
            add_head(m, false, scaled(rates[a], -1), scaled(carry, -1), head, arena);
        m->anchors[a].z = edge;
        carries.trend += carry.trend;
        carries.warp += carry.warp;
        changes.trend += rates[a].trend;
        changes.warp += rates[a].warp;
    }
    add_head(m, true, changes, carries, head, arena);
}

static void move_doubt(const mover *m, banp_full_motion *motion, banp_arena arena) {
    const banp_full_shape *shape = m->shape;
    float *x = BANP_TAKE(&arena, float, shape->inputs), fastest = 1e-30F;
    banp_term *terms = BANP_TAKE(&arena, banp_term, banp_full_term_limit(shape));
    for (int i = 0; i < shape->inputs; i++)
        fastest = fmaxf(fastest,
                        fabsf(speed_of(m, i)) / fmaxf(1, fabsf(banp_full_scale_input(m->member, m->x, i))));
    motion->step = DOUBT_STEP / fastest;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < shape->inputs; i++)
            x[i] = m->direction[i] == 0 ? m->x[i]
                                        : m->x[i] + (side ? motion->step : -motion->step) * m->direction[i];
        banp_full_anchor(m->member, shape, banp_full_tensor(m->member, BANP_FULL_EDGES), x, m->anchors);
        banp_full_expand(m->member, shape, x, m->anchors, terms);
        banp_full_doubt(m->member, shape, x, m->anchors, motion->doubts[side]);
        motion->positions[side] = banp_full_position(m->member, shape, x);
    }
}

banp_full_motion banp_full_move(const banp_member *member, const banp_full_shape *shape, const float *x,
                                const float *direction, banp_arena *arena) {
    int waves = shape->blocks * shape->pairs, doubts = shape->outputs * (shape->drifts + 1);
    mover m = {member, shape, x, direction, BANP_TAKE(arena, banp_anchor, 2 * shape->axes), NULL};
    m.moves = m.anchors + shape->axes;
    banp_full_motion motion;
    motion.head = BANP_TAKE_ZEROED(arena, float, shape->head + shape->harmonics + waves + 2 * doubts);
    motion.harmonics = motion.head + shape->head;
    motion.phases = motion.harmonics + shape->harmonics;
    motion.doubts[0] = motion.phases + waves;
    motion.doubts[1] = motion.doubts[0] + doubts;
    move_head(&m, motion.head, *arena);
    move_doubt(&m, &motion, *arena);
    motion.trace = banp_full_forward(member, shape, x, 1, arena);
    if (shape->harmonics)
        banp_full_harmonic_slopes(member, shape, x, direction, motion.trace.harmonics, motion.harmonics);
    for (int a = 0; a < shape->axes; a++)
        for (int i = 0; i < waves; i++)
            motion.phases[i] +=
                (float)(2 * BANP_PI) * motion.head[shape->warp_at + a] *
                banp_full_tensor(member, BANP_FULL_FREQUENCY)[banp_matrix_size(a, waves) + (size_t)i];
    return motion;
}

/* `slopes` and `behind` are [order]. */
static banp_reading doubt_slopes(const banp_full_shape *shape, const banp_full_motion *motion, int output,
                                 double *slopes, double *behind) {
    const banp_column *column = &motion->trace.outputs[output];
    banp_reading first = banp_full_read_doubt(shape, column, motion->doubts[0], output, behind),
                 last = banp_full_read_doubt(shape, column, motion->doubts[1], output, slopes);
    double span = 2.0 * motion->step;
    for (int d = 0; d < shape->first_factor; d++)
        slopes[d] = (slopes[d] - behind[d]) / span;
    banp_reading found = {0, (last.noise - first.noise) / span, (last.doubt - first.doubt) / span};
    return found;
}

/* Adds the derivatives of the Fourier features, apart from that of the gain. */
static void add_fourier_slopes(const banp_full_shape *shape, const banp_full_motion *motion,
                               const float *loadings, double gain, const double *h, double *slopes) {
    int pairs = shape->pairs;
    for (int wave = 0; wave < shape->blocks * pairs; wave++) {
        int cosine = shape->first_fourier + wave / pairs * 2 * pairs + wave % pairs, sine = cosine + pairs;
        double growth = gain * loadings[wave / pairs];
        slopes[cosine] += growth * motion->trace.cosines[wave] - motion->phases[wave] * h[sine];
        slopes[sine] += growth * motion->trace.sines[wave] + motion->phases[wave] * h[cosine];
    }
}

banp_reading banp_full_read_slopes(const banp_full_shape *shape, const banp_full_motion *motion, int output,
                                   double *h) {
    const float *head = motion->trace.head, *change = motion->head,
                *loadings = change + shape->loading_at + output * shape->loadings;
    double gain = motion->trace.scales[shape->gain_at + output], growth = change[shape->gain_at + output];
    double *slopes = memset(h + shape->order, 0, 2 * (size_t)shape->order * sizeof *h),
           *factors = slopes + shape->first_factor;
    banp_reading reading = doubt_slopes(shape, motion, output, slopes, slopes + shape->order);
    reading.noise += gain * gain * motion->trace.scales[output] * (2 * growth + change[output]);
    reading.mean = factors[0] = change[shape->mean_at + output];
    for (int d = shape->first_factor + 1; d < shape->latent; d++)
        slopes[d] = growth * h[d];
    for (int d = 0; d < shape->factors; d++) {
        factors[d] += d > 0 ? gain * loadings[d] : loadings[d];
        reading.mean +=
            change[shape->shift_at + d] * h[shape->first_factor + d] + head[shape->shift_at + d] * factors[d];
    }
    for (int d = 0; d < shape->harmonics; d++)
        slopes[shape->first_harmonic + output % shape->blocks * shape->harmonics + d] +=
            gain * motion->harmonics[d];
    add_fourier_slopes(shape, motion, loadings + shape->factors, gain, h, slopes);
    return reading;
}
