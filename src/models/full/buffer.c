/* Making room in a full buffer. */
#include "models/full/inference.h"

/* Forgetting has left too little of a reading with this weight to judge it again. */
#define FADED 0.01

/* The mean of z in the likeliest component, against which later readings are screened. */
static void keep_fit(const banp_full_inference *work) {
    const banp_full_shape *shape = &work->shape;
    const banp_full_factor *best = banp_full_factor_at(shape, work->factored, 0);
    int lane = 0;
    for (int k = 1; k < shape->components; k++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, work->factored, k / BANP_VEC);
        if (factor->weight.lane[k % BANP_VEC] > best->weight.lane[lane]) {
            best = factor;
            lane = k % BANP_VEC;
        }
    }
    banp_full_buffer *buffer = work->stats.buffer;
    for (int d = 0; d < shape->order; d++)
        buffer->fit[d] = best->numbers[d].lane[lane];
    banp_full_back_substitute(shape, best, lane, buffer->fit);
    buffer->fit_noise = best->noise.lane[lane] * best->widening.lane[lane];
}

/* The reading that comes next in a run, or −1. */
static int next_in_run(const banp_full_inference *work, int index) {
    for (int i = 0; i < work->stats.buffer->size; i++)
        if (work->findings[i].previous == index && banp_has_bit(work->verdict->in_runs, i))
            return i;
    return -1;
}

/* Readings leave in this order: those that count, the best explained first; glitches, the oldest first; the
 * inner readings of runs, where they are closest together; and the ends of runs. */
static double worth_of(const banp_full_inference *work, int index) {
    const banp_full_finding *finding = &work->findings[index];
    if (!banp_has_bit(work->verdict->glitches | work->verdict->in_runs, index))
        return BANP_MIN(finding->change / banp_full_buffered(&work->stats, index)->weight, 0);
    if (!banp_has_bit(work->verdict->in_runs, index))
        return 1;
    int next = next_in_run(work, index);
    if (next < 0 || finding->previous < 0 || !banp_has_bit(work->verdict->in_runs, finding->previous))
        return 4;
    double span = banp_full_buffered(&work->stats, next)->position -
                  banp_full_buffered(&work->stats, finding->previous)->position;
    return 2 + span / (1 + span);
}

static void let_go(banp_full_inference *work, int index) {
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    banp_full_finding *finding = &work->findings[index];
    if (!banp_has_bit(work->verdict->glitches | work->verdict->in_runs, index)) {
        banp_full_fold(work->member, &work->shape, &work->stats, reading, finding->site, reading->weight,
                       work->h);
        return;
    }
    bool in_run = banp_has_bit(work->verdict->in_runs, index) && finding->previous >= 0;
    int next = in_run ? next_in_run(work, index) : -1;
    work->stats.buffer->dropped += reading->weight;
    work->stats.plain->log_scale +=
        reading->weight * (in_run ? finding->in_run : banp_full_glitch_cost(work->member, reading));
    work->verdict->in_runs &= ~((uint64_t)1 << index);
    if (next >= 0) {
        banp_full_reading *after = banp_full_buffered(&work->stats, next);
        after->gap = after->position - banp_full_buffered(&work->stats, finding->previous)->position;
        work->findings[next].previous = finding->previous;
    }
}

/* Statistics that no readings could give fold all they have, and fail when they are next factorised. */
void banp_full_make_room(banp_full_inference *work) {
    bool judged = banp_full_infer(work, false);
    int size = work->stats.buffer->size, left = size;
    uint64_t gone = 0;
    if (judged)
        keep_fit(work);
    else
        work->verdict->glitches = work->verdict->in_runs = 0;
    for (int i = 0; i < size; i++) {
        if (judged && worth_of(work, i) > BANP_SEARCH_ODDS &&
            banp_full_buffered(&work->stats, i)->weight > FADED)
            continue;
        let_go(work, i);
        gone |= (uint64_t)1 << i;
        left--;
    }
    for (; left > BANP_BUFFER_KEPT; left--) {
        int least = 0;
        double least_worth = INFINITY;
        for (int i = 0; i < size; i++) {
            double worth = banp_has_bit(gone, i) ? INFINITY : worth_of(work, i);
            least = worth < least_worth ? i : least;
            least_worth = fmin(worth, least_worth);
        }
        let_go(work, least);
        gone |= (uint64_t)1 << least;
    }
    banp_full_delete(&work->stats, gone);
}
