/*
 * A file is wound back. What comes from a pipe or a terminal goes through a process that keeps a
 * copy, and that starts with the copy in the next run. Nothing waits for the input to end.
 */
#include "commands/hunt/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16 };

bool replay_open(struct replay *replay, GError **error)
{
    *replay = (struct replay){-1, -1, lseek(STDIN_FILENO, 0, SEEK_CUR), 0};
    if (replay->start >= 0 || errno == EBADF)
        return true;
    replay->original = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    replay->kept = memfd_create("track-input", MFD_CLOEXEC);
    return (replay->original >= 0 && replay->kept >= 0) ||
           fail(error, "cannot keep standard input for the later runs: %s", g_strerror(errno));
}

void replay_close(struct replay *replay)
{
    if (replay->original >= 0)
        close(replay->original);
    if (replay->kept >= 0)
        close(replay->kept);
}

/* It is told to end with SIGTERM, which must not come between the two steps. */
static bool keep_more(const struct replay *replay, char *chunk)
{
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    poll(&(struct pollfd){replay->original, POLLIN, 0}, 1, -1);
    sigprocmask(SIG_BLOCK, &ending, &before);
    ssize_t bytes = read(replay->original, chunk, CHUNK_BYTES);
    bool goes_on = bytes > 0 ? write(replay->kept, chunk, (size_t)bytes) == bytes
                             : bytes < 0 && errno == EAGAIN;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return goes_on;
}

static G_NORETURN void relay(const struct replay *replay, int pipe)
{
    static char chunk[CHUNK_BYTES];
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGTTIN, SIG_IGN); /* in the background, a terminal then simply ends */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (off_t sent = 0;;) {
        ssize_t bytes = pread(replay->kept, chunk, sizeof chunk, sent);
        if (bytes > 0 ? (bytes = write(pipe, chunk, (size_t)bytes)) < 0 : !keep_more(replay, chunk))
            _exit(0);
        sent += MAX(bytes, 0);
    }
}

bool replay_begin(struct replay *replay, GError **error)
{
    if (replay->kept < 0) {
        lseek(STDIN_FILENO, replay->start, SEEK_SET);
        return true;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot pass standard input on: %s", g_strerror(errno));
    if ((replay->relay = fork()) == 0) {
        close(ends[0]);
        relay(replay, ends[1]);
    }
    bool has_begun =
        replay->relay > 0 || fail(error, "cannot pass standard input on: %s", g_strerror(errno));
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
    return has_begun;
}

void replay_end(struct replay *replay)
{
    if (replay->relay > 0) {
        kill(replay->relay, SIGTERM);
        waitpid(replay->relay, NULL, 0);
    }
    if (replay->original >= 0)
        dup2(replay->original, STDIN_FILENO);
    replay->relay = 0;
}
