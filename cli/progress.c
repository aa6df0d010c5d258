#include "progress.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t stop_signal;

static void remember_signal(int number) {
    stop_signal = number;
}

void catch_stop_signals(void) {
    struct sigaction action = {.sa_handler = remember_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

int stop_requested(void) {
    return stop_signal;
}

void obey_stop_signal(void) {
    if (!stop_signal)
        return;
    fflush(stdout);
    signal(stop_signal, SIG_DFL);
    raise(stop_signal);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress_bar progress_start(const arguments *args) {
    return (progress_bar){.shown = !args->quiet && isatty(STDERR_FILENO), .first_share = -1};
}

/* The pace is measured from the first call, since a resumed run starts part of the way. */
void progress_show(progress_bar *bar, double share, const char *text) {
    enum { WIDTH = 16 };
    if (!bar->shown)
        return;
    if (bar->first_share < 0 || share < bar->first_share)
        *bar = (progress_bar){true, seconds_now(), share};
    char line[256], left[32] = "";
    if (share > bar->first_share) {
        int seconds =
            (int)fmin((seconds_now() - bar->start) * (1 - share) / (share - bar->first_share) + 0.5, 1e7);
        snprintf(left, sizeof left, "  %d:%02d left", seconds / 60, seconds % 60);
    }
    int filled = (int)(WIDTH * fmax(0, fmin(share, 1)));
    snprintf(line, sizeof line, "[%.*s%*s] %s%s", filled, "################", WIDTH - filled, "", text, left);
    struct winsize window;
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, line);
}

void progress_end(progress_bar *bar) {
    if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->first_share = -1;
}

bool progress_of_training(void *user, const banp_progress *progress) {
    char text[128], validation[48] = "";
    if (isfinite(progress->validation))
        snprintf(validation, sizeof validation, "  validation %.3f", progress->validation);
    snprintf(text, sizeof text, "%d/%d  loss %.3f%s", progress->step, progress->steps, progress->loss,
             validation);
    progress_show(user, progress->step / fmax(progress->steps, 1), text);
    return !stop_requested();
}
