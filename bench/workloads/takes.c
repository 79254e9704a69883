/*
 * Prints the nanoseconds that a take and release adds to a frame of 4,200 of them, made from 100
 * stacks that are 16 deep. Usage: takes copy|acquire|ref|unwind PAUSE_MICROSECONDS
 */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <track.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 4200, STACKS = 100, DEPTH = 16, RESOURCES = 1000, FRAMES = 61, MOST_FRAMES = 64 };

#define NOINLINE __attribute__((noinline))
#define NO_TAIL_CALL(distinction) __asm__ volatile("" : : "g"(distinction))

typedef void action_fn(int resource);

static track_table *table;
static track_handle handles[RESOURCES];
static char keys[RESOURCES][24];
static int measured_depth;

static NOINLINE void nothing(int resource)
{
    NO_TAIL_CALL(resource);
}

static NOINLINE void copy(int resource)
{
    track_release(track_copy(handles[resource]));
}

static NOINLINE void acquire(int resource)
{
    track_release(track_acquire(table, keys[resource]));
}

static NOINLINE void ref(int resource)
{
    track_ref(keys[resource], &resource);
    track_unref(keys[resource], &resource);
}

static NOINLINE void unwind(int resource)
{
    void *frames[MOST_FRAMES];
    unw_backtrace(frames, MOST_FRAMES);
    measured_depth = unw_backtrace(frames, MOST_FRAMES);
    NO_TAIL_CALL(resource);
}

/* Each bit of `path` chooses between two calls, so each path has its own return addresses. */
static NOINLINE void descend(int levels, unsigned path, action_fn *action, int resource)
{
    if (levels == 1) {
        action(resource);
        NO_TAIL_CALL(0);
    } else if (path & 1) {
        descend(levels - 1, path >> 1, action, resource);
        NO_TAIL_CALL(1);
    } else {
        descend(levels - 1, path >> 1, action, resource);
        NO_TAIL_CALL(2);
    }
}

static NOINLINE double time_frame(int levels, action_fn *action)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int pair = 0; pair < PAIRS; pair++)
        descend(levels, pair % STACKS, action, pair % RESOURCES);
    clock_gettime(CLOCK_MONOTONIC, &end);
    track_frame();
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static void make_resources(void)
{
    table = track_table_new(&(track_table_desc){.size = sizeof(track_table_desc), .type = "Mesh"});
    for (int i = 0; i < RESOURCES; i++) {
        snprintf(keys[i], sizeof keys[i], "meshes/%d.mesh", i);
        handles[i] = track_adopt(table, keys[i], NULL, 1);
        track_create(keys[i], "Counted", keys[i], 1);
        track_ref(keys[i], &handles[i]);
    }
}

static int by_time(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"copy", "acquire", "ref", "unwind"};
    static action_fn *const actions[] = {copy, acquire, ref, unwind};
    action_fn *action = NULL;
    for (size_t i = 0; argc == 3 && i < sizeof names / sizeof *names; i++)
        if (strcmp(argv[1], names[i]) == 0)
            action = actions[i];
    if (!action)
        return 2;
    make_resources();
    time_frame(1, unwind);
    int levels = 1 + DEPTH - measured_depth;

    double added[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        added[frame] = time_frame(levels, action);
        added[frame] -= time_frame(levels, nothing);
        usleep(atoi(argv[2]));
    }
    qsort(added, FRAMES, sizeof *added, by_time);
    printf("%f\n", added[FRAMES / 2] / PAIRS);
    return action == unwind && measured_depth != DEPTH;
}
