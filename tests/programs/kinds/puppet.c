/* Programs that a test steers through standard input and signals, and ones that misbehave. */
#include "scenario.h"

#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>

static void wait_for_line(const char *prompt)
{
    char line[16];
    say(prompt);
    CHECK(fgets(line, sizeof line, stdin));
}

static void two_phases(void)
{
    leak();
    track_mark("between");
    wait_for_line("between");
    churn(200000);
    leak();
}

static volatile sig_atomic_t received;

static void count_signal(int signal)
{
    (void)signal;
    received++;
}

static void count_signals(void)
{
    signal(SIGINT, count_signal);
    signal(SIGTERM, count_signal);
    leak();
    say("ready");
    while (!received)
        usleep(1000);
    for (int i = 0; i < 30; i++)
        usleep(10000);
    printf("received %d\n", received);
}

static void wait_for_input(void)
{
    leak();
    wait_for_line(isatty(0) && tcgetpgrp(0) == getpgrp() ? "in the foreground" : "ready");
}

static void close_output(void)
{
    char byte;
    close(STDOUT_FILENO);
    CHECK(read(STDIN_FILENO, &byte, 1) == 1);
}

static void many_marks(void)
{
    static char name[3000];
    memset(name, 'x', sizeof name - 1);
    for (int i = 0; i < 3000; i++) {
        churn(50);
        track_mark(name);
    }
}

/* Allocates from 2 to the power of `depth` stacks. */
__attribute__((noinline)) static void branch_out(int depth)
{
    static volatile int returns;
    if (!depth) {
        churn(1);
        return;
    }
    branch_out(depth - 1);
    returns++;
    branch_out(depth - 1);
    returns++;
}

static void large_child(void)
{
    leak();
    track_mark("before the child");
    if (fork() == 0) {
        branch_out(11);
        exit(0);
    }
    wait(NULL);
    wait_for_line("reaped");
}

/* Mapping 0 is libtrack's header, and 1 is this thread's ring. */
static void find_shared(int wanted, char **start, char **end)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    for (unsigned long offset = 0; fgets(line, sizeof line, maps);)
        if (strstr(line, "memfd:libtrack") &&
            sscanf(line, "%p-%p %*s %lx", (void **)start, (void **)end, &offset) == 3 &&
            (offset != 0) == wanted) {
            fclose(maps);
            return;
        }
    CHECK(!"the mapping is there");
}

static void scribble(int mapping, size_t from, size_t bytes)
{
    char *start, *end;
    find_shared(mapping, &start, &end);
    wait_for_line("ready");
    churn(100);
    uint64_t noise = (uint64_t)number_argument() * 0x9e3779b97f4a7c15U;
    for (char *byte = start + from; byte < end && bytes--; byte++)
        *byte = (char)((noise *= 6364136223846793005U) >> 56);
    wait_for_line("scribbled");
    churn(200000);
}

static void scribble_on_events(void)
{
    scribble(1, 512, SIZE_MAX);
}

static void scribble_on_ring(void)
{
    scribble(1, 0, SIZE_MAX);
}

static void scribble_on_header(void)
{
    scribble(0, 0, SIZE_MAX);
}

MAIN(SCENARIO(two_phases), SCENARIO(count_signals), SCENARIO(wait_for_input),
     SCENARIO(close_output), SCENARIO(many_marks), SCENARIO(large_child),
     SCENARIO(scribble_on_events), SCENARIO(scribble_on_ring), SCENARIO(scribble_on_header))
