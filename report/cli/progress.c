/* Shows progress from a thread of its own, so that it moves even during one long query. */
#include "cli/progress.h"

#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <viz.h>

enum { QUIET_US = 1000000, REFRESH_US = 125000, USUAL_COLUMNS = 80 };

static struct {
    GMutex lock;
    GCond ended;
    GThread *thread;
    char *step; /* NULL once the work has ended */
} progress;

static void draw(int64_t elapsed_us)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autofree char *line = g_strdup_printf("%c %d s: %s", "|/-\\"[elapsed_us / REFRESH_US % 4],
                                            (int)(elapsed_us / G_TIME_SPAN_SECOND), progress.step);
    /* A line that wraps could not be taken away again. */
    g_autofree char *fitted = viz_fit(line, (size.ws_col ?: USUAL_COLUMNS) - 1);
    fprintf(stderr, "\r%s\033[K", fitted);
}

static void *show(G_GNUC_UNUSED void *unused)
{
    int64_t started = g_get_monotonic_time(), due = started + QUIET_US;
    bool has_drawn = false;
    g_mutex_lock(&progress.lock);
    while (progress.step) {
        if (g_cond_wait_until(&progress.ended, &progress.lock, due) || !progress.step)
            continue;
        int64_t now = g_get_monotonic_time();
        due = now + REFRESH_US;
        /* A job in the background must not draw over the prompt. */
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (foreground <= 0 || foreground == getpgrp()) {
            draw(now - started);
            has_drawn = true;
        }
    }
    g_mutex_unlock(&progress.lock);
    if (has_drawn)
        fputs("\r\033[K", stderr);
    return NULL;
}

static void set_step(char *step)
{
    g_mutex_lock(&progress.lock);
    g_free(progress.step);
    progress.step = step;
    g_cond_signal(&progress.ended);
    g_mutex_unlock(&progress.lock);
}

void progress_say(const char *format, ...)
{
    if (!terminal_is_capable(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    set_step(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    if (!progress.thread)
        progress.thread = g_thread_try_new("progress", show, NULL, NULL);
}

void progress_end(void)
{
    set_step(NULL);
    if (progress.thread)
        g_thread_join(g_steal_pointer(&progress.thread));
}
