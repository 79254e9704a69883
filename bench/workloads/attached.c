/*
 * Keeps as many linked blocks as its argument says, and answers each line of its input with
 * seconds. 'w' allocates until the next line comes, and gives the longest stall. Others time a
 * fixed job.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 64, TIMED_ROUNDS = 400000 };

static void *volatile newest, *volatile slots[SLOTS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void replace_blocks(void)
{
    for (size_t i = 0; i < SLOTS; i++) {
        free(slots[i]);
        slots[i] = malloc(16 + 8 * i);
    }
}

static double longest_stall(void)
{
    double longest = 0, last = now();
    for (int is_over = 0; !is_over;) {
        replace_blocks();
        is_over = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1);
        double stall = now() - last;
        longest = stall > longest ? stall : longest;
        last += stall;
    }
    getchar();
    return longest;
}

static double time_job(void)
{
    double start = now();
    for (int round = 0; round < TIMED_ROUNDS; round++)
        replace_blocks();
    return now() - start;
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        void **block = malloc(48);
        *block = newest;
        newest = block;
    }
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IONBF, 0);
    puts("0");
    for (char line[8]; fgets(line, sizeof line, stdin);)
        printf("%f\n", line[0] == 'w' ? longest_stall() : time_job());
    return 0;
}
