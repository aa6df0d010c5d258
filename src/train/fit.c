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
static int count_due_episodes(const banp_loop *loop, const banp_trainer *trainer) {
    const banp_fit_state *state = trainer->state;
    if (state->finished || !count_episodes(trainer))
        return 0;
    const banp_fit *fit = trainer->fit;
    if (state->step == 0)
        return loop->run->options->from ? count_episodes(trainer) : 0;
    bool due =
        !fit->optimizer.update && (state->step % fit->validate_every == 0 || state->step == fit->steps);
    return due ? count_episodes(trainer) : 0;
}

static int count_final_episodes(const banp_loop *loop, const banp_trainer *trainer) {
    (void)loop;
    return count_episodes(trainer);
}

static void score_episode(banp_loop *loop, banp_trainer *trainer, int episode, banp_arena arena) {
    banp_validation_run(loop->run, trainer, episode, trainer->state->finished, arena);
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
static banp_status review(banp_loop *loop, banp_error *error) {
    static const banp_phase validation = {count_due_episodes, score_episode};
    BANP_TRY(banp_loop_run(loop, &validation, error));
    for (banp_trainer *trainer = loop->trainers; trainer < loop->trainers + loop->count; trainer++) {
        const banp_fit *fit = trainer->fit;
        banp_fit_state *state = trainer->state;
        if (count_due_episodes(loop, trainer))
            keep_if_best(trainer);
        if (state->step >= fit->steps || banp_update_hopeless(state) ||
            (fit->patience > 0 && state->stale >= fit->patience))
            state->finished = true;
        if (state->step > 0)
            extend_curve(fit, state);
    }
    return BANP_OK;
}

/* Fills `progress` with the mean over the fits, and says whether all have finished. */
static bool summarise(const banp_loop *loop, banp_progress *progress) {
    bool finished = true;
    *progress = (banp_progress){0};
    for (const banp_trainer *trainer = loop->trainers; trainer < loop->trainers + loop->count; trainer++) {
        finished = finished && trainer->state->finished;
        progress->step = BANP_MAX(progress->step, trainer->state->step);
        progress->steps = BANP_MAX(progress->steps, trainer->fit->steps);
        progress->loss += trainer->state->recent_loss / loop->count;
        progress->validation += trainer->state->score / loop->count;
    }
    return finished;
}

static banp_status run_steps(banp_loop *loop, banp_error *error) {
    banp_progress progress;
    bool finished = summarise(loop, &progress);
    if (progress.step == 0 && loop->trainers->state->best_merit == -INFINITY) {
        BANP_TRY(review(loop, error));
        finished = summarise(loop, &progress);
    }
    while (!finished) {
        BANP_TRY(banp_loop_step(loop, error));
        if (loop->generator_stopped)
            return banp_checkpoint_stop(loop->run, progress.step, error);
        BANP_TRY(review(loop, error));
        finished = summarise(loop, &progress);
        BANP_TRY(banp_checkpoint_tick(loop->run, &progress, finished, error));
    }
    return BANP_OK;
}

/* The run's curve is the mean, at each point, over the fits of its last call that got so far. */
static void merge_curves(const banp_loop *loop) {
    banp_checkpoint *checkpoint = loop->run->checkpoint;
    for (checkpoint->curve_count = 0; checkpoint->curve_count < BANP_CURVE_POINTS;
         checkpoint->curve_count++) {
        banp_curve_point sum = {0, 0, 0};
        int count = 0;
        for (const banp_trainer *trainer = loop->trainers; trainer < loop->trainers + loop->count; trainer++)
            if (checkpoint->curve_count < trainer->state->curve_count) {
                const banp_curve_point *point = &trainer->state->curve[checkpoint->curve_count];
                sum = (banp_curve_point){fmax(sum.step, point->step), sum.loss + point->loss,
                                         sum.validation + point->validation};
                count++;
            }
        if (count == 0)
            return;
        checkpoint->curve[checkpoint->curve_count] =
            (banp_curve_point){sum.step, sum.loss / count, sum.validation / count};
    }
}

static banp_status hand_over_results(banp_loop *loop, banp_error *error) {
    static const banp_phase validation = {count_final_episodes, score_episode};
    banp_trainer *end = loop->trainers + loop->count;
    for (banp_trainer *trainer = loop->trainers; trainer < end; trainer++) {
        size_t bytes = trainer->fit->network->weight_count * sizeof(float);
        const banp_own_optimizer *optimizer = &trainer->fit->optimizer;
        if (optimizer->update)
            memcpy(optimizer->state, trainer->own_state, optimizer->state_size * sizeof(float));
        else if (count_episodes(trainer))
            memcpy(trainer->weights, trainer->kept, bytes);
        memcpy(trainer->fit->weights, trainer->weights, bytes);
    }
    BANP_TRY(banp_loop_run(loop, &validation, error));
    for (banp_trainer *trainer = loop->trainers; trainer < end; trainer++) {
        banp_fit *fit = trainer->fit;
        banp_verdict verdict =
            count_episodes(trainer) ? banp_validation_verdict(trainer) : (banp_verdict){NAN, NAN, NAN};
        fit->steps_done = trainer->state->step;

        fit->recoveries = trainer->state->recoveries;
        fit->start_score = trainer->state->start_score;
        fit->score = verdict.score;
        fit->coverage = verdict.coverage;
    }
    merge_curves(loop);
    return BANP_OK;
}

banp_status banp_fit_all(banp_run *run, banp_fit *fits, int count, banp_error *error) {
    banp_loop loop;
    banp_status status = banp_loop_create(run, fits, count, &loop, error);
    if (status == BANP_OK)
        status = run_steps(&loop, error);
    if (status == BANP_OK)
        status = hand_over_results(&loop, error);
    banp_loop_free(&loop);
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
