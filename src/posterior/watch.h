/* How a watch becomes a novelty score, for the code that calibrates it.
 *
 * A watch gives a few signs. Each is measured in standard deviations of ordinary tasks with as many readings,
 * the largest is the task's oddness, and the distribution of ordinary tasks' oddness turns that into a share.
 */
#ifndef BANP_POSTERIOR_WATCH_H
#define BANP_POSTERIOR_WATCH_H

#include "banp/watch.h"

enum { BANP_SIGN_SIZE, BANP_SIGN_BIAS, BANP_SIGN_REPEATS, BANP_SIGNS };

/* The attachment [outputs · BANP_STAGES, 2 · BANP_SIGNS]: the signs' means, then their standard deviations.
 */
#define BANP_NOVELTY_SCALES "novelty_scales"
enum { BANP_STAGES = 13 };

/* The attachment [1, BANP_MARKS + 1]: the quantiles of oddness at 0, 0.1, … 0.9, then the mean excess over
 * the last, which is the scale of an exponential tail. */
#define BANP_NOVELTY_MARKS "novelty_marks"
enum { BANP_MARKS = 10 };

/* The count of readings at which a stage begins: 1, 2, 3, 4, 6, 8, 12, … 96. */
static inline int banp_stage_start(int stage) {
    return stage == 0 ? 1 : (stage % 2 ? 2 : 3) << (stage - 1) / 2;
}

void banp_watch_signs(const banp_watch *watch, double signs[BANP_SIGNS]);
double banp_signs_oddness(const double signs[BANP_SIGNS], const double scales[2 * BANP_SIGNS]);

#endif
