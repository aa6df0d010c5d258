/* A network is the shape that all members of a model share; its method is what its aggregator does with a
 * task.
 *
 * Everything here is in standardised units: x is [rows, input_size] features and y is [rows, output_size],
 * NaN where blank, both unpadded. */
#ifndef BANP_MODELS_NETWORK_H
#define BANP_MODELS_NETWORK_H

#include "banp/schema.h"
#include "models/mlp.h"

enum { BANP_MAX_MLPS = 6, BANP_MAX_SLOTS = 32, BANP_GROUP_SUMS = 2 };

typedef struct banp_method banp_method;

typedef struct banp_network {
    banp_architecture architecture; /* with every choice made */
    int input_size, output_size;
    const banp_method *method;
    /* The method's `lay_out` fills the rest, and names the entries of the two arrays. */
    banp_mlp mlps[BANP_MAX_MLPS];
    size_t slots[BANP_MAX_SLOTS]; /* offsets of its other tensors, and sizes of its own */
    size_t weight_count;          /* floats in a member's weights, padding included */
    size_t stats_size;            /* doubles */
    size_t sum_size;          /* the first of them, which are sums that only rounding leaves of no points */
    size_t factored_size;     /* bytes, a multiple of BANP_ALIGNMENT */
    size_t target_stats_size; /* doubles */
    size_t draw_size;         /* floats in a drawn function, padded; 0 for PB models, which have no z */
    int component_count;      /* Gaussians in a member's prediction */
    int update_rows; /* so many rows cost less to add to a factored posterior than factorising it anew does */
} banp_network;

typedef struct banp_member {
    const banp_network *network;
    const float *weights;
    const banp_kernels *kernels;
    const banp_schema *schema;
} banp_member;

typedef struct banp_points {
    const float *x, *y;
    int count;
} banp_points;

/* The prediction at some points: for each output, a mixture of Gaussians. Component k of output j at point i
 * is at (i · output_size + j) · stride + k, so that the members of an ensemble can write side by side. */
typedef struct banp_components {
    float *weight; /* [component_count], the same at every point; a member's sum to 1 */
    float *mean;
    float *variance; /* observation noise included */
    float *noise;    /* the part of the variance that no data would remove; NULL if not wanted */
    size_t stride;
} banp_components;

/* Room for a prediction of `count` Gaussians at so many entries. */
static inline banp_components banp_components_take(int count, int entries, bool with_noise,
                                                   banp_arena *arena) {
    banp_components made = {BANP_TAKE(arena, float, count), NULL, NULL, NULL, (size_t)count};
    made.mean = BANP_TAKE(arena, float, (size_t)entries *made.stride);
    made.variance = BANP_TAKE(arena, float, (size_t)entries *made.stride);
    made.noise = with_noise ? BANP_TAKE(arena, float, (size_t)entries *made.stride) : NULL;
    return made;
}

/* A task's statistics, `stats`, are a block of fixed size, all zero for the prior. A *factored posterior* is
 * statistics made ready to predict from. Neither holds pointers. No call allocates, and what one takes from
 * its arena may depend on the number of points but not on their values. */
struct banp_method {
    bool gaussian_only; /* it takes continuous outputs alone, with no companion and no limits */
    bool independent; /* its components weigh the same, and given one of them all readings are independent */
    void (*lay_out)(banp_network *network, banp_layout *layout);
    /* Adds the points, or with a weight of −1 removes them. `factored` may be overwritten. If it is `current`
     * before the call, the result says whether it still is. */
    bool (*add)(const banp_member *member, banp_points points, double weight, double *stats, void *factored,
                bool current, banp_arena arena);
    /* Adds other statistics, and overwrites `factored`; multiplies the weight of every point. */
    void (*merge)(const banp_member *member, double *stats, const double *other, void *factored,
                  banp_arena arena);
    void (*forget)(const banp_member *member, double *stats, double factor);
    /* The doubles that a file of some format has for a member, and reading them from bytes of any alignment.
     * False if they are unsound. */
    size_t (*saved_size)(const banp_network *network, int format);
    bool (*load)(const banp_member *member, int format, const void *bytes, double *stats);
    /* False if no set of points could have given these statistics. */
    bool (*factorise)(const banp_member *member, const double *stats, void *factored, banp_arena arena);
    void (*predict)(const banp_member *member, const void *factored, const float *x, int rows,
                    const banp_components *out, banp_arena arena);
    /* The derivatives of the prediction `at` of one point, as x moves along direction[input_size]. The
     * weights have none. */
    void (*slopes)(const banp_member *member, const void *factored, const float *x, const float *direction,
                   const banp_components *at, const banp_components *out, banp_arena arena);
    /* marginal[i] = log p(y_i | x_i, factored posterior). The points are also summed into `target_stats`,
     * which starts at 0, unless it is NULL. */
    void (*score)(const banp_member *member, const void *factored, banp_points points, double *marginal,
                  double *target_stats, banp_arena arena);
    /* log p(all the scored points | factored posterior) */
    double (*joint)(const banp_member *member, const double *stats, const void *factored,
                    const double *target_stats, banp_arena arena);
    /* Draws one function from the factored posterior into function[draw_size]. */
    void (*draw)(const banp_member *member, const void *factored, banp_random *random, float *function,
                 banp_arena arena);
    /* A drawn function's value and noise std, both [rows, output_size]. The noise may depend on `random`,
     * unless that is NULL. */
    void (*evaluate)(const banp_member *member, const void *factored, const float *function, const float *x,
                     int rows, banp_random *random, float *value, float *noise_std, banp_arena arena);
    /* The weight of the readings that are set aside as outliers; and 1 added to votes[rows, output_size] for
     * each of these points that is one. Both are NULL for a method that has none. */
    double (*outlier_count)(const void *factored);
    void (*mark_outliers)(const banp_member *member, const double *stats, const void *factored,
                          banp_points points, int *votes, banp_arena arena);
    /* Whether a point x[input_count], in the user's units, is in a season that training never saw. It may be
     * NULL. */
    bool (*is_unseen)(const banp_member *member, const double *x);
    /* weight[i]: the share, from 0 to 1, that context point i has in the factored posterior that holds it.
     * information[i], unless NULL: that factored posterior's divergence from the one without the point, or
     * NaN where only factorising that one tells. */
    void (*influence)(const banp_member *member, const double *stats, const void *factored,
                      banp_points points, double *weight, double *information, banp_arena arena);
    /* What a factored posterior tells of its task's group, as evidence[outputs, BANP_GROUP_SUMS] that adds up
     * over tasks; and adding to the statistics what a task's siblings tell of it. Both may be NULL. */
    void (*lend)(const banp_member *member, const void *factored, double *evidence, banp_arena arena);
    void (*borrow)(const banp_member *member, const double *evidence, double *stats, banp_arena arena);
    /* KL(q(z | after) ‖ q(z | before)) in nats; NaN for a model with no distribution over z. */
    double (*divergence)(const banp_member *member, const void *after, const void *before, banp_arena arena);
};

extern const banp_method banp_method_np; /* the paper's six models */
extern const banp_method banp_method_full;

/* Lays out a network. `layout` starts empty, with its `lanes` (BANP_LANES for a network that will run here)
 * and `tensors` set. */
void banp_network_build(banp_network *network, const banp_method *method,
                        const banp_architecture *architecture, int input_size, int output_size,
                        banp_layout *layout);

#endif
