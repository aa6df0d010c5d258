#include "train/fit.h"

#include "base/error.h"
#include "train/checkpoint.h"
#include "train/optimizer.h"
#include "train/step.h"
#include "train/validation.h"

static int count_episodes(const banp_trainer *trainer) {
    return trainer->fit->validation.count ? trainer->fit->validation_episodes : 0;
}

/* A run that continues from a model also scores its start, so that it cannot end worse. */
static int count_due_episodes(const banp_crew *crew, const banp_trainer *trainer) {
    const banp_fit_state *state = trainer->state;
    if (state->finished || !count_episodes(trainer))
        return 0;
    const banp_fit *fit = trainer->fit;
    if (state->step == 0)
        return crew->run->options->from ? count_episodes(trainer) : 0;
    bool due =
        !fit->optimizer.update && (state->step % fit->validate_every == 0 || state->step == fit->steps);
    return due ? count_episodes(trainer) : 0;
}

static int count_final_episodes(const banp_crew *crew, const banp_trainer *trainer) {
    (void)crew;
    return count_episodes(trainer);
}

static void score_episode(banp_crew *crew, banp_trainer *trainer, int episode, banp_arena arena) {
    banp_validation_run(crew->run, trainer, episode, trainer->state->finished, arena);
}

static void keep_if_best(banp_trainer *trainer) {
    banp_fit_state *state = trainer->state;
    banp_verdict verdict = banp_validation_verdict(trainer);
    state->score = verdict.score;
    state->score_is_new = true;
    if (state->step == 0)
        state->start_score = verdict.score;
    if (trainer->kept && verdict.merit > state->best_merit) {
        state->best_merit = verdict.merit;

        state->stale = 0;
        memcpy(trainer->kept, trainer->weights, trainer->fit->network->weight_count * sizeof(float));
    } else {
        state->stale++;
    }
}

static void extend_curve(const banp_fit *fit, banp_fit_state *state) {
    int spacing = (fit->steps + BANP_CURVE_POINTS - 1) / BANP_CURVE_POINTS;
    if (state->loss_count == 0 || (state->step % spacing != 0 && !state->finished))
        return;
    state->curve[state->curve_count++] = (banp_curve_point){state->step, state->loss_sum / state->loss_count,
                                                            state->score_is_new ? state->score : NAN};
    state->score_is_new = false;
    state->loss_sum = state->loss_count = 0;
}

/* Validates the fits that are due, and decides which have finished. */
static void review(banp_crew *crew) {
    static const banp_phase validation = {count_due_episodes, score_episode};
    banp_crew_run(crew, &validation);
    for (banp_trainer *trainer = crew->trainers; trainer < crew->trainers + crew->count; trainer++) {
        const banp_fit *fit = trainer->fit;
        banp_fit_state *state = trainer->state;
        if (count_due_episodes(crew, trainer))
            keep_if_best(trainer);
        if (state->step >= fit->steps || banp_update_hopeless(state) ||
            (fit->patience > 0 && state->stale >= fit->patience))
            state->finished = true;
        if (state->step > 0)
            extend_curve(fit, state);
    }
}

/* Fills `progress` with the mean over the fits, and says whether all have finished. */
static bool summarise(const banp_crew *crew, banp_progress *progress) {
    bool finished = true;
    *progress = (banp_progress){0};
    for (const banp_trainer *trainer = crew->trainers; trainer < crew->trainers + crew->count; trainer++) {
        finished = finished && trainer->state->finished;
        progress->step = BANP_MAX(progress->step, trainer->state->step);
        progress->steps = BANP_MAX(progress->steps, trainer->fit->steps);
        progress->loss += trainer->state->recent_loss / crew->count;
        progress->validation += trainer->state->score / crew->count;
    }
    return finished;
}

static banp_status run_steps(banp_crew *crew, banp_error *error) {
    banp_progress progress;
    bool finished = summarise(crew, &progress);
    if (progress.step == 0 && crew->trainers->state->best_merit == -INFINITY) {
        review(crew);
        finished = summarise(crew, &progress);
    }
    while (!finished) {
        BANP_TRY(banp_crew_step(crew, error));
        if (crew->generator_stopped)
            return banp_journal_stop(crew->run, progress.step, error);
        review(crew);
        finished = summarise(crew, &progress);
        BANP_TRY(banp_journal_tick(crew->run, &progress, finished, error));
    }
    return BANP_OK;
}

/* The run's curve is the mean, at each point, over the fits of its last call that got so far. */
static void merge_curves(const banp_crew *crew) {
    banp_journal *journal = crew->run->journal;
    for (journal->curve_count = 0; journal->curve_count < BANP_CURVE_POINTS; journal->curve_count++) {
        banp_curve_point sum = {0, 0, 0};
        int count = 0;
        for (const banp_trainer *trainer = crew->trainers; trainer < crew->trainers + crew->count; trainer++)
            if (journal->curve_count < trainer->state->curve_count) {
                const banp_curve_point *point = &trainer->state->curve[journal->curve_count];
                sum = (banp_curve_point){fmax(sum.step, point->step), sum.loss + point->loss,
                                         sum.validation + point->validation};
                count++;
            }
        if (count == 0)
            return;
        journal->curve[journal->curve_count] =
            (banp_curve_point){sum.step, sum.loss / count, sum.validation / count};
    }
}

static void hand_over_results(banp_crew *crew) {
    static const banp_phase validation = {count_final_episodes, score_episode};
    banp_trainer *end = crew->trainers + crew->count;
    for (banp_trainer *trainer = crew->trainers; trainer < end; trainer++) {
        size_t bytes = trainer->fit->network->weight_count * sizeof(float);
        const banp_own_optimizer *optimizer = &trainer->fit->optimizer;
        if (optimizer->update)
            memcpy(optimizer->state, trainer->own_state, optimizer->state_size * sizeof(float));
        else if (count_episodes(trainer))
            memcpy(trainer->weights, trainer->kept, bytes);
        memcpy(trainer->fit->weights, trainer->weights, bytes);
    }
    banp_crew_run(crew, &validation);
    for (banp_trainer *trainer = crew->trainers; trainer < end; trainer++) {
        banp_fit *fit = trainer->fit;
        banp_verdict verdict =
            count_episodes(trainer) ? banp_validation_verdict(trainer) : (banp_verdict){NAN, NAN, NAN};
        fit->steps_done = trainer->state->step;

        fit->recoveries = trainer->state->recoveries;
        fit->start_score = trainer->state->start_score;
        fit->score = verdict.score;
        fit->coverage = verdict.coverage;
    }
    merge_curves(crew);
}

banp_status banp_fit_all(banp_run *run, banp_fit *fits, int count, banp_error *error) {
    banp_crew crew;
    banp_status status = banp_crew_create(run, fits, count, &crew, error);
    if (status == BANP_OK)
        status = run_steps(&crew, error);
    if (status == BANP_OK)
        hand_over_results(&crew);
    banp_crew_free(&crew);
    return status;
}

void banp_record_fits(banp_record *record, const banp_fit *fits, int count) {
    record->steps_done = record->recoveries = 0;
    record->held_out_score = record->held_out_coverage = record->previous_score = 0;
    for (const banp_fit *fit = fits; fit < fits + count; fit++) {
        record->steps_done = BANP_MAX(record->steps_done, fit->steps_done);
        record->recoveries += fit->recoveries;
        record->held_out_score += fit->score / count;
        record->previous_score += fit->start_score / count;
        record->held_out_coverage += fit->coverage / count;
    }
}
