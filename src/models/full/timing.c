#include "models/full/timing.h"

#include "base/error.h"
#include "base/memory.h"
#include "likelihood/censoring.h"

#include <stdlib.h>

enum { FEWEST_TASKS = 6, FORGETTING_STEPS = 12, STEPS_PER_DRAW = 2, TIMING_STREAM = 0x74696d65 };

/* In standardised units. A position past this sets no range, and a reading past it is left out. */
#define WILD 12.0F

/* False unless one numeric input varies within tasks, and the others are few. */
static bool assign_inputs(const banp_schema *schema, banp_shape_design *design) {
    int axes = 0;
    for (const banp_column *column = schema->inputs; column < schema->inputs + schema->input_count;
         column++) {
        if (!column->per_task) {
            axes += column->kind == BANP_CATEGORY || column->derived || column->auxiliary ? 2 : 1;
            design->axis = column->feature;
            continue;
        }
        for (int c = 0; c < (column->kind == BANP_CATEGORY ? column->category_count : 1); c++) {
            if (design->covariates == BANP_SHAPE_COVARIATES)
                return false;
            design->features[design->covariates++] = column->feature + c;
        }
    }
    return axes == 1;
}

static bool make_design(const banp_run *run, banp_shape_design *design) {
    const banp_schema *schema = run->schema;
    *design = (banp_shape_design){.inputs = schema->feature_count,
                                  .outputs = schema->output_count,
                                  .effects = schema->output_count * BANP_SHAPE_TERMS + 2,
                                  .covariates = 1};
    for (int j = 0; j < schema->output_count; j++)
        if (j == BANP_SHAPE_OUTPUTS || schema->outputs[j].likelihood != BANP_CONTINUOUS)
            return false;
    if (run->tasks.count < FEWEST_TASKS || !assign_inputs(schema, design))
        return false;
    float low = WILD, high = -WILD;
    for (size_t row = 0; row < run->tasks.offsets[run->tasks.count]; row++) {
        float x = run->tasks.x[row * (size_t)design->inputs + (size_t)design->axis];
        low = fabsf(x) <= WILD ? fminf(low, x) : low;
        high = fabsf(x) <= WILD ? fmaxf(high, x) : high;
    }
    design->center = (low + high) / 2;
    design->scale = 2 / (high - low);
    return high > low;
}

/* A long task gives one random row from each of so many stretches. A limit stands for its reading. */
static void take_task(const banp_run *run, size_t index, banp_chain *chain) {
    const banp_shape_design *design = &chain->design;
    banp_chain_task *task = &chain->tasks[chain->count++];
    size_t first = run->tasks.offsets[index], length = run->tasks.offsets[index + 1] - first,
           rows = BANP_MIN(length, (size_t)(BANP_CHAIN_READINGS / design->outputs));
    task->index = index;
    banp_shape_covariates(design, run->tasks.x + first * (size_t)design->inputs, task->covariates);
    for (size_t i = 0; i < rows; i++) {
        size_t row = first + i * length / rows +
                     banp_random_below(&chain->random, (i + 1) * length / rows - i * length / rows);
        for (int j = 0; j < design->outputs; j++) {
            banp_chain_reading *reading = &task->readings[task->count];
            reading->output = j;
            reading->x = banp_shape_position(design, run->tasks.x + row * (size_t)design->inputs);
            (void)banp_unpack_reading(run->tasks.y[row * (size_t)design->outputs + (size_t)j], &reading->y);
            task->count += fabs(reading->y) < WILD && fabs(reading->x) < 2;
        }
    }
}

static banp_status start(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)worker;
    (void)error;
    banp_chain *chain = (banp_chain *)user + index;
    chain->random = banp_random_stream(chain->random.counter, index);
    banp_chain_start(chain, index == 1);
    return BANP_OK;
}

/* Leaves the best in chains[0]. */
static banp_status start_chains(const banp_run *run, banp_chain *chains, banp_error *error) {
    size_t count = BANP_MIN(run->tasks.count, BANP_CHAIN_TASKS);
    chains->random = banp_random_stream(run->options->settings.seed, TIMING_STREAM);
    for (size_t t = 0; t < count; t++)
        take_task(run, t * run->tasks.count / count, chains);
    chains[1] = chains[0];
    BANP_TRY(banp_pool_run(run->pool, start, chains, 2, error));
    if (chains[1].merit > chains[0].merit)
        chains[0] = chains[1];
    return BANP_OK;
}

banp_status banp_timing_find(const banp_run *run, banp_chain **chain, banp_error *error) {
    banp_shape_design design;
    *chain = NULL;
    if (run->generator || run->options->from || !make_design(run, &design))
        return BANP_OK;
    banp_chain *chains = banp_allocate(2, sizeof *chains);
    if (!chains)
        return BANP_FAIL_MEMORY(error);
    chains->design = design;
    banp_status status = start_chains(run, chains, error);
    if (status == BANP_OK && banp_shape_nonlinearity(&design, &chains->shape) > 1)
        *chain = chains;
    else
        free(chains);
    return status;
}

typedef struct branching {
    const banp_chain *chain;
    const banp_fit *fits;
    banp_invariant *simulators;
} branching;

static bool holds(banp_task_list list, size_t task) {
    for (size_t i = 0; i < list.count; i++)
        if (list.tasks[i] == task)
            return true;
    return false;
}

/* Fills a draw's share of the residuals from random readings. */
static void keep_residuals(banp_chain *chain, int draw, banp_invariant *simulator) {
    enum { SHARE = BANP_SHAPE_RESIDUALS / BANP_SHAPE_DRAWS };
    int filled[BANP_SHAPE_OUTPUTS] = {0};
    for (int attempt = 0; attempt < 64 * SHARE && chain->count; attempt++) {
        const banp_chain_task *task = &chain->tasks[banp_random_below(&chain->random, (size_t)chain->count)];
        size_t index = banp_random_below(&chain->random, BANP_CHAIN_READINGS);
        const banp_chain_reading *reading = &task->readings[index];
        if (index < (size_t)task->count && filled[reading->output] < SHARE)
            simulator->residuals[reading->output][draw * SHARE + filled[reading->output]++] =
                (float)((reading->y - reading->mean) / sqrt(reading->noise));
    }
}

static banp_status branch(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)error;
    const branching *all = user;
    banp_chain *chain = BANP_TAKE(&worker->arena, banp_chain, 1);
    banp_invariant *simulator = &all->simulators[index];
    *chain = *all->chain;
    chain->random = banp_random_stream(all->fits[index].seed, TIMING_STREAM);
    chain->count = 0;
    for (int t = 0; t < all->chain->count; t++)
        if (!holds(all->fits[index].validation, all->chain->tasks[t].index))
            chain->tasks[chain->count++] = all->chain->tasks[t];
    simulator->design = chain->design;
    for (int draw = 0; draw < BANP_SHAPE_DRAWS; draw++) {
        for (int i = 0; i < (draw ? STEPS_PER_DRAW : FORGETTING_STEPS); i++)
            banp_chain_step(chain);
        simulator->shapes[draw] = chain->shape;
        keep_residuals(chain, draw, simulator);
    }
    return BANP_OK;
}

banp_status banp_timing_simulators(const banp_run *run, const banp_chain *chain, const banp_fit *fits,
                                   int count, banp_invariant *simulators, banp_error *error) {
    return banp_pool_run(run->pool, branch, &(branching){chain, fits, simulators}, (size_t)count, error);
}
