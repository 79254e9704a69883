/* Waits for the record of a run that has only just started, or only just ended. */
#include "store/claim.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PATIENCE_US = 2000000, LONGEST_EXIT_US = 5000000, PAUSE_US = 10000 };

/* A run holds the lock on an empty file or an older record until its own takes that place. */
static bool is_on_its_way(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno == ENOENT;
    bool is_held = claim_is_held(file), is_empty = lseek(file, 0, SEEK_END) == 0;
    close(file);
    if (is_empty || !is_held)
        return is_empty;
    struct record *record = record_open(path, NULL);
    bool is_running = record && record_progress(record) == RECORD_RUNNING;
    g_clear_pointer(&record, record_close);
    return !is_running;
}

void record_await(const char *path)
{
    int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    while (is_on_its_way(path) && g_get_monotonic_time() < deadline)
        g_usleep(PAUSE_US);
}

void store_await_ended_run(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    struct record *record = claim_is_held(file) ? record_open(path, NULL) : NULL;
    bool has_ended = record && record_progress(record) != RECORD_RUNNING;
    record_close(record);
    int64_t deadline = g_get_monotonic_time() + LONGEST_EXIT_US;
    while (has_ended && claim_is_held(file) && g_get_monotonic_time() < deadline)
        g_usleep(PAUSE_US);
    close(file);
}
