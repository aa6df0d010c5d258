/* Outliers that lie side by side and agree are a change in the task. Each is cheap to explain by the one
 * before, and a prediction near them follows their residuals. */
#include "models/full/inference.h"

/* Two readings are neighbours if at most so many of the folded readings' spacings lie between them. */
#define NEIGHBOURLY 3.0
/* Each further reading multiplies the odds that a run is real by this. A jump of more than so many of the
 * data's stds is more likely a code for a missing value, and needs more readings. */
#define ODDS_PER_READING 4.0
#define PLAUSIBLE_JUMP 10.0
/* Past a run's end its residual may change by this share of itself over half of the axis. */
#define DRIFT_SHARE 0.5

static const banp_full_reading *sorted_reading(const banp_full_inference *work, int place) {
    return banp_full_buffered(&work->stats, work->findings[place].sorted);
}

static bool comes_before(const banp_full_reading *a, const banp_full_reading *b) {
    if (a->output != b->output)
        return a->output < b->output;
    return a->position != b->position ? a->position < b->position : a->key < b->key;
}

static double folded_spacing(const banp_full_inference *work) {
    const banp_full_buffer *buffer = work->stats.buffer;
    return (buffer->high - buffer->low) * work->shape.outputs / banp_full_folded_count(&work->stats);
}

static bool are_neighbours(const banp_full_inference *work, const banp_full_reading *below,
                           const banp_full_reading *above) {
    const banp_full_buffer *buffer = work->stats.buffer;
    if (below->output != above->output || work->shape.axes == 0 || !banp_full_is_plain(work->member, below) ||
        !banp_full_is_plain(work->member, above))
        return false;
    return !(banp_full_folded_count(&work->stats) > 0) || below->position >= buffer->high ||
           above->position <= buffer->low ||
           above->position - below->position <= above->gap + NEIGHBOURLY * folded_spacing(work);
}

/* Their residuals differ by a Student t, as wide as the prior expects the difference to be. Its tails are
 * lighter than a glitch's, so that a huge jump never passes for agreement. */
static double log_density_after(const banp_full_inference *work, const banp_full_prior *prior,
                                const banp_full_reading *below, const banp_full_reading *above) {
    double variance = 0, total = 0;
    for (int k = 0; k < BANP_VEC; k++) {
        double own = prior->noise.lane[k] * (below->noise + above->noise);
        for (int d = 0; d < work->shape.latent; d++)
            own += prior->variance[d].lane[k] * (above->h[d] - below->h[d]) * (above->h[d] - below->h[d]);
        variance += prior->weight.lane[k] * own;
        total += prior->weight.lane[k];
    }
    double step = above->y - above->mean - (below->y - below->mean), spread = 2 * variance / total;
    return log(BANP_RUN_CHANCE * spread / 2) - 1.5 * log(spread + step * step);
}

void banp_full_link(banp_full_inference *work) {
    banp_full_finding *findings = work->findings;
    int size = work->stats.buffer->size;
    for (int i = 0; i < size; i++) {
        int place = i;
        for (;
             place > 0 && comes_before(banp_full_buffered(&work->stats, i), sorted_reading(work, place - 1));
             place--)
            findings[place].sorted = findings[place - 1].sorted;
        findings[place].sorted = (int8_t)i;
    }
    banp_full_prior prior = {.mean = work->shared, .variance = (banp_vec *)work->shared + work->shape.order};
    banp_full_prior_fill(work->member, &work->shape, 0, &prior, work->prior_row);
    for (int place = 1; place < size; place++) {
        const banp_full_reading *below = sorted_reading(work, place - 1),
                                *above = sorted_reading(work, place);
        if (!are_neighbours(work, below, above))
            continue;
        findings[findings[place].sorted].previous = findings[place - 1].sorted;
        findings[findings[place].sorted].in_run = log_density_after(work, &prior, below, above);
    }
}

static double glitch_of(banp_full_inference *work, int index) {
    banp_full_finding *finding = &work->findings[index];
    if (isnan(finding->glitch))
        finding->glitch = banp_full_glitch_cost(work->member, banp_full_buffered(&work->stats, index));
    return finding->glitch;
}

/* The weight of the readings that count. */
static double held_weight(const banp_full_inference *work, uint64_t aside) {
    double weight = banp_full_folded_count(&work->stats);
    for (int i = 0; i < work->stats.buffer->size; i++)
        weight += banp_has_bit(aside, i) ? 0 : banp_full_buffered(&work->stats, i)->weight;
    return weight;
}

static bool continues_run(banp_full_inference *work, uint64_t aside, int index) {
    const banp_full_finding *finding = &work->findings[index];
    return banp_has_bit(aside, index) && finding->previous >= 0 && banp_has_bit(aside, finding->previous) &&
           finding->in_run > glitch_of(work, index);
}

/* A task that is all outliers has not changed: it is shifted or scaled. */
double banp_full_outlier_score(banp_full_inference *work, uint64_t aside) {
    bool has_runs = aside & (aside - 1) && held_weight(work, aside) > 0;
    double score = 0;
    for (int i = 0; aside >> i; i++)
        if (banp_has_bit(aside, i))
            score +=
                banp_full_buffered(&work->stats, i)->weight *
                (has_runs && continues_run(work, aside, i) ? work->findings[i].in_run : glitch_of(work, i));
    return score;
}

/* The position of the nearest reading that counts, from a run's end at `place` on, down (−1) or up (1). */
static float bound_of(const banp_full_inference *work, uint64_t aside, int place, int step) {
    const banp_full_buffer *buffer = work->stats.buffer;
    const banp_full_reading *end = sorted_reading(work, place);
    double distance = INFINITY, near = step > 0 ? buffer->low : buffer->high,
           far = step > 0 ? buffer->high : buffer->low;
    if (banp_full_folded_count(&work->stats) > 0 && step * (far - end->position) > 0)
        distance = fmax(step * (near - end->position), folded_spacing(work));
    for (place += step;
         place >= 0 && place < buffer->size && sorted_reading(work, place)->output == end->output;
         place += step)
        if (!banp_has_bit(aside, work->findings[place].sorted))
            distance = fmin(distance, fabs((double)sorted_reading(work, place)->position - end->position));
    return (float)(end->position + step * distance);
}

static void add_run(banp_full_inference *work, uint64_t aside, int first, int end) {
    banp_full_verdict *verdict = work->verdict;
    banp_full_run *run = &verdict->runs[verdict->run_count];
    int node = verdict->run_count ? run[-1].first + run[-1].count : 0;
    double weight = 0, noise = 0, steps = 0, jump = 0, agreement = 0;
    double scale = banp_full_noise_scale(&work->shape, work->factored);
    *run = (banp_full_run){(int16_t)sorted_reading(work, first)->output,
                           (int8_t)node,
                           (int8_t)(end - first),
                           bound_of(work, aside, first, -1),
                           bound_of(work, aside, end - 1, 1),
                           0,
                           0,
                           0};
    for (int place = first; place < end; place++, node++) {
        int index = (uint8_t)work->findings[place].sorted;
        const banp_full_finding *finding = &work->findings[index];
        verdict->positions[node] = sorted_reading(work, place)->position;
        verdict->residuals[node] = finding->residual;
        weight += sorted_reading(work, place)->weight;
        noise += scale * sorted_reading(work, place)->noise / run->count;
        jump += fabsf(finding->residual) / (float)run->count;
        steps += place > first ? pow(finding->residual - verdict->residuals[node - 1], 2) : 0;
        agreement += place > first ? banp_logistic(finding->in_run - finding->glitch) / (run->count - 1) : 0;
        verdict->in_runs |= (uint64_t)1 << index;
    }
    double ratio = jump / PLAUSIBLE_JUMP,
           odds = agreement * exp((weight - 2) * log(ODDS_PER_READING)) / (1 + ratio * ratio * ratio);
    double length = fmax(verdict->positions[node - 1] - verdict->positions[run->first], 1e-3);
    run->chance = weight * work->shape.outputs >= held_weight(work, aside) ? 1 : (float)(odds / (1 + odds));
    run->noise = (float)noise;
    run->roughness = (float)(fmax(steps - 2 * noise * (run->count - 1), 0) / length);
    verdict->run_count++;
    if (run->chance < 0.5)
        for (int place = first; place < end; place++)
            verdict->glitches |= (uint64_t)1 << work->findings[place].sorted;
}

static bool joins_previous(banp_full_inference *work, uint64_t aside, int index) {
    return continues_run(work, aside, index) &&
           work->findings[index].residual * work->findings[work->findings[index].previous].residual > 0;
}

void banp_full_find_runs(banp_full_inference *work, uint64_t aside) {
    banp_full_verdict *verdict = work->verdict;
    int size = work->stats.buffer->size;
    verdict->run_count = 0;
    verdict->glitches = verdict->in_runs = 0;
    for (int first = 0, end = 1; aside & (aside - 1) && first < size; first = end++) {
        while (end < size && joins_previous(work, aside, work->findings[end].sorted))
            end++;
        if (end - first > 1)
            add_run(work, aside, first, end);
    }
    verdict->glitches |= aside & ~verdict->in_runs;
    verdict->outliers = work->stats.buffer->dropped;
    for (int i = 0; verdict->glitches >> i; i++)
        verdict->outliers +=
            banp_has_bit(verdict->glitches, i) ? banp_full_buffered(&work->stats, i)->weight : 0;
}

/* Between nodes the residual is a Brownian bridge. Past an end it is a random walk, and ever less likely to
 * last as an ordinary reading comes near. */
static banp_moments effect_of(const banp_full_verdict *verdict, const banp_full_run *run, double position) {
    const float *positions = verdict->positions + run->first, *residuals = verdict->residuals + run->first;
    int next = 0, last = run->count - 1;
    while (next < last && positions[next] < position)
        next++;
    double chance = run->chance, residual = residuals[next], distance = fabs(position - positions[next]),
           variance;
    if (next > 0 && position < positions[next]) {
        double span = positions[next] - positions[next - 1], share = distance / span;
        residual += share * (residuals[next - 1] - residual);
        variance = run->noise + run->roughness * span * share * (1 - share);
    } else {
        chance *= distance > 0
                      ? 1 - distance / fabs((double)(position < positions[next] ? run->low : run->high) -
                                            positions[next])
                      : 1;
        variance = run->noise + run->roughness * distance + pow(DRIFT_SHARE * residual * distance, 2);
    }
    banp_moments effect = {chance * residual, sqrt(chance * (variance + (1 - chance) * residual * residual))};
    return effect;
}

/* Where runs overlap, as a last one does all before it, the nearest holds. */
banp_moments banp_full_run_effect(const banp_full_verdict *verdict, int output, float position) {
    banp_moments effect = {0, 0};
    float nearest = INFINITY;
    for (const banp_full_run *run = verdict->runs; run < verdict->runs + verdict->run_count; run++) {
        float distance = fmaxf(verdict->positions[run->first] - position,
                               position - verdict->positions[run->first + run->count - 1]);
        if (run->output == output && position > run->low && position < run->high && distance < nearest) {
            nearest = distance;
            effect = effect_of(verdict, run, position);
        }
    }
    return effect;
}
