/* Finding an axis's seasons. A date gets those of the calendar that its values can show, and training prunes
 * the ones that do not help. Other periods, and whether tasks have shapes of their own, come from how alike a
 * task's steps are in the same season. */
#include "base/error.h"
#include "base/memory.h"
#include "models/full/basis_fit.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 1 << 15,
    LONGEST_SERIES = 1 << 11,
    SEARCHED_OUTPUTS = 3,
    SMOOTH_NODES = 24,
    MOST_PAIRS = 6,
    ALL_PAIRS = 12
};

/* A likeness counts from this size, and this many standard errors. */
#define LEAST_LIKENESS 0.03
#define LEAST_ERRORS 5.0
/* A period whose likeness is this share of the best is as good. */
#define AS_GOOD 0.8
#define LEAST_CYCLES 1.5

/* A task's output from one row to the next along the axis, in stds of its own steps. */
typedef struct step {
    double value, change;
    bool first; /* of its series */
} step;

typedef struct survey {
    const banp_run *run;
    int column;
    step *steps;
    size_t count;
    double *values; /* those of the axis, distinct and sorted */
    size_t distinct;
    double spacing; /* the commonest distance between a task's rows, or 0 */
    size_t longest;
} survey;

static double value_at(const survey *s, size_t row) {
    return banp_season_value(&s->run->schema->inputs[s->column],
                             s->run->tasks.x + row * (size_t)s->run->schema->feature_count);
}

static void standardise(step *steps, size_t count) {
    double mean = 0, square = 0;
    for (size_t i = 0; i < count; i++)
        mean += steps[i].change / (double)count;
    for (size_t i = 0; i < count; i++)
        square += pow(steps[i].change -= mean, 2) / (double)count;
    for (size_t i = 0; i < count; i++)
        steps[i].change = square > 0 ? fmax(-4, fmin(steps[i].change / sqrt(square), 4)) : 0;
}

static void add_series(survey *s, const banp_sort_key *rows, size_t count, int output, double *gaps) {
    size_t first = s->count;
    double last = NAN, last_value = NAN;
    for (size_t i = count - BANP_MIN(count, LONGEST_SERIES); i < count && s->count < MOST_STEPS; i++) {
        double y = banp_rough_latent(s->run, rows[i].row, output);
        if (isnan(y))
            continue;
        if (rows[i].value > last_value) {
            gaps[s->count] = rows[i].value - last_value;
            s->steps[s->count] = (step){rows[i].value, y - last, s->count == first};
            s->count++;
        }
        last = y;
        last_value = rows[i].value;
    }
    standardise(s->steps + first, s->count - first);
    s->longest = BANP_MAX(s->longest, s->count - first);
}

/* The mean of the middle fifth of the gaps, if those agree. */
static double common_spacing(double *gaps, size_t count) {
    banp_sort(gaps, count);
    size_t first = 2 * count / 5, end = count - first;
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += gaps[i];
    double mean = sum / (double)(end - first);
    return count == 0 || gaps[end - 1] > 1.01 * gaps[first] ? 0
           : fabs(mean - round(mean)) < 1e-3 * mean         ? round(mean)
                                                            : mean;
}

static void take_steps(survey *s, banp_sort_key *keys, double *gaps) {
    const banp_tasks *tasks = &s->run->tasks;
    int outputs = BANP_MIN(s->run->schema->output_count, SEARCHED_OUTPUTS);
    size_t stride =
        BANP_MIN(tasks->offsets[tasks->count], tasks->count * LONGEST_SERIES) * (size_t)outputs / MOST_STEPS +
        1;
    for (size_t t = 0; t < tasks->count && s->count < MOST_STEPS; t += stride) {
        size_t count = tasks->offsets[t + 1] - tasks->offsets[t];
        for (size_t i = 0; i < count; i++)
            keys[i] = (banp_sort_key){value_at(s, tasks->offsets[t] + i), tasks->offsets[t] + i};
        banp_sort_keys(keys, count);
        for (int j = 0; j < outputs; j++)
            add_series(s, keys, count, j, gaps);
    }
    s->spacing = common_spacing(gaps, s->count);
}

static void take_values(survey *s) {
    size_t rows = s->run->tasks.offsets[s->run->tasks.count], count = BANP_MIN(rows, MOST_STEPS);
    banp_random random = {0};
    for (size_t i = 0; i < count; i++)
        s->values[i] = value_at(s, rows > count ? banp_random_below(&random, rows) : i);
    banp_sort(s->values, count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || s->values[i] > s->values[s->distinct - 1])
            s->values[s->distinct++] = s->values[i];
}

static int node_of(const banp_season_fit *season, double value) {
    float place = banp_season_place(season->fields, value);
    return place < 0 ? -1 : (int)(place + 0.5F) % (int)season->fields[BANP_SEASON_NODES];
}

/* The mean product of two steps of one series at one node, less `shared`; 0 if chance could give it. */
static double likeness(const survey *s, const banp_season_fit *season, const double *shared) {
    double sums[BANP_MAX_NODES], counts[BANP_MAX_NODES], products = 0, pairs = 0;
    size_t bytes = (size_t)season->fields[BANP_SEASON_NODES] * sizeof(double);
    for (const step *own = s->steps; own < s->steps + s->count; own++) {
        if (own->first) {
            memset(sums, 0, bytes);
            memset(counts, 0, bytes);
        }
        int node = node_of(season, own->value);
        if (node < 0)
            continue;
        double change = own->change - (shared ? shared[node] : 0);
        products += change * sums[node];
        pairs += counts[node]++;
        sums[node] += change;
    }
    return products > fmax(LEAST_LIKENESS * pairs, LEAST_ERRORS * sqrt(pairs)) ? products / pairs : 0;
}

static bool varies_by_task(const survey *s, const banp_season_fit *season) {
    double shared[BANP_MAX_NODES] = {0}, counts[BANP_MAX_NODES] = {0};
    for (const step *own = s->steps; own < s->steps + s->count; own++) {
        int node = node_of(season, own->value);
        if (node >= 0)
            shared[node] += (own->change - shared[node]) / ++counts[node];
    }
    return likeness(s, season, shared) > 0;
}

/* Nodes are unseen if chance would hardly have missed so many. Returns the number of those that hold a value.
 */
static int mark_unseen(const survey *s, banp_season_fit *season) {
    int nodes = (int)season->fields[BANP_SEASON_NODES], missed = nodes;
    bool seen[BANP_MAX_NODES] = {false};
    for (size_t i = 0; i < s->distinct; i++) {
        int node = node_of(season, s->values[i]);
        missed -= node >= 0 && !seen[node];
        seen[BANP_MAX(node, 0)] |= node >= 0;
    }
    double log_chance = (double)s->distinct * log1p(-(double)missed / nodes);
    for (int i = 0; i < missed; i++)
        log_chance += log((double)(nodes - i) / (i + 1));
    for (int node = 0; node < nodes; node++)
        season->unseen[node] =
            !seen[node] && log_chance < log(0.05) && season->fields[BANP_SEASON_KIND] != BANP_MONTH_END;
    return nodes - missed;
}

static banp_season_fit season_of(const survey *s, banp_season_kind kind, int nodes, double period,
                                 double origin) {
    double turns = origin / (float)period;
    return (banp_season_fit){
        {(float)s->column, (float)kind, (float)nodes, (float)period, (float)(turns - floor(turns)), 0},
        {false}};
}

static double cycle_period(const survey *s, const banp_basis_fit *basis, float frequency) {
    const banp_column *column = &s->run->schema->inputs[s->column];
    return column->scale / basis->inputs[column->feature][BANP_INPUT_SCALE] / frequency;
}

/* A sine that is fitted to a part of its cycle may do anything in the rest. */
static void drop_cycles(const survey *s, const banp_basis_fit *basis, double period, banp_axis_fit *axis) {
    int kept = 0;
    for (int i = 0; i < BANP_CYCLE_COUNT; i++) {
        float frequency = axis->cycles[i];
        double harmonic = frequency != 0 ? period / cycle_period(s, basis, frequency) : 0;
        axis->cycles[i] = 0;
        if (!(harmonic > 0.9 && harmonic < BANP_CYCLE_COUNT + 0.1))
            axis->cycles[kept++] = frequency;
    }
}

/* Returns its likeness, or 0 if the values cannot show it. */
static double add_season(const survey *s, banp_season_fit season, banp_axis_fit *axis,
                         banp_basis_fit *basis) {
    double period = season.fields[BANP_SEASON_PERIOD], range = s->values[s->distinct - 1] - s->values[0];
    int nodes = (int)season.fields[BANP_SEASON_NODES], seen = mark_unseen(s, &season);
    bool resolved = season.fields[BANP_SEASON_KIND] == BANP_PERIODIC
                        ? seen >= BANP_MIN(nodes, 3)
                        : 2.1 * range < period * (double)s->distinct;
    if (range < LEAST_CYCLES * period || !resolved || 2 * s->distinct < 3 * (size_t)seen ||
        basis->season_count == BANP_MAX_SEASONS)
        return 0;
    int room = ALL_PAIRS / BANP_MIN(s->run->schema->output_count, 4) - basis->harmonics / 4;
    if (season.fields[BANP_SEASON_KIND] <= BANP_MONTH && varies_by_task(s, &season))
        season.fields[BANP_SEASON_PAIRS] = (float)BANP_MIN(BANP_MIN(seen / 2, MOST_PAIRS), room);
    if (memchr(season.unseen, true, sizeof season.unseen))
        drop_cycles(s, basis, period, axis);
    basis->seasons[basis->season_count++] = season;
    basis->season_rows += nodes;
    basis->harmonics += 4 * (int)season.fields[BANP_SEASON_PAIRS];
    return likeness(s, &season, NULL);
}

/* Returns the greatest likeness among them. */
static double add_calendar(const survey *s, banp_axis_fit *axis, banp_basis_fit *basis) {
    double in_day = s->spacing > 0 ? round(1 / s->spacing) : 0, best = 0;
    bool fine = in_day == 48 || in_day == 96;
    const banp_season_fit seasons[] = {
        season_of(s, BANP_PERIODIC, fine ? (int)in_day : 24, 1, 0), season_of(s, BANP_WEEKDAY, 7, 7, 0),
        season_of(s, BANP_MONTH, 12, 365.2425, 0), season_of(s, BANP_DAY_OF_MONTH, 31, 30.44, 0),
        season_of(s, BANP_MONTH_END, 3, 30.44, 0)};
    for (size_t i = 0; i < BANP_COUNT(seasons); i++)
        best = fmax(best, add_season(s, seasons[i], axis, basis));
    return best;
}

/* The shortest whole number of rows that is as good a period as any, if it beats `known`; or 0. */
static int find_period(const survey *s, double known) {
    double found[BANP_MAX_NODES + 1] = {0}, best = 0;
    for (int rows = 2; s->spacing > 0 && rows <= BANP_MAX_NODES && 2 * (size_t)rows <= s->longest + 1;
         rows++) {
        banp_season_fit season = season_of(s, BANP_PERIODIC, rows, rows * s->spacing, s->values[0]);
        best = fmax(best, found[rows] = likeness(s, &season, NULL));
    }
    int rows = 0;
    while (AS_GOOD * best > known && found[rows] < AS_GOOD * best)
        rows++;
    return rows;
}

/* The strongest shared cycle may have a period that is no whole number of rows. */
static void add_found(const survey *s, double known, banp_axis_fit *axis, banp_basis_fit *basis) {
    int rows = find_period(s, known);
    double period = rows * s->spacing, range = s->values[s->distinct - 1] - s->values[0];
    bool has_cycle = s->run->schema->inputs[s->column].kind != BANP_DATE && axis->cycles[0] != 0;
    double cycle = has_cycle ? cycle_period(s, basis, axis->cycles[0]) : 0,
           harmonic = has_cycle ? round(period / cycle) : 0;
    if (has_cycle && (harmonic < 1 || fabs(range / cycle - range * harmonic / period) > 0.15)) {
        add_season(s, season_of(s, BANP_PERIODIC, SMOOTH_NODES, cycle, 0), axis, basis);
        return;
    }
    for (int i = 0; has_cycle && i < BANP_CYCLE_COUNT; i++)
        axis->cycles[i] = (float)(axis->cycles[i] * cycle * harmonic / period);
    if (rows)
        add_season(s, season_of(s, BANP_PERIODIC, rows, period, s->values[0]), axis, basis);
}

banp_status banp_seasons_find(const banp_run *run, banp_axis_fit *axis, banp_basis_fit *basis,
                              banp_error *error) {
    survey s = {.run = run,
                .column = axis->column,
                .steps = banp_allocate(MOST_STEPS, sizeof(step)),
                .values = banp_allocate(MOST_STEPS, sizeof(double))};
    banp_sort_key *keys = banp_allocate(run->tasks.longest, sizeof *keys);
    banp_status status = s.steps && s.values && keys ? BANP_OK : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        take_steps(&s, keys, s.values);
        take_values(&s);
        add_found(&s, run->schema->inputs[axis->column].kind == BANP_DATE ? add_calendar(&s, axis, basis) : 0,
                  axis, basis);
    }
    free(s.steps);
    free(s.values);
    free(keys);
    return status;
}

void banp_seasons_inherit(const banp_run *run, banp_basis_fit *basis) {
    banp_member old = banp_model_member(run->options->from, 0);
    const banp_architecture *sizes = &old.network->architecture;
    const float *unseen = banp_full_tensor(&old, BANP_FULL_UNSEEN);
    basis->season_count = sizes->seasons;
    basis->harmonics = sizes->harmonics;
    for (int index = 0; index < sizes->seasons; index++) {
        banp_season_fit *season = &basis->seasons[index];
        memcpy(season->fields,
               banp_full_tensor(&old, BANP_FULL_SEASONS) + banp_matrix_size(index, BANP_SEASON_FIELDS),
               sizeof season->fields);
        int room = sizes->season_rows - basis->season_rows - (sizes->seasons - 1 - index);
        int nodes = banp_index_within(season->fields[BANP_SEASON_NODES], 1, BANP_MIN(room, BANP_MAX_NODES));
        survey s = {
            .run = run,
            .column = banp_index_within(season->fields[BANP_SEASON_COLUMN], 0, run->schema->input_count - 1)};
        season->fields[BANP_SEASON_NODES] = (float)nodes;
        basis->season_rows += nodes;
        for (int node = 0; node < nodes; node++)
            season->unseen[node] = *unseen++ > 0;
        for (size_t row = 0; row < run->tasks.offsets[run->tasks.count]; row++)
            if (node_of(season, value_at(&s, row)) >= 0)
                season->unseen[node_of(season, value_at(&s, row))] = false;
    }
}
