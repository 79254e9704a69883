/* The course of one process: its snapshots, and how each site changed at them. */
#ifndef REPORT_COURSE_H
#define REPORT_COURSE_H

#include "analyses/views/leaks.h"

/* A row of site or object_site, or a part of the resident size. Equal names are one pointer. */
struct source {
    enum space space;
    const char *name, *tag; /* `name` is the pool or the type */
    const struct viz_frame *site;
    struct leak leak;
    int64_t count, bytes;           /* while loading, as of the latest change */
    int64_t most_count, most_bytes; /* likewise, at any cycle mark */
    unsigned group;                 /* for whoever is grouping the sources */
};

struct change {
    struct source *source;
    int64_t count, bytes; /* since the source's last change */
};

struct moment {
    int64_t snapshot, time_ns, epoch;
    double height;    /* the heap and the resident size, by which peaks are told */
    const char *name; /* NULL unless it closes an epoch */
    int64_t number;   /* among the marks of that name, from 1; 0 for the only one */
    bool is_end, is_cycle, is_step;
    bool is_shown;        /* a point of the timeline, and with a name one of its marks */
    unsigned changes_end; /* its changes end here, and start where those before it end */
};

struct course {
    uint32_t process;
    int64_t started_ns;
    GArray *moments, *changes;
    GPtrArray *sources;
    GHashTable *by_id; /* object sites have negative ids */
    unsigned marks, marks_thinned, marks_shown, moments_shown;
};

struct course *course_load(struct context *context, const struct leaks *leaks, uint32_t process);
void course_free(struct course *course);

static inline struct moment *course_moment(const struct course *course, unsigned index)
{
    return &g_array_index(course->moments, struct moment, index);
}

/* NULL in a damaged record. */
static inline struct source *course_source(const struct course *course, int64_t id)
{
    return g_hash_table_lookup(course->by_id, GSIZE_TO_POINTER(id));
}

/* Stacked charts by site, tag, type and pool; for an image only the main ones. */
void course_show_layers(const struct course *course, bool is_page, struct viz_node *parent);

/* The tables "origins" and "cohorts" of a VIZ_TIMELINE. */
void course_show_cohorts(struct context *context, const struct course *course,
                         struct viz_node *timeline);

#endif
