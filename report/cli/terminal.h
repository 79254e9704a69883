/* What the environment says about the terminal. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

/* Whether `descriptor` is a terminal that understands escape sequences. */
static inline bool terminal_is_capable(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static inline bool terminal_wants_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !refusal || !*refusal;
}

#endif
