/* The built-in families of tasks, each with the protocol by which it is scored. */
#ifndef BANP_FAMILY_H
#define BANP_FAMILY_H

#include "banp/generator.h"

/* The context is a task's first points. */
typedef struct banp_protocol {
    int tasks;
    int points;
    int context_min, context_max;
    /* The last `targets` points are scored at every context size. If 0, a task has one context size N, drawn
     * uniformly, and a number of targets uniform on context_min .. points − N. */
    int targets;
} banp_protocol;

typedef struct banp_family {
    banp_generator generator; /* its `name` is the family's */
    const char *summary;
    banp_protocol protocol;
    /* For a Gaussian process with one fixed kernel, the covariance of two values that lie `distance` apart,
     * without the noise variance BANP_GP_JITTER. Otherwise NULL. */
    double (*covariance)(double distance);
} banp_family;

#define BANP_GP_JITTER 1e-5

/* Family number `index`, or NULL past the last. */
BANP_API const banp_family *banp_family_at(int index);

/* The *family called `name`. The error for an unknown name lists the known ones. */
BANP_API banp_status banp_family_find(const char *name, const banp_family **family, banp_error *error);

#endif
