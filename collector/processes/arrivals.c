/* Pairs announcements with introductions, which can come in either order. */
#include "processes/arrivals.h"

#include <string.h>
#include <sys/wait.h>

#define LONGEST_LOADING_NS ((int64_t)250000000)
#define PATIENCE_NS ((int64_t)10000000000)

struct expected {
    struct arrival arrival;
    int64_t deadline_ns;
};

struct arrivals {
    struct run *run;
    GHashTable *expected;    /* by pid */
    GHashTable *unannounced; /* executables, by pid */
    uint64_t without_pid;
    uint32_t without_pid_token; /* of the latest */
    int64_t without_pid_deadline_ns;
};

struct arrivals *arrivals_new(struct run *run)
{
    struct arrivals *arrivals = g_new(struct arrivals, 1);
    *arrivals = (struct arrivals){.run = run,
                                  .expected = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .unannounced = g_hash_table_new(NULL, NULL)};
    return arrivals;
}

static bool cannot_load_recorder(enum wire_program program)
{
    return program == WIRE_PROGRAM_STATIC || program == WIRE_PROGRAM_FOREIGN;
}

static const char *reason_for_absence(enum wire_program program)
{
    switch (program) {
    case WIRE_PROGRAM_STATIC:
        return "it is statically linked";
    case WIRE_PROGRAM_FOREIGN:
        return "it is a 32-bit program, or one for another processor";
    case WIRE_PROGRAM_PRIVILEGED:
        return "it is setuid or setgid, or has capabilities";
    default:
        return "the recorder was not loaded into it; it may have failed to start, or run as "
               "another user or in a sandbox";
    }
}

static void report_absence(struct arrivals *arrivals, const struct arrival *arrival)
{
    run_gap(arrivals->run, arrival->started_by, "%s was not recorded: %s", arrival->path,
            reason_for_absence(arrival->program));
}

static void report_expected(G_GNUC_UNUSED void *pid, void *expected, void *arrivals)
{
    report_absence(arrivals, &((struct expected *)expected)->arrival);
}

void arrivals_free(struct arrivals *arrivals)
{
    g_hash_table_foreach(arrivals->expected, report_expected, arrivals);
    if (arrivals->without_pid)
        report_absence(arrivals, &(struct arrival){.path = "a shell that popen started"});
    g_hash_table_destroy(arrivals->expected);
    g_hash_table_destroy(arrivals->unannounced);
    g_free(arrivals);
}

/* What came may be a later program with the same pid. The dynamic loader only looks static. */
static void pair(struct arrivals *arrivals, const struct arrival *arrival, const char *executable)
{
    if (cannot_load_recorder(arrival->program) && !strstr(executable, "/ld-"))
        report_absence(arrivals, arrival);
}

void arrivals_expect(struct arrivals *arrivals, struct arrival arrival)
{
    int64_t now = arrivals->run->clock.now_ns;
    if (arrival.pid <= 0) {
        arrivals->without_pid++;
        arrivals->without_pid_token = arrival.token;
        arrivals->without_pid_deadline_ns = now + PATIENCE_NS;
        return;
    }
    void *key = GINT_TO_POINTER(arrival.pid);
    const char *executable = g_hash_table_lookup(arrivals->unannounced, key);
    if (executable && arrival.may_have_come) {
        pair(arrivals, &arrival, executable);
        g_hash_table_remove(arrivals->unannounced, key);
        return;
    }
    bool can_come =
        !cannot_load_recorder(arrival.program) && arrival.program != WIRE_PROGRAM_PRIVILEGED;
    struct expected expected = {arrival, can_come ? now + PATIENCE_NS : now};
    g_hash_table_insert(arrivals->expected, key, g_memdup2(&expected, sizeof expected));
}

void arrivals_cancel(struct arrivals *arrivals, pid_t pid)
{
    arrivals->without_pid -= pid == 0 && arrivals->without_pid > 0;
    g_hash_table_remove(arrivals->expected, GINT_TO_POINTER(pid));
}

uint32_t arrivals_starter(const struct arrivals *arrivals, pid_t pid)
{
    const struct expected *expected = g_hash_table_lookup(arrivals->expected, GINT_TO_POINTER(pid));
    if (expected)
        return expected->arrival.token;
    return arrivals->without_pid ? arrivals->without_pid_token : 0;
}

void arrivals_came(struct arrivals *arrivals, pid_t pid, const char *executable)
{
    const struct expected *expected = g_hash_table_lookup(arrivals->expected, GINT_TO_POINTER(pid));
    if (expected) {
        pair(arrivals, &expected->arrival, executable);
        arrivals_cancel(arrivals, pid);
    } else {
        g_hash_table_insert(arrivals->unannounced, GINT_TO_POINTER(pid), (void *)executable);
        arrivals->without_pid -= arrivals->without_pid > 0;
    }
}

/* A child that is told to end while it is still being loaded has done nothing to be seen. */
void arrivals_reaped(struct arrivals *arrivals, pid_t pid, int wait_status)
{
    const struct expected *expected = g_hash_table_lookup(arrivals->expected, GINT_TO_POINTER(pid));
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    bool was_told = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
    if (was_told && expected && expected->arrival.started_by &&
        expected->arrival.program == WIRE_PROGRAM_ORDINARY &&
        arrivals->run->clock.now_ns - expected->arrival.time_ns < LONGEST_LOADING_NS)
        arrivals_cancel(arrivals, pid);
}

void arrivals_pid_ended(struct arrivals *arrivals, pid_t pid)
{
    const struct expected *expected = g_hash_table_lookup(arrivals->expected, GINT_TO_POINTER(pid));
    if (expected)
        report_absence(arrivals, &expected->arrival);
    arrivals_cancel(arrivals, pid);
}

static gboolean is_due(G_GNUC_UNUSED void *pid, void *expected, void *run)
{
    return ((struct expected *)expected)->deadline_ns > ((struct run *)run)->clock.now_ns;
}

bool arrivals_are_due(const struct arrivals *arrivals)
{
    return (arrivals->without_pid &&
            arrivals->without_pid_deadline_ns > arrivals->run->clock.now_ns) ||
           g_hash_table_find(arrivals->expected, is_due, arrivals->run);
}
