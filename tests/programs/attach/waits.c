/* Waits in the call that its argument names, until a byte comes or its time is up, and says how. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { LONG_SECONDS = 1000, MANY_BYTES = 1 << 20 };

static char bytes[MANY_BYTES];

static void handle(int number)
{
    (void)number;
}

static long wait_in(const char *call, int seconds)
{
    struct timespec time = {seconds, 0};
    sigset_t set;
    sigemptyset(&set);
    if (!strcmp(call, "read"))
        return read(STDIN_FILENO, bytes, 1);
    if (!strcmp(call, "write"))
        return write(STDOUT_FILENO, bytes, MANY_BYTES) - MANY_BYTES + 1;
    if (!strcmp(call, "writev"))
        return writev(STDOUT_FILENO, (struct iovec[]){{bytes, 10}, {bytes, MANY_BYTES - 10}}, 2) -
               MANY_BYTES + 1;
    if (!strcmp(call, "poll"))
        return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, seconds * 1000);
    if (!strcmp(call, "nanosleep"))
        return nanosleep(&time, NULL);
    if (!strcmp(call, "sigsuspend"))
        return sigsuspend(&set);
    if (!strcmp(call, "select")) {
        fd_set input = {0};
        FD_SET(STDIN_FILENO, &input);
        return pselect(1, &input, NULL, NULL, &time, &set);
    }
    if (!strcmp(call, "sigwait")) {
        sigaddset(&set, SIGUSR2);
        return sigtimedwait(&set, NULL, &time) == SIGUSR2 ? 1 : -1;
    }
    if (!strcmp(call, "semaphore")) {
        sem_t semaphore;
        sem_init(&semaphore, 0, 0);
        clock_gettime(CLOCK_REALTIME, &time);
        time.tv_sec += seconds;
        return sem_timedwait(&semaphore, &time);
    }
    struct epoll_event event = {.events = EPOLLIN};
    int watch = epoll_create1(0);
    epoll_ctl(watch, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    return epoll_wait(watch, &event, 1, seconds * 1000);
}

int main(int argc, char **argv)
{
    sigset_t set, after;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    sigprocmask(SIG_SETMASK, &set, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
    puts("ready");
    fflush(stdout);
    long result = wait_in(argv[1], argc > 2 ? atoi(argv[2]) : LONG_SECONDS);
    int error = errno;
    sigprocmask(SIG_SETMASK, NULL, &after);
    printf("%s\n", result < 0    ? strerrorname_np(error)
                   : result == 1 ? "woken"
                   : result      ? "cut"
                                 : "over");
    return !sigismember(&after, SIGUSR2) || sigismember(&after, SIGUSR1);
}
