/* A line on the terminal that says what is being done, once the work has taken a second. */
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include <glib.h>

/* Names the current step. Nothing is shown unless standard error is a terminal. */
void progress_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes the line away; call it before anything else is written to the terminal. */
void progress_end(void);

#endif
