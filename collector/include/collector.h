/* Making a record. */
#ifndef COLLECTOR_COLLECTOR_H
#define COLLECTOR_COLLECTOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define COLLECTOR_ERROR g_quark_from_static_string("collector")

enum {
    COLLECTOR_EXIT_FAILED = 125,
    COLLECTOR_EXIT_NOT_EXECUTABLE = 126,
    COLLECTOR_EXIT_NOT_FOUND = 127,
};

enum collector_scan { COLLECTOR_SCAN_EXIT, COLLECTOR_SCAN_MARKS, COLLECTOR_SCAN_OFF };

/* Zero means the default. */
struct collector_options {
    const char *output;
    uint64_t ring_bytes;  /* for each thread; rounded up to a power of two, 16 KiB to 256 MiB */
    bool caller_only;     /* one frame instead of a full stack */
    double object_sample; /* the share of objects to record, 0.001 to 1 */
    uint64_t heap_sample_bytes; /* record one heap block in about this many bytes */
    uint64_t history_rows;    /* of counts by stack and snapshot, past which old ones are thinned */
    enum collector_scan scan; /* when to look for lost blocks */
    bool no_teardown;         /* the program leaves its objects alive at exit on purpose */
    bool limits_wait;         /* for processes that outlive the command, */
    int64_t wait_ns;          /* to this long */
    bool attaches;            /* set by collector_attach */
    bool keeps_arguments;     /* command lines are stored whole, secrets and all */
    /* The caller needs no descriptor but stderr, so a pipe closes when the program closes it. */
    bool gives_up_files;
    void (*say)(const char *format, ...); /* tells the user why the run is not over */
    const struct provenance *provenance;  /* set by collector_detach; see store/series.h */
    struct probe_set *probes;             /* or NULL; see probe_set.h */
};

struct collector_outcome {
    int status;      /* what `track run` exits with */
    bool has_record; /* options->output holds this run, finished or not */
};

/* Runs the command under the recorder and returns when all its processes and the record have ended.
 */
struct collector_outcome collector_run(const struct collector_options *options, char **command,
                                       GError **error);

/*
 * Records the running process `pid` until it ends, a signal asks for that, or `duration_ns` is
 * over, which may be negative for no limit. If the process is refused, an older record stays as it
 * was.
 */
bool collector_attach(const struct collector_options *options, pid_t pid, int64_t duration_ns,
                      GError **error);

/*
 * Starts a detached collector for the running process `pid`, which is about to load the recorder.
 * Gives what that process needs: the recorder's path and the value of TRACK_COLLECTOR.
 */
bool collector_detach(const struct collector_options *options, pid_t pid, char **recorder,
                      char **address, GError **error);

struct collector_mark {
    const char *name;
    bool is_cycle;
    bool scans; /* every process's heap is scanned too */
};

/* Sets a mark in the run that is writing `path`, and returns once all of it is in the record. */
bool collector_mark(const char *path, struct collector_mark mark, GError **error);

/* Asks that run to commit now, without waiting for it. A busy run does so rarely by itself. */
void collector_hurry(const char *path);

#endif
