/* The search for the likeliest accounts of a task's buffered readings. */
#include "models/full/inference.h"

/* A climb ends after so many accounts in a row that are no better. */
enum { MOST_VISITS = 48, MOST_OPEN = 6, PATIENCE = 3 };

typedef struct search {
    banp_full_inference *work;
    int visits, open_count, rival_count;
    uint64_t visited[MOST_VISITS], latest; /* as names */
    banp_full_account open[MOST_OPEN]; /* with the scores that their neighbours foretold; the best first */
    banp_full_account rivals[BANP_RIVALS]; /* the best first */
} search;

static uint64_t name_of(const banp_full_account *account) {
    return account->aside << 1 | account->shifted;
}

static bool was_visited(const search *s, const banp_full_account *account) {
    for (int i = 0; i < s->visits; i++)
        if (s->visited[i] == name_of(account))
            return true;
    return false;
}

/* Puts an account into a sorted list with room for `most`, and returns its place, or `most`. */
static int insert(banp_full_account *list, int *count, int most, banp_full_account account) {
    int place = 0;
    while (place < *count && list[place].score >= account.score)
        place++;
    if (place < most) {
        *count = BANP_MIN(*count + 1, most);
        memmove(list + place + 1, list + place, (size_t)(*count - 1 - place) * sizeof *list);
        list[place] = account;
    }
    return place;
}

/* Keeps the account that the factors hold among the best, with its components' shares of it. */
static void add_rival(search *s, banp_full_account account) {
    const banp_full_shape *shape = &s->work->shape;
    int place = insert(s->rivals, &s->rival_count, BANP_RIVALS, account);
    if (place == BANP_RIVALS)
        return;
    banp_vec *weights = s->work->rivals + place * shape->vecs;
    memmove(weights + shape->vecs, weights,
            (size_t)((s->rival_count - 1 - place) * shape->vecs) * sizeof *weights);
    for (int b = 0; b < shape->vecs; b++)
        weights[b] = banp_full_factor_at(shape, s->work->factored, b)->log_weight;
}

/* False if the account cannot be conditioned on. */
static bool visit(search *s, banp_full_account *account) {
    banp_full_inference *work = s->work;
    banp_full_account other = *account;
    s->latest = s->visited[s->visits++] = name_of(account);
    if (!banp_full_examine(work, account, &other.score))
        return false;
    add_rival(s, *account);
    other.scaled = !account->scaled;
    if (other.score > s->rivals->score + BANP_RIVAL_ODDS) {
        banp_full_weigh(work, other.scaled ? 1 : work->dof);
        add_rival(s, other);
        banp_full_weigh(work, account->scaled ? 1 : work->dof);
    }
    return true;
}

/* A reading's change in the score, as if nothing of it were forgotten. */
static double odds_of(const banp_full_inference *work, int index) {
    return work->findings[index].change / banp_full_buffered(&work->stats, index)->weight;
}

static void open_neighbours(search *s, banp_full_account account) {
    for (int i = 0; i < s->work->stats.buffer->size; i++) {
        banp_full_account next = {account.aside ^ (uint64_t)1 << i, account.shifted, false,
                                  account.score + s->work->findings[i].change};
        if (odds_of(s->work, i) > BANP_SEARCH_ODDS && !was_visited(s, &next))
            insert(s->open, &s->open_count, MOST_OPEN, next);
    }
}

/* Best first, from the accounts that are open. It goes a little way downhill, since outliers mask each other.
 */
static void climb(search *s, double best) {
    for (int idle = 0; idle < PATIENCE && s->open_count > 0 && s->visits < MOST_VISITS &&
                       s->open->score > best + BANP_SEARCH_ODDS;) {
        banp_full_account account = s->open[0];
        memmove(s->open, s->open + 1, (size_t)--s->open_count * sizeof account);
        if (was_visited(s, &account) || !visit(s, &account))
            continue;
        idle = account.score > best ? 0 : idle + 1;
        best = fmax(best, account.score);
        open_neighbours(s, account);
    }
    s->open_count = 0;
}

/* The log density that the factors give a plain buffered reading. */
static double log_density_of(banp_full_inference *work, int index) {
    const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
    double total = -INFINITY;
    banp_full_project(work, index, 1);
    for (int k = 0; k < work->shape.components; k++) {
        int b = k / BANP_VEC, lane = k % BANP_VEC;
        const banp_full_factor *factor = banp_full_factor_at(&work->shape, work->factored, b);
        double variance = factor->noise.lane[lane] * reading->noise + work->squares[b * BANP_TILE].lane[lane];
        double error = reading->y - reading->mean - work->dots[b * BANP_TILE].lane[lane];
        total = banp_log_add_exp(total,
                                 factor->log_weight.lane[lane] +
                                     banp_normal_log_density(error, factor->widening.lane[lane] * variance));
    }
    return total;
}

/* Goes along the axis, and leaves out each reading that those before it cannot explain. That finds a lasting
 * change, and many outliers at once. */
static void climb_from_filter(search *s, bool shifted) {
    banp_full_inference *work = s->work;
    banp_full_account account = {0, shifted, false, 0};
    s->latest = UINT64_MAX;
    if (!banp_full_condition(work, ~work->sited, shifted ? UINT64_MAX : 0))
        return;
    banp_full_weigh(work, work->dof);
    for (int place = 0; place < work->stats.buffer->size; place++) {
        int index = (uint8_t)work->findings[place].sorted;
        const banp_full_reading *reading = banp_full_buffered(&work->stats, index);
        if (banp_has_bit(work->sited, index))
            continue;
        uint64_t with = account.aside | (uint64_t)1 << index;
        double leverage,
            cost = banp_full_outlier_score(work, with) - banp_full_outlier_score(work, account.aside);
        if (cost > reading->weight * log_density_of(work, index)) {
            account.aside = with;
            continue;
        }
        banp_full_update(work, reading, work->findings[index].site, UINT64_MAX, &leverage);
        banp_full_normalise(work);
    }
    insert(s->open, &s->open_count, MOST_OPEN, account);
    climb(s, -INFINITY);
}

/* The square of each output's typical residual: that of the folded readings, or the buffer's median. Returns
 * whether any is large enough to be worth an account. */
static bool find_shifts(banp_full_inference *work) {
    const banp_full_stats *stats = &work->stats;
    bool any = false;
    for (int j = 0; j < work->shape.outputs; j++) {
        size_t diagonal = (size_t)work->shape.order + banp_packed_row(j) + (size_t)j;
        double precision = stats->plain->cross[diagonal] + stats->sites->cross[diagonal],
               squares[BANP_BUFFER] = {0};
        int count = 0;
        for (int i = 0; i < stats->buffer->size; i++) {
            if (banp_full_buffered(stats, i)->output != j)
                continue;
            double square = pow(work->findings[i].site.mean - banp_full_buffered(stats, i)->mean, 2);
            int place = count++;
            for (; place > 0 && squares[place - 1] > square; place--)
                squares[place] = squares[place - 1];
            squares[place] = square;
        }
        work->shifts[j] = precision > 0
                              ? pow((stats->plain->cross[j] + stats->sites->cross[j]) / precision, 2)
                              : squares[BANP_MAX(count - 1, 0) / 2];
        any = any || work->shifts[j] > 4;
    }
    return any;
}

/* The greatest log odds that a reading which counts is an outlier. */
static double suspicion_of(const banp_full_inference *work, uint64_t aside) {
    double suspicion = BANP_SEARCH_ODDS - 1;
    for (int i = 0; i < work->stats.buffer->size; i++)
        suspicion = banp_has_bit(aside, i) ? suspicion : fmax(suspicion, odds_of(work, i));
    return suspicion;
}

/* Whether the readings together are too far from the prior for chance, though no one of them may stand out.
 */
static bool is_strained(const banp_full_inference *work) {
    double excess = 0, count = banp_full_factor_at(&work->shape, work->factored, 0)->count.lane[0];
    for (int k = 0; k < work->shape.components; k++) {
        const banp_full_factor *factor = banp_full_factor_at(&work->shape, work->factored, k / BANP_VEC);
        excess += factor->weight.lane[k % BANP_VEC] * (factor->mahalanobis.lane[k % BANP_VEC] - count);
    }
    return excess > 2 * count + 8;
}

static void start_findings(banp_full_inference *work) {
    work->sited = 0;
    for (int i = 0; i < work->stats.buffer->size; i++) {
        const banp_full_reading *reading = banp_full_buffered(&work->stats, i);
        banp_full_finding found = {banp_full_plain_site(reading), 0, NAN, 0, 0, -1, (int8_t)i};
        if (!banp_full_is_plain(work->member, reading)) {
            banp_observation seen = banp_full_observation(work->member, reading);
            found.site = banp_site_fit(&seen, reading->mean, BANP_FIRST_CAVITY, reading->noise);
            work->sited |= (uint64_t)1 << i;
        }
        work->findings[i] = found;
    }
    work->scales = !work->sited && work->stats.sites->count == 0;
    work->dof = work->scales ? banp_full_dof(work->member) : BANP_GAUSSIAN_DOF;
}

static void search_further(search *s, banp_full_account first, bool few) {
    banp_full_inference *work = s->work;
    banp_full_link(work);
    if (few || work->sited) {
        open_neighbours(s, first);
        climb(s, first.score);
    }
    if (~work->sited & (((uint64_t)1 << work->stats.buffer->size) - 1))
        climb_from_filter(s, false);
    if (find_shifts(work))
        climb_from_filter(s, true);
}

bool banp_full_infer(banp_full_inference *work, bool hedges) {
    search s = {.work = work};
    banp_full_account first = {0};
    banp_full_verdict *verdict = work->verdict;
    start_findings(work);
    if (!visit(&s, &first))
        return false;
    bool few = !(banp_full_folded_count(&work->stats) > 0);
    if (first.scaled || s.rival_count > 1 || suspicion_of(work, 0) > BANP_RIVAL_ODDS ||
        (work->scales && is_strained(work)))
        search_further(&s, first, few);
    banp_full_account best = s.rivals[0];
    double unused;
    if (s.latest != name_of(&best) && !banp_full_examine(work, &best, &unused))
        return false;
    banp_full_find_runs(work, best.aside);
    while (s.rival_count > 1 && s.rivals[s.rival_count - 1].score < best.score + BANP_RIVAL_ODDS)
        s.rival_count--;
    bool hedged = hedges && few && s.rival_count > 1 && verdict->run_count == 0;
    verdict->log_evidence = best.score;
    verdict->suspicion = few ? suspicion_of(work, best.aside) : BANP_SEARCH_ODDS - 1;
    verdict->simple = !hedged && !best.shifted && work->scales;
    verdict->follows = !work->sited && (!few || (verdict->simple && !best.scaled));
    return !hedged || banp_full_hedge(work, s.rivals, s.rival_count);
}

bool banp_full_factorise(const banp_member *member, const double *stats, void *factored, banp_arena arena) {
    return banp_full_infer(banp_full_inference_start(member, stats, factored, &arena), true);
}
