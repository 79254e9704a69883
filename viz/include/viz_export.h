/* Profiles and timelines, for viewers other than ours. The caller checks the file for errors. */
#ifndef VIZ_EXPORT_H
#define VIZ_EXPORT_H

#include <viz.h>

enum { VIZ_MOST_MEASURES = 8, VIZ_MOST_LABELS = 4 };

struct viz_measure {
    const char *name, *unit;
};

struct viz_sample {
    const struct viz_stack *stack;       /* equal frames are equal pointers */
    int64_t values[VIZ_MOST_MEASURES];   /* one for each measure */
    const char *labels[VIZ_MOST_LABELS]; /* one for each label key, or NULL */
};

struct viz_profile {
    const struct viz_measure *measures; /* ends with {0} */
    unsigned main_measure;
    const char *const *label_keys; /* ends with NULL */
    GArray *samples;               /* struct viz_sample */
    GPtrArray *comments;
    const char *program; /* its path, or NULL */
    int64_t started_ns;  /* since 1970 */
    int64_t duration_ns;
};

/* perftools.profiles.Profile, gzipped. */
bool viz_write_pprof(const struct viz_profile *profile, FILE *file, GError **error);

/* "main;load;malloc 4096" for each distinct stack, with the main measure. Gives how many. */
size_t viz_write_folded(const struct viz_profile *profile, FILE *file);

/* Chrome's trace event format, streamed. Times are nanoseconds. */
struct viz_trace;

struct viz_trace_argument {
    const char *name;
    struct viz_value value; /* a text, a frame or an integer */
};

struct viz_trace_event {
    uint32_t process;
    const char *name;
    int64_t time_ns;
    struct viz_trace_argument arguments[4];
};

struct viz_trace *viz_trace_begin(FILE *file);
void viz_trace_process(struct viz_trace *trace, uint32_t process, const char *name);
void viz_trace_counter(struct viz_trace *trace, const struct viz_trace_event *event);
void viz_trace_instant(struct viz_trace *trace, const struct viz_trace_event *event);

/* A process's slices must not overlap. Its spans may, and get tracks of their own. */
void viz_trace_slice(struct viz_trace *trace, const struct viz_trace_event *event, int64_t end_ns);
void viz_trace_span(struct viz_trace *trace, const struct viz_trace_event *event, int64_t end_ns);
void viz_trace_end(struct viz_trace *trace, const GPtrArray *comments);

#endif
