#include "models/full/outputs.h"

#include "base/error.h"
#include "base/memory.h"
#include "likelihood/likelihood.h"
#include "models/full/merit.h"
#include "models/full/recipe.h"
#include "table/schema.h"

#include <stdlib.h>

/* ROOT is an asinh that bends at the median, and LOGARITHM one that bends below every reading. */
typedef enum form { AS_GIVEN, ROOT, LOGARITHM, COUNTS, BINARY } form;

/* Nats a reading by which a form must beat the output as it was given. Counts are favoured instead if many
 * are small, since a continuous prediction would then go below 0. */
#define SMALL_COUNT 2
#define SMALL_FAVOUR 0.05
static const double handicaps[] = {[ROOT] = 0.015, [LOGARITHM] = 0.015, [COUNTS] = 0.03};

/* The trials see at most about so many tasks and rows. */
enum { TRIAL_TASKS = 300, TRIAL_ROWS = 30000, FEWEST_TASKS = 24 };
/* A transform is tried if the sizes' 95th percentile is so many times their 5th, or, with both signs, their
 * median. */
#define ONE_SIGN_RATIO 2.0
#define BOTH_SIGNS_RATIO 6.0
/* It must also be rougher by at least this power of its size. */
#define LEAST_POWER 0.4
/* Counts are not tried if 95% of them are above this, where they are as good as continuous. */
#define LARGE_COUNT 100

typedef struct choice {
    bool open[BINARY]; /* the forms to try */
    bool whole;        /* its readings are scored by the chance of their nearest whole number */
    bool small;        /* a tenth of them are small counts */
    double median;     /* of their sizes */
    form best;
    double scores[BINARY];
} choice;

/* Counts thin out upward. Whole numbers that pile up at their greatest are a scale with a cap, as marks are.
 */
static bool is_capped(const double *sorted, size_t count) {
    size_t top = 0, next = 0;
    for (size_t i = 0; i < count; i++) {
        top += sorted[i] == sorted[count - 1];
        next += sorted[i] == sorted[count - 1] - 1;
    }
    return (double)top > (double)next + 3 * sqrt((double)(top + next));
}

/* The mean logs of the size and the roughness of readings, for the smaller half and for the largest
 * twentieth. */
typedef struct roughness {
    double median, high;
    double counts[2], sizes[2], means[2];
} roughness;

static void add_roughness(roughness *all, double size, double rough) {
    int large = size >= all->high;
    if (!(rough > 0 && rough < 1e300) || (!large && size > all->median))
        return;
    all->counts[large]++;
    all->sizes[large] += (log(size + rough) - all->sizes[large]) / all->counts[large];
    all->means[large] += (log(rough) - all->means[large]) / all->counts[large];
}

/* A logarithm suits noise that grows with the size, and would take a smooth peak for noise. Roughness is how
 * far a reading is from its task's curve, if there are such curves, or else from the mean of the rows beside
 * it. */
static bool is_rougher_when_large(const banp_data *data, const banp_chain *timing, int output,
                                  roughness all) {
    const banp_column *column = &data->schema->outputs[output];
    size_t outputs = (size_t)data->schema->output_count;
    for (int t = 0; timing && t < timing->count; t++)
        for (int i = 0; i < timing->tasks[t].count; i++) {
            const banp_chain_reading *reading = &timing->tasks[t].readings[i];
            if (reading->output == output)
                add_roughness(&all, fabs(banp_column_restore(column, reading->y)),
                              column->scale * fabs(reading->y - reading->mean));
        }
    for (size_t t = 0; !timing && t < data->task_count; t++)
        for (size_t row = data->offsets[t] + 1; row + 1 < data->offsets[t + 1]; row++) {
            const double *y = data->y + row * outputs + output;
            add_roughness(&all, fabs(*y), fabs(*y - (*(y - outputs) + y[outputs]) / 2));
        }
    return !(all.counts[0] && all.counts[1]) ||
           all.means[1] - all.means[0] > LEAST_POWER * (all.sizes[1] - all.sizes[0]);
}

static void survey(const banp_data *data, const banp_data *sample, const banp_chain *timing, int output,
                   double *sizes, choice *made) {
    const banp_column *column = &data->schema->outputs[output];
    size_t outputs = (size_t)data->schema->output_count, count = 0, negative = 0;
    double greatest = 0, least = INFINITY;
    made->whole = !column->settled;
    for (size_t row = 0; made->whole && row < data->offsets[data->task_count]; row++) {
        double y = data->y[row * outputs + (size_t)output];
        made->whole = isnan(y) || banp_is_count(y);
        greatest = fmax(greatest, y);
        least = fmin(least, y);
    }
    for (size_t row = 0; row < sample->offsets[sample->task_count]; row++) {
        (void)banp_censoring(sample->y[row * outputs + (size_t)output], &sizes[count]);
        bool usual = fabs(sizes[count] - column->center) < 100 * column->scale;
        negative += usual && sizes[count] < 0;
        sizes[count] = fabs(sizes[count]);
        count += usual;
    }
    if (column->likelihood != BANP_CONTINUOUS || column->transform != BANP_UNBOUNDED || column->companion ||
        count == 0)
        return;
    banp_sort(sizes, count);
    double low = sizes[count / 20], high = sizes[count - 1 - count / 20];
    bool one_sign = BANP_MIN(negative, count - negative) <= count / 20;
    made->median = sizes[count / 2];
    made->small = sizes[count / 10] <= SMALL_COUNT;
    made->best = made->whole && least == 0 && greatest == 1 ? BINARY : AS_GIVEN;
    /* The effects of events add up on the output's own scale. */
    made->open[LOGARITHM] =
        made->best != BINARY && !data->schema->events.effects &&
        high > (one_sign ? ONE_SIGN_RATIO * low : BOTH_SIGNS_RATIO * made->median) &&
        is_rougher_when_large(sample, timing, output, (roughness){.median = made->median, .high = high});
    made->open[ROOT] = made->open[LOGARITHM] && made->median > 4 * low;
    made->open[COUNTS] = made->best != BINARY && made->whole && greatest > least && low <= LARGE_COUNT &&
                         !is_capped(sizes, count);
    made->open[AS_GIVEN] = made->open[LOGARITHM] || made->open[COUNTS];
}

/* Gives each output of `data` a form, from the columns as they were `given`. One that is not open to it has
 * its best. */
static banp_status take_form(const banp_column *given, const choice *choices, form candidate, banp_data *data,
                             banp_error *error) {
    banp_column *columns = banp_schema_columns(data->schema) + data->schema->input_count;
    for (int j = 0; j < data->schema->output_count; j++) {
        form own = candidate < BINARY && choices[j].open[candidate] ? candidate : choices[j].best;
        columns[j].likelihood = own == BINARY   ? BANP_BINARY
                                : own == COUNTS ? BANP_COUNTS
                                                : given[j].likelihood;
        columns[j].transform = own == ROOT || own == LOGARITHM ? BANP_ASINH : given[j].transform;
        columns[j].margin = own == ROOT ? choices[j].median : given[j].margin;
        columns[j].ceiling = given[j].ceiling;
    }
    return banp_data_refit_outputs(data, error);
}

static banp_status score_trial(const banp_run *run, banp_fit *fits, const banp_column *given, choice *choices,
                               form candidate, banp_error *error) {
    banp_merit merits[BANP_MAX_OUTPUTS];
    for (int j = 0; j < run->schema->output_count; j++)
        merits[j].whole = choices[j].open[COUNTS];
    BANP_TRY(banp_merits_find(run, given, fits, BANP_TRIAL_MEMBERS, merits, error));
    for (int j = 0; j < run->schema->output_count; j++)
        choices[j].scores[candidate] =
            banp_merit_of(&merits[j]) -
            (candidate == COUNTS && choices[j].small ? -SMALL_FAVOUR : handicaps[candidate]);
    return BANP_OK;
}

static banp_status try_form(const banp_run *run, banp_data *sample, choice *choices, form candidate,
                            banp_error *error) {
    BANP_TRY(take_form(run->schema->outputs, choices, candidate, sample, error));
    banp_run small = *run;
    small.schema = sample->schema;
    small.data = sample;
    small.generator = NULL;
    small.held_out_by = banp_allocate(sample->task_count, sizeof(int));
    banp_full_ensemble ensemble = {0};
    banp_status status = banp_tasks_create(sample, run->along, &small.tasks, error);
    status = status || small.held_out_by ? status : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK && small.tasks.count >= BANP_TRIAL_MEMBERS) {
        status = banp_full_trial(&small, &ensemble, error);
        status = status ? status
                        : score_trial(&small, ensemble.fits, run->schema->outputs, choices, candidate, error);
    }
    banp_full_ensemble_free(&ensemble);
    banp_tasks_free(&small.tasks);
    free(small.held_out_by);
    return status;
}

/* Tasks that are spread evenly through the run's. */
static banp_status take_sample(const banp_run *run, banp_data **sample, banp_error *error) {
    size_t all = run->tasks.count, tasks[TRIAL_TASKS];
    size_t count = BANP_MIN(BANP_MIN(all, TRIAL_TASKS),
                            BANP_MAX(TRIAL_ROWS * all / run->tasks.offsets[all], FEWEST_TASKS));
    for (size_t t = 0; t < count; t++)
        tasks[t] = run->tasks.origins[t * all / count];
    return banp_data_subset(run->data, tasks, count, false, sample, error);
}

static banp_status adopt(banp_run *run, const choice *choices, banp_error *error) {
    run->chosen = *run->data;
    run->chosen.schema = NULL;
    BANP_TRY(banp_schema_copy(run->schema, &run->chosen.schema, error));
    BANP_TRY(take_form(run->schema->outputs, choices, BINARY, &run->chosen, error));
    run->data = &run->chosen;
    run->schema = run->chosen.schema;
    banp_tasks_free(&run->tasks);
    return banp_tasks_create(run->data, run->along, &run->tasks, error);
}

static banp_status choose(banp_run *run, banp_data *sample, const banp_chain *timing, choice *choices,
                          double *sizes, banp_error *error) {
    int outputs = run->schema->output_count;
    bool wanted[BINARY] = {false}, changed = false;
    for (int j = 0; j < outputs; j++) {
        survey(run->data, sample, timing, j, sizes, &choices[j]);
        for (form candidate = AS_GIVEN; candidate < BINARY; candidate++)
            wanted[candidate] = wanted[candidate] || choices[j].open[candidate];
    }
    for (form candidate = AS_GIVEN; candidate < BINARY; candidate++)
        BANP_TRY(wanted[candidate] ? try_form(run, sample, choices, candidate, error) : BANP_OK);
    for (choice *own = choices; own < choices + outputs; own++) {
        for (form candidate = ROOT; candidate < BINARY; candidate++)
            own->best = own->open[candidate] && own->scores[candidate] > own->scores[own->best] ? candidate
                                                                                                : own->best;
        changed = changed || own->best != AS_GIVEN;
    }
    return changed ? adopt(run, choices, error) : BANP_OK;
}

/* A generator's later tasks may hold what its sample does not, so its outputs stay as they are. */
banp_status banp_outputs_choose(banp_run *run, const banp_chain *timing, banp_error *error) {
    if (run->options->from || run->generator || run->is_brief)
        return BANP_OK;
    banp_data *sample;
    BANP_TRY(take_sample(run, &sample, error));
    choice *choices = banp_allocate((size_t)run->schema->output_count, sizeof *choices);
    double *sizes = banp_allocate(sample->offsets[sample->task_count] + 1, sizeof *sizes);
    banp_status status =
        choices && sizes ? choose(run, sample, timing, choices, sizes, error) : BANP_FAIL_MEMORY(error);
    free(choices);
    free(sizes);
    banp_data_free(sample);
    return status;
}
