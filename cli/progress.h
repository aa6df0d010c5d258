/* A progress bar on a terminal, and stopping at a signal. */
#ifndef BANP_CLI_PROGRESS_H
#define BANP_CLI_PROGRESS_H

#include "command.h"

typedef struct progress_bar {
    bool shown; /* standard error is a terminal, and --quiet was not given */
    double start, first_share;
} progress_bar;

double seconds_now(void);

progress_bar progress_start(const arguments *args);
/* Redraws the bar at `share`, from 0 to 1, with `text` and the time left. */
void progress_show(progress_bar *bar, double share, const char *text);
void progress_end(progress_bar *bar);

/* A callback for banp_train_options.progress, whose `user` is a progress_bar. */
bool progress_of_training(void *user, const banp_progress *progress);

/* From here on SIGINT and SIGTERM only set stop_requested, and a second SIGINT ends the process. */
void catch_stop_signals(void);
int stop_requested(void); /* the signal, or 0 */

/* Dies of that signal, if one came. A shell leaves a loop only when its command died so, whatever its exit
 * code. A container's first process is immune, and returns. */
void obey_stop_signal(void);

#endif
