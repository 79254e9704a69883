/* A source is one stack that allocates, creates or takes, with its changes along a timeline. */
#ifndef REPORT_STAIRS_SOURCES_H
#define REPORT_STAIRS_SOURCES_H

#include "finders/stairs/staircase.h"
#include "finders/stairs/timeline.h"

/* What a source makes. Where several grow for one cause, the earliest of these names it. */
enum matter {
    MATTER_OBJECTS,
    MATTER_REFERENCES,
    MATTER_POOL,
    MATTER_THREAD,
    MATTER_HEAP,
    MATTER_MAPPING,
    MATTER_FILE,
    MATTERS
};

struct matter_info {
    enum space space;
    const char *unit;
};

extern const struct matter_info matter_table[MATTERS];

struct stair_source {
    int64_t id; /* a row of site, or of object_site for objects and references */
    enum matter matter;
    int64_t stack, end_stack;
    const char *type, *pool, *tag;
    int64_t total_count, peak_bytes;
    int64_t total_bytes;  /* of blocks only */
    bool had_all_at_once; /* it freed nothing before its peak */
    int64_t final_count;  /* after the teardown */
    int64_t lost_count;   /* of those */
    GArray *changes;      /* empty if nothing of it ever lived to a mark */
};

static inline bool matter_is_block(enum matter matter)
{
    return matter >= MATTER_POOL;
}

/* Every source of the timeline's process. */
GPtrArray *sources_load(struct context *context, const struct timeline *timeline);

#endif
